"""What is assumed of every site. These are stated constants, fitted to nothing."""

import numpy as np
from numpy.typing import ArrayLike

from queryworth.arrays import Floats

# A desktop curve of the kind that SEO tools ship, and its continuation past position 30.
_RATES = {1: 0.316, 2: 0.158, 3: 0.103, 4: 0.073, 5: 0.058, 6: 0.047, 7: 0.04, 8: 0.034, 9: 0.03, 10: 0.027}
_RATES |= {12: 0.021, 15: 0.015, 20: 0.01, 30: 0.005, 50: 0.002, 100: 0.001}
# Positions are averages, so the drop after page one is a slope and not a step.
_SEEN = {10: 1.0, 15: 0.2, 20: 0.1, 30: 0.05, 100: 0.02}


def generic_rate(position: ArrayLike) -> Floats:
    """Clicks per impression on a fixed industry curve."""
    return _between(position, _RATES)


def seen_share(position: ArrayLike) -> Floats:
    """The share of searches that show a position at all. Clicks per search are this times the click rate."""
    return _between(position, _SEEN)


def generic_position(rate: ArrayLike) -> Floats:
    """Where the industry curve has that click rate."""
    return np.exp(np.interp(-np.log(rate), -np.log(list(_RATES.values())), np.log(list(_RATES))))


def _between(position: ArrayLike, points: dict[int, float]) -> Floats:
    return np.exp(np.interp(np.log(np.maximum(position, 1)), np.log(list(points)), np.log(list(points.values()))))
