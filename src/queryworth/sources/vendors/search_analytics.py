"""Saved responses of Search Console's API."""

import polars as pl

from queryworth.errors import InputError
from queryworth.sources.countries import is_country
from queryworth.sources.files import UnusableError
from queryworth.sources.formats import Format
from queryworth.sources.json_text import Record, column_of
from queryworth.sources.part import Part

_SEARCH_ANALYTICS = Format("Search Console API", tables=None, caps=(1000, 5000, 25_000, 50_000))
_DIMENSIONS = {
    "url": r"^https?://",
    "date": r"^\d{4}-\d\d-\d\d",
    "device": r"^(?:DESKTOP|MOBILE|TABLET)$",
    "appearance": r"^[A-Z][A-Z_0-9]+$",
}


def search_analytics(name: str, records: list[Record]) -> Part:
    """The response does not say which dimensions were asked for, so each is known by what it holds."""
    if not records:
        note = "The response holds no rows. Its traffic is unknown, not zero."
        return Part(name, _SEARCH_ANALYTICS, notes={note: ()}, may_be_empty=True)
    keys = [record.get("keys") for record in records]
    lists = [key for key in keys if isinstance(key, list)]
    if len(lists) < len(keys) or len(set(map(len, lists))) > 1 or len(lists[0]) > 7:
        raise InputError(f"{name} has rows with different dimensions. Save each request's rows in a file of its own.")
    dimensions: dict[str, pl.Series] = {}
    for values in zip(*lists, strict=True):
        column = column_of(list(values)).cast(pl.String)
        dimension = _dimension(column)
        if dimension in dimensions:
            raise InputError(f"{name} has two dimensions that could be the {dimension}. Save it as a table instead.")
        dimensions[dimension] = column
    if not dimensions.keys() & {"keyword", "url", "date"}:
        raise UnusableError(f"{name} is from Search Console, but not by query, page or date. Ask for one of those.")
    figures = {field: column_of([row.get(field) for row in records]) for field in ("clicks", "impressions", "position")}
    return Part(name, _SEARCH_ANALYTICS, pl.DataFrame(dimensions | figures).with_row_index("row", 1))


def _dimension(column: pl.Series) -> str:
    for dimension, pattern in _DIMENSIONS.items():
        if column.str.contains(pattern).all():
            return dimension
    # Search Console has a few codes of its own, such as zzz for an unknown country.
    if column.str.contains("^[a-z]{3}$").all():
        codes = column.unique().drop_nulls()
        if 2 * sum(map(is_country, codes)) >= codes.len():
            return "country"
    return "keyword"
