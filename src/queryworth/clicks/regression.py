"""The posterior mode of a logistic regression in which each keyword has a normal effect of its own."""

from dataclasses import dataclass

import numpy as np

from queryworth.arrays import Floats, Indices
from queryworth.clicks.likelihood import marginal_likelihood, selection_chance, thresholds
from queryworth.stats.newton import solve_bounded

_MOST_STEPS = 60
_TOLERANCE = 0.05
_LONGEST_STEP = 5.0


@dataclass(frozen=True)
class Counts:
    """Each keyword's clicks and impressions. Those in `cut` are known only because they passed their `thresholds`."""

    clicks: Floats
    shown: Floats
    cut: Indices
    thresholds: Floats

    @classmethod
    def of(cls, clicks: Floats, shown: Floats, least: Floats) -> "Counts":
        """`least` is the fewest clicks with which each keyword would have been listed."""
        cut = np.flatnonzero(least > 0)
        return cls(clicks, shown, cut, thresholds(least[cut], shown[cut]))

    def log_likelihood(self, centre: Floats, spread: float) -> tuple[float, Floats]:
        """The total, and each keyword's derivatives as in `Integral.derivatives`."""
        seen = marginal_likelihood(self.clicks, self.shown, centre, spread)
        listed = selection_chance(self.thresholds, centre[self.cut], spread)
        derivatives = seen.derivatives(spread)
        derivatives[:, self.cut] -= listed.derivatives(spread)
        return float(seen.log.sum() - listed.log.sum()), derivatives


@dataclass(frozen=True)
class Prior:
    """Normal, on the coefficients and then the log spread. None may fall below its `floor`."""

    mean: Floats
    deviation: Floats
    floor: Floats


@dataclass(frozen=True)
class Fit:
    """`score` and `weight` are each keyword's slope and curvature of the log likelihood in its centre."""

    coefficients: Floats
    covariance: Floats
    centre: Floats
    spread: float
    score: Floats
    weight: Floats


def fit_regression(counts: Counts, design: Floats, prior: Prior, start: Floats) -> Fit:
    """Newton's method from `start`. `design` is (keywords, coefficients)."""
    precision = prior.deviation**-2

    def evaluate(coefficients: Floats) -> tuple[float, Floats]:
        total, derivatives = counts.log_likelihood(design @ coefficients[:-1], np.exp(coefficients[-1]))
        return total - float(precision @ (coefficients - prior.mean) ** 2) / 2, derivatives

    coefficients = start
    height, derivatives = evaluate(coefficients)
    for _ in range(_MOST_STEPS):
        gradient = np.append(derivatives[0] @ design, derivatives[1].sum()) - precision * (coefficients - prior.mean)
        information = _information(design, derivatives) + np.diag(precision)
        step = solve_bounded(information, gradient, prior.floor - coefficients)
        if step @ gradient < _TOLERANCE:
            break
        step /= max(1, 2 * abs(step[-1]), np.abs(design @ step[:-1]).max() / _LONGEST_STEP)
        for _ in range(8):
            if (tried := evaluate(coefficients + step))[0] > height:
                break
            step /= 2
        else:
            break  # What is left to gain is less than the quadrature's error.
        coefficients = coefficients + step
        height, derivatives = tried
    centre, spread = design @ coefficients[:-1], float(np.exp(coefficients[-1]))
    # Where the likelihood is nearly a straight line, its Newton step would be boundless.
    weight = np.maximum(-derivatives[2], np.abs(derivatives[0]) / _LONGEST_STEP + 1e-9)
    return Fit(coefficients, np.linalg.inv(information).astype(np.float64), centre, spread, derivatives[0], weight)


def _information(design: Floats, derivatives: Floats) -> Floats:
    """Minus the Hessian, with any direction of the wrong curvature turned over."""
    cross = (derivatives[3] @ design)[None, :]
    hessian = np.block([[(design.T * derivatives[2]) @ design, cross.T], [cross, derivatives[4].sum()]])
    values, vectors = np.linalg.eigh(hessian)
    return np.asarray((vectors * np.abs(values)) @ vectors.T)
