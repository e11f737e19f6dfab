"""One keyword's likelihood and its gradient, with each search's segment summed out.

In a component, organic and sponsored clicks are independent Poisson counts, but for the chance of no click at all,
which is multiplied by the zero factor and renormalised. Factors that no component affects are left out: 1 / (organic!
sponsored!), and the zero factor itself for a search with no click.
"""

import math
from typing import NamedTuple

import numpy as np

from queryworth.arrays import Floats
from queryworth.segments.evidence import MOST_CLICKS, ODDS, RATE, SHARE
from queryworth.segments.sampler.compiling import inlined, inner, kernel
from queryworth.segments.sampler.lane_math import exp, log, softmax
from queryworth.segments.sampler.lanes import Lanes, Width, fill, load, store, total
from queryworth.segments.sampler.model import SEGMENT_ROWS, Cells, Model

TINY = 1e-300
UNCLICKED = 2  # beside RATE and ODDS in `Searches.factors` and `Searches.gradient`: the zero factor


class Components(NamedTuple):
    """A keyword's components, a lane each, or a gradient with respect to them."""

    rate: Lanes
    odds: Lanes
    share: Lanes


class Searches(NamedTuple):
    """The cells, what the population does to each pattern of search covariates, and a workspace."""

    cells: Cells
    factors: Floats  # (patterns, 3): on the rate, on the odds, and on the chance of no click
    gradient: Floats  # (patterns, 3, W): the gradient with respect to the factors' logs, added up over calls
    organic_powers: Floats  # (MOST_CLICKS + 1, W)
    sponsored_powers: Floats
    chances: Floats  # of each cell, as last computed


def new_searches(model: Model) -> Searches:
    patterns, width = len(model.patterns), len(model.width)
    powers = (MOST_CLICKS + 1, width)
    return Searches(
        model.cells,
        factors=np.ones((patterns, 3)),
        gradient=np.zeros((patterns, 3, width)),
        organic_powers=np.zeros(powers),
        sponsored_powers=np.zeros(powers),
        chances=np.ones(len(model.cells.searches)),
    )


@inlined
def load_components(array: Floats, keyword: int, width: Width) -> Components:
    row = 3 * keyword
    return Components(load(array, row + RATE, width), load(array, row + ODDS, width), load(array, row + SHARE, width))


@inlined
def store_components(array: Floats, keyword: int, components: Components) -> None:
    store(array, 3 * keyword + RATE, components.rate)
    store(array, 3 * keyword + ODDS, components.odds)
    store(array, 3 * keyword + SHARE, components.share)


@inlined
def zero_factor_at(model: Model) -> int:
    """Where the log zero factor is in a population vector."""
    return SEGMENT_ROWS * len(model.width)


@inlined
def keyword_effects_at(model: Model) -> int:
    return zero_factor_at(model) + 1


@inlined
def search_effects_at(model: Model) -> int:
    return keyword_effects_at(model) + 2 * int(model.covariates.shape[1])


@inlined
def effects_of(covariates: Floats, row: int, population: Floats, at: int) -> tuple[float, float]:
    """What one row of covariates adds to the log rate and to the log odds."""
    on_rate = on_odds = 0.0
    for column in range(covariates.shape[1]):
        on_rate += covariates[row, column] * population[at + 2 * column + RATE]
        on_odds += covariates[row, column] * population[at + 2 * column + ODDS]
    return on_rate, on_odds


@inner
def set_factors(model: Model, population: Floats, searches: Searches) -> None:
    for pattern in range(len(model.patterns)):
        on_rate, on_odds = effects_of(model.patterns, pattern, population, search_effects_at(model))
        searches.factors[pattern, RATE] = math.exp(on_rate)
        searches.factors[pattern, ODDS] = math.exp(on_odds)
        searches.factors[pattern, UNCLICKED] = math.exp(population[zero_factor_at(model)])


@inlined
def _tabulate(powers: Floats, first: Lanes, base: Lanes, most: int) -> None:
    for power in range(most + 1):
        store(powers, power, first)
        first *= base


@inlined
def add_to(array: Floats, row: int, lanes: Lanes, width: Width) -> None:
    store(array, row, load(array, row, width) + lanes)


@inlined
def copy_to(target: Floats, source: Floats) -> None:
    """Assigning to a slice may allocate, which a kernel cannot."""
    for index in range(len(source)):
        target[index] = source[index]


@inlined
def _weigh_cells(
    searches: Searches, keyword: int, components: Components, width: Width, with_gradient: bool
) -> Components:
    """Write the keyword's `searches.chances`, and return the log likelihood's gradient if asked."""
    cells, own = searches.cells, searches.cells.keywords[keyword]
    rates, odds, shares = exp(components.rate), exp(components.odds), softmax(components.share)
    by_rate = by_odds = by_share = fill(0.0, width)
    for index in range(own.start, own.stop):
        group = cells.groups[index]
        rate = rates * searches.factors[group.pattern, RATE]
        organic_rate = rate / (1.0 + odds * searches.factors[group.pattern, ODDS])
        sponsored_rate = organic_rate * odds * searches.factors[group.pattern, ODDS]
        no_click, zero_factor = exp(-rate), searches.factors[group.pattern, UNCLICKED]
        rescale = 1.0 / (1.0 + (zero_factor - 1.0) * no_click)
        _tabulate(searches.organic_powers, fill(1.0, width), organic_rate, group.most_organic)
        _tabulate(searches.sponsored_powers, shares * no_click * rescale, sponsored_rate, group.most_sponsored)

        # The searches, organic clicks and sponsored clicks that each component accounts for.
        searched = organic = sponsored = fill(0.0, width)
        for at in range(group.start, group.stop):
            cell = cells.clicks[at]
            joint = load(searches.organic_powers, cell.organic, width)
            joint *= load(searches.sponsored_powers, cell.sponsored, width)
            chance = total(joint) + TINY
            searches.chances[at] = chance
            if with_gradient:
                responsibility = joint * (1.0 / chance)
                searched += responsibility * cells.searches[at]
                organic += responsibility * cell.organic_sum
                sponsored += responsibility * cell.sponsored_sum

        if with_gradient:
            rate_slope = organic + sponsored - searched * rate * rescale
            odds_slope = sponsored - (organic + sponsored) * sponsored_rate / rate
            by_rate, by_odds, by_share = by_rate + rate_slope, by_odds + odds_slope, by_share + searched
            add_to(searches.gradient, 3 * group.pattern + RATE, rate_slope, width)
            add_to(searches.gradient, 3 * group.pattern + ODDS, odds_slope, width)
            add_to(
                searches.gradient, 3 * group.pattern + UNCLICKED, searched * no_click * rescale * -zero_factor, width
            )
    return Components(by_rate, by_odds, by_share - shares * own.searches)


@inner
def last_log_likelihood(searches: Searches, keyword: int, width: Width) -> float:
    """The log likelihood at the components last given for this keyword. Most steps of a trajectory do without it."""
    cells, own = searches.cells, searches.cells.keywords[keyword]
    if own.start == own.stop:
        return 0.0
    start, stop = cells.groups[own.start].start, cells.groups[own.stop - 1].stop
    chances, counts = searches.chances[start:], cells.searches[start:]
    # The last lanes run on into the next keyword's cells, which a chance of 1 takes out of the sum.
    store(searches.chances[stop:], 0, fill(1.0, width))
    summed = fill(0.0, width)
    for row in range((stop - start + len(width) - 1) // len(width)):
        chance = load(chances, row, width)
        # Multiplying by 0 turns an overflow into NaN, which no move accepts.
        summed += load(counts, row, width) * log(chance) + 0.0 * chance
    return total(summed)


@inner
def log_likelihood(searches: Searches, keyword: int, components: Components, width: Width) -> float:
    _weigh_cells(searches, keyword, components, width, False)
    return last_log_likelihood(searches, keyword, width)


@inner
def likelihood_gradient(searches: Searches, keyword: int, components: Components, width: Width) -> Components:
    return _weigh_cells(searches, keyword, components, width, True)


@kernel
def set_chances(model: Model, population: Floats, components: Floats, searches: Searches) -> None:
    """Write every cell's `searches.chances`, from components of shape (K, 3, W)."""
    set_factors(model, population, searches)
    for keyword in range(len(components)):
        log_likelihood(searches, keyword, load_components(components, keyword, model.width), model.width)
