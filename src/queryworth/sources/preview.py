"""A file's headers and first rows, whatever they mean: what a user needs to see to name its columns."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median_high

import polars as pl

from queryworth.prose import shown
from queryworth.sources import limits
from queryworth.sources.decoding import decode
from queryworth.sources.delimited import text_grids
from queryworth.sources.files import File, open_file
from queryworth.sources.grids import PARQUET, filled, parquet_grid, sheet_grids
from queryworth.sources.json_text import documents, frame_of, is_json, require_within_limits

Rows = list[list[str]]
_EXAMPLES = 3


def preview(path: Path, encoding: str | None = None) -> dict[str, list[str]]:
    """Each header in the file, its sheets or the files packed in it, with a few of the cells below it."""
    columns: dict[str, list[str]] = {}
    for rows in (rows for file in open_file(path, True) for rows in _tops(file, encoding)):
        # Title rows hold fewer cells than the table does.
        width = _width(rows)
        start = next((number for number, row in enumerate(rows) if filled(row) >= width > 0), None)
        if start is None:
            continue
        for at, header in enumerate(rows[start][: limits.COLUMNS]):
            cells = [shown(row[at]) for row in rows[start + 1 :] if at < len(row) and row[at].strip()]
            if header.strip():
                columns.setdefault(header.strip(), cells[:_EXAMPLES])
    return columns


def _tops(file: File, encoding: str | None) -> Iterator[Rows]:
    if not file.content or file.is_page:
        return
    if file.is_workbook:
        yield from (grid.top for _, grid in sheet_grids(file.name, file.content))
    elif file.content.startswith(PARQUET):
        yield _top(parquet_grid(file.name, file.content).rows.head(_EXAMPLES).collect())
    elif is_json(text := decode(file.name, file.content, encoding).text):
        require_within_limits(file.name, text)
        # A lone document is a service's response, whose fields are not the user's to name.
        if len(records := documents(file.name, text)) > 1:
            yield _top(frame_of(file.name, records[: limits.TITLE_ROWS]))
    else:
        yield max((grid.top for grid in text_grids(file.name, text)), key=_width)


def _top(frame: pl.DataFrame) -> Rows:
    return [frame.columns, *(["" if cell is None else str(cell) for cell in row] for row in frame.rows())]


def _width(rows: Rows) -> int:
    return median_high([count for row in rows if (count := filled(row))] or [0])
