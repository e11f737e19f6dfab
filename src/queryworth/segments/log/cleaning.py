"""From the query's rows, as the files wrote them, to checked cells."""

from collections import Counter
from functools import partial
from typing import NoReturn

import polars as pl

from queryworth.data.tables import normal_keywords
from queryworth.errors import InputError
from queryworth.prose import shown
from queryworth.segments.counts import CLICKS
from queryworth.segments.log.database import Database, literal
from queryworth.segments.log.files import Table
from queryworth.segments.log.keywords import is_among
from queryworth.segments.log.searches import Log, columns_of, is_events, time_field
from queryworth.segments.log.values import Kind, understood

MOST_SEARCHES, MOST_SHOWN = 10**12, 1_000
ROBOTS = "searches with more clicks than a person makes"
_KINDS: dict[str, Kind] = dict.fromkeys(("organic_clicks", "sponsored_clicks", "sponsored_shown", "searches"), "count")
_KINDS |= {"weekend": "flag", "day": "day"}


def clean_cells(rows: pl.DataFrame, log: Log, max_clicks: int, database: Database) -> tuple[pl.DataFrame, Counter[str]]:
    """keyword (an Enum), the counts, the search covariates, `logged` and `kept` searches; and what was set aside."""
    set_aside = Counter(log.set_aside)

    def drop(reason: str, unwanted: pl.Expr, counted: str = "seen") -> pl.DataFrame:
        dropped = rows.select(unwanted.fill_null(False)).to_series()
        if not dropped.any():
            return rows
        set_aside[reason] += int(rows[counted].filter(dropped).sum())
        return rows.filter(~dropped)

    set_aside["rows above the header"] = sum(max(table.first_row - 2, 0) for table in log.tables)
    rows = rows.with_columns(_numbered(rows["keyword"]))
    clicks_as_written = pl.col("organic_clicks").str.strip_chars()
    is_text = rows["organic_clicks"].dtype == pl.String
    no_clicks = clicks_as_written.fill_null("") == "" if is_text else pl.col("organic_clicks").is_null()
    rows = drop("empty rows", pl.col("keyword").is_null() & no_clicks)
    rows = drop("rows with no keyword", pl.col("keyword").is_null())
    if is_text:
        headers = [table.headers.get("organic_clicks", "").strip() for table in log.tables]
        rows = drop("repeats of the header", clicks_as_written.is_in(headers))
    rows = drop("rows of totals", _is_total(rows))
    set_aside["repeats of a search"] = int((rows["seen"] - rows["logged"]).sum())

    def read(field: str, required: bool = True) -> pl.Series:
        return understood(
            rows[field], _KINDS.get(field, "number"), partial(_refuse, log, database, field), required=required
        )

    if "day" in log.values:
        # The query knew the weekend wherever the day was typed or written as ISO 8601.
        if rows["weekend"].has_nulls():
            written = rows["day"].set(rows["weekend"].is_not_null(), "2000-01-01")
            days = understood(written, "day", partial(_refuse, log, database, "day"))
            rows = rows.with_columns(read("weekend", required=False).fill_null(days.dt.weekday() >= 6))
        rows = rows.drop("day")
    rows = rows.with_columns(read(field) for field in log.values if field not in ("keyword", "day"))
    if "searches" in log.values:
        if (rows["searches"] * rows["logged"]).sum() > MOST_SEARCHES:
            raise InputError(
                f"The column of searches adds up to more than {MOST_SEARCHES:,}. Check that it is a count."
            )
        rows = rows.with_columns(pl.col("logged", "kept") * pl.col("searches").cast(pl.Int64)).drop("searches")
    if "sponsored_shown" in log.values and (crowded := rows["sponsored_shown"] > MOST_SHOWN).any():
        _refuse(
            log, database, "sponsored_shown", rows["sponsored_shown"].filter(crowded), "is more ads than a page shows."
        )
    if "sponsored_clicks" not in log.values:
        rows = rows.with_columns(sponsored_clicks=0)
    rows = drop(ROBOTS, max_clicks < CLICKS, "logged")
    return rows.drop("seen").cast({pl.selectors.ends_with("_clicks", "_shown"): pl.Int64}), set_aside


def _numbered(keywords: pl.Series) -> pl.Series:
    """Each keyword in its one spelling, as a sorted Enum. Text is looked at once: a long tail has millions of cells."""
    categories = pl.Categories.random()
    written = keywords.cast(pl.Categorical(categories))
    normal = normal_keywords(categories.to_series()).replace("", None)
    return normal.cast(pl.Enum(normal.drop_nulls().unique().sort())).gather(written.to_physical()).alias("keyword")


def _is_total(rows: pl.DataFrame) -> pl.Expr:
    """A row called "total" is a search unless its clicks are those of all the others."""
    clicks = pl.col("organic_clicks").cast(pl.String).str.replace_all(r"[\s,.]", "").cast(pl.Float64, strict=False)
    is_named = is_among(rows["keyword"], pl.Series(["total", "totals", "total:", "grand total", "sum"]))
    if not is_named.any():
        return pl.lit(False)
    return pl.lit(is_named) & (pl.col("seen") == 1) & (clicks > 1) & (2 * clicks == (clicks * pl.col("seen")).sum())


def _refuse(log: Log, database: Database, field: str, wrong: pl.Series, problem: str) -> NoReturn:
    """Stop at the first row of the log that holds one of the `wrong` values."""
    for table in log.tables:
        if found := _first_row(table, field, wrong, database):
            place, cell = f"{table.name}, row {found[0]}", found[1]
            break
    else:
        # A Spark frame's rows have no numbers.
        table = log.tables[0]
        place, cell = table.name, wrong.cast(pl.String)[0]
    header = table.headers.get(field) or table.headers.get(time_field(table) or "", field)
    value = f"'{shown(cell)}'" if cell and cell.strip() else "the value"
    raise InputError(f"{place}, column '{shown(header)}': {value} {problem}")


def _first_row(table: Table, field: str, wrong: pl.Series, database: Database) -> tuple[int, str | None] | None:
    columns = columns_of(table)
    if not table.path or field not in columns or "keyword" not in columns:
        return None
    listed = f"SELECT * FROM read_parquet({literal(database.park(wrong.to_frame('cell')))})"
    alike = (
        "TRY_CAST(cell AS DOUBLE) IN ({})"
        if wrong.dtype.is_numeric()
        else "CAST(cell AS VARCHAR) IN (SELECT CAST(cell AS VARCHAR) FROM ({}))"
    )
    empty = f"cell IS NULL AND {wrong.has_nulls()}" + " AND weekend IS NULL" * (field == "day")
    is_search = "action IS NULL" if is_events(table) else "true"
    chosen = {"cell": columns[field]} | {name: columns.get(name, "NULL") for name in ("keyword", "weekend", "action")}
    rows = f"SELECT row_number() OVER () AS number, {', '.join(f'{sql} AS {name}' for name, sql in chosen.items())}"
    found = database.connection.sql(f"""
        SELECT number + {table.first_row - 1}, CAST(cell AS VARCHAR) FROM ({rows} FROM {table.scan()})
        WHERE trim(keyword) <> '' AND {is_search} AND ({alike.format(listed)} OR {empty})
        ORDER BY number LIMIT 1
    """).fetchall()
    return (found[0][0], found[0][1]) if found else None
