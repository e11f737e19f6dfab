"""Text with separators, as a grid of cells. No row is lost or shifted without a message."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import ClassVar

import numpy as np
import polars as pl

from queryworth.errors import InputError
from queryworth.sources import limits
from queryworth.sources.fields import PROSE
from queryworth.sources.formats import Match
from queryworth.sources.parameters import SAMPLE_ROWS

_SEPARATORS = "\t,;|"
_TOP_BYTES = 131_000
_EDITED_BYTES = 8 * limits.MEGABYTE
_CACHED_BYTES = 2**18


def text_grids(name: str, text: bytes) -> Iterator["TextGrid"]:
    """The text as each separator would split it."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return (TextGrid(name, text, separator) for separator in _SEPARATORS)


@dataclass(frozen=True)
class TextGrid:
    name: str
    text: bytes
    separator: str
    has_titles: ClassVar[bool] = True

    @property
    def top(self) -> list[list[str]]:
        return [cells for cells, _ in self._top_rows[: limits.TITLE_ROWS + 1]]

    def below(self, header_row: int) -> list[list[str]]:
        return [cells for cells, _ in self._top_rows[header_row + 1 :][:SAMPLE_ROWS]]

    def rows(self) -> Iterator[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(self.text), "utf-8", errors="ignore")
        try:
            yield from csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        except csv.Error:
            raise self._unsplit() from None

    def _unsplit(self) -> InputError:
        return InputError(f"{self.name} cannot be split into rows and columns. Save it again as CSV.")

    def _lines_to(self, header_row: int) -> int:
        """How many lines the header and the rows above it take."""
        return self._top_rows[header_row][1] if header_row >= 0 else 0

    @cached_property
    def _top_rows(self) -> list[tuple[list[str], int]]:
        """The first rows, each with the line on which it ends."""
        start = self.text[:_TOP_BYTES].decode(errors="ignore")
        reader = csv.reader(io.StringIO(start), delimiter=self.separator, skipinitialspace=True)
        return [(cells, reader.line_num) for cells in islice(reader, limits.TITLE_ROWS + 1 + SAMPLE_ROWS)]

    def body(self, header_row: int, match: Match, wanted: list[int]) -> pl.DataFrame:
        """The wanted columns below the header, named by their numbers."""
        cells, is_long = self.ragged_body(header_row, match, wanted)
        if is_long.any():
            raise InputError(
                f"{self.name}, row {header_row + 2 + is_long.arg_true()[0]} has more cells than the header's "
                f"{len(match.header)}. Put quotes around any text or number that holds {self.separator!r}."
            )
        return cells

    def ragged_body(self, header_row: int, match: Match, wanted: list[int]) -> tuple[pl.DataFrame, pl.Series]:
        """The same, and whether each row has more cells than the header."""
        width, skipped = len(match.header), self._lines_to(header_row)
        text, start = self.text, self._start(header_row)
        lines, quoted, well_quoted = self._survey(start)
        limits.require_within(self.name, lines, limits.ROWS, "rows")
        limits.require_within(self.name, lines * len(wanted), limits.TABLE_CELLS, "cells")
        if not well_quoted:
            text, skipped = text[start:], 0
            text = self._requote(_escape_first_cell(text, width) if match.format.unescaped_quotes else text)

        def read(types: Mapping[int, pl.DataType]) -> pl.DataFrame:
            # One column more than the header has, to catch rows that run past it.
            needless = [number for number, kind in types.items() if kind == pl.Null]
            return pl.read_csv(
                text,
                has_header=False,
                skip_lines=skipped,
                separator=self.separator,
                quote_char='"' if quoted else None,
                schema={str(n): pl.String if n in needless else types.get(n, pl.String) for n in range(width + 1)},
                columns=[number for number in [*wanted, width] if number not in needless],
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
                raise_if_empty=False,
            ).with_columns(pl.lit(None).alias(str(number)) for number in needless)

        for types in (match.types, {}):
            with suppress(pl.exceptions.PolarsError):
                cells = read(types)
                break
        else:
            raise self._unsplit()
        if cells.height < lines:
            # A page's text has line breaks and commas of its own.
            prose = [str(number) for name, number in match.columns.items() if name in PROSE]
            self._refuse_swallowed_rows(cells.drop(prose), header_row, width)
        return cells.drop(str(width)), (cells[str(width)].str.strip_chars() != "").fill_null(False)

    def short_rows(self, header_row: int, header: tuple[str, ...]) -> list[int]:
        """The rows, counted from 1, with something in them but fewer cells than the header.

        Only a file small enough to have been edited by hand is searched.
        """
        start = self._start(header_row)
        if len(self.text) > _EDITED_BYTES or not self._survey(start)[2]:
            return []
        letters = np.frombuffer(self.text + b"\n", np.uint8)[start:]
        quotes = np.flatnonzero(letters == ord('"'))
        ends, separators = (np.flatnonzero(letters == ord(mark)) for mark in ("\n", self.separator))
        ends, separators = (places[np.searchsorted(quotes, places) % 2 == 0] for places in (ends, separators))
        cells = np.diff(np.searchsorted(separators, ends), prepend=0) + 1
        width = max((number for number, cell in enumerate(header, 1) if cell.strip()), default=0)
        short = (cells < width) & (np.diff(ends, prepend=-1) > cells)
        return [int(row) + header_row + 2 for row in np.flatnonzero(short)]

    def _start(self, header_row: int) -> int:
        """Where the text below the header begins."""
        start = 0
        for _ in range(self._lines_to(header_row)):
            start = self.text.find(b"\n", start) + 1 or len(self.text)
        return start

    def _survey(self, start: int) -> tuple[int, bool, bool]:
        """From `start` on: the number of lines, whether there are quotes, and whether all are at the edges of cells."""
        letters = np.frombuffer(self.text, np.uint8)
        is_edge = np.zeros(256, bool)
        is_edge[list(f'\n"{self.separator}'.encode())] = True
        lines, quotes, at_edges, last = int(not self.text.endswith(b"\n")), 0, True, len(letters) - 1
        unbroken = 0
        for offset in range(start, len(letters), _CACHED_BYTES):
            piece = letters[offset : offset + _CACHED_BYTES]
            ends = int(np.count_nonzero(piece == ord("\n")))
            lines, unbroken = lines + ends, 0 if ends else unbroken + len(piece)
            limits.require_within(self.name, unbroken, limits.LINE_BYTES, "bytes in a line")
            if self.text.find(b'"', offset, offset + _CACHED_BYTES) >= 0:
                places = np.flatnonzero(piece == ord('"')) + offset
                before_opening, after_closing = places[quotes % 2 :: 2] - 1, places[1 - quotes % 2 :: 2] + 1
                at_edges &= bool(is_edge[letters[before_opening[before_opening >= 0]]].all())
                at_edges &= bool(is_edge[letters[np.minimum(after_closing, last)]].all())
                quotes += len(places)
        return lines, quotes > 0, at_edges and quotes % 2 == 0

    def _requote(self, text: bytes) -> bytes:
        """Quote the cells in which a quote is a letter, as in `32" tv`."""
        edge = re.escape(self.separator).encode() + rb"\n"
        cell = rb'(?<![^%b])(?: *+("(?:[^"]++|"")*+") *+(?![^%b])|[^"%b]*+"[^%b]*+)' % (edge, edge, edge, edge)
        return re.sub(cell, lambda found: found[1] or b'"%b"' % found[0].replace(b'"', b'""'), text)

    def _refuse_swallowed_rows(self, cells: pl.DataFrame, header_row: int, width: int) -> None:
        """A quote left open takes in the rows below it, as far as the next stray quote."""
        for column in cells.select(pl.col(pl.String)):
            broken = column.str.contains("\n", literal=True)
            if width > 1 and broken.any():
                separators = column.str.count_matches(self.separator, literal=True)
                runs_on = column.str.contains(f"[{self.separator}][^ ]")
                if (swallowed := broken & runs_on & (separators >= width - 1)).any():
                    row = header_row + 2 + swallowed.arg_true()[0]
                    raise InputError(f"{self.name}, row {row} opens a quote that a later row closes. Remove the quote.")


def _escape_first_cell(text: bytes, width: int) -> bytes:
    """For a vendor that quotes every cell but escapes nothing: the other cells are counted from the right."""
    line = rb'(?m)^"(.*".*)"((?:,"[^"\n]*"){%d})$' % (width - 1)
    has_inner_quote = rb'(?m)^(?:[^"\n]*+"){%d}.*' % (2 * width + 1)

    def escape(found: re.Match[bytes]) -> bytes:
        cells = re.match(line, found[0]) if len(found[0]) < 2000 else None
        return b'"%b"%b' % (cells[1].replace(b'"', b'""'), cells[2]) if cells else found[0]

    return re.sub(has_inner_quote, escape, text)
