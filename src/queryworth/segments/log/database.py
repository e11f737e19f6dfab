"""A DuckDB connection that works in bounded memory, reaches no network and leaves nothing behind."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import duckdb
import polars as pl

# Work that needs more, such as choosing one search per user, goes to disk.
MEMORY_LIMIT = "1GB"


@dataclass(frozen=True)
class Database:
    connection: duckdb.DuckDBPyConnection
    folder: Path
    _numbers: Iterator[int] = field(default_factory=count)

    def query(self, sql: str) -> pl.DataFrame:
        return pl.DataFrame(self.connection.sql(sql)).rechunk()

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
            connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            try:
                yield Database(connection, Path(folder))
            except RuntimeError as error:
                # This is how DuckDB passes on Ctrl-C.
                if isinstance(error.__cause__, KeyboardInterrupt) or "interrupted" in str(error):
                    raise KeyboardInterrupt from None
                raise


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
