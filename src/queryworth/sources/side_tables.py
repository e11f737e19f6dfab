"""Small tables that fill none of `Data`'s: a job's own list of titles or changes."""

from collections.abc import Iterator
from pathlib import Path

from queryworth.sources.decoding import decode
from queryworth.sources.delimited import text_grids
from queryworth.sources.files import open_file
from queryworth.sources.grids import Grid, sheet_grids


def file_grids(path: Path, encoding: str | None) -> Iterator[Grid]:
    """Each way to read a text file as a table, or each sheet of a workbook."""
    for file in open_file(path, named=True):
        if not (file.content and file.may_be_table):
            continue
        if file.is_workbook:
            yield from (grid for _, grid in sheet_grids(file.name, file.content))
        else:
            yield from text_grids(file.name, decode(file.name, file.content, encoding).text)
