"""Keywords into the pages that would serve them: by the URL that ranks, by shared results, or else by text."""

import numpy as np
import polars as pl

from queryworth.arrays import Indices
from queryworth.columns import beside, gives, takes
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import best_rival, described, standing
from queryworth.keywords.leaders import follow_leaders, group_by_text
from queryworth.keywords.needs import group_needs
from queryworth.keywords.parameters import Grouping
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.topics import topics
from queryworth.keywords.wording import TermWeights, is_home, wording
from queryworth.text.tokens import encode

_GROUP = pl.col("group")


@gives("group group_url grouped_by")
@takes(
    wording["terms"] + described["topic"] + standing["url"] + best_rival["rival_url"],
    fixed["fixed_page"] + topics["stray"] + demand["searches"] + eligibility["set_aside"],
)
def grouping(every: pl.DataFrame, pages: pl.DataFrame, rivals: pl.DataFrame, weights: TermWeights) -> pl.DataFrame:
    """An opportunity's `group` (a key), its `group_url` (null if no known page serves it), and how it was placed.

    Each step places only the keywords that are still loose, largest first, and may add them to any earlier group.
    """
    chosen, served = pl.col("fixed_page").is_not_null(), pl.col("url").is_not_null() & ~pl.col("stray")
    rows = every.filter(pl.col("set_aside").is_null())
    rows = rows.sort(-pl.col("searches"), pl.col("terms").list.len(), "keyword", nulls_last=True).with_columns(
        group=pl.when(chosen).then("fixed_page").when(served).then("url"),
        grouped_by=pl.when(chosen).then(pl.lit("settings")).when(served).then(pl.lit("ranking page")),
    )
    rows = _by_results(rows, rivals)
    rows = _by_label(rows, pl.col("topic"), "parent topic")
    rows = _by_label(rows, pl.when(~is_home(pl.col("rival_url"))).then("rival_url"), "rival's page")
    rows = _by_text(rows)
    return beside(every.select("keyword"), _matched(rows, pages, weights))


def _join_leaders(rows: pl.DataFrame, ordered: pl.DataFrame, leaders: Indices, how: str) -> pl.DataFrame:
    joined = beside(rows, ordered.select("keyword", joined=pl.coalesce("group", "keyword").gather(leaders)))["joined"]
    placed = pl.when(joined.is_not_null()).then(pl.lit(how))
    return rows.with_columns(group=pl.coalesce("group", joined), grouped_by=pl.coalesce("grouped_by", placed))


def _placed_first(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort(_GROUP.is_null(), maintain_order=True)


def _by_results(rows: pl.DataFrame, rivals: pl.DataFrame) -> pl.DataFrame:
    listed = rivals.filter(~pl.col("tracked")).group_by("keyword").agg(listed=pl.col("url").unique(maintain_order=True))
    listed = listed.filter(pl.col("listed").list.len() >= Grouping.LEAST_RESULTS)
    ordered = _placed_first(rows.join(listed, on="keyword", maintain_order="left"))
    sets = encode(ordered["listed"])
    leaders = follow_leaders(sets, np.ones(len(sets.vocabulary)), Grouping.SHARED_RESULTS, ordered["group"].count())
    return _join_leaders(rows, ordered, leaders, "shared results")


def _by_label(rows: pl.DataFrame, label: pl.Expr, how: str) -> pl.DataFrame:
    ordered = _placed_first(rows.with_columns(label=label).drop_nulls("label"))
    leaders = ordered.with_row_index("row").select(pl.col("row").min().over("label")).to_series().to_numpy()
    return _join_leaders(rows, ordered, leaders.astype(np.int64), how)


def _by_text(rows: pl.DataFrame) -> pl.DataFrame:
    if not rows["group"].null_count():
        return rows
    return _join_leaders(rows, rows, group_needs(rows["keyword"], rows["group"]), "text")


def _matched(rows: pl.DataFrame, pages: pl.DataFrame, weights: TermWeights) -> pl.DataFrame:
    """Gives a group without a page the existing page whose headline or address says the same as its largest keyword."""
    exists = _GROUP.is_in(pages["url"].implode()) | (
        pl.col("fixed_page").is_not_null() & _GROUP.str.contains(r"^(?:\w+:/)?/")
    )
    rows = rows.with_columns(group_url=pl.when(exists.any().over("group")).then("group"))
    homeless = rows.filter(pl.col("group_url").is_null(), pl.col("fixed_page").is_null().all().over("group"))
    leads = homeless.unique("group", keep="first", maintain_order=True).select("group", "terms")
    # The pages that already draw the most come first, and so win ties.
    names = pl.concat(pages.select("url", terms=name) for name in ("headline_terms", "slug_terms"))
    names = names.filter(pl.col("terms").list.len() > 0)
    if names.is_empty() or leads.is_empty():
        return rows
    leaders = group_by_text(pl.concat([names["terms"], leads["terms"]]), weights, names.height, Grouping.SAME_AS_PAGE)
    urls = pl.concat([names["url"], pl.Series("url", [None] * leads.height, pl.String)])
    matched = beside(rows, leads.select("group", matched=urls.gather(leaders[names.height :])), "group")["matched"]
    return rows.with_columns(group=pl.coalesce(matched, "group"), group_url=pl.coalesce("group_url", matched))
