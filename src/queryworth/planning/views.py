"""Short lists that answer one question each."""

import numpy as np
import polars as pl

from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.generic import generic_rate
from queryworth.keywords.demand import Unit
from queryworth.keywords.eligibility import BRAND, EXCLUDED, VARIANT
from queryworth.planning.channels import ADS_RECORD, BREAK_EVEN

_POSITION, _WANTED = pl.col("position_now"), pl.col("set_aside").is_null()
# In standard deviations of a count: smaller differences are chance.
_CLEARLY = 2.5


def _best_first(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    best = rows.sort("gain", "promise", "keyword", descending=[True, True, False], nulls_last=True)
    return best.select("keyword", "page", "action", "searches", "searches_from", "position_now", *columns, "basis")


def quick_wins(rows: pl.DataFrame) -> pl.DataFrame:
    """Keywords at positions 4 to 20, on a page that exists and has something to gain."""
    gains = (pl.col("gain") > 0).fill_null(pl.col("worked"))
    near = rows.filter(_WANTED, _POSITION.is_between(3.5, 20.5), ~pl.col("enters"), gains)
    return _best_first(near, "p_top3", "gain", "gain_low", "gain_high")


def underclicked(rows: pl.DataFrame, curve: ClickCurve, unit: Unit) -> pl.DataFrame:
    """Pages whose page-one keywords get under half of the clicks that the site's curve gives for their positions.

    A keyword with almost none is left out: it is searched by robots or for another site, and no title would mend that.
    """
    seen = rows.filter(
        _WANTED, pl.col("measured_position") <= 10, pl.col("impressions") > 0, pl.col("clicks_measured").is_not_null()
    )
    seen = seen.with_columns(clicks_expected=pl.col("impressions") * curve.rate(seen["measured_position"].to_numpy()))
    clicks, expected = pl.col("clicks_measured"), pl.col("clicks_expected")
    real = seen.filter((expected / unit.scale < 40) | (clicks >= expected / 10))
    pages = (
        real.sort(clicks - expected, "keyword")
        .group_by("page", maintain_order=True)
        .agg(pl.col("keyword", "position_now").first(), pl.col("impressions").sum(), clicks.sum(), expected.sum())
    )
    clear = expected - clicks > _CLEARLY * (expected * unit.scale).sqrt()
    short = pages.filter(clicks < expected / 2, clear).sort(clicks - expected, "page")
    return short.rename({"clicks_measured": "clicks_now"})


def declines(rows: pl.DataFrame, unit: Unit) -> pl.DataFrame:
    """Keywords that clearly lost clicks between two periods, or else five places, with the likeliest cause."""
    now, before = pl.col("clicks_measured"), pl.col("clicks_before")
    fell = _POSITION / pl.col("position_before")
    lost_clicks = (before - now > _CLEARLY * ((before + now) * unit.scale).sqrt()) & (now < 0.85 * before)
    lost_places = (pl.col("position_before") <= 10) & (pl.col("position_before") + 5 <= _POSITION)
    cause = (
        pl.when((fell >= 1.25) & (_POSITION - pl.col("position_before") >= 0.5))
        .then(pl.lit("ranks lower"))
        .when(_POSITION.is_null())
        .then(pl.lit("no longer shown"))
        .when(pl.col("impressions") < 0.85 * pl.col("impressions_before"))
        .then(pl.lit("fewer searches"))
        .otherwise(pl.lit("clicked less often"))
    )
    wanted = ~pl.col("set_aside").is_in([EXCLUDED, VARIANT]).fill_null(False)
    lost = rows.filter(wanted, pl.coalesce(lost_clicks, lost_places)).sort(
        now - before, -pl.col("searches"), "keyword", nulls_last=True
    )
    return lost.select(
        "keyword",
        pl.coalesce("url", "page").alias("page"),
        "searches",
        "clicks_before",
        now.alias("clicks_now"),
        "position_before",
        "position_now",
        cause.alias("cause"),
    )


def gaps(rows: pl.DataFrame) -> pl.DataFrame:
    """Keywords for which a rival is on page one and the site is not on the first two."""
    behind = rows.filter(_WANTED, pl.col("rival").is_not_null(), (_POSITION > 20).fill_null(True))
    return _best_first(behind, "rival", "rival_position", "p_top10", "gain")


def ad_advice(rows: pl.DataFrame) -> pl.DataFrame:
    """Keywords that suit ads, and those that are advertised today, the costliest first."""
    advised = rows.filter(
        pl.col("channel").is_in(["ads", "both"]) | (pl.col("ad_clicks") > 0), pl.col("set_aside").ne_missing(BRAND)
    )
    suits, advertised = pl.col("channel").is_in(["ads", "both"]), (pl.col("ad_clicks") > 0).fill_null(False)
    advice = (
        pl.when(suits)
        .then(pl.when(advertised).then(pl.lit("keep")).otherwise(pl.lit("try")))
        .when(pl.col("channel_basis").is_in([BREAK_EVEN, ADS_RECORD]))
        .then(pl.lit("bid less or stop"))
        .otherwise(pl.lit("too early to tell"))
    )
    return (
        advised.with_columns(advice=advice)
        .sort(-pl.col("ad_cost"), -pl.col("searches"), "keyword", nulls_last=True)
        .select(
            *("keyword", "advice", "channel", "channel_basis", "intent", "searches", "position_now", "cpc"),
            *("break_even_cpc", "incrementality", "ad_clicks", "ad_cost", "ad_conversions"),
        )
    )


def curve_table(curve: ClickCurve) -> pl.DataFrame:
    """The click rate of a typical keyword at each position, on the site's curve and on the generic one."""
    positions = np.arange(1.0, 21.0)
    return pl.DataFrame({"position": positions, "site": curve.rate(positions), "generic": generic_rate(positions)})
