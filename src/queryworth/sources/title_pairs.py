"""A file of keywords and titles, which fills none of `Data`'s tables."""

from pathlib import Path

import polars as pl

from queryworth.errors import InputError
from queryworth.sources.formats import Format, match_header
from queryworth.sources.side_tables import file_grids

_PAIRS = Format("keywords and titles", columns={"keyword": "keyword|query|search_term", "title": "title|page_title"})


def read_title_pairs(path: Path, encoding: str | None = None) -> pl.DataFrame:
    """keyword and title, from the first table in a text file or workbook that has both."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a table with the columns keyword and title.")
    for grid in file_grids(path, encoding):
        for row, header in enumerate(grid.top):
            match = match_header(header, [_PAIRS], {})
            if match and len(match.columns) == len(_PAIRS.columns):
                cells = grid.body(row, match, sorted(match.columns.values()))
                return cells.select(**{name: str(number) for name, number in match.columns.items()})
    raise InputError(f"{path} needs a column named keyword and one named title.")
