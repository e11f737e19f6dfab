"""What an API's response declares, and how it is flattened to rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from queryworth.sources.formats import Format
from queryworth.sources.json_text import Record, at, frame_of, records_at
from queryworth.sources.part import Part


@dataclass(frozen=True, eq=False)
class Response:
    """One kind of response. Wherever a path is given, "a.b|c" means the first of them that has a value."""

    format: Format
    # A path that has a value in this kind and in none listed after it.
    marker: str
    # The list that holds a row in each item. None: the response is one row.
    items: str | None
    # Field -> path, in the response and in each item.
    shared: Mapping[str, str | Callable[[Record], Any]] = field(default_factory=dict)
    each: Mapping[str, str] = field(default_factory=dict)
    # In each item, a list of year, month and search_volume.
    monthly: str | None = None


@dataclass
class Flattened:
    """The rows of one or more files of one kind of response."""

    name: str
    kind: Response
    folder: str = ""
    rows: list[Record] = field(default_factory=list)
    months: list[Record] = field(default_factory=list)
    empty: int = 0

    def add(self, response: Record) -> None:
        kind = self.kind
        shared = {
            name: at(response, how) if isinstance(how, str) else how(response) for name, how in kind.shared.items()
        }
        items = records_at(response, kind.items) if kind.items else [response]
        self.empty += not items
        # A response without items still names its keyword, about which nothing is then known.
        for number, item in enumerate(items or [{}]):
            row = shared | {name: at(item, path) for name, path in kind.each.items()} | {"is_first": not number}
            self.rows.append(row)
            for month in records_at(item, kind.monthly) if kind.monthly else ():
                self.months.append({"item": len(self.rows)} | {key: month.get(key) for key in _MONTH})


_MONTH = ("year", "month", "search_volume")


def as_part(files: Sequence[Flattened]) -> Part:
    """One part for them all. A row's number is that of its item, counting through the files."""
    first = files[0]
    name = first.name if len(files) == 1 else f"{first.name} and {len(files) - 1:,} more files"
    rows = frame_of(name, [row for file in files for row in file.rows]).with_row_index("row", 1)
    part = Part(name, first.kind.format, rows, first.folder, may_be_empty=True)
    if empty := sum(file.empty for file in files):
        part.note(f"{empty:,} of its responses hold no results. Their rankings are unknown, not absent.")
    months, before = [], 0
    for file in files:
        months += [month | {"item": month["item"] + before} for month in file.months]
        before += len(file.rows)
    if months:
        part.tables["seasons"] = _seasons(frame_of(name, months))
    return part


def _seasons(months: pl.DataFrame) -> pl.DataFrame:
    """By row, until the rows' keywords have been parsed."""
    year, number = (pl.col(name).cast(pl.Float64, strict=False).cast(pl.Int32, strict=False) for name in _MONTH[:2])
    month = pl.format("{}-{}-1", year, number).str.to_date("%Y-%m-%d", strict=False)
    volume = pl.col("search_volume").cast(pl.Float64, strict=False)
    rows = months.select(row=pl.col("item").cast(pl.UInt32), month=month, volume=volume)
    return rows.drop_nulls().filter(pl.col("volume").is_between(0, 1e15))
