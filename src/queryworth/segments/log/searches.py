"""The view `log`, with one row per search, from tables of searches or of events. The SQL suits both engines."""

from collections import Counter
from dataclasses import dataclass, replace

import polars as pl

from queryworth.checks import Check
from queryworth.errors import InputError
from queryworth.remedies import Remedy
from queryworth.segments.log.database import Database
from queryworth.segments.log.engine import LogEngine
from queryworth.segments.log.files import Table, laid_out_alike
from queryworth.segments.log.headers import missing_column
from queryworth.segments.log.overlaps import REPEATED, define_once, find_overlaps, overlap_check

_COUNTED = ("keyword", "organic_clicks", "sponsored_clicks", "sponsored_shown", "weekend", "searches")
_TEXTS, _IDS = {"keyword", "action", "mark", "event", "time"}, {"user_id", "search_id"}
# No backslashes: Spark's strings unescape them, and DuckDB's do not.
_CLOCK = "'[T ,]+[0-9]{1,2}:[0-9]{2}.*$'"
# The least Unix time that is taken to be in nanoseconds, microseconds, milliseconds and seconds, and a day in each.
_UNIX_DAYS = {"1e16": "864e11", "1e13": "864e8", "1e10": "864e5", "1e8": "864e2"}
_EVENTS_SET_ASIDE = {
    "queries with no id": "sum(queries) FILTER (WHERE search_id IS NULL)",
    "repeats of a query": "sum(queries - 1) FILTER (WHERE is_search)",
    "clicks whose query is not in the log": "sum(clicks) FILTER (WHERE NOT is_search)",
    "repeats of a click": "sum(clicks - organic_clicks - sponsored_clicks) FILTER (WHERE is_search)",
    "events other than queries and clicks": "sum(others - sponsored_shown)",
}
IS_QUERY = "coalesce(lower(action) IN ('', 'search', 'query'), true)"
INSTANT = "TIMESTAMP WITH TIME ZONE"


@dataclass(frozen=True)
class Log:
    """`values` are the columns of the view that are counted, still as the files wrote them."""

    tables: list[Table]
    values: tuple[str, ...]
    has_search_ids: bool
    set_aside: Counter[str]
    checks: tuple[Check, ...] = ()


def is_events(table: Table) -> bool:
    """One row per event, as OpenSearch's User Behavior Insights writes them."""
    names_events = "action" in table.fields or table.headers.get("keyword", "").endswith("user_query")
    has_ids = "search_id" in table.fields or "query_id" in table.fields
    return names_events and has_ids and "organic_clicks" not in table.fields


def create_log(
    tables: list[Table], own: tuple[str, ...], sponsored_as: str | None, by_user: bool, engine: LogEngine
) -> Log:
    """`own` are the user's search covariates. `sponsored_as` is the value that marks a sponsored event."""
    found = {field for table in tables for field in columns_of(table)}
    events = [table for table in tables if is_events(table)]
    if events and len(events) < len(tables):
        raise InputError(f"{events[0].name} has one row per event, and other files one per search. Count them apart.")
    values = [field for field in (*_COUNTED, "day", *own) if field in found]
    identities = ["user_id"] * by_user + ["search_id"] * ("search_id" in found)
    if not events:
        for table in tables:
            _require(table, ["keyword", "organic_clicks", *values, *identities])
        engine.define("log", _union(tables, [*values, *identities]))
        return Log(tables, tuple(values), "search_id" in found, Counter())

    for field in ("keyword", *identities, *own):
        if field not in found:
            raise missing_column(tables[0].name, tables[0].header, field)
    values = [field for field in values if field not in ("sponsored_clicks", "sponsored_shown", "searches")]
    rows = _union(tables, [*values, *identities, "action", "mark", "event", "time"])
    clicks, set_aside = _count_events(rows, [*values, *["user_id"] * by_user], sponsored_as, engine)
    return Log(tables, (*values, *clicks), False, set_aside)


def without_overlaps(log: Log, by_user: bool, database: Database) -> Log:
    """Where ids do not show the repeats, define the view again without the searches that several files have."""
    if log.has_search_ids or is_events(log.tables[0]) or not (overlaps := find_overlaps(log.tables, database)):
        return log
    columns = [*log.values, *["user_id"] * by_user]
    repeated = define_once(log.tables, _selected(log.tables, columns), columns, overlaps, database)
    return replace(
        log, set_aside=Counter({REPEATED: repeated}), checks=(overlap_check(overlaps, log.tables, repeated),)
    )


def columns_of(table: Table) -> dict[str, str]:
    """The SQL of each column that a table gives the view."""
    # In SQL, `user` is who is running the query.
    fields = {"user_id" if field == "user" else field: field for field in table.fields}
    if is_events(table) and "query_id" in fields:
        fields.setdefault("search_id", "query_id")
    columns = {}
    for name, field in fields.items():
        columns[name] = table.fields[field]
        if name in _TEXTS:
            columns[name] = f"CAST({columns[name]} AS STRING)"
        elif name in _IDS and (is_events(table) or not _is_whole(table.types[field])):
            columns[name] = _trimmed(f"CAST({columns[name]} AS STRING)")
    if "weekend" not in columns and (when := time_field(table)):
        value, kind = table.fields[when], table.types[when]
        day = _day_number(value, kind)
        # Day 0 was a Thursday, and the remainder of an earlier day is negative.
        columns["weekend"] = f"{day} % 7 IN (2, 3, -4, -5)"
        if not kind.startswith(("DATE", "TIMESTAMP")):
            # A day written any other way is read later, once for each spelling.
            columns["day"] = f"CASE WHEN {day} IS NULL THEN regexp_replace(CAST({value} AS STRING), {_CLOCK}, '') END"
    return columns


def time_field(table: Table) -> str | None:
    return next((field for field in ("date", "time") if field in table.fields), None)


def _trimmed(text: str) -> str:
    """Without spaces around it, and null if blank. DuckDB's `trim` is slow, so only ids that need it get it."""
    is_untidy = f"{text} = '' OR {text} LIKE ' %' OR {text} LIKE '% '"
    return f"CASE WHEN {is_untidy} THEN nullif(trim({text}), '') ELSE {text} END"


def _is_whole(kind: str) -> bool:
    return kind.removeprefix("U") in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")


def _day_number(value: str, kind: str) -> str:
    """Days since 1970 of a typed time, one in ISO 8601 (in its own zone), or an instant or Unix time (in UTC)."""
    if kind == INSTANT:
        return f"CAST(floor(unix_micros({value}) / 864e8) AS INT)"
    if kind.startswith(("DATE", "TIMESTAMP")):
        return f"unix_date(CAST({value} AS DATE))"
    text = f"CAST({value} AS STRING)"
    number = f"TRY_CAST({value if _is_whole(kind) else text} AS DOUBLE)"
    units = " ".join(f"WHEN {number} >= {least} THEN {day}" for least, day in _UNIX_DAYS.items())
    unix = f"WHEN {number} < 1e19 THEN CAST(floor({number} / CASE {units} END) AS INT)"
    iso = f"WHEN {text} LIKE '____-__-__%' THEN unix_date(TRY_CAST(left({text}, 10) AS DATE))"
    return f"CASE {unix} END" if _is_whole(kind) else f"CASE {iso} {unix} END"


def _require(table: Table, fields: list[str]) -> None:
    for field in fields:
        if field not in columns_of(table) and field != "day":
            raise missing_column(table.name, table.header, field)


def _selected(tables: list[Table], fields: list[str]) -> list[str]:
    return [
        ", ".join(f"{columns.get(field, 'CAST(NULL AS STRING)')} AS {field}" for field in fields)
        for columns in map(columns_of, tables)
    ]


def _union(tables: list[Table], fields: list[str]) -> str:
    scans = laid_out_alike(tables, _selected(tables, fields))
    return " UNION ALL ".join(f"SELECT {sql} FROM {scan}" for sql, scan, _ in scans)


def _count_events(
    rows: str, carried: list[str], sponsored_as: str | None, engine: LogEngine
) -> tuple[list[str], Counter[str]]:
    """Join each query to its clicks, keeping those with none. Returns the columns of counts, and what was left out."""
    marked = "false"
    if sponsored_as:
        engine.give("marking", pl.DataFrame({"sponsored": [sponsored_as]}))
        marked = "coalesce(lower(mark) = (SELECT lower(min(sponsored)) FROM marking), false)"
    elif sponsored_as is not None:
        marked = "coalesce(lower(mark) NOT IN ('', 'false', '0', 'no', 'null'), false)"

    def different(events: str) -> str:
        # Exports that overlap repeat an event whole. Without attributes and a time, it is taken for a second click.
        return f"count(DISTINCT whole) FILTER (WHERE {events}) + count(*) FILTER (WHERE whole IS NULL AND {events})"

    joined = f"""
        SELECT
            search_id IS NOT NULL AND bool_or(is_query) AS is_search,
            search_id,
            {", ".join(f"min({field}) FILTER (WHERE is_query) AS {field}" for field in carried)},
            {different("is_click AND NOT is_sponsored")} AS organic_clicks,
            {different("is_click AND is_sponsored")} AS sponsored_clicks,
            {different("lower(action) = 'impression' AND is_sponsored")} AS sponsored_shown,
            count(*) FILTER (WHERE is_query) AS queries,
            count(*) FILTER (WHERE is_click) AS clicks,
            count(*) FILTER (WHERE NOT is_query AND NOT is_click) AS others,
            count(mark) AS marks
        FROM (
            SELECT *, {IS_QUERY} AS is_query,
                lower(action) = 'click' AS is_click, {marked} AS is_sponsored, event || time AS whole
            FROM ({rows}) AS written
            WHERE coalesce(search_id, keyword, action) IS NOT NULL
        ) AS events
        GROUP BY search_id
    """
    engine.define("joined", joined, costly=True)
    engine.define("log", "SELECT * FROM joined WHERE is_search")
    sums = [*_EVENTS_SET_ASIDE.values(), "sum(marks)", "sum(sponsored_shown)"]
    tally = engine.query(f"SELECT {', '.join(f'{sql} AS sum_{n}' for n, sql in enumerate(sums))} FROM joined")
    *set_aside, marks, shown = (int(count or 0) for count in tally.row(0))
    if not marks and sponsored_as is not None:
        whole_path = Remedy("give its whole dotted path", "sponsored_when", "event_attributes.ad")
        raise InputError("No event has the attribute that is to mark a sponsored click.", whole_path)
    clicks = ["organic_clicks", "sponsored_clicks", *["sponsored_shown"] * bool(shown)]
    return clicks, Counter(dict(zip(_EVENTS_SET_ASIDE, set_aside, strict=True)))
