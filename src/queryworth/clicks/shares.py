"""Each keyword's or page's share of later clicks: its own, discounted, and drawn toward what rows like it get."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from queryworth.arrays import Flags, Floats
from queryworth.clicks import parameters
from queryworth.clicks.generic import generic_rate
from queryworth.clicks.ranges import whole_range
from queryworth.clicks.seasons import earlier_years
from queryworth.clicks.trend import months_ahead
from queryworth.data.monthly import Monthly

# The factors on the usual drift and fading among which a site's own history chooses.
_FACTORS = np.exp(np.linspace(-3, 3, 25))


class Constants(NamedTuple):
    """Those that were fitted, so that they can be fitted again without the site that they are tested on."""

    forgetting: float = parameters.FORGETTING
    forgetting_power: float = parameters.FORGETTING_POWER
    prior_clicks: float = parameters.PRIOR_CLICKS
    following: float = parameters.FOLLOWING
    fading: float = parameters.FADING
    fading_clicks: float = parameters.FADING_CLICKS
    drift: float = parameters.ROW_DRIFT
    drift_size: float = parameters.ROW_DRIFT_SIZE


FITTED = Constants()


@dataclass(frozen=True, eq=False)
class Shares:
    """Each is (rows, spans). What the `shares` leave of 1 goes to rows that are not listed yet.

    `variance` is relative to a share's square. It was learnt from so many of the rows' own `errors`.
    `repeated` is the share of their own last year's rises and falls that the rows follow.
    """

    shares: Floats
    variance: Floats
    errors: int
    repeated: float


class Levels(NamedTuple):
    """Each row's `share` (rows, 1) today, and the odds (rows, spans) that a click of it is `lost` to new rows.

    `drift` and the `error` of the level are variances, relative to a share's square.
    """

    share: Floats
    lost: Floats
    drift: Floats
    error: Floats

    def shares(self, fading: float = 1.0) -> Floats:
        return self.share / (1 + fading * self.lost)


class _Lessons(NamedTuple):
    """The factors with which earlier forecasts would have been right, and how many `errors` show that of drift."""

    fading: float = 1.0
    drift: float = 1.0
    errors: int = 0


def share_out(
    past: Monthly, ahead: Floats, brand: Flags, index: Floats | None = None, constants: Constants = FITTED
) -> Shares:
    """`index` (rows, periods + spans) is each row's season against the site's, in the past and then `ahead`."""
    count, repeated = len(past.total), _repeated(past)
    index = None if repeated else index
    now = levels(past, ahead, usual_clicks(past, brand), constants, None if index is None else index[:, :count])
    own = _lessons(past, brand, constants)
    shares = plain = now.shares(own.fading)
    if repeated and (years := earlier_years(_even(past), past.spans, ahead)):
        shares = shares * np.exp(repeated * years.seasons)
    elif index is not None:
        shares = shares * index[:, count:] / index[:, count - 1 : count]
    # Seasons move clicks between rows. The site's own season says how many there are.
    shares = shares * np.minimum(plain.sum(0), 1) / np.maximum(shares.sum(0), 1e-12)
    return Shares(shares, own.drift * now.drift + now.error, own.errors, repeated)


def levels(past: Monthly, ahead: Floats, usual: Floats, constants: Constants, index: Floats | None = None) -> Levels:
    """`usual` is from `usual_clicks`. Counts are scaled to the latest period, so the site's trend drops out."""
    recent = slice(-usual.shape[1], None)
    clicks, middles, size = past.clicks[:, recent], past.spans[recent].mean(1), _sizes(past)
    exposure = (size / size[-1])[recent] * (1 if index is None else index[:, recent] / index[:, -1:])
    busy = 1 + (clicks / past.months[recent])[:, -2:].max(1, keepdims=True)
    weights = np.exp(-constants.forgetting * busy**constants.forgetting_power * (middles[-1] - middles))
    counted, periods = (weights * clicks).sum(1), (weights * exposure).sum(1)

    told = ~np.isnan(usual)
    with np.errstate(invalid="ignore"):
        expected = (weights * np.nan_to_num(usual)).sum(1) / (weights * exposure * told).sum(1)
    expected = np.where(np.isnan(expected), counted / periods, expected) + 1e-6
    level = (counted + constants.prior_clicks) / (periods + constants.prior_clicks / expected)
    level *= np.where(told[:, -1], (usual[:, -1] + 1) / (expected + 1), 1) ** constants.following

    months = months_ahead(past.spans, ahead)
    lost = constants.fading * months**parameters.FADING_POWER / (1 + counted[:, None] / constants.fading_clicks)
    drift = (
        constants.drift
        * months**parameters.ROW_DRIFT_POWER
        / (1 + level[:, None] / past.months[-1]) ** constants.drift_size
    )
    # The latest total has luck of its own, which the rows' levels have shed.
    total = max(past.total[-1], np.average(past.total / size, weights=size) * size[-1], 1e-9)
    return Levels(level[:, None] / total, lost, drift, 1 / (counted[:, None] + constants.prior_clicks))


def usual_clicks(past: Monthly, brand: Flags) -> Floats:
    """(rows, latest periods): the clicks of the site's rows with such impressions and positions. NaN where unknown.

    A Poisson regression on log impressions, the generic curve and brand, in which each busy row counts about once.
    """
    recent = slice(-parameters.PERIODS_WEIGHED, None)
    clicks, shown, position = past.clicks[:, recent], past.impressions[:, recent], past.position[:, recent]
    known = past.comparable[recent] & ~past.unlisted[:, recent] & ((shown > 0) | (clicks == 0)) & shown.any(0)
    cells = known & (shown > 0)
    usual = np.where(known, 0.0, np.nan)
    if not cells.any():
        return usual
    rate = generic_rate(np.nan_to_num(position[cells], nan=parameters.PIVOT))
    terms = np.column_stack([np.ones(len(rate)), np.log(shown[cells]), np.log(rate), brand[cells.nonzero()[0]]])
    step = -(-len(terms) // parameters.CURVE_ROWS)
    x, y = terms[::step], clicks[cells][::step]
    prior = np.array([0, 1, 1, parameters.BRAND_LIFT])
    precision = np.diag([0.01, parameters.CURVE_PRECISION, parameters.CURVE_PRECISION, 1])
    effects = prior + np.array([np.log((y.sum() + 1) / (np.exp(x @ prior).sum() + 1)), 0, 0, 0])
    for _ in range(30):
        mean = np.exp(x @ effects)
        slope = x.T @ ((y - mean) / (1 + mean)) - precision @ (effects - prior)
        move = np.linalg.solve((x.T * (mean / (1 + mean))) @ x + precision, slope)
        effects += move / max(1, np.abs(move).max())
        if np.abs(move).max() < 1e-3:
            break
    usual[cells] = np.exp(terms @ effects)
    return usual


def _sizes(past: Monthly) -> Floats:
    """Each period's clicks, or where they are few its length."""
    return past.total + parameters.FEW_CLICKS * past.months


def _even(past: Monthly) -> Floats:
    """Clicks a month, as if the site had always been its usual size."""
    return np.asarray(past.clicks / _sizes(past) * np.mean(_sizes(past) / past.months))


def _repeated(past: Monthly) -> float:
    """The slope of the rows' latest changes on those of a year before. 0 unless, taken together, they have seasons."""
    count, together, spread = len(past.total), 0.0, parameters.REPEAT_PRECISION
    if past.spans[0, 0] > -12:
        return 0.0
    rates = _even(past)[past.clicks.max(1) >= parameters.BUSY_CLICKS]
    for known in range(max(1, count - 12), count):
        later = slice(known, known + 3)
        if years := earlier_years(rates[:, :known], past.spans[:known], past.spans[later]):
            change = np.log((rates[:, later] + parameters.FEW_CLICKS) / (rates[:, [known - 1]] + parameters.FEW_CLICKS))
            together, spread = together + (years.seasons * change).sum(), spread + (years.seasons**2).sum()
    return min(together / spread, 1.0) if together / spread >= parameters.LEAST_REPEATED else 0.0


def _lessons(past: Monthly, brand: Flags, constants: Constants) -> _Lessons:
    """From forecasts made at the end of each of the latest periods, for the next three."""
    count, cells, excess = len(past.total), [], np.zeros(len(_FACTORS))
    for known in range(max(1, count - parameters.ROW_REPLAYS), count):
        before, later = past.until(known), slice(known, min(known + 3, count))
        seen = before.seen
        before, actual, total = before.only(seen), past.clicks[seen, later], past.total[later]
        then = levels(
            before, past.spans[later] - past.spans[known - 1, 1], usual_clicks(before, brand[seen]), constants
        )
        excess += [np.minimum(then.shares(factor).sum(0), 1) @ total - actual.sum() for factor in _FACTORS]
        busy = before.clicks[:, -1] >= parameters.BUSY_CLICKS
        figures = np.broadcast_arrays(then.shares() * total, then.drift, then.error, actual)
        cells.append(np.array([figure[busy].ravel() for figure in figures]))
    if not cells:
        return _Lessons()
    # Of factors that do equally well, the nearest to 1.
    plainest = 0.005 * np.abs(np.log(_FACTORS))
    fading = _FACTORS[(np.abs(excess) + plainest).argmin()] ** (len(cells) / (len(cells) + parameters.OWN_MONTHS))
    if not (errors := sum(part.shape[1] for part in cells)):
        return _Lessons(float(fading))
    clicks, drift, error, actual = np.hstack(cells)[:, :: -(-errors // parameters.CURVE_ROWS)]
    low, high = whole_range(clicks, _FACTORS[:, None] * drift + error, 0)
    wider = _FACTORS[(np.abs(((low <= actual) & (actual <= high)).mean(1) - 0.8) + plainest).argmin()]
    return _Lessons(float(fading), float(wider ** (errors / (errors + parameters.OWN_ROWS))), errors)
