"""Workbooks and Parquet files as grids of cells."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import polars as pl

from queryworth.errors import InputError
from queryworth.sources import limits
from queryworth.sources.formats import Match


class Grid(Protocol):
    """Cells whose header has yet to be found."""

    @property
    def top(self) -> list[list[str]]:
        """The rows among which the header is looked for."""

    def body(self, header_row: int, match: Match, wanted: list[int]) -> pl.DataFrame:
        """The wanted columns below the header, named by their numbers."""


@dataclass(frozen=True)
class SheetGrid:
    """Text cells, the header among them."""

    cells: pl.DataFrame

    @property
    def top(self) -> list[list[str]]:
        return [[cell or "" for cell in row] for row in self.cells.head(limits.TITLE_ROWS + 1).rows()]

    def body(self, header_row: int, match: Match, wanted: list[int]) -> pl.DataFrame:
        return _numbered(self.cells.lazy().slice(header_row + 1), wanted)


@dataclass(frozen=True)
class NamedGrid:
    """Columns that already have names and types."""

    name: str
    rows: pl.LazyFrame

    @property
    def top(self) -> list[list[str]]:
        return [self.rows.collect_schema().names()]

    def body(self, header_row: int, match: Match, wanted: list[int]) -> pl.DataFrame:
        try:
            return _numbered(self.rows, wanted)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise _damaged(self.name) from None


def parquet_grid(name: str, content: bytes) -> NamedGrid:
    try:
        rows = pl.scan_parquet(io.BytesIO(content))
        height = rows.select(pl.len()).collect().item()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise _damaged(name) from None
    limits.require_within(name, height, limits.ROWS, "rows")
    return NamedGrid(name, rows)


def sheet_grids(name: str, content: bytes) -> Iterator[tuple[str, SheetGrid]]:
    """Each visible sheet, with its name."""
    import fastexcel

    try:
        _require_small_sheets(name, content)
        workbook = fastexcel.read_excel(content)
        for title in workbook.sheet_names:
            sheet = workbook.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible == "visible":
                yield title, SheetGrid(sheet.to_polars())
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError):
        raise _damaged(name) from None


def _require_small_sheets(name: str, content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell in a tiny file could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.namelist():
            if not member.endswith(".xml"):
                continue
            rows, columns, carried = 0, 0, ""
            with archive.open(member) as stream:
                while chunk := stream.read(16 * limits.MEGABYTE):
                    text = carried + chunk.decode("ascii", "ignore")
                    carried = text[-200:]
                    # Cells that hold something: a formatted empty cell closes itself.
                    cells = pl.Series([text]).str.extract_all(_FILLED_CELL).explode()
                    place = cells.str.extract_groups(r"""\sr=["']([A-Za-z]+)(\d+)""").struct.unnest().drop_nulls()
                    rows = max([rows, *place["2"].cast(pl.Float64).top_k(1).clip(0, 1e15).cast(pl.Int64)])
                    columns = max([columns, *map(_column_number, place["1"].unique())])
            limits.require_within(name, rows * columns, limits.SHEET_CELLS, "cells in a sheet")


_FILLED_CELL = r"<(?:\w+:)?c\s[^<>]*[^/<>]>"


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper()[:6])))


def _numbered(rows: pl.LazyFrame, wanted: list[int]) -> pl.DataFrame:
    return rows.select(pl.nth(number).alias(str(number)) for number in wanted).collect()


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged or cut short. Download or save it again.")
