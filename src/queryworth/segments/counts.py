"""A search log, counted."""

from dataclasses import dataclass

import polars as pl

from queryworth.checks import Check

CLICKS = pl.col("organic_clicks") + pl.col("sponsored_clicks")


@dataclass(frozen=True, eq=False, repr=False)
class SearchCounts:
    """What `count_searches` keeps of a log. It holds no user or search id.

    cells: keyword, the search covariates, organic_clicks, sponsored_clicks, searches.
    keywords: keyword, searches, logged_searches and popularity_rank (both before any sampling), the keyword covariates.
    before_fraction: the cells before a random fraction of the searches was taken.
    set_aside: rows or searches that were not counted, by reason.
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

    @property
    def has_ads(self) -> bool:
        return bool(self.cells["sponsored_clicks"].max())

    def __repr__(self) -> str:
        sizes = f"{self.keywords['searches'].sum():,} searches of {self.keywords.height:,} keywords"
        aside = "".join(f"; set aside {count:,} {reason}" for reason, count in self.set_aside.items())
        return f"SearchCounts({sizes} in {self.cells.height:,} cells{aside})"
