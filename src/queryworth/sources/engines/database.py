"""A DuckDB connection that works in bounded memory, reaches no network and leaves nothing behind."""

import glob
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Self

import duckdb
import polars as pl

# Work that needs more, such as choosing one search per user, goes to disk.
MEMORY_LIMIT = "1GB"
# Each thread needs its own share of that memory.
MOST_THREADS = 8
# Four of Spark's functions, so that one SQL text serves both. Here `conv` only reads hexadecimal, and `xxhash64` is
# another hash than Spark's.
_SPARKS_FUNCTIONS = """
    CREATE MACRO unix_date(day) AS day - DATE '1970-01-01';
    CREATE MACRO unix_micros(instant) AS epoch_us(instant);
    CREATE MACRO conv(digits, sixteen, ten) AS '0x' || digits;
    CREATE MACRO xxhash64(a) AS hash(a), (a, b) AS hash(a, b), (a, b, c) AS hash(a, b, c)
"""


@dataclass(frozen=True)
class DuckDB:
    """An `Engine`, with a folder for scratch files."""

    connection: duckdb.DuckDBPyConnection
    folder: Path
    threads: int
    _numbers: Iterator[int] = field(default_factory=count)

    @classmethod
    @contextmanager
    def open(cls) -> Iterator[Self]:
        with tempfile.TemporaryDirectory(prefix="queryworth-") as folder:
            settings = {"memory_limit": MEMORY_LIMIT, "temp_directory": str(Path(folder, "spill"))}
            offline = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
            with duckdb.connect(config={**settings, **offline}) as connection:
                threads = min(connection.sql("SELECT current_setting('threads')").fetchall()[0][0], MOST_THREADS)
                connection.execute(f"SET threads = {threads}; SET TimeZone = 'UTC'; SET enable_progress_bar = false")
                connection.execute(_SPARKS_FUNCTIONS)
                try:
                    yield cls(connection, Path(folder), threads)
                except RuntimeError as error:
                    # This is how DuckDB passes on Ctrl-C.
                    if isinstance(error.__cause__, KeyboardInterrupt) or "interrupted" in str(error):
                        raise KeyboardInterrupt from None
                    raise

    def query(self, sql: str) -> pl.DataFrame:
        return pl.DataFrame(self.connection.sql(sql)).rechunk()

    def define(self, name: str, sql: str, *, costly: bool = False) -> None:
        self.connection.execute(f"CREATE OR REPLACE {'TABLE' if costly else 'VIEW'} {name} AS {sql}")

    def give(self, name: str, rows: pl.DataFrame) -> None:
        self.define(name, f"FROM read_parquet({literal(self.park(rows))})")

    def scratch_file(self) -> Path:
        return self.folder / str(next(self._numbers))

    def park(self, rows: pl.DataFrame | pl.LazyFrame) -> Path:
        """A frame as a Parquet file: DuckDB would need pyarrow to read it in place."""
        rows.lazy().sink_parquet(path := self.scratch_file(), compression="lz4")
        return path


def scan_of(reader: str, paths: Sequence[Path], options: str) -> str:
    files = ", ".join(literal(glob.escape(str(path.absolute()))) for path in paths)
    return f"{reader}([{files}], hive_partitioning = false{options})"


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
