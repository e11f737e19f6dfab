"""Binomial clicks whose log odds t are normal: t ~ N(centre, spread^2), clicks ~ Binomial(shown, expit(t)).

Every array has one entry per keyword, unless its shape is given.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import betaincinv, digamma, expit, log_ndtr, logit, ndtr, ndtri

from queryworth.arrays import Floats
from queryworth.parallel import slices

_NODES, _WEIGHTS = hermegauss(9)
_TAIL_NODES, _TAIL_WEIGHTS = hermegauss(20)
# So many keywords' nodes fit the processor's cache.
_BLOCK = 4096
_LOG_ROOT_2PI = np.log(2 * np.pi) / 2


@dataclass(frozen=True)
class Integral:
    """The log of an integral over t, and the means of z, z^2, z^3 and z^4 under it, for z = (t - centre) / spread."""

    log: Floats
    moments: Floats

    def derivatives(self, spread: float) -> Floats:
        """Of `log`, by centre c and log spread s: rows c, s, cc, cs, ss."""
        first, second, third, fourth = self.moments
        return np.array(
            [
                first / spread,
                second - 1,
                (second - first**2 - 1) / spread**2,
                (third - first * second - 2 * first) / spread,
                fourth - second**2 - 2 * second,
            ]
        )


def marginal_likelihood(clicks: Floats, shown: Floats, centre: Floats, spread: float) -> Integral:
    """The chance of those clicks, less a constant, by Gauss-Hermite quadrature around each keyword's mode."""
    blocks = slices(len(clicks), _BLOCK)
    parts = [_block_likelihood(clicks[block], shown[block], centre[block], spread) for block in blocks]
    return Integral(np.concatenate([part.log for part in parts]), np.hstack([part.moments for part in parts]))


def _block_likelihood(clicks: Floats, shown: Floats, centre: Floats, spread: float) -> Integral:
    precision = spread**-2
    own_precision = (clicks + 0.5) * (shown - clicks + 0.5) / (shown + 1)
    own = np.log((clicks + 0.5) / (shown - clicks + 0.5))
    mode = (own * own_precision + centre * precision) / (own_precision + precision)
    for _ in range(30):
        rate = expit(mode)
        curvature = shown * rate * (1 - rate) + precision
        step = (clicks - shown * rate - (mode - centre) * precision) / curvature
        mode += np.clip(step, -1, 1)
        if np.abs(step).max(initial=0) < 0.02:
            break
    odds = mode + _NODES[:, None] / np.sqrt(curvature)
    z = (odds - centre) / spread
    offsets = np.log(_WEIGHTS) + _NODES**2 / 2 - _LOG_ROOT_2PI
    log, shares = _normalised(
        clicks * odds - shown * np.log1p(np.exp(np.minimum(odds, 700))) - z * z / 2 + offsets[:, None]
    )
    moments = [np.multiply(shares, z, out=shares).sum(axis=0) for _ in range(4)]
    return Integral(log - np.log(curvature / precision) / 2, np.array(moments))


def thresholds(least: Floats, shown: Floats) -> Floats:
    """Nodes (nodes, keywords) of the log odds that t must pass to give `least` clicks or more.

    There are that many clicks exactly when the click rate exceeds a Beta(least, shown - least + 1) variable.
    """
    tails, rest = ndtr(-np.abs(_TAIL_NODES))[:, None], shown - least + 1
    low = _TAIL_NODES < 0
    return np.vstack([logit(betaincinv(least, rest, tails[low])), -logit(betaincinv(rest, least, tails[~low]))])


def selection_chance(nodes: Floats, centre: Floats, spread: float) -> Integral:
    """The chance of passing the `thresholds`."""
    bound = (nodes - centre) / spread
    log_beyond = log_ndtr(-bound)
    log, shares = _normalised(log_beyond + np.log(_TAIL_WEIGHTS)[:, None] - _LOG_ROOT_2PI)
    # Moments of a normal variable truncated below.
    first = np.exp(-bound * bound / 2 - _LOG_ROOT_2PI - log_beyond)
    second = 1 + bound * first
    moments = [first, second, (2 + bound * bound) * first, 3 * second + bound**3 * first]
    return Integral(log, (np.array(moments) * shares).sum(axis=1))


def _normalised(logs: Floats) -> tuple[Floats, Floats]:
    top = logs.max(axis=0)
    scaled = np.exp(logs - top)
    total = scaled.sum(axis=0)
    return top + np.log(total), scaled / total


def mean_rate(centre: Floats, spread: Floats | float) -> Floats:
    """The mean of expit(t)."""
    rates = (weight * expit(centre + node * spread) for node, weight in zip(_TAIL_NODES, _TAIL_WEIGHTS, strict=True))
    return np.asarray(np.minimum(sum(rates) / _TAIL_WEIGHTS.sum(), 1.0))


def centre_for(rate: Floats, spread: Floats | float) -> Floats:
    """The centre whose `mean_rate` is `rate`."""
    centre = logit(rate)
    for _ in range(20):
        centre = centre + logit(rate) - logit(mean_rate(centre, spread))
    return np.asarray(centre)


def click_quantile(chance: float, shown: Floats, centre: Floats, spread: Floats) -> Floats:
    """The fewest clicks k with P(clicks <= k) >= chance.

    P(clicks <= k) is the chance that t stays under the threshold for k + 1. Their difference is taken to be normal with
    a Cornish-Fisher term for the threshold's skew.
    """
    z = ndtri(chance)
    low, high = np.zeros(len(shown)), np.ceil(shown)
    while (open_ := np.flatnonzero(low < high)).size:
        middle = (low[open_] + high[open_]) // 2
        hits, misses = middle + 1, np.ceil(shown[open_]) - middle
        variance = spread[open_] ** 2 + _trigamma(hits) + _trigamma(misses)
        skew = (_trigamma(misses) ** 2 - _trigamma(hits) ** 2) / variance
        threshold = digamma(hits) - digamma(misses) - z * np.sqrt(variance) + skew * (z * z - 1) / 6
        enough = threshold >= centre[open_]
        high[open_[enough]], low[open_[~enough]] = middle[enough], middle[~enough] + 1
    return low


def _trigamma(x: Floats) -> Floats:
    """Within 2% from x = 1, and far quicker than SciPy's."""
    return 1 / x**2 + 1 / (x + 0.5)
