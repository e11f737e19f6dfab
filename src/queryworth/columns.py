"""Stages of work on a table with one row per keyword. Each declares the columns that it takes and gives.

A function names its columns through the stages that give them, so its imports show what it depends on.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate, Generic, ParamSpec, TypeVar

import polars as pl

from queryworth.memory import remembered

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Names = tuple[str, ...]


@dataclass(frozen=True)
class Reader(Generic[Arguments, Result]):
    """A function that sees only `keyword` and the columns that it `takes`."""

    work: Callable[Concatenate[pl.DataFrame, Arguments], Result]
    takes: Names

    def __call__(self, rows: pl.DataFrame, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self.work(rows.select("keyword", *self.takes), *args, **kwargs)


@dataclass(frozen=True)
class Stage(Generic[Arguments]):
    """A reader that returns the same rows in the same order. Only the columns that it `gives` are added to them."""

    reader: Reader[Arguments, pl.DataFrame]
    gives: Names

    def __call__(self, rows: pl.DataFrame, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> pl.DataFrame:
        # Unlike with_columns, this refuses to overwrite a column.
        return rows.hstack(self.reader(rows, *args, **kwargs).select(self.gives))

    def __getitem__(self, names: str) -> Names:
        """Some of the columns that it gives, for `takes`."""
        if strangers := set(names.split()).difference(self.gives):
            raise KeyError(f"{self.reader.work.__name__} does not give {', '.join(strangers)}")
        return tuple(names.split())


def takes(
    *columns: Names,
) -> Callable[[Callable[Concatenate[pl.DataFrame, Arguments], Result]], Reader[Arguments, Result]]:
    return lambda work: Reader(remembered(work), sum(columns, ()))


def gives(names: str) -> Callable[[Reader[Arguments, pl.DataFrame]], Stage[Arguments]]:
    return lambda reader: Stage(reader, tuple(names.split()))


def beside(rows: pl.DataFrame, facts: pl.DataFrame, on: str = "keyword") -> pl.DataFrame:
    """`rows`, in order, each with the first row of `facts` that has its key."""
    return rows.join(facts.unique(on, keep="first"), on=on, how="left", maintain_order="left")
