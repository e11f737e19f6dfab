"""The paper's exploratory analysis, which needs no model."""

from dataclasses import dataclass
from itertools import product

import polars as pl

from queryworth.segments.counts import CLICKS, SearchCounts

_SEARCHES = pl.col("searches")
TOP_CLICKS, TOP_EACH = 7, 3


@dataclass(frozen=True, eq=False)
class Exploration:
    """A log described without a model, before any random fraction was taken. `explore_searches` makes one.

    Attributes
    ----------
    searches, sample_searches
        In all, and in the fraction.
    sponsored_share, median_sponsored_share
        Of all clicks, and of the median keyword's. None without sponsored clicks.
    clicks
        Table 1: clicks (the last is "7+"), share.
    dual_clicks
        Table 2, of the searches with a click: organic, sponsored (the last are "3+"), share.
    statistics
        Table 3: variable, mean, sd, and the fraction's sample_mean and sample_sd.
    sponsored_quartiles
        Keywords with a click, by descending sponsored share: quartile, keywords, sponsored_share, lowest, highest,
        share_of_searches.
    correlations
        Across keywords: of, with, correlation.

    Examples
    --------
    >>> qw.explore_searches(qw.count_searches("log.csv")).dual_clicks.shape
    (16, 3)
    """

    searches: int
    sample_searches: int
    sponsored_share: float | None
    median_sponsored_share: float | None
    clicks: pl.DataFrame
    dual_clicks: pl.DataFrame
    statistics: pl.DataFrame
    sponsored_quartiles: pl.DataFrame
    correlations: pl.DataFrame


def clicks_by_keyword(cells: pl.DataFrame) -> pl.DataFrame:
    """keyword, searches, organic_clicks, sponsored_clicks."""
    clicks = (pl.col("organic_clicks", "sponsored_clicks") * _SEARCHES).sum()
    return cells.group_by("keyword").agg(_SEARCHES.sum(), clicks).sort("keyword")


def explore_searches(counts: SearchCounts) -> Exploration:
    """Describe a log as Jerath, Ma and Park's Tables 1-3 do.

    Parameters
    ----------
    counts
        What `count_searches` returned.

    Returns
    -------
    Exploration
        Those tables, sponsored share by quartile of keywords, and correlations across keywords.

    Examples
    --------
    >>> qw.explore_searches(qw.count_searches("log.csv")).clicks["clicks"].to_list()
    ['0', '1', '2', '3', '4', '5', '6', '7+']
    """
    cells = counts.before_fraction
    keywords = clicks_by_keyword(cells)
    share = pl.col("sponsored_clicks") / CLICKS
    clicked = keywords.filter((CLICKS > 0) & counts.has_ads).with_columns(share=share).sort(-share, "keyword")
    quartiles = clicked.group_by(quartile=pl.int_range(pl.len()) * 4 // pl.len() + 1).agg(
        keywords=pl.len().cast(pl.Int64),
        sponsored_share=pl.sum("sponsored_clicks") / CLICKS.sum(),
        lowest=pl.min("share"),
        highest=pl.max("share"),
        share_of_searches=_SEARCHES.sum() / keywords["searches"].sum(),
    )
    overall, median = (
        clicked.select(pl.sum("sponsored_clicks") / CLICKS.sum(), pl.median("share")).fill_nan(None).row(0)
    )
    each = {"organic": pl.col("organic_clicks"), "sponsored": pl.col("sponsored_clicks")}
    sample = _moments(counts.cells, counts).select(sample_mean="mean", sample_sd="sd")
    return Exploration(
        searches=int(cells["searches"].sum()),
        sample_searches=int(counts.cells["searches"].sum()),
        sponsored_share=overall,
        median_sponsored_share=median,
        clicks=_distribution(cells, {"clicks": CLICKS}, TOP_CLICKS),
        dual_clicks=_distribution(cells.filter(CLICKS > 0), each, TOP_EACH),
        statistics=_moments(cells, counts).hstack(sample),
        sponsored_quartiles=quartiles.sort("quartile"),
        correlations=_correlations(keywords, counts),
    )


def _distribution(cells: pl.DataFrame, by: dict[str, pl.Expr], top: int) -> pl.DataFrame:
    """The share of searches at every combination of counts up to `top`, empty ones included."""
    grid = pl.DataFrame(list(product(range(top + 1), repeat=len(by))), list(by), orient="row")
    found = cells.group_by(count.clip(0, top).alias(name) for name, count in by.items()).agg(_SEARCHES.sum())
    table = grid.join(found, on=list(by), how="left").sort(list(by))
    labels = pl.col(list(by)).cast(pl.String).replace(str(top), f"{top}+")
    return table.select(labels, share=(_SEARCHES.fill_null(0) / _SEARCHES.sum()).fill_nan(None))


def _moments(cells: pl.DataFrame, counts: SearchCounts) -> pl.DataFrame:
    names = ["sponsored_clicks", "organic_clicks"] if counts.has_ads else []
    variables = {"clicks": CLICKS} | {name: pl.col(name) for name in [*names, *counts.search_covariates]}
    rows = []
    for name, value in variables.items():
        mean = (value * _SEARCHES).sum() / _SEARCHES.sum()
        variance = ((value - mean) ** 2 * _SEARCHES).sum() / (_SEARCHES.sum() - 1)
        rows.append(cells.select(variable=pl.lit(name), mean=mean, sd=variance.sqrt().fill_nan(None)))
    return pl.concat(rows)


def _correlations(keywords: pl.DataFrame, counts: SearchCounts) -> pl.DataFrame:
    rates = keywords.select(pl.corr(pl.col("organic_clicks") / _SEARCHES, pl.col("sponsored_clicks") / _SEARCHES))
    rows = [("organic clicks per search", "sponsored clicks per search", rates.item())] * counts.has_ads
    for name in counts.keyword_covariates:
        with_volume = counts.keywords.select(pl.corr("logged_searches", pl.col(name).cast(pl.Float64)))
        rows.append(("searches", name, with_volume.item()))
    schema = {"of": pl.String, "with": pl.String, "correlation": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
