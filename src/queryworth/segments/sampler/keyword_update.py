"""Updates every keyword's slots and labels, given the population."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from queryworth.arrays import Floats, Indices
from queryworth.segments.sampler.compiling import inlined, kernel
from queryworth.segments.sampler.hamiltonian import Trajectory, Tuning, hamiltonian_step
from queryworth.segments.sampler.lane_math import log_softmax, softmax
from queryworth.segments.sampler.lanes import lane, load, total, with_lane
from queryworth.segments.sampler.likelihood import (
    Searches,
    Slots,
    last_log_likelihood,
    likelihood_gradient,
    load_slots,
    set_factors,
    store_slots,
)
from queryworth.segments.sampler.model import Model, Records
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

# The most log likelihood that a merge or a split is expected to lose, and still be weighed.
TOLERABLE_LOSS = 2.0
_MOVES = [(move, "i8") for move in ("merge_splits", "leapfrogs", "small_redraws", "full_redraws")]


def schedule_for(searches: Floats) -> Records:
    """How much of each move each keyword gets in a sweep. More searches mean modes that are harder to leave."""
    size = np.minimum(searches / 1000, 16)
    schedule = np.zeros(len(searches), [*_MOVES, ("tolerance", "f8")])
    schedule["merge_splits"] = np.ceil(30 * size**0.5)
    schedule["leapfrogs"] = np.ceil(6 * size**0.25)
    schedule["small_redraws"] = np.ceil(10 * size**0.25)
    schedule["full_redraws"] = 2
    # Changing the overdispersion of two slots costs about searches * change^2 / 4.
    schedule["tolerance"] = np.sqrt(4 * TOLERABLE_LOSS / np.maximum(searches, 1))
    return schedule


class State(NamedTuple):
    """Where a chain is."""

    population: Floats
    slots: Floats  # (K, 3, W), in the order of the segments


class Workspace(NamedTuple):
    """What the moves write on."""

    searches: Searches
    labelling: Labelling
    path: Trajectory
    order: Indices  # (W,)


@inlined
def _density(keyword: Keyword, position: Floats, gradient: Floats, with_density: bool) -> float:
    """The posterior given the labels. Adding a constant to the log shares changes nothing."""
    prior, slots = keyword.prior, load_slots(position, 0, keyword.width)
    score = likelihood_gradient(keyword.searches, keyword.number, slots, keyword.width)
    rate = score.rate - (slots.rate - prior.rate_mean) * prior.rate_precision
    odds = score.odds - (slots.odds - prior.odds_mean) * prior.odds_precision
    share = score.share + prior.concentration - softmax(slots.share) * total(prior.concentration)
    store_slots(gradient, 0, Slots(rate, odds, share))
    if not with_density:
        return 0.0
    log_prior = normal_exponents(prior, slots.rate, slots.odds) + prior.concentration * log_softmax(slots.share)
    return total(log_prior * keyword.present) + last_log_likelihood(keyword.searches, keyword.number, keyword.width)


@inlined
def _rearranged(slots: Slots, order: Indices) -> Slots:
    return Slots(reordered(slots.rate, order), reordered(slots.odds, order), reordered(slots.share, order))


@inlined
def _sort_by_rate(slots: Slots, segments: int, order: Indices) -> None:
    for slot in range(segments):
        place = slot
        while place > 0 and lane(slots.rate, order[place - 1]) > lane(slots.rate, slot):
            order[place] = order[place - 1]
            place -= 1
        order[place] = slot


@inlined
def _hamiltonian_move(
    keyword: Keyword, slots: Slots, leapfrogs: int, path: Trajectory, tuning: Tuning, rng: Generator
) -> Slots:
    """The metric is for slots in order of rate, so a trajectory that changes the order could not be retraced."""
    store_slots(path.position, 0, slots)
    if not hamiltonian_step(_density, keyword, path, tuning, keyword.number, leapfrogs, keyword.width, rng):
        return slots
    new = load_slots(path.position, 0, keyword.width)
    for slot in range(1, keyword.segments):
        if lane(new.rate, slot) < lane(new.rate, slot - 1):
            return slots
    return Slots(new.rate, new.odds, log_softmax(new.share))


@inlined
def _update_dense(
    keyword: Keyword, slots: Slots, schedule: Records, tuning: Tuning, workspace: Workspace, rng: Generator
) -> Slots:
    searches, number, prior, present, width, segments, has_ads = keyword
    slots = merge_split(keyword, slots, schedule.merge_splits, schedule.tolerance, workspace.labelling, rng)
    _sort_by_rate(slots, segments, workspace.order)
    slots = _rearranged(slots, workspace.order)
    summed_over_labels(prior, slots, workspace.labelling, present, width)
    labels = workspace.order
    draw_labels(workspace.labelling, labels, rng)
    by_slot = Keyword(searches, number, labelled(prior, labels), present, width, segments, has_ads)
    slots = by_segment = _hamiltonian_move(by_slot, slots, schedule.leapfrogs, workspace.path, tuning, rng)
    for slot in range(segments):
        by_segment = Slots(
            with_lane(by_segment.rate, labels[slot], lane(slots.rate, slot)),
            with_lane(by_segment.odds, labels[slot], lane(slots.odds, slot)),
            with_lane(by_segment.share, labels[slot], lane(slots.share, slot)),
        )
    return redraw_small_slot(keyword, by_segment, schedule.small_redraws, rng)


@kernel
def update_keywords(
    model: Model, state: State, schedule: Records, tuning: Tuning, workspace: Workspace, rng: Generator
) -> None:
    width, present = model.width, load(model.present, 0, model.width)
    set_factors(model, state.population, workspace.searches)
    for number in range(len(state.slots)):
        prior = keyword_prior(model, state.population, number)
        keyword = Keyword(workspace.searches, number, prior, present, width, model.segments, model.has_ads)
        slots = load_slots(state.slots, number, width)
        if model.cells.keywords[number].sparse:
            slots = redraw_all_slots(keyword, slots, schedule[number].full_redraws, rng)
        else:
            slots = _update_dense(keyword, slots, schedule[number], tuning, workspace, rng)
        store_slots(state.slots, number, slots)
