"""Log probabilities of one and two standard normals, with exact derivatives, accurate far into the tails."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.special import log_ndtr, ndtr

from queryworth.arrays import Floats

LOG_TWO_PI = float(np.log(2 * np.pi))

# The central rule errs by about 1e-16 absolutely, so it serves only where the probability is well above that.
_CENTRAL_FLOOR = 1e-6
_CENTRAL_RULES = ((0.3, leggauss(6)), (0.75, leggauss(12)), (0.925, leggauss(20)))
# The tail rule ignores the integrand where it is this many nats below its peak.
_NEGLIGIBLE = 36.0


class LogProbability(NamedTuple):
    """A log probability by row; `first[i]` and `second[i, j]` (i <= j) are its derivatives in its arguments."""

    value: Floats
    first: tuple[Floats, ...]
    second: dict[tuple[int, int], Floats]


def log_density(z: Floats) -> Floats:
    """ln of the standard normal density."""
    return -0.5 * (z * z + LOG_TWO_PI)


def log_below(z: Floats) -> LogProbability:
    """ln P(Z < z), with derivatives in z."""
    value = log_ndtr(z)
    mills = np.exp(log_density(z) - value)
    return LogProbability(value, (mills,), {(0, 0): -mills * (z + mills)})


def log_both_below(h: Floats, k: Floats, rho: float) -> LogProbability:
    """ln P(X < h, Y < k) at correlation rho, with derivatives in (h, k, rho)."""
    value = log_bivariate_cdf(h, k, rho)
    rest = (1 - rho) * (1 + rho)
    spread = np.sqrt(rest)
    k_given_h, h_given_k = (k - rho * h) / spread, (h - rho * k) / spread
    at_h = log_density(h) - value
    by_h = np.exp(at_h + log_ndtr(k_given_h))
    by_k = np.exp(log_density(k) - value + log_ndtr(h_given_k))
    by_rho = np.exp(at_h + log_density(k_given_h)) / spread
    second = {
        (0, 0): -by_h * (h + by_h) - rho * by_rho,
        (1, 1): -by_k * (k + by_k) - rho * by_rho,
        (0, 1): by_rho - by_h * by_k,
        (0, 2): -by_rho * (h_given_k / spread + by_h),
        (1, 2): -by_rho * (k_given_h / spread + by_k),
        (2, 2): by_rho * ((rho + h_given_k * k_given_h) / rest - by_rho),
    }
    return LogProbability(value, (by_h, by_k, by_rho), second)


def log_bivariate_cdf(h: Floats, k: Floats, rho: float) -> Floats:
    """ln P(X < h, Y < k) for standard normals with |rho| < 1, to about 1e-9 however small the probability."""
    probability = _central(h, k, rho)
    tail = probability < _CENTRAL_FLOOR
    value: Floats = np.log(np.maximum(probability, _CENTRAL_FLOOR))
    if tail.any():
        value[tail] = _log_tail(h[tail], k[tail], rho)
    return value


def _central(h: Floats, k: Floats, rho: float) -> Floats:
    """The independent case plus the density's integral over the correlation from 0. Zero where rho is too strong."""
    for strongest, (nodes, weights) in _CENTRAL_RULES:
        if abs(rho) < strongest:
            half = np.arcsin(rho) / 2
            sine = np.sin(half * (nodes + 1))
            exponent = (np.stack([sine, np.full_like(sine, -0.5)]) / (1 - sine**2)).T @ np.stack([h * k, h * h + k * k])
            probability: Floats = ndtr(h) * ndtr(k) + half / (2 * np.pi) * (weights @ np.exp(exponent, out=exponent))
            return probability
    return np.zeros_like(h)


def _graded_rule(panels: int = 7, order: int = 12) -> tuple[Floats, Floats]:
    """Gauss-Legendre panels on (0, 1) that are narrowest at 0."""
    edges = np.linspace(0, 1, panels + 1) ** 2
    nodes, weights = leggauss(order)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()


_TAIL_NODES, _TAIL_WEIGHTS = _graded_rule()


def _log_tail(h: Floats, k: Floats, rho: float) -> Floats:
    """The case rho = -1 plus the density's integral from there: both are positive, so nothing cancels.

    In x = (1 + r) / (1 - r) and t = ln(x) / 2 the integrand is exp(-(h^2 + k^2) / 4 - a / x - b x) sech(t) / 2 pi,
    which is log-concave in t. It is integrated outward from its peak, each way until it is negligible.
    """
    a, b = np.maximum((h + k) ** 2 / 8, 1e-100), np.maximum((h - k) ** 2 / 8, 1e-100)
    end = (1 + rho) / (1 - rho)
    root = 1 + np.sqrt(1 + 16 * a * b)
    peak = np.minimum(np.clip(1.0, 4 * a / root, root / (4 * b)), end)
    depth = a / peak + b * peak
    level = depth + _NEGLIGIBLE + np.abs(np.log(peak)) / 2
    reach = level + np.sqrt(level**2 - 4 * a * b)
    lowest = np.maximum(2 * a / reach, np.minimum(peak, 1) * np.exp(-2 * _NEGLIGIBLE))
    area = np.zeros_like(h)
    for edge in (lowest, np.minimum(reach / (2 * b), end)):
        width = np.log(edge / peak)
        x = peak * np.exp(np.outer(_TAIL_NODES, width))
        area += np.abs(width) * (_TAIL_WEIGHTS @ (np.exp(depth - a / x - b * x) * np.sqrt(x) / (1 + x)))
    with np.errstate(divide="ignore"):
        near, far = log_ndtr(np.minimum(h, k)), log_ndtr(-np.maximum(h, k))
        opposed = near + np.log(-np.expm1(np.minimum(far - near, 0)))
        value: Floats = np.logaddexp(opposed, np.log(area) - depth - (h * h + k * k) / 4 - LOG_TWO_PI)
    return value


def censored_mean(mean: Floats, spread: Floats | float, lower: Floats | float, upper: Floats | float) -> Floats:
    """E[min(max(Y, lower), upper)] for normal Y and finite limits."""

    def excess(limit: Floats | float) -> Floats:
        z = (mean - limit) / spread
        return spread * (z * ndtr(z) + np.exp(log_density(z)))

    return lower + excess(lower) - excess(upper)
