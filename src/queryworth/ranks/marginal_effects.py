"""Marginal effects of a better title and of more authority on log position.

Trees give steps, and share a title's credit among many features. These slopes come from one small regression.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, log_expit, log_ndtr

from queryworth.arrays import Floats
from queryworth.ranks.pages import PAGERANK
from queryworth.ranks.parameters import (
    EFFECT_PRIORS,
    FEWEST_GROUPS,
    MOST_SITE_EFFECTS,
    NARROWED,
    PAGERANK_PRIOR,
    RESIDUAL_SCALE,
)

_MEASURES = {"title": "relevance", "page_authority": "page_authority", "domain_authority": "domain_authority"}
_OWN_MEASURES = _MEASURES | {PAGERANK: PAGERANK}
_ADDRESS = ("path_match", "host_match")
_COMPETITION = ("rival_relevance", "rival_page_authority", "difficulty", "log_volume", "words")
_STEP = 1e-6


@dataclass(frozen=True)
class MarginalEffect:
    """The fall in log position for one unit more, which is never negative, and its standard deviation."""

    estimate: float
    spread: float
    learned: bool

    @property
    def log_spread(self) -> float:
        """The standard deviation of the slope's log, taking it as log-normal."""
        return float(np.sqrt(np.log1p(min(self.spread / self.estimate, 1) ** 2)))


# Each predictor's coefficient and its variance, by one table alone.
Estimates = dict[str, tuple[float, float]]


def fit_marginal_effects(ranked: pl.DataFrame | None, results: pl.DataFrame | None) -> dict[str, MarginalEffect]:
    """Pool the prior with what described rankings and results show."""
    shown = [_within_sites(ranked) if ranked is not None else {}, _within_pages(results) if results is not None else {}]
    slopes = {}
    for predictor, (prior_mean, prior_spread) in (EFFECT_PRIORS | {PAGERANK: PAGERANK_PRIOR}).items():
        means, variances = np.array([(prior_mean, prior_spread**2), *(e[predictor] for e in shown if predictor in e)]).T
        spread = float(np.sum(1 / variances) ** -0.5)
        score = np.sum(means / variances) * spread
        # The mean of that normal distribution above zero.
        estimate = spread * (score + np.exp(-(score**2) / 2 - log_ndtr(score)) / np.sqrt(2 * np.pi))
        slopes[predictor] = MarginalEffect(float(estimate), spread, spread < NARROWED * prior_spread)
    return slopes


def _within_sites(ranked: pl.DataFrame) -> Estimates:
    """Compare a site's rows with each other. They are cut off at their depth, and the likelihood says so."""
    sites = ranked["site"].value_counts().sort("count", "site", descending=True)["site"].head(MOST_SITE_EFFECTS)
    lead = pl.col("domain_authority") - pl.col("rival_domain_authority")
    effects = {f"site {site}": pl.col("site") == site for site in sites}
    terms = ranked.with_columns(domain_authority=lead)
    terms = terms.select(*_OWN_MEASURES.values(), *_ADDRESS, *_COMPETITION, **effects)
    return _estimates(terms.cast(pl.Float64), ranked["position"], ranked["depth"].to_numpy(), ranked["group"])


def _within_pages(results: pl.DataFrame) -> Estimates:
    """Compare the pages of one results page with each other."""
    measures = pl.col(*_MEASURES.values(), *_ADDRESS, "has_authority").cast(pl.Float64)
    terms = results.select(measures - measures.mean().over("keyword"), pl.col("depth").log())
    return _estimates(terms, results["position"], np.full(results.height, np.inf), results["group"])


def _estimates(terms: pl.DataFrame, positions: pl.Series, depths: Floats, groups: pl.Series) -> Estimates:
    columns = []
    for column in terms:
        varies = column.drop_nulls().round(9).n_unique() > 1
        if varies and groups.filter(column.is_not_null()).n_unique() >= FEWEST_GROUPS:
            columns.append(column.fill_null(strategy="mean"))
            if column.has_nulls():
                columns.append(column.is_null().cast(pl.Float64).alias(f"no {column.name}"))
    names = [column.name for column in columns]
    if not set(names) & set(_OWN_MEASURES.values()):
        return {}
    values = pl.DataFrame(columns).to_numpy()
    spreads = values.std(axis=0)
    standard = (values - values.mean(axis=0)) / spreads
    clusters = groups.rank("dense").to_numpy().astype(np.int64) - 1
    slopes, variances = _truncated_regression(standard, positions.to_numpy(), depths, clusters)
    found = {name: (-slopes[i] / spreads[i], variances[i] / spreads[i] ** 2) for i, name in enumerate(names)}
    return {
        predictor: found[name]
        for predictor, name in _OWN_MEASURES.items()
        if name in found and 0 < found[name][1] < np.inf
    }


def _truncated_regression(x: Floats, positions: Floats, depths: Floats, clusters: np.ndarray) -> tuple[Floats, Floats]:
    """Slopes of a logistic log position, seen rounded and only down to `depths`, and their variances.

    A variance is the larger of the clustered and the ordinary one, since few clusters understate the first.
    """
    from scipy.optimize import minimize

    x = np.column_stack([x, np.ones(len(x))])
    # Infinite limits stand far out, where the logistic is flat.
    lower = np.where(positions > 1, np.log(positions - 0.5), -50.0)
    upper, limit = np.log(positions + 0.5), np.minimum(np.log(depths + 0.5), 50.0)
    start = np.concatenate([np.zeros(x.shape[1] - 1), [np.log(positions).mean(), np.log(RESIDUAL_SCALE)]])

    def scores(theta: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's log likelihood, and its derivatives by the row's mean and by the log scale."""
        mean, scale = x @ theta[:-1], np.exp(theta[-1])
        low, high, last = (lower - mean) / scale, (upper - mean) / scale, (limit - mean) / scale
        width = -np.expm1(low - high)
        by_low, by_high, by_last = -expit(low), expit(-high), -expit(-last)
        return (
            log_expit(high) + log_expit(-low) + np.log(width) - log_expit(last),
            -(by_low + by_high + by_last) / scale,
            -(by_low * low + by_high * high + by_last * last + (high - low) * (1 - width) / width),
        )

    def loss(theta: Floats) -> tuple[float, Floats]:
        """With a standard normal prior around the start, which keeps collinear terms finite."""
        likelihood, by_mean, by_scale = scores(theta)
        away = theta - start
        return (away @ away / 2 - likelihood.sum()) / len(x), (away - np.append(by_mean @ x, by_scale.sum())) / len(x)

    bounds = [(-20.0, 20.0)] * x.shape[1] + [(-3.0, 2.0)]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    curvature = np.array([loss(best + step)[1] - loss(best)[1] for step in _STEP * np.eye(len(best))]) / _STEP
    inverse = np.linalg.pinv(len(x) * curvature)
    _, by_mean, by_scale = scores(best)
    sums = np.column_stack([np.bincount(clusters, score) for score in (*(by_mean * x.T), by_scale)])
    return best[:-2], np.maximum(np.diag(inverse @ sums.T @ sums @ inverse), np.diag(inverse))[:-2]
