"""What is asked of DuckDB or Spark. The SQL that they are given means the same on both."""

import sys
from typing import Any, Protocol

import polars as pl

INSTALL_SPARK = "Working on Spark needs PySpark 4. Install it with: pip install 'queryworth[spark]'"


class Engine(Protocol):
    def query(self, sql: str) -> pl.DataFrame: ...

    def define(self, name: str, sql: str, *, costly: bool = False) -> None:
        """Name a query for later ones to read. The engine may keep the rows of one that is `costly`."""

    def give(self, name: str, rows: pl.DataFrame) -> None:
        """Name a small frame for later queries to read."""


def is_spark_frame(source: Any) -> bool:
    """Classic or Spark Connect. Nobody can have one without having imported PySpark."""
    return "pyspark" in sys.modules and any(
        kind.__name__ == "DataFrame" and kind.__module__.startswith("pyspark.sql") for kind in type(source).__mro__
    )
