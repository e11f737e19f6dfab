"""The view `log`, with one row per search, from tables of searches or of events. This SQL is DuckDB's own."""

from collections import Counter
from dataclasses import dataclass

from queryworth.errors import InputError
from queryworth.segments.log.database import Database, literal
from queryworth.segments.log.files import Table
from queryworth.segments.log.headers import missing_column

_COUNTED = ("keyword", "organic_clicks", "sponsored_clicks", "sponsored_shown", "weekend", "searches")
_UNIX_TIME = r"'\d{9,19}(\.\d*)?'"
_CLOCK = r"'[T\s,]+\d{1,2}:\d{2}.*$'"


@dataclass(frozen=True)
class Log:
    """`values` are the columns of the view that are counted, still as the files wrote them."""

    tables: list[Table]
    values: tuple[str, ...]
    has_ids: bool
    set_aside: Counter[str]


def is_events(table: Table) -> bool:
    """One row per event, as OpenSearch's User Behavior Insights writes them."""
    names_events = "action" in table.fields or table.headers.get("keyword") == "user_query"
    has_ids = "search_id" in table.fields or "query_id" in table.fields
    return names_events and has_ids and "organic_clicks" not in table.fields


def create_log(
    tables: list[Table], own: tuple[str, ...], sponsored_as: str | None, by_user: bool, database: Database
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
        rows = _union(tables, [*values, *["user_id"] * by_user, "search_id"])
        if by_user:
            # A search with no id of its own is known by its place in the log.
            rows = f"SELECT * REPLACE (coalesce(search_id, 'row ' || row_number() OVER ()) AS search_id) FROM ({rows})"
        database.connection.execute(f"CREATE VIEW log AS {rows}")
        return Log(tables, tuple(values), "search_id" in found, Counter())

    for field in ("keyword", *identities, *own):
        if field not in found:
            raise missing_column(tables[0].name, tables[0].header, field)
    values = [field for field in values if field not in ("sponsored_clicks", "sponsored_shown", "searches")]
    rows = _union(tables, [*values, *identities, "action", "mark", "event", "time"])
    clicks, set_aside = _count_events(rows, [*values, *["user_id"] * by_user], sponsored_as, database)
    return Log(tables, (*values, *clicks), True, set_aside)


def columns_of(table: Table) -> dict[str, str]:
    """The SQL of each column that a table gives the view."""
    # In SQL, `user` is who is running the query.
    columns = {"user_id" if field == "user" else field: sql for field, sql in table.fields.items()}
    if is_events(table) and "query_id" in columns:
        columns.setdefault("search_id", columns["query_id"])
    for field in {"keyword", "user_id", "search_id", "action", "mark", "event", "time"}.intersection(columns):
        columns[field] = f"CAST({columns[field]} AS VARCHAR)"
    for field in {"user_id", "search_id"}.intersection(columns):
        columns[field] = f"nullif(trim({columns[field]}), '')"
    if "weekend" not in columns and (when := time_field(table)):
        date = _date(table.fields[when], table.types[when])
        columns["weekend"] = f"isodow({date}) >= 6"
        # A day written any other way is read later, once for each spelling.
        without_clock = f"regexp_replace(CAST({table.fields[when]} AS VARCHAR), {_CLOCK}, '')"
        columns["day"] = f"CASE WHEN {date} IS NULL THEN {without_clock} END"
    return columns


def time_field(table: Table) -> str | None:
    return next((field for field in ("date", "time") if field in table.fields), None)


def _date(value: str, kind: str) -> str:
    """The day, if it is typed as one, written as ISO 8601 (in its own zone), or a Unix time (in UTC)."""
    if kind.startswith(("DATE", "TIMESTAMP")):
        return f"CAST({value} AS DATE)"
    text = f"CAST({value} AS VARCHAR)"
    # Seconds, milliseconds, microseconds or nanoseconds, by the number of digits.
    seconds = f"CAST({text} AS DOUBLE) / pow(1000, (length(split_part({text}, '.', 1)) - 8) // 3)"
    return (
        f"CASE WHEN {text} LIKE '____-__-__%' THEN TRY_CAST(left({text}, 10) AS DATE) "
        f"WHEN regexp_full_match({text}, {_UNIX_TIME}) THEN DATE '1970-01-01' + CAST(floor({seconds} / 86400) AS INT) "
        "END"
    )


def _require(table: Table, fields: list[str]) -> None:
    for field in fields:
        if field not in columns_of(table) and field != "day":
            raise missing_column(table.name, table.header, field)


def _union(tables: list[Table], fields: list[str]) -> str:
    """Files that are laid out alike are read in one scan."""
    alike: dict[tuple[str, ...], list[Table]] = {}
    for table in tables:
        columns = columns_of(table)
        selected = ", ".join(f'{columns.get(field, "CAST(NULL AS VARCHAR)")} AS "{field}"' for field in fields)
        alike.setdefault((selected, table.reader, table.options, *table.types.values()), []).append(table)
    scans = (f"SELECT {key[0]} FROM {group[0].scan(table.path for table in group)}" for key, group in alike.items())
    return " UNION ALL BY NAME ".join(scans)


def _count_events(
    rows: str, carried: list[str], sponsored_as: str | None, database: Database
) -> tuple[list[str], Counter[str]]:
    """Join each query to its clicks, keeping those with none. Returns the columns of counts, and what was left out."""
    marked = "false" if sponsored_as is None else f"coalesce(lower(mark) = lower({literal(sponsored_as)}), false)"
    if sponsored_as == "":
        marked = "coalesce(lower(mark) NOT IN ('', 'false', '0', 'no', 'null'), false)"
    is_query = "coalesce(lower(action) IN ('', 'search', 'query'), true)"
    # Exports that overlap repeat an event whole. Without attributes and a time, it is taken for a second click.
    identity = "coalesce(event || time, CAST(row_number() OVER () AS VARCHAR))"
    database.connection.execute(f"""
        CREATE TABLE joined AS
        WITH events AS (
            SELECT *, {is_query} AS is_query, lower(action) = 'click' AS is_click, {marked} AS is_sponsored,
                {identity} AS identity
            FROM ({rows})
            WHERE coalesce(search_id, keyword, action) IS NOT NULL
        )
        SELECT
            search_id,
            {", ".join(f'min("{field}") FILTER (is_query) AS "{field}"' for field in carried)},
            count(DISTINCT identity) FILTER (is_click AND NOT is_sponsored) AS organic_clicks,
            count(DISTINCT identity) FILTER (is_click AND is_sponsored) AS sponsored_clicks,
            count(DISTINCT identity) FILTER (lower(action) = 'impression' AND is_sponsored) AS sponsored_shown,
            count(*) FILTER (is_query) AS queries,
            count(*) FILTER (is_click) AS clicks,
            count(*) FILTER (NOT is_query AND NOT is_click) AS others,
            count(mark) AS marks
        FROM events
        GROUP BY search_id;
        CREATE VIEW log AS FROM joined WHERE queries > 0 AND search_id IS NOT NULL
    """)
    tally = database.query("""
        SELECT
            sum(queries) FILTER (search_id IS NULL) AS "queries with no id",
            sum(queries - 1) FILTER (queries > 0 AND search_id IS NOT NULL) AS "repeats of a query",
            sum(clicks) FILTER (queries = 0 OR search_id IS NULL) AS "clicks whose query is not in the log",
            sum(clicks - organic_clicks - sponsored_clicks) FILTER (queries > 0 AND search_id IS NOT NULL)
                AS "repeats of a click",
            sum(others - sponsored_shown) AS "events other than queries and clicks",
            sum(marks) AS marks,
            sum(sponsored_shown) AS shown
        FROM joined
    """)
    counts = Counter({reason: int(count or 0) for reason, count in tally.row(0, named=True).items()})
    if not counts.pop("marks") and sponsored_as is not None:
        raise InputError("No event has the attribute that --sponsored-when names. Give its whole path, with dots.")
    return ["organic_clicks", "sponsored_clicks", *["sponsored_shown"] * bool(counts.pop("shown"))], counts
