"""Keywords into the pages that would serve them: by the URL that ranks, by shared results, or by text and chance."""

import numpy as np
import polars as pl

from queryworth.arrays import Indices
from queryworth.columns import beside, gives, takes
from queryworth.data.tables import normal_keyword
from queryworth.frames import known_sum
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import best_rival, described, measured, standing
from queryworth.keywords.leaders import follow_leaders
from queryworth.keywords.matching import ADDRESS, matching
from queryworth.keywords.needs import group_needs
from queryworth.keywords.parameters import Grouping, Naming
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.topics import topics
from queryworth.keywords.wording import is_home, wording
from queryworth.text.tokens import encode

Pairs = tuple[tuple[str, str], ...]
_GROUP, _FIXED, _ALONE = pl.col("group"), pl.col("fixed_page").is_not_null(), pl.col("fixed_alone")


def for_the_need(chance: pl.Expr, lead: pl.Expr | None = None) -> pl.Expr:
    """The chance for a group's keywords together: its `lead`, by default the first, counts as much as all of them."""
    return ((chance if lead is None else chance.filter(lead)).first() + chance.mean()) / 2


@gives("group group_url grouped_by")
@takes(
    wording["terms"] + described["topic"] + standing["url"] + best_rival["rival_url"],
    fixed["fixed_page fixed_alone"] + topics["stray"] + demand["searches"] + eligibility["set_aside"],
    measured["clicks_observed"] + matching["likeliest"],
)
def grouping(every: pl.DataFrame, pages: pl.DataFrame, rivals: pl.DataFrame, apart: Pairs = ()) -> pl.DataFrame:
    """An opportunity's `group` (a key), its `group_url` (if a page is known or very likely), and how it was placed.

    Each step places only the keywords that are still loose, largest first, and may add them to any earlier group.
    If that joins a pair that the user holds `apart`, each of the two starts a group, and the steps are taken again.
    """
    pairs = pl.DataFrame(apart, {"one": pl.String, "other": pl.String}, orient="row").select(normal_keyword(pl.all()))
    parted = pairs.clear()
    while True:
        rows = _grouped(every, pages, rivals, parted)
        one, other = (beside(pairs.select(keyword=end), rows)["group"] for end in pairs.columns)
        joined = pairs.filter(one == other).join(parted, on=pairs.columns, how="anti")
        if joined.is_empty():
            return rows
        parted = pl.concat([parted, joined])


def _grouped(every: pl.DataFrame, pages: pl.DataFrame, rivals: pl.DataFrame, parted: pl.DataFrame) -> pl.DataFrame:
    chosen, served = _FIXED & ~_ALONE, pl.col("url").is_not_null() & ~pl.col("stray")
    rows = every.filter(pl.col("set_aside").is_null())
    rows = rows.sort(-pl.col("searches"), pl.col("terms").list.len(), "keyword", nulls_last=True).with_columns(
        group=pl.when(chosen).then("fixed_page").when(served).then("url"),
        grouped_by=pl.when(chosen).then(pl.lit("settings")).when(served).then(pl.lit("ranking page")),
    )
    leaves = pl.col("keyword").is_in(parted["other"].implode()) & ~chosen
    starts = leaves | (pl.col("keyword").is_in(parted["one"].implode()) & _GROUP.is_null())
    rows = rows.with_columns(
        group=pl.when(starts).then("keyword").otherwise("group"),
        grouped_by=pl.when(starts).then(pl.lit("settings")).otherwise("grouped_by"),
        pinned=chosen | leaves,
    )
    rows = _by_results(rows, rivals)
    rows = _by_label(rows, pl.col("topic"), "parent topic")
    # One rival's page may span several of the site's, so it does not say which of them serves a keyword.
    unserved = ~_GROUP.is_in(pages["url"].implode()).fill_null(False)
    rows = _by_label(rows, pl.when(unserved, ~is_home(pl.col("rival_url"))).then("rival_url"), "rival's page")
    rows = _moved_alone(_on_likely_pages(_by_text(rows, unserved), pages), pages)
    exists = _GROUP.is_in(pages["url"].implode()) | (_FIXED & _GROUP.str.contains(ADDRESS))
    return beside(
        every.select("keyword"), rows.with_columns(group_url=pl.when(exists.any().over("group")).then("group"))
    )


def _moved_alone(rows: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """Last, so that all the others are placed as if these had stayed."""
    # A group's key may be its leading keyword, after which the user may well name a page.
    by_leader = ~_GROUP.is_in(pages["url"].implode()) & ~(_FIXED & ~_ALONE).any().over("group")
    clashes = by_leader & _GROUP.is_in(rows.filter(_ALONE)["fixed_page"].implode())
    return rows.with_columns(
        group=pl.when(_ALONE).then("fixed_page").when(clashes).then(_GROUP + " (the rest)").otherwise("group"),
        grouped_by=pl.when(_ALONE).then(pl.lit("settings")).otherwise("grouped_by"),
    )


def _join_leaders(rows: pl.DataFrame, ordered: pl.DataFrame, leaders: Indices, how: str) -> pl.DataFrame:
    joined = beside(rows, ordered.select("keyword", joined=pl.coalesce("group", "keyword").gather(leaders)))["joined"]
    placed = pl.when(joined.is_not_null()).then(pl.lit(how))
    return rows.with_columns(group=pl.coalesce("group", joined), grouped_by=pl.coalesce("grouped_by", placed))


def _placed_first(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort(_GROUP.is_null(), maintain_order=True)


def _by_results(rows: pl.DataFrame, rivals: pl.DataFrame) -> pl.DataFrame:
    # A result whose address is hidden is known by its site and title.
    page = pl.coalesce("url", pl.concat_str("site", "title", separator=" "))
    listed = rivals.filter(~pl.col("tracked")).group_by("keyword").agg(listed=page.unique(maintain_order=True))
    listed = listed.filter(pl.col("listed").list.len() >= Grouping.LEAST_RESULTS)
    ordered = _placed_first(rows.join(listed, on="keyword", maintain_order="left"))
    sets = encode(ordered["listed"])
    leaders = follow_leaders(sets, np.ones(len(sets.vocabulary)), Grouping.SHARED_RESULTS, ordered["group"].count())
    return _join_leaders(rows, ordered, leaders, "shared results")


def _by_label(rows: pl.DataFrame, label: pl.Expr, how: str) -> pl.DataFrame:
    ordered = _placed_first(rows.with_columns(label=label).drop_nulls("label"))
    leaders = ordered.with_row_index("row").select(pl.col("row").min().over("label")).to_series().to_numpy()
    return _join_leaders(rows, ordered, leaders.astype(np.int64), how)


def _by_text(rows: pl.DataFrame, unserved: pl.Expr) -> pl.DataFrame:
    """Like wording makes a need. Whether a known page serves it is for that page's chance to say."""
    if not rows["group"].null_count():
        return rows
    leaders = group_needs(rows["keyword"], rows["group"], among=rows.select(unserved).to_series().to_numpy())
    return _join_leaders(rows, rows, leaders, "text")


def _on_likely_pages(rows: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """Moves the keywords of a need that share a very likely page onto it, while that page has room for their clicks.

    They move together, and those with the same terms share one chance, so that
    one need is not split by a small difference.
    """
    best = pl.col("likeliest").list.first().struct
    chance = best.field("chance").mean().over(best.field("url"), pl.col("terms").list.sort().list.join(" "))
    rows = rows.with_columns(guess=pl.when(chance >= Naming.ALONG).then(best.field("url")), chance=chance)
    is_open = ~_GROUP.is_in(pages["url"].implode()) & ~pl.col("pinned").any().over("group")
    cells = rows.filter(is_open).drop_nulls("guess").group_by("group", "guess", maintain_order=True)
    sure = cells.agg(for_the_need(pl.col("chance")), pl.col("clicks_observed").sum()).filter(
        pl.col("chance") >= Naming.LIKELY
    )
    room = pages.group_by(guess="main").agg(known_sum("clicks"))
    sure = beside(sure, room, "guess").sort("chance", descending=True, maintain_order=True)
    fits = pl.col("clicks_observed").cum_sum().over("guess") <= Naming.ROOM * pl.col("clicks")
    named = sure.filter(fits.fill_null(True)).select("group", "guess", moved="guess")
    rows = rows.join(named, on=["group", "guess"], how="left", maintain_order="left")
    moved = pl.col("moved").is_not_null()
    return rows.with_columns(
        group=pl.coalesce("moved", "group"),
        grouped_by=pl.when(moved).then(pl.lit("likely page")).otherwise("grouped_by"),
    )
