"""The chosen pages' clicks month by month, with the work and without it."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.ranges import likely_range
from queryworth.clicks.seasons import calendar_shares
from queryworth.clicks.trend import usual_drift
from queryworth.columns import takes
from queryworth.data.spans import DAYS_IN_MONTH
from queryworth.data.tables import Data
from queryworth.data.unit import Unit
from queryworth.forecasting.forecaster import dated
from queryworth.forecasting.past import Past, past_of, read_tables
from queryworth.forecasting.projection import Volumes, project_rows, project_site, volume_seasons
from queryworth.gains.simulation import total_range
from queryworth.keywords.facts import measured
from queryworth.keywords.grouping import grouping
from queryworth.planning.actions import CREATE
from queryworth.planning.outcomes import naming, outcomes
from queryworth.planning.parameters import Months
from queryworth.preparation import Preparation
from queryworth.settings import Settings


class Timeline(NamedTuple):
    """`months` has month (from 1), date, baseline and gain with their ranges, and whether they are `seasonal`.

    `past` has the same keywords' measured clicks: month (on the same scale), start, end and clicks.
    `shares` (pages, months) is how much of its full gain each page has, by its ramp and its season.
    """

    months: pl.DataFrame
    past: pl.DataFrame
    shares: Floats


class _Baseline(NamedTuple):
    """Each keyword's `season` (keywords, months) against its figures today, and the range of all their clicks."""

    season: Floats
    clicks: Floats
    low: Floats
    high: Floats
    seasonal: bool


def ramp(months_since_start: Floats, pages: pl.DataFrame, settings: Settings) -> Floats:
    """The share of its full gain that each page (last axis) has after that many months of the plan."""
    length = np.where(pages["action"] == CREATE, settings.ramp_months_new, settings.ramp_months_existing)
    share: Floats = np.clip((months_since_start - pages["start_month"].fill_null(1).to_numpy()) / length, 0, 1)
    return share


def _first_month(data: Data, unit: Unit, settings: Settings) -> date | None:
    """The month in which work starts: the one given, or the one after the data ends."""
    if settings.start:
        return settings.start.replace(day=1)
    ends = pl.Series([unit.end, data.totals["date"].max(), data.seasons["month"].max()], dtype=pl.Date)
    following: date | None = ends.dt.month_start().dt.offset_by("1mo").to_frame().max().item()
    return following


@takes(measured["clicks_measured"], grouping["group"], naming["page"], outcomes["gain clicks_now"])
def timeline(rows: pl.DataFrame, pages: pl.DataFrame, draws: Floats, prepared: Preparation) -> Timeline:
    """For the chosen `pages`. Without the work, their keywords' clicks are those that `forecast` gives."""
    settings = prepared.settings
    if not pages["gain"].count():
        pages, draws = pages.clear(), draws[:0]
    last_start = pages.select(pl.col("start_month").max()).item() or 0
    length = np.clip(last_start + max(settings.ramp_months_new, settings.ramp_months_existing), *Months.LENGTH)
    months, start = np.arange(1, length + 1), _first_month(prepared.data, prepared.unit, settings)
    order = pages.select("page").with_row_index("order")
    keywords = rows.drop_nulls("group").join(order, on="page", maintain_order="left")

    tables = read_tables(prepared)
    # Clicks of an unknown period cannot stand beside dated ones.
    timed = prepared.unit.name == "month"
    tables = {name: table for name, table in tables.items() if table.timed == timed}
    past = past_of(tables) if tables else None
    end = (past and past.end) or (start and start - timedelta(1))
    ahead = months[:, None] + np.array([-1.0, 0.0])
    if start and end:
        firsts = np.datetime64(start, "M") + np.arange(length + 1)
        edges = (firsts.astype("datetime64[D]") - np.datetime64(end) - 1).astype(float) / DAYS_IN_MONTH
        ahead = np.column_stack([edges[:-1], edges[1:]])
    baseline = _baseline(keywords, past, ahead, end, prepared)

    gains = np.zeros((pages.height, len(months)))
    np.add.at(gains, keywords["order"].to_numpy(), keywords["gain"].fill_null(0).to_numpy()[:, None] * baseline.season)
    gains *= ramp(months[:, None].astype(float), pages, settings).T
    full = draws.mean(1, keepdims=True)
    shares = np.divide(gains, full, out=np.zeros_like(gains), where=full > 0)
    ranges = np.array([total_range(draws * share[:, None], settings.shared_error) for share in shares.T])
    known = pl.when(keywords["clicks_now"].count() > 0)
    path = pl.DataFrame({"month": months}).with_columns(
        date=pl.lit(start, pl.Date).dt.offset_by(pl.format("{}mo", pl.col("month") - 1)),
        baseline=known.then(pl.Series(baseline.clicks)),
        baseline_low=known.then(pl.Series(baseline.low)),
        baseline_high=known.then(pl.Series(baseline.high)),
        gain=gains.sum(0),
        gain_low=ranges[:, 0],
        gain_high=ranges[:, 1],
        seasonal=baseline.seasonal,
    )
    if pages.is_empty():
        return Timeline(path.clear(), pl.DataFrame(), shares)
    return Timeline(path, _measured(keywords["keyword"], past, ahead[0, 0]), shares)


def _baseline(
    keywords: pl.DataFrame, past: Past | None, ahead: Floats, end: date | None, prepared: Preparation
) -> _Baseline:
    """A keyword with no record of clicks has its estimate of today, and moves with the site."""
    volumes = volume_seasons(prepared.data.seasons, past)
    trend = past and project_site(past, ahead, volumes)
    season = np.tile(trend.season if trend else np.ones(len(ahead)), (keywords.height, 1))
    if volumes and end:
        season = _volume_season(keywords, volumes, ahead, end, prepared.unit)
    clicks = keywords["clicks_now"].fill_null(0).to_numpy()[:, None] * season * np.exp(trend.growth if trend else 0)
    variance = np.tile(usual_drift(np.maximum(ahead[:, 1], 1)) ** 2, (keywords.height, 1))
    drift = trend.drift if trend else usual_drift(np.maximum(ahead[:, 1], 1))
    if past and trend and "keywords" in past.tables:
        rows = project_rows(past, "keywords", ahead, trend, prepared.brand, volumes)
        at = keywords["keyword"].replace_strict(rows.keys, range(len(rows.keys)), default=-1).to_numpy()
        listed, drift = at >= 0, rows.trend.drift
        clicks[listed], variance[listed] = rows.clicks[at[listed]], rows.shares.variance[at[listed]]
    total = clicks.sum(0)
    low, high = likely_range(total, (variance * clicks**2).sum(0) / np.maximum(total, 1e-9) ** 2, drift)
    return _Baseline(season, total, low, high, bool((volumes and end) or (trend and trend.seasons_from)))


def _volume_season(keywords: pl.DataFrame, volumes: Volumes, ahead: Floats, end: date, unit: Unit) -> Floats:
    index = volumes.of(keywords["keyword"])
    if unit.start and unit.end:
        # Measured clicks are those of their own months, where a volume is the year's average.
        then = index[:, pl.date_range(unit.start, unit.end, eager=True).dt.month().to_numpy() - 1].mean(1)
        index = index / np.where(keywords["clicks_measured"].is_not_null(), then, 1)[:, None]
    return index @ calendar_shares(ahead, end)


def _measured(keywords: pl.Series, past: Past | None, start: float) -> pl.DataFrame:
    """`start` is the months from the end of the data to the start of the work."""
    table = past and past.tables.get("keywords")
    if not (past and table and (chosen := table.keys.is_in(keywords.implode()).to_numpy()).any()):
        return pl.DataFrame()
    return dated(table.spans, table.end).with_columns(
        pl.col("month") - past.lag("keywords") - start,
        clicks=table.clicks[chosen].sum(0) / table.months,
        measured=~table.unlisted[chosen].any(0),
    )
