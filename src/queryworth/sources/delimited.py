"""Text with separators, as a grid of cells. No row is lost or shifted without a message."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl

from queryworth.errors import InputError
from queryworth.sources import limits
from queryworth.sources.formats import Match

# Tab comes first so that it wins for a single column, whose keywords may then hold commas.
_SEPARATORS = "\t,;|"
_TOP_BYTES = 131_000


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

    @property
    def top(self) -> list[list[str]]:
        return [cells for cells, _ in self._top_rows]

    @cached_property
    def _top_rows(self) -> list[tuple[list[str], int]]:
        """The first rows, each with the line on which it ends."""
        start = self.text[:_TOP_BYTES].decode(errors="ignore")
        reader = csv.reader(io.StringIO(start), delimiter=self.separator, skipinitialspace=True)
        return [(cells, reader.line_num) for cells in islice(reader, limits.TITLE_ROWS + 1)]

    def body(self, header_row: int, match: Match, wanted: list[int]) -> pl.DataFrame:
        """The wanted columns below the header, named by their numbers."""
        width, lines = len(match.header), self._top_rows[header_row][1]
        limits.require_within(self.name, self.text.count(b"\n"), limits.ROWS, "rows")
        text = self.text
        if quoted := b'"' in text:
            text, lines = b"".join(text.split(b"\n", lines)[lines:]), 0
            if not self._is_well_quoted(text):
                text = self._requote(_escape_first_cell(text, width) if match.format.unescaped_quotes else text)
        try:
            # One column more than the header has, to catch rows that run past it.
            cells = pl.read_csv(
                text,
                has_header=False,
                skip_lines=lines,
                separator=self.separator,
                quote_char='"' if quoted else None,
                schema={str(number): pl.String for number in range(width + 1)},
                columns=[*wanted, width],
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
                raise_if_empty=False,
            )
        except pl.exceptions.PolarsError:
            raise InputError(f"{self.name} cannot be split into rows and columns. Save it again as CSV.") from None
        spilled = cells[str(width)].str.strip_chars() != ""
        if spilled.any():
            raise InputError(
                f"{self.name}, row {header_row + 2 + spilled.arg_true()[0]} has more cells than the header's {width}. "
                f"Put quotes around any text or number that holds {self.separator!r}."
            )
        if quoted:
            self._refuse_swallowed_rows(cells, header_row, width)
        return cells.drop(str(width))

    def _is_well_quoted(self, text: bytes) -> bool:
        """Whether quotes open only at the start of a cell and close only at its end."""
        letters = np.frombuffer(b"\n" + text + b"\n", np.uint8)
        quotes = np.flatnonzero(letters == ord('"'))
        is_edge = np.zeros(256, bool)
        is_edge[list(f'\n"{self.separator}'.encode())] = True
        opening, closing = letters[quotes[::2] - 1], letters[quotes[1::2] + 1]
        return bool(len(quotes) % 2 == 0 and is_edge[opening].all() and is_edge[closing].all())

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
