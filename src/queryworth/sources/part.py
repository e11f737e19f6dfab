"""One file or sheet on its way to the tables, with the account of what happened to its rows."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import NoReturn

import polars as pl

from queryworth.data.spans import days_in
from queryworth.data.tables import TRAFFIC_TABLES, Source
from queryworth.errors import InputError
from queryworth.prose import shown
from queryworth.remedies import Remedy
from queryworth.sources.formats import Format


@dataclass(eq=False)
class Part:
    """`rows` has a column for each field found, and `row`: the row's number as a spreadsheet would show it."""

    name: str
    format: Format
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    folder: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    titles: tuple[str, ...] = ()
    has_header: bool = True
    # The fields whose headers were not understood, and which their cells told.
    told_by_values: tuple[str, ...] = ()
    # The numbers of the rows with fewer cells than the header.
    short_rows: list[int] = field(default_factory=list)
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    read: int = 0
    merged: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    notes: dict[str, tuple[Remedy, ...]] = field(default_factory=dict)
    market: str | None = None
    currency: str | None = None
    authority_vendor: str | None = None
    site: str | None = None
    top_rows_only: bool = False
    # A service's answer that it has nothing is no fault of the file.
    may_be_empty: bool = False
    # Its rows by query are sums of days, which it had one by one.
    is_summed: bool = False
    period: str | None = None
    span: tuple[date, date] | None = None
    updated: date | None = None
    # Addresses that are pages in their own right, though they differ from another only by campaign tags.
    tagged_pages: list[str] = field(default_factory=list)

    # Its name in sentences, without the user's folders.
    label: str = ""
    # Of search traffic: its export's number and filters, and what sets its searches apart from other exports'.
    export: int = -1
    filters: dict[str, str] = field(default_factory=dict)
    scope: str = ""
    # Rows by keyword that do not count, but may still name their pages.
    left_out: pl.DataFrame | None = None

    @property
    def is_search_console(self) -> bool:
        return self.format.name.startswith("Search Console")

    def gives(self, table: str) -> bool:
        return table in self.tables and self.tables[table].height > 0

    def leave_out(self, table: str, reason: str, note: str) -> None:
        """A row that fills several tables is accounted for in the first."""
        rows, self.tables[table] = self.tables[table], self.tables[table].clear()
        self.count(reason, rows["row"].n_unique() * (next(iter(self.tables)) == table))
        self.left_out = rows if table == "traffic" else self.left_out
        self.note(note)

    def has(self, *fields: str) -> bool:
        return all(name in self.rows.columns for name in fields)

    def set(self, **fields: pl.Expr) -> None:
        self.rows = self.rows.with_columns(**fields)

    def count(self, reason: str, rows: int) -> None:
        if rows:
            self.dropped[reason] += rows

    def drop(self, reason: str, unwanted: pl.Expr) -> None:
        """Leave rows out, and count them."""
        mask = self.rows.with_columns(unwanted=unwanted.fill_null(False))["unwanted"]
        if mask.any():
            self.count(reason, self.rows["row"].filter(mask).n_unique())
            self.rows = self.rows.filter(~mask)

    def note(self, text: str, *remedies: Remedy) -> None:
        self.notes[text] = remedies

    def refuse(self, column: str, wrong: pl.Series, problem: str) -> NoReturn:
        """Stop at the first `wrong` cell of a column."""
        row, cell = self.rows.filter(wrong).select("row", column).row(0)
        header = shown(self.headers.get(column, column))
        cell = f"{cell:g}" if isinstance(cell, float) else cell
        is_guessed = self.format.tables is None and column in self.headers and column != "keyword"
        remedies = [Remedy("if the column means something else, say so", "columns", {header: "ignore"})] * is_guessed
        raise InputError(f"{self.name}, row {row}, column '{header}': '{shown(cell)}' {problem}", *remedies)

    def source(self) -> Source:
        tables = [name for name in self.tables if self.gives(name) and name != "page_scores"]
        start, end = self._dates()
        if "page_traffic" in tables:
            tables = list(dict.fromkeys(["pages", *tables]))
            tables = tables if end else [name for name in tables if name != "page_traffic"]
        return Source(
            file=self.name,
            format=self.format.name,
            tables=tuple(tables),
            rows=self.read,
            dropped=dict(self.dropped),
            market=self.market,
            currency=self.currency,
            authority_vendor=self.authority_vendor,
            top_rows_only=self.top_rows_only,
            notes=tuple(self.notes),
            remedies={note: remedies for note, remedies in self.notes.items() if remedies},
            merged=self.merged,
            site=self.site,
            days=days_in(*self.span) if self.span else None,
            engine=self.format.engine if self.tables.keys() & TRAFFIC_TABLES else None,
            start=start,
            end=end,
            filters=self.filters,
        )

    def _dates(self) -> tuple[date | None, date | None]:
        dated = pl.selectors.by_name("start", "end", "date", require_all=False)
        days = [
            day
            for name in self.tables.keys() & TRAFFIC_TABLES
            for column in self.tables[name].select(dated)
            for day in (column.min(), column.max())
            if isinstance(day, date)
        ]
        return (min(days), max(days)) if days else self.span or (None, None)
