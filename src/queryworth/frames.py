"""What Polars lacks for any of our tables."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from queryworth.errors import InputError


def mended(column: pl.Series, sound: str, mend: pl.Expr) -> pl.Series:
    """`mend`, an expression of `pl.first()`, applied only to the cells that do not match the pattern `sound`."""
    odd = column.to_frame().lazy().select(~pl.first().str.contains(sound)).collect().to_series().arg_true()
    return column.clone().scatter(odd, column.gather(odd).to_frame().select(mend).to_series()) if odd.len() else column


def as_frame(rows: Any) -> pl.DataFrame:
    """A Polars frame from a Polars or pandas frame, or a mapping of columns. NaN becomes null."""
    if isinstance(rows, pl.LazyFrame):
        rows = rows.collect()
    elif hasattr(rows, "iloc"):
        # Through lists, because Polars needs pyarrow to convert pandas text.
        rows = {str(name): column.astype(object).where(column.notna(), None).tolist() for name, column in rows.items()}
    if isinstance(rows, Mapping):
        rows = pl.DataFrame(rows, strict=False)
    if not isinstance(rows, pl.DataFrame):
        raise InputError(f"Expected a Polars or pandas frame, not {type(rows).__name__}.")
    return rows.fill_nan(None)


def known_sum(name: str) -> pl.Expr:
    return pl.when(pl.col(name).count() > 0).then(pl.col(name).sum())


def first_true(tests: Mapping[str, pl.Expr]) -> pl.Expr:
    """The name of the first test that holds, or null."""
    return pl.coalesce(pl.when(test).then(pl.lit(name)) for name, test in tests.items())
