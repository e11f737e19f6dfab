"""What the coefficients imply: the paper's Figures 4 to 7, and whether its claims hold here."""

import math

import numpy as np
import polars as pl

from queryworth.data.tables import AUTHORITIES
from queryworth.errors import InputError
from queryworth.study.censored import ESTIMATE, Z_95, CensoredFit
from queryworth.study.descriptions import moments
from queryworth.study.expectations import Parameters, as_columns, expectations, expected_values
from queryworth.study.measures import Scaling
from queryworth.study.system import SITE, TERMS, TIMES, with_interactions

OUTCOMES = ("expected_rank", "expected_share", "expected_clicks")
_DRAWS = 400


def marginal_effects(fit: CensoredFit, rows: pl.DataFrame) -> pl.DataFrame:
    """Figure 4: the change in latent rank per unit of relevance, by keyword length and the site's authority."""
    shortest, longest = np.quantile(rows["specificity"], [0.01, 0.99]).round().astype(int)
    table = [
        (
            level,
            authority,
            length,
            *_interval(fit, "rank", _derivative("relevance", specificity=length, authority=authority)),
        )
        for level, authority in _authority_levels(fit, rows).items()
        for length in range(shortest, longest + 1)
        if "relevance" in fit.estimates("rank")
    ]
    return pl.DataFrame(
        table, {"level": pl.String, "authority": pl.Float64, "length": pl.Int64, **ESTIMATE}, orient="row"
    )


def claims(fit: CensoredFit, rows: pl.DataFrame) -> pl.DataFrame:
    """The paper's findings, each as a combination of coefficients with the sign that it expects."""
    means = {name: moments(rows[name])[0] for name in ("specificity", "relevance", "authority")}
    levels = _authority_levels(fit, rows)
    by_length = {level: _derivative("relevance", "specificity", authority=value) for level, value in levels.items()}
    stated = [
        ("Popular keywords have more competition", "competition", {"popularity": 1.0}, 1),
        ("Competition worsens rank", "rank", {"competition": 1.0}, 1),
        ("A more relevant title improves rank", "rank", _derivative("relevance", **means), -1),
        ("Authority improves rank", "rank", _derivative("authority", **means), -1),
        ("With high authority, relevance helps more on broad keywords", "rank", by_length.get("high"), 1),
        ("With low authority, relevance helps more on specific keywords", "rank", by_length.get("low"), -1),
        ("A worse rank lowers the share of clicks", "share", {"rank": 1.0}, -1),
        ("Relevance adds more to the share on page one", "share", {"relevance_x_first_page": 1.0}, 1),
    ]
    table = []
    for claim, outcome, weights, sign in stated:
        if weights and next(iter(weights)) in fit.estimates(outcome):
            estimate, std_error, low, high = _interval(fit, outcome, weights)
            verdict = "inconclusive" if low <= 0 <= high else "agrees" if estimate * sign > 0 else "disagrees"
            table.append((claim, sign, verdict, estimate, std_error, low, high))
    return pl.DataFrame(table, {"claim": pl.String, "sign": pl.Int64, "verdict": pl.String, **ESTIMATE}, orient="row")


def example_sites(
    pool: pl.DataFrame, scaling: Scaling, strong: tuple[float, float] | None, weak: tuple[float, float] | None
) -> pl.DataFrame:
    """A strong and a weak site's page and domain authority: by default the 90th and 10th percentiles of `pool`."""
    sites = []
    for name, given, quantile in (("strong", strong, 0.9), ("weak", weak, 0.1)):
        if given is not None and not (np.shape(given) == (2,) and all(0 <= value <= 100 for value in given)):
            raise InputError(f"The {name} site needs a page and a domain authority from 0 to 100, not {given}.")
        values = given or pool.select(pl.col(AUTHORITIES).quantile(quantile)).row(0)
        sites.append((name, *values))
    table = pl.DataFrame(sites, {"strength": pl.String, **dict.fromkeys(AUTHORITIES, pl.Float64)}, orient="row")
    unused = (part for part in AUTHORITIES if part not in scaling.authority.parts)
    return table.with_columns(pl.lit(None, pl.Float64).alias(part) for part in unused)


def comparison(
    fit: CensoredFit, scaling: Scaling, rows: pl.DataFrame, keywords: pl.DataFrame, sites: pl.DataFrame, seed: int
) -> pl.DataFrame:
    """Figures 5 to 7: each site writing for each keyword, with a title one standard deviation above the usual.

    `keywords` are rows of the study with `breadth`. Intervals come from draws of the parameters.
    """
    if "authority" not in fit.estimates("rank"):
        sites = sites.clear(1).with_columns(strength=pl.lit("typical"))
    cases = sites.join(keywords.drop(AUTHORITIES), how="cross", maintain_order="left_right")
    effects = {name: pl.lit(rows[name].mean()) for name in rows.columns if name.startswith(SITE)}
    # The example sites are nobody's, so they take the average site effect.
    cases = scaling.apply(cases.with_columns(site=pl.lit(None, pl.String), **effects))
    cases = with_interactions(
        cases.with_columns(relevance=sum(moments(rows["relevance"])), rank_limit=rows["rank_limit"].median())
    )
    expected = expectations(Parameters.of(fit), cases).select(OUTCOMES)
    variances, axes = np.linalg.eigh(fit.covariance)
    shifts = np.random.default_rng(seed).standard_normal((_DRAWS, len(axes))) * np.sqrt(variances.clip(0)) @ axes.T
    columns = as_columns(cases)
    draws = [expected_values(parameters, columns) for parameters in Parameters.shifted(fit, shifts)]
    ends = {
        f"{name}_{end}": np.quantile([draw[name] for draw in draws], quantile, axis=0)
        for name in OUTCOMES
        for end, quantile in (("low", 0.025), ("high", 0.975))
    }
    seen = pl.col("authority").is_between(rows["authority"].min(), rows["authority"].max())
    described = ("strength", *AUTHORITIES, "breadth", "keyword", "volume", "authority", "relevance")
    facts = cases.select(*described, extrapolated=~seen.fill_null(True))
    return facts.hstack(expected).hstack(pl.DataFrame(ends, nan_to_null=True))


def _derivative(*by: str, **at: float) -> dict[str, float]:
    """Each term's weight in the rank equation's derivative in the variables `by`, with the others held `at`."""
    terms = (term for term in TERMS["rank"] if set(by) <= set(term.split(TIMES)))
    return {term: math.prod(at[name] for name in term.split(TIMES) if name not in by) for term in terms}


def _authority_levels(fit: CensoredFit, rows: pl.DataFrame) -> dict[str, float]:
    mean, spread = moments(rows["authority"])
    if "authority_x_relevance" in fit.estimates("rank"):
        return {"high": mean + spread, "low": mean - spread}
    return {"any": mean}


def _interval(fit: CensoredFit, outcome: str, weights: dict[str, float]) -> tuple[float, float, float, float]:
    estimate, std_error = fit.combine(outcome, weights)
    return estimate, std_error, estimate - Z_95 * std_error, estimate + Z_95 * std_error
