"""The keywords on which to bid less, to try, and to keep."""

import polars as pl

from queryworth.columns import takes
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import advertised, standing
from queryworth.keywords.intent import intent
from queryworth.keywords.parameters import PAGE_TWO
from queryworth.keywords.topics import topics
from queryworth.planning.ads.account import blocking
from queryworth.planning.ads.result import CUT, KEEP, TRY
from queryworth.planning.ads.shopping import shopping
from queryworth.planning.channels import ADS_RECORD, BREAK_EVEN, channels
from queryworth.planning.money import prices
from queryworth.planning.parameters import Buying, Waste

_SUITS, _BASIS = pl.col("channel").is_in(["ads", "both"]), pl.col("channel_basis")
_CLICKS, _COST, _CONVERSIONS = pl.col("ad_clicks"), pl.col("ad_cost"), pl.col("ad_conversions")
_CPC, _BREAK_EVEN, _WORTH = pl.col("cpc"), pl.col("break_even_cpc"), pl.col("worth")


@takes(
    standing["position_now url"]
    + demand["searches"]
    + eligibility["set_aside"]
    + intent["intent"]
    + topics["odd stray"],
    advertised["ad_clicks ad_impressions ad_cost ad_conversions"] + shopping.gives + blocking.gives,
    channels.gives + prices["cpc break_even_cpc incrementality"],
)
def ad_advice(rows: pl.DataFrame) -> pl.DataFrame:
    """Each kind of advice in turn, with the most at stake first. A term with too short a record has no row."""
    judged = rows.filter(_CLICKS > 0, _BASIS.is_in([BREAK_EVEN, ADS_RECORD]), ~pl.col("blocked"))
    overpaid = judged.filter(~_SUITS).with_columns(worth=pl.coalesce(_COST - _CLICKS * _BREAK_EVEN, _COST))
    lists = {
        CUT: overpaid.filter(Waste.TRIFLE * float(rows["ad_cost"].sum()) <= _WORTH).sort(-_WORTH, "keyword"),
        TRY: _worth_trying(rows),
        KEEP: judged.filter(_SUITS, _CONVERSIONS >= Buying.PROVEN).sort(-_CONVERSIONS, _COST, "keyword"),
    }
    return pl.concat(
        listed.head(Buying.LISTED).select(
            *("keyword", pl.lit(advice).alias("advice"), "channel", "channel_basis", "intent", "searches"),
            *("position_now", "cpc", "break_even_cpc", "incrementality", "ad_clicks", "ad_cost", "ad_conversions"),
        )
        for advice, listed in lists.items()
    )


def _worth_trying(rows: pl.DataFrame) -> pl.DataFrame:
    """The best wording of each thing that is wanted, of those for which no ad shows yet."""
    wanted, priced = pl.col("wanted"), _BASIS == BREAK_EVEN
    # That Google ranks the site for a thing, in any wording, shows that the site offers it.
    offered = (pl.col("position_now").min().over(wanted) <= PAGE_TWO).fill_null(False)
    # What others bid hints at what a click is worth, but is also what it would cost.
    dearness = (_CPC / _CPC.median()).fill_null(1).sqrt()
    margin = pl.when(priced).then(_BREAK_EVEN - _CPC).otherwise(pl.col("incrementality") * dearness)
    sureness = pl.col("buying").fill_null(Buying.PERHAPS) * pl.when(offered).then(1).otherwise(Buying.UNRANKED)
    shown = (pl.max_horizontal("ad_impressions", _CLICKS) > 0).any().over(wanted)
    # A word that no other search has is often a slip, a place or a name, once there are enough searches to tell.
    doubtful = pl.col("stray") | (pl.col("odd") & (rows.height >= Buying.MANY_KEYWORDS))
    rows = rows.with_columns(worth=pl.col("searches") * sureness * margin, shown=shown, priced=priced)
    tried = rows.filter(_SUITS, pl.col("set_aside").is_null(), sureness.ne(0), ~pl.col("shown"), ~doubtful)
    # A margin in money is not on the scale of the others, and is the better evidence.
    best = tried.sort("priced", "worth", "keyword", descending=[True, True, False], nulls_last=True)
    # Google prices a misspelling as the search that was meant, and shows the same page for it.
    respelt = ~pl.struct("url", "cpc").is_first_distinct() & pl.col("url").is_not_null() & _CPC.is_not_null()
    best = best.filter(wanted.is_first_distinct(), ~respelt)
    return best.filter((Buying.TRIFLE * _WORTH.max().over("priced") <= _WORTH).fill_null(True))
