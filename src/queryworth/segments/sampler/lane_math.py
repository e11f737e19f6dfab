"""exp, log and log-gamma of lanes, as series: the C library's versions take one number at a time."""

import math

from queryworth.segments.sampler.compiling import inlined
from queryworth.segments.sampler.lanes import Lanes, at_least, exponent, largest, power_of_two, rounded, total

LN2 = math.log(2.0)


@inlined
def exp(x: Lanes) -> Lanes:
    """Good to 12 digits. Exactly 0 below -709, and infinite above 709.5."""
    x = -at_least(-at_least(x, -1023 * LN2), -1024 * LN2)
    twos = rounded(x * (1 / LN2))
    r = x - twos * LN2
    # Taylor's series, grouped so that its parts can be computed side by side.
    r2 = r * r
    r4 = r2 * r2
    low = (1.0 + r) + r2 * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    high = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800)
    return (low + r4 * (middle + r4 * high)) * power_of_two(twos)


@inlined
def log(x: Lanes) -> Lanes:
    """Good to 13 decimals, for x from 1e-307 to 1e307."""
    twos = exponent(x * math.sqrt(2.0))
    near_one = x * power_of_two(-twos)
    s = (near_one - 1.0) / (near_one + 1.0)
    s2 = s * s
    s4 = s2 * s2
    low = (2.0 + s2 * (2 / 3)) + s4 * (2 / 5 + s2 * (2 / 7))
    high = (2 / 9 + s2 * (2 / 11)) + s4 * (2 / 13 + s2 * (2 / 15))
    return twos * LN2 + s * (low + s4 * s4 * high)


@inlined
def log_gamma(x: Lanes) -> tuple[Lanes, Lanes]:
    """ln Gamma(x) and its derivative, good to 8 decimals: Stirling's series at x + 6, stepped back down."""
    ends = x * (x + 5.0)
    steps = ends * (ends + 4.0) * (ends + 6.0)  # x (x + 1) ... (x + 5)
    steps_slope = (2.0 * x + 5.0) * (ends * (3.0 * ends + 20.0) + 24.0)
    z = x + 6.0
    log_z, r = log(z), 1.0 / z
    r2 = r * r
    value = (z - 0.5) * log_z - z + 0.5 * math.log(2 * math.pi) + r * (1 / 12 - r2 * (1 / 360 - r2 * (1 / 1260)))
    slope = log_z - 0.5 * r - r2 * (1 / 12 - r2 * (1 / 120 - r2 * (1 / 252)))
    return value - log(steps), slope - steps_slope / steps


@inlined
def softmax(x: Lanes) -> Lanes:
    """exp(x), scaled to sum to 1."""
    weights = exp(x - largest(x))
    return weights * (1.0 / total(weights))


@inlined
def log_softmax(x: Lanes) -> Lanes:
    """The logarithm of `softmax`, exact for shares too small to hold."""
    x = x - largest(x)
    return x - math.log(total(exp(x)))
