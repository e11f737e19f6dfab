"""A file's headers and first rows, whatever they mean: what a user needs to see to name its columns."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from queryworth.prose import shown
from queryworth.sources import limits
from queryworth.sources.decoding import decode
from queryworth.sources.delimited import text_grids
from queryworth.sources.files import File, open_file
from queryworth.sources.grids import PARQUET, Grid, NamedGrid, parquet_grid, sheet_grids
from queryworth.sources.headings import bare_list, table_in, widest, with_names
from queryworth.sources.json_text import documents, frame_of, is_json, require_within_limits
from queryworth.sources.samples import Sample

_EXAMPLES = 3


def preview(path: Path, encoding: str | None = None) -> dict[str, list[str]]:
    """Each header in the file, its sheets or the files packed in it, with a few of the cells below it."""
    columns: dict[str, list[str]] = {}
    for grid in (grid for file in open_file(path, True) for grid in _grids(file, encoding)):
        row, header = table_in(grid.top)
        if bare := bare_list(grid, {}):
            row, header = bare[0], list(bare[1].header)
        sample = Sample(header, partial(grid.below, row))
        for at, name in enumerate(with_names(header)):
            if header[at].strip() or sample.cells(at):
                columns.setdefault(name.strip(), [shown(cell) for cell in sample.cells(at)[:_EXAMPLES]])
    return columns


def _grids(file: File, encoding: str | None) -> Iterator[Grid]:
    if not file.content or file.is_page:
        return
    if file.is_workbook:
        yield from (grid for _, grid in sheet_grids(file.name, file.content))
    elif file.content.startswith(PARQUET):
        yield parquet_grid(file.name, file.content)
    elif is_json(text := decode(file.name, file.content, encoding).text):
        require_within_limits(file.name, text)
        # A lone document is a service's response, whose fields are not the user's to name.
        if len(records := documents(file.name, text)) > 1:
            yield NamedGrid(file.name, frame_of(file.name, records[: limits.TITLE_ROWS]).lazy())
    else:
        yield widest(list(text_grids(file.name, text)))
