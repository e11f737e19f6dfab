"""The chosen pages' clicks month by month, with the work and without it."""

from datetime import date

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.columns import beside, takes
from queryworth.data.tables import Data
from queryworth.data.unit import Unit
from queryworth.gains.simulation import total_range
from queryworth.keywords.facts import measured
from queryworth.keywords.grouping import grouping
from queryworth.planning.actions import CREATE
from queryworth.planning.outcomes import naming, outcomes
from queryworth.planning.parameters import Months
from queryworth.settings import Settings

_CALENDAR = [str(month) for month in range(1, 13)]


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


@takes(measured["impressions"], grouping["group"], naming["page"], outcomes["gain clicks_now"])
def monthly_path(
    rows: pl.DataFrame, pages: pl.DataFrame, draws: Floats, data: Data, unit: Unit, settings: Settings
) -> pl.DataFrame:
    """month (from 1), date, baseline, gain, gain_low, gain_high and whether it is `seasonal`, for chosen `pages`."""
    if not pages["gain"].count():
        pages, draws = pages.clear(), draws[:0]
    last_start = pages.select(pl.col("start_month").max()).item() or 0
    length = np.clip(last_start + max(settings.ramp_months_new, settings.ramp_months_existing), *Months.LENGTH)
    months, start = np.arange(1, length + 1 if pages.height else 1), _first_month(data, unit, settings)
    order = pages.select("page").with_row_index("order")
    keywords = rows.drop_nulls("group").join(order, on="page", maintain_order="left")
    index = _season_index(keywords, data, unit) if start else None
    by_month = np.ones((keywords.height, len(months)))
    if start and index is not None:
        by_month = index[:, (start.month - 2 + months) % 12]

    gains = np.zeros((pages.height, len(months)))
    np.add.at(gains, keywords["order"].to_numpy(), keywords["gain"].fill_null(0).to_numpy()[:, None] * by_month)
    gains *= ramp(months[:, None].astype(float), pages, settings).T
    full = draws.mean(1, keepdims=True)
    shares = np.divide(gains, full, out=np.zeros_like(gains), where=full > 0)
    ranges = np.array([total_range(draws * share[:, None], settings.shared_error) for share in shares.T]).reshape(-1, 2)
    baseline = keywords["clicks_now"].fill_null(0).to_numpy() @ by_month
    return pl.DataFrame({"month": months}).with_columns(
        date=pl.lit(start, pl.Date).dt.offset_by(pl.format("{}mo", pl.col("month") - 1)),
        baseline=pl.when(keywords["clicks_now"].count() > 0).then(pl.Series(baseline)),
        gain=gains.sum(0),
        gain_low=ranges[:, 0],
        gain_high=ranges[:, 1],
        seasonal=index is not None,
    )


def _season_index(keywords: pl.DataFrame, data: Data, unit: Unit) -> Floats | None:
    """(keywords, 12): each calendar month's searches against those that the keyword's figures stand for.

    A keyword without a year of its own takes the pattern of all that have one, or else that of the site's clicks.
    """
    month = pl.col("month").dt.month().cast(pl.String)
    years = data.seasons.drop_nulls().group_by("keyword", month).agg(pl.col("volume").mean())
    years = years.filter(pl.len().over("keyword") == 12, pl.col("volume").sum().over("keyword") > 0)
    if years.height:
        common = years.group_by("month").agg(pl.col("volume").sum())
    else:
        days = data.totals.drop_nulls("clicks").rename({"date": "month"})
        common = days.group_by(month).having(pl.len() >= Months.MONTH_DAYS).agg(volume=pl.col("clicks").mean())
        if days.height < Months.SEASON_DAYS or common.height < 12 or not common["volume"].sum():
            return None
    usual = common.sort(pl.col("month").cast(pl.Int64))["volume"].to_numpy()
    index: Floats = np.tile(usual, (keywords.height, 1))
    if years.height:
        own = beside(keywords, years.pivot("month", index="keyword", values="volume"))
        index = np.where(np.isnan(volumes := own.select(_CALENDAR).to_numpy()), index, volumes)
    index = np.asarray(index / index.mean(1, keepdims=True), np.float64)
    if unit.start and unit.end:
        # Measured clicks are those of their own months, where a volume is the year's average.
        season = index[:, pl.date_range(unit.start, unit.end, eager=True).dt.month().to_numpy() - 1].mean(1)
        index /= np.where(keywords["impressions"].is_not_null(), np.maximum(season, Months.LOWEST_SEASON), 1)[:, None]
    return index
