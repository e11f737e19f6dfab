"""Rows of a log that cannot be read: how many there are, why, and where."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import polars as pl

from queryworth.errors import InputError
from queryworth.prose import counted, shown
from queryworth.remedies import Remedy
from queryworth.segments.log.damage import row_numbers
from queryworth.segments.log.database import Database, literal
from queryworth.segments.log.files import Table, name_of
from queryworth.segments.log.searches import IS_QUERY, columns_of, is_events, time_field
from queryworth.segments.log.values import Fault
from queryworth.sources.fields import IGNORE

BadRows = Literal["refuse", "set_aside"]

NAMED_ROWS = 5
TOTALS = ("total", "totals", "total:", "grand total", "sum")
_OPTIONAL = ("sponsored_clicks", "sponsored_shown", "weekend", "day")


@dataclass(frozen=True)
class BadValues:
    """The `rows` whose `field` has a fault, and that have none of an earlier one's."""

    field: str
    fault: Fault
    rows: int


@dataclass(frozen=True)
class _Cause:
    rows: int
    what: str
    advice: str
    places: list[tuple[Table, int]]
    example: str | None = None


def bad_row_counts(bad: list[BadValues], tables: list[Table]) -> Iterator[tuple[str, int]]:
    """Each cause as a reason for setting rows aside, and how many those are."""
    for cause in (*_damaged(tables), *(_cause(values, tables, []) for values in bad)):
        yield f"bad rows with {cause.what}", cause.rows


def refusal(bad: list[BadValues], tables: list[Table], has_totals: bool, database: Database) -> InputError:
    """Counts the bad rows by cause, and names the first few of each."""
    found = _first_rows(bad, tables, has_totals, database)
    causes = [*_damaged(tables), *(_cause(values, tables, own) for values, own in zip(bad, found, strict=True))]
    with_places = list({id(table): table for cause in causes for table, _ in cause.places}.values())
    # Only where every bad row was met is it known that the other files have none.
    is_one_file = len(tables) == 1 or (len(with_places) == 1 and all(len(c.places) == c.rows for c in causes))
    total = sum(cause.rows for cause in causes)
    name = name_of(with_places if is_one_file and with_places else tables)
    opening = f"{name} has {counted(total, 'bad row')}"
    sentences = [f"{opening}."] * (len(causes) > 1)
    for cause in causes:
        start = f"{cause.rows:,} {'has' if cause.rows == 1 else 'have'}" if len(causes) > 1 else f"{opening}, with"
        example = f", {'such as ' * (cause.rows > 1)}'{shown(cause.example)}'" * bool(cause.example)
        sentences += [f"{start} {cause.what}{example}{_where(cause, is_one_file)}.", cause.advice]
    remedies = [Remedy(f"correct the {'row' if total == 1 else 'rows'}")]
    if not any(values.fault.is_of_column for values in bad):
        remedies.append(Remedy("set bad rows aside", "bad_rows", "set_aside"))
    for header in dict.fromkeys(_header(values.field, tables) for values in bad if values.field in _OPTIONAL):
        remedies.append(Remedy(f"ignore the column '{shown(header)}'", "columns", {header: IGNORE}))
    return InputError(" ".join(filter(None, sentences)), *remedies)


def _where(cause: _Cause, is_one_file: bool) -> str:
    """Nothing for a Spark frame, whose rows have no numbers."""
    parts = []
    for name, places in groupby(cause.places, key=lambda place: place[0].name):
        numbers = [str(number) for _, number in places]
        parts.append(f"{'' if is_one_file else f'{name}, '}row{'s' * (len(numbers) > 1)} {', '.join(numbers)}")
    rest = cause.rows - len(cause.places)
    return f" ({'; '.join(parts)}{f' and {rest:,} more' * (rest > 0)})" if parts else ""


def _damaged(tables: list[Table]) -> Iterator[_Cause]:
    kinds = {
        True: ("a broken JSON record", ""),
        False: ("more or fewer cells than the header", "Put quotes around any text or number that holds a separator."),
    }
    for is_json, (what, advice) in kinds.items():
        own = [table for table in tables if table.damaged and (table.reader == "read_json") == is_json]
        if own:
            places = [(table, number) for table in own for number in table.damaged[:NAMED_ROWS]]
            yield _Cause(sum(len(table.damaged) for table in own), what, advice, places[:NAMED_ROWS])


def _cause(values: BadValues, tables: list[Table], found: list[tuple[Table, int, str | None]]) -> _Cause:
    fault, header = values.fault, shown(_header(values.field, [table for table, *_ in found] or tables))
    places = [(table, number) for table, number, _ in found]
    if fault.is_missing:
        return _Cause(values.rows, f"no value for '{header}'", fault.advice, places)
    example = found[0][2] if found else fault.cells.cast(pl.String)[0]
    return _Cause(values.rows, f"a value for '{header}' that {fault.what}", fault.advice, places, example)


def _header(field: str, tables: list[Table]) -> str:
    """A weekend or a day may have been worked out from the time."""
    when = field in ("weekend", "day")
    headers = (
        table.paths.get(name, table.headers[name])
        for table in tables
        for name in (field, when and time_field(table))
        if name and name in table.headers
    )
    return next(filter(None, headers), field)


def _first_rows(
    bad: list[BadValues], tables: list[Table], has_totals: bool, database: Database
) -> list[list[tuple[Table, int, str | None]]]:
    """For each cause, its first few rows, with the cell as it is written."""
    found: list[list[tuple[Table, int, str | None]]] = [[] for _ in bad]
    tests = [_holds(f"cell_{n}", values, database) for n, values in enumerate(bad)]
    for table in tables:
        if all(len(own) >= min(values.rows, NAMED_ROWS) for values, own in zip(bad, found, strict=True)):
            break
        columns = columns_of(table)
        own = [n for n, values in enumerate(bad) if values.field in columns]
        if not table.path or "keyword" not in columns or not own:
            continue
        chosen = {name: columns.get(name, "NULL") for name in ("keyword", "organic_clicks", "weekend", "action")}
        chosen |= {f"cell_{n}": columns.get(values.field, "NULL") for n, values in enumerate(bad)}
        selected = ", ".join(f"{sql} AS {name}" for name, sql in chosen.items())
        cases = " ".join(
            f"WHEN {tests[n]} THEN {{'cause': {n}, 'cell': CAST(cell_{n} AS STRING), 'place': place}}" for n in own
        )
        header = literal(table.headers.get("organic_clicks", "").strip())
        is_search = IS_QUERY if is_events(table) else f"trim(CAST(organic_clicks AS STRING)) IS DISTINCT FROM {header}"
        is_search += f" AND lower(trim(keyword)) NOT IN {TOTALS}" * has_totals
        rows = database.connection.sql(f"""
            SELECT unnest(min_by(fault, fault.place, {NAMED_ROWS}), recursive := true) FROM (
                SELECT CASE {cases} END AS fault
                FROM (SELECT row_number() OVER () AS place, {selected} FROM {table.scan()})
                WHERE trim(keyword) <> '' AND {is_search}
            ) WHERE fault IS NOT NULL GROUP BY fault.cause
        """).fetchall()
        rows.sort(key=lambda row: row[2])
        for (cause, cell, _), number in zip(rows, _numbers(table, [row[2] for row in rows], database), strict=True):
            found[cause].append((table, number, cell))
    return [own[: min(values.rows, NAMED_ROWS)] for values, own in zip(bad, found, strict=True)]


def _holds(cell: str, values: BadValues, database: Database) -> str:
    """The SQL of whether a `cell` is one of those at fault."""
    wrong = values.fault.cells
    listed = f"FROM read_parquet({literal(database.park(wrong.drop_nulls().to_frame('wrong')))})"
    kind = "DOUBLE" if wrong.dtype.is_numeric() else "STRING"
    empty = f"{cell} IS NULL AND {wrong.has_nulls()}" + " AND weekend IS NULL" * (values.field == "day")
    return f"(TRY_CAST({cell} AS {kind}) IN (SELECT CAST(wrong AS {kind}) {listed}) OR {empty})"


def _numbers(table: Table, places: list[int], database: Database) -> list[int]:
    if table.text and places:
        return row_numbers(table.text, table.first_row, table.damaged, places, database)
    numbers = [place + table.first_row - 1 for place in places]
    for damaged in table.damaged:
        numbers = [number + (number >= damaged) for number in numbers]
    return numbers
