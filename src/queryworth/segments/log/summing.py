"""Adds up the cells that cleaning made alike."""

import numpy as np
import polars as pl


def summed_cells(cells: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """`key`, in order, and the sum of `kept` as `searches`.

    A long tail has millions of cells. Sorting them by one packed number is several times quicker than by their columns.
    """
    packed, span = np.zeros(cells.height, np.int64), 1
    for column in (cells[name] for name in key):
        places, levels = _places(column)
        if span * levels >= 2**63:
            packed, span = np.unique(packed, return_inverse=True)[1], cells.height
        span *= levels
        packed *= levels
        packed += places.to_numpy()
    order = packed.argsort()
    starts = np.flatnonzero(np.diff(packed[order], prepend=-1))
    searches = np.add.reduceat(cells["kept"].to_numpy()[order], starts)
    return cells.select(key)[order[starts]].with_columns(searches=searches)


def _places(column: pl.Series) -> tuple[pl.Series, int]:
    """Each value's place among the values that the column may hold, and how many those are."""
    if isinstance(column.dtype, pl.Enum):
        return column.to_physical(), len(column.dtype.categories)
    levels = column.unique().sort()
    return levels.search_sorted(column), len(levels)
