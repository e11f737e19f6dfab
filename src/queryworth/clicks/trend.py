"""A site's clicks carried forward: its level, a damped trend, its seasons, and how far it drifts from all three."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from queryworth.arrays import Floats
from queryworth.clicks import parameters
from queryworth.clicks.seasons import earlier_years

Seasons = Literal["own years", "search volumes"]
# How many periods ahead the site's earlier forecasts are scored.
_SCORED = 3


@dataclass(frozen=True, eq=False)
class Trend:
    """For each span ahead: the median `clicks` a month, their `season`, and the `drift` (the deviation of their log).

    `level` is the clicks a month in the latest period, less luck. `growth` is the trend's log factor by each span.
    `replays` counts the site's own periods from which the drift was learnt.
    """

    level: float
    growth: Floats
    season: Floats
    seasons_from: Seasons | None
    drift: Floats
    replays: int

    @property
    def clicks(self) -> Floats:
        return self.level * np.exp(self.growth) * self.season


def months_ahead(spans: Floats, ahead: Floats) -> Floats:
    """From the middle of the latest period, so that a long export is known to be older."""
    return np.asarray(np.maximum(ahead.mean(1) - spans[-1].mean(), 0.5))


def usual_drift(months: Floats) -> Floats:
    return parameters.SITE_DRIFT * months**parameters.SITE_DRIFT_POWER


def carry_forward(
    clicks: Floats, spans: Floats, ahead: Floats, index: Floats | None = None, drift: float = parameters.SITE_DRIFT
) -> Trend:
    """`clicks` (periods,) fell in `spans`. `index` is the season of each of those and then of each span `ahead`.

    The index is used only where the clicks have no year of their own. `drift` is what is expected of any site.
    """
    count, months = len(clicks), spans[:, 1] - spans[:, 0]
    now, errors = _centre(clicks, spans, ahead, index), []
    for known in range(max(1, count - parameters.SITE_REPLAYS), count):
        later = slice(known, min(known + _SCORED, count))
        then = _centre(clicks[:known], spans[:known], spans[later], None if index is None else index[: later.stop])
        if then.seasons_from != now.seasons_from:
            # It missed the seasons, which are known by now.
            continue
        missed = np.log((clicks[later] + 0.5) / (then.clicks * months[later] + 0.5))
        luck = 1 / (clicks[later] + 1) + 1 / (clicks[known - 1] + 1)
        scale = months_ahead(spans[:known], spans[later]) ** parameters.SITE_DRIFT_POWER
        # By absolute errors, so that one collapse does not widen every range.
        errors.append(np.mean(np.sqrt(np.maximum(np.pi / 2 * missed**2 - luck / 2, 0)) / scale))
    own = (parameters.OWN_MONTHS * drift + sum(errors)) / (parameters.OWN_MONTHS + len(errors))
    spread = np.hypot(own * months_ahead(spans, ahead) ** parameters.SITE_DRIFT_POWER, now.drift)
    return Trend(now.level, now.growth, now.season, now.seasons_from, spread, len(errors))


def _centre(clicks: Floats, spans: Floats, ahead: Floats, index: Floats | None) -> Trend:
    """Its `drift` is only the error of the level."""
    count, months, middles = len(clicks), spans[:, 1] - spans[:, 0], spans.mean(1)
    years = earlier_years((clicks / months)[None], spans, ahead)
    source: Seasons | None = "own years" if years else None if index is None else "search volumes"
    index = np.ones(count + len(ahead)) if years or index is None else index / index[count - 1]
    exposure, gaps = months * index[:count], np.diff(middles)

    # A gamma filter: each month's drift lessens what the clicks before it count for.
    shape, rate = clicks[0] + 0.5, exposure[0]
    for seen, length, gap in zip(clicks[1:], exposure[1:], gaps, strict=True):
        kept = 1 / (1 + max(shape, seen) * parameters.SITE_DRIFT**2 * gap)
        shape, rate = kept * shape + seen, kept * rate + length

    if years:
        slope, season = years.growth[0], np.exp(parameters.SEASON_KEPT * years.seasons[0])
    else:
        changes = np.diff(np.log(clicks / exposure + parameters.FEW_CLICKS))
        # No month's change counts for more than three usual ones: a launch or a collapse is a step, and not a trend.
        changes = np.clip(changes, -3 * parameters.SITE_DRIFT * gaps, 3 * parameters.SITE_DRIFT * gaps)
        memory = parameters.GROWTH_MEMORY
        slope, season = changes / gaps @ (memory ** (middles[-1] - middles[1:]) * (1 - memory**gaps)), index[count:]
    steps = (1 - parameters.DAMPING ** months_ahead(spans, ahead)) / (1 - parameters.DAMPING)
    error = np.full(len(ahead), np.sqrt(1 / (shape + 1)))
    level = max(shape - 0.5 * (count == 1), 0) / rate
    return Trend(level, parameters.GROWTH_KEPT * slope * steps, season, source, error, 0)
