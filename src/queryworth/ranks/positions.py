"""Distributions over positions 1 to 100, held as the chance of being at or above each of CUTS."""

import numpy as np

from queryworth.arrays import Floats
from queryworth.ranks.parameters import SMOOTHING

CUTS = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100])
DEEPEST = int(CUTS[-1])
_LOG_CUTS = np.log(CUTS)


def smoothed(cumulative: Floats) -> Floats:
    """The same distributions with a little chance of every position, so that each rises strictly and ends at 1."""
    rising = np.maximum.accumulate(np.clip(cumulative, 0, 1), axis=1)
    mixed: Floats = (1 - SMOOTHING) * rising + SMOOTHING * np.log1p(CUTS) / np.log1p(DEEPEST)
    mixed[:, -1] = 1
    return mixed


def chance_within(cumulative: Floats, positions: Floats) -> Floats:
    """Each row's chance of `positions` or better, which is (rows,) or (rows, draws). Linear in log position."""
    logs = np.log(np.clip(positions, 1, DEEPEST))
    logs = logs[:, None] if logs.ndim == 1 else logs
    below = np.clip(np.searchsorted(_LOG_CUTS, logs) - 1, 0, len(CUTS) - 2)
    low, high = (np.take_along_axis(cumulative, cut, axis=1) for cut in (below, below + 1))
    chances: Floats = low + (high - low) * (logs - _LOG_CUTS[below]) / np.diff(_LOG_CUTS)[below]
    return chances.reshape(np.shape(positions))


def position_at(cumulative: Floats, chances: Floats) -> Floats:
    """The inverse of `chance_within`: the position that each row reaches with that chance, and at least 1."""
    levels = chances[:, None] if chances.ndim == 1 else chances
    below = np.zeros(levels.shape, np.intp)
    for cut in range(1, len(CUTS) - 1):
        below += levels > cumulative[:, [cut]]
    low, high = (np.take_along_axis(cumulative, cut, axis=1) for cut in (below, below + 1))
    share = np.clip((levels - low) / (high - low), 0, 1)
    positions: Floats = np.exp(_LOG_CUTS[below] + share * np.diff(_LOG_CUTS)[below])
    return np.minimum(positions, DEEPEST).reshape(chances.shape)


def every_cut(rows: int) -> Floats:
    """CUTS, once for each row."""
    return np.broadcast_to(CUTS.astype(float), (rows, len(CUTS)))


def even_chances(depth: Floats) -> Floats:
    """The base rate on a results page: every place is as likely."""
    return np.minimum(every_cut(len(depth)) / depth[:, None], 1)


def lifted(cumulative: Floats, lift: Floats) -> Floats:
    """The distributions of each row's position divided by its `lift`. A lift of 1 changes nothing at all."""
    moved = chance_within(cumulative, every_cut(len(lift)) * lift[:, None])
    # Nothing is better than first, so a page that falls leaves first place gradually.
    moved = smoothed(moved * np.minimum(CUTS * lift[:, None], 1))
    better, worse = np.maximum(moved, cumulative), np.minimum(moved, cumulative)
    return np.where(lift[:, None] > 1, better, np.where(lift[:, None] < 1, worse, cumulative))


def within_depth(cumulative: Floats, depth: Floats) -> Floats:
    """The same distributions, given that the page is no deeper than each row's `depth`."""
    return np.minimum(cumulative / chance_within(cumulative, depth)[:, None], 1)


def mean_position(cumulative: Floats, depth: Floats) -> Floats:
    """The expected position of distributions that end at each row's `depth`."""
    ends = np.minimum(CUTS, depth[:, None])
    starts = np.minimum(np.concatenate([[0], CUTS[:-1]]) + 1, ends)
    means: Floats = (np.diff(cumulative, prepend=0, axis=1) * (starts + ends) / 2).sum(axis=1)
    return means
