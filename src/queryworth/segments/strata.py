"""Which keywords of a large log the population is fitted to."""

import numpy as np
from numpy.random import Generator

from queryworth.arrays import Floats, Indices
from queryworth.segments.evidence import Evidence


def sample_by_volume(evidence: Evidence, limit: int, rng: Generator) -> tuple[Indices, Floats]:
    """Up to `limit` keywords in ascending order, and how many of the log's searches each stands for.

    The model is conditional on volume, so choosing by volume biases nothing. Within a doubling of volume every keyword
    has the same chance, and the sample is spread evenly over their clicks, so that it looks like the whole.
    """
    searches = evidence.per_keyword(evidence.searches)
    stratum = np.log2(searches).astype(int)
    sizes = np.bincount(stratum)
    clicks = [
        evidence.per_keyword(evidence.searches * each) / searches for each in (evidence.sponsored, evidence.organic)
    ]
    order = np.lexsort((rng.random(len(searches)), *clicks, stratum))
    places = [
        start + ((np.arange(taken) + rng.random()) * size / taken).astype(int)
        for start, size, taken in zip(np.cumsum(sizes) - sizes, sizes, _allocation(sizes, limit), strict=True)
        if taken
    ]
    chosen = np.sort(order[np.concatenate(places)])
    whole, sampled = np.bincount(stratum, searches), np.bincount(stratum[chosen], searches[chosen])
    return chosen, searches[chosen] * whole[stratum[chosen]] / sampled[stratum[chosen]]


def _allocation(sizes: Indices, limit: int) -> Indices:
    """Nearly even, since often-searched keywords say the most, but in proportion to the fourth root of each size."""
    strata = np.repeat(np.arange(len(sizes)), sizes)
    turn = np.concatenate([np.arange(size) for size in sizes]) / sizes[strata] ** 0.25
    return np.bincount(strata[np.argsort(turn, kind="stable")[:limit]], minlength=len(sizes))
