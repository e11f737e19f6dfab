"""From a score to chances: the base rate, shifted as far as held-out scores have earned."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from queryworth.arrays import Floats
from queryworth.ranks.parameters import CALIBRATION_KNOTS, LEVEL_PENALTY, ROUGHNESS_PENALTY, ROW_WEIGHT, SLOPE_PENALTY
from queryworth.ranks.positions import CUTS

_CERTAIN = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class Calibration:
    """logit P = logit base + level(base) + slope(base) x score, where no slope is negative."""

    levels: Floats
    slopes: Floats

    def chances(self, base: Floats, scores: Floats) -> Floats:
        """Cumulative chances (rows, CUTS) from the base rate's, of the same shape."""
        odds = logit(np.minimum(base, _CERTAIN))
        level, slope = (np.interp(odds, CALIBRATION_KNOTS, values) for values in (self.levels, self.slopes))
        shift = level + slope * scores[:, None]
        return np.maximum.accumulate(np.where(base < _CERTAIN, expit(odds + shift), 1.0), axis=1)


def fit_calibration(base: Floats, scores: Floats, positions: Floats, weights: Floats) -> Calibration:
    """Penalised logistic regression on every undecided cut of every row. With no evidence it returns the base rate.

    A row's cuts share its weight, since they are one observation.
    """
    from scipy.optimize import minimize

    rows, cuts = np.nonzero(base < _CERTAIN)
    odds, happened = logit(base[rows, cuts]), positions[rows] <= CUTS[cuts]
    shares = ROW_WEIGHT * weights[rows] / np.bincount(rows)[rows]
    knots = len(CALIBRATION_KNOTS)
    hats = np.column_stack([np.interp(odds, CALIBRATION_KNOTS, hat) for hat in np.eye(knots)])
    terms = np.hstack([hats, hats * scores[rows, None]])
    steps = np.diff(np.eye(knots), axis=0)
    penalty = np.diag(np.repeat([LEVEL_PENALTY, SLOPE_PENALTY / knots], knots))
    penalty += ROUGHNESS_PENALTY * np.kron(np.eye(2), steps.T @ steps)

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        fitted = odds + terms @ coefficients
        shrinkage = penalty @ coefficients
        value = shares @ (np.logaddexp(0, fitted) - happened * fitted) + coefficients @ shrinkage / 2
        return float(value), terms.T @ (shares * (expit(fitted) - happened)) + shrinkage

    bounds = [(-np.inf, np.inf)] * knots + [(0, np.inf)] * knots
    best = minimize(loss, np.zeros(2 * knots), jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x
    return Calibration(best[:knots], best[knots:])
