"""Features as a full matrix of numbers, whichever of them are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.data.tables import AUTHORITIES
from queryworth.ranks.features import INCREASING
from queryworth.ranks.parameters import FEWEST_KNOWN, WINSOR_QUANTILES


@dataclass(frozen=True, eq=False)
class Design:
    """Standardised features, leads over the rivals' means, and marks for what is unknown.

    `signs` is 1 for a column that can only help a page, -1 for one that can only hurt, and otherwise 0.
    """

    columns: list[pl.Expr]
    signs: np.ndarray
    limits: Floats
    centres: Floats
    spreads: Floats

    def matrix(self, rows: pl.DataFrame) -> Floats:
        """(rows, columns)."""
        return (np.clip(_numbers(rows, self.columns), *self.limits) - self.centres) / self.spreads


def fit_design(rows: pl.DataFrame, features: Sequence[str]) -> Design:
    """Keep what varies in `rows`. An unknown value stands at the median, and is marked where `rows` had such gaps."""
    columns: list[pl.Expr] = []
    signs: list[int] = []
    for name in features:
        own, rival = _usual(rows, name), _usual(rows, f"rival_{name}")
        sign = int(name in INCREASING)
        if own is not None:
            columns += [own] if sign else [own, pl.col(name).is_null()]
            columns += [] if rival is None else [own - rival]
        if rival is not None and name in AUTHORITIES:
            columns.append(-rival)
        signs += [sign] * (len(columns) - len(signs))
    values = _numbers(rows, columns)
    limits = np.quantile(values, WINSOR_QUANTILES, axis=0, method="nearest").reshape(2, -1)
    values = np.clip(values, *limits)
    # Marks often repeat each other: every measure of a title is unknown where the title is.
    _, first = np.unique(np.cos(np.arange(rows.height)) @ values, return_index=True)
    varied = np.sort(first[values.std(axis=0)[first] > 1e-9])
    kept, chosen = values[:, varied], [columns[i] for i in varied]
    return Design(chosen, np.array(signs, int)[varied], limits[:, varied], kept.mean(axis=0), kept.std(axis=0))


def _usual(rows: pl.DataFrame, name: str) -> pl.Expr | None:
    if name not in rows.columns or rows[name].count() < FEWEST_KNOWN:
        return None
    return pl.col(name).cast(pl.Float64).fill_null(rows[name].cast(pl.Float64).median())


def _numbers(rows: pl.DataFrame, columns: list[pl.Expr]) -> Floats:
    named = [column.cast(pl.Float64).alias(str(number)) for number, column in enumerate(columns)]
    return rows.select(named).to_numpy() if named else np.zeros((rows.height, 0))
