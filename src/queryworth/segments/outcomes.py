"""From draws of keywords' components to clicks per search, sponsored share, and the chance of each number of clicks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit

from queryworth.arrays import Floats, Indices
from queryworth.parallel import slices
from queryworth.segments.draws import Draws
from queryworth.segments.evidence import ODDS, RATE, SHARE, Evidence

Components = NDArray[np.floating[Any]]  # (draws, keywords, 3, S)

RANGE = (0.1, 0.9)
# A keyword leans one way when its odds of a sponsored click differ from the log's by this factor, and it is this sure
# to be on that side.
FAR_ENOUGH, SURE_ENOUGH = 1.2, 0.7
_NUMBERS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Mix:
    """The searches of each keyword, as groups that share their search covariates. Sorted by keyword."""

    keyword: Indices
    covariates: Floats
    searches: Floats


def mix_of(evidence: Evidence) -> Mix:
    starts = evidence.group_starts()
    searches = np.add.reduceat(evidence.searches, starts).astype(np.float64)
    return Mix(evidence.keyword[starts], evidence.patterns[evidence.pattern[starts]], searches)


def _by_group(mix: Mix, components: Components, draws: Draws) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
    """A few draws at a time: (draws, S, groups) of rates, log odds and renormalised shares, and the zero factors."""
    at_once = _NUMBERS_AT_ONCE // (len(mix.keyword) * components.shape[-1]) + 1
    for some in slices(len(components), at_once):
        own = components[some].transpose(2, 0, 3, 1).astype(np.float64).take(mix.keyword, axis=-1)
        effects = (mix.covariates @ draws.search_effects[some]).transpose(2, 0, 1)[:, :, None, :]
        rate, zero_factor = np.exp(own[RATE] + effects[RATE]), draws.zero_factor[some, None, None]
        yield rate, own[ODDS] + effects[ODDS], np.exp(own[SHARE]) / (1 + (zero_factor - 1) * np.exp(-rate)), zero_factor


def expected_clicks(mix: Mix, components: Components, draws: Draws) -> tuple[Floats, Floats]:
    """(draws, keywords) of all clicks per search, and of sponsored clicks per search."""
    firsts = np.flatnonzero(np.diff(mix.keyword, prepend=-1))
    found = []
    for rate, odds, share, _ in _by_group(mix, components, draws):
        by_group = np.stack([(share * rate).sum(axis=1), (share * rate * expit(odds)).sum(axis=1)])
        found.append(np.add.reduceat(by_group * mix.searches, firsts, axis=-1))
    clicks, sponsored = np.concatenate(found, axis=1) / np.add.reduceat(mix.searches, firsts)
    return clicks, sponsored


def click_chances(mix: Mix, components: Components, draws: Draws, most: int) -> Floats:
    """(groups, most + 1): the posterior mean chance of 0, 1, ... clicks. The last column is `most` or more."""
    chances = np.zeros((most + 1, len(mix.keyword)))
    for rate, _, share, zero_factor in _by_group(mix, components, draws):
        term = share * np.exp(-rate) / len(components)
        chances[0] += (term * zero_factor).sum(axis=(0, 1))
        for clicks in range(1, most):
            term *= rate
            term /= clicks
            chances[clicks] += term.sum(axis=(0, 1))
    chances[most] = np.maximum(1 - chances.sum(axis=0), 0)
    return chances.T


def describe_keywords(
    mix: Mix, components: Components, draws: Draws, overall_sponsored_share: float | None
) -> pl.DataFrame:
    """A row per keyword, with 80% ranges. Without sponsored clicks in the log, what rests on them is null."""
    clicks, sponsored = expected_clicks(mix, components, draws)
    share = sponsored / clicks
    # The ratio of the means, so that clicks times share is the expected number of sponsored clicks.
    about_ads = with_range("sponsored_share", share, sponsored.mean(axis=0) / clicks.mean(axis=0))
    about_ads["p_ads"] = (share > (overall_sponsored_share or 0)).mean(axis=0)
    columns = with_range("clicks_per_search", clicks, clicks.mean(axis=0)) | about_ads
    for segment, log_shares in enumerate(np.moveaxis(components[:, :, SHARE], -1, 0), start=1):
        shares = np.exp(log_shares, dtype=np.float64)
        columns |= with_range(f"segment_{segment}", shares, shares.mean(axis=0))
    table = pl.DataFrame(columns)
    if overall_sponsored_share is None:
        table = table.with_columns(pl.lit(None, pl.Float64).alias(name) for name in about_ads)
    return table.select(_leans(overall_sponsored_share or 0), pl.all())


def _leans(overall: float) -> pl.Expr:
    share, p_ads = pl.col("sponsored_share"), pl.col("p_ads")
    ratio = share * (1 - overall) / ((1 - share) * overall)
    leans = pl.when(ratio >= FAR_ENOUGH, p_ads >= SURE_ENOUGH).then(pl.lit("ads"))
    either = leans.when(ratio <= 1 / FAR_ENOUGH, 1 - p_ads >= SURE_ENOUGH).then(pl.lit("seo"))
    return either.when(p_ads.is_not_null()).then(pl.lit("either")).alias("leans")


def with_range(name: str, values: Floats, estimate: Floats, ends: tuple[float, float] = RANGE) -> dict[str, Floats]:
    low, high = np.quantile(values, ends, axis=0)
    return {name: estimate, f"{name}_low": low, f"{name}_high": high}
