"""Click rates across a population of keywords: a falling curve in position, shifted by a keyword's size and wording."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from queryworth.arrays import Floats
from queryworth.clicks import parameters
from queryworth.clicks.generic import generic_rate
from queryworth.clicks.likelihood import centre_for, mean_rate
from queryworth.clicks.own import own_log_odds
from queryworth.clicks.parameters import LEAST_SPREAD, PIVOT, SIZE_KNOTS, SPREAD
from queryworth.clicks.regression import Counts, Fit, Prior, fit_regression
from queryworth.clicks.wording import NO_WORDING, Wording, WordingRidge

_KNOTS = np.log(parameters.KNOT_POSITIONS)
_SIZE_COLUMNS = len(SIZE_KNOTS)
# Where each part stands among the coefficients. The log spread comes last.
_TILT = len(_KNOTS) + _SIZE_COLUMNS
_CURVE, _DROPS, _SIZES, _WORDING = slice(len(_KNOTS)), slice(1, len(_KNOTS)), slice(len(_KNOTS), _TILT), _TILT + 1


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
        steepness = np.maximum(1 + self.tilt * size, parameters.LEAST_STEEPNESS)
        shift = _size_columns(size) @ self.size_effects + self.wording_weight * (wording - self.usual_wording)
        return np.asarray(level + steepness * (self.at(position) - level) + shift)


@cache
def generic_population() -> Population:
    """What is assumed before any data: on average over all that is unknown, the industry curve."""
    error = np.sqrt(_curve_columns(_KNOTS) ** 2 @ _curve_deviations() ** 2)
    return Population(_KNOTS, centre_for(generic_rate(np.exp(_KNOTS)), np.hypot(error, SPREAD)), error, SPREAD)


def fit_population(rows: pl.DataFrame, assumed: Population) -> tuple[Population, Floats]:
    """`assumed`, updated by one row per keyword: keyword, clicks, impressions, position, size, least_clicks.

    Also each keyword's wording score from a fit without it. The wording's weight and the spread are fitted to those
    scores, so both hold for keywords never seen.
    """
    if rows.is_empty():
        return assumed, np.zeros(0)
    clicks, shown, position, least = map(pl.Series.to_numpy, rows["clicks", "impressions", "position", "least_clicks"])
    counts, prior = Counts.of(clicks, shown, least), _prior(assumed)
    log_impressions = _log(rows["size"].to_numpy())
    usual_size, size_range = _size_scale(log_impressions, cut=bool(least.any()))
    size = np.clip(log_impressions - usual_size, *size_range)
    design = np.column_stack([_curve_columns(_log(position)), _size_columns(size), np.zeros((len(size), 2))])

    def refit(counts: Counts, coefficients: Floats) -> Fit:
        # The tilt multiplies the curve, so its column comes from the latest drops.
        design[:, _TILT] = size * (design[:, _DROPS] @ coefficients[_DROPS])
        return fit_regression(counts, design, prior, coefficients)

    fit = refit(counts, prior.mean)
    kept = ~own_log_odds(clicks, shown, fit.centre, fit.spread).unclicked
    if not kept.all():
        # A row of zeros takes a keyword out of the likelihood.
        counts = Counts.of(clicks * kept, shown * kept, least * kept)
    ridge = WordingRidge(rows["keyword"]) if rows.height >= parameters.LEAST_FOR_WORDING else None
    wording, scores = NO_WORDING, np.zeros(len(size))
    for _ in range(parameters.ROUNDS):
        if ridge:
            target = fit.score / fit.weight + fit.coefficients[_WORDING] * design[:, _WORDING]
            wording, scores = ridge.fit(target, fit.weight * kept, design[:, :_WORDING] * prior.deviation[:_WORDING])
            design[:, _WORDING] = scores - np.median(scores)
        fit = refit(counts, fit.coefficients)
    at_knots = _curve_columns(_KNOTS)
    return Population(
        knots=_KNOTS,
        curve=at_knots @ fit.coefficients[_CURVE],
        error=np.sqrt(((at_knots @ fit.covariance[_CURVE, _CURVE]) * at_knots).sum(axis=1)),
        spread=fit.spread,
        usual_position=float(np.clip(np.median(position), 1, PIVOT)),
        usual_size=usual_size,
        size_range=size_range,
        size_effects=tuple(fit.coefficients[_SIZES].tolist()),
        tilt=float(fit.coefficients[_TILT]),
        wording=wording,
        usual_wording=float(np.median(scores)),
        wording_weight=float(fit.coefficients[_WORDING]),
    ), scores


def _size_scale(log_impressions: Floats, cut: bool) -> tuple[float, tuple[float, float]]:
    """The usual size, and the range around it over which size has an effect."""
    # Larger keywords carry the clicks, but a few giants must not define what is usual.
    largest = float(np.quantile(log_impressions, parameters.LARGEST_SIZE))
    usual = float(np.average(log_impressions, weights=np.exp(np.minimum(log_impressions, largest) / 2)))
    # A cut export lists small keywords only if they click well, which would pass for an effect of their size.
    smallest = float(np.median(log_impressions) if cut else log_impressions.min())
    return usual, (min(smallest - usual, 0), max(largest - usual, 0))


def _prior(assumed: Population) -> Prior:
    """On the level, the drops, the size's effects, the tilt, the wording's weight and the log spread."""
    least_drops = parameters.LEAST_SLOPE * np.diff(_KNOTS)
    drops = np.maximum(-np.diff(assumed.curve), least_drops)
    sizes = np.array([parameters.SIZE_SD, *[parameters.BEND_SD] * (_SIZE_COLUMNS - 1), parameters.TILT_SD])
    return Prior(
        mean=np.array([assumed.at(PIVOT), *drops, *np.zeros(_SIZE_COLUMNS), 0, 1, np.log(SPREAD)]),
        deviation=np.array([*_curve_deviations(), *sizes, parameters.WORDING_SD, parameters.LOG_SPREAD_SD]),
        floor=np.array([-np.inf, *least_drops, *np.full(_SIZE_COLUMNS + 1, -np.inf), 0, np.log(LEAST_SPREAD)]),
    )


def _curve_deviations() -> Floats:
    return np.append(parameters.LEVEL_SD, parameters.DROP_SD * np.sqrt(np.diff(_KNOTS)))


def _curve_columns(log_position: Floats) -> Floats:
    drops = _ramps(np.log([PIVOT]), _KNOTS) - _ramps(log_position, _KNOTS)
    return np.column_stack([np.ones(len(log_position)), drops])


def _size_columns(size: Floats) -> Floats:
    return np.column_stack([size, _ramps(size, SIZE_KNOTS) - _ramps(np.zeros(1), SIZE_KNOTS)])


def _ramps(values: Floats, knots: Floats | tuple[int, ...]) -> Floats:
    """How far each value has passed through each interval between knots, from 0 to 1."""
    return np.asarray(np.clip((values[:, None] - knots[:-1]) / np.diff(knots), 0, 1))


def _log(values: ArrayLike) -> Floats:
    return np.asarray(np.log(np.maximum(values, 1.0)))
