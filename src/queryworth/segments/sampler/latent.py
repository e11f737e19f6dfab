"""Latent popularity: searches_k ~ Poisson(exp(m + X_k a + u_k)) with u_k ~ N(0, t^2), and u_k as the covariate.

The chain holds each keyword's log volume m + X_k a + u_k. Every proposal comes from the volume model, and is accepted
on what it does to the prior of the keywords' components.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln

from queryworth.arrays import Floats, Indices
from queryworth.segments.evidence import ODDS, RATE, SHARE
from queryworth.segments.sampler.hyperprior import COEFFICIENT_SD, VARIANCE_SCALE, VARIANCE_SHAPE
from queryworth.segments.sampler.keyword_update import State
from queryworth.segments.sampler.model import Model, Row, parts

WARMUP, DRAWS = 50, 100


@dataclass(frozen=True, eq=False)
class Volumes:
    """All the log's keywords, fitted or not, and their posterior means under the volume model alone."""

    searches: Floats
    design: Floats  # (keywords, P): ones, and the centred covariates other than popularity
    log_volume: Floats
    coefficients: Floats

    def popularity(self, log_volume: Floats, coefficients: Floats) -> Floats:
        """u, centred."""
        centred: Floats = log_volume - self.log_volume.mean() - self.design[:, 1:] @ coefficients[1:]
        return centred


def fit_volumes(searches: Floats, covariates: Floats, rng: Generator) -> Volumes:
    design = np.column_stack([np.ones(len(searches)), covariates[:, 1:]])
    log_volume = np.log(searches)
    sampler = VolumeSampler(Volumes(searches, design, log_volume, np.linalg.lstsq(design, log_volume)[0]), rng)
    log_volumes, coefficients = np.zeros(len(searches)), np.zeros(design.shape[1])
    for sweep in range(WARMUP + DRAWS):
        sampler.sweep()
        if sweep >= WARMUP:
            log_volumes += sampler.log_volume / DRAWS
            coefficients += sampler.coefficients / DRAWS
    return Volumes(searches, design, log_volumes, coefficients)


class VolumeSampler:
    """Alone, or tied to a chain of the segment model, whose popularity covariate it then rewrites."""

    def __init__(self, volumes: Volumes, rng: Generator, tied: tuple[Model, State, Indices] | None = None) -> None:
        self.volumes, self.rng, self.tied = volumes, rng, tied
        self.log_volume, self.coefficients, self.variance = volumes.log_volume, volumes.coefficients, 1.0

    def sweep(self) -> None:
        design, rng = self.volumes.design, self.rng
        expected = design @ self.coefficients
        gaps = self.log_volume - expected
        self.variance = (VARIANCE_SCALE + float(gaps @ gaps) / 2) / rng.gamma(VARIANCE_SHAPE + len(gaps) / 2)

        # As a density of the log volume, the Poisson likelihood is that of a Gamma variable's log.
        proposed = np.log(rng.gamma(self.volumes.searches))
        log_ratio = (gaps**2 - (proposed - expected) ** 2) / (2 * self.variance)
        log_ratio += self._components_prior(proposed, self.coefficients)
        log_ratio -= self._components_prior(self.log_volume, self.coefficients)
        self.log_volume = np.where(-rng.exponential(size=len(gaps)) < log_ratio, proposed, self.log_volume)

        covariance = np.linalg.inv(design.T @ design / self.variance + np.eye(design.shape[1]) / COEFFICIENT_SD**2)
        centre = covariance @ (self.log_volume @ design) / self.variance
        proposed = rng.multivariate_normal(centre, covariance, method="cholesky")
        change = self._components_prior(self.log_volume, proposed)
        change -= self._components_prior(self.log_volume, self.coefficients)
        if -rng.exponential() < change.sum():
            self.coefficients = proposed
        if self.tied:
            model, _, fitted = self.tied
            model.covariates[:, 0] = self.volumes.popularity(self.log_volume, self.coefficients)[fitted]

    def _components_prior(self, log_volume: Floats, coefficients: Floats) -> Floats:
        """Per keyword, the terms of its components' log prior that depend on popularity."""
        density = np.zeros(len(log_volume))
        if self.tied is None:
            return density
        model, state, fitted = self.tied
        popularity = self.volumes.popularity(log_volume, coefficients)[fitted, None]
        view, components = parts(model, state.population), state.components[..., : model.segments]
        rows = view.rows[:, : model.segments]
        effects = popularity * view.keyword_effects[0] + model.covariates[:, 1:] @ view.keyword_effects[1:]
        gaps = components[:, [RATE, ODDS]] - rows[[Row.RATE_MEAN, Row.ODDS_MEAN]] - effects[:, :, None]
        normal = -0.5 * (gaps**2 * np.exp(-rows[[Row.RATE_LOG_VARIANCE, Row.ODDS_LOG_VARIANCE]])).sum(axis=(1, 2))
        concentration = np.exp(rows[Row.SHARE_LEVEL] + popularity * rows[Row.SHARE_SLOPE])
        dirichlet = (concentration * components[:, SHARE] - gammaln(concentration)).sum(axis=1)
        density[fitted] = normal + dirichlet + gammaln(concentration.sum(axis=1))
        return density
