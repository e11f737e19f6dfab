"""Counts a Spark frame where it lies. Only the results of queries come back."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import polars as pl

from queryworth.checks import Check
from queryworth.errors import InputError
from queryworth.prose import shown
from queryworth.segments.log.engine import INSTALL_SPARK, MOST_RECURRING
from queryworth.segments.log.files import Table
from queryworth.segments.log.headers import Wanted
from queryworth.segments.log.searches import INSTANT, time_field

NAME = "The Spark frame"
# As DuckDB names them. Any other type is read as text.
_TYPES = dict.fromkeys(("tinyint", "smallint", "int", "bigint"), "BIGINT")
_TYPES |= {"date": "DATE", "timestamp_ntz": "TIMESTAMP", "timestamp": INSTANT}
_SHORT_HASH = f"pmod(xxhash64(search_id), {2**32})"
_UTC = ("UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00")


@dataclass(frozen=True)
class Spark:
    """An `Engine`. It changes no setting of the user's session, and its names hide none of their tables."""

    session: Any
    _views: list[str] = field(default_factory=list)
    _named: dict[str, str] = field(default_factory=dict)

    def query(self, sql: str) -> pl.DataFrame:
        named = ", ".join(f"{name} AS ({definition})" for name, definition in self._named.items())
        return pl.DataFrame(self.session.sql(f"WITH {named} {sql}").toArrow()).rechunk()

    def define(self, name: str, sql: str, *, costly: bool = False) -> None:
        self._named[name] = sql

    def give(self, name: str, rows: pl.DataFrame) -> None:
        frame = self.session.createDataFrame(rows.to_arrow())
        self.define(name, f"SELECT /*+ BROADCAST(given) */ * FROM {self._view(frame)} AS given")

    def may_repeat(self) -> str | None:
        """Shuffling the ids alone is far cheaper than shuffling whole searches."""
        hashes = self.query(f"""
            SELECT {_SHORT_HASH} AS hashed FROM log WHERE search_id IS NOT NULL
            GROUP BY search_id HAVING count(*) > 1 LIMIT {MOST_RECURRING + 1}
        """)
        if hashes.is_empty():
            return None
        if hashes.height > MOST_RECURRING:
            return "true"
        self.give("recurring", hashes)
        # Not IN, whose negation Spark would run as a nested loop.
        return f"EXISTS (SELECT 1 FROM recurring WHERE hashed = {_SHORT_HASH})"

    def table(self, frame: Any, wanted: Wanted) -> Table:
        """The wanted columns, under their fields' names: no header of the user's is part of the SQL."""
        if not hasattr(type(frame), "toArrow"):
            raise InputError(INSTALL_SPARK)
        header = tuple(frame.columns)
        if frame.isStreaming:
            raise InputError(f"{NAME} is a stream, which has no end. Read the log with spark.read.")
        found = wanted.match(header).columns
        if not found:
            return Table(NAME, None, "", "", header, {}, {}, {})
        # By position, since headers may hold dots or differ only in case.
        numbered = frame.toDF(*(f"c{number}" for number in range(len(header))))
        given, columns = numbered.dtypes, []
        for name, number in found.items():
            if header.count(header[number]) > 1:
                raise InputError(f"{NAME} has two columns named '{shown(header[number])}'. Drop or rename one.")
            keys = wanted.path_within(name, header[number])
            column, kind = given[number]
            columns.append(f"{_plain(column, kind, name, keys)} AS `{name}`")
        chosen = numbered.selectExpr(*columns)
        kinds = {name: _TYPES.get(kind, "VARCHAR") for name, kind in chosen.dtypes}
        headers = {name: header[number] for name, number in found.items()}
        fields = {name: f"`{name}`" for name in found}
        return Table(NAME, None, self._view(chosen), "", header, headers, fields, kinds, paths=wanted.paths(headers))

    def zone_checks(self, table: Table) -> list[Check]:
        """Spark shows a timestamp in the session's zone, which may put it on another day than the one counted."""
        when, zone = time_field(table), self.session.conf.get("spark.sql.session.timeZone")
        if not when or "weekend" in table.fields or table.types[when] != INSTANT or zone in _UTC:
            return []
        finding = f"Weekends were counted in UTC, and the Spark session shows times in {zone}."
        return [Check("time zone", "review", finding, "For the session's weekends, cast the column to timestamp_ntz.")]

    def close(self) -> None:
        for view in self._views:
            self.session.catalog.dropTempView(view)

    def _view(self, frame: Any) -> str:
        frame.createTempView(name := f"queryworth_{uuid4().hex}")
        self._views.append(name)
        return name


def _plain(column: str, kind: str, name: str, keys: list[str]) -> str:
    """The SQL of a column as DuckDB would give it: nested values as JSON, and NaN as null."""
    if kind.startswith(("struct", "map", "array", "variant")):
        column = f"to_json({column})"
    if keys:
        # In hexadecimal, which no setting of the session reads another way.
        path = ("$" + "".join(f"['{key}']" for key in keys)).encode().hex()
        return f"get_json_object(CAST({column} AS STRING), CAST(X'{path}' AS STRING))"
    if kind not in ("float", "double"):
        return column
    column = f"nanvl({column}, NULL)"
    if name not in ("user", "search_id", "query_id"):
        return column
    # Whole ids that passed through pandas. Spark would write 12345678.0 with an exponent.
    whole = f"CASE WHEN {column} % 1 = 0 THEN CAST(TRY_CAST({column} AS DECIMAL(38, 1)) AS STRING) END"
    return f"coalesce({whole}, CAST({column} AS STRING))"
