"""The boosted trees, on simulated rows."""

import numpy as np
import pytest

from queryworth.ranks.trees import fit_trees

FREE = np.zeros(10, int)


def rows(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 10))


def truth(features):
    return np.abs(features[:, 0]) + (features[:, 1] > 0) * (features[:, 2] > 0) + features[:, 3] / 2


def test_bends_and_interactions_are_learned_through_noise():
    known, unseen = rows(3000), rows(1000, seed=1)
    trees = fit_trees(known, FREE, truth(known) + rows(3000, seed=2)[:, 0] / 2, np.ones(3000), seed=0)
    assert np.var(trees(unseen, None) - truth(unseen)) < 0.1 * np.var(truth(unseen))


@pytest.mark.parametrize("column", [0, 1, 3])
def test_the_score_never_falls_in_a_rising_feature_even_where_the_targets_do(column):
    known, asked = rows(1500), rows(200, seed=1)
    targets = truth(known) + np.sin(3 * known[:, 3]) * known[:, 4]
    trees = fit_trees(known, (np.arange(10) < 4).astype(int), targets, np.ones(1500), seed=0)
    scores = [trees(np.where(np.arange(10) == column, value, asked), None) for value in np.linspace(-4, 4, 41)]
    assert np.diff(scores, axis=0).min() >= -1e-12
    assert np.mean(scores[-1] - scores[0]) > 0.2


def test_rows_count_by_their_weights():
    known = np.tile(rows(500), (2, 1))
    side = np.sign(known[:, 0])
    trees = fit_trees(known, FREE, side * np.repeat([1, -1], 500), np.repeat([1.5, 0.5], 500), seed=0)
    assert np.mean(trees(known, None) * side) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("features", [np.zeros((300, 1)), np.eye(300, 1) * 1e6])
def test_where_no_split_leaves_enough_rows_every_score_is_the_mean(features):
    targets = rows(300)[:, 0]
    trees = fit_trees(features, np.ones(1, int), targets, np.ones(300), seed=0)
    assert trees(np.array([[-1e9], [0], [1e9]]), None) == pytest.approx([targets.mean()] * 3)
