"""What is assumed of every site."""

import numpy as np
from numpy.typing import ArrayLike

from queryworth.arrays import Floats
from queryworth.clicks.parameters import GENERIC_RATES, OPENED_SHARES, SEEN_SHARES


def generic_rate(position: ArrayLike) -> Floats:
    """Clicks per impression on a fixed industry curve."""
    return _between(position, GENERIC_RATES)


def seen_share(position: ArrayLike) -> Floats:
    """A keyword's impressions at a position, as a share of those that it would have on page one."""
    return _between(position, SEEN_SHARES)


def opened_share(position: ArrayLike) -> Floats:
    """Impressions per search of a vendor's volume, for a keyword whose own are not known."""
    return _between(position, OPENED_SHARES)


def generic_position(rate: ArrayLike) -> Floats:
    """Where the industry curve has that click rate."""
    return np.exp(np.interp(-np.log(rate), -np.log(list(GENERIC_RATES.values())), np.log(list(GENERIC_RATES))))


def _between(position: ArrayLike, points: dict[int, float]) -> Floats:
    return np.exp(np.interp(np.log(np.maximum(position, 1)), np.log(list(points)), np.log(list(points.values()))))
