"""Tables whose header is not understood, has gaps, or is not there: what to call their columns, and what to advise."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from statistics import median_high

from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.sources import limits, parameters
from queryworth.sources.fields import header_key
from queryworth.sources.files import UnusableError
from queryworth.sources.formats import Format, Match, match_header
from queryworth.sources.grids import NO_HEADER, Grid, filled
from queryworth.sources.samples import Sample, is_address, is_date, is_number, is_url, is_words, mostly
from queryworth.sources.vendors.plain import PLAIN, is_table

Rows = list[list[str]]
# Sentences, headings, code and settings.
_NO_KEYWORD = r"[.!:;,]$|[:=] |^[#*>=<\[-]|[{}<>=`\t]|\w{40}"


def column_name(number: int) -> str:
    """For a column with no header."""
    return f"column {number + 1}"


def with_names(row: Sequence[str], meanings: Mapping[str, str] | None = None) -> list[str]:
    """A header with names in its gaps: all of them, or those that the user has given a meaning."""
    names = (cell if cell.strip() else column_name(number) for number, cell in enumerate(row))
    return [
        name if meanings is None or header_key(name) in meanings else cell
        for name, cell in zip(names, row, strict=True)
    ]


def usual_width(rows: Rows) -> int:
    return median_high([count for row in rows if (count := filled(row)) and not _is_comment(row)] or [0])


def _is_comment(row: list[str]) -> bool:
    return filled(row) == 1 and bool(re.match(r"#(?:[\s-]|$)", "".join(row)))


def table_in(rows: Rows) -> tuple[int, list[str]]:
    """The row of the header, and its cells. A table that opens with figures has none, and its cells are empty."""
    # Title rows hold fewer cells than the table does.
    width = usual_width(rows)
    start = next((number for number, row in enumerate(rows) if filled(row) >= width > 0 and not _is_comment(row)), None)
    if start is None:
        return NO_HEADER, []
    first, above = rows[start][: limits.COLUMNS], rows[start - 1][: limits.COLUMNS] if start else []
    if all(is_words(cell.strip()) or is_date(cell.strip()) for cell in first):
        return start, first
    if (
        len(above) == len(first)
        and filled(above[1:]) == filled(above) == width - 1 > 0
        and not any(map(is_number, above))
    ):
        return start - 1, above
    following = next((row for row in rows[start + 1 :] if filled(row)), first)
    pairs = [(cell.strip(), other.strip()) for cell, other in zip(first, following, strict=False)]
    is_like_next = any(all(map(kind, pair)) for pair in pairs for kind in (is_number, is_url))
    return (start - 1, [""] * len(first)) if is_like_next else (start, first)


def widest(grids: Sequence[Grid]) -> Grid:
    """The split of a file that looks most like a table. Commas in only some lines of a list do not make it one."""

    def regular_width(grid: Grid) -> tuple[int, int]:
        lengths = [len(row) for row in grid.top if filled(row) and not _is_comment(row)]
        width = usual_width(grid.top)
        return (width if 2 * sum(length > 1 for length in lengths) > len(lengths) else 1), -max(lengths, default=0)

    return max(grids, key=regular_width)


def bare_list(grid: Grid, meanings: Mapping[str, str]) -> tuple[int, Match] | None:
    """For a table with no header: the row above it, and the columns that the user names or that hold keywords."""
    row, header = table_in(grid.top)
    if not (header and grid.has_titles) or (filled(header) and usual_width(grid.top) > 1):
        return None
    # A title has a capital, and stands apart.
    has_title = "".join(header) != "".join(header).lower() and [
        bool(filled(line)) for line in grid.top[row + 1 : row + 4]
    ] == [False, True, True]
    row += 1 if has_title else -bool(filled(header))
    sample = Sample([""] * len(header), partial(grid.below, row))
    names = [column_name(number) if sample.cells(number) else "" for number in range(len(header))]
    # A column may be named by its first cell.
    first = grid.top[row + 1]
    said = [cell if header_key(cell) in meanings else name for name, cell in zip(names, first, strict=False)]
    columns = match.columns if (match := match_header(said, [PLAIN], meanings)) else {}
    unnamed = [number for number, name in enumerate(said) if header_key(name) not in meanings]
    lists = [number for number in unnamed if sample.holds(number, _may_be_keyword)]
    if len(lists) == 1 and not columns.keys() & {"keyword", "url", "domain"}:
        columns["keyword"] = lists[0]
    if not is_table(set(columns)) or ("keyword" in columns and _is_header(sample, columns["keyword"], meanings)):
        return None
    return row, Match(PLAIN, tuple(names), columns)


def _may_be_keyword(cell: str) -> bool:
    is_short = len(cell.split()) <= parameters.KEYWORD_WORDS
    return is_short and is_words(cell) and bool(re.search(r"\w", cell)) and not re.search(_NO_KEYWORD, cell)


def _is_header(sample: Sample, column: int, meanings: Mapping[str, str]) -> bool:
    """Whether a list's first cell is a header, though an unknown one, and not its first keyword."""
    if header_key(column_name(column)) in meanings:
        return False
    first, *others = sample.cells(column) or [""]
    if header_key(first) in meanings:
        return not (first.islower() and (" " in first or len(sample.header) > 1))
    if not others:
        return not (first.islower() and " " in first and len(sample.header) == 1)
    return " " not in first and first != first.lower() and all(cell == cell.lower() for cell in others)


def refusal(name: str, grids: Sequence[Grid]) -> UnusableError:
    """Why nothing could be made of a file, and what to do."""
    grid = widest(grids)
    row, header = table_in(grid.top)
    if not header:
        return UnusableError(f"{name} is empty. Export it again.")
    sample, names = Sample(header, partial(grid.below, row)), with_names(header)
    # What does not look like a header may be part of a service's response, and hold a key.
    safe = [
        number
        for number, cell in enumerate(names)
        if not re.search(r"""[:="]|\w{20}|\d\w*[a-zA-Z]\w*\d""", cell[:200])
        and (header[number].strip() or sample.cells(number))
    ] * (not re.search("[{}]", "".join(header)))
    headers = f" Its headers seem to be: {listed([names[number].strip() for number in safe])}." * bool(safe)
    if not sample.rows:
        return UnusableError(f"{name} is not a known export, and has no rows below its first.{headers}")
    unknown = [number for number in safe if not match_header([names[number]], [PLAIN], {})]
    texts = [number for number in unknown if mostly([_may_be_keyword(cell) for cell in sample.cells(number)], 0.5)]
    problem = f"{name} is not a known export, and has no keyword column.{headers * bool(filled(header))}"
    if not texts:
        return UnusableError(problem, Remedy("export it with its keywords"), *_for_pages(sample, names, unknown))
    # Of several columns of words, the keywords repeat least.
    likeliest = names[max(texts, key=lambda number: len(set(sample.cells(number))))].strip()
    remedies = [Remedy("say which column holds keywords", "columns", {shown(likeliest): "keyword"})]
    if len(header) == 1:
        remedies.append(Remedy("if its first line is a keyword too, say so", "columns", {column_name(0): "keyword"}))
    return UnusableError(problem, *remedies, *_for_pages(sample, names, unknown))


def _for_pages(sample: Sample, names: list[str], unknown: list[int]) -> list[Remedy]:
    """A table of addresses is read once they, and one of their figures, have a meaning."""
    addresses = [number for number in range(len(names)) if sample.holds(number, is_address)]
    figures = [number for number in unknown if sample.holds(number, is_number)]
    if not (addresses and figures):
        return []
    meanings = {shown(names[addresses[0]].strip()): "url"} if addresses[0] in unknown else {}
    action = "if it lists the site's pages, say what its columns mean"
    return [Remedy(action, "columns", meanings | {shown(names[figures[0]].strip()): "MEANING"})]


def require_early_header(name: str, grid: Grid, formats: Sequence[Format]) -> None:
    """Refuse a file whose header is known, but below the limit of title rows."""
    rows: Rows = []
    with suppress(InputError):
        rows.extend(islice(grid.rows(), parameters.ROWS_TO_FIND_A_LATE_HEADER))
    widest_above = 0
    for number, row in enumerate(rows):
        if number > limits.TITLE_ROWS and filled(row) > widest_above:
            match = match_header(row[: limits.COLUMNS], formats, {})
            if match and (match.format.signature or len(match.columns) > 1 or not widest_above):
                raise UnusableError(
                    f"{name} has its header in row {number + 1:,}, past the limit of {limits.TITLE_ROWS} title rows. "
                    "Delete the rows above it."
                )
        widest_above = max(widest_above, filled(row))
