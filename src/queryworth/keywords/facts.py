"""What the files say of each keyword, in the plan's unit."""

from collections.abc import Iterable

import polars as pl

from queryworth.columns import beside, gives, takes
from queryworth.data.history import Period, Traffic
from queryworth.data.listings import site_rankings
from queryworth.data.spans import DAYS_IN_MONTH
from queryworth.data.tables import Data
from queryworth.data.unit import Unit, ad_days
from queryworth.frames import known_sum


def all_keywords(data: Data, latest: Period, more: Iterable[str]) -> pl.DataFrame:
    """Every keyword of every table, once, in the order read."""
    asked = pl.DataFrame({"keyword": list(more)}, {"keyword": pl.String})
    tables = (latest.keywords, data.keywords, asked, data.rankings, data.results, data.traffic, data.ads)
    rows = pl.concat(table.select(pl.col("keyword").unique(maintain_order=True)) for table in tables)
    return rows.filter(pl.col("keyword") != "").unique(maintain_order=True)


@gives("volume volume_low volume_high difficulty features topic quoted_cpc stated_intent stated_brand asked")
@takes()
def described(rows: pl.DataFrame, data: Data) -> pl.DataFrame:
    """The keyword table's columns. `asked`: the user brought it, and not only a list of what the site is found for."""
    found, bought = (
        pl.col("keyword").is_in(pl.concat(table["keyword"].unique() for table in tables).implode())
        for tables in ((data.rankings, data.traffic), (data.results, data.ads))
    )
    stated = data.keywords.rename({"cpc": "quoted_cpc", "intent": "stated_intent", "brand": "stated_brand"})
    return beside(rows, stated).with_columns(asked=~found | bought)


@gives("clicks_observed clicks_measured impressions measured_position measured_url scale lapsed")
@takes(described["asked"])
def measured(rows: pl.DataFrame, traffic: Traffic, unit: Unit, data: Data) -> pl.DataFrame:
    """Search Console's present figures, whose counts were multiplied by `scale`. `clicks_observed` is as exported.

    A keyword has `lapsed` if only its history names it.
    """
    figures = traffic.present.select(
        "keyword",
        clicks_measured=pl.col("clicks") * unit.scale,
        impressions=pl.when(pl.col("impressions") > 0).then("impressions") * unit.scale,
        measured_position="position",
        measured_url="url",
        scale=pl.col("stretched") * unit.scale,
    )
    observed = beside(rows, traffic.latest.keywords)["clicks"]
    tables = (traffic.present, (traffic.previous or traffic.latest).keywords, data.keywords, data.rankings)
    current = pl.col("keyword").is_in(pl.concat(table["keyword"] for table in tables).implode())
    return beside(rows, figures).with_columns(clicks_observed=observed, lapsed=~current & ~pl.col("asked"))


@gives(
    "position_now url unplaced depth previous_position held_features rival_page_authority rival_domain_authority "
    "vendor_clicks"
)
@takes(measured["clicks_measured measured_position measured_url"])
def standing(rows: pl.DataFrame, data: Data, site: str | None, unit: Unit) -> pl.DataFrame:
    """Where the site ranks, and with which `url`. `unplaced`: clicks or a listing prove that it does, but not where."""
    ranked = site_rankings(data, site).rename({"url": "ranked_url"})
    position = pl.coalesce("measured_position", "position")
    ranks = (pl.col("clicks_measured") > 0) | (pl.col("ranked_url").is_not_null() & pl.col("depth").is_null())
    return beside(rows, ranked).with_columns(
        position_now=position,
        url=pl.coalesce("measured_url", "ranked_url"),
        vendor_clicks=pl.when(unit.name == "month", pl.col("clicks_measured").is_null()).then("vendor_clicks"),
        unplaced=position.is_null() & ranks.fill_null(False),
    )


@gives("clicks_before impressions_before position_before")
@takes(standing["previous_position"])
def earlier(rows: pl.DataFrame, traffic: Traffic, unit: Unit) -> pl.DataFrame:
    """The period before the present one."""
    before = traffic.previous.keywords if traffic.previous else traffic.latest.keywords.clear()
    scale = DAYS_IN_MONTH / days if traffic.previous and (days := traffic.previous.days) and unit.days else unit.scale
    return beside(rows, before).select(
        (pl.col("clicks", "impressions") * scale).name.suffix("_before"),
        position_before=pl.coalesce("position", "previous_position"),
    )


@gives("rival rival_position rival_url")
@takes()
def best_rival(rows: pl.DataFrame, rivals: pl.DataFrame) -> pl.DataFrame:
    return beside(rows, rivals.select("keyword", rival="site", rival_position="position", rival_url="url"))


@gives("ad_clicks ad_impressions ad_cost ad_conversions ad_searches")
@takes()
def advertised(rows: pl.DataFrame, data: Data, unit: Unit, given_days: int | None) -> pl.DataFrame:
    """The ads' own counts. `ad_searches` is their impressions in the unit, where the two periods can be related."""
    scale = DAYS_IN_MONTH / days if (days := ad_days(data, given_days)) and unit.name == "month" else None
    if unit.name == "export period" and data.traffic.is_empty():
        scale = 1.0
    counts = [known_sum(name).alias(f"ad_{name}") for name in ("clicks", "impressions", "cost", "conversions")]
    ads = beside(rows, data.ads.group_by("keyword").agg(counts))
    return ads.with_columns(ad_searches=pl.when(pl.col("ad_impressions") > 0).then("ad_impressions") * scale)
