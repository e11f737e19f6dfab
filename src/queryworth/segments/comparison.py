"""How many segments: Table 4, by out-of-sample prediction."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import logsumexp

from queryworth.arrays import Floats
from queryworth.checks import Check
from queryworth.errors import InputError
from queryworth.progress import Progress, silent, stage
from queryworth.prose import counted
from queryworth.segments.counts import SearchCounts
from queryworth.segments.draws import diagnose
from queryworth.segments.evidence import MOST_SEGMENTS, Evidence
from queryworth.segments.keyword_table import BATCH_CELLS, BATCH_KEYWORDS
from queryworth.segments.leave_one_out import leave_one_out
from queryworth.segments.outcomes import click_chances, mix_of
from queryworth.segments.problem import Problem, pose, require_counts
from queryworth.segments.result import SegmentComparison
from queryworth.segments.sampler.posterior import Posterior, as_draws, sample_posterior
from queryworth.segments.sampler.scoring import log_likelihoods
from queryworth.segments.settings import Method, Popularity, Sampling, Specification

# Predictions settle long before the segments' own parameters do, so each candidate gets a short run.
CHAINS, WARMUP, SWEEPS = 2, 300, 400
BAD_PARETO_K, BAD_SEARCHES_ALLOWED = 0.7, 0.01
HELD_OUT = 0.2
MAE_DRAWS = slice(None, None, 8)  # a mean over all searches needs few
UNSETTLED_R_HAT = 1.1


# Of one number of segments: the log predictive density of one search in each cell, and its other columns in the table.
_Score = tuple[Floats, dict[str, float]]


def compare_segments(
    counts: SearchCounts,
    segments: Iterable[int] = range(1, 7),
    method: Method = "auto",
    seed: int = 0,
    *,
    popularity: Popularity = "rank",
    sampling: Sampling | None = None,
    progress: Progress = silent,
) -> SegmentComparison:
    """Score each number of segments, and choose the smallest within two standard errors of the best.

    The score is PSIS-LOO. Where that is unreliable, as for keywords seen once, a fifth of the searches is held out.

    Parameters
    ----------
    counts
        What `count_searches` returned.
    segments
        The numbers to try.
    method, seed, popularity, progress
        As for `fit_segments`.
    sampling
        As for `fit_segments`, but each number gets at most a short run of two chains.

    Returns
    -------
    SegmentComparison
        The scores, and the number chosen.

    Examples
    --------
    >>> short = qw.Sampling(warmup=50, max_sweeps=50)
    >>> qw.compare_segments(qw.count_searches("log.csv"), [1, 2], sampling=short).chosen in (1, 2)
    True
    """
    require_counts(counts)
    numbers = sorted(set(segments)) if isinstance(segments, Iterable) else []
    if not numbers:
        raise InputError(f"Give the numbers of segments to compare, such as range(1, 7), not {segments!r}.")
    candidates = [Specification(number, method, popularity, counts.has_ads, seed) for number in numbers]
    sampling = sampling or Sampling()
    return compare(pose(counts, candidates[0], sampling), candidates, sampling, progress)


def compare(
    problem: Problem,
    candidates: list[Specification],
    sampling: Sampling,
    progress: Progress,
    patience: int = MOST_SEGMENTS,
) -> SegmentComparison:
    """Tries the candidates in order, until `patience` of them have been tried beyond the choice so far."""
    limits = {"warmup": min(sampling.warmup, WARMUP), "max_sweeps": min(sampling.max_sweeps, SWEEPS)}
    short, evidence = replace(sampling, chains=CHAINS, **limits), problem.evidence.of(problem.fitted)

    def attempt(fitted: Evidence, held_out: Evidence | None) -> SegmentComparison | None:
        scores = []
        for index, candidate in enumerate(candidates):
            title = f"Trying {counted(candidate.segments, 'segment')}"
            part = stage(progress, index / len(candidates), (index + 1) / len(candidates), title)
            posterior = sample_posterior(fitted, candidate, short, lambda draws: 0.0, part, problem.latent)
            pointwise, measures = _score(fitted, held_out, candidate, posterior)
            if not held_out and measures["bad_pareto_share"] > BAD_SEARCHES_ALLOWED:
                return None
            scores.append((pointwise, measures))
            criterion = "held-out searches" if held_out else "leave-one-out"
            comparison = _comparison(candidates[: index + 1], scores, held_out or fitted, criterion)
            if candidate.segments >= comparison.chosen + patience:
                break
        return comparison

    held = np.random.default_rng(candidates[0].seed).binomial(evidence.searches, HELD_OUT)
    comparison = attempt(evidence, None) or attempt(
        evidence.recounted(evidence.searches - held), evidence.recounted(held)
    )
    assert comparison
    return comparison


def _score(fitted: Evidence, held_out: Evidence | None, candidate: Specification, posterior: Posterior) -> _Score:
    pointwise, pareto, totals = [], [], np.zeros(len(posterior.populations))
    for batch in fitted.batches(BATCH_KEYWORDS, BATCH_CELLS // 6):
        some, given = fitted.of(batch), (candidate, posterior.populations, posterior.components[:, batch])
        each = log_likelihoods(some, *given)
        totals += some.searches @ each
        left_out, pareto_k = leave_one_out(each)
        pareto.append(pareto_k)
        pointwise.append(_log_mean_exp(log_likelihoods(held_out.of(batch), *given)) if held_out else left_out)
    pareto_k = np.concatenate(pareto)
    chains = len(posterior.draws.mean)
    return np.concatenate(pointwise), {
        "largest_pareto_k": max(pareto_k[np.isfinite(pareto_k)], default=np.nan),
        "bad_pareto_share": np.average(pareto_k > BAD_PARETO_K, weights=fitted.searches),
        "lmd": -float(_log_mean_exp(-totals)),
        "mae": _mean_absolute_error(fitted, posterior),
        "r_hat": diagnose(totals.reshape(1, chains, -1))[1][0],
    }


def _log_mean_exp(values: Floats) -> Floats:
    mean: Floats = logsumexp(values, axis=-1) - np.log(values.shape[-1])
    return mean


def _mean_absolute_error(evidence: Evidence, posterior: Posterior) -> float:
    """Between a search's clicks and those of a search simulated like it."""
    clicks = evidence.organic + evidence.sponsored
    counts = np.arange(2 * clicks.max() + 10)
    draws = as_draws(posterior.model, posterior.populations[MAE_DRAWS])
    chances = click_chances(mix_of(evidence), posterior.components[MAE_DRAWS], draws, int(counts[-1]))
    errors = chances @ np.abs(counts[:, None] - counts[: clicks.max() + 1])
    group = np.searchsorted(evidence.group_starts(), np.arange(len(clicks)), side="right") - 1
    return float(np.average(errors[group, clicks], weights=evidence.searches))


def _comparison(
    candidates: list[Specification], scores: list[_Score], scored: Evidence, criterion: str
) -> SegmentComparison:
    pointwise = np.array([densities for densities, _ in scores])
    elpd = pointwise @ scored.searches
    gaps = pointwise - pointwise[elpd.argmax()]
    difference = gaps @ scored.searches
    error = np.sqrt((gaps - difference[:, None] / scored.searches.sum()) ** 2 @ scored.searches)
    numbers = [int(candidate.segments) for candidate in candidates]
    chosen = numbers[int(np.argmax(difference >= -2 * error))]
    table = pl.DataFrame({"segments": numbers, "elpd": elpd, "difference": difference, "difference_se": error})
    others = pl.DataFrame([measures for _, measures in scores]).fill_nan(None)
    table = table.hstack(others).with_columns(chosen=pl.col("segments") == chosen)
    finding = f"Of {', '.join(map(str, numbers))} segments, {chosen} is the fewest that predicts as well as the best"
    advice = ""
    if unsettled := table.filter(pl.col("r_hat") > UNSETTLED_R_HAT)["segments"].to_list():
        advice = f"The chains had not settled for {', '.join(map(str, unsettled))}. See if another seed agrees."
    elif chosen == numbers[-1] and len(numbers) > 1:
        advice = "It is also the most that was tried, so more might do better."
    check = Check("number of segments", "review" if advice else "pass", f"{finding} ({criterion}).", advice)
    return SegmentComparison(table, chosen, criterion, (check,))
