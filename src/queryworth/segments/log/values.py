"""Understands the values of a log or a keyword table, once for each spelling, and says where a wrong one is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NoReturn

import polars as pl

from queryworth.segments.log.headers import LOG
from queryworth.sources.cells import parse_cells
from queryworth.sources.part import Part

Kind = Literal["count", "number", "flag", "day"]
# Called with the wrong cells as written (null for an empty one), and what is wrong with them. It must raise.
Refuse = Callable[[pl.Series, str], NoReturn]

# A field of the exports that is written the same way.
_LIKE = {"count": "searches", "number": "cost\tany", "flag": "is_so", "day": "start"}
_TYPES = {"count": pl.Float64(), "number": pl.Float64(), "flag": pl.Boolean(), "day": pl.Date()}
_TRUTHS = ["true", "false", "yes", "no"]


@dataclass(eq=False)
class _Spellings(Part):
    written: pl.Series | None = None
    on_refusal: Refuse | None = None

    def refuse(self, column: str, wrong: pl.Series, problem: str) -> NoReturn:
        assert self.written is not None and self.on_refusal is not None
        self.on_refusal(
            self.written.gather(self.rows["row"].filter(wrong)), problem.replace(", or leave the cell empty", "")
        )


def understood(column: pl.Series, kind: Kind, refuse: Refuse, *, required: bool = True) -> pl.Series:
    """The column as floats, booleans or dates. A number may also be written as true or false."""
    if (plain := _plainly(column, kind)) is not None and not (required and plain.has_nulls()):
        return plain
    written = column.unique(maintain_order=True)
    cells = written.cast(pl.Float64) if written.dtype.is_numeric() and kind != "day" else written.cast(pl.String)
    if (
        kind == "number"
        and cells.dtype == pl.String
        and cells.str.strip_chars().str.to_lowercase().is_in(_TRUTHS).any()
    ):
        kind = "flag"
    rows = cells.to_frame(_LIKE[kind]).with_row_index("row")
    part = _Spellings("", LOG, rows, written=written, on_refusal=refuse)
    parse_cells(part)
    values = rows.select("row").join(part.rows, on="row", how="left", maintain_order="left")[_LIKE[kind]]
    if required and values.has_nulls():
        advice = "Write 0 where there were none." if kind == "count" else "Fill it in, or leave the column out."
        refuse(written.filter(values.is_null()), f"is missing. {advice}")
    if kind == "count" and (wrong := (values < 0) | (values % 1 != 0)).any():
        refuse(written.filter(wrong), "is not a count. It must be a whole number, 0 or more.")
    meanings = pl.DataFrame({"written": written, "value": values})
    read = column.to_frame("written").join(meanings, on="written", how="left", nulls_equal=True, maintain_order="left")
    return read["value"].alias(column.name)


def _plainly(column: pl.Series, kind: Kind) -> pl.Series | None:
    """The usual case: nothing, booleans, or bare digits."""
    if column.count() == 0:
        return pl.repeat(None, len(column), dtype=_TYPES[kind], eager=True).alias(column.name)
    if kind == "flag":
        return column if column.dtype == pl.Boolean else None
    if kind == "day" or not (column.dtype.is_integer() or column.dtype == pl.String):
        return None
    whole = column.cast(pl.UInt64, strict=False)
    return whole.cast(pl.Float64) if whole.null_count() == column.null_count() else None
