"""What follows from a fitted population: draws for keywords that were not fitted, and each cell's likelihood."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import gammaln

from queryworth.arrays import Floats
from queryworth.segments.evidence import SHARE, Evidence
from queryworth.segments.sampler.chain import KeywordSampler, warm_up
from queryworth.segments.sampler.likelihood import new_searches, set_chances
from queryworth.segments.sampler.model import ABSENT, parts
from queryworth.segments.sampler.posterior import model_of
from queryworth.segments.sampler.start import starting_state
from queryworth.segments.settings import Specification
from queryworth.segments.threads import CancelCheck

WARMUP, SWEEPS_PER_DRAW = 100, 2


def draw_components(
    evidence: Evidence, specification: Specification, populations: Floats, rng: Generator, check_cancelled: CancelCheck
) -> NDArray[np.float32]:
    """(N, K, 3, S): the keywords' components given each population in turn. They do not inform the population."""
    model = model_of(evidence, specification)
    state = starting_state(evidence, model, rng)
    state.population[:] = populations[0]
    sampler = KeywordSampler(model, state, rng)
    warm_up(sampler, WARMUP, check_cancelled)
    components = np.zeros((len(populations), len(state.components), 3, model.segments), np.float32)
    for draw, population in enumerate(populations):
        state.population[:] = population
        for _ in range(SWEEPS_PER_DRAW):
            sampler.sweep()
        components[draw] = state.components[..., : model.segments]
        check_cancelled()
    return components


def log_likelihoods(
    evidence: Evidence, specification: Specification, populations: Floats, components: NDArray[np.float32]
) -> Floats:
    """(cells, N): of one search in each cell, under each draw."""
    model = model_of(evidence, specification)
    searches, cells = new_searches(model), len(evidence.searches)
    padded = np.zeros((components.shape[1], 3, len(model.width)))
    padded[:, SHARE] = ABSENT
    chances = np.zeros((len(populations), cells))
    for draw, population in enumerate(populations):
        padded[..., : model.segments] = components[draw]
        set_chances(model, population, padded, searches)
        chances[draw] = searches.chances[:cells]
    unclicked = (evidence.organic + evidence.sponsored == 0) * parts(model, populations).log_zero_factor
    each: Floats = np.log(chances) + unclicked - (gammaln(evidence.organic + 1) + gammaln(evidence.sponsored + 1))
    return each.T
