"""How far each word decides the page: from what holds across sites, and then from the keywords whose page is known.

Two keywords share a page with log odds `intercept + slope * cosine`. In the cosine each meaning has a squared weight
of `exp(traits @ effects + its own offset)`.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit

from queryworth.arrays import Floats, Indices
from queryworth.keywords.meanings import NUMBER, Meanings
from queryworth.keywords.parameters import Grouping, Topics
from queryworth.keywords.respelling import fingerprints
from queryworth.text.tokens import Tokens


@dataclass(frozen=True)
class Pairs:
    """Pairs of keywords, (2, pairs) in `rows`, as 0 and 1 by meaning, and whether they have the `same` page."""

    rows: Indices
    first: sparse.csr_array
    second: sparse.csr_array
    both: sparse.csr_array
    same: Floats

    def loss(self, intercept: float, slope: float, log_weights: Floats) -> tuple[float, float, float, Floats]:
        """The log loss, and its derivative by each argument."""
        weights = np.exp(log_weights)
        first, second, both = self.first @ weights, self.second @ weights, self.both @ weights
        cosine = both / np.sqrt(first * second)
        odds = intercept + slope * cosine
        error = expit(odds) - self.same
        pull = error * slope * cosine
        by_weight = (pull / both) @ self.both - ((pull / first) @ self.first + (pull / second) @ self.second) / 2
        return np.sum(np.logaddexp(0, odds) - self.same * odds), error.sum(), error @ cosine, by_weight * weights


def incidence(sets: Tokens) -> sparse.csr_array:
    shape = len(sets.lengths), len(sets.vocabulary)
    return sparse.csr_array((np.ones(len(sets.codes)), (sets.owners, sets.codes)), shape)


def traits(meant: Meanings) -> dict[str, Floats]:
    """What a bare list and the language show of each meaning."""
    sets = meant.sets
    uses = np.bincount(sets.codes, minlength=len(sets.vocabulary))
    each, sums = fingerprints(sets, ~meant.neutral)
    sizes = np.bincount(sets.owners, each != 0, len(sets.lengths)).clip(1)

    def mean(of_tokens: Floats) -> Floats:
        """Drawn towards the list's mean by one use."""
        usual = of_tokens.sum() / max(len(of_tokens), 1)
        return np.asarray((np.bincount(sets.codes, of_tokens, len(uses)) + usual) / (uses + 1))

    # A longer list is scaled to the length that the effects were measured at: they do not hold beyond it.
    length = min(len(sizes), Grouping.MEASURED_LENGTH)
    scaled = np.maximum(uses * length / len(sizes), 1)
    return {
        "rarity": np.log(np.log1p((length + Topics.PRIOR_KEYWORDS) / (1 + scaled))),
        "uses": np.log(scaled),
        "once": 1.0 * (uses == 1),
        "commonness": meant.commonness,
        "neutral": 1.0 * meant.neutral,
        "number": 1.0 * (meant.contrast == NUMBER),
        # A head stands in short keywords, and a modifier in those that are also searched without it.
        "brevity": mean(1 / sizes[sets.owners]),
        "optional": mean(1.0 * (np.isin(sums[sets.owners] - each, sums) & (each != 0))),
    }


def known_pairs(meant: Meanings, pages: Indices) -> Pairs:
    """Each keyword with a page (not -1), beside a few others that share each of its meanings."""
    sets = meant.sets
    held = pl.DataFrame({"row": sets.owners, "meaning": sets.codes})
    held = held.filter((pages[sets.owners] >= 0) & ~meant.neutral[sets.codes]).sort(pl.struct(pl.all()).hash())
    partners = (pl.col("row").shift(step).over("meaning") for step in range(1, Grouping.PARTNERS + 1))
    pairs = pl.concat(held.select("row", partner=partner) for partner in partners).drop_nulls()
    rows = pairs.unique(maintain_order=True).head(Grouping.MOST_PAIRS).to_numpy().astype(np.int64).T
    every = incidence(sets)
    first, second = every[rows[0]], every[rows[1]]
    return Pairs(rows, first, second, first * second, 1.0 * (pages[rows[0]] == pages[rows[1]]))


def contrasts(meant: Meanings, pairs: Pairs) -> list[Indices]:
    """For each contrast that the known pages do not ignore, the alternative that each keyword names, or 0."""
    kept = []
    for kind in np.unique(meant.contrast[meant.contrast != 0]):
        among = meant.contrast == kind
        marks = (fingerprints(meant.sets, among & ~meant.unsaid)[1] >> 2).astype(np.int64) + meant.unsaid[among].any()
        first, second = marks[pairs.rows]
        same = pairs.same[(first != second) & (first > 0) & (second > 0)]
        if len(same) < Grouping.LEAST_CLASHES or same.mean() < Grouping.IGNORED_SHARE:
            kept.append(marks)
    return kept


def deciding(meant: Meanings, pairs: Pairs) -> tuple[Floats, float]:
    """Each meaning's squared weight, and the least cosine at which keywords share a page."""
    log_weights = np.sum([Grouping.EFFECTS[name] * trait for name, trait in traits(meant).items()], axis=0)
    shifts = np.zeros(1 + len(log_weights))
    precision = np.r_[Grouping.SITE_SPREAD, np.full(len(log_weights), Grouping.WORD_SPREAD)] ** -2

    def penalised(shifts: Floats) -> tuple[float, Floats]:
        loss, by_intercept, _, by_weight = pairs.loss(
            Grouping.INTERCEPT + shifts[0], Grouping.SLOPE, log_weights + shifts[1:]
        )
        return loss + precision @ shifts**2 / 2, np.r_[by_intercept, by_weight] + precision * shifts

    if len(pairs.same):
        shifts = minimize(penalised, shifts, jac=True, method="L-BFGS-B", options={"maxiter": Grouping.STEPS}).x
    least = (logit(Grouping.LEAST_CHANCE) - Grouping.INTERCEPT - shifts[0]) / Grouping.SLOPE
    return np.exp(log_weights + shifts[1:]), float(np.clip(least, *Grouping.LIKENESS_RANGE))
