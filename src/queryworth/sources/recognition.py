"""Find the header row in a grid, and the format that it belongs to."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.sources import headings, limits
from queryworth.sources.blocks import is_commented, main_block
from queryworth.sources.delimited import TextGrid
from queryworth.sources.fields import COUNTS, DECIMALS, IGNORE, field_of, header_key
from queryworth.sources.files import UnusableError
from queryworth.sources.formats import Match, match_header
from queryworth.sources.grids import Grid, filled
from queryworth.sources.meanings import Meanings
from queryworth.sources.paid import with_typed_searches, without_paid_figures
from queryworth.sources.part import Part
from queryworth.sources.samples import Sample, is_number
from queryworth.sources.services import formats as pulled
from queryworth.sources.services.formats import ORIGIN
from queryworth.sources.unnamed import with_plain_figures
from queryworth.sources.vendors import (
    ads,
    analytics,
    bing,
    crawls,
    keyword_tools,
    plain,
    search_console,
    seo_tools,
    unread,
)
from queryworth.sources.vendors.crawl_shapes import crawl_in_english, inlinks_in_english
from queryworth.sources.vendors.search_console_shapes import figures_in_english, filters_in_english

FORMATS = (
    *pulled.FORMATS,
    *unread.FORMATS,
    *ads.FORMATS,
    *analytics.FORMATS,
    *search_console.FORMATS,
    *bing.FORMATS,
    *seo_tools.FORMATS,
    *keyword_tools.FORMATS,
    *crawls.FORMATS,
    unread.BARE_LOG,
    plain.PLAIN,
)
# Each gives the English headers of the columns that it knows by their values, or nothing for another kind of file.
_SHAPES = (
    figures_in_english,
    filters_in_english,
    inlinks_in_english,
    crawl_in_english,
    analytics.channels_in_english,
    keyword_tools.latest_ranks_in_english,
)
_LIKELY_TYPES = {**dict.fromkeys(COUNTS, pl.Int64()), **dict.fromkeys(DECIMALS, pl.Float64()), "rate": pl.Null()}


@dataclass(frozen=True)
class _Header:
    grid: Grid
    row: int
    match: Match
    # If not, `row` is the one above the table.
    is_written: bool = True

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
    try:
        header, is_export = _best_header(name, grids, meanings)
    except UnusableError:
        rows = (headings.with_names(row[: limits.COLUMNS]) for grid in grids for row in grid.top)
        meanings.pass_over(name, (cell for row in rows for cell in row))
        raise
    try:
        part = _understood(name, header, meanings.of(name, is_export=False))
    except InputError as error:
        # With no header it may be any file, which must not stop a folder from being read.
        raise error if header.is_written else UnusableError(error.problem, *error.remedies) from None
    cells = header.grid.top[header.row + (not header.is_written)]
    meanings.mark_seen(name, (*header.match.header, *cells), is_export=is_export)
    return part


def _understood(name: str, header: _Header, meanings: Mapping[str, str]) -> Part:
    named = header.match
    sample = Sample(named.header, partial(header.grid.below, header.row))
    match = with_typed_searches(with_plain_figures(name, named, sample, meanings), sample, meanings)
    match = without_paid_figures(name, match, meanings)
    fields = {field_of(column) for column in match.columns}
    for needed in match.format.needs:
        if needed not in fields and needed != match.format.repeats_by:
            raise InputError(
                f"{name} looks like {match.format.name}, but has no column for {needed}.",
                Remedy("export it with that column"),
                Remedy("name yours", "columns", {"Their header": needed}),
            )
    part = _part(name, replace(header, match=match))
    known = _plain_fields(named.header, {}) if named.english else {}
    part.told_by_values = tuple(
        column
        for column, at in match.columns.items()
        if column not in named.columns or (named.english and at not in known and named.english[at] != named.header[at])
    )
    _note_columns(part, match)
    return part


def _best_header(name: str, grids: list[Grid], meanings: Meanings) -> tuple[_Header, bool]:
    """And whether it is a vendor's, to which the meanings that name no file do not apply."""
    headers = _candidates(name, grids, meanings.of(name, is_export=True))
    is_export = bool(headers) and _is_export(max(headers, key=lambda header: header.score).match)
    own = meanings.of(name, is_export=False)
    if meanings and not is_export:
        headers = _candidates(name, grids, own)
    best = max(headers, key=lambda header: header.score, default=None)
    if best and best.match.format.refusal:
        raise UnusableError(f"{name} is {best.match.format.name}.", best.match.format.refusal)
    if best and best.match.format is plain.PLAIN and not plain.is_table(set(best.match.columns)):
        best = None
    for grid in () if best else grids:
        headings.require_early_header(name, grid, FORMATS)
    if (not best or _may_be_a_row(best, own)) and (bare := headings.bare_list(grid := headings.widest(grids), own)):
        return _Header(grid, *bare, is_written=False), False
    if not best:
        raise headings.refusal(name, grids)
    return best, is_export


def _may_be_a_row(header: _Header, meanings: Mapping[str, str]) -> bool:
    """A list with no header may hold the keyword "query", and its user may have taken its first row for a header."""
    match, above = header.match, ["".join(row).strip() for row in header.grid.top[: header.row]]
    if match.format.signature:
        return False
    is_numbered = len(match.header) == 1 and header_key(headings.column_name(0)) in meanings
    if is_numbered or all(header_key(match.header[number]) in meanings for number in match.columns.values()):
        return True
    # Titles open with a capital or a sign, or stand apart.
    return len(match.columns) == 1 and bool(above) and all(line[:1].islower() for line in above)


def _part(name: str, header: _Header) -> Part:
    match, titles = header.match, header.grid.top[: max(header.row, 0)]
    if is_commented(titles):
        block, skipped = main_block(name, header.grid, header.row)
        rows = _body(name, _Header(block.grid(name), 0, match)).with_columns(pl.col("row") + block.first)
        part = Part(name, match.format, rows, titles=tuple(block.titles))
    else:
        part = Part(name, match.format, _body(name, header))
        part.titles = tuple(",".join(filter(None, row)) for row in titles)
        skipped = Counter({"above the header": header.row + (not header.is_written)})
        if isinstance(header.grid, TextGrid):
            part.short_rows = header.grid.short_rows(header.row, match.header)
    part.headers = {column: match.header[number] for column, number in match.columns.items()}
    part.read = skipped.total()
    for reason, count in skipped.items():
        part.count(reason, count)
    part.has_header = header.is_written
    return part


def _note_columns(part: Part, match: Match) -> None:
    if not part.has_header:
        part.note("It has no header, so its first line is read as a row like the others.")
    told = {part.headers[column]: field_of(column) for column in part.told_by_values if column != "rate"}
    if told and match.format.tables != ():
        meanings = ", ".join(f"'{shown(header)}' as {meaning.replace('_', ' ')}" for header, meaning in told.items())
        change = Remedy("if one means something else, say so", "columns", {shown(next(iter(told))): IGNORE})
        part.note(f"Columns read by what they hold: {meanings}.", change)
    used = match.columns.values()
    if unused := [cell for at, cell in enumerate(match.header) if at not in used and cell.strip() not in ("", ORIGIN)]:
        use = Remedy("to use one, say what it means", "columns", {shown(unused[0]): "MEANING"})
        is_open = match.format.tables is None or match.format is search_console.DATES
        if match.format.tables != ():
            part.note(f"Columns not used: {listed(unused)}.", *[use] * is_open)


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
        cells = headings.with_names(row[: limits.COLUMNS], meanings)
        match = match_header(cells, FORMATS, meanings) if filled(row) else None
        is_open = not match or not match.format.signature or match.format.tables is None
        if is_open and filled(row) > max(widest_above, 1):
            sample = Sample(cells, partial(grid.below, number), _plain_fields(cells, meanings))
            match = _by_shape(sample, meanings) or match
        if match:
            header = _Header(grid, number, match)
            # One or two known words make a header only if nothing above them looks like a table.
            if header.is_sure or widest_above < max(filled(row), 2) + len(match.columns) - 1:
                limits.require_within(name, len(row), limits.COLUMNS, "columns")
                yield header
            if header.is_sure:
                return
        widest_above = max(widest_above, filled(row))


def _plain_fields(header: Sequence[str], meanings: Mapping[str, str]) -> dict[int, str]:
    match = match_header(header, [plain.PLAIN], meanings)
    return {number: field for field, number in match.columns.items()} if match else {}


def _by_shape(sample: Sample, meanings: Mapping[str, str]) -> Match | None:
    """The format that the values show, unless a header that is understood says otherwise."""
    if any(map(is_number, sample.header)) and "keyword" not in sample.known.values():
        return None
    for names in filter(None, (shape(sample) for shape in _SHAPES)):
        names = {at: name for at, name in names.items() if meanings.get(header_key(sample.header[at])) != IGNORE}
        english = [names.get(at, cell) for at, cell in enumerate(sample.header)]
        meant = _plain_fields(english, {})
        agrees = all(meant.get(at, field) == field for at, field in sample.known.items() if at in names)
        if agrees and (match := match_header(english, FORMATS, meanings)):
            return replace(match, header=tuple(sample.header), english=tuple(english))
    return None


def _body(name: str, header: _Header) -> pl.DataFrame:
    match = header.match
    read_as = match.english or match.header
    keys = [header_key(cell) for cell in read_as if not match.format.first_of_twins]
    used = {key: number for number in match.columns.values() if (key := header_key(read_as[number]))}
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
