"""A DuckDB connection that works in bounded memory, reaches no network and leaves nothing behind."""

import glob
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import duckdb
import polars as pl

from queryworth.segments.log.engine import MOST_RECURRING
from queryworth.segments.log.repeats import Ids, are_serial, recurring

# Work that needs more, such as choosing one search per user, goes to disk.
MEMORY_LIMIT = "1GB"
# Each thread needs its own share of that memory.
MOST_THREADS = 8
# Of search ids: few enough to stay in the processor's cache.
BATCH_ROWS = 2**18
# Three of Spark's functions, so that one SQL text serves both. Here `conv` only reads hexadecimal.
_SPARKS_FUNCTIONS = """
    CREATE MACRO unix_date(day) AS day - DATE '1970-01-01';
    CREATE MACRO unix_micros(instant) AS epoch_us(instant);
    CREATE MACRO conv(digits, sixteen, ten) AS '0x' || digits
"""


@dataclass(frozen=True)
class Database:
    """An `Engine`, with a folder for scratch files."""

    connection: duckdb.DuckDBPyConnection
    folder: Path
    threads: int
    _numbers: Iterator[int] = field(default_factory=count)

    def query(self, sql: str) -> pl.DataFrame:
        return pl.DataFrame(self.connection.sql(sql)).rechunk()

    def define(self, name: str, sql: str, *, costly: bool = False) -> None:
        self.connection.execute(f"CREATE OR REPLACE {'TABLE' if costly else 'VIEW'} {name} AS {sql}")

    def give(self, name: str, rows: pl.DataFrame) -> None:
        self.define(name, f"FROM read_parquet({literal(self.park(rows))})")

    def may_repeat(self) -> str | None:
        is_whole = self.query("SELECT search_id FROM log LIMIT 0").dtypes[0].is_integer()
        try:
            if is_whole and are_serial(self._ids("search_id")):
                return None
            hashes = recurring(self._ids("hash(search_id)"), self.scratch_file(), MOST_RECURRING, self.threads)
        except pl.exceptions.PolarsError:
            # A damaged file. The count meets it too, and raises DuckDB's own error, which says where.
            hashes = None
        if hashes is None:
            return "true"
        self.give("recurring", pl.DataFrame({"hashed": hashes}))
        return "hash(search_id) IN (FROM recurring)" if len(hashes) else None

    def _ids(self, sql: str) -> Iterator[Ids]:
        return (ids.to_numpy() for ids in self.stream(f"SELECT {sql} FROM log WHERE search_id IS NOT NULL"))

    def stream(self, sql: str) -> Iterator[pl.Series]:
        """A query's one column, in batches."""
        # On a cursor of its own, because Polars reads ahead and the stream may be left unfinished.
        rows = self.connection.cursor().sql(sql)
        for batch in pl.scan_arrow_c_stream(rows).collect_batches(chunk_size=BATCH_ROWS):
            yield batch.to_series()

    def scratch_file(self) -> Path:
        return self.folder / str(next(self._numbers))

    def park(self, rows: pl.DataFrame | pl.LazyFrame) -> Path:
        """A frame as a Parquet file: DuckDB would need pyarrow to read it in place."""
        rows.lazy().sink_parquet(path := self.scratch_file(), compression="lz4")
        return path


@contextmanager
def open_database() -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="queryworth-") as folder:
        settings = {"memory_limit": MEMORY_LIMIT, "temp_directory": str(Path(folder, "spill"))}
        offline = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
        with duckdb.connect(config={**settings, **offline}) as connection:
            threads = min(connection.sql("SELECT current_setting('threads')").fetchall()[0][0], MOST_THREADS)
            connection.execute(f"SET threads = {threads}; SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            connection.execute(_SPARKS_FUNCTIONS)
            try:
                yield Database(connection, Path(folder), threads)
            except RuntimeError as error:
                # This is how DuckDB passes on Ctrl-C.
                if isinstance(error.__cause__, KeyboardInterrupt) or "interrupted" in str(error):
                    raise KeyboardInterrupt from None
                raise


def scan_of(reader: str, paths: list[Path], options: str) -> str:
    files = ", ".join(literal(glob.escape(str(path.absolute()))) for path in paths)
    return f"{reader}([{files}], hive_partitioning = false{options})"


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
