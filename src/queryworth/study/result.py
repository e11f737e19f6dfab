"""`Study`: Nagpal and Petersen's tables and figures, as numbers."""

from dataclasses import dataclass
from html import escape

import polars as pl

from queryworth.checks import Check
from queryworth.study.censored import CensoredFit
from queryworth.study.instrument import Instrument

ROWS_LEFT_OUT = "Rows left out"


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Nagpal and Petersen's tables and figures on your data. `fit_study` makes one.

    A table that the data cannot give is empty. Intervals are 95%, and docs/reference/outputs.md has the columns.

    Attributes
    ----------
    sites
        Those studied. With none, every site on the results pages is.
    fit
        Table 6, whose `coefficients` and `log_likelihood` are also the study's.
    results_pages, summary, relevance_summary
        Tables 3, 5 and A4.
    marginal_effects, comparison
        Figure 4, and Figures 5 to 7.
    claims
        Whether each of the paper's findings holds here.
    keywords
        Each site and keyword's expected rank, share and clicks.
    rows
        The variables as they were fitted.
    instrument
        How strongly popularity predicts competition. None without that equation.
    monthly
        Whether clicks are a month's. Otherwise they are those of the export's period.
    left_out, changes
        The reason for each missing equation, and every other departure that the data forced.
    checks
        How far the figures can be trusted.
    by_impressions
        Whether impressions stand in for searches. They are then of the same period as the clicks.
    uncompared
        Why there is no `comparison`, if there is none.
    files
        The names of those that it was made from.

    Examples
    --------
    >>> study = qw.fit_study(qw.read("exports/"))
    >>> "rank" in study.coefficients["equation"]
    True
    >>> study.claims.columns[:3]
    ['claim', 'sign', 'verdict']
    """

    sites: tuple[str, ...]
    fit: CensoredFit
    results_pages: pl.DataFrame
    summary: pl.DataFrame
    relevance_summary: pl.DataFrame
    marginal_effects: pl.DataFrame
    comparison: pl.DataFrame
    claims: pl.DataFrame
    keywords: pl.DataFrame
    rows: pl.DataFrame
    instrument: Instrument | None
    monthly: bool
    left_out: dict[str, str]
    changes: tuple[str, ...]
    checks: tuple[Check, ...]
    by_impressions: bool = False
    uncompared: str | None = None
    files: tuple[str, ...] = ()

    @property
    def coefficients(self) -> pl.DataFrame:
        """Table 6: equation, term, estimate, std_error, z, p_value, low, high."""
        return self.fit.coefficients

    @property
    def log_likelihood(self) -> float:
        return self.fit.log_likelihood

    @property
    def subject(self) -> str:
        """Whom the study is of, in a few words."""
        return f"{len(self.sites)} sites" if len(self.sites) > 2 else " and ".join(self.sites) or "every listed site"

    @property
    def rows_left_out(self) -> str:
        """What share of the rows went unused, and why. Empty if none did."""
        return next((check.finding for check in self.checks if check.name == ROWS_LEFT_OUT), "")

    def _notes(self) -> list[str]:
        return [*(check.finding for check in self.checks if check.status != "pass"), *self.changes]

    def __repr__(self) -> str:
        return "\n".join([f"Study of {self.subject}", repr(self.fit), *self._notes()])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self._notes())
        return f"<h4>Study of {escape(self.subject)}</h4>{self.fit._repr_html_()}<ul>{notes}</ul>"
