"""The lines of a text file that are not whole rows, and the numbers that an editor gives to those that are.

DuckDB passes over blank and damaged lines, so its count of rows is not the user's. All this runs only on a bad log.
"""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, count, filterfalse, islice
from pathlib import Path

import polars as pl

from queryworth.segments.log.database import Database
from queryworth.sources.engines.database import literal, scan_of

# With more, it is the file that is wrong and not some of its rows.
MOST_DAMAGED = 1_000_000
_TOP_LINES = 60
_AS_LINES = ", auto_detect = false, header = false, columns = {'line': 'VARCHAR'}, delim = '', quote = '', escape = ''"
_IS_FILLED = r"regexp_matches(line, '\S')"
_IS_RECORD = r"(regexp_matches(line, '^\s*\{') AND json_valid(line))"


@dataclass(frozen=True)
class Text:
    """A file as it lies. `options` tell DuckDB its compression. JSON Lines has no `separator`."""

    path: Path
    options: str = ""
    separator: str | None = None

    @property
    def lines(self) -> str:
        """A FROM clause with a row for each line, blank or not."""
        return scan_of("read_csv", [self.path], f"{self.options}{_AS_LINES}, strict_mode = false")


def ragged_rows(path: Path, options: str, database: Database) -> list[int]:
    """The rows of a CSV file with more or fewer cells than its header. Empty if it has a worse fault than those."""
    # On a cursor of its own, whose table of rejects starts empty.
    with database.connection.cursor() as cursor:
        scan = scan_of("read_csv", [path], f"{options}, store_rejects = true, rejects_limit = {MOST_DAMAGED}")
        cursor.sql(f"SELECT count(COLUMNS(*)) FROM {scan}").fetchall()
        rejects = pl.DataFrame(cursor.sql("SELECT line, CAST(error_type AS STRING) AS fault FROM reject_errors"))
    is_ragged = rejects["fault"].is_in(["MISSING COLUMNS", "TOO MANY COLUMNS"])
    return rejects["line"].unique().sort().to_list() if is_ragged.all() and rejects.height < MOST_DAMAGED else []


def broken_records(text: Text, database: Database) -> list[int]:
    """The lines of a JSON file that hold no whole record. Empty if most do not, as in JSON that is not JSON Lines."""
    numbered = f"SELECT row_number() OVER () AS number, line FROM {text.lines}"
    broken = database.query(f"""
        SELECT number FROM ({numbered}) WHERE {_IS_FILLED} AND NOT {_IS_RECORD} ORDER BY number LIMIT {MOST_DAMAGED}
    """)["number"]
    whole = database.query(f"SELECT count(*) FROM {text.lines} WHERE {_IS_RECORD}").item()
    return broken.to_list() if len(broken) <= whole and len(broken) < MOST_DAMAGED else []


def whole_records(text: Text, database: Database) -> Path:
    """A copy of a JSON Lines file without its broken records."""
    path = database.scratch_file()
    database.connection.execute(f"""
        COPY (FROM {text.lines} WHERE {_IS_RECORD}) TO {literal(path)} (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')
    """)
    return path


def row_numbers(text: Text, first: int, damaged: Iterable[int], places: Sequence[int], database: Database) -> list[int]:
    """The numbers of the rows that DuckDB reads at `places`, which count from 1 and rise. The first is `first`."""
    batches = database.stream(f"SELECT coalesce(line, '') FROM {text.lines}")
    lines = chain.from_iterable(batch.to_list() for batch in batches)
    top = list(islice(lines, _TOP_LINES))
    rows: Iterator[object]
    if text.separator:
        rows = csv.reader(chain(top, lines), delimiter=text.separator)
    elif "".join(top).lstrip().startswith("[") or not any(
        line.rstrip().endswith("}") and line[0] == "{" for line in top
    ):
        # Its records are not its lines.
        return list(places)
    else:
        rows = map(str.strip, chain(top, lines))
    read = filterfalse(set(damaged).__contains__, compress(count(first), islice(rows, first - 1, None)))
    gaps = (place - before - 1 for before, place in zip([0, *places], places, strict=False))
    try:
        return [next(islice(read, gap, None), place) for gap, place in zip(gaps, places, strict=True)]
    except csv.Error:
        # A cell longer than Python reads.
        return [place + first - 1 for place in places]
