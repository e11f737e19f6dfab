"""80% ranges of later clicks: a gamma for a row's own luck and drift, and a log-normal for the whole site's."""

from functools import cache

import numpy as np
from scipy.special import gammaincinv, ndtri

from queryworth.arrays import Floats

_ENDS = (0.1, 0.9)
_NORMAL = float(ndtri(_ENDS[1]))
_LOG_VARIANCES = np.linspace(-16, 4, 401)


def likely_range(clicks: Floats, variance: Floats | float, drift: Floats | float) -> tuple[Floats, Floats]:
    """`variance` is relative to the square of `clicks`, without Poisson luck. The range always holds `clicks`."""
    relative = np.log(variance + 1 / np.maximum(clicks, 1e-9))
    below, above = (np.hypot(np.interp(relative, _LOG_VARIANCES, end), _NORMAL * drift) for end in _gamma_ends())
    return clicks * np.exp(-below), clicks * np.exp(above)


def whole_range(clicks: Floats, variance: Floats | float, drift: Floats | float) -> tuple[Floats, Floats]:
    """In whole clicks, where those hold the forecast."""
    low, high = likely_range(clicks, variance, drift)
    return np.minimum(np.round(low), np.floor(clicks)), np.maximum(np.round(high), clicks)


@cache
def _gamma_ends() -> tuple[Floats, Floats]:
    """How far each end lies from the mean, in logs. A table, since millions of exact quantiles take seconds."""
    shape = np.exp(-_LOG_VARIANCES)
    low, high = (np.log(gammaincinv(shape, end) / shape) for end in _ENDS)
    return -low, np.maximum(high, 0)
