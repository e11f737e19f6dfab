"""`Study`: Nagpal and Petersen's tables and figures, as numbers."""

from dataclasses import dataclass
from html import escape

import polars as pl

from queryworth.checks import Check
from queryworth.study.censored import CensoredFit
from queryworth.study.instrument import Instrument


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A table that the data cannot give is empty. Intervals are 95%, and docs/reference/outputs.md has the columns.

    `left_out` has the reason for each missing equation, and `changes` every other departure that the data forced.
    Clicks are a month's if `monthly`, and otherwise those of the export's period.
    """

    sites: tuple[str, ...]
    fit: CensoredFit  # Table 6
    results_pages: pl.DataFrame  # Table 3
    summary: pl.DataFrame  # Table 5
    relevance_summary: pl.DataFrame  # Table A4
    marginal_effects: pl.DataFrame  # Figure 4
    comparison: pl.DataFrame  # Figures 5-7
    claims: pl.DataFrame
    keywords: pl.DataFrame
    rows: pl.DataFrame
    instrument: Instrument | None
    monthly: bool
    left_out: dict[str, str]
    changes: tuple[str, ...]
    checks: tuple[Check, ...]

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

    def _notes(self) -> list[str]:
        return [*(check.finding for check in self.checks if check.status != "pass"), *self.changes]

    def __repr__(self) -> str:
        return "\n".join([f"Study of {self.subject}", repr(self.fit), *self._notes()])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self._notes())
        return f"<h4>Study of {escape(self.subject)}</h4>{self.fit._repr_html_()}<ul>{notes}</ul>"
