"""Updates every keyword's slots and labels, given the population."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from queryworth.segments.evidence import Floats, Whole
from queryworth.segments.sampler.compiling import inlined, inner, kernel
from queryworth.segments.sampler.hamiltonian import Trajectory, Tuning, hamiltonian_step
from queryworth.segments.sampler.lane_math import log_softmax, softmax
from queryworth.segments.sampler.lanes import Lanes, lane, load, total
from queryworth.segments.sampler.likelihood import (
    Searches,
    Slots,
    last_log_likelihood,
    likelihood_gradient,
    load_slots,
    log_likelihood,
    set_factors,
    store_slots,
)
from queryworth.segments.sampler.model import Model
from queryworth.segments.sampler.prior import (
    Labelling,
    draw_labels,
    keyword_prior,
    labelled,
    normal_exponents,
    reordered,
    summed_over_labels,
)
from queryworth.segments.sampler.slot_moves import Keyword, merge_split, redraw_all_slots, redraw_small_slot


class Effort(NamedTuple):
    """How much of each move a keyword gets in one sweep."""

    merge_splits: int = 8
    small_redraws: int = 4
    leaps: int = 12
    whole_redraws: int = 2
    sort: int = 1


class State(NamedTuple):
    """Where a chain is."""

    population: Floats
    slots: Floats  # (K, 3, W)
    labels: Whole  # (K, W): each slot's segment


def slots_by_segment(model: Model, state: State) -> Floats:
    """(K, 3, S)"""
    return np.take_along_axis(state.slots, np.argsort(state.labels)[:, None, : model.segments], axis=-1)


@inlined
def _density(keyword: Keyword, position: Floats, gradient: Floats, wanted: bool) -> float:
    """The posterior given the labels. Adding a constant to the log shares changes nothing."""
    prior, slots = keyword.prior, load_slots(position, 0, keyword.width)
    slope = likelihood_gradient(keyword.searches, keyword.number, slots, keyword.width)
    rate = slope.rate - (slots.rate - prior.rate_mean) * prior.rate_precision
    odds = slope.odds - (slots.odds - prior.odds_mean) * prior.odds_precision
    share = slope.share + prior.concentration - softmax(slots.share) * total(prior.concentration)
    store_slots(gradient, 0, Slots(rate, odds, share))
    if not wanted:
        return 0.0
    log_prior = normal_exponents(prior, slots.rate, slots.odds) + prior.concentration * log_softmax(slots.share)
    return total(log_prior * keyword.present) + last_log_likelihood(keyword.searches, keyword.number, keyword.width)


@inlined
def _key(slots: Slots, sort: int) -> Lanes:
    if sort == 1:
        return slots.rate
    if sort == 2:
        return slots.share
    return slots.share + slots.rate


@inner
def _sorted(slots: Slots, segments: int, order: Whole, sort: int) -> Slots:
    key = _key(slots, sort)
    for slot in range(segments):
        place = slot
        while place > 0 and lane(key, order[place - 1]) > lane(key, slot):
            order[place] = order[place - 1]
            place -= 1
        order[place] = slot
    return Slots(reordered(slots.rate, order), reordered(slots.odds, order), reordered(slots.share, order))


@inner
def _glide(keyword: Keyword, slots: Slots, path: Trajectory, tuning: Tuning, effort: Effort, rng: Generator) -> Slots:
    store_slots(path.position, 0, slots)
    if not hamiltonian_step(_density, keyword, path, tuning, keyword.number, effort.leaps, keyword.width, rng):
        return slots
    new = load_slots(path.position, 0, keyword.width)
    if effort.sort:
        key = _key(new, effort.sort)
        for slot in range(1, keyword.segments):
            if lane(key, slot) < lane(key, slot - 1):
                return slots
    return Slots(new.rate, new.odds, log_softmax(new.share))


@kernel
def update_keywords(
    model: Model,
    state: State,
    effort: Effort,
    tuning: Tuning,
    searches: Searches,
    labelling: Labelling,
    path: Trajectory,
    rng: Generator,
) -> None:
    width, present = model.width, load(model.present, 0, model.width)
    set_factors(model, state.population, searches)
    for number in range(len(state.slots)):
        prior = keyword_prior(model, state.population, number)
        keyword = Keyword(searches, number, prior, present, width, model.segments, model.has_ads)
        slots = load_slots(state.slots, number, width)
        fit = log_likelihood(searches, number, slots, width)
        if model.cells.keywords[number].light:
            slots, fit = redraw_all_slots(keyword, slots, fit, effort.whole_redraws, rng)
        else:
            labels = state.labels[number]
            slots, fit = merge_split(keyword, slots, fit, effort.merge_splits, labelling, rng)
            if effort.sort:
                slots = _sorted(slots, model.segments, labels, effort.sort)
            summed_over_labels(prior, slots, labelling, present, width)
            draw_labels(labelling, labels, rng)
            keyword = Keyword(searches, number, labelled(prior, labels), present, width, model.segments, model.has_ads)
            slots = _glide(keyword, slots, path, tuning, effort, rng)
            if effort.small_redraws:
                fit = log_likelihood(searches, number, slots, width)
                slots, fit = redraw_small_slot(keyword, slots, fit, effort.small_redraws, rng)
        store_slots(state.slots, number, slots)
