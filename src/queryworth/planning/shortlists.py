"""The rows of a list that are worth acting on, and what the others come to."""

from dataclasses import dataclass

import polars as pl

from queryworth.planning.parameters import Lists


@dataclass(frozen=True)
class Shortlist:
    """`worth` marks a list's rows. Of the `rest`, some have `unknown` clicks, and the others have `rest_clicks`."""

    worth: pl.Series
    rest: int
    unknown: int
    rest_clicks: float


def shortlist(rows: pl.DataFrame, stake: pl.Expr, one_per: str | None = None) -> Shortlist:
    """The first few of `rows`, which are best first, that have clicks at `stake`. Unknown clicks may be many.

    Rows that agree in the column `one_per` call for the same work, so the first stands for them.
    """
    stakes = rows.with_columns(stake=stake.cast(pl.Float64))
    matters = (pl.col("stake") >= Lists.LEAST_STAKE).fill_null(True)
    if one_per:
        matters &= matters.cum_sum().over(one_per) == 1
    worth = stakes.select(worth=matters & (matters.cum_sum() <= Lists.MOST_ROWS)).to_series()
    rest = stakes["stake"].filter(~worth)
    return Shortlist(worth, len(rest), rest.null_count(), float(rest.sum()))
