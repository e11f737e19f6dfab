"""A balanced random half. Arrays only."""

import numpy as np

from queryworth.arrays import Flags, Floats
from queryworth.evaluation.impact.parameters import SPLITS


def balanced_half(clicks: Floats, traits: Floats, rng: np.random.Generator) -> Flags:
    """One of each two rows that are next in size, by the best balanced of many tosses. `traits` is (rows, traits).

    A split and its mirror image are equally balanced, so every row has an even chance.
    """
    columns = np.column_stack([clicks, traits])
    known = ~np.isnan(columns)
    middle = np.where(known, columns, 0).sum(0) / np.maximum(known.sum(0), 1)
    centred = np.where(known, columns - middle, 0)
    standard = centred / np.maximum(centred.std(0), 1e-9)
    place = np.argsort(-clicks, kind="stable").argsort()
    sides = rng.choice(np.array([-1, 1], np.int8), (SPLITS, (len(clicks) + 1) // 2))[:, place // 2] * (
        1 - place % 2 * 2
    )
    return np.asarray(sides[((sides @ standard) ** 2).sum(1).argmin()] > 0)
