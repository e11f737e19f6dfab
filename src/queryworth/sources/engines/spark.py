"""Queries a Spark frame where it lies. Only their results come back."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import polars as pl


@dataclass(frozen=True)
class SparkSQL:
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
        self.define(name, f"SELECT /*+ BROADCAST(given) */ * FROM {self.view(frame)} AS given")

    def view(self, frame: Any) -> str:
        """The name by which a query can read the frame."""
        frame.createTempView(name := f"queryworth_{uuid4().hex}")
        self._views.append(name)
        return name

    def close(self) -> None:
        for view in self._views:
            self.session.catalog.dropTempView(view)
