"""Updates every keyword's components and labels, given the population."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from queryworth.arrays import Floats, Indices
from queryworth.segments.sampler.compiling import inlined, kernel
from queryworth.segments.sampler.component_moves import (
    Keyword,
    merge_split,
    redraw_all_components,
    redraw_small_component,
)
from queryworth.segments.sampler.hamiltonian import Trajectory, Tuning, hamiltonian_step
from queryworth.segments.sampler.lane_math import log_softmax, softmax
from queryworth.segments.sampler.lanes import lane, load, total, with_lane
from queryworth.segments.sampler.likelihood import (
    Components,
    Searches,
    last_log_likelihood,
    likelihood_gradient,
    load_components,
    set_factors,
    store_components,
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

# The most log likelihood that a merge or a split is expected to lose, and still be weighed.
TOLERABLE_LOSS = 2.0
_MOVES = [(move, "i8") for move in ("merge_splits", "leapfrogs", "small_redraws", "full_redraws")]


def schedule_for(searches: Floats) -> Records:
    """How much of each move each keyword gets in a sweep. More searches mean modes that are harder to leave."""
    size = np.minimum(searches / 1000, 16)
    schedule = np.zeros(len(searches), [*_MOVES, ("tolerance", "f8")])
    schedule["merge_splits"] = np.ceil(30 * size**0.5)
    schedule["leapfrogs"] = np.minimum(np.ceil(10 * size**0.4), 20)
    schedule["small_redraws"] = np.ceil(10 * size**0.25)
    schedule["full_redraws"] = 2
    # Changing the overdispersion of two components costs about searches * change^2 / 4.
    schedule["tolerance"] = np.sqrt(4 * TOLERABLE_LOSS / np.maximum(searches, 1))
    return schedule


class State(NamedTuple):
    """Where a chain is."""

    population: Floats
    components: Floats  # (K, 3, W), in the order of the segments


class Workspace(NamedTuple):
    """What the moves write on."""

    searches: Searches
    labelling: Labelling
    path: Trajectory
    order: Indices  # (W,)


@inlined
def _density(keyword: Keyword, position: Floats, gradient: Floats, with_density: bool) -> float:
    """The posterior given the labels. Adding a constant to the log shares changes nothing."""
    prior, components = keyword.prior, load_components(position, 0, keyword.width)
    score = likelihood_gradient(keyword.searches, keyword.number, components, keyword.width)
    rate = score.rate - (components.rate - prior.rate_mean) * prior.rate_precision
    odds = score.odds - (components.odds - prior.odds_mean) * prior.odds_precision
    share = score.share + prior.concentration - softmax(components.share) * total(prior.concentration)
    store_components(gradient, 0, Components(rate, odds, share))
    if not with_density:
        return 0.0
    log_prior = normal_exponents(prior, components.rate, components.odds)
    log_prior += prior.concentration * log_softmax(components.share)
    return total(log_prior * keyword.present) + last_log_likelihood(keyword.searches, keyword.number, keyword.width)


@inlined
def _rearranged(components: Components, order: Indices) -> Components:
    rate, odds, share = components
    return Components(reordered(rate, order), reordered(odds, order), reordered(share, order))


@inlined
def _sort_by_rate(components: Components, segments: int, order: Indices) -> None:
    for component in range(segments):
        place = component
        while place > 0 and lane(components.rate, order[place - 1]) > lane(components.rate, component):
            order[place] = order[place - 1]
            place -= 1
        order[place] = component


@inlined
def _hamiltonian_move(
    keyword: Keyword, components: Components, leapfrogs: int, path: Trajectory, tuning: Tuning, rng: Generator
) -> Components:
    """The metric is for components in order of rate, so a trajectory that changes the order could not be retraced."""
    store_components(path.position, 0, components)
    if not hamiltonian_step(_density, keyword, path, tuning, keyword.number, leapfrogs, keyword.width, rng):
        return components
    new = load_components(path.position, 0, keyword.width)
    for component in range(1, keyword.segments):
        if lane(new.rate, component) < lane(new.rate, component - 1):
            return components
    return Components(new.rate, new.odds, log_softmax(new.share))


@inlined
def _update_dense(
    keyword: Keyword, components: Components, schedule: Records, tuning: Tuning, workspace: Workspace, rng: Generator
) -> Components:
    searches, number, prior, present, width, segments, has_ads = keyword
    components = merge_split(keyword, components, schedule.merge_splits, schedule.tolerance, workspace.labelling, rng)
    _sort_by_rate(components, segments, workspace.order)
    components = _rearranged(components, workspace.order)
    summed_over_labels(prior, components, workspace.labelling, present, width)
    labels = workspace.order
    draw_labels(workspace.labelling, labels, rng)
    by_component = Keyword(searches, number, labelled(prior, labels), present, width, segments, has_ads)
    components = _hamiltonian_move(by_component, components, schedule.leapfrogs, workspace.path, tuning, rng)
    by_segment = components
    for component in range(segments):
        by_segment = Components(
            with_lane(by_segment.rate, labels[component], lane(components.rate, component)),
            with_lane(by_segment.odds, labels[component], lane(components.odds, component)),
            with_lane(by_segment.share, labels[component], lane(components.share, component)),
        )
    return redraw_small_component(keyword, by_segment, schedule.small_redraws, rng)


@kernel
def update_keywords(
    model: Model, state: State, schedule: Records, tuning: Tuning, workspace: Workspace, rng: Generator
) -> None:
    width, present = model.width, load(model.present, 0, model.width)
    set_factors(model, state.population, workspace.searches)
    for number in range(len(state.components)):
        prior = keyword_prior(model, state.population, number)
        keyword = Keyword(workspace.searches, number, prior, present, width, model.segments, model.has_ads)
        components = load_components(state.components, number, width)
        if model.cells.keywords[number].sparse:
            components = redraw_all_components(keyword, components, schedule[number].full_redraws, rng)
        else:
            components = _update_dense(keyword, components, schedule[number], tuning, workspace, rng)
        store_components(state.components, number, components)
