"""One file or sheet on its way to the tables, with the account of what happened to its rows."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from typing import NoReturn

import polars as pl

from queryworth.data.spans import days_in
from queryworth.data.tables import Source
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
    period: str | None = None
    span: tuple[date, date] | None = None
    updated: date | None = None
    # Addresses that are pages in their own right, though they differ from another only by campaign tags.
    tagged_pages: list[str] = field(default_factory=list)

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
        return Source(
            file=self.name,
            format=self.format.name,
            tables=tuple(name for name, rows in self.tables.items() if rows.height and name != "page_scores"),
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
        )
