"""Google Search Console, in English. `search_console_shapes` puts its other languages into that."""

import re
from dataclasses import replace

import polars as pl

from queryworth.remedies import Remedy
from queryworth.sources.formats import Format
from queryworth.sources.part import Part
from queryworth.sources.vendors.quirks import not_set

_QUERIES, _PAGES = "Top queries|Query", "Top pages|Page"
_BREAKDOWNS = "Country|Device|Search Appearance"
_FIGURES = {"clicks": "Clicks", "impressions": "Impressions", "position": "Position"}
_COLUMNS = {**_FIGURES, "rate": "CTR"}
# The period's name comes first and varies, so a comparison's headers are known by their ends.
_COMPARED = {name: rf"(.*(?:\d|period|year).*?)[ _]{header}" for name, header in _FIGURES.items()}
# In place of a figure's header, where a comparison's two periods have the same headers and were moved about.
UNORDERED = "Figure of either period"
DESKTOP, MOBILE = "Desktop", "Mobile"
# No value tells which device a word means. One that is not here keeps its own name.
_DEVICES = {
    DESKTOP: r"(?i)(?:desktop|ordinateur|ordenador|computer|桌面\w*|パソコン|pc)$",
    MOBILE: r"(?i)(?:mobi\w*|móvil|移动\w*|モバイル)$",
    "Tablet": r"(?i)(?:tablet\w*|平板\w*|タブレット)$",
}
# In the name of a download, between its site and the day on which it was made.
DOWNLOAD = "-Performance-on-Search"
_NEEDS = ("clicks", "impressions")


def device_name(said: str) -> str | None:
    return next((name for name, words in _DEVICES.items() if re.match(words, said)), None)


def _web_searches_only(part: Part) -> None:
    if part.has("search_type"):
        part.drop("not a web search", pl.col("search_type").str.strip_chars().str.to_lowercase() != "web")


def _bulk_export(part: Part) -> None:
    """Positions are summed from 0. Hidden queries have no text, but belong in the site's totals."""
    impressions = pl.col("impressions")
    part.set(position=pl.when(impressions > 0).then(pl.col("position_sum") / impressions + 1))
    if part.has("date"):
        part.tables["totals"] = part.rows
    if part.has("date", "url"):
        part.tables["page_traffic"] = part.rows.with_columns(start="date", end="date")
    part.drop("a query that Google hides", pl.col("keyword").is_null())


def _not_needed(part: Part) -> None:
    part.drop("not needed", pl.lit(True))


FILTERS = Format(
    "Search Console filters", signature=("Filter", "Value"), columns={"filter": "Filter", "value": "Value"}
)
BREAKDOWN = Format(
    "Search Console countries, devices or appearance",
    signature=(_BREAKDOWNS, "Clicks", "CTR"),
    only_with=(_BREAKDOWNS, *_COLUMNS.values()),
    quirks=(_not_needed,),
)
DATES = Format(
    "Search Console dates",
    tables=("totals",),
    signature=("Date", "Clicks", "Impressions", "CTR"),
    columns={"date": "Date", **_COLUMNS},
    never_with=f"{_QUERIES}|{_PAGES}|{_BREAKDOWNS}|Keyword|Keywords|Search query|Search term|URL|Landing page"
    "|Cost|Spend",
)
QUERIES = Format(
    "Search Console queries",
    tables=("traffic",),
    signature=("Top queries",),
    columns={"keyword": _QUERIES, "url": _PAGES, "date": "Date", **_COLUMNS},
    needs=_NEEDS,
    # In another language, Google Analytics' list of queries has this shape too.
    quirks=(not_set,),
    caps=(1000,),
)
COMPARISON = Format(
    "Search Console comparison",
    tables=("traffic",),
    signature=(_QUERIES,),
    columns={"keyword": _QUERIES},
    needs=("period", *_NEEDS),
    repeats_by="period",
    repeated=_COMPARED,
    caps=(1000,),
)
BULK = Format(
    "Search Console bulk export",
    tables=("traffic",),
    signature=("sum_top_position|sum_position", "query"),
    columns={
        "keyword": "query",
        "url": "url",
        "date": "data_date",
        "site": "site_url",
        "position_sum": "sum_top_position|sum_position",
        **{name: name for name in ("clicks", "impressions", "country", "device", "search_type")},
    },
    needs=_NEEDS,
    quirks=(_web_searches_only, _bulk_export),
)

FORMATS = (
    Format(
        "a Search Console comparison whose columns were moved, so that nothing tells which period is the later",
        signature=(UNORDERED,),
        refusal=Remedy("export it again, and keep its columns in their order"),
    ),
    BULK,
    COMPARISON,
    QUERIES,
    replace(
        COMPARISON,
        name="Search Console pages, compared",
        tables=("pages",),
        signature=(_PAGES,),
        columns={"url": _PAGES},
    ),
    Format(
        "Search Console pages",
        tables=("pages",),
        signature=("Top pages", "Clicks"),
        columns={"url": "Top pages", "date": "Date", **_COLUMNS},
        caps=(1000,),
    ),
    DATES,
    FILTERS,
    BREAKDOWN,
)
