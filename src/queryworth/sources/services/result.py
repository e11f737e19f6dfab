"""What a pull gathers, and what it returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path

import polars as pl

from queryworth.checks import Check
from queryworth.prose import counted


@dataclass(frozen=True)
class Cost:
    """DataForSEO charges in US dollars, and SerpApi in searches of a monthly allowance."""

    dollars: float = 0
    searches: int = 0

    def __bool__(self) -> bool:
        return bool(self.dollars or self.searches)

    def __str__(self) -> str:
        dollars = f"${self.dollars:,.{2 if self.dollars >= 1 else 4}f}"
        searches = counted(self.searches, "SerpApi search")
        return " and ".join([dollars] * bool(self.dollars) + [searches] * bool(self.searches)) or "nothing"


@dataclass(frozen=True, eq=False)
class Quote:
    """The most that a pull would cost at list prices. `lines` has item, wanted, to_buy, dollars and searches."""

    cost: Cost
    lines: pl.DataFrame

    def _repr_html_(self) -> str:
        return f"<p>At most {self.cost}</p>{self.lines._repr_html_()}"


@dataclass(frozen=True, eq=False)
class Download:
    """`tables` are by file name."""

    tables: Mapping[str, pl.DataFrame]
    unknown: pl.DataFrame
    checks: tuple[Check, ...]
    spent: Cost = Cost()


@dataclass(frozen=True, eq=False, repr=False)
class Pull:
    """`rows` counts the rows of each file in `folder`. `unknown` has missing, about and reason.

    A reply that was lost counts in `spent` at its full price.
    """

    folder: Path
    rows: Mapping[str, int]
    unknown: pl.DataFrame
    checks: tuple[Check, ...]
    spent: Cost

    @property
    def complete(self) -> bool:
        """False if the same pull, run again, has more to fetch."""
        return all(check.status != "fail" for check in self.checks)

    def __repr__(self) -> str:
        files = (f"  {name}: {rows:,} rows" for name, rows in self.rows.items())
        findings = (f"{check.status}: {check.finding}" for check in self.checks if check.status != "pass")
        return "\n".join([f"Pulled into {self.folder}, for {self.spent}", *files, *findings])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def unknown_table(rows: Iterable[tuple[str, str, str]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), dict.fromkeys(["missing", "about", "reason"], pl.String), orient="row")
