"""From counted searches to the sampler's arrays."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.segments.counts import SearchCounts
from queryworth.segments.evidence import Evidence

# The paper's covariates keep their units, and so its priors. A user's are fitted per standard deviation.
_IN_OWN_UNITS = {"popularity", "retailer", "brand", "length", "sponsored_shown", "weekend"}


@dataclass(frozen=True, eq=False)
class Scaling:
    """How covariates enter the model: less their average, and over a unit."""

    names: tuple[str, ...]
    average: Floats
    unit: Floats

    def of(self, rows: pl.DataFrame) -> Floats:
        """(rows, covariates). An unknown value is taken to be average."""
        scaled: Floats = np.nan_to_num((_matrix(rows, self.names) - self.average) / self.unit)
        # A constant covariate must come out as 0 exactly, whatever the rounding of its average.
        return np.where(np.abs(scaled) < 1e-9, 0.0, scaled)


@dataclass(frozen=True, eq=False)
class Design:
    keyword: Scaling  # popularity first
    search: Scaling
    patterns: Floats  # each distinct set of search covariates, scaled
    pattern_shares: Floats  # of the log's searches


def with_popularity(keywords: pl.DataFrame) -> pl.DataFrame:
    return keywords.with_columns(popularity=pl.col("popularity_rank").log())


def arrange(counts: SearchCounts) -> tuple[Design, Evidence]:
    keywords = with_popularity(counts.keywords)
    covariates = counts.search_covariates
    cells = counts.cells.join(keywords.select("keyword").with_row_index("__keyword"), on="keyword").with_columns(
        __pattern=pl.struct(covariates).rank("dense") - 1 if covariates else pl.lit(0)
    )
    columns = ["__keyword", "__pattern", "organic_clicks", "sponsored_clicks", "searches"]
    cells = cells.sort(columns)
    patterns = cells.group_by("__pattern").agg(*(pl.first(name) for name in covariates), pl.sum("searches"))
    patterns = patterns.sort("__pattern")
    shares = patterns["searches"].to_numpy() / patterns["searches"].sum()

    by_keyword = _scaling(keywords, ("popularity", *counts.keyword_covariates), np.ones(keywords.height))
    by_search = _scaling(patterns, covariates, shares)
    design = Design(by_keyword, by_search, by_search.of(patterns), shares)
    keyword, pattern, organic, sponsored, searches = (cells[name].to_numpy().astype(np.int64) for name in columns)
    return design, Evidence(keyword, pattern, organic, sponsored, searches, design.patterns, by_keyword.of(keywords))


def _matrix(rows: pl.DataFrame, names: tuple[str, ...]) -> Floats:
    return np.array([rows[name].cast(pl.Float64).to_numpy() for name in names]).reshape(len(names), rows.height).T


def _scaling(rows: pl.DataFrame, names: tuple[str, ...], weights: Floats) -> Scaling:
    values = np.ma.masked_invalid(_matrix(rows, names))
    average = np.array([np.ma.average(column, weights=weights) for column in values.T])
    deviation = np.sqrt([np.ma.average(column**2, weights=weights) for column in (values - average).T])
    return Scaling(names, average, np.where([name in _IN_OWN_UNITS for name in names], 1.0, deviation))
