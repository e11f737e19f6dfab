"""The chance that a phrase's search terms, or one term, bring far fewer conversions than their cost should.

A term's conversions are Poisson. Its rate is the usual one, times its phrase's effect, times a lognormal effect of its
own. A phrase's effect is lognormal too, but a few phrases and terms are junk instead. How far terms and phrases differ,
and how many are junk, is learned from the account. So the more phrases turn out ordinary, the more it takes to condemn
one. Every effect is integrated over one grid.
"""

import heapq
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logsumexp, softmax

from queryworth.arrays import Flags, Floats, Indices
from queryworth.planning.parameters import Waste

# The effects, as logarithms. Waste ends half a step past one of them.
_STEP = 0.2
_LOG_EFFECTS = np.log(Waste.SHARE) + _STEP * (np.arange(-18, 22) + 0.5)
_EFFECTS = np.exp(_LOG_EFFECTS)
_JUNK = (_EFFECTS < Waste.JUNK) / np.sum(_EFFECTS < Waste.JUNK)
# Keeps the logarithm of an impossible count finite.
_TINY = 1e-300


@dataclass(frozen=True)
class Finding:
    """`phrase` is None for a term on its own. No term belongs to two findings."""

    phrase: int | None
    terms: Indices
    chance: float


def usual_rate(cost: Floats, conversions: Floats) -> float:
    """Conversions for a unit of cost. A few stars, such as a brand that nobody named, do not set it for the rest."""
    rate = conversions.sum() / cost.sum()
    for _ in range(20):
        rate = _without_stars(conversions, rate * cost).sum() / cost.sum()
    return float(rate)


def find_waste(holds: csr_array, expected: Floats, conversions: Floats, share: float) -> list[Finding]:
    """Waste is what converts at under `share` of the `expected`. `holds` has a row of terms for each phrase.

    The phrase with the strongest evidence takes its terms, and the others are judged again without them. So a word is
    not blamed for the company that it keeps. Of equals, the first is taken.
    """
    wasteful = share > _EFFECTS
    if not wasteful.any():
        return []
    counts = _without_stars(conversions, expected)
    # Most terms have a click or two and no conversion, so they have few different likelihoods.
    kinds, kind = np.unique(np.c_[counts, np.log(expected).round(2)], axis=0, return_inverse=True)
    logs = np.outer(kinds[:, 0], _LOG_EFFECTS) - np.outer(np.exp(kinds[:, 1]), _EFFECTS)
    by_rate = np.exp(logs - logs.max(axis=1, keepdims=True))
    term_prior, spread, junk = _learn(by_rate, np.bincount(kind), Waste.TERM_SPREADS)
    # A term may be junk whatever its phrase, so one bad term does not condemn its words.
    by_effect = np.log(by_rate @ ((1 - junk) * _lognormal(spread, _LOG_EFFECTS) + junk * _JUNK).T + _TINY)
    of_kinds = csr_array((np.ones(len(kind)), (np.arange(len(kind)), kind)))
    pooled = (holds @ of_kinds) @ by_effect
    # A term is in several phrases, so they are weighted to count it once.
    once = np.full(len(pooled), len(np.unique(holds.indices)) / max(1, holds.nnz))
    prior, *_ = _learn(softmax(pooled, axis=1), once, Waste.PHRASE_SPREADS)

    findings, free = [], np.ones(len(kind), bool)
    queue = [(-odds, phrase) for phrase, odds in enumerate(_log_odds(pooled, prior, wasteful)) if _is_sure(odds)]
    heapq.heapify(queue)
    while queue:
        before, phrase = heapq.heappop(queue)
        held = holds.indices[holds.indptr[phrase] : holds.indptr[phrase + 1]]
        terms = held[free[held]].astype(np.int64)
        odds = float(_log_odds(by_effect[kind[terms]].sum(axis=0), prior, wasteful))
        if len(terms) < Waste.LEAST_TERMS or not _is_sure(odds):
            continue
        if odds < -before - 1e-6:
            heapq.heappush(queue, (-odds, phrase))
            continue
        free[terms] = False
        findings.append(Finding(phrase, terms, float(expit(odds))))

    alone = _log_odds(logs, term_prior, wasteful)[kind]
    lone = np.flatnonzero(free & _is_sure(alone))
    return findings + [Finding(None, np.array([term]), float(expit(alone[term]))) for term in lone]


def _without_stars(conversions: Floats, expected: Floats) -> Floats:
    return np.minimum(conversions, Waste.STAR_TIMES * expected + Waste.STAR_MORE)


def _lognormal(spread: float, log_means: Floats | float = 0.0) -> Floats:
    """The chance of each effect, in a row for each mean."""
    centres = np.reshape(log_means, (-1, 1)) - spread**2 / 2
    return np.asarray(softmax(-0.5 * ((_LOG_EFFECTS - centres) / spread) ** 2, axis=1))


def _learn(likelihoods: Floats, weights: Floats | Indices, spreads: tuple[float, ...]) -> tuple[Floats, float, float]:
    """From rows of likelihoods, each counted by its weight: the chance of each effect, the spread, the share of junk.

    All are averages over the possible spreads and shares, by how well each fits.
    """
    spread, junk, chance = np.array([(each, *junk) for each in spreads for junk in Waste.JUNK_SHARES.items()]).T
    priors = (1 - junk[:, None]) * np.vstack([_lognormal(each) for each in spread]) + junk[:, None] * _JUNK
    posterior = softmax(weights @ np.log(likelihoods @ priors.T + _TINY) + np.log(chance))
    return posterior @ priors, float(posterior @ spread), float(posterior @ junk)


def _log_odds(log_likelihoods: Floats, prior: Floats, wasteful: Flags) -> Floats:
    posterior = log_likelihoods + np.log(prior + _TINY)
    return np.asarray(logsumexp(posterior[..., wasteful], axis=-1) - logsumexp(posterior[..., ~wasteful], axis=-1))


def _is_sure(log_odds: Floats | float) -> Flags:
    return np.asarray(expit(log_odds) >= Waste.SURE)
