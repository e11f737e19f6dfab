"""SEO, ads, both or neither for each keyword, and what a click is worth."""

from typing import TYPE_CHECKING

import polars as pl

from queryworth.columns import gives, takes
from queryworth.data.tables import Data
from queryworth.frames import first_true
from queryworth.keywords.brand import branding
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import BRAND, EXCLUDED, eligibility
from queryworth.keywords.facts import advertised, described, standing
from queryworth.keywords.intent import intent
from queryworth.planning.ads.account import blocking
from queryworth.planning.ads.shopping import shopping
from queryworth.planning.outcomes import outcomes
from queryworth.planning.parameters import Channels, Lists, Work
from queryworth.planning.result import Money
from queryworth.settings import Settings

if TYPE_CHECKING:
    from queryworth.segments.result import SegmentFit

# What the verdict on ads rests on, best evidence first.
BREAK_EVEN, ADS_RECORD = "break-even CPC", "the ads' own record"
WASTED, SEGMENTS, BUYING = "wasted spend", "searcher segments", "a buying search"
_TRACKED = pl.col("ad_conversions").is_not_null() & ~pl.col("brand")


@takes(branding["brand"], advertised["ad_clicks ad_conversions"])
def choose_money(rows: pl.DataFrame, data: Data, settings: Settings) -> Money:
    """Brand searches convert far better than others, so they are no part of the usual rate."""
    stated = {
        table: next((source.currency for source in data.sources if table in source.tables and source.currency), None)
        for table in ("ads", "keywords")
    }
    currency = (settings.currency or "").upper() or stated["ads"] or stated["keywords"]
    clicks, conversions = rows.filter(_TRACKED).select(pl.col("ad_clicks", "ad_conversions").sum()).row(0)
    measured = min(1.0, conversions / clicks) if clicks and conversions else None
    rate = measured if settings.conversion_rate is None else settings.conversion_rate
    other = tuple(table for table, found in stated.items() if found and found != currency)
    return Money(currency, rate, settings.conversion_value, other)


@gives("channel channel_basis cpc break_even_cpc incrementality revenue")
@takes(
    described["quoted_cpc"] + standing["position_now"] + advertised["ad_clicks ad_cost ad_conversions"],
    branding["brand"] + intent["intent"] + demand["searches"] + eligibility["set_aside"],
    outcomes["gain expected_clicks p_top10"],
    shopping["buying"] + blocking["blocked"],
)
def channels(rows: pl.DataFrame, money: Money, segments: "SegmentFit | None", settings: Settings) -> pl.DataFrame:
    """`cpc` is what was paid, or else the vendor's. `incrementality` is the share of ad clicks that are extra."""
    clicks, cost, conversions = pl.col("ad_clicks"), pl.col("ad_cost"), pl.col("ad_conversions")
    paid = pl.when((clicks > 0) & ("ads" not in money.left_out)).then(cost / clicks)
    quoted = pl.when((pl.col("quoted_cpc") > 0) & ("keywords" not in money.left_out)).then("quoted_cpc")
    keenness = pl.when(pl.col("intent") == "informational").then(settings.informational_conversion).otherwise(1.0)
    usual_rate, value = pl.lit(money.conversion_rate, pl.Float64) * keenness, pl.lit(money.conversion_value, pl.Float64)
    # The usual rate counts as one conversion's worth of clicks, so a few clicks move it little.
    own_rate = pl.when((conversions.filter(_TRACKED).sum() > 0) & (usual_rate > 0)).then(
        (conversions + 1) / (clicks + 1 / usual_rate)
    )
    rows = rows.with_columns(
        cpc=pl.coalesce(paid, quoted),
        conversion_rate=pl.coalesce(own_rate.clip(0, 1), usual_rate),
        incrementality=_incrementality(settings),
    )
    rows = rows.with_columns(
        break_even_cpc=pl.col("conversion_rate") * value * pl.col("incrementality"),
        revenue=pl.col("gain") * usual_rate * value,
    )

    usual_cost = cost.filter(_TRACKED).sum() / conversions.filter(_TRACKED).sum()
    due = (cost / usual_cost).clip(upper_bound=clicks) / pl.col("incrementality")
    pays = (conversions > 0) & (conversions >= due)
    sought = (pl.col("searches") >= Channels.LEAST_SEARCHES).fill_null(True)
    verdicts = {
        WASTED: pl.when("blocked").then(False),
        BREAK_EVEN: pl.col("cpc") <= pl.col("break_even_cpc"),
        ADS_RECORD: pl.when(cost > 0, pays | (due - conversions > Lists.CLEARLY * due.sqrt())).then(pays),
        SEGMENTS: _segments_say(rows, segments),
        BUYING: pl.when(pl.col("buying") > 0).then(sought & (pl.col("position_now") >= Work.FIRST).fill_null(True)),
    }
    judged = pl.col("set_aside").is_null() | (~pl.col("set_aside").is_in([BRAND, EXCLUDED]) & (clicks > 0))
    ads = (judged & pl.coalesce(*verdicts.values())).fill_null(False)
    promising = pl.coalesce(
        pl.col("expected_clicks") >= Channels.LEAST_CLICKS, pl.col("p_top10") >= Channels.GOOD_ODDS, False
    )
    seo = pl.col("set_aside").is_null() & promising
    name = first_true({"both": seo & ads, "seo": seo, "ads": ads}).fill_null("neither")
    evidence = first_true({basis: verdict.is_not_null() for basis, verdict in verdicts.items()})
    return rows.with_columns(channel=name, channel_basis=pl.when(judged).then(evidence))


def _incrementality(settings: Settings) -> pl.Expr:
    """The share of ad clicks that the site's organic listing would not have got anyway."""
    shares = {1: settings.incrementality_at_first, 4: settings.incrementality_at_2_to_4}
    shares[10] = settings.incrementality_at_5_to_10
    bands = (pl.when(pl.col("position_now").round() <= last).then(float(share)) for last, share in shares.items())
    return pl.coalesce(*bands, 1.0)


def _segments_say(rows: pl.DataFrame, segments: "SegmentFit | None") -> pl.Expr:
    if segments is None:
        return pl.lit(None, pl.Boolean)
    leans = segments.predict(rows.select("keyword", volume="searches"))["leans"]
    return pl.lit(leans == "ads")
