"""Workbooks and Parquet files as grids of cells."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import polars as pl

from queryworth.sources import limits
from queryworth.sources.files import damaged
from queryworth.sources.formats import Match
from queryworth.sources.kinds import is_open_sheet
from queryworth.sources.open_sheets import require_small_open_sheets
from queryworth.sources.parameters import SAMPLE_ROWS

PARQUET = b"PAR1"
# The row above the first.
NO_HEADER = -1
# A formatted but empty cell closes itself, and does not count.
_FILLED_CELL = r"<(?:\w+:)?c\s[^<>]*[^/<>]>"
# Columns A to T, down to row 999,999, are within the limit.
_FAR_CELL = r'\sr="(?:[A-Z]{2}|[U-Z]|[A-Z][0-9]{7})'
_SHARED_TEXT = r"(?s)<(?:\w+:)?si>.*?</(?:\w+:)?si>"
_TEXT_CELL = r't="s"[^<>]*><(?:\w+:)?v>[0-9]{1,12}'
_SMALLEST_CELL_BYTES = 20
_CELL_LETTERS = 300


class Grid(Protocol):
    """Cells whose header has yet to be found."""

    # Whether its header, if it has one, is a row like any other.
    has_titles: ClassVar[bool]

    @property
    def top(self) -> list[list[str]]:
        """The rows among which the header is looked for."""

    def below(self, header_row: int) -> list[list[str]]:
        """The first rows under one of those."""

    def rows(self) -> Iterator[list[str]]:
        """Every row that could be a header or a title, one at a time."""

    def body(self, header_row: int, match: Match, wanted: list[int]) -> pl.DataFrame:
        """The wanted columns below the header, named by their numbers."""


@dataclass(frozen=True)
class SheetGrid:
    """Text cells, the header among them."""

    cells: pl.DataFrame
    has_titles: ClassVar[bool] = True

    @cached_property
    def top(self) -> list[list[str]]:
        return list(_texts(self.cells.head(limits.TITLE_ROWS + 1)))

    def below(self, header_row: int) -> list[list[str]]:
        return list(_texts(self.cells.slice(header_row + 1, SAMPLE_ROWS)))

    def rows(self) -> Iterator[list[str]]:
        return _texts(self.cells)

    def body(self, header_row: int, match: Match, wanted: list[int]) -> pl.DataFrame:
        return _numbered(self.cells.lazy().slice(header_row + 1), wanted)


@dataclass(frozen=True)
class NamedGrid:
    """Columns that already have names and types."""

    name: str
    frame: pl.LazyFrame
    has_titles: ClassVar[bool] = False

    @property
    def top(self) -> list[list[str]]:
        return [self.frame.collect_schema().names()]

    def below(self, header_row: int) -> list[list[str]]:
        """Nested and binary cells are shown as empty."""
        cells = (
            pl.repeat(None, pl.len(), dtype=pl.String).alias(name)
            if kind.is_nested() or kind in (pl.Binary, pl.Duration)
            else pl.nth(number).cast(pl.String).str.head(_CELL_LETTERS)
            for number, (name, kind) in enumerate(self.frame.collect_schema().items())
        )
        try:
            return list(_texts(self.frame.head(SAMPLE_ROWS).select(cells).collect()))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise damaged(self.name) from None

    def rows(self) -> Iterator[list[str]]:
        return iter(self.top)

    def body(self, header_row: int, match: Match, wanted: list[int]) -> pl.DataFrame:
        try:
            return _numbered(self.frame, wanted)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
            raise damaged(self.name) from None


def filled(row: list[str]) -> int:
    """How many of its cells hold something."""
    return sum(1 for cell in row if cell.strip())


def parquet_grid(name: str, content: bytes) -> NamedGrid:
    try:
        rows = pl.scan_parquet(io.BytesIO(content))
        height = rows.select(pl.len()).collect().item()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise damaged(name) from None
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
        raise damaged(name) from None


def _require_small_sheets(name: str, content: bytes) -> None:
    """A tiny workbook could take all the memory: a sheet is loaded as a full rectangle, and each text in full."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if is_open_sheet(archive):
            require_small_open_sheets(name, archive)
            return
        members = [member for member in archive.infolist() if member.filename.endswith(".xml")]
        shared = [member for member in members if "sharedstrings" in member.filename.lower()]
        texts = [
            _found(piece, _SHARED_TEXT).str.len_bytes()
            for member in shared
            for piece in _pieces(archive, member, "si>")
        ]
        lengths, size = pl.concat([pl.Series(dtype=pl.UInt32), *texts]).cast(pl.Int64), 0
        longest = max(lengths.top_k(1), default=0)
        for member in members:
            if any(piece.str.contains(_FAR_CELL).item() for piece in _pieces(archive, member, "row>")):
                rows, columns = 0, 0
                for piece in _pieces(archive, member, "row>"):
                    places = _found(piece, _FILLED_CELL).str.extract(r'\sr="([A-Z]+\d+)').drop_nulls()
                    rows = max([rows, *places.str.extract(r"(\d{1,12})").cast(pl.Int64).top_k(1)])
                    columns = max([columns, *map(_column_number, places.str.strip_chars_end("0123456789").unique())])
                limits.require_within(name, rows * columns, limits.SHEET_CELLS, "cells in a sheet")
            if longest * member.file_size / _SMALLEST_CELL_BYTES > limits.UNPACKED_BYTES:
                for piece in _pieces(archive, member, "row>"):
                    used = _found(piece, _TEXT_CELL).str.extract(r"(\d+)$").cast(pl.Int64)
                    size += int(lengths.gather(used.filter(used < lengths.len())).sum())
                limits.require_within(name, size, limits.UNPACKED_BYTES, "bytes unpacked")


def _pieces(archive: zipfile.ZipFile, member: zipfile.ZipInfo, ending: str) -> Iterator[pl.Series]:
    """A member's XML, a few megabytes at a time, cut after an element where there is one."""
    with archive.open(member) as stream:
        rest = ""
        while chunk := stream.read(4 * limits.MEGABYTE):
            text = rest + chunk.decode("latin-1")
            cut = text.rfind("</" + ending) + len(ending) + 2 if "</" + ending in text else len(text)
            rest = text[cut:]
            yield pl.Series([text[:cut]])
        yield pl.Series([rest])


def _found(piece: pl.Series, pattern: str) -> pl.Series:
    return piece.str.extract_all(pattern).explode().drop_nulls()


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper()[:6])))


def _texts(cells: pl.DataFrame) -> Iterator[list[str]]:
    return ([cell or "" for cell in row] for row in cells.iter_rows())


def _numbered(rows: pl.LazyFrame, wanted: list[int]) -> pl.DataFrame:
    return rows.select(pl.nth(number).alias(str(number)) for number in wanted).collect()
