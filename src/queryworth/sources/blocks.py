"""Google Analytics' files: tables one below another, each under a block of comments and with its own totals."""

import re
from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from queryworth.errors import InputError
from queryworth.sources import limits
from queryworth.sources.grids import Grid, SheetGrid, filled
from queryworth.sources.samples import is_number

_RULE = r"\s*#\s*-{3,}"
ORGANIC_SEGMENT = r"(?i)\borganic\b(?! (?:social|video|shopping))"


@dataclass
class Block:
    """One table. `first` is the number of its header's row, from 0, and `titles` are the comments above that."""

    first: int
    header: list[str]
    titles: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def grid(self, name: str) -> SheetGrid:
        """The header and its rows. A grand total has its label in a cell past the header's last."""
        width = len(self.header)
        for number, row in enumerate(self.rows, self.first + 2):
            is_total = filled(row[:width]) < width and not any(map(is_number, row[width:]))
            if filled(row[width:]) and not is_total:
                raise InputError(
                    f"{name}, row {number} has more cells than the header's {width}. "
                    "Put quotes around any text or number that holds the separator."
                )
        rows = [[cell or None for cell in row[:width]] + [None] * (width - len(row)) for row in self.rows]
        return SheetGrid(
            pl.DataFrame([self.header, *rows], dict.fromkeys(map(str, range(width)), pl.String), orient="row")
        )


def is_commented(titles: list[list[str]]) -> bool:
    return any(re.match(_RULE, "".join(row)) for row in titles)


def main_block(name: str, grid: Grid, header_row: int) -> tuple[Block, Counter[str]]:
    """The table under that header, and a count of the file's other rows.

    A report that compares audiences repeats its table for each. That of organic traffic is then the one wanted.
    """
    blocks, rows = _blocks(name, grid, header_row)
    alike = [block for block in blocks if block.header == blocks[0].header]
    organic = (block for block in alike[1:] if any(re.search(ORGANIC_SEGMENT, title) for title in block.titles))
    main = next(organic, blocks[0])
    others = rows - len(main.rows) - header_row - 1
    return main, Counter({"above the header": header_row, "in another table": others})


def _blocks(name: str, grid: Grid, header_row: int) -> tuple[list[Block], int]:
    """A table ends at an empty row that comments follow, or a row of several words and no figure."""
    blocks: list[Block] = []
    titles: list[str] = []
    after_gap, cells, number = False, 0, 0
    for number, row in enumerate(grid.rows()):
        limits.require_within(name, cells := cells + len(row), limits.SHEET_CELLS, "cells")
        line = ",".join(filter(None, row)).strip()
        is_comment = filled(row) == 1 and line.startswith("#") and (after_gap or bool(titles))
        is_header = after_gap and filled(row) > 1 and not any(map(is_number, row))
        if number < header_row or (is_comment and number > header_row):
            titles.append(line)
        elif number == header_row or (line and (titles or (is_header and row != blocks[-1].header))):
            blocks.append(Block(number, row, titles))
            titles = []
        elif not titles:
            blocks[-1].rows.append(row)
        after_gap = not line
    return blocks, number + 1
