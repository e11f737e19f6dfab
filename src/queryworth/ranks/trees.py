"""Boosted trees, each fit on one thread: a tree is too little work to share, so the folds run side by side instead."""

from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import ThreadpoolController

from queryworth.arrays import Floats, Indices
from queryworth.ranks import parameters

_OPENMP = ThreadpoolController().select(user_api="openmp")


def fit_trees(features: Floats, signs: Indices, targets: Floats, weights: Floats, seed: int) -> partial[Floats]:
    """A function from standardised features to target, which never falls in a feature whose sign is 1."""
    # On little data a few large steps do as well as many small ones.
    steps = int(np.clip(len(targets) // parameters.ROWS_PER_TREE, *parameters.TREES))
    trees = HistGradientBoostingRegressor(
        max_iter=steps,
        learning_rate=min(parameters.TOTAL_LEARNING / steps, parameters.MOST_LEARNING_RATE),
        max_bins=2 * parameters.LEVELS_A_SIDE + 1,
        monotonic_cst=signs,
        early_stopping=False,
        random_state=seed,
        **parameters.TREE_SHAPE,
    )
    with _OPENMP.limit(limits=1):
        # Without weights, scikit-learn has half as much to add up.
        trees.fit(_levels(features), targets, weights if np.ptp(weights) else None)
    return partial(_predict, trees)


def _predict(trees: HistGradientBoostingRegressor, features: Floats, sites: np.ndarray) -> Floats:
    with _OPENMP.limit(limits=1):
        return np.asarray(trees.predict(_levels(features)))


def _levels(features: Floats) -> Floats:
    """A few dozen values a column. Left to choose weighted bins itself, scikit-learn takes eight times as long."""
    levels: Floats = np.round(parameters.LEVELS_A_UNIT * np.arcsinh(features))
    return levels.clip(-parameters.LEVELS_A_SIDE, parameters.LEVELS_A_SIDE)
