"""Updates the whole population in one Hamiltonian trajectory, of one of two kinds.

A whole update carries every keyword's slots part of the way. A quick one carries only light keywords: the others stand
still with their labels summed out, and need no likelihood so long as the zero factor and search effects stand too.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from queryworth.arrays import Floats
from queryworth.segments.evidence import ODDS, RATE
from queryworth.segments.sampler.compiling import inlined, inner, kernel
from queryworth.segments.sampler.hamiltonian import Trajectory, Tuning, hamiltonian_step
from queryworth.segments.sampler.hyperprior import VARIANCE_SCALE, VARIANCE_SHAPE
from queryworth.segments.sampler.keyword_update import State
from queryworth.segments.sampler.lane_math import exp, log_softmax
from queryworth.segments.sampler.lanes import fill, load, store, total
from queryworth.segments.sampler.likelihood import (
    UNCLICKED,
    Searches,
    Slots,
    add_to,
    effects_of,
    keyword_effects_at,
    last_log_likelihood,
    likelihood_gradient,
    load_slots,
    search_effects_at,
    set_factors,
    store_slots,
    zero_factor_at,
)
from queryworth.segments.sampler.model import (
    ODDS_LOG_VARIANCE,
    ODDS_MEAN,
    RATE_LOG_VARIANCE,
    RATE_MEAN,
    SHARE_LEVEL,
    SHARE_SLOPE,
    Model,
)
from queryworth.segments.sampler.prior import Labelling, Prior, keyword_prior, log_gamma_draw
from queryworth.segments.sampler.pulls import (
    Carrier,
    carried_pull,
    carrier_of,
    in_deviations,
    picked_up,
    put_down,
    standing_pull,
)


class Target(NamedTuple):
    """The density that a trajectory follows."""

    model: Model
    searches: Searches
    labelling: Labelling
    centre: Floats  # of the normal prior on each entry of the population, but for the variances
    precision: Floats
    whole: bool
    weights: Floats  # (K, 3, W): how far each coordinate of the slots is carried
    held: Floats  # (K, 3, W)
    resistance: Floats  # (K, 3, W): the likelihood's last gradient, per prior standard deviation


@inlined
def _is_carried(target: Target, keyword: int) -> bool:
    return bool(target.whole or target.model.cells.keywords[keyword].light)


@inlined
def _unclicked_share(model: Model, keyword: int) -> float:
    own = model.cells.keywords[keyword]
    return float(own.unclicked / max(own.searches, 1.0))


@inlined
def _carrier(target: Target, population: Floats, prior: Prior, keyword: int) -> Carrier:
    """What is not carried drifts with the zero factor and search effects, so that mean clicks stay about the same."""
    model = target.model
    on_rate, on_odds = effects_of(model.average_search, keyword, population, search_effects_at(model))
    drift = _unclicked_share(model, keyword) * population[zero_factor_at(model)] - on_rate, -on_odds
    return carrier_of(
        prior, load_slots(target.weights, keyword, model.width), drift, load(model.present, 0, model.width)
    )


@inner
def _hold(target: Target, state: State, rng: Generator) -> None:
    model = target.model
    for keyword in range(len(state.slots)):
        slots = load_slots(state.slots, keyword, model.width)
        if _is_carried(target, keyword):
            prior = keyword_prior(model, state.population, keyword)
            slots = Slots(slots.rate, slots.odds, slots.share + log_gamma_draw(total(prior.concentration), rng))
            slots = picked_up(
                _carrier(target, state.population, prior, keyword), slots, load(model.present, 0, model.width)
            )
        store_slots(target.held, keyword, slots)


@inner
def _release(target: Target, state: State) -> None:
    model = target.model
    for keyword in range(len(state.slots)):
        if _is_carried(target, keyword):
            carrier = _carrier(target, state.population, keyword_prior(model, state.population, keyword), keyword)
            slots = put_down(
                carrier, load_slots(target.held, keyword, model.width), load(model.present, 0, model.width)
            )
            store_slots(state.slots, keyword, Slots(slots.rate, slots.odds, log_softmax(slots.share)))


@inlined
def _add_effects(gradient: Floats, at: int, covariates: Floats, row: int, by_rate: float, by_odds: float) -> None:
    for column in range(covariates.shape[1]):
        gradient[at + 2 * column + RATE] += covariates[row, column] * by_rate
        gradient[at + 2 * column + ODDS] += covariates[row, column] * by_odds


@inlined
def _add_keyword(target: Target, population: Floats, keyword: int, gradient: Floats, wanted: bool) -> float:
    model, width, own = target.model, target.model.width, target.model.cells.keywords[keyword]
    prior, held = keyword_prior(model, population, keyword), load_slots(target.held, keyword, width)
    height, present = 0.0, load(model.present, 0, width)
    if _is_carried(target, keyword):
        carrier = _carrier(target, population, prior, keyword)
        slots = put_down(carrier, held, present)
        slope = likelihood_gradient(target.searches, keyword, slots, width)
        pull = carried_pull(prior, carrier, slots, slope, present)
        gradient[zero_factor_at(model)] += own.unclicked + _unclicked_share(model, keyword) * pull.rate_drift
        _add_effects(
            gradient, search_effects_at(model), model.average_search, keyword, -pull.rate_drift, -pull.odds_drift
        )
        if wanted:
            height = (
                last_log_likelihood(target.searches, keyword, width) + own.unclicked * population[zero_factor_at(model)]
            )
            store_slots(target.resistance, keyword, in_deviations(slope, carrier))
    else:
        pull = standing_pull(model, prior, held, target.labelling)
    add_to(gradient, RATE_MEAN, pull.rate_mean, width)
    add_to(gradient, ODDS_MEAN, pull.odds_mean, width)
    add_to(gradient, RATE_LOG_VARIANCE, pull.rate_log_variance, width)
    add_to(gradient, ODDS_LOG_VARIANCE, pull.odds_log_variance, width)
    add_to(gradient, SHARE_LEVEL, pull.concentration * prior.concentration, width)
    add_to(gradient, SHARE_SLOPE, pull.concentration * prior.concentration * model.covariates[keyword, 0], width)
    by_rate, by_odds = total(pull.rate_mean), total(pull.odds_mean)
    _add_effects(gradient, keyword_effects_at(model), model.covariates, keyword, by_rate, by_odds)
    return float(height + pull.height)


@inlined
def _hyperprior(target: Target, population: Floats, gradient: Floats) -> float:
    height, width = 0.0, target.model.width
    for index in range(len(population)):
        gap = population[index] - target.centre[index]
        gradient[index] = -gap * target.precision[index]
        height += 0.5 * gap * gradient[index]
    for row in (RATE_LOG_VARIANCE, ODDS_LOG_VARIANCE):
        log_variance = load(population, row, width)
        store(gradient, row, VARIANCE_SCALE * exp(-log_variance) - VARIANCE_SHAPE)
        height -= total(VARIANCE_SCALE * exp(-log_variance) + VARIANCE_SHAPE * log_variance)
    return height


@kernel
def population_density(target: Target, population: Floats, gradient: Floats, wanted: bool) -> float:
    """The population's log density given what `update_population` last held, and its gradient."""
    return _density(target, population, gradient, wanted)


@inner
def _density(target: Target, population: Floats, gradient: Floats, wanted: bool) -> float:
    model, slopes, width = target.model, target.searches.slopes, target.model.width
    set_factors(model, population, target.searches)
    for row in range(3 * len(slopes)):
        store(slopes, row, fill(0.0, width))
    height = _hyperprior(target, population, gradient)
    for keyword in range(len(target.held)):
        height += _add_keyword(target, population, keyword, gradient, wanted)
    for pattern in range(len(slopes)):
        by_rate, by_odds = load(slopes, 3 * pattern + RATE, width), load(slopes, 3 * pattern + ODDS, width)
        _add_effects(gradient, search_effects_at(model), model.patterns, pattern, total(by_rate), total(by_odds))
        gradient[zero_factor_at(model)] += total(load(slopes, 3 * pattern + UNCLICKED, width))
    return height if wanted else math.nan


@kernel
def update_population(
    target: Target, state: State, tuning: Tuning, leaps: int, path: Trajectory, rng: Generator
) -> None:
    """After a quick update, only the keywords' next update puts their slots back in the order of the segments."""
    _hold(target, state, rng)
    for index in range(len(path.position)):
        path.position[index] = state.population[index]
    if hamiltonian_step(_density, target, path, tuning, 0, leaps, target.model.width, rng):
        for index in range(len(path.position)):
            state.population[index] = path.position[index]
        _release(target, state)
