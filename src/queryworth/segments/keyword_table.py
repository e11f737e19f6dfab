"""Describes every keyword of a log, fitted or not, and how well the model accounts for their clicks."""

from functools import partial

import numpy as np
import polars as pl
from numpy.random import Generator

from queryworth.arrays import Floats, Indices
from queryworth.progress import Progress
from queryworth.segments.evidence import Evidence
from queryworth.segments.outcomes import Components, click_chances, describe_keywords, mix_of
from queryworth.segments.problem import Problem
from queryworth.segments.sampler.posterior import Posterior, as_draws
from queryworth.segments.sampler.scoring import draw_components
from queryworth.segments.settings import Specification
from queryworth.segments.threads import CancelCheck, in_parallel

BATCH_KEYWORDS, BATCH_CELLS = 1_500, 60_000
LEAST_TOP_CLICKS = 7


def describe_log(
    problem: Problem, specification: Specification, posterior: Posterior, overall: float | None, progress: Progress
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row per keyword, in order, and the observed and predicted share of searches with each number of clicks."""
    evidence, draws = problem.evidence, as_draws(posterior.model, posterior.populations)
    clicks = evidence.organic + evidence.sponsored
    most = max(int(clicks.max()), LEAST_TOP_CLICKS)
    representative = _representatives(evidence, problem.fitted)
    copies = np.bincount(representative, minlength=len(representative))
    others = np.setdiff1d(representative, problem.fitted)
    done = []

    def describe(keywords: Indices, some: Evidence, components: Components) -> tuple[pl.DataFrame, Floats]:
        mix = mix_of(some)
        chances = click_chances(mix, components, draws, most)
        table = describe_keywords(mix, components, draws, overall).with_columns(number=keywords)
        return table, (mix.searches * copies[keywords][mix.keyword]) @ chances

    def score(keywords: Indices, rng: Generator, check_cancelled: CancelCheck) -> tuple[pl.DataFrame, Floats]:
        some = evidence.of(keywords)
        components = draw_components(some, specification, posterior.populations, rng, check_cancelled)
        described = describe(keywords, some, components)
        done.append(len(keywords))
        return described

    batches = evidence.of(others).batches(BATCH_KEYWORDS, BATCH_CELLS) if len(others) else []
    rngs = np.random.default_rng([specification.seed, 0]).spawn(len(batches))
    tasks = [partial(score, others[batch], rng) for batch, rng in zip(batches, rngs, strict=True)]
    found = in_parallel(tasks, lambda: progress("Scoring every keyword", sum(done) / max(len(others), 1)))
    found.append(describe(problem.fitted, evidence.of(problem.fitted), posterior.components))

    rows = pl.concat(table for table, _ in found)
    table = pl.DataFrame({"number": representative}).join(rows, on="number", maintain_order="left").drop("number")
    distribution = {
        "clicks": np.arange(most + 1),
        "observed": np.bincount(clicks, evidence.searches, most + 1) / evidence.searches.sum(),
        "predicted": sum(searches for _, searches in found) / evidence.searches.sum(),
    }
    return table, pl.DataFrame(distribution)


def _representatives(evidence: Evidence, fitted: Indices) -> Indices:
    """For each keyword, one with the same cells and covariates, a fitted one if possible. A long tail has few kinds."""
    cells = pl.DataFrame({name: getattr(evidence, name) for name in ("pattern", "organic", "sponsored", "searches")})
    cells = cells.select(keyword=evidence.keyword, cell=pl.struct(pl.all()).rank("dense"))
    keywords = (
        cells.group_by("keyword").agg("cell").sort("keyword").hstack(pl.DataFrame(evidence.covariates, orient="row"))
    )
    first = pl.col("keyword").sort_by(~pl.col("keyword").is_in(fitted.tolist()), "keyword").first()
    return keywords.select(first.over(keywords.columns[1:])).to_numpy().ravel()


def errors_by_keyword(keywords: pl.DataFrame) -> pl.DataFrame:
    """The paper's MAPE of each keyword's clicks. A keyword with no click of a kind has no percentage error in it."""
    predicted = pl.col("searches") * pl.col("clicks_per_search")
    kinds = {
        "organic": (pl.col("organic_clicks"), predicted * (1 - pl.col("sponsored_share").fill_null(0))),
        "sponsored": (pl.col("sponsored_clicks"), predicted * pl.col("sponsored_share")),
        "all": (pl.col("organic_clicks") + pl.col("sponsored_clicks"), predicted),
    }
    error, searches = pl.col("error"), pl.col("searches")
    rows = (
        keywords.filter(observed > 0)
        .with_columns(error=(expected / observed - 1).abs())
        .select(
            clicks=pl.lit(kind),
            keywords=pl.len().cast(pl.Int64),
            mape=error.mean(),
            mape_by_volume=(error * searches).sum() / searches.sum(),
        )
        for kind, (observed, expected) in kinds.items()
    )
    return pl.concat(rows).filter(pl.col("keywords") > 0)
