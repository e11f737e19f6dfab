"""From the query's rows, as the files wrote them, to checked cells."""

from collections import Counter

import polars as pl

from queryworth.data.tables import normal_keywords
from queryworth.errors import InputError
from queryworth.segments.counts import CLICKS
from queryworth.segments.log.bad_rows import TOTALS, BadRows, BadValues, bad_row_counts, refusal
from queryworth.segments.log.database import Database
from queryworth.segments.log.keywords import is_among
from queryworth.segments.log.searches import Log
from queryworth.segments.log.values import Fault, Kind, understood

MOST_SEARCHES, MOST_SHOWN = 10**12, 1_000
ROBOTS = "searches with more clicks than a person makes"
_KINDS: dict[str, Kind] = dict.fromkeys(("organic_clicks", "sponsored_clicks", "sponsored_shown", "searches"), "count")
_KINDS |= {"weekend": "flag", "day": "day"}


def clean_cells(
    rows: pl.DataFrame, log: Log, max_clicks: int, bad_rows: BadRows, database: Database
) -> tuple[pl.DataFrame, Counter[str]]:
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
    rows, bad = _understood_rows(rows, log)
    is_refused = bad_rows == "refuse" and (bad or any(table.damaged for table in log.tables))
    if is_refused or any(values.fault.is_of_column for values in bad):
        raise refusal(bad, log.tables, "rows of totals" in set_aside, database)
    for reason, count in bad_row_counts(bad, log.tables):
        set_aside[reason] += count
    set_aside["repeats of a search"] = int((rows["seen"] - rows["logged"]).sum())

    if "searches" in log.values:
        if (rows["searches"] * rows["logged"]).sum() > MOST_SEARCHES:
            raise InputError(
                f"The column of searches adds up to more than {MOST_SEARCHES:,}. Check that it is a count."
            )
        rows = rows.with_columns(pl.col("logged", "kept") * pl.col("searches").cast(pl.Int64)).drop("searches")
    if "sponsored_clicks" not in log.values:
        rows = rows.with_columns(sponsored_clicks=0)
    rows = drop(ROBOTS, max_clicks < CLICKS, "logged")
    return rows.drop("seen").cast({pl.selectors.ends_with("_clicks", "_shown"): pl.Int64}), set_aside


def _understood_rows(rows: pl.DataFrame, log: Log) -> tuple[pl.DataFrame, list[BadValues]]:
    """The rows whose values can all be read, and why the others cannot. A row counts for its first fault."""
    is_good, bad = pl.repeat(True, rows.height, eager=True), []

    def blame(field: str, written: pl.Series, faults: list[Fault]) -> None:
        nonlocal is_good
        for fault in faults:
            if (is_bad := fault.among(written) & is_good).any():
                bad.append(BadValues(field, fault, int(rows["seen"].filter(is_bad).sum())))
                is_good &= ~is_bad

    read = {}
    for field in (field for field in log.values if field not in ("keyword", "day")):
        is_required = field != "weekend" or "day" not in log.values
        read[field], faults = understood(rows[field], _KINDS.get(field, "number"), required=is_required)
        if field == "sponsored_shown" and (crowded := read[field] > MOST_SHOWN).any():
            faults.append(Fault(rows[field].filter(crowded).unique(), "is more ads than a page shows"))
        blame(field, rows[field], faults)
    if "day" in log.values and rows["weekend"].has_nulls():
        # The query knew the weekend wherever the day was typed or written as ISO 8601.
        written = rows["day"].set(rows["weekend"].is_not_null(), "2000-01-01")
        days, faults = understood(written, "day")
        blame("day", written, faults)
        read["weekend"] = read["weekend"].fill_null(days.dt.weekday() >= 6)
    rows = rows.with_columns(**read).drop("day", strict=False)
    return rows.filter(is_good) if bad else rows, bad


def _numbered(keywords: pl.Series) -> pl.Series:
    """Each keyword in its one spelling, as a sorted Enum. Text is looked at once: a long tail has millions of cells."""
    categories = pl.Categories.random()
    written = keywords.cast(pl.Categorical(categories))
    normal = normal_keywords(categories.to_series()).replace("", None)
    return normal.cast(pl.Enum(normal.drop_nulls().unique().sort())).gather(written.to_physical()).alias("keyword")


def _is_total(rows: pl.DataFrame) -> pl.Expr:
    """A row called "total" is a search unless its clicks are those of all the others."""
    clicks = pl.col("organic_clicks").cast(pl.String).str.replace_all(r"[\s,.]", "").cast(pl.Float64, strict=False)
    is_named = is_among(rows["keyword"], pl.Series(TOTALS))
    if not is_named.any():
        return pl.lit(False)
    return pl.lit(is_named) & (pl.col("seen") == 1) & (clicks > 1) & (2 * clicks == (clicks * pl.col("seen")).sum())
