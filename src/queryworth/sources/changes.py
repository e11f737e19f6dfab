"""A table of changes: the pages, folders or keywords that were worked on, when, and in which group."""

from collections.abc import Iterable, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from queryworth.data.tables import tidy_text
from queryworth.errors import InputError
from queryworth.frames import as_frame
from queryworth.sources.dates import parse_dates
from queryworth.sources.delimited import text_grids
from queryworth.sources.formats import Format, Match, match_header
from queryworth.sources.grids import Grid
from queryworth.sources.part import Part
from queryworth.sources.side_tables import file_grids
from queryworth.sources.texts import parse_texts

# The group of rows that were left alone on purpose, and that of rows with none.
CONTROL, _UNNAMED = "control", "changes"
_CHANGES = Format(
    "changes",
    columns={
        "url": "url|page|address|path|top_pages",
        "folder": "folder|directory|section",
        "keyword": "keyword|query|search_term|top_queries",
        "date": "date|changed|changed_on|date_changed|day",
        "group": "group|change|test|kind|label",
    },
)
_SUBJECTS = ("url", "folder", "keyword")
_NO_SUBJECT = "{} needs a column named url, folder or keyword."


def as_changes(given: Any) -> pl.DataFrame:
    """From a file or a frame. Each row has one of url, folder and keyword; a date, if it was given; and a group."""
    if isinstance(given, str | PathLike):
        return read_changes(Path(given))
    frame = as_frame(given)
    name, match = "The table", match_header(frame.columns, [_CHANGES], {})
    if not match or match.columns.keys().isdisjoint(_SUBJECTS):
        raise InputError(_NO_SUBJECT.format(name))
    try:
        cells = frame.select(pl.nth(number).cast(pl.String).alias(str(number)) for number in match.columns.values())
    except pl.exceptions.PolarsError:
        raise InputError(f"{name} must hold text or a date in each cell.") from None
    return _parsed(name, cells, match, first_row=1)


def read_changes(path: Path, encoding: str | None = None) -> pl.DataFrame:
    """From the first table in a text file or workbook that names pages, folders or keywords."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a table with a column named url, folder or keyword.")
    if (table := _first_table(str(path), file_grids(path, encoding))) is None:
        raise InputError(_NO_SUBJECT.format(path))
    return table


def typed_changes(name: str, lines: Sequence[str], day: date | None = None) -> pl.DataFrame:
    """From a pasted table with its header, or else one address or keyword to a line. `day` is for rows with none."""
    if not lines:
        raise InputError(f"{name} is empty. Give one page, folder or keyword to a line.")
    table = _first_table(name, text_grids(name, "\n".join([*lines, ""]).encode()), header_rows=1)
    if table is None:
        line = pl.lit(pl.Series(lines))
        is_address = line.str.contains(r"^(?:/|https?://|[\w.-]+\.[a-z]{2,}/)")
        table = as_changes(pl.select(url=pl.when(is_address).then(line), keyword=pl.when(~is_address).then(line)))
        # Pages and keywords cannot share a group.
        if 0 < table["keyword"].count() < table.height:
            kind = pl.when(pl.col("keyword").is_null()).then(pl.lit("pages")).otherwise(pl.lit("keywords"))
            table = table.with_columns(group=kind)
    return table.with_columns(pl.col("date").fill_null(pl.lit(day, pl.Date)))


def _first_table(name: str, grids: Iterable[Grid], header_rows: int | None = None) -> pl.DataFrame | None:
    """Of the ways to split a file, that in which the header names most."""
    headers = [
        (grid, row, match)
        for grid in grids
        for row, header in enumerate(grid.top[:header_rows])
        if (match := match_header(header, [_CHANGES], {})) and not match.columns.keys().isdisjoint(_SUBJECTS)
    ]
    if not headers:
        return None
    grid, row, match = max(headers, key=lambda found: len(found[2].columns))
    return _parsed(name, grid.body(row, match, sorted(match.columns.values())), match, first_row=row + 2)


def _parsed(name: str, cells: pl.DataFrame, match: Match, first_row: int) -> pl.DataFrame:
    given = {field: pl.col(str(number)).cast(pl.String) for field, number in match.columns.items()}
    rows = cells.with_row_index("row", first_row).select(
        "row", **{field: given.get(field, pl.lit(None, pl.String)) for field in _CHANGES.columns}
    )
    rows = rows.with_columns(tidy_text(pl.col("folder", "date", "group")).replace("", None))
    part = Part(name, _CHANGES, rows, headers={field: match.header[at] for field, at in match.columns.items()})
    parse_texts(part)
    part.drop("the end of a table copied from a chat", pl.coalesce(_SUBJECTS).str.starts_with("```"))
    part.drop("empty", pl.all_horizontal(pl.exclude("row").is_null()))
    if (unnamed := part.rows.filter(pl.all_horizontal(pl.col(_SUBJECTS).is_null()))).height:
        raise InputError(f"{name}, row {unnamed['row'][0]} names no page, folder or keyword. Fill it in, or remove it.")
    if part.rows.is_empty():
        raise InputError(f"{name} has no rows below its header.")
    if part.rows["date"].count():
        parse_dates(part, ["date"])
    url, group = pl.col("url"), pl.col("group")
    # A page's row may also name its folder, or the keyword that it aims at.
    return part.rows.select(
        url=_rooted(pl.when(~url.str.ends_with("*")).then(url)),
        folder=_rooted(pl.when(url.is_null() | url.str.ends_with("*")).then(pl.coalesce(url, "folder"))),
        keyword=pl.when(url.is_null(), pl.col("folder").is_null()).then("keyword"),
        date=pl.col("date").cast(pl.Date),
        group=pl.when(group.str.to_lowercase() == CONTROL).then(pl.lit(CONTROL)).otherwise(group.fill_null(_UNNAMED)),
    )


def _rooted(address: pl.Expr) -> pl.Expr:
    """`blog/*` is the path /blog/, and `example.com/blog` is on that host."""
    bare = address.str.strip_chars_end("*")
    is_file = bare.str.contains(r"^[^/]*\.(?:html?|php|aspx?|pdf)$")
    return pl.when(bare.str.contains(r"^(?:/|[^/]*[.:])") & ~is_file).then(bare).otherwise("/" + bare)
