"""A search log, counted."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from queryworth.checks import Check

CLICKS = pl.col("organic_clicks") + pl.col("sponsored_clicks")


def tallied(set_aside: Mapping[str, int]) -> str:
    """Each reason is a plural, so its count follows it."""
    return "; ".join(f"{reason} ({count:,})" for reason, count in set_aside.items())


@dataclass(frozen=True, eq=False, repr=False)
class SearchCounts:
    """What `count_searches` keeps of a log. It holds no user or search id.

    Attributes
    ----------
    cells
        keyword, the search covariates, organic_clicks, sponsored_clicks, searches.
    keywords
        keyword, searches, logged_searches and popularity_rank (both before any sampling), the keyword covariates.
    before_fraction
        The cells before a random fraction of the searches was taken.
    keyword_covariates, search_covariates
        Those columns' names.
    brands, retailers
        The names by which keywords were marked.
    set_aside
        Rows or searches that were not counted, by reason.
    checks
        What was found in the log.
    files
        The names of those that were read.

    Examples
    --------
    >>> counts = qw.count_searches("log.csv")
    >>> counts.cells["searches"].sum() == counts.keywords["searches"].sum()
    True
    """

    cells: pl.DataFrame
    keywords: pl.DataFrame
    before_fraction: pl.DataFrame
    keyword_covariates: tuple[str, ...]
    search_covariates: tuple[str, ...]
    brands: tuple[str, ...]
    retailers: tuple[str, ...]
    set_aside: dict[str, int]
    checks: tuple[Check, ...]
    files: tuple[str, ...] = ()

    @property
    def has_ads(self) -> bool:
        return bool(self.cells["sponsored_clicks"].max())

    def __repr__(self) -> str:
        sizes = f"{self.keywords['searches'].sum():,} searches of {self.keywords.height:,} keywords"
        aside = f"; set aside: {tallied(self.set_aside)}" * bool(self.set_aside)
        return f"SearchCounts({sizes} in {self.cells.height:,} cells{aside})"
