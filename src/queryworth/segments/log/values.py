"""Understands the values of a log or a keyword table, once for each spelling, and says which are wrong."""

from dataclasses import dataclass
from typing import Literal, NoReturn

import polars as pl

from queryworth.segments.log.headers import LOG
from queryworth.sources.cells import parse_cells
from queryworth.sources.part import Part

Kind = Literal["count", "number", "flag", "day"]

# A field of the exports that is written the same way.
_LIKE = {"count": "searches", "number": "cost\tany", "flag": "is_so", "day": "start"}
_TYPES = {"count": pl.Float64(), "number": pl.Float64(), "flag": pl.Boolean(), "day": pl.Date()}
_TRUTHS = ["true", "false", "yes", "no"]
_MISSING = "is missing"
# Each reading meets one fault. A column that has more is wrong as a whole.
_MOST_READINGS = 6


@dataclass(frozen=True)
class Fault:
    """Spellings that are wrong in one way, with null for an empty cell. `what` and `advice` follow the cell."""

    cells: pl.Series
    what: str
    advice: str = ""
    # Such as dates that could be read two ways. Leaving out the rows that show it would mend nothing.
    is_of_column: bool = False

    @property
    def is_missing(self) -> bool:
        return self.what == _MISSING

    def among(self, column: pl.Series) -> pl.Series:
        return column.is_in(self.cells.implode(), nulls_equal=True)


class _UnreadableError(Exception):
    """Its arguments are the rows and the problem."""


class _Spellings(Part):
    def refuse(self, column: str, wrong: pl.Series, problem: str) -> NoReturn:
        raise _UnreadableError(self.rows["row"].filter(wrong), problem)


def understood(column: pl.Series, kind: Kind, *, required: bool = True) -> tuple[pl.Series, list[Fault]]:
    """The column as floats, booleans or dates, and its faults. A number may also be written as true or false."""
    if (plain := _plainly(column, kind)) is not None and not (required and plain.has_nulls()):
        return plain, []
    written = column.unique(maintain_order=True)
    cells = written.cast(pl.Float64) if written.dtype.is_numeric() and kind != "day" else written.cast(pl.String)
    if kind == "number" and cells.dtype == pl.String:
        is_truth = cells.str.strip_chars().str.to_lowercase().is_in(_TRUTHS)
        # One stray word among numbers does not make them flags.
        kind = "flag" if is_truth.any() and cells.cast(pl.Float64, strict=False).is_in([0.0, 1.0]).all() else kind
    meanings, faults = _read(written, cells, kind)
    values = meanings["value"]
    if required and values.has_nulls():
        advice = "Write 0 where there were none." * (kind == "count")
        faults.insert(0, Fault(meanings["written"].filter(values.is_null()), _MISSING, advice))
    if kind == "count" and (wrong := (values < 0) | (values % 1 != 0)).any():
        faults.append(Fault(meanings["written"].filter(wrong), "is not a count", "A count is whole, and 0 or more."))
    read = column.to_frame("written").join(meanings, on="written", how="left", nulls_equal=True, maintain_order="left")
    return read["value"].alias(column.name), faults


def _read(written: pl.Series, cells: pl.Series, kind: Kind) -> tuple[pl.DataFrame, list[Fault]]:
    """`written` and `value` for the spellings that can be read, and the faults of the others."""
    rows = cells.to_frame(_LIKE[kind]).with_row_index("row")
    faults: dict[str, Fault] = {}
    for reading in range(1, _MOST_READINGS + 1):
        part = _Spellings("", LOG, rows)
        try:
            parse_cells(part)
        except _UnreadableError as error:
            wrong, problem = error.args
            what, _, advice = problem.removesuffix(".").partition(". ")
            what, advice = what.partition(":")[0], "" if advice.startswith("Correct it") or not advice else f"{advice}."
            own = pl.concat([*([faults[what].cells] if what in faults else []), written.gather(wrong)])
            faults[what] = Fault(own, what, advice, what.startswith("could have") or reading == _MOST_READINGS)
            rows = rows.filter(~pl.col("row").is_in(wrong.implode()))
        else:
            read = rows.select("row").join(part.rows, on="row", how="left", maintain_order="left")
            return pl.DataFrame({"written": written.gather(read["row"]), "value": read[_LIKE[kind]]}), [
                *faults.values()
            ]
    return pl.DataFrame(schema={"written": written.dtype, "value": _TYPES[kind]}), [*faults.values()]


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
