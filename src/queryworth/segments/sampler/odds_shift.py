"""Shifts or widens one segment's sponsored odds in every keyword at once, keeping each keyword's sponsored clicks.

A segment that seldom clicks ads could click them far less, or somewhat more, if the others made up the difference.
Every other move holds either the other components or the population still, and so crosses that range slowly.
"""

import math

import numpy as np
from numpy.random import Generator

from queryworth.arrays import Floats
from queryworth.segments.sampler.compiling import inlined, inner, kernel
from queryworth.segments.sampler.component_moves import Masses, accepts, components_of, in_range, masses_of
from queryworth.segments.sampler.hyperprior import COEFFICIENT_SD, VARIANCE_SCALE, VARIANCE_SHAPE
from queryworth.segments.sampler.keyword_update import State
from queryworth.segments.sampler.lanes import lane, load, total, with_lane
from queryworth.segments.sampler.likelihood import (
    Searches,
    copy_to,
    load_components,
    log_likelihood,
    set_factors,
    store_components,
)
from queryworth.segments.sampler.model import Model, Row
from queryworth.segments.sampler.prior import keyword_prior, normal_exponents

SHIFT, STRETCH = range(2)
TRIES, ACCEPTANCE = 4, 0.4


@inlined
def _hyperprior(mean: float, log_variance: float) -> float:
    normal = -0.5 * (mean / COEFFICIENT_SD) ** 2
    return normal - VARIANCE_SCALE * math.exp(-log_variance) - VARIANCE_SHAPE * log_variance


@inner
def _propose(model: Model, state: State, new: State, segment: int, shift: float, stretch: float) -> float:
    """Fills `new`, and returns the log of the prior ratio times the Jacobian.

    The log odds that a sponsored click is this segment's move about the value that its prior mean implies.
    """
    width, present = model.width, load(model.present, 0, model.width)
    mean, log_variance = Row.ODDS_MEAN * len(width) + segment, Row.ODDS_LOG_VARIANCE * len(width) + segment
    copy_to(new.population, state.population)
    new.population[mean] += shift
    new.population[log_variance] += 2 * stretch
    log_ratio = _hyperprior(new.population[mean], new.population[log_variance])
    log_ratio -= _hyperprior(state.population[mean], state.population[log_variance])
    for number in range(len(state.components)):
        prior = keyword_prior(model, state.population, number)
        components = moved = load_components(state.components, number, width)
        if in_range(components, present):
            share, organic, sponsored = masses_of(components)
            own, others = lane(sponsored, segment), total(with_lane(sponsored, segment, 0.0))
            centre = math.log(lane(organic, segment) / (own + others)) + lane(prior.odds_mean, segment)
            odds = math.exp(centre + shift + math.exp(stretch) * (math.log(own / others) - centre))
            rest = (own + others) / (1.0 + odds)
            sponsored = with_lane(sponsored * (rest / others), segment, rest * odds)
            moved = components_of(Masses(share, organic, sponsored), present)
        else:
            # Otherwise the Jacobian cancels the change in the normal's constant.
            log_ratio -= stretch
        after = normal_exponents(keyword_prior(model, new.population, number), moved.rate, moved.odds)
        log_ratio += total((after - normal_exponents(prior, components.rate, components.odds)) * present)
        store_components(new.components, number, moved)
    return log_ratio


@inner
def _log_likelihood(model: Model, state: State, searches: Searches) -> float:
    log_lik = 0.0
    for number in range(len(state.components)):
        log_lik += log_likelihood(searches, number, load_components(state.components, number, model.width), model.width)
    return log_lik


@inlined
def _choose(steps: Floats, rng: Generator) -> int:
    """A step, with a chance in proportion to its length."""
    reach = 0.0
    for step in steps:
        reach += step
    mark = reach * rng.random()
    for index in range(len(steps) - 1):
        mark -= steps[index]
        if mark < 0:
            return index
    return len(steps) - 1


@kernel
def shift_odds(
    model: Model, state: State, new: State, searches: Searches, steps: Floats, surplus: Floats, rng: Generator
) -> None:
    """`steps` has each segment's shift and stretch. `surplus` is set to their acceptances beyond those wanted."""
    set_factors(model, state.population, searches)
    log_lik = _log_likelihood(model, state, searches)
    for index in range(len(surplus)):
        surplus[index] = 0.0
    for _ in range(TRIES):
        tried = _choose(steps, rng)
        size, kind = steps[tried] * rng.standard_normal(), tried % 2
        log_ratio = _propose(model, state, new, tried // 2, size * (kind == SHIFT), size * (kind == STRETCH))
        new_log_lik = _log_likelihood(model, new, searches)
        accepted = accepts(log_ratio + new_log_lik - log_lik, rng)
        surplus[tried] += accepted - ACCEPTANCE
        if accepted:
            log_lik = new_log_lik
            copy_to(state.population, new.population)
            for number in range(len(state.components)):
                store_components(state.components, number, load_components(new.components, number, model.width))


class OddsSampler:
    """Learns a step for each segment and kind, and spends its tries where the steps are long."""

    def __init__(self, model: Model, state: State, searches: Searches, rng: Generator) -> None:
        self.model, self.state, self.searches, self.rng = model, state, searches, rng
        self._new = State(state.population.copy(), state.components.copy())
        self.steps, self._surplus = np.full(2 * model.segments, 0.1), np.zeros(2 * model.segments)

    def sweep(self) -> None:
        shift_odds(self.model, self.state, self._new, self.searches, self.steps, self._surplus, self.rng)

    def adapt(self, sweeps_in_window: int) -> None:
        self.steps *= np.exp(self._surplus / (sweeps_in_window + 10) ** 0.5)

    def close_window(self) -> None:
        """The steps carry over."""
