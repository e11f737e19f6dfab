"""Files of a log that repeat one another's searches, as a newer export does an older one's, where no id says so.

Equal rows prove nothing alone: many people search for the same thing and click once. But in files of different searches
a kind of row is about as often more frequent in one as equally frequent in both, while a file that repeats others has
next to no row more often than they do. Only the hours that the files share are compared, on a sample of kinds of row.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.checks import Check
from queryworth.errors import InputError
from queryworth.prose import counted, listed, short_names
from queryworth.remedies import Remedy
from queryworth.segments.log.database import Database
from queryworth.segments.log.files import Table, laid_out_alike
from queryworth.segments.log.parameters import Overlapping

Overlaps = Literal["set_aside", "keep"]

REPEATED = "searches that another file also has"
KEEP = Remedy("if they are different searches, keep them all", "overlaps", "keep")
_CLOCK, _UNIX = "':[0-9]{2}.*'", "'^([0-9]{7})[0-9.]{2,}$'"


@dataclass(frozen=True)
class Overlap:
    """The table at `number` repeats searches of others, and most of all those of `original`."""

    number: int
    original: int


def find_overlaps(tables: list[Table], database: Database) -> list[Overlap]:
    """Each file is set against the larger ones together."""
    if len(tables) < 2:
        return []
    sample, is_whole = _sample(tables, database)
    kinds, hours = (int(sample.select(pl.col(name).max()).item() or 0) + 1 for name in ("kind", "hour"))
    held, holder, is_covered = np.zeros(kinds), np.zeros(kinds, int), np.zeros(hours, bool)
    files = sorted(sample.partition_by("file"), key=lambda rows: (-rows["searches"].sum(), -rows["file"][0]))
    overlaps = []
    for rows in files:
        kind, hour, searches = (rows[name].to_numpy() for name in ("kind", "hour", "searches"))
        excess = (searches - held[kind])[is_covered[hour]]
        if _are_repeats(excess, is_whole and rows["has_clock"].any()):
            overlaps.append(Overlap(rows["file"][0], int(np.bincount(holder[kind[held[kind] > 0]]).argmax())))
            searches = np.maximum(searches - held[kind], 0)
        holder[kind[held[kind] == 0]] = rows["file"][0]
        held[kind] += searches
        is_covered[hour] = True
    if overlaps and "searches" in tables[0].fields:
        problem = f"{_described(overlaps, tables)} They are aggregated, so the repeats cannot be taken out."
        raise InputError(problem, Remedy("give each period once"), KEEP)
    return overlaps


def _are_repeats(excess: Floats, are_timed: bool) -> bool:
    """`excess` is how much more often a file has each of its kinds of row than the others do."""
    equal, more = np.count_nonzero(excess == 0), np.count_nonzero(excess > 0)
    bars = (*Overlapping.BARS, *[Overlapping.BAR_WITH_CLOCK] * are_timed)
    is_clear = any(equal >= max(fewest, share * len(excess)) for fewest, share in bars)
    return bool(is_clear and more <= Overlapping.CHANGED * equal)


def _sample(tables: list[Table], database: Database) -> tuple[pl.DataFrame, bool]:
    """file, kind, hour, has_clock and searches; and whether no kind was left out."""
    identities = _identities(tables)
    when = next((field for field in ("date", "time") if field in identities[0]), "")
    size = sum(table.path.stat().st_size for table in tables if table.path)
    one_in = min(size // Overlapping.SAMPLED_BYTES + 1, size if when else Overlapping.THINNEST_UNTIMED)

    def selected(table: Table, identity: dict[str, str]) -> str:
        weight = f"coalesce(TRY_CAST({table.fields['searches']} AS DOUBLE), 1)" if "searches" in table.fields else "1"
        return f"{_kind(identity)}, {identity.get(when, 'NULL')} AS time, {weight} AS n"

    # A mask, since DuckDB is slow to take a remainder.
    mask = 2 ** (one_in.bit_length() - 1) - 1
    sample = database.query(f"""
        SELECT file, kind, searches, coalesce(time LIKE '%:%' OR regexp_matches(time, {_UNIX}), false) AS has_clock,
            hash(regexp_replace(regexp_replace(time, {_CLOCK}, ''), {_UNIX}, '\\1')) AS hour
        FROM (
            SELECT file, kind, CAST(any_value(time) AS STRING) AS time, CAST(sum(n) AS DOUBLE) AS searches
            FROM ({" UNION ALL ".join(_numbered_scans(tables, list(map(selected, tables, identities))))})
            WHERE kind & {mask} = 0 GROUP BY file, kind
        )
    """)
    return sample.with_columns(pl.col("kind", "hour").rank("dense")), not mask


def define_once(
    tables: list[Table], selected: list[str], columns: list[str], overlaps: list[Overlap], database: Database
) -> int:
    """Define `log` with each kind of row as often as the file that has it most. Returns how many rows that spares.

    `selected` is the SQL of the `columns` in each table. The files that repeat no other count as one.
    """
    cell, kinds = ", ".join(columns), map(_kind, _identities(tables))
    rows = " UNION ALL ".join(_numbered_scans(tables, [", ".join(pair) for pair in zip(selected, kinds, strict=True)]))
    source = f"CASE WHEN file IN ({', '.join(str(overlap.number) for overlap in overlaps)}) THEN file END"
    by_source = f"SELECT {cell}, kind, count(*) AS n FROM ({rows}) GROUP BY {cell}, kind, {source}"
    by_kind = f"SELECT {cell}, max(n) AS once, sum(n) AS seen FROM ({by_source}) GROUP BY {cell}, kind"
    database.define("merged", by_kind, costly=True)
    database.define("log", f"SELECT {cell}, unnest(range(once)) FROM merged")
    return int(database.query("SELECT CAST(sum(seen - once) AS BIGINT) FROM merged").item())


def overlap_check(overlaps: list[Overlap], tables: list[Table], repeated: int) -> Check:
    finding = f"{_described(overlaps, tables)} Each was counted once, which left out {counted(repeated, 'row')}."
    return Check("overlapping files", "review", finding, remedies=(KEEP,))


def _described(overlaps: list[Overlap], tables: list[Table]) -> str:
    names = short_names({table.name for table in tables})
    pairs = [f"{names[tables[each.number].name]} and {names[tables[each.original].name]}" for each in overlaps]
    return f"These files hold some of the same searches: {listed(pairs, 200)}."


def _identities(tables: list[Table]) -> list[dict[str, str]]:
    """For each table, the SQL of the fields that tell one search from another: text, if the files' types differ."""
    identities: list[dict[str, str]] = [{} for _ in tables]
    for field in sorted(set.intersection(*(set(table.fields) for table in tables)) - {"searches"}):
        is_mixed = len({table.types[field] for table in tables}) > 1
        for table, identity in zip(tables, identities, strict=True):
            text = f"CAST({table.fields[field]} AS STRING)"
            if field in ("date", "time"):
                text = f"coalesce(CAST(TRY_CAST({text} AS TIMESTAMP) AS STRING), {text})"
            identity[field] = text if is_mixed else table.fields[field]
    return identities


def _kind(identity: dict[str, str]) -> str:
    return f"hash({', '.join(identity.values())}) AS kind"


def _numbered_scans(tables: list[Table], selected: list[str]) -> Iterator[str]:
    """Each table's columns, and its number as `file`."""
    for sql, scan, numbers in laid_out_alike(tables, selected):
        yield f"SELECT {numbers}[CAST(file_index AS INT) + 1] AS file, {sql} FROM {scan}"
