"""A Search Console queries file does not state its period or filters. The files exported with it do."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import date, timedelta
from pathlib import PurePath

import polars as pl

from queryworth.data.periods import exceeds_site
from queryworth.data.spans import days_in, days_named
from queryworth.prose import shown
from queryworth.sources.countries import is_country, market_code
from queryworth.sources.dates import parse_span
from queryworth.sources.fields import header_key
from queryworth.sources.part import Part
from queryworth.sources.vendors.search_console import DATES, FILTERS

_FILTERS = {
    "date": ("Date", "Fecha", "Datum", "日期", "日付"),
    "country": ("Country", "Pays", "País", "Land", "国家/地区", "国"),
    "page": ("Page", "Página", "Pagina", "Seite", "网页", "ページ"),
}
_WEB = ("web", "ウェブ", "网络", "网页")

# From the surest sign that two files were exported together to the weakest: "Queries (2).csv" and "Dates (2).csv".
_TOGETHER: tuple[Callable[[Part], Hashable], ...] = (
    lambda part: (part.folder, tuple(re.findall(r"\d+", PurePath(part.name).name))),
    lambda part: part.folder,
    lambda part: None,
)


def apply_companions(parts: Sequence[Part]) -> None:
    """Give each file of queries the period, page and market that its dates and filters files state."""
    undated = [part for part in parts if part.has("keyword", "impressions") and not part.has("date")]
    queries = [part for part in undated if part.format.name.startswith("Search Console")]
    for part, filters in _pairs(queries, [part for part in parts if part.format is FILTERS]):
        _apply_filters(part, filters)
    plain = [part for part in undated if part.format.tables is None and not part.has("start") and not part.has("cost")]
    for part, days in _pairs(queries or plain, [part for part in parts if part.format is DATES and part.rows.height]):
        _apply_dates(part, days)


def date_traffic(part: Part) -> None:
    """Write the part's period into its traffic rows. A comparison's first period is its latest."""
    rows = part.tables.get("traffic")
    if rows is None or "start" in rows.columns or not rows.height:
        return
    if "period" not in rows.columns:
        start, end = part.span or (None, None)
        known = {"period": pl.lit(part.period, pl.String), "start": pl.lit(start, pl.Date), "end": pl.lit(end, pl.Date)}
        part.tables["traffic"] = rows.with_columns(**known)
        return
    labels = rows["period"].drop_nulls().unique(maintain_order=True).to_list()
    spans = {label: span for label in labels if (span := parse_span(label))}
    if part.span and not spans and len(labels) == 2:
        start, end = spans[labels[0]] = part.span
        if re.match("(?i)previous|vorherig|vorige", labels[1]):
            spans[labels[1]] = (start - (end - start) - timedelta(1), start - timedelta(1))
    elif part.span and len(labels) == 1:
        spans.setdefault(labels[0], part.span)
    if len(spans) == len(labels) > 0:
        for side, name in enumerate(("start", "end")):
            days = {label: span[side] for label, span in spans.items()}
            rows = rows.with_columns(pl.col("period").replace_strict(days, default=None).alias(name))
        part.tables["traffic"] = rows


def _pairs(queries: list[Part], companions: list[Part]) -> Iterator[tuple[Part, Part]]:
    queries, companions = _without_copies(queries), _without_copies(companions)
    for together in _TOGETHER:
        for companion in list(companions):
            key = together(companion)
            near = [part for part in queries if together(part) == key]
            if len(near) == 1 and sum(together(other) == key for other in companions) == 1:
                queries.remove(near[0])
                companions.remove(companion)
                yield near[0], companion
    for companion in companions if queries else ():
        companion.note("It is unclear which queries file this came with. Keep each export in its own folder or zip.")


def _without_copies(parts: list[Part]) -> list[Part]:
    """The same file given twice is no reason to doubt which files came together."""
    kept: list[Part] = []
    for part in parts:
        sign = _TOGETHER[0] if part.format is FILTERS else _TOGETHER[1]
        if not any(sign(other) == sign(part) and other.rows.equals(part.rows) for other in kept):
            kept.append(part)
    return kept


def _apply_filters(part: Part, filters: Part) -> None:
    for said, value in filters.rows.select("filter", pl.col("value").str.strip_chars()).drop_nulls().head(20).rows():
        kind = next((kind for kind, names in _FILTERS.items() if header_key(said) in map(header_key, names)), None)
        if kind == "date":
            part.period, part.span = value, parse_span(value)
        elif value.lower() not in _WEB:
            part.note(f"The export was filtered, so it is not the whole site's: {shown(said)} is {shown(value, 80)}.")
            if kind == "page" and value.startswith("http") and not part.has("url"):
                part.set(url=pl.lit(value))
            elif kind == "country" and is_country(value):
                part.market = market_code(value)


def _apply_dates(part: Part, days: Part) -> None:
    span: tuple[date, date] = days.rows.select(start=pl.col("date").min(), end=pl.col("date").max()).row(0)
    rows, length = part.rows, days_in(*span)
    named = None
    if part.has("period") and rows.height:
        rows = rows.filter(pl.col("period").eq_missing(pl.col("period").first()))
        named = days_named(rows["period"][0] or "")
    too_many = part.has("clicks") and exceeds_site(float(rows["clicks"].sum()), float(days.rows["clicks"].sum()))
    if too_many or (named and abs(named - length) > 3):
        part.note(f"It does not fit the days in {days.name}, so they were not taken as its period.")
    else:
        part.span = span
