"""Posterior draws of the population, and the table that sums them up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.segments.design import Design
from queryworth.segments.settings import Specification

EQUATIONS = ("clicks", "sponsored")
INTERVAL = (0.025, 0.975)
Name = tuple[str, str, int | None]  # equation, term, segment


@dataclass(frozen=True, eq=False)
class Draws:
    """Every array begins (chains, draws), or (draws,) once pooled. Each draw's segments ascend by click rate.

    An axis of 2 is the equation. Effects are on the scaled covariates.
    """

    mean: Floats  # (2, S)
    variance: Floats  # (2, S)
    share_level: Floats  # (S,)
    share_slope: Floats  # (S,)
    zero_factor: Floats
    keyword_effects: Floats  # (P, 2)
    search_effects: Floats  # (Q, 2)
    volume: Floats  # with latent popularity, (P + 1,): the intercept, the other covariates' effects, and the variance

    def pooled(self) -> "Draws":
        draws = self.zero_factor.size
        return Draws(**{name: array.reshape(draws, *array.shape[2:]) for name, array in vars(self).items()})

    def __getitem__(self, which: Any) -> "Draws":
        return Draws(**{name: array[which] for name, array in vars(self).items()})


def named(draws: Draws, design: Design, specification: Specification) -> dict[Name, Floats]:
    """Each sampled parameter's (chains, draws), in the units of the user's covariates."""
    found: dict[Name, Floats] = {}

    def by_segment(equation: str, term: str, values: Floats) -> None:
        found.update({(equation, term, s + 1): values[..., s] for s in range(specification.segments)})

    for row, equation in enumerate(EQUATIONS[: 1 + specification.has_ads]):
        by_segment(equation, "mean", draws.mean[..., row, :])
        by_segment(equation, "variance", draws.variance[..., row, :])
        for scaling, effects in ((design.keyword, draws.keyword_effects), (design.search, draws.search_effects)):
            for column, term in enumerate(scaling.names):
                found[equation, term, None] = effects[..., column, row] / scaling.unit[column]
    found["clicks", "zero_factor", None] = draws.zero_factor
    by_segment("shares", "level", draws.share_level)
    by_segment("shares", "popularity", draws.share_slope)
    if specification.popularity == "latent":
        volume = draws.volume / np.array([1.0, *design.keyword.unit[1:], 1.0])
        for column, term in enumerate(("mean", *design.keyword.names[1:], "variance")):
            found["volume", term, None] = volume[..., column]
    # What the method fixes, or the log cannot inform, never moved.
    return {name: values for name, values in found.items() if np.ptp(values) > 0}


def parameter_table(parameters: dict[Name, Floats]) -> pl.DataFrame:
    values = np.stack(list(parameters.values()))
    low, high = np.quantile(values, INTERVAL, axis=(1, 2))
    ess, r_hat = diagnose(values)
    names = pl.DataFrame(
        list(parameters), {"equation": pl.String, "term": pl.String, "segment": pl.Int64}, orient="row"
    )
    return names.with_columns(estimate=values.mean(axis=(1, 2)), low=low, high=high, ess=ess, r_hat=r_hat)


def diagnose(values: Floats) -> tuple[Floats, Floats]:
    """Bulk ESS and rank-normalised split R-hat of (parameters, chains, draws)."""
    from arviz_stats.base import array_stats

    with np.errstate(divide="ignore", invalid="ignore"):
        ess, r_hat = array_stats.ess(values, method="bulk"), array_stats.rhat(values, method="rank")
    # Both are undefined for a chain that never moved, which is as far from converged as can be.
    return np.nan_to_num(ess), np.nan_to_num(r_hat, nan=99.0, posinf=99.0)
