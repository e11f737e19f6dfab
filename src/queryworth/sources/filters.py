"""What the filters of Search Console's exports leave out. In another language, a filter is known by its value."""

import re
from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from queryworth.prose import shown
from queryworth.sources.countries import is_country, market_code
from queryworth.sources.fields import header_key
from queryworth.sources.part import Part
from queryworth.sources.vendors.search_console import device_name
from queryworth.sources.vendors.search_console_shapes import is_period, period_in_english

_SEARCH_TYPE = "search type"
_KINDS = {header_key(kind): kind for kind in ("date", "country", "device", "page", "query", _SEARCH_TYPE)}
# Searches by picture, "Web (multimodal)", are counted apart from "Web (text-based)".
_WEB = r"(?i)web\b(?!.*multi)"


def stated_period(sheet: Part) -> str | None:
    said = _stated(sheet).get("date")
    return period_in_english(said) if said and sheet.told_by_values else said


def narrowing_filters(sheets: Sequence[Part]) -> dict[Part, dict[str, str]]:
    """For each sheet, the filters that leave out some of the site's web searches.

    Another language's word for the web is not known. It is the default, so a kind of search is taken to be the web
    unless an export in that language states another.
    """
    stated = {sheet: _stated(sheet) for sheet in sheets}
    types: defaultdict[str, set[str]] = defaultdict(set)
    for sheet, filters in stated.items():
        types[sheet.headers["filter"]].update([filters[_SEARCH_TYPE]] if _SEARCH_TYPE in filters else [])
    for sheet, filters in stated.items():
        filters.pop("date", None)
        said, others = filters.get(_SEARCH_TYPE, "web"), types[sheet.headers["filter"]]
        is_alone = all(other.startswith(said) or said.startswith(other) for other in others)
        if re.match(_WEB, said):
            filters.pop(_SEARCH_TYPE, None)
        elif sheet.told_by_values and is_alone and not said.lower().startswith("web"):
            sheet.note(f"The search type '{shown(filters.pop(_SEARCH_TYPE))}' is taken to be the web.")
    return {sheet: {kind: usual_name(kind, said) for kind, said in each.items()} for sheet, each in stated.items()}


def usual_name(kind: str, said: str) -> str:
    if kind == "device":
        return device_name(said) or said
    return str(market_code(said)).upper() if kind == "country" and is_country(said) else said


def _stated(sheet: Part) -> dict[str, str]:
    lines = sheet.rows.select("filter", pl.col("value").str.strip_chars()).drop_nulls().head(20).rows()
    stated = {}
    for number, (name, value) in enumerate(lines):
        is_opening = bool(sheet.told_by_values) and number < 2
        kind = _KINDS.get(header_key(name)) or (_opening_kind(value) if is_opening else _kind(value))
        stated[kind or shown(name).lower()] = value
    return stated


def _opening_kind(value: str) -> str:
    return "date" if is_period(value) else _SEARCH_TYPE


def _kind(value: str) -> str | None:
    """A word that must or must not be there may be a query's or an address's, and so keeps its filter's own name."""
    if "/" in value:
        return "date" if is_period(value) else "page"
    if value.startswith(("+", "-", "~")):
        return "query" if " " in value else None
    if value.islower():
        return "query"
    return "device" if device_name(value) else "country" if is_country(value) else None
