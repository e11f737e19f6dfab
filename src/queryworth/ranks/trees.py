"""Boosted regression trees on binned features, grown a level at a time so that each level is a few array operations.

scikit-learn's are as accurate, but take twice as long to fit, and longer to import than a usual plan's take to fit.
"""

from dataclasses import dataclass

import numpy as np

from queryworth.arrays import Floats, Indices
from queryworth.ranks import parameters

_BINS = 2 * parameters.LEVELS_A_SIDE + 1


@dataclass(frozen=True, eq=False)
class Tree:
    """For each depth, each node's column and the last bin that goes left. Node `n` has children `2n` and `2n + 1`."""

    splits: list[tuple[Indices, Indices]]
    leaves: Floats

    def __call__(self, bins: np.ndarray) -> Floats:
        nodes = np.zeros(bins.shape[1], np.intp)
        for columns, last_left in self.splits:
            nodes = _descend(bins, nodes, columns, last_left)
        return self.leaves.take(nodes)


@dataclass(frozen=True, eq=False)
class Trees:
    """The sum of some trees, from the targets' `mean`."""

    mean: float
    trees: list[Tree]

    def __call__(self, features: Floats, sites: np.ndarray) -> Floats:
        bins = _binned(features)
        return sum((tree(bins) for tree in self.trees), np.full(len(features), self.mean))


def fit_trees(features: Floats, signs: Indices, targets: Floats, weights: Floats, seed: int) -> Trees:
    """By least squares on standardised features. The score never falls in a feature whose sign is 1."""
    # On little data a few large steps do as well as many small ones.
    steps = int(np.clip(len(targets) // parameters.ROWS_PER_TREE, *parameters.TREES))
    rate = min(parameters.TOTAL_LEARNING / steps, parameters.MOST_LEARNING_RATE)
    bins, rng, mean = _binned(features), np.random.default_rng(seed), float(np.average(targets, weights=weights))
    residuals, trees = targets - mean, []
    for _ in range(steps):
        # As complex numbers, residuals and weights are added up in one pass.
        tree, leaves = _grow(bins, signs > 0, weights * (residuals + 1j), rng)
        trees.append(Tree(tree.splits, rate * tree.leaves))
        residuals -= rate * tree.leaves.take(leaves)
    return Trees(mean, trees)


def _grow(bins: np.ndarray, rising: np.ndarray, values: np.ndarray, rng: np.random.Generator) -> tuple[Tree, Indices]:
    """A tree of mean residuals, and each row's leaf. Each depth chooses among a new sample of the columns."""
    nodes, splits = np.zeros(len(values), np.intp), []
    means, limits = np.zeros(1), np.array([[-np.inf], [np.inf]])
    for _ in range(parameters.TREE_DEPTH):
        tried = rng.permutation(len(bins))[: int(np.ceil(parameters.SHARE_TRIED * len(bins)))]
        sums, firsts = np.zeros((len(tried), len(means) * _BINS), complex), nodes * _BINS
        for histogram, column in zip(sums, tried, strict=True):
            np.add.at(histogram, firsts + bins[column], values)
        chosen, last_left, sides = _best_splits(sums.reshape(len(tried), -1, _BINS), rising[tried], means, limits)
        splits.append((tried[chosen], last_left))
        nodes, means = _descend(bins, nodes, *splits[-1]), sides.T.ravel()
        # Below a split on a rising column, all that is on the left stays under all that is on the right.
        ordered, limits = np.flatnonzero(rising[tried[chosen]] & (last_left < _BINS)), limits.repeat(2, axis=1)
        limits[1, 2 * ordered] = limits[0, 2 * ordered + 1] = sides.mean(axis=0)[ordered]
    return Tree(splits, means), nodes


def _best_splits(
    sums: np.ndarray, rising: np.ndarray, means: Floats, limits: Floats
) -> tuple[Indices, Indices, Floats]:
    """From `sums` (columns, nodes, bins): each node's column, its last bin on the left, and its (2, nodes) new means.

    Where no split is allowed, every row goes left and keeps its mean.
    """
    left = sums.cumsum(axis=2)
    sides = np.array([left, left[:, :, -1:] - left])
    totals, weights = sides.real, np.maximum(sides.imag, 1e-9)
    fitted = (totals / weights).clip(*limits[:, :, None])
    allowed = (weights >= parameters.LEAST_LEAF).all(axis=0) & ((fitted[0] <= fitted[1]) | ~rising[:, None, None])
    gains = np.where(allowed, (fitted * (2 * totals - fitted * weights)).sum(axis=0), -np.inf)
    nodes = np.arange(len(means))
    columns, last_left = np.divmod(gains.swapaxes(0, 1).reshape(len(nodes), -1).argmax(axis=1), _BINS)
    found = allowed[columns, nodes, last_left]
    return columns, np.where(found, last_left, _BINS), np.where(found, fitted[:, columns, nodes, last_left], means)


def _descend(bins: np.ndarray, nodes: Indices, columns: Indices, last_left: Indices) -> Indices:
    """Each row's node, one level down."""
    cells = (columns * len(nodes)).take(nodes) + np.arange(len(nodes))
    children: Indices = 2 * nodes + (bins.take(cells) > last_left.take(nodes))
    return children


def _binned(features: Floats) -> np.ndarray:
    """(columns, rows), each from 0 to one less than _BINS."""
    levels = np.round(parameters.LEVELS_A_UNIT * np.arcsinh(features)) + parameters.LEVELS_A_SIDE
    return np.ascontiguousarray(levels.clip(0, _BINS - 1).T, np.uint8)
