"""Find the header row in a grid, and the format that it belongs to."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import polars as pl

from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.sources import limits
from queryworth.sources.delimited import TextGrid
from queryworth.sources.fields import COUNTS, DECIMALS, field_of, header_key
from queryworth.sources.files import UnusableError
from queryworth.sources.formats import Match, match_header
from queryworth.sources.grids import Grid, filled
from queryworth.sources.meanings import Meanings
from queryworth.sources.part import Part
from queryworth.sources.services import formats as pulled
from queryworth.sources.services.formats import ORIGIN
from queryworth.sources.vendors import ads, crawls, plain, search_console, seo_tools, unread

FORMATS = (
    *pulled.FORMATS,
    *unread.FORMATS,
    *ads.FORMATS,
    *search_console.FORMATS,
    *seo_tools.FORMATS,
    *crawls.FORMATS,
    unread.BARE_LOG,
    plain.PLAIN,
)
_LIKELY_TYPES = {**dict.fromkeys(COUNTS, pl.Int64()), **dict.fromkeys(DECIMALS, pl.Float64()), "rate": pl.Null()}


@dataclass(frozen=True)
class _Header:
    grid: Grid
    row: int
    match: Match

    @property
    def is_sure(self) -> bool:
        return len(self.match.columns) > 2 or bool(self.match.format.signature)

    @property
    def score(self) -> tuple[int, ...]:
        """A single column is best not split at all, so that its keywords may hold commas."""
        match, widest = self.match, max(map(len, self.grid.top))
        return bool(match.format.signature), len(match.columns), len(match.header), -self.row, -widest


def recognise(name: str, grids: Iterable[Grid], meanings: Meanings) -> Part:
    """The unparsed rows of the grid whose header is best understood. The grids are ways to split one file."""
    grids = list(grids)
    headers = _candidates(name, grids, meanings.of(name, is_export=True))
    is_export = bool(headers) and _is_export(max(headers, key=lambda header: header.score).match)
    if meanings and not is_export:
        headers = _candidates(name, grids, meanings.of(name, is_export=False))
    if not headers:
        raise _unknown(name, max((row for grid in grids for row in grid.top[:10]), key=filled, default=[]))
    header = max(headers, key=lambda header: header.score)
    match = header.match
    if match.format.refusal:
        raise UnusableError(f"{name} is {match.format.name}.", match.format.refusal)
    fields = {field_of(column) for column in match.columns}
    for needed in match.format.needs:
        if needed not in fields and needed != match.format.repeats_by:
            raise InputError(
                f"{name} looks like {match.format.name}, but has no column for {needed}.",
                Remedy("export it with that column"),
                Remedy("name yours", "columns", {"Their header": needed}),
            )
    if match.format is plain.PLAIN and not plain.is_table(fields):
        raise _unknown(name, list(match.header))
    part = Part(name, match.format, _body(name, header))
    part.headers = {column: match.header[number] for column, number in match.columns.items()}
    part.titles = tuple(",".join(filter(None, row)) for row in header.grid.top[: header.row])
    part.read = header.row
    part.count("above the header", header.row)
    if isinstance(header.grid, TextGrid) and (short := header.grid.short_rows(header.row)):
        part.note(
            f"Rows with fewer cells than the header: {listed(short)}. "
            "Their last cells are taken to be empty. Check that none is missing a cell before those, or is cut short."
        )
    meanings.mark_seen(name, match.header, is_export=is_export)
    used = match.columns.values()
    if unused := [cell for at, cell in enumerate(match.header) if at not in used and cell.strip() not in ("", ORIGIN)]:
        use = Remedy("to use one, say what it means", "columns", {shown(unused[0]): "MEANING"})
        is_open = match.format in (plain.PLAIN, search_console.DATES)
        if match.format.tables != ():
            part.note(f"Columns not used: {listed(unused)}.", *[use] * is_open)
    return part


def _candidates(name: str, grids: list[Grid], meanings: Mapping[str, str]) -> list[_Header]:
    headers: list[_Header] = []
    for grid in sorted(grids, key=lambda grid: -max(map(filled, grid.top), default=0)):
        last_row = min((header.row for header in headers if header.is_sure), default=limits.TITLE_ROWS)
        headers += _headers(name, grid, meanings, last_row)
    return headers


def _is_export(match: Match) -> bool:
    """Whether it is a vendor's, with all that it needs."""
    needed = set(match.format.needs) - {match.format.repeats_by}
    return bool(match.format.signature) and not match.format.refusal and needed <= set(map(field_of, match.columns))


def _headers(name: str, grid: Grid, meanings: Mapping[str, str], last_row: int) -> Iterable[_Header]:
    """Rows that could be the header, down to the first that surely is."""
    widest_above = 0
    for number, row in enumerate(grid.top[: last_row + 1]):
        if match := match_header(row[: limits.COLUMNS], FORMATS, meanings):
            header = _Header(grid, number, match)
            # One or two known words make a header only if nothing above them looks like a table.
            if header.is_sure or widest_above < max(filled(row), 2) + len(match.columns) - 1:
                limits.require_within(name, len(row), limits.COLUMNS, "columns")
                yield header
            if header.is_sure:
                return
        widest_above = max(widest_above, filled(row))


def _body(name: str, header: _Header) -> pl.DataFrame:
    match = header.match
    keys = [header_key(cell) for cell in match.header if not match.format.first_of_twins]
    used = {header_key(match.header[number]): number for number in match.columns.values()}
    twins = {number: used[key] for number, key in enumerate(keys) if key in used and number not in used.values()}
    twins = {number: twin for number, twin in twins.items() if number not in match.columns.values()}
    # "Traffic (%)" is no second "Traffic".
    twins = {at: twin for at, twin in twins.items() if ("%" in match.header[at]) == ("%" in match.header[twin])}
    types = {number: _LIKELY_TYPES.get(field_of(column), pl.String()) for column, number in match.columns.items()}
    match = match if twins else replace(match, types=types)
    cells = header.grid.body(header.row, match, sorted({*match.columns.values(), *twins} or {0}))
    for number, twin in twins.items():
        if not cells[str(number)].equals(cells[str(twin)]):
            raise InputError(f"{name} has two columns named '{shown(match.header[twin])}'. Remove or rename one.")
    named = {column: pl.col(str(number)) for column, number in match.columns.items()}
    return cells.with_row_index("row", header.row + 2).select("row", **named)


def _unknown(name: str, header: list[str]) -> UnusableError:
    cells = [cell.strip() for cell in header if cell.strip()]
    if not cells:
        return UnusableError(f"{name} is empty. Export it again.")
    # What does not look like a header may be part of a service's response, and hold a key.
    if any(re.search("[{}]", cell) for cell in cells):
        cells = []
    cells = [cell for cell in cells if not re.search(r"""[:="]|\w{20}|\d\w*[a-zA-Z]\w*\d""", cell[:200])]
    unknown = next((cell for cell in cells if not match_header([cell], [plain.PLAIN], {})), "Their header")
    return UnusableError(
        f"{name} is not a known export, and has no keyword column."
        + (f" Its headers seem to be: {listed(cells)}." if cells else ""),
        Remedy("say which column holds keywords", "columns", {shown(unknown): "keyword"}),
        Remedy("give a bare list of keywords a first line that says 'keyword'"),
    )
