"""A score for how high a page places: a linear model and boosted trees, stacked by their held-out fit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from queryworth.arrays import Floats
from queryworth.parallel import each
from queryworth.ranks import parameters
from queryworth.stats.newton import solve_bounded

# With fewer rows, growing trees is mostly Python, and threads only wait for each other.
_ROWS_FOR_THREADS = 4_000


@dataclass(frozen=True, eq=False)
class Examples:
    """Features (rows, columns) with their `signs`, and for each row its target, weight, site and group."""

    features: Floats
    signs: np.ndarray
    targets: Floats
    weights: Floats
    sites: np.ndarray
    groups: np.ndarray

    def take(self, rows: np.ndarray) -> "Examples":
        """Those rows alone."""
        chosen = (values[rows] for values in (self.targets, self.weights, self.sites, self.groups))
        return Examples(self.features[rows], self.signs, *chosen)


# From features and sites to scores.
Learner = Callable[[Floats, np.ndarray], Floats]


@dataclass(frozen=True, eq=False)
class Stack:
    """One set of learners for each fold, which never saw the groups `held_out` from it."""

    learners: list[list[Learner]]
    held_out: list[np.ndarray]
    weights: Floats

    def scores(self, features: Floats, sites: np.ndarray, groups: np.ndarray) -> Floats:
        """The folds' mean score. A row that was learned from is scored by the folds that did not see it."""
        asked = np.array([np.isin(groups, unseen) for unseen in self.held_out])
        asked |= ~asked.any(axis=0)

        def by_fold(fold: int) -> Floats:
            rows, scores = asked[fold], np.zeros(len(features))
            if rows.any():
                scores[rows] = _each_score(self.learners[fold], features[rows], sites[rows]) @ self.weights
            return scores

        with threadpool_limits(1):
            total = np.sum(each(by_fold, range(len(asked)), threaded=len(features) >= _ROWS_FOR_THREADS), axis=0)
        means: Floats = total / asked.sum(axis=0)
        return means


def fit_stack(examples: Examples, rng: np.random.Generator) -> tuple[Stack, Floats]:
    """The stack, and each example's held-out score. There must be at least FOLDS groups."""
    from scipy.optimize import nnls

    groups, members, sizes = np.unique(examples.groups, return_inverse=True, return_counts=True)
    kinds = [_linear, _boosted] if len(members) >= parameters.ROWS_FOR_TREES else [_linear]
    # Where a few groups hold many of the rows, the split matters, so cross-validation is repeated.
    lopsided = sizes.max() > parameters.LARGE_GROUP * sizes.mean()
    repeats = parameters.REPEATS if lopsided and len(members) <= parameters.MOST_ROWS_REPEATED else 1
    held_out, seeds = [], []
    for _ in range(repeats):
        folds = _group_folds(sizes, rng)
        held_out += [groups[folds == fold] for fold in range(parameters.FOLDS)]
        seeds += [[int(rng.integers(2**31)) for _ in kinds] for _ in range(parameters.FOLDS)]

    def fit_fold(fold: int) -> tuple[list[Learner], Floats]:
        held, scores = np.isin(examples.groups, held_out[fold]), np.zeros((len(members), len(kinds)))
        learners = [kind(examples.take(~held), seed) for kind, seed in zip(kinds, seeds[fold], strict=True)]
        scores[held] = _each_score(learners, examples.features[held], examples.sites[held]) / repeats
        return learners, scores

    with threadpool_limits(1):
        by_fold = each(fit_fold, range(len(held_out)), threaded=len(members) >= _ROWS_FOR_THREADS)
    fitted, scores = [learners for learners, _ in by_fold], np.sum([scores for _, scores in by_fold], axis=0)
    roots, shrinkage = np.sqrt(examples.weights), np.sqrt(parameters.STACKING_RIDGE) * np.eye(len(kinds))
    weights = nnls(
        np.vstack([scores * roots[:, None], shrinkage]), np.append(examples.targets * roots, shrinkage.mean(axis=1))
    )[0]
    return Stack(fitted, held_out, weights), scores @ weights


def _group_folds(sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each group's fold. Largest first, each round in a new order, so that the folds come out of like size."""
    rounds = rng.permuted(np.tile(np.arange(parameters.FOLDS), (len(sizes) // parameters.FOLDS + 1, 1)), axis=1).ravel()
    return rounds[np.argsort(np.lexsort([rng.random(len(sizes)), -sizes]))]


def _each_score(learners: list[Learner], features: Floats, sites: np.ndarray) -> Floats:
    return np.column_stack([learner(features, sites) for learner in learners])


@dataclass(frozen=True, eq=False)
class _Ridge:
    """The slopes common to all sites, and those of the sites that have their own."""

    common: Floats
    by_site: dict[int, Floats]

    def __call__(self, features: Floats, sites: np.ndarray) -> Floats:
        scores: Floats = _hinges(features) @ self.common
        for site, slopes in self.by_site.items():
            scores[sites == site] = _hinges(features[sites == site]) @ slopes
        return scores


def _linear(examples: Examples, seed: int) -> Learner:
    """Ridge regression that keeps the signs. A site with enough rows has its own slopes, shrunk toward the common."""
    floor = np.append(np.tile(np.where(examples.signs > 0, 0.0, -np.inf), 2), -np.inf)
    common = _ridge(examples, np.zeros(len(floor)), floor)
    sites, counts = np.unique(examples.sites, return_counts=True)
    large = sites[(counts >= parameters.ROWS_FOR_SITE_SLOPES) & (len(sites) > 1)]
    return _Ridge(common, {site: _ridge(examples.take(examples.sites == site), common, floor) for site in large})


def _hinges(features: Floats) -> Floats:
    constant = np.full(len(features), parameters.RIDGE_CONSTANT)
    return np.column_stack([np.minimum(features, 0), np.maximum(features, 0), constant])


def _ridge(examples: Examples, centre: Floats, floor: Floats) -> Floats:
    terms = _hinges(examples.features)
    weighted = terms.T * examples.weights
    gram = weighted @ terms + parameters.RIDGE * np.eye(len(centre))
    return solve_bounded(gram, weighted @ examples.targets + parameters.RIDGE * centre, floor)


def _boosted(examples: Examples, seed: int) -> Learner:
    from queryworth.ranks.trees import fit_trees  # scikit-learn is slow to import, and thin data does without

    return fit_trees(examples.features, examples.signs, examples.targets, examples.weights, seed)
