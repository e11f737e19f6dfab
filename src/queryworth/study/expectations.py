"""Expected rank and share, integrated over the errors. Plugging means into censored equations gives other numbers."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import log_ndtr, ndtr, ndtri_exp

from queryworth.stats.normal import Floats, censored_mean
from queryworth.study.censored import CensoredFit
from queryworth.study.equations import INTERCEPT
from queryworth.study.measures import DEEPEST, FIRST_PAGE

_NODES, _WEIGHTS = hermegauss(12)


@dataclass(frozen=True)
class Parameters:
    """A system's coefficients by equation and term, its sigmas, and each error's correlation with competition's."""

    coefficients: dict[str, dict[str, float]]
    sigma: dict[str, float]
    rho: dict[str, float]

    @classmethod
    def of(cls, fit: CensoredFit, shift: Floats | None = None) -> "Parameters":
        """The estimates, moved by `shift` on the scale and in the order of `fit.covariance`."""
        moves = iter(np.zeros(len(fit.covariance)) if shift is None else shift)
        parameters = cls({equation.outcome: {} for equation in fit.equations}, {}, {})
        for equation, term, estimate, *_ in fit.coefficients.iter_rows():
            parameters.coefficients[equation][term] = estimate + next(moves)
        for (term, equation, other, estimate, *_), move in zip(fit.errors.iter_rows(), moves, strict=True):
            if term == "sigma":
                parameters.sigma[equation] = estimate * np.exp(move)
            elif equation == "competition":
                parameters.rho[other] = np.tanh(np.arctanh(estimate) + move)
        return parameters

    def linear(self, outcome: str, rows: pl.DataFrame, without: tuple[str, ...] = ()) -> Floats:
        """An equation's linear part. NaN where a regressor is unknown."""
        terms = self.coefficients[outcome]
        used = (term for term in terms if term != INTERCEPT and term not in without)
        return sum((terms[term] * rows[term].to_numpy() for term in used), np.full(rows.height, terms[INTERCEPT]))


@dataclass(frozen=True)
class LatentRank:
    """Each row's uncensored rank, as a mixture of normals: `means` and `weights` are (rows, nodes).

    `surprise` (rows) is the expected error of the competition equation, in standard deviations.
    """

    means: Floats
    weights: Floats
    spread: float
    surprise: Floats

    def below(self, limit: float | Floats) -> Floats:
        """P(rank < limit), for one limit or one per row."""
        chances: Floats = (self.weights * ndtr((np.reshape(limit, (-1, 1)) - self.means) / self.spread)).sum(axis=1)
        return chances

    def mean(self, upper: float | Floats = DEEPEST) -> Floats:
        """The mean of the rank held between 1 and `upper`."""
        means: Floats = (self.weights * censored_mean(self.means, self.spread, 1, np.reshape(upper, (-1, 1)))).sum(
            axis=1
        )
        return means


def latent_rank(parameters: Parameters, rows: pl.DataFrame) -> LatentRank:
    """Given the competition error e1, rank is normal with mean xb + rho s2 e1 / s1 and variance s2^2 (1 - rho^2).

    A CPC above 0 fixes e1; a CPC of 0 truncates it; an unknown CPC leaves it free, and competition with it.
    """
    if "competition" not in parameters.coefficients:
        means = parameters.linear("rank", rows)[:, None]
        return LatentRank(means, np.ones_like(means), parameters.sigma["rank"], np.zeros(rows.height))
    predicted, scale = parameters.linear("competition", rows)[:, None], parameters.sigma["competition"]
    observed, threshold = rows["competition"].to_numpy()[:, None], -predicted / scale
    # Gauss-Hermite nodes, carried by their quantiles into the parts of e1 below and above the threshold.
    quantiles = log_ndtr(_NODES)
    errors = np.hstack([ndtri_exp(quantiles + log_ndtr(threshold)), -ndtri_exp(quantiles + log_ndtr(-threshold))])
    errors = np.where(observed > 0, (observed - predicted) / scale, errors)
    at_zero = np.where(np.isnan(observed), ndtr(threshold), 1.0)
    weights = np.hstack([at_zero * _WEIGHTS, (1 - at_zero) * _WEIGHTS]) / _WEIGHTS.sum()
    sigma, rho = parameters.sigma["rank"], parameters.rho["rank"]
    competition = np.maximum(predicted + scale * errors, 0) * parameters.coefficients["rank"].get("competition", 0)
    means = parameters.linear("rank", rows, without=("competition",))[:, None] + competition + rho * sigma * errors
    return LatentRank(means, weights, sigma * np.sqrt(1 - rho**2), (weights * errors).sum(axis=1))


def expectations(parameters: Parameters, rows: pl.DataFrame) -> pl.DataFrame:
    """expected_rank, p_first_page, linear_share (Equation 7's mean), expected_share (that within 0 and 1) and
    expected_clicks (Equation 8). Null where a regressor or the equation is missing."""
    latent = latent_rank(parameters, rows)
    rank, first_page = latent.mean(rows["rank_limit"].to_numpy()), latent.below(FIRST_PAGE + 0.5)
    share = np.full(rows.height, np.nan)
    if "share" in parameters.coefficients:
        # The share is linear in rank and the first page, so their means are enough.
        means = rows.with_columns(
            rank=rank, first_page=first_page, relevance_x_first_page=pl.col("relevance") * pl.Series(first_page)
        )
        share = parameters.linear("share", means)
        share += parameters.rho.get("share", 0) * parameters.sigma["share"] * latent.surprise
    expected = {
        "expected_rank": rank,
        "p_first_page": first_page,
        "linear_share": share,
        "expected_share": share.clip(0, 1),
        "expected_clicks": share.clip(0, 1) * rows["volume"].to_numpy(),
    }
    return pl.DataFrame(expected, nan_to_null=True)
