"""The study's observations: one row per site and keyword, with the page that ranks or would."""

from collections.abc import Sequence

import polars as pl

from queryworth.data.authorities import with_domain_authority
from queryworth.data.listings import best_places, known_pages, ranking_rows, with_page_facts
from queryworth.data.tables import Data, conform
from queryworth.study.likeness import most_alike
from queryworth.text.urls import host, page_key

_KEY = ["site", "keyword"]
_NOT_FOUND = pl.col("position").is_null() & pl.col("depth").is_not_null()


def named_rows(data: Data, listed: pl.DataFrame, sites: Sequence[str]) -> pl.DataFrame:
    """Each site's best place for each keyword. Where a results page lacks it, it was looked for and not found."""
    # Of the results, only the sites' own and those that set a page's depth matter.
    is_last = (pl.col("position") == pl.col("depth")) | pl.col("url").has_nulls().over("keyword")
    relevant = listed.filter(pl.col("site").is_in(sites) | is_last)
    named = pl.col("site").fill_null(host(pl.col("url")))
    rankings = data.rankings.with_columns(named) if len(sites) > 1 else data.rankings
    rows = pl.concat(best_places(rankings, relevant, site) for site in sites).drop_nulls("keyword").sort(_KEY)
    return with_best_pages(rows, data, listed)


def listed_rows(rankings: pl.DataFrame, data: Data, listed: pl.DataFrame) -> pl.DataFrame:
    """The same for every site in the rankings or on a results page, wherever it is listed."""
    rows = pl.concat([ranking_rows(rankings), conform("rankings", listed.sort("position", maintain_order=True))])
    rows = rows.drop_nulls(_KEY).sort(pl.col("position").is_null(), maintain_order=True)
    return with_best_pages(rows.unique(_KEY, keep="first").sort(_KEY), data, listed)


def with_best_pages(rows: pl.DataFrame, data: Data, listed: pl.DataFrame, match: pl.Expr = _NOT_FOUND) -> pl.DataFrame:
    """Fill in titles and authority. Where `match` holds and no page is named, the best is taken, and is `matched`."""
    rows = with_domain_authority(rows, data.domains)
    known = known_pages(rows, data.pages, listed)
    rows = rows.with_columns(matched=match & pl.col("url").is_null() & pl.col("title").is_null())
    best = _best_pages(rows, known)
    rows = with_page_facts(rows, known, pl.coalesce(page_key(pl.col("url")), best))
    return rows.with_columns(matched=best.is_not_null())


def _best_pages(rows: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    """For each row to be matched, the page of its site whose title (or else address) is most like the keyword."""
    best = pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    for (site,), wanting in rows.with_row_index().filter("matched").group_by("site"):
        pages = known.filter(pl.col("site") == site, pl.col("page").is_not_null())
        pages = pages.drop_nulls("title") if pages["title"].count() else pages
        if pages.is_empty():
            continue
        chosen = most_alike(wanting["keyword"], pages["title"].fill_null(pages["page"]))
        best.scatter(wanting["index"], pages["page"].gather(chosen))
    return best
