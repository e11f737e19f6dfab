"""The keywords of a counted log: which are sampled, and what is known of each."""

import hashlib
import os
from dataclasses import dataclass
from typing import Any

import polars as pl

from queryworth.checks import Check
from queryworth.data.tables import Data
from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.segments.characteristics import keyword_frame, keyword_rows
from queryworth.segments.log.database import Database
from queryworth.segments.log.files import open_tables, reading
from queryworth.segments.log.headers import Wanted, missing_column
from queryworth.segments.log.request import Request
from queryworth.sources.engines.database import identifier
from queryworth.sources.fields import FLAGS, header_key

_FILL_IN = "Give it for every keyword in the keyword table: an empty cell is unknown, not false."


def sample_of(keywords: pl.Series, size: int, seed: int) -> pl.Series:
    """A random sample of the different keywords, which does not depend on their order."""
    different = keywords.drop_nulls().unique().cast(pl.String)
    lots = pl.Series([hashlib.sha256(f"{seed}|{keyword}".encode()).digest() for keyword in different], dtype=pl.Binary)
    return different.gather(lots.arg_sort().head(size))


def is_among(keywords: pl.Series, wanted: pl.Series) -> pl.Series:
    """For an Enum of keywords, which need not hold all that are `wanted`."""
    return keywords.is_in(wanted.cast(keywords.dtype, strict=False).drop_nulls().implode())


@dataclass(frozen=True)
class KeywordTable:
    """`rows` has keyword, retailer, brand and the user's own covariates, with one row per keyword."""

    name: str
    header: tuple[str, ...]
    rows: pl.DataFrame
    checks: list[Check]


def read_keyword_table(given: Any, request: Request, encoding: str | None, database: Database) -> KeywordTable:
    name, first_row, own, wanted = "The keyword table", 1, request.keyword_covariates, request.wanted_of_keywords()
    if isinstance(given, str | os.PathLike):
        tables, _ = open_tables(given, wanted, encoding, database)
        if len(tables) != 1:
            raise InputError(f"{given} holds {len(tables)} tables. Give the keyword table as one file.")
        (table,) = tables
        if "keyword" not in table.fields:
            raise missing_column(table.name, table.header, "keyword")
        if table.damaged:
            raise InputError(f"{table.name}, row {table.damaged[0]} is damaged, or has more cells than the header.")
        name, first_row, header = table.name, table.first_row, table.header
        with reading(name):
            selected = ", ".join(f"{sql} AS {identifier(table.headers[field])}" for field, sql in table.fields.items())
            frame = database.query(f"SELECT {selected} FROM {table.scan()}")
    else:
        frame = keyword_frame([] if given is None else given)
        header = () if given is None else tuple(frame.columns)
    rows = keyword_rows(frame, (*FLAGS, *own), wanted, name, first_row).drop_nulls("keyword")
    for column in own:
        if rows[column].count() == 0:
            raise InputError(f"{name} has no values for the keyword covariate '{shown(column)}'. Give it that column.")
    for column in rows.columns[1:]:
        if (torn := rows.filter(pl.col(column).drop_nulls().n_unique().over("keyword") > 1)).height:
            raise InputError(f"{name} gives '{shown(torn['keyword'][0])}' two values of {column}. Keep one row for it.")
    rows = rows.group_by("keyword").agg(pl.all().drop_nulls().first())
    # A site's data has many columns that were never meant for this.
    checks = [] if given is None else _unused(name, () if isinstance(given, Data) else header, rows, wanted)
    return KeywordTable(name, header, rows, checks)


def _unused(name: str, header: tuple[str, ...], rows: pl.DataFrame, wanted: Wanted) -> list[Check]:
    """A word on a table that gives nothing, and on columns that are neither read nor ignored."""
    used, mapped = set(wanted.match(header).columns.values()), set(map(header_key, wanted.meanings))
    unused = [
        cell for n, cell in enumerate(header) if n not in used and cell.strip() and header_key(cell) not in mapped
    ]
    is_empty = not any(column.count() for column in rows.drop("keyword"))
    if not unused and not is_empty:
        return []
    findings = [f"{name} gives no brand, retailer or covariate, so it changes nothing."] * is_empty
    findings += [f"Columns of the keyword table that were not used: {listed(unused)}."] * bool(unused)
    remedies = [Remedy("give it a column named brand or retailer, of true and false")]
    if unused:
        remedies = [
            Remedy("if one marks brands or retailers, say so", "columns", {shown(unused[0]): "brand"}),
            Remedy("model one", "keyword_covariates"),
        ]
    is_whole = all(rows[flag].count() for flag in FLAGS)
    return [Check("keyword table", "pass" if is_whole else "review", " ".join(findings), remedies=tuple(remedies))]


def varying(rows: pl.DataFrame, names: tuple[str, ...]) -> tuple[tuple[str, ...], list[Check]]:
    """The covariates that differ between rows, and a word on those that do not or are partly unknown."""
    given = [name for name in names if name in rows.columns and rows[name].count()]
    used = tuple(name for name in given if rows[name].min() != rows[name].max())
    checks = []
    for name in given:
        unknown = rows[name].null_count()
        if name not in used:
            finding = f"{name} is the same wherever it is given, and was left out."
            checks.append(Check("covariates", "review" if unknown else "pass", finding, _FILL_IN))
        elif unknown:
            finding = f"{name} is unknown for {unknown:,} of {rows.height:,} keywords, which are taken to be average."
            checks.append(Check("covariates", "review", finding, _FILL_IN))
    return used, checks
