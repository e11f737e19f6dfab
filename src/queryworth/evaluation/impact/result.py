"""`Impact` and `Design`: what `impact` and `design_test` return, and their JSON files store."""

from dataclasses import dataclass
from html import escape

import polars as pl

from queryworth.checks import Basis, Check


@dataclass(frozen=True, eq=False, repr=False)
class Impact:
    """Whether dated changes worked. Clicks are sums over the days after each change. See `impact` for an example.

    Attributes
    ----------
    groups
        For each group its clicks, the clicks `expected` with nothing done, the `lift` (0.4 is +40%) and
        `extra_clicks` with their 90% intervals, the `verdict`, and `wait_days` until there may be one.
    rows
        Each page or keyword of each group, with its clicks and those expected.
    timeline
        Each group's clicks and those expected, period by period, before and after.
    site, files, checks
        What was measured, and what to know before relying on it.
    """

    site: str | None
    groups: pl.DataFrame
    rows: pl.DataFrame
    timeline: pl.DataFrame
    files: tuple[str, ...]
    checks: tuple[Check, ...]

    def _brief(self) -> pl.DataFrame:
        return self.groups.select("group", "clicks", "expected", "lift", "lift_low", "lift_high", "verdict")

    def __repr__(self) -> str:
        return f"Impact on {self.site or 'the site'}\n{self._brief()}"

    def _repr_html_(self) -> str:
        return f"<p>Impact on {escape(self.site or 'the site')}</p>{self._brief()._repr_html_()}"


@dataclass(frozen=True, eq=False)
class Design:
    """A test: half of the candidates to change, and half to leave. See `design_test` for an example.

    Attributes
    ----------
    changes
        url or keyword, date (empty), group ("test" or "control") and clicks (a month). With the dates filled in, it
        is the table that `impact` takes.
    detectable, days
        The smallest lift that so many days would call a win 8 times in 10. None if no lift would do.
    lengths
        days and detectable, for shorter and longer tests.
    balance
        The two halves: group, rows, clicks, impressions (both a month) and position.
    basis
        "measured" if the site's own history says how far its rows stray by chance, and otherwise "assumed".
    """

    site: str | None
    changes: pl.DataFrame
    detectable: float | None
    days: int
    lengths: pl.DataFrame
    balance: pl.DataFrame
    basis: Basis
    seed: int
    files: tuple[str, ...]
    checks: tuple[Check, ...]
