"""DuckDB, with its own way to find the ids that recur in a log."""

from collections.abc import Iterator

import polars as pl

from queryworth.segments.log.engine import MOST_RECURRING
from queryworth.segments.log.repeats import Ids, are_serial, recurring
from queryworth.sources.engines.database import DuckDB

# Of search ids: few enough to stay in the processor's cache.
BATCH_ROWS = 2**18


class Database(DuckDB):
    """A `LogEngine`."""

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
