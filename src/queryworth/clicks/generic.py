"""What is assumed of every site."""

import numpy as np
from numpy.typing import ArrayLike

from queryworth.arrays import Floats
from queryworth.clicks.parameters import GENERIC_RATES, SEEN_SHARES


def generic_rate(position: ArrayLike) -> Floats:
    """Clicks per impression on a fixed industry curve."""
    return _between(position, GENERIC_RATES)


def seen_share(position: ArrayLike) -> Floats:
    """The share of searches that show a position at all. Clicks per search are this times the click rate."""
    return _between(position, SEEN_SHARES)


def generic_position(rate: ArrayLike) -> Floats:
    """Where the industry curve has that click rate."""
    return np.exp(np.interp(-np.log(rate), -np.log(list(GENERIC_RATES.values())), np.log(list(GENERIC_RATES))))


def _between(position: ArrayLike, points: dict[int, float]) -> Floats:
    return np.exp(np.interp(np.log(np.maximum(position, 1)), np.log(list(points)), np.log(list(points.values()))))
