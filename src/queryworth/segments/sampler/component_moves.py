"""Jumps between the modes of one keyword's posterior. Each returns the components after it."""

import math
from typing import NamedTuple

from numpy.random import Generator

from queryworth.segments.sampler.compiling import inlined, inner
from queryworth.segments.sampler.lane_math import exp, log, log_softmax
from queryworth.segments.sampler.lanes import Lanes, Width, lane, largest, sqrt, total, with_lane
from queryworth.segments.sampler.likelihood import Components, Searches, log_likelihood
from queryworth.segments.sampler.model import ABSENT
from queryworth.segments.sampler.prior import Labelling, Prior, log_gamma_draw, normal_exponents, summed_over_labels

# The spread of the gap in log organic rate, and in log sponsored rate, between the two parts of a split.
ORGANIC_SPLIT, SPONSORED_SPLIT = 0.7, 1.8
SMALL_SHARE = 0.15
LEAST_LOG_SHARE = -200.0  # below this, masses lose their precision, and components are left to the other moves


class Keyword(NamedTuple):
    """One keyword, as its moves see it."""

    searches: Searches
    number: int
    prior: Prior
    present: Lanes
    width: Width
    segments: int
    has_ads: bool


class Masses(NamedTuple):
    """Each component's part of the keyword's searches, organic clicks and sponsored clicks. The data fix their sums."""

    share: Lanes
    organic: Lanes
    sponsored: Lanes


@inlined
def masses_of(components: Components) -> Masses:
    share, odds = exp(components.share), exp(components.odds)
    organic = share * exp(components.rate) / (1.0 + odds)
    return Masses(share, organic, organic * odds)


@inlined
def components_of(masses: Masses, present: Lanes) -> Components:
    absent = 1.0 - present
    share, organic, sponsored = masses.share + absent, masses.organic + absent, masses.sponsored + absent
    rate = log((organic + sponsored) / share)
    return Components(rate * present, log(sponsored / organic), log(share) + ABSENT * absent)


@inlined
def in_range(components: Components, present: Lanes) -> bool:
    return largest(-components.share * present) < -LEAST_LOG_SHARE


@inlined
def accepts(log_ratio: float, rng: Generator) -> bool:
    return bool(-rng.standard_exponential() < log_ratio)


@inlined
def _any_but(component: int, segments: int, rng: Generator) -> int:
    return (component + 1 + int(rng.random() * (segments - 1))) % segments


@inlined
def _moved(mass: Lanes, moving: int, into: int, source: int, odds: float) -> Lanes:
    """Add component `moving` into another, then refill it from `source`, at these odds to what stays there."""
    mass = with_lane(mass, into, lane(mass, into) + lane(mass, moving))
    staying = lane(mass, source) / (1.0 + odds)
    return with_lane(with_lane(mass, source, staying), moving, staying * odds)


@inlined
def _gap(mass: Lanes, share: Lanes, component: int, other: int) -> float:
    rates = mass / share
    return math.log(lane(rates, component) / lane(rates, other))


@inlined
def _overdispersion(masses: Masses, component: int, other: int) -> float:
    """The variance in clicks that two components hold between them, relative to a Poisson's."""
    share, other_share = lane(masses.share, component), lane(masses.share, other)
    organic, other_organic = lane(masses.organic, component), lane(masses.organic, other)
    sponsored, other_sponsored = lane(masses.sponsored, component), lane(masses.sponsored, other)
    of_organic = (organic * other_share - other_organic * share) ** 2 / (organic + other_organic)
    of_sponsored = (sponsored * other_share - other_sponsored * share) ** 2 / (sponsored + other_sponsored)
    return (of_organic + of_sponsored) / (share * other_share)


@inner
def merge_split(
    keyword: Keyword, components: Components, tries: int, tolerance: float, labelling: Labelling, rng: Generator
) -> Components:
    """Merge two components and split one, keeping both mean click rates. The labels are summed out.

    Most proposals fail, so the tests go from cheap to dear: overdispersion, prior, likelihood. A proposal that changes
    the overdispersion by more than `tolerance` is dropped, and so would its reverse be.
    """
    present, width = keyword.present, keyword.width
    if keyword.segments == 1 or not in_range(components, present):
        return components
    masses, log_lik = masses_of(components), log_likelihood(keyword.searches, keyword.number, components, width)
    density = summed_over_labels(keyword.prior, components, labelling, present, width)
    density -= total(components.share * present)
    for _ in range(tries):
        moving = int(rng.random() * keyword.segments)
        into, source = _any_but(moving, keyword.segments, rng), _any_but(moving, keyword.segments, rng)
        lost = _overdispersion(masses, moving, into)
        if source != into and lost > tolerance:
            continue
        fraction, organic_gap = rng.random(), ORGANIC_SPLIT * rng.standard_normal()
        sponsored_gap = SPONSORED_SPLIT * rng.standard_normal() if keyword.has_ads else organic_gap
        odds = fraction / (1.0 - fraction)
        new_masses = Masses(
            _moved(masses.share, moving, into, source, odds),
            _moved(masses.organic, moving, into, source, odds * math.exp(organic_gap)),
            _moved(masses.sponsored, moving, into, source, odds * math.exp(sponsored_gap)),
        )
        if abs(_overdispersion(new_masses, moving, source) - lost * (source == into)) > tolerance:
            continue
        log_ratio = 0.5 * (organic_gap**2 - _gap(masses.organic, masses.share, moving, into) ** 2) / ORGANIC_SPLIT**2
        if keyword.has_ads:
            old_gap = _gap(masses.sponsored, masses.share, moving, into)
            log_ratio += 0.5 * (sponsored_gap**2 - old_gap**2) / SPONSORED_SPLIT**2
        split = lane(new_masses.share, moving) + lane(new_masses.share, source)
        log_ratio += math.log(split / (lane(masses.share, moving) + lane(masses.share, into)))
        new = components_of(new_masses, present)
        new_density = summed_over_labels(keyword.prior, new, labelling, present, width) - total(new.share * present)
        if in_range(new, present) and accepts(log_ratio + new_density - density, rng):
            new_log_lik = log_likelihood(keyword.searches, keyword.number, new, width)
            if accepts(new_log_lik - log_lik, rng):
                components, masses, density, log_lik = new, new_masses, new_density, new_log_lik
    return components


@inlined
def _traded(mass: Lanes, component: int, wanted: float) -> tuple[Lanes, float]:
    """Give one component a new mass, and scale the others to keep the sum. Returns their factor too."""
    others = total(with_lane(mass, component, 0.0))
    factor = (others + lane(mass, component) - wanted) / others
    return with_lane(mass * factor, component, wanted), factor


@inner
def redraw_small_component(keyword: Keyword, components: Components, tries: int, rng: Generator) -> Components:
    """Draw a component of small share afresh from its prior, keeping both mean click rates."""
    prior, present = keyword.prior, keyword.present
    if keyword.segments == 1 or not in_range(components, present):
        return components
    masses, log_lik = masses_of(components), log_likelihood(keyword.searches, keyword.number, components, keyword.width)
    for _ in range(tries):
        component = int(rng.random() * keyword.segments)
        if lane(masses.share, component) >= SMALL_SHARE:
            continue
        own = lane(prior.concentration, component)
        share = 1.0 / (1.0 + math.exp(log_gamma_draw(total(prior.concentration) - own, rng) - log_gamma_draw(own, rng)))
        if share >= SMALL_SHARE:
            continue
        rate = math.exp(lane(prior.rate_mean + rng.standard_normal() / sqrt(prior.rate_precision), component))
        odds = math.exp(lane(prior.odds_mean + rng.standard_normal() / sqrt(prior.odds_precision), component))
        organic, organic_factor = _traded(masses.organic, component, share * rate / (1.0 + odds))
        sponsored, sponsored_factor = _traded(masses.sponsored, component, share * rate * odds / (1.0 + odds))
        if not keyword.has_ads:
            sponsored, sponsored_factor = organic * exp(components.odds), 1.0
        if organic_factor <= 0 or sponsored_factor <= 0:
            continue
        new_masses = Masses(_traded(masses.share, component, share)[0], organic, sponsored)
        new = components_of(new_masses, present)
        change = normal_exponents(prior, new.rate, new.odds) - normal_exponents(prior, components.rate, components.odds)
        log_ratio = total(with_lane(change * present, component, 0.0)) - math.log(organic_factor * sponsored_factor)
        if in_range(new, present) and accepts(log_ratio, rng):
            new_log_lik = log_likelihood(keyword.searches, keyword.number, new, keyword.width)
            if accepts(new_log_lik - log_lik, rng):
                components, masses, log_lik = new, new_masses, new_log_lik
    return components


@inner
def redraw_all_components(keyword: Keyword, components: Components, tries: int, rng: Generator) -> Components:
    """Draw every component afresh from the prior: all that a sparse keyword needs."""
    prior, log_lik = keyword.prior, log_likelihood(keyword.searches, keyword.number, components, keyword.width)
    for _ in range(tries):
        rate = odds = 0.0 * keyword.present
        share = rate + ABSENT
        for component in range(keyword.segments):
            rate = with_lane(rate, component, rng.standard_normal())
            odds = with_lane(odds, component, rng.standard_normal() if keyword.has_ads else 0.0)
            share = with_lane(share, component, log_gamma_draw(lane(prior.concentration, component), rng))
        rate, odds = rate / sqrt(prior.rate_precision), odds / sqrt(prior.odds_precision)
        new = Components(prior.rate_mean + rate, prior.odds_mean + odds, log_softmax(share))
        new_log_lik = log_likelihood(keyword.searches, keyword.number, new, keyword.width)
        if accepts(new_log_lik - log_lik, rng):
            components, log_lik = new, new_log_lik
    return components
