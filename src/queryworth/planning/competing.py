"""Pages of the site that compete for one keyword, and the few of them that are worth merging."""

import polars as pl

from queryworth.clicks.curve import ClickCurve
from queryworth.columns import beside, gives, takes
from queryworth.frames import known_sum
from queryworth.gains.prospects import serving
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import standing
from queryworth.keywords.parameters import PAGE_ONE, PAGE_TWO
from queryworth.keywords.wording import is_home
from queryworth.planning.parameters import Merging


@takes(standing["position_now url"], demand["searches"], eligibility["set_aside"])
def clashes_of(rows: pl.DataFrame, own: pl.DataFrame, by_page: pl.DataFrame) -> pl.DataFrame:
    """One row per keyword and further page: keyword, searches, url, position_now, other_url, other_position."""
    shown = by_page.filter(pl.col("impressions") >= Merging.LEAST_SHARE * pl.col("impressions").sum().over("keyword"))
    listed = pl.concat(table.select("keyword", other_url="url", other_position="position") for table in (shown, own))
    listed = listed.drop_nulls().unique(["keyword", "other_url"], keep="first", maintain_order=True)
    wanted = rows.filter(pl.col("set_aside").is_null(), pl.col("position_now") > Merging.NEAR_TOP)
    pairs = wanted["keyword", "searches", "url", "position_now"].join(listed, on="keyword", maintain_order="left")
    return pairs.filter(pl.col("url") != pl.col("other_url")).sort(-pl.col("searches"), "keyword", nulls_last=True)


def competing(clashes: pl.DataFrame, pages: pl.DataFrame, curve: ClickCurve) -> pl.DataFrame:
    """One row per pair of pages with clicks at stake, by its largest keyword. Copies of a page are told apart.

    `clicks_at_stake` is what their shared `keywords` usually bring at the better position.
    """
    mains = pages.select("url", "main").unique("url")
    url, other = (pl.col(name).replace(mains["url"], mains["main"]) for name in ("url", "other_url"))
    best = pl.min_horizontal("position_now", "other_position")
    near = clashes.filter(url != other, best <= PAGE_TWO, pl.col("other_position") <= Merging.CONTENDS)
    near = near.filter(~_are_siblings(near, pages))
    rate = pl.Series(curve.rate(near.select(best).to_series().to_numpy()))
    near = near.with_columns(clicks_at_stake=pl.col("searches") * rate).sort(-pl.col("clicks_at_stake"), "keyword")
    pairs = near.group_by(
        one=pl.min_horizontal(url, other), two=pl.max_horizontal(url, other), maintain_order=True
    ).agg(pl.col(clashes.columns).first(), known_sum("clicks_at_stake"), keywords=pl.len().cast(pl.Int64))
    matters = (pl.col("clicks_at_stake") >= Merging.LEAST_CLICKS).fill_null(
        pl.col("keywords") >= Merging.LEAST_CONTESTED
    )
    return pairs.filter(matters).drop("one", "two").sort(-pl.col("clicks_at_stake"), -pl.col("keywords"), "keyword")


def _are_siblings(pairs: pl.DataFrame, pages: pl.DataFrame) -> pl.Series:
    """Addresses that are alike but for a word or two of each, as two branches' or the new and used cars' are."""
    one, other = (
        beside(pairs.select(url=name), pages["url", "path_terms"], "url")["path_terms"] for name in ("url", "other_url")
    )
    own = [first.list.set_difference(second).list.len() for first, second in ((one, other), (other, one))]
    shared = one.list.set_intersection(other).list.len()
    return ((own[0] > 0) & (own[1] > 0) & (shared >= own[0]) & (shared >= own[1])).fill_null(False)


@gives("merge_from contested")
@takes(standing["position_now url"], serving["page_url"])
def merging(rows: pl.DataFrame, clashes: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """A weaker page that says nearly what the keyword's page says, and is never on page one; and their clashes.

    Otherwise the page's live copy, if it has one.
    """
    pairs = clashes.group_by("url", "other_url", maintain_order=True).agg(contested=pl.len())
    wins = rows.drop_nulls("url").group_by("url").agg(wins=pl.len(), best=pl.col("position_now").min())
    said = pl.when(pl.col("title").is_not_null()).then("headline_terms").otherwise("path_terms")
    facts = beside(pages.select("url", said=said, titled=pl.col("title").is_not_null()), wins, "url")
    pairs = pairs.join(facts, on="url", maintain_order="left")
    pairs = pairs.join(facts, left_on="other_url", right_on="url", suffix="_other", maintain_order="left")
    shared = pl.col("said").list.set_intersection("said_other").list.len()
    # Paths share their folders' words whatever the pages say, so without titles they must be the same throughout.
    needed = pl.when("titled").then(Merging.NEAR_DUPLICATE).otherwise(1.0)
    alike = shared >= needed * pl.col("said").list.set_union("said_other").list.len()
    weaker = (pl.col("wins_other").fill_null(0) < pl.col("contested")) & (pl.col("best_other") > PAGE_ONE).fill_null(
        True
    )
    # A home page, or a filtered view of a list, cannot be redirected away.
    fixed = is_home(pl.col("url")) | is_home(pl.col("other_url")) | pl.col("other_url").str.contains("?", literal=True)
    chosen = pairs.filter(alike, shared > 0, weaker, ~fixed, pl.col("contested") >= Merging.LEAST_CONTESTED)
    chosen = chosen.sort("contested", descending=True, maintain_order=True)
    chosen = chosen.filter(pl.col("other_url").is_first_distinct()).filter(pl.col("url").is_first_distinct())
    staying = chosen.filter(~pl.col("url").is_in(chosen["other_url"].implode()))
    copied = pages.drop_nulls("copy").select("url", other_url="copy")
    merged = pl.concat([staying, copied], how="diagonal").select("contested", page_url="url", merge_from="other_url")
    return beside(rows, merged, "page_url")
