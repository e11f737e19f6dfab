"""Click rates across a population of keywords: a falling curve in position, shifted by a keyword's size and wording."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from queryworth.clicks.generic import Floats, generic_rate
from queryworth.clicks.likelihood import centre_for, evidence, mean_rate
from queryworth.clicks.regression import Counts, Fit, Prior, fit_regression
from queryworth.clicks.wording import NO_WORDING, Wording, WordingRidge

# The curve is its level at this position, less a drop between each pair of knots.
PIVOT = 5.0
_KNOTS = np.log([1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100])
_LEAST_SLOPE = 0.1
# Size is log impressions less a typical keyword's. Its effect is a line with bends at these knots.
_SIZE_KNOTS = np.arange(-8.0, 9.0, 2.0)
_SIZE_COLUMNS = len(_SIZE_KNOTS)
_LEAST_STEEPNESS = 0.1

# Prior standard deviations, in log odds. A drop's is per square root of log position.
_LEVEL_SD, _DROP_SD, _SIZE_SD, _BEND_SD, _TILT_SD, _WORDING_SD, _LOG_SPREAD_SD = 0.7, 0.45, 0.2, 0.3, 0.1, 0.4, 0.3
_SPREAD, _LEAST_SPREAD = 0.8, 0.1
_LEAST_FOR_WORDING = 20
_WORDING_ROUNDS = 2
# One keyword in a hundred follows a rule of its own, with several times the spread.
_ODD_SHARE, _ODD_SPREAD = 0.01, 3.0


@dataclass(frozen=True)
class Population:
    """A keyword's log odds are normal, with mean `centre(...)` and standard deviation `spread`.

    `curve` and `error` are given at the log positions `knots`, for a keyword of `usual_size` and `usual_wording`.
    """

    knots: Floats
    curve: Floats
    error: Floats
    spread: float
    usual_position: float = PIVOT
    usual_size: float = 0.0
    size_range: tuple[float, float] = (0.0, 0.0)
    size_effects: tuple[float, ...] = (0.0,) * _SIZE_COLUMNS
    tilt: float = 0.0
    wording: Wording = NO_WORDING
    usual_wording: float = 0.0
    wording_weight: float = 0.0

    def at(self, position: ArrayLike) -> Floats:
        """The curve."""
        return np.interp(_log(position), self.knots, self.curve)

    def error_at(self, position: ArrayLike) -> Floats:
        """The curve's standard error."""
        return np.interp(_log(position), self.knots, self.error)

    def rate(self, position: ArrayLike) -> Floats:
        """The mean click rate of keywords of the usual size and wording."""
        return mean_rate(self.at(position), np.hypot(self.spread, self.error_at(position)))

    def centre(self, position: Floats, impressions: Floats, wording: Floats) -> Floats:
        """For keywords with those `Wording.score`s. NaN impressions stand for the usual size."""
        size = np.clip(np.nan_to_num(_log(impressions) - self.usual_size), *self.size_range)
        level = self.at(PIVOT)
        steepness = np.maximum(1 + self.tilt * size, _LEAST_STEEPNESS)
        shift = _size_columns(size) @ self.size_effects + self.wording_weight * (wording - self.usual_wording)
        return np.asarray(level + steepness * (self.at(position) - level) + shift)


@cache
def generic_population() -> Population:
    """What is believed before any data: on average over all that is unknown, the industry curve."""
    error = np.sqrt(_curve_columns(_KNOTS) ** 2 @ _curve_deviations() ** 2)
    return Population(_KNOTS, centre_for(generic_rate(np.exp(_KNOTS)), np.hypot(error, _SPREAD)), error, _SPREAD)


def fit_population(rows: pl.DataFrame, believed: Population) -> tuple[Population, Floats]:
    """`believed`, updated by one row per keyword: keyword, clicks, impressions, position, size, least_clicks.

    Also each keyword's wording score from a fit without it. The wording's weight and the spread are fitted to those
    scores, so both hold for keywords never seen.
    """
    if rows.is_empty():
        return believed, np.zeros(0)
    clicks, shown, position, least = (
        rows[name].to_numpy() for name in ("clicks", "impressions", "position", "least_clicks")
    )
    counts, size = Counts.of(clicks, shown, least), _log(rows["size"].to_numpy())
    # Larger keywords carry the clicks, but a few giants must not define what is usual.
    usual_size = float(np.average(size, weights=np.exp(np.minimum(size, np.quantile(size, 0.995)) / 2)))
    # A cut export lists small keywords only if they click well, which would pass for an effect of their size.
    smallest = np.median(size) if least.any() else size.min()
    size_range = float(min(smallest - usual_size, 0)), float(max(np.quantile(size, 0.995) - usual_size, 0))
    size = np.clip(size - usual_size, *size_range)
    design = np.column_stack([_curve_columns(_log(position)), _size_columns(size), np.zeros((len(size), 2))])
    at_knots, prior = _curve_columns(_KNOTS), _prior(believed)
    on_curve = slice(len(_KNOTS))

    def refit(coefficients: Floats) -> Fit:
        design[:, -2] = size * (design[:, 1 : len(_KNOTS)] @ coefficients[1 : len(_KNOTS)])
        return fit_regression(counts, design, prior, coefficients)

    fit = refit(prior.mean)
    odd = (own_log_odds(clicks, shown, fit.centre, fit.spread)[2]) & (fit.score < 0)
    # A row of zeros takes a keyword out of the likelihood.
    counts = Counts.of(clicks * ~odd, shown * ~odd, least * ~odd) if odd.any() else counts
    wording, scores = NO_WORDING, np.zeros(len(size))
    if rows.height >= _LEAST_FOR_WORDING:
        ridge = WordingRidge(rows["keyword"])
        for _ in range(_WORDING_ROUNDS):
            target = fit.score / fit.weight + fit.coefficients[-2] * design[:, -1]
            wording, scores = ridge.fit(target, fit.weight * ~odd, design[:, :-1] * prior.deviation[:-2])
            design[:, -1] = scores - np.median(scores)
            fit = refit(fit.coefficients)
    fit = refit(fit.coefficients)
    return Population(
        knots=_KNOTS,
        curve=at_knots @ fit.coefficients[on_curve],
        error=np.sqrt(((at_knots @ fit.covariance[on_curve, on_curve]) * at_knots).sum(axis=1)),
        spread=fit.spread,
        usual_position=float(np.clip(np.median(position), 1, PIVOT)),
        usual_size=usual_size,
        size_range=size_range,
        size_effects=tuple(fit.coefficients[len(_KNOTS) : -3].tolist()),
        tilt=float(fit.coefficients[-3]),
        wording=wording,
        usual_wording=float(np.median(scores)),
        wording_weight=float(fit.coefficients[-2]),
    ), scores


def own_log_odds(clicks: Floats, shown: Floats, centre: Floats, spread: float) -> tuple[Floats, Floats, np.ndarray]:
    """Each keyword's posterior mean and standard deviation, and whether it is too far off to be one of the rest."""
    usual, wide = evidence(clicks, shown, centre, spread), evidence(clicks, shown, centre, _ODD_SPREAD * max(spread, 1))
    odd = wide.log + np.log(_ODD_SHARE) > usual.log
    scale = np.where(odd, _ODD_SPREAD * max(spread, 1), spread)
    first, second = np.where(odd, wide.moments[:2], usual.moments[:2])
    return centre + scale * first, scale * np.sqrt(np.maximum(second - first**2, 0)), odd


def _prior(believed: Population) -> Prior:
    """On the level, the drops, the size's effects, the tilt, the wording's weight and the log spread."""
    least_drops = _LEAST_SLOPE * np.diff(_KNOTS)
    drops = np.maximum(-np.diff(believed.curve), least_drops)
    sizes = np.array([_SIZE_SD, *[_BEND_SD] * (_SIZE_COLUMNS - 1), _TILT_SD])
    return Prior(
        mean=np.array([believed.at(PIVOT), *drops, *np.zeros(_SIZE_COLUMNS), 0, 1, np.log(_SPREAD)]),
        deviation=np.array([*_curve_deviations(), *sizes, _WORDING_SD, _LOG_SPREAD_SD]),
        floor=np.array([-np.inf, *least_drops, *np.full(_SIZE_COLUMNS + 1, -np.inf), 0, np.log(_LEAST_SPREAD)]),
    )


def _curve_deviations() -> Floats:
    return np.append(_LEVEL_SD, _DROP_SD * np.sqrt(np.diff(_KNOTS)))


def _curve_columns(log_position: Floats) -> Floats:
    drops = _ramps(np.log([PIVOT]), _KNOTS) - _ramps(log_position, _KNOTS)
    return np.column_stack([np.ones(len(log_position)), drops])


def _size_columns(size: Floats) -> Floats:
    return np.column_stack([size, _ramps(size, _SIZE_KNOTS) - _ramps(np.zeros(1), _SIZE_KNOTS)])


def _ramps(values: Floats, knots: Floats) -> Floats:
    """How far each value has passed through each interval between knots, from 0 to 1."""
    return np.asarray(np.clip((values[:, None] - knots[:-1]) / np.diff(knots), 0, 1))


def _log(values: ArrayLike) -> Floats:
    return np.asarray(np.log(np.maximum(values, 1.0)))
