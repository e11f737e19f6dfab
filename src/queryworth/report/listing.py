"""A long table for a report, which `templates/listing.html` shows."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from queryworth.report import figures


@dataclass(frozen=True)
class Listing:
    """A table that can be sorted and searched. `first` rows show at first, out of `total` in the result."""

    columns: list[str]
    bases: list[str]
    table: figures.Table
    first: int
    total: int


def listing(
    rows: pl.DataFrame,
    columns: Mapping[str, figures.Spelling],
    first: int = 10,
    total: int | None = None,
    bases: Mapping[str, str] | None = None,
) -> Listing:
    """`columns` is as for `figures.spelled`, and `bases` says which of them are measured, fitted or assumed.

    The page holds all of `rows`. Where they are only the head of a longer list, `total` is its length.
    """
    table = figures.spelled(rows, columns)
    # A range is text, and is aligned and sorted as its first figure.
    numeric = [is_figure or name == "range" for name, is_figure in zip(columns, table.numeric, strict=True)]
    return Listing(
        list(columns),
        [(bases or {}).get(name, "") for name in columns],
        figures.Table(table.headers, numeric, table.rows),
        first,
        rows.height if total is None else total,
    )
