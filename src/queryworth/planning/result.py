"""`Plan`: what `plan` returns, and `plan.json` stores."""

from dataclasses import dataclass, field
from html import escape

import polars as pl

from queryworth.arrays import Floats
from queryworth.checks import Basis, Check
from queryworth.data.tables import Source
from queryworth.data.unit import Unit
from queryworth.evaluation.result import Backtest
from queryworth.settings import Settings


@dataclass(frozen=True)
class Money:
    """The one currency that the plan's amounts are in. Prices in another are left out, never converted."""

    currency: str | None
    conversion_rate: float | None
    conversion_value: float | None
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class Total:
    """A set of pages once all its work has taken effect. The range is 80%; None is unknown."""

    pages: int
    hours: float
    clicks_now: float | None
    clicks_basis: Basis | None
    gain: float | None
    gain_low: float | None
    gain_high: float | None
    revenue: float | None
    basis: Basis


@dataclass(frozen=True)
class Views:
    """Short lists that answer one question each, most important row first."""

    quick_wins: pl.DataFrame
    underclicked: pl.DataFrame
    competing: pl.DataFrame
    declines: pl.DataFrame
    gaps: pl.DataFrame
    ads: pl.DataFrame
    breadth: pl.DataFrame


@dataclass(frozen=True)
class Curve:
    """`rates` has position, site and generic; `observed` the site's traffic in bands of position."""

    basis: Basis
    rates: pl.DataFrame
    observed: pl.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """Which pages to work on, and what that should bring. Figures are per `unit`. See `plan` for an example.

    Attributes
    ----------
    keywords, pages, views
        A row for every keyword read and for every page, the best first; and short lists that answer one question each.
    total, months, everything
        The sums of the chosen pages, and their path month by month; and the sums of every page with work to do.
    past
        The measured clicks of the chosen pages' keywords in earlier periods.
    outcomes
        For each row of `pages`, equally likely values of its gain.
    curve, accuracy, checks
        The click curve, its and the rank model's scores on held-out rows, and what to know before relying on the plan.
    site, unit, money, brand_terms, settings, sources
        What the plan was made for, and from.
    assumptions, next_file
        The settings that it rests on (setting, value, meaning), and the file that would improve it most.
    """

    site: str | None
    unit: Unit
    money: Money
    total: Total
    everything: Total
    keywords: pl.DataFrame
    pages: pl.DataFrame
    outcomes: Floats
    months: pl.DataFrame
    views: Views
    curve: Curve
    accuracy: Backtest
    brand_terms: pl.DataFrame
    assumptions: pl.DataFrame
    next_file: str | None
    checks: tuple[Check, ...]
    sources: tuple[Source, ...]
    settings: Settings
    past: pl.DataFrame = field(default_factory=pl.DataFrame)

    def _headline(self) -> str:
        total, pages = self.total, f"Plan for {self.site or 'the site'}: {self.total.pages:,} pages"
        if total.gain is None:
            return f"{pages}; their gain is unknown without search volumes"
        likely = f"{total.gain_low:,.0f} to {total.gain_high:,.0f}"
        return f"{pages} gain {total.gain:,.0f} clicks per {self.unit.name} ({likely})"

    def _best(self) -> pl.DataFrame:
        return self.pages.head(10).select("page", "action", "gain", "gain_low", "gain_high", "basis")

    def __repr__(self) -> str:
        return f"{self._headline()}\n{self._best()}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._headline())}</p>{self._best()._repr_html_()}"
