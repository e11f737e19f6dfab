"""SEO, ads, both or neither for each keyword."""

from typing import TYPE_CHECKING

import polars as pl

from queryworth.columns import gives, takes
from queryworth.frames import first_true
from queryworth.keywords.brand import branding
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import BRAND, EXCLUDED, eligibility
from queryworth.keywords.facts import advertised, standing
from queryworth.keywords.intent import intent
from queryworth.planning.ads.account import blocking
from queryworth.planning.ads.shopping import shopping
from queryworth.planning.money import TRACKED, prices
from queryworth.planning.outcomes import outcomes
from queryworth.planning.parameters import Channels, Lists, Work

if TYPE_CHECKING:
    from queryworth.segments.result import SegmentFit

# What the verdict on ads rests on, best evidence first.
BREAK_EVEN, ADS_RECORD = "break-even CPC", "the ads' own record"
WASTED, SEGMENTS, BUYING = "wasted spend", "searcher segments", "a buying search"


@gives("channel channel_basis")
@takes(
    advertised["ad_clicks ad_cost ad_conversions"] + prices["cpc break_even_cpc incrementality"],
    branding["brand"] + intent["intent"] + demand["searches"] + eligibility["set_aside"],
    outcomes["expected_clicks p_top10"],
    standing["position_now"] + shopping["buying"] + blocking["blocked"],
)
def channels(rows: pl.DataFrame, segments: "SegmentFit | None") -> pl.DataFrame:
    clicks, cost, conversions = pl.col("ad_clicks"), pl.col("ad_cost"), pl.col("ad_conversions")
    usual_cost = cost.filter(TRACKED).sum() / conversions.filter(TRACKED).sum()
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


def _segments_say(rows: pl.DataFrame, segments: "SegmentFit | None") -> pl.Expr:
    if segments is None:
        return pl.lit(None, pl.Boolean)
    leans = segments.predict(rows.select("keyword", volume="searches"))["leans"]
    return pl.lit(leans == "ads")
