"""The plan by topic: how much each is searched, who gets its clicks, and what the work adds."""

import polars as pl

from queryworth.clicks.generic import generic_rate
from queryworth.columns import beside, takes
from queryworth.data.tables import Data
from queryworth.frames import known_sum
from queryworth.keywords.demand import demand
from queryworth.keywords.facts import standing
from queryworth.keywords.parameters import PAGE_ONE
from queryworth.planning.money import prices
from queryworth.planning.outcomes import naming, outcomes
from queryworth.planning.parameters import Themes
from queryworth.planning.themes import OTHER, themes

_EXAMPLES = 3
_WEIGHT = pl.col("weight")


@takes(
    themes.gives + demand["searches"] + standing["position_now depth"],
    naming["page"] + outcomes["clicks_now gain"] + prices["revenue"],
)
def topic_tables(
    rows: pl.DataFrame, chosen: pl.DataFrame, data: Data, listed: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each topic, the most searched first; and the leading rivals' shares (topic, rival, share).

    A share is of page one's clicks, at generic rates, so that it means the same for the site and for its rivals.
    In a topic with rivals, all shares are of the searches `compared`: those for which the files show any rival.
    `listed` has the rivals' places on page one.
    """
    rivals = listed.drop_nulls("site").unique(["keyword", "site"], keep="first", maintain_order=True)
    rows = rows.drop_nulls("theme").sort(-pl.col("searches"), "keyword", nulls_last=True)
    looked_up = pl.concat(
        [rivals["keyword"], data.rankings.filter(pl.col("site").is_in(rivals["site"].implode()))["keyword"]]
    )
    rows = rows.with_columns(
        # With no searches known, each keyword counts once.
        weight=pl.col("searches").fill_null(0) if rows["searches"].count() else pl.lit(1.0),
        seen=pl.col("keyword").is_in(looked_up.implode()),
        own=share_at(rows["position_now"]),
        chosen=pl.col("page").is_in(chosen["page"].implode()),
    )
    compared = (_WEIGHT.filter("seen").sum() / _WEIGHT.sum()).fill_nan(0).over("theme")
    rows = rows.with_columns(compared=pl.when(compared >= Themes.COMPARED).then(compared))
    rows = rows.with_columns(weight=_WEIGHT * (pl.col("seen") | pl.col("compared").is_null()))
    rows = rows.with_columns(weight=(_WEIGHT / _WEIGHT.sum().over("theme")).fill_nan(None))

    def in_plan(name: str) -> pl.Expr:
        return pl.when(pl.col(name).count() > 0).then(pl.col(name).filter("chosen").sum()).alias(name)

    placed = pl.coalesce("position_now", "depth").filter(_WEIGHT > 0).count() > 0
    topics = rows.group_by(topic="theme", maintain_order=True).agg(
        pl.len().cast(pl.Int64).alias("keywords"),
        known_sum("searches"),
        known_sum("clicks_now"),
        pl.when(placed).then((_WEIGHT * pl.col("own")).sum()).alias("share"),
        pl.col("compared").first(),
        in_plan("gain"),
        in_plan("revenue"),
        possible_gain=known_sum("gain"),
        examples=pl.col("keyword").head(_EXAMPLES).str.join("; "),
    )
    # Where no search is sized, a gain of 0 is only that of the keywords with no work to do.
    topics = topics.with_columns(
        pl.when(pl.col("searches").is_not_null()).then(pl.col("gain", "revenue", "possible_gain"))
    )
    topic = pl.col("topic")
    last = topic == OTHER, topic.str.starts_with("other “")
    topics = topics.sort(*last, -pl.col("searches"), -pl.col("keywords"), topic, nulls_last=True)
    return topics, _rival_shares(rows.drop_nulls(["compared", "weight"]), rivals, topics, data)


def share_at(positions: pl.Series) -> pl.Series:
    """The share of page one's clicks that goes to each position, which is none past it."""
    rates = generic_rate(positions.fill_null(1).to_numpy()) / generic_rate(range(1, PAGE_ONE + 1)).sum()
    return pl.Series(rates) * (positions.round() <= PAGE_ONE).fill_null(False)


def _rival_shares(rows: pl.DataFrame, rivals: pl.DataFrame, topics: pl.DataFrame, data: Data) -> pl.DataFrame:
    """Every leading rival in every topic that is compared, the strongest rival first."""
    places = rivals.select("keyword", rival="site", won=share_at(rivals["position"])).join(rows, on="keyword")
    shares = places.group_by("rival", topic="theme").agg(share=(_WEIGHT * pl.col("won")).sum().round(9))
    size = pl.coalesce("searches", "keywords") * pl.col("compared")
    sized = beside(shares, topics.select("topic", size=size), "topic")
    leading = sized.group_by("rival").agg(clicks=(pl.col("share") * pl.col("size")).sum().round(6))
    leading = leading.sort(-pl.col("clicks"), "rival").head(Themes.RIVALS).select("rival")
    pairs = topics.drop_nulls("compared").select("topic").join(leading, how="cross", maintain_order="left_right")
    pairs = pairs.join(shares, on=["topic", "rival"], how="left", maintain_order="left")
    # A results page shows who is absent, and a rival's rankings do only for the topics that they list.
    tracked = data.rankings.join(rows, on="keyword").select(topic="theme", rival="site", tracked=True).unique()
    whole = rows.join(data.results, on="keyword", how="semi")["theme"].unique().implode()
    pairs = pairs.join(tracked, on=["topic", "rival"], how="left", maintain_order="left")
    looked = pl.col("tracked") | pl.col("topic").is_in(whole)
    return pairs.select("topic", "rival", share=pl.coalesce("share", pl.when(looked).then(0.0)))
