"""The keywords of a counted log: which are sampled, and what is known of each."""

import hashlib
import os
from typing import Any

import polars as pl

from queryworth.checks import Check
from queryworth.errors import InputError
from queryworth.prose import shown
from queryworth.segments.characteristics import keyword_rows
from queryworth.segments.log.database import Database, identifier
from queryworth.segments.log.files import open_tables, reading
from queryworth.segments.log.headers import KEYWORD_TABLE, Wanted
from queryworth.sources.fields import FLAGS

_FILL_IN = "Give it for every keyword in the keyword table: an empty cell is unknown, not false."


def sample_of(keywords: pl.Series, size: int, seed: int) -> pl.Series:
    """A random sample of the different keywords, which does not depend on their order."""
    different = keywords.drop_nulls().unique().cast(pl.String)
    lots = pl.Series([hashlib.sha256(f"{seed}|{keyword}".encode()).digest() for keyword in different], dtype=pl.Binary)
    return different.gather(lots.arg_sort().head(size))


def is_among(keywords: pl.Series, wanted: pl.Series) -> pl.Series:
    """For an Enum of keywords, which need not hold all that are `wanted`."""
    return keywords.is_in(wanted.cast(keywords.dtype, strict=False).drop_nulls().implode())


def read_keyword_table(given: Any, own: tuple[str, ...], encoding: str | None, database: Database) -> pl.DataFrame:
    """keyword, retailer, brand and the user's `own` covariates, with one row per keyword."""
    name, first_row = "The keyword table", 1
    if isinstance(given, str | os.PathLike):
        tables, _ = open_tables(given, Wanted(KEYWORD_TABLE, {column: column for column in own}), encoding, database)
        if len(tables) != 1:
            raise InputError(f"{given} holds {len(tables)} tables. Give the keyword table as one file.")
        (table,) = tables
        if "keyword" not in table.fields:
            raise InputError(f"{table.name} needs a column named 'keyword'.")
        name, first_row = table.name, table.first_row
        with reading(name):
            selected = ", ".join(f"{sql} AS {identifier(field)}" for field, sql in table.fields.items())
            given = database.query(f"SELECT {selected} FROM {table.scan()}")
    rows = keyword_rows([] if given is None else given, (*FLAGS, *own), name, first_row).drop_nulls("keyword")
    for column in own:
        if rows[column].count() == 0:
            raise InputError(f"{name} has no values for the keyword covariate '{shown(column)}'. Give it that column.")
    for column in rows.columns[1:]:
        if (torn := rows.filter(pl.col(column).drop_nulls().n_unique().over("keyword") > 1)).height:
            raise InputError(f"{name} gives '{shown(torn['keyword'][0])}' two values of {column}. Keep one row for it.")
    return rows.group_by("keyword").agg(pl.all().drop_nulls().first())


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
