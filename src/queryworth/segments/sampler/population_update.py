"""Updates the whole population in one Hamiltonian trajectory.

What is held fixed meanwhile decides how far the population can move. A light keyword holds its slots' distances from
their prior means, in standard deviations, so it travels with the population and only its few searches resist. Any
other keyword holds its slots at its own average search, with the labels summed out.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from queryworth.segments.evidence import ODDS, RATE, Floats
from queryworth.segments.sampler.compiling import inlined, inner, kernel
from queryworth.segments.sampler.hamiltonian import Trajectory, Tuning, hamiltonian_step
from queryworth.segments.sampler.hyperprior import VARIANCE_SCALE, VARIANCE_SHAPE
from queryworth.segments.sampler.keyword_update import State
from queryworth.segments.sampler.lane_math import exp, log, log_gamma, log_softmax
from queryworth.segments.sampler.lanes import Lanes, fill, lane, load, sqrt, store, total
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
    ABSENT,
    ODDS_LOG_VARIANCE,
    ODDS_MEAN,
    RATE_LOG_VARIANCE,
    RATE_MEAN,
    SHARE_LEVEL,
    SHARE_SLOPE,
    Model,
)
from queryworth.segments.sampler.prior import (
    Labelling,
    Prior,
    keyword_prior,
    log_gamma_draw,
    set_label_chances,
    summed_over_labels,
)


class Target(NamedTuple):
    """The density that a trajectory follows."""

    model: Model
    searches: Searches
    labelling: Labelling
    held: Floats  # (K, 3, W)
    centre: Floats  # of the normal prior on each entry of the population, but for the variances
    precision: Floats
    whole: bool  # if not, the zero factor and the search effects must stand still, which spares most of the likelihood


class Pull(NamedTuple):
    """One keyword's part of the log density, and its gradient with respect to the keyword's prior."""

    height: float
    rate_mean: Lanes
    odds_mean: Lanes
    rate_log_variance: Lanes
    odds_log_variance: Lanes
    concentration: Lanes


@inlined
def _log_gamma_moments(concentration: Lanes) -> tuple[Lanes, Lanes]:
    """Near the mean and standard deviation of the log of a Gamma variable, of which Dirichlet shares are made."""
    inverse = 1.0 / concentration
    return log(concentration + 0.5) - inverse, sqrt(1.0 / (concentration + 0.5) + inverse * inverse)


@inlined
def _unclicked_share(model: Model, keyword: int) -> float:
    own = model.cells.keywords[keyword]
    return float(own.unclicked / max(own.searches, 1.0))


@inlined
def _drift(model: Model, population: Floats, keyword: int) -> tuple[float, float]:
    """What is added to a keyword's held log rates and log odds, so that its mean clicks stay about the same."""
    on_rate, on_odds = effects_of(model.average_search, keyword, population, search_effects_at(model))
    return _unclicked_share(model, keyword) * population[zero_factor_at(model)] - on_rate, -on_odds


@inner
def _hold(model: Model, state: State, held: Floats, rng: Generator) -> None:
    present = load(model.present, 0, model.width)
    for keyword in range(len(held)):
        slots = load_slots(state.slots, keyword, model.width)
        if model.cells.keywords[keyword].light:
            prior = keyword_prior(model, state.population, keyword)
            middle, spread = _log_gamma_moments(prior.concentration + (1.0 - present))
            unscaled = slots.share + log_gamma_draw(total(prior.concentration), rng)
            rate = (slots.rate - prior.rate_mean) * sqrt(prior.rate_precision)
            odds = (slots.odds - prior.odds_mean) * sqrt(prior.odds_precision)
            store_slots(held, keyword, Slots(rate, odds, (unscaled - middle) / spread * present))
        else:
            on_rate, on_odds = _drift(model, state.population, keyword)
            store_slots(held, keyword, Slots(slots.rate - on_rate, slots.odds - on_odds, slots.share))


@inlined
def _placed(target: Target, population: Floats, prior: Prior, keyword: int) -> Slots:
    """The reverse of `_hold`, but that a light keyword's shares do not sum to 1."""
    model = target.model
    held = load_slots(target.held, keyword, model.width)
    if not model.cells.keywords[keyword].light:
        on_rate, on_odds = _drift(model, population, keyword)
        return Slots(held.rate + on_rate, held.odds + on_odds, held.share)
    absent = 1.0 - load(model.present, 0, model.width)
    middle, spread = _log_gamma_moments(prior.concentration + absent)
    return Slots(
        prior.rate_mean + held.rate / sqrt(prior.rate_precision),
        prior.odds_mean + held.odds / sqrt(prior.odds_precision),
        middle + spread * held.share + ABSENT * absent,
    )


@inlined
def _light_pull(model: Model, prior: Prior, slots: Slots, slope: Slots, held_share: Lanes) -> Pull:
    """`slope` is the likelihood's gradient. Only the shares' prior changes shape as the population moves."""
    present = load(model.present, 0, model.width)
    shape = prior.concentration + (1.0 - present)
    spread = _log_gamma_moments(shape)[1]
    inverse, near_inverse = 1.0 / shape, 1.0 / (shape + 0.5)
    spread_slope = -(0.5 * near_inverse * near_inverse + inverse * inverse * inverse) / spread
    share_slope = near_inverse + inverse * inverse + spread_slope * held_share
    normaliser, digamma = log_gamma(shape)
    size = exp(slots.share)
    return Pull(
        total((shape * slots.share - size - normaliser + log(spread)) * present),
        slope.rate,
        slope.odds,
        0.5 * slope.rate * (slots.rate - prior.rate_mean),
        0.5 * slope.odds * (slots.odds - prior.odds_mean),
        slots.share - digamma + spread_slope / spread + (shape - size + slope.share) * share_slope,
    )


@inlined
def _heavy_pull(model: Model, population: Floats, prior: Prior, slots: Slots, labelling: Labelling) -> Pull:
    width, present = model.width, load(model.present, 0, model.width)
    height = summed_over_labels(prior, slots, labelling, present, width)
    height -= 0.5 * total(load(population, RATE_LOG_VARIANCE, width) + load(population, ODDS_LOG_VARIANCE, width))
    set_label_chances(labelling, width)
    rate_gaps = odds_gaps = rate_squares = odds_squares = log_shares = fill(0.0, width)
    for slot in range(model.segments):
        chance = load(labelling.chances, slot, width)
        rate_gap, odds_gap = lane(slots.rate, slot) - prior.rate_mean, lane(slots.odds, slot) - prior.odds_mean
        rate_gaps += chance * rate_gap
        odds_gaps += chance * odds_gap
        rate_squares += chance * rate_gap * rate_gap
        odds_squares += chance * odds_gap * odds_gap
        log_shares += chance * lane(slots.share, slot)
    if model.corrected:
        each, each_slope = log_gamma(prior.concentration + (1.0 - present))
        together, together_slope = log_gamma(fill(total(prior.concentration), width))
        height += lane(together, 0) - total(each)
        log_shares += together_slope - each_slope
    return Pull(
        height,
        rate_gaps * prior.rate_precision,
        odds_gaps * prior.odds_precision,
        0.5 * (rate_squares * prior.rate_precision - 1.0),
        0.5 * (odds_squares * prior.odds_precision - 1.0),
        log_shares,
    )


@inlined
def _add_effects(gradient: Floats, at: int, covariates: Floats, row: int, by_rate: float, by_odds: float) -> None:
    for column in range(covariates.shape[1]):
        gradient[at + 2 * column + RATE] += covariates[row, column] * by_rate
        gradient[at + 2 * column + ODDS] += covariates[row, column] * by_odds


@inlined
def _add_keyword(target: Target, population: Floats, keyword: int, gradient: Floats, wanted: bool) -> float:
    model, width, own = target.model, target.model.width, target.model.cells.keywords[keyword]
    prior = keyword_prior(model, population, keyword)
    slots = _placed(target, population, prior, keyword)
    height, flat = 0.0, fill(0.0, width)
    slope = Slots(flat, flat, flat)
    if own.light or target.whole:
        slope = likelihood_gradient(target.searches, keyword, slots, width)
        height = own.unclicked * population[zero_factor_at(model)]
        height += last_log_likelihood(target.searches, keyword, width) if wanted else 0.0
        gradient[zero_factor_at(model)] += own.unclicked
    if own.light:
        pull = _light_pull(model, prior, slots, slope, load_slots(target.held, keyword, width).share)
    else:
        pull = _heavy_pull(model, population, prior, slots, target.labelling)
        by_rate, by_odds = total(slope.rate - pull.rate_mean), total(slope.odds - pull.odds_mean)
        _add_effects(gradient, search_effects_at(model), model.average_search, keyword, -by_rate, -by_odds)
        gradient[zero_factor_at(model)] += _unclicked_share(model, keyword) * by_rate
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
    """Leaves the labels of keywords that are not light out of date."""
    model = target.model
    _hold(model, state, target.held, rng)
    for index in range(len(path.position)):
        path.position[index] = state.population[index]
    if not hamiltonian_step(_density, target, path, tuning, 0, leaps, model.width, rng):
        return
    for index in range(len(path.position)):
        state.population[index] = path.position[index]
    for keyword in range(len(state.slots)):
        slots = _placed(target, state.population, keyword_prior(model, state.population, keyword), keyword)
        store_slots(state.slots, keyword, Slots(slots.rate, slots.odds, log_softmax(slots.share)))
