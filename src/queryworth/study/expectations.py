"""Expected rank and share, integrated over the errors. Plugging means into censored equations gives other numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
import polars.selectors as cs
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import log_ndtr, ndtr, ndtri_exp

from queryworth.arrays import Floats
from queryworth.stats.normal import censored_mean
from queryworth.study.censored import CensoredFit
from queryworth.study.equations import INTERCEPT
from queryworth.study.measures import DEEPEST, FIRST_PAGE

Columns = Mapping[str, Floats]
_NODES, _WEIGHTS = hermegauss(12)


@dataclass(frozen=True)
class Parameters:
    """A system's coefficients by equation and term, its sigmas, and each error's correlation with competition's."""

    coefficients: dict[str, dict[str, float]]
    sigma: dict[str, float]
    rho: dict[str, float]

    @classmethod
    def of(cls, fit: CensoredFit) -> "Parameters":
        """The estimates."""
        return next(cls.shifted(fit, np.zeros((1, len(fit.covariance)))))

    @classmethod
    def shifted(cls, fit: CensoredFit, shifts: Floats) -> Iterator["Parameters"]:
        """The estimates, moved by each row of `shifts`, which is on the scale and in the order of `fit.covariance`."""
        coefficients, errors = fit.coefficients.rows(), fit.errors.rows()
        for moves in map(iter, shifts):
            parameters = cls({equation.outcome: {} for equation in fit.equations}, {}, {})
            for equation, term, estimate, *_ in coefficients:
                parameters.coefficients[equation][term] = estimate + next(moves)
            for (term, equation, other, estimate, *_), move in zip(errors, moves, strict=True):
                if term == "sigma":
                    parameters.sigma[equation] = estimate * np.exp(move)
                elif equation == "competition":
                    parameters.rho[other] = np.tanh(np.arctanh(estimate) + move)
            yield parameters

    def linear(self, outcome: str, columns: Columns, without: tuple[str, ...] = ()) -> Floats:
        """An equation's linear part. NaN where a regressor is unknown."""
        terms = self.coefficients[outcome]
        slopes = (terms[term] * columns[term] for term in terms if term not in (INTERCEPT, *without))
        return sum(slopes, terms[INTERCEPT] * columns[INTERCEPT])


def as_columns(rows: pl.DataFrame) -> Columns:
    """The numeric columns as arrays, NaN where unknown, with the intercept's."""
    return {column.name: column.to_numpy() for column in rows.select(cs.float())} | {INTERCEPT: np.ones(rows.height)}


@dataclass(frozen=True)
class LatentRank:
    """Each row's uncensored rank, as a mixture of normals: `means` and `weights` are (rows, nodes).

    `generalised_residual` (rows) is the expected error of the competition equation, in standard deviations.
    """

    means: Floats
    weights: Floats
    spread: float
    generalised_residual: Floats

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


def latent_rank(parameters: Parameters, columns: Columns) -> LatentRank:
    """Given the competition error e1, rank is normal with mean xb + rho s2 e1 / s1 and variance s2^2 (1 - rho^2).

    A CPC above 0 fixes e1; a CPC of 0 truncates it; an unknown CPC leaves it free, and competition with it.
    """
    if "competition" not in parameters.coefficients:
        means = parameters.linear("rank", columns)[:, None]
        return LatentRank(means, np.ones_like(means), parameters.sigma["rank"], np.zeros(len(means)))
    predicted, scale = parameters.linear("competition", columns)[:, None], parameters.sigma["competition"]
    observed, threshold = columns["competition"][:, None], -predicted / scale
    # Gauss-Hermite nodes, carried by their quantiles into the parts of e1 below and above the threshold.
    quantiles = log_ndtr(_NODES)
    errors = np.hstack([ndtri_exp(quantiles + log_ndtr(threshold)), -ndtri_exp(quantiles + log_ndtr(-threshold))])
    errors = np.where(observed > 0, (observed - predicted) / scale, errors)
    at_zero = np.where(np.isnan(observed), ndtr(threshold), 1.0)
    weights = np.hstack([at_zero * _WEIGHTS, (1 - at_zero) * _WEIGHTS]) / _WEIGHTS.sum()
    sigma, rho = parameters.sigma["rank"], parameters.rho["rank"]
    competition = np.maximum(predicted + scale * errors, 0) * parameters.coefficients["rank"].get("competition", 0)
    means = parameters.linear("rank", columns, without=("competition",))[:, None] + competition + rho * sigma * errors
    return LatentRank(means, weights, sigma * np.sqrt(1 - rho**2), (weights * errors).sum(axis=1))


def expected_values(parameters: Parameters, columns: Columns) -> dict[str, Floats]:
    """expected_rank, p_first_page, linear_share (Equation 7's mean), expected_share (that, within 0 and 1) and
    expected_clicks (Equation 8). NaN where a regressor or the equation is missing."""
    latent = latent_rank(parameters, columns)
    rank, first_page = latent.mean(columns["rank_limit"]), latent.below(FIRST_PAGE + 0.5)
    share = np.full(len(rank), np.nan)
    if "share" in parameters.coefficients:
        # The share is linear in rank and the first page, so their means are enough.
        means = {"rank": rank, "first_page": first_page, "relevance_x_first_page": columns["relevance"] * first_page}
        share = parameters.linear("share", {**columns, **means})
        share += parameters.rho.get("share", 0) * parameters.sigma["share"] * latent.generalised_residual
    return {
        "expected_rank": rank,
        "p_first_page": first_page,
        "linear_share": share,
        "expected_share": share.clip(0, 1),
        "expected_clicks": share.clip(0, 1) * columns["volume"],
    }


def expectations(parameters: Parameters, rows: pl.DataFrame) -> pl.DataFrame:
    """`expected_values` for a frame, null where unknown."""
    return pl.DataFrame(expected_values(parameters, as_columns(rows)), nan_to_null=True)
