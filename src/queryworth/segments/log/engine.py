"""What counting asks of DuckDB or Spark, beyond queries."""

from typing import Protocol

from queryworth.sources.engines.engine import Engine

# With more ids that recur, every row is grouped by id.
MOST_RECURRING = 2_000_000


class LogEngine(Engine, Protocol):
    def may_repeat(self) -> str | None:
        """A condition that holds for at least every row of `log` whose search_id recurs, or None if none does."""
