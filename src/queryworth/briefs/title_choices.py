"""Which titles are to be compared, and for which of the site's pages."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from queryworth.columns import gives, takes
from queryworth.data.tables import normal_keywords
from queryworth.errors import InputError
from queryworth.frames import as_frame, first_true
from queryworth.gains.prospects import serving
from queryworth.keywords.candidates import Candidates
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import standing
from queryworth.keywords.site_pages import fixed, known_urls
from queryworth.remedies import Remedy
from queryworth.text.relevance import relevance

_MOST_PAIRS = 100_000
_LONGEST_TEXT = 1_000
_SITE_TITLES_SHOWN = 5
GIVE_TITLES = Remedy("give a keyword", "keyword"), Remedy("give a table of keywords and titles", "pairs")


def offered_titles(keyword: str | None, titles: Sequence[str], pairs: Any) -> pl.DataFrame:
    """What the user gave, as keyword and title. A keyword given alone has a null title."""
    titles = [titles] if isinstance(titles, str) else list(titles)
    if keyword is None and titles:
        raise InputError("Titles are compared for a keyword.", Remedy("give one", "keyword", "hiking boots"))
    if keyword is not None and pairs is not None:
        raise InputError("Give a keyword and its titles, or pairs of them, and not both.")
    if pairs is None:
        pairs = {
            "keyword": [keyword] * max(len(titles), keyword is not None),
            "title": titles or [None] * (keyword is not None),
        }
    rows = as_frame(pairs)
    if missing := [name for name in ("keyword", "title") if name not in rows.columns]:
        raise InputError(f"The pairs need a column named '{missing[0]}'. They have: {', '.join(rows.columns)}.")
    if rows.height > _MOST_PAIRS:
        raise InputError(f"There are {rows.height:,} pairs, and the most is {_MOST_PAIRS:,}. qw.relevance scores more.")
    rows = rows.select(pl.col("keyword", "title").cast(pl.String).str.strip_chars())
    rows = rows.with_columns(normal_keywords(rows["keyword"]), pl.col("title").replace("", None))
    faults = {
        "has no keyword": pl.col("keyword").fill_null("") == "",
        "has no title": pl.col("title").is_null() & (keyword is None or bool(titles)),
        f"is over {_LONGEST_TEXT:,} characters long": pl.any_horizontal(pl.all().str.len_chars() > _LONGEST_TEXT),
    }
    for fault, holds in faults.items():
        if len(found := rows.select(holds).to_series().arg_true()):
            raise InputError(f"Pair {found[0] + 1} {fault}. Correct it, or leave it out.")
    return rows.unique(maintain_order=True)


@gives("page_basis")
@takes(standing["url"], fixed["fixed_page"], serving["page_url"])
def placed(rows: pl.DataFrame, *, typed: bool) -> pl.DataFrame:
    """Whether the keyword's page is known, or only likely."""
    page = pl.col("page_url")
    given = (page == pl.col("url")) | (page == pl.col("fixed_page")) | typed
    return rows.select(page_basis=pl.when(page.is_not_null()).then(first_true({"known": given}).fill_null("likely")))


def places(candidates: Candidates, keywords: pl.Series, url: str | None) -> pl.DataFrame:
    """The plan's row for each keyword, with the `page_url` that the title is for, and that page's title and authority.

    With no keywords, each page that has a title, with its most searched keyword.
    """
    known = url and known_urls(pl.Series([url]), candidates.pages["url"]).item()
    page = pl.coalesce("url", "group_url") if url is None else pl.lit(known or url)
    rows = placed(serving(candidates.rows, candidates.pages, page), typed=url is not None)
    return rows.filter(pl.col("keyword").is_in(keywords.implode())) if len(keywords) else rows[_main_keywords(rows)]


@takes(demand["searches"], eligibility["set_aside"], serving["page_url title"])
def _main_keywords(rows: pl.DataFrame) -> pl.Series:
    titled = rows.with_row_index().filter(pl.col("set_aside").is_null(), pl.col("title").is_not_null())
    if titled.is_empty():
        crawl = Remedy("add a crawl and a file of keywords")
        raise InputError("No page has both a title and a keyword.", crawl, *GIVE_TITLES)
    ordered = titled.sort("searches", descending=True, nulls_last=True, maintain_order=True)
    return ordered.unique("page_url", keep="first", maintain_order=True)["index"]


@takes(serving["title"])
def titles_to_compare(chosen: pl.DataFrame, offered: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """keyword, title and whether it is the page's `current` one. A keyword alone gets the site's nearest titles."""
    if offered.height and offered["title"].is_null().all():
        known = pages.select(
            pl.col("title").drop_nulls().unique(maintain_order=True), keyword=pl.lit(offered["keyword"][0])
        )
        scored = relevance(known).filter(pl.col("relevance") > 0) if known.height else known.with_columns(relevance=0.0)
        offered = scored.sort("relevance", descending=True, maintain_order=True).head(_SITE_TITLES_SHOWN)
    current = chosen.select("keyword", "title", current=True)
    rows = pl.concat([current, offered.select("keyword", "title", current=False)]).drop_nulls("title")
    if rows.is_empty():
        raise InputError(
            "No title of the site's is near that keyword.", Remedy("give some", "titles"), Remedy("add a crawl")
        )
    return rows.unique(["keyword", "title"], keep="first", maintain_order=True)
