"""Bing Webmaster Tools: its downloads, and its API's rows saved as a table."""

import polars as pl

from queryworth.sources.formats import Format
from queryworth.sources.part import Part

_KEYWORD, _POSITION = "Keyword|关键字", "Avg. Position|平均排名|平均位置"
_FIGURES = {"impressions": "Impressions|印象数", "clicks": "Clicks|点击次数", "rate": "CTR|点击率"}
_NEEDS = ("clicks", "impressions")


def _queries_or_pages(part: Part) -> None:
    """The API's list of pages has its addresses under "Query" too."""
    if part.has("keyword", "url") and part.headers["keyword"] == part.headers["url"]:
        are_pages = part.rows["url"].str.contains("^https?://").all()
        part.rows = part.rows.drop("keyword" if are_pages else "url")


def _weeks(part: Part) -> None:
    """The API updates these lists weekly."""
    if part.has("date") and (part.rows["date"].drop_nulls().dt.weekday().n_unique() == 1):
        part.set(start=pl.col("date") - pl.duration(days=6), end=pl.col("date"))
        part.note("Each row is taken to be for the week that ends on its date.")


FORMATS = (
    Format(
        "Bing Webmaster keywords",
        tables=("traffic",),
        signature=(_KEYWORD, _FIGURES["impressions"], _FIGURES["rate"], f"{_POSITION}|印象数"),
        columns={"keyword": _KEYWORD, **_FIGURES, "position": _POSITION},
        only_with=(_KEYWORD, _POSITION, *_FIGURES.values()),
        needs=_NEEDS,
        engine="Bing",
        unescaped_quotes=True,
    ),
    Format(
        "Bing Webmaster dates",
        tables=("totals",),
        signature=("Date", "Clicks", "Impressions", "Avg. CTR"),
        columns={"date": "Date", "clicks": "Clicks", "impressions": "Impressions", "rate": "Avg. CTR"},
        only_with=("Date|Clicks|Impressions|Avg. CTR|Avg. Position",),
        engine="Bing",
    ),
    Format(
        "Bing Webmaster API",
        tables=None,
        signature=("Query|Keyword|Page|URL", "AvgImpressionPosition"),
        # Yandex's ads have that position too.
        never_with="Cost",
        columns={
            "keyword": "Query|Keyword",
            "url": "Page|URL|Query",
            "date": "Date",
            "clicks": "Clicks",
            "impressions": "Impressions",
            "position": "AvgImpressionPosition",
        },
        needs=_NEEDS,
        quirks=(_queries_or_pages, _weeks),
        engine="Bing",
    ),
)
