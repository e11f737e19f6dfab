"""How a value is spelled for a reader, in pages and in the terminal alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

import polars as pl

UNKNOWN = "–"


def number(value: float | None, decimals: int | None = None) -> str:
    """With thousands marks. By default, only as many decimals as its size makes useful."""
    if value is None or value != value:
        return UNKNOWN
    if decimals is None:
        decimals = 0 if abs(value) >= 10 or float(value).is_integer() else 1 if abs(value) >= 0.95 else 2
    return f"{value:z,.{decimals}f}"


def roughly(value: float | None, figures: int = 2) -> str:
    """To two significant figures: a forecast has no more."""
    return number(value if value is None else float(f"{value:.{figures}g}"))


def about(value: float | None) -> str:
    """Roughly and in whole units, with a true minus sign, for a reader who is no analyst."""
    if value is not None and 0 < value < 0.5:
        return "<1"
    return roughly(value if value is None else round(value)).replace("-", "−")


def amount(value: float, currency: str | None) -> str:
    """Money that is known exactly. Hundredths are shown only where they matter."""
    return f"{number(value, 0 if value >= 100 or value == round(value) else 2)} {currency or ''}".strip()


def change(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:+z,.0%}"


def signed(value: float | None) -> str:
    return UNKNOWN if value is None else "+" * (value > 0) + number(value)


def percent(share: float | None, decimals: int | None = None) -> str:
    if share is None or share != share:
        return UNKNOWN
    return number(100 * share, decimals if decimals is not None else 0 if abs(share) >= 0.095 or not share else 1) + "%"


def chance(probability: float | None) -> str:
    """A forecast is never certain."""
    spelt = percent(probability, 0)
    return {"0%": "<1%", "100%": ">99%"}.get(spelt, spelt)


def text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number(value) if isinstance(value, int | float) else UNKNOWN if value is None else str(value)


def exact(value: float) -> str:
    """A setting as it would be typed."""
    return f"{Decimal(f'{value:.15g}'):,f}"


def fixed(decimals: int) -> Callable[[Any], str]:
    return lambda value: number(value, decimals)


@dataclass(frozen=True)
class Table:
    """A frame as text, ready for any display."""

    headers: list[str]
    numeric: list[bool]
    rows: list[list[str]]


def figures_beside_labels(headers: list[str], rows: list[list[str]]) -> Table:
    """Every column but the first holds figures, though some were spelled already."""
    return Table(headers, [at > 0 for at in range(len(headers))], rows)


Spelling = str | tuple[str, Callable[[Any], str]]


def spelled(frame: pl.DataFrame, columns: Mapping[str, Spelling] | None = None) -> Table:
    """`columns` maps each column to show to its header, or to (header, formatter)."""
    if columns is None:
        columns = {name: name.replace("_", " ").capitalize() for name in frame.columns}
    spellings = [(spelling, text) if isinstance(spelling, str) else spelling for spelling in columns.values()]
    shown = frame.select(pl.selectors.by_name(list(columns)))
    # A long column repeats its values.
    cells = [map(cache(spell), column.to_list()) for column, (_, spell) in zip(shown, spellings, strict=True)]
    rows = list(map(list, zip(*cells, strict=True)))
    return Table([header for header, _ in spellings], [kind.is_numeric() for kind in shown.dtypes], rows)


def known(frame: pl.DataFrame, columns: Mapping[str, Spelling]) -> Table:
    """Those of the columns that hold anything."""
    return spelled(frame, {name: spelling for name, spelling in columns.items() if frame[name].count()})


def right_aligned(frame: pl.DataFrame, columns: Mapping[str, Spelling]) -> Table:
    table = spelled(frame, columns)
    return figures_beside_labels(table.headers, table.rows)
