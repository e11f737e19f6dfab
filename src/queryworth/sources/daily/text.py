"""A file of text, parsed a block at a time as a whole read would parse it, into scratch files of Parquet."""

import gzip
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import polars as pl

from queryworth.errors import InputError
from queryworth.sources import limits
from queryworth.sources.cells import parse_figures
from queryworth.sources.decoding import decode
from queryworth.sources.delimited import text_grids
from queryworth.sources.files import DAMAGED, damaged
from queryworth.sources.formats import Match
from queryworth.sources.grids import NO_HEADER
from queryworth.sources.part import Part
from queryworth.sources.recognition import likely_types

BLOCK_BYTES = 16 * limits.MEGABYTE
# A quote that so many more lines do not close is a letter, as in `32" tv`.
_LINES_IN_A_CELL = 100


@dataclass(frozen=True)
class Layout:
    """How a file is written. Parquet has no `separator`."""

    header: tuple[str, ...]
    separator: str = ""
    is_packed: bool = False


def parse_blocks(
    path: Path, layout: Layout, top: Part, encoding: str | None, keep: Callable[[pl.DataFrame], object]
) -> Part:
    """Give `keep` each block's rows, with the fields that `top` has headers for. Returns the account of the others."""
    account = Part(str(path), top.format, headers=top.headers)
    columns = {name: layout.header.index(header) for name, header in top.headers.items()}
    match, first_row = Match(top.format, layout.header, columns, likely_types(columns)), 2
    try:
        with gzip.open(path) if layout.is_packed else path.open("rb") as stream:
            stream.readline()
            for block in _blocks(stream):
                name = f"{path}, counting from row {first_row:,}"
                cells = _cells(name, decode(name, block, encoding).text, layout, match, columns)
                account.rows, first_row = cells.with_row_index("row", first_row), first_row + cells.height
                parse_figures(account)
                keep(account.rows)
    except DAMAGED:
        raise damaged(str(path)) from None
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from None
    account.rows = account.rows.clear()
    return account


def _blocks(stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    """Each ends with a row."""
    while block := stream.read(BLOCK_BYTES):
        lines = [block, stream.readline(limits.LINE_BYTES + 1)]
        quotes = sum(line.count(b'"') for line in lines if b'"' in line)
        while quotes % 2 and len(lines) < _LINES_IN_A_CELL:
            lines.append(stream.readline(limits.LINE_BYTES + 1))
            quotes += lines[-1].count(b'"')
        yield b"".join(lines)


def _cells(name: str, text: bytes, layout: Layout, match: Match, columns: Mapping[str, int]) -> pl.DataFrame:
    grid = next(grid for grid in text_grids(name, text) if grid.separator == layout.separator)
    cells = grid.body(NO_HEADER, match, sorted(columns.values()))
    return cells.select(**{field: pl.col(str(number)) for field, number in columns.items()})
