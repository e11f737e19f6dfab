"""Keywords into the pages that would serve them: by the URL that ranks, by shared results, or else by text."""

import numpy as np
import polars as pl

from queryworth.arrays import Indices
from queryworth.data.tables import normal_keyword
from queryworth.keywords.leaders import follow_leaders
from queryworth.keywords.wording import TermWeights, is_home
from queryworth.text.tokens import distinct, encode
from queryworth.text.urls import page_key, path

# Cosines. Three results of ten in common is the usual sign that one page can rank for both keywords.
_SHARED_RESULTS, _SHARED_TEXT, _SAME_AS_PAGE = 0.3, 0.5, 0.7
_GROUP = pl.col("group")


def fixed_pages(keywords: pl.Series, groups: dict[str, tuple[str, ...]], urls: pl.Series) -> pl.Series:
    """The page that the user put each keyword on, or null. A known page's address is spelled as the files spell it."""
    pairs = [(keyword, page) for page, members in groups.items() for keyword in members]
    fixed = pl.DataFrame(pairs, {"keyword": pl.String, "fixed_page": pl.String}, orient="row")
    fixed = fixed.select(
        normal_keyword(pl.col("keyword")), pl.coalesce(known_urls(fixed["fixed_page"], urls), "fixed_page")
    )
    last = fixed.unique("keyword", keep="last")
    return keywords.to_frame().join(last, on="keyword", how="left", maintain_order="left")["fixed_page"]


def known_urls(typed: pl.Series, urls: pl.Series) -> pl.Series:
    """Each typed URL or path as one of `urls`, or null."""
    known, url = urls.drop_nulls().to_frame("url"), pl.col("url")
    spellings = pl.concat(known.select("url", key=key(url)) for key in (page_key, path)).unique("key", keep="first")
    keys = typed.to_frame("url").select(key=page_key(url))
    return keys.join(spellings, on="key", how="left", maintain_order="left")["url"].alias(typed.name)


def group_by_text(
    term_lists: pl.Series, weights: TermWeights, founders: int = 0, least: float = _SHARED_TEXT
) -> Indices:
    """Each list's leader. Different numbers ("primary 5", "primary 6") mean different pages."""
    sets = encode(term_lists)
    numbers = term_lists.list.eval(pl.element().filter(pl.element().str.contains(r"\d"))).list.sort().list.join(" ")
    kinds = distinct(pl.concat([pl.Series([""]), numbers.rename("")]))[1][1:]
    return follow_leaders(sets, weights.of(sets.vocabulary), least, founders, kinds)


def group_keywords(rows: pl.DataFrame, pages: pl.DataFrame, rivals: pl.DataFrame, weights: TermWeights) -> pl.DataFrame:
    """`rows` with `group` (a key), `page_url` (null if no known page serves it) and `grouped_by`.

    Each step places only the keywords that are still loose, largest first, and may add them to any earlier group.
    """
    fixed, served = pl.col("fixed_page").is_not_null(), pl.col("url").is_not_null() & ~pl.col("stray")
    rows = rows.sort(-pl.col("searches"), pl.col("terms").list.len(), "keyword", nulls_last=True).with_columns(
        group=pl.when(fixed).then("fixed_page").when(served).then("url"),
        grouped_by=pl.when(fixed).then(pl.lit("settings")).when(served).then(pl.lit("ranking page")),
    )
    rows = _by_results(rows, rivals)
    rows = _by_label(rows, pl.col("topic"), "parent topic")
    rows = _by_label(rows, pl.when(~is_home(pl.col("rival_url"))).then("rival_url"), "rival's page")
    rows = _by_text(rows, weights)
    return _matched(rows, pages, weights)


def _join_leaders(rows: pl.DataFrame, ordered: pl.DataFrame, leaders: Indices, how: str) -> pl.DataFrame:
    joined = ordered.select("keyword", joined=pl.coalesce("group", "keyword").gather(leaders))
    rows = rows.join(joined, on="keyword", how="left", maintain_order="left")
    placed = pl.when(pl.col("joined").is_not_null()).then(pl.lit(how))
    return rows.with_columns(group=pl.coalesce("group", "joined"), grouped_by=pl.coalesce("grouped_by", placed)).drop(
        "joined"
    )


def _placed_first(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort(_GROUP.is_null(), maintain_order=True)


def _by_results(rows: pl.DataFrame, rivals: pl.DataFrame) -> pl.DataFrame:
    listed = rivals.filter(~pl.col("tracked")).group_by("keyword").agg(listed=pl.col("url").unique(maintain_order=True))
    listed = listed.filter(pl.col("listed").list.len() >= 3)
    ordered = _placed_first(rows.join(listed, on="keyword", maintain_order="left"))
    sets = encode(ordered["listed"])
    leaders = follow_leaders(sets, np.ones(len(sets.vocabulary)), _SHARED_RESULTS, ordered["group"].count())
    return _join_leaders(rows, ordered, leaders, "shared results")


def _by_label(rows: pl.DataFrame, label: pl.Expr, how: str) -> pl.DataFrame:
    ordered = _placed_first(rows.with_columns(label=label).drop_nulls("label"))
    leaders = ordered.with_row_index("row").select(pl.col("row").min().over("label")).to_series().to_numpy()
    return _join_leaders(rows, ordered, leaders.astype(np.int64), how)


def _by_text(rows: pl.DataFrame, weights: TermWeights) -> pl.DataFrame:
    if not rows["group"].null_count():
        return rows
    ordered = _placed_first(rows)
    return _join_leaders(rows, ordered, group_by_text(ordered["terms"], weights, ordered["group"].count()), "text")


def _matched(rows: pl.DataFrame, pages: pl.DataFrame, weights: TermWeights) -> pl.DataFrame:
    """Gives a group without a page the existing page whose headline or address says the same as its largest keyword."""
    exists = _GROUP.is_in(pages["url"].implode()) | (
        pl.col("fixed_page").is_not_null() & _GROUP.str.contains(r"^(?:\w+:/)?/")
    )
    rows = rows.with_columns(page_url=pl.when(exists.any().over("group")).then("group"))
    homeless = rows.filter(pl.col("page_url").is_null(), pl.col("fixed_page").is_null().all().over("group"))
    leads = homeless.unique("group", keep="first", maintain_order=True).select("group", "terms")
    # The pages that already draw the most come first, and so win ties.
    names = pl.concat(pages.select("url", terms=name) for name in ("headline_terms", "slug_terms"))
    names = names.filter(pl.col("terms").list.len() > 0)
    if names.is_empty() or leads.is_empty():
        return rows
    leaders = group_by_text(pl.concat([names["terms"], leads["terms"]]), weights, names.height, _SAME_AS_PAGE)
    urls = pl.concat([names["url"], pl.Series("url", [None] * leads.height, pl.String)])
    matches = leads.select("group", matched=urls.gather(leaders[names.height :]))
    rows = rows.join(matches, on="group", how="left", maintain_order="left")
    return rows.with_columns(group=pl.coalesce("matched", "group"), page_url=pl.coalesce("page_url", "matched")).drop(
        "matched"
    )
