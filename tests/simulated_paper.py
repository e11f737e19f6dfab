"""The simulated market with outcomes drawn from Equations 5 to 7 exactly, so that a fit has known answers.

The measures are worked out here afresh, not by the study's code, so that recovering the truth tests that code too.
"""

import operator
from datetime import timedelta

import numpy as np
import polars as pl

from queryworth.data.spans import DAYS_IN_MONTH
from queryworth.demo.site_catalogue import AUTHORITY
from queryworth.demo.site_market import DOMAIN, Market
from queryworth.demo.site_traffic import DAYS, LAST_DAY
from queryworth.text.relevance import relevance
from queryworth.text.tokens import specificity

# The first two equations have Table 6's slopes. Its share equation leaves 0-1, so this one is flatter.
COEFFICIENTS = {
    "competition": {
        "intercept": -0.2,
        "popularity": 0.095,
        "specificity": 0.009,
        "relevance_mean": 0.196,
        "authority_mean": 0.136,
    },
    "rank": {
        "intercept": 12.0,
        "competition": 6.361,
        "specificity": -1.147,
        "relevance": -5.469,
        "authority": -2.580,
        "relevance_x_specificity": 0.914,
        "authority_x_specificity": 0.074,
        "authority_x_relevance": -5.627,
        "authority_x_relevance_x_specificity": 0.969,
    },
    "share": {"intercept": 0.42, "rank": -0.008, "first_page": 0.05, "relevance": 0.03, "relevance_x_first_page": 0.06},
}
SIGMA = {"competition": 0.45, "rank": 9.0, "share": 0.03}
RHO = {("competition", "rank"): -0.4, ("competition", "share"): -0.2, ("rank", "share"): 0.35}
_LIMITS = {"competition": (0, np.inf), "rank": (1, 30), "share": (-np.inf, np.inf)}


def paper_tables(market: Market, rng: np.random.Generator) -> dict[str, pl.DataFrame]:
    """Plain keywords, results, rankings and traffic tables. Positions and clicks are not whole numbers."""
    results = market.results.filter(pl.col("site") != DOMAIN).drop("site")
    own = market.keywords.drop_nulls("url").select("keyword", "url", "title", "volume")
    results = results.join(own, on="keyword", how="semi", maintain_order="left")
    own = own.with_columns(page_authority=rng.integers(5, 70, own.height), domain_authority=pl.lit(AUTHORITY, pl.Int64))
    rows = draw_outcomes(_measures(own, results), rng)
    period = {"start": pl.lit(LAST_DAY - timedelta(DAYS - 1)), "end": pl.lit(LAST_DAY)}
    searches = pl.col("volume") * DAYS / DAYS_IN_MONTH
    page = ["url", "title", "page_authority", "domain_authority"]
    return {
        "keywords": rows.select("keyword", "volume", cpc=pl.col("competition").exp() - 1),
        "results": results,
        "rankings": rows.select(pl.lit(DOMAIN).alias("site"), "keyword", pl.col("rank").alias("position"), *page),
        "traffic": rows.select(
            "keyword", **period, clicks=pl.col("share") * searches, impressions=searches, position="rank"
        ),
    }


def draw_outcomes(rows: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """`rows`, which hold the exogenous variables, with the interactions and the three outcomes."""
    correlation = np.eye(3)
    correlation[np.triu_indices(3, 1)] = correlation[np.tril_indices(3, -1)] = list(RHO.values())
    errors = rng.multivariate_normal(np.zeros(3), correlation, rows.height, method="cholesky")
    for (outcome, terms), error in zip(COEFFICIENTS.items(), errors.T, strict=True):
        slopes = {term: value for term, value in terms.items() if term != "intercept"}
        rows = rows.with_columns(pl.reduce(operator.mul, term.split("_x_")).alias(term) for term in slopes)
        latent = terms["intercept"] + rows.select(list(slopes)).to_numpy() @ list(slopes.values())
        rows = rows.with_columns(pl.Series(outcome, np.clip(latent + SIGMA[outcome] * error, *_LIMITS[outcome])))
        if outcome == "rank":
            rows = rows.with_columns(first_page=(pl.col("rank") < 10.5).cast(pl.Float64))
    return rows


def _measures(own: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    pages = relevance(pl.concat([own, results], how="diagonal"), method="paper", language="english")
    authorities = pages.select("page_authority", "domain_authority").to_numpy().astype(float)
    standard = (authorities - authorities.mean(axis=0)) / authorities.std(axis=0, ddof=1)
    pages = pages.with_columns(authority=standard @ np.abs(np.linalg.eigh(standard.T @ standard)[1][:, -1]))
    means = (
        pages.slice(own.height).group_by("keyword").agg(pl.col("relevance", "authority").mean().name.suffix("_mean"))
    )
    rows = pages.head(own.height).join(means, on="keyword", maintain_order="left")
    return rows.with_columns(
        popularity=pl.col("volume").log(),
        specificity=specificity(rows["keyword"], "english"),
        relevance=pl.col("relevance") - pl.col("relevance_mean"),
        authority=pl.col("authority") - pl.col("authority_mean"),
    )
