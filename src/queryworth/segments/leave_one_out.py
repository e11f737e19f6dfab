"""Pareto-smoothed leave-one-out (Vehtari, Simpson, Gelman, Yao and Gabry), for all cells at once.

ArviZ gives the same numbers a cell at a time, which takes a quarter as long as the sampling.
"""

import numpy as np
from scipy.special import exprel, softmax

from queryworth.arrays import Floats

# Where no log weight is further than this above their mean, there is no tail to smooth.
MILD_LOG_WEIGHT = 1.5
PRIOR_K, PRIOR_DRAWS = 0.5, 10  # the method's own weak prior on Pareto k


def leave_one_out(each: Floats) -> tuple[Floats, Floats]:
    """From (cells, draws) of log likelihoods: each cell's PSIS-LOO density, and its Pareto k, or NaN if not needed."""
    least, draws = each.min(axis=1), each.shape[1]
    weights, pareto_k = np.exp(least[:, None] - each), np.full(len(each), np.nan)
    # A raw weight times its likelihood is exp(least), so the first of these sums starts as the number of draws.
    weighted, summed = np.full(len(each), float(draws)), weights.sum(axis=1)

    heavy = np.flatnonzero(each.mean(axis=1) - least > MILD_LOG_WEIGHT)
    length = int(min(draws / 5, 3 * draws**0.5))
    ordered = np.maximum(np.sort(weights[heavy], axis=1)[:, -length - 1 :], np.finfo(float).tiny)
    cutoff, tail = ordered[:, :1], ordered[:, 1:]
    with np.errstate(all="ignore"):
        shape, scale = _fit_pareto(tail - cutoff)
        exponential = -np.log1p(-np.arange(0.5, length) / length)
        smoothed = np.minimum(cutoff + scale * exponential * exprel(shape * exponential), 1)
    # Nothing can be fitted to the tied weights of a chain that stood still. They stay raw, and count as unreliable.
    fitted = np.isfinite(shape) & (scale > 0)
    smoothed = np.where(fitted, smoothed, tail)
    pareto_k[heavy] = np.where(fitted, shape, np.inf)[:, 0]
    weighted[heavy] += (smoothed / tail - 1).sum(axis=1)
    summed[heavy] += (smoothed - tail).sum(axis=1)
    return least + np.log(weighted / summed), pareto_k


def _fit_pareto(excess: Floats) -> tuple[Floats, Floats]:
    """Columns of the generalised Pareto's shape and scale, for ascending rows, by Zhang and Stephens's grid."""
    length = excess.shape[1]
    points, quartile = 30 + int(length**0.5), excess[:, [int(length / 4 + 0.5) - 1]]
    grid = 1 / excess[:, -1:] + (1 - np.sqrt(points / np.arange(0.5, points))) / (3 * quartile)
    shapes = np.column_stack([np.log1p(-point[:, None] * excess).mean(axis=1) for point in grid.T])
    posterior = softmax(length * (np.log(-grid / shapes) - shapes - 1), axis=1)
    ratio = (grid * posterior).sum(axis=1, keepdims=True)
    shape = np.log1p(-ratio * excess).mean(axis=1, keepdims=True)
    return (length * shape + PRIOR_DRAWS * PRIOR_K) / (length + PRIOR_DRAWS), -shape / ratio
