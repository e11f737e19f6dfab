"""One row per keyword: how much it is searched, and where the site stands today, in the plan's unit."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import polars as pl

from queryworth.data.listings import site_rankings
from queryworth.data.periods import Period, Traffic
from queryworth.data.spans import DAYS_IN_MONTH, days_in
from queryworth.data.tables import Data, volume_middle
from queryworth.errors import InputError
from queryworth.frames import known_sum
from queryworth.settings import Settings

_RANKED = ["depth", "previous_position", "held_features", "rival_page_authority", "rival_domain_authority"]


@dataclass(frozen=True)
class Unit:
    """What figures are per. `days`, `start` and `end` are those of the measured period, where known."""

    name: Literal["month", "export period"]
    days: int | None = None
    start: date | None = None
    end: date | None = None

    @property
    def scale(self) -> float:
        """Turns the period's counts into the unit."""
        return DAYS_IN_MONTH / self.days if self.days else 1.0


def choose_unit(data: Data, traffic: Traffic, settings: Settings) -> Unit:
    """Per month where the period is known. Counts of an unknown period cannot stand beside monthly volumes."""
    latest, volumes = traffic.latest, data.keywords.select(pl.coalesce("volume", "volume_high").count()).item()
    if latest.keywords.height:
        days = latest.days or settings.days
        if volumes and not days:
            raise InputError(
                "The clicks cover a period that the files do not state, and search volumes are monthly. Give the "
                "period's length, as in --days 90, or add the export's dates file (Dates.csv or Chart.csv)."
            )
        return Unit("month" if days else "export period", days, latest.start, latest.end)
    unknown_period = data.ads.height and not volumes and not _ad_days(data, settings)
    return Unit("export period" if unknown_period else "month")


def keyword_rows(
    data: Data, site: str | None, traffic: Traffic, unit: Unit, rivals: pl.DataFrame, settings: Settings
) -> pl.DataFrame:
    """Every keyword of every table, once, in the order read."""
    tables = (traffic.latest.keywords, data.keywords, data.rankings, data.results, data.traffic, data.ads)
    rows = pl.concat(table.select(pl.col("keyword").unique(maintain_order=True)) for table in tables)
    rows = rows.filter(pl.col("keyword") != "").unique(maintain_order=True)
    ranked = site_rankings(data, site).select("keyword", *_RANKED, ranked_position="position", ranked_url="url")
    best_rival = rivals.select("keyword", rival="site", rival_position="position", rival_url="url")
    for facts in (data.keywords, _measured(traffic, unit), ranked, best_rival, _advertised(data, unit, settings)):
        rows = rows.join(facts.unique("keyword", keep="first"), on="keyword", how="left", maintain_order="left")
    listed_by_rankings = pl.col("keyword").is_in(
        pl.concat([data.rankings["keyword"], data.traffic["keyword"]]).implode()
    )
    return rows.with_columns(
        **_searches(),
        position_now=pl.coalesce("measured_position", "ranked_position"),
        url=pl.coalesce("measured_url", "ranked_url"),
        # Clicks, or a listing without an organic position, prove that a page ranks, but not where.
        unplaced=pl.coalesce("measured_position", "ranked_position").is_null()
        & (
            (pl.col("clicks_measured") > 0) | (pl.col("ranked_url").is_not_null() & pl.col("depth").is_null())
        ).fill_null(False),
        position_before=pl.coalesce("position_before", "previous_position"),
        asked=~listed_by_rankings
        | pl.col("keyword").is_in(pl.concat([data.results["keyword"].unique(), data.ads["keyword"]]).implode()),
    )


def _measured(traffic: Traffic, unit: Unit) -> pl.DataFrame:
    def in_unit(period: Period, name: str) -> pl.Expr:
        return pl.col(name) * (DAYS_IN_MONTH / period.days if period.days and unit.days else unit.scale)

    latest = traffic.latest.keywords.select(
        "keyword",
        clicks_observed="clicks",
        clicks_measured=in_unit(traffic.latest, "clicks"),
        impressions=pl.when(pl.col("impressions") > 0).then(in_unit(traffic.latest, "impressions")),
        measured_position="position",
        measured_url="url",
    )
    previous = traffic.previous or replace(traffic.latest, keywords=traffic.latest.keywords.clear())
    before = previous.keywords.select(
        "keyword",
        clicks_before=in_unit(previous, "clicks"),
        impressions_before=in_unit(previous, "impressions"),
        position_before="position",
    )
    return latest.join(before, on="keyword", how="full", coalesce=True, maintain_order="left_right")


def _ad_days(data: Data, settings: Settings) -> int | None:
    start, end = data.ads.select(pl.col("start").min(), pl.col("end").max()).row(0)
    return days_in(start, end) if start and end else settings.days if data.traffic.is_empty() else None


def _advertised(data: Data, unit: Unit, settings: Settings) -> pl.DataFrame:
    """The ads' own counts, and their impressions in the plan's unit where the two periods can be related."""
    days = _ad_days(data, settings)
    scale = DAYS_IN_MONTH / days if days and unit.name == "month" else None
    if unit.name == "export period" and data.traffic.is_empty():
        scale = 1.0
    counts = [known_sum(name).alias(f"ad_{name}") for name in ("clicks", "impressions", "cost", "conversions")]
    ads = data.ads.group_by("keyword").agg(counts)
    return ads.with_columns(ad_searches=pl.when(pl.col("ad_impressions") > 0).then("ad_impressions") * scale)


def _searches() -> dict[str, pl.Expr]:
    """The volume, unless the site was shown more often than that. Impressions are a lower bound past page one."""
    middle = volume_middle()
    volume = pl.coalesce(middle, "volume")
    shown = pl.max_horizontal("impressions", pl.when(pl.col("clicks_measured") > 0).then("clicks_measured"))
    searches = pl.max_horizontal(volume, shown).fill_null(pl.col("ad_searches"))
    from_volume = searches == volume
    return {
        "searches": searches,
        "searches_low": pl.max_horizontal(
            pl.when(from_volume).then(pl.coalesce("volume_low", searches)).otherwise(searches), shown
        ),
        "searches_high": pl.when(from_volume).then(pl.coalesce("volume_high", searches)).otherwise(searches),
        "searches_from": pl.coalesce(
            pl.when(from_volume).then(
                pl.when(middle.is_null()).then(pl.lit("volume")).otherwise(pl.lit("volume range"))
            ),
            pl.when(shown.is_not_null() & (pl.col("measured_position") <= 10)).then(pl.lit("impressions")),
            pl.when(shown.is_not_null()).then(pl.lit("impressions (at least)")),
            pl.when(searches.is_not_null()).then(pl.lit("ad impressions (at least)")),
        ),
    }
