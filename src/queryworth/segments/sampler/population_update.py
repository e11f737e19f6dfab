"""Updates the whole population in one Hamiltonian trajectory, of one of two kinds.

A full update partially non-centres every keyword's components. A collapsed one non-centres only sparse keywords: the
others stay fixed with their labels summed out, and need no likelihood, as the zero factor and search effects stay too.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from queryworth.arrays import Floats
from queryworth.segments.evidence import ODDS, RATE
from queryworth.segments.sampler.compiling import inlined, inner, kernel
from queryworth.segments.sampler.gradients import (
    Transform,
    collapsed_gradient,
    noncentred_gradient,
    standardised,
    to_centred,
    to_noncentred,
    transform_of,
)
from queryworth.segments.sampler.hamiltonian import Trajectory, Tuning, hamiltonian_step
from queryworth.segments.sampler.hyperprior import VARIANCE_SCALE, VARIANCE_SHAPE
from queryworth.segments.sampler.keyword_update import State
from queryworth.segments.sampler.lane_math import exp, log_softmax
from queryworth.segments.sampler.lanes import fill, load, store, total
from queryworth.segments.sampler.likelihood import (
    UNCLICKED,
    Components,
    Searches,
    add_to,
    copy_to,
    effects_of,
    keyword_effects_at,
    last_log_likelihood,
    likelihood_gradient,
    load_components,
    search_effects_at,
    set_factors,
    store_components,
    zero_factor_at,
)
from queryworth.segments.sampler.model import Model, Row
from queryworth.segments.sampler.prior import Labelling, Prior, keyword_prior, log_gamma_draw


class Target(NamedTuple):
    """The density that a trajectory follows."""

    model: Model
    searches: Searches
    labelling: Labelling
    centre: Floats  # of the normal prior on each entry of the population, but for the variances
    precision: Floats
    full: bool
    weights: Floats  # (K, 3, W): how far each coordinate of the components is non-centred
    coordinates: Floats  # (K, 3, W): what stays fixed along a trajectory
    scores: Floats  # (K, 3, W): the likelihood's last gradient, per prior standard deviation


@inlined
def _is_noncentred(target: Target, keyword: int) -> bool:
    return bool(target.full or target.model.cells.keywords[keyword].sparse)


@inlined
def _unclicked_share(model: Model, keyword: int) -> float:
    own = model.cells.keywords[keyword]
    return float(own.unclicked / max(own.searches, 1.0))


@inlined
def _transform(target: Target, population: Floats, prior: Prior, keyword: int) -> Transform:
    """The centred part is offset by the zero factor and search effects, so that mean clicks stay about the same."""
    model = target.model
    on_rate, on_odds = effects_of(model.average_search, keyword, population, search_effects_at(model))
    offset = _unclicked_share(model, keyword) * population[zero_factor_at(model)] - on_rate, -on_odds
    weight = load_components(target.weights, keyword, model.width)
    return transform_of(prior, weight, offset, load(model.present, 0, model.width))


@inner
def _set_coordinates(target: Target, state: State, rng: Generator) -> None:
    model, present = target.model, load(target.model.present, 0, target.model.width)
    for keyword in range(len(state.components)):
        components = load_components(state.components, keyword, model.width)
        if _is_noncentred(target, keyword):
            prior = keyword_prior(model, state.population, keyword)
            share = components.share + log_gamma_draw(total(prior.concentration), rng)
            components = Components(components.rate, components.odds, share)
            components = to_noncentred(_transform(target, state.population, prior, keyword), components, present)
        store_components(target.coordinates, keyword, components)


@inner
def _set_components(target: Target, state: State) -> None:
    model, present = target.model, load(target.model.present, 0, target.model.width)
    for keyword in range(len(state.components)):
        if _is_noncentred(target, keyword):
            transform = _transform(target, state.population, keyword_prior(model, state.population, keyword), keyword)
            rate, odds, share = to_centred(
                transform, load_components(target.coordinates, keyword, model.width), present
            )
            store_components(state.components, keyword, Components(rate, odds, log_softmax(share)))


@inlined
def _add_effects(gradient: Floats, at: int, covariates: Floats, row: int, by_rate: float, by_odds: float) -> None:
    for column in range(covariates.shape[1]):
        gradient[at + 2 * column + RATE] += covariates[row, column] * by_rate
        gradient[at + 2 * column + ODDS] += covariates[row, column] * by_odds


@inlined
def _add_keyword(target: Target, population: Floats, keyword: int, gradient: Floats, with_density: bool) -> float:
    model, width, own = target.model, target.model.width, target.model.cells.keywords[keyword]
    prior, coordinates = keyword_prior(model, population, keyword), load_components(target.coordinates, keyword, width)
    log_density, present = 0.0, load(model.present, 0, width)
    if _is_noncentred(target, keyword):
        transform = _transform(target, population, prior, keyword)
        components = to_centred(transform, coordinates, present)
        score = likelihood_gradient(target.searches, keyword, components, width)
        by = noncentred_gradient(prior, transform, components, score, present)
        gradient[zero_factor_at(model)] += own.unclicked + _unclicked_share(model, keyword) * by.rate_offset
        at = search_effects_at(model)
        _add_effects(gradient, at, model.average_search, keyword, -by.rate_offset, -by.odds_offset)
        if with_density:
            log_density = last_log_likelihood(target.searches, keyword, width)
            log_density += own.unclicked * population[zero_factor_at(model)]
            store_components(target.scores, keyword, standardised(score, transform))
    else:
        by = collapsed_gradient(model, prior, coordinates, target.labelling)
    add_to(gradient, Row.RATE_MEAN, by.rate_mean, width)
    add_to(gradient, Row.ODDS_MEAN, by.odds_mean, width)
    add_to(gradient, Row.RATE_LOG_VARIANCE, by.rate_log_variance, width)
    add_to(gradient, Row.ODDS_LOG_VARIANCE, by.odds_log_variance, width)
    add_to(gradient, Row.SHARE_LEVEL, by.concentration * prior.concentration, width)
    add_to(gradient, Row.SHARE_SLOPE, by.concentration * prior.concentration * model.covariates[keyword, 0], width)
    by_rate, by_odds = total(by.rate_mean), total(by.odds_mean)
    _add_effects(gradient, keyword_effects_at(model), model.covariates, keyword, by_rate, by_odds)
    return float(log_density + by.log_density)


@inlined
def _hyperprior(target: Target, population: Floats, gradient: Floats) -> float:
    log_density, width = 0.0, target.model.width
    for index in range(len(population)):
        gap = population[index] - target.centre[index]
        gradient[index] = -gap * target.precision[index]
        log_density += 0.5 * gap * gradient[index]
    for row in (Row.RATE_LOG_VARIANCE, Row.ODDS_LOG_VARIANCE):
        log_variance = load(population, row, width)
        store(gradient, row, VARIANCE_SCALE * exp(-log_variance) - VARIANCE_SHAPE)
        log_density -= total(VARIANCE_SCALE * exp(-log_variance) + VARIANCE_SHAPE * log_variance)
    return log_density


@kernel
def population_density(target: Target, population: Floats, gradient: Floats, with_density: bool) -> float:
    """The population's log density at the coordinates that `update_population` last set, and its gradient."""
    model, by_factor, width = target.model, target.searches.gradient, target.model.width
    set_factors(model, population, target.searches)
    for row in range(3 * len(by_factor)):
        store(by_factor, row, fill(0.0, width))
    log_density = _hyperprior(target, population, gradient)
    for keyword in range(len(target.coordinates)):
        log_density += _add_keyword(target, population, keyword, gradient, with_density)
    for pattern in range(len(by_factor)):
        by_rate, by_odds = load(by_factor, 3 * pattern + RATE, width), load(by_factor, 3 * pattern + ODDS, width)
        _add_effects(gradient, search_effects_at(model), model.patterns, pattern, total(by_rate), total(by_odds))
        gradient[zero_factor_at(model)] += total(load(by_factor, 3 * pattern + UNCLICKED, width))
    return log_density if with_density else math.nan


@kernel
def update_population(
    target: Target, state: State, tuning: Tuning, leapfrogs: int, path: Trajectory, rng: Generator
) -> bool:
    """Says whether the trajectory was accepted.

    After a collapsed update, components are out of the segments' order until the keywords' next update.
    """
    _set_coordinates(target, state, rng)
    copy_to(path.position, state.population)
    accepted = hamiltonian_step(population_density, target, path, tuning, 0, leapfrogs, target.model.width, rng)
    if accepted:
        copy_to(state.population, path.position)
        _set_components(target, state)
    return accepted
