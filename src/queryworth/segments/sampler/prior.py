"""A keyword's prior given the population (Equation 3, and the Dirichlet on its shares), and the components' labels.

The likelihood does not care which component stands for which segment. The sum over all S! labellings takes S 2^(S-1)
steps, by building up the set of segments given to the first components.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from queryworth.arrays import Floats, Indices
from queryworth.segments.sampler.compiling import inlined, inner
from queryworth.segments.sampler.lane_math import exp, log
from queryworth.segments.sampler.lanes import Lanes, Width, fill, lane, largest, load, store, total, with_lane
from queryworth.segments.sampler.likelihood import Components, effects_of, keyword_effects_at
from queryworth.segments.sampler.model import ABSENT, Model, Records, Row

LEAST_WEIGHT = 1e-35  # so that a product of eight cannot be 0


class Prior(NamedTuple):
    """A lane per segment. Absent lanes have a concentration of 0."""

    rate_mean: Lanes
    odds_mean: Lanes
    rate_precision: Lanes
    odds_precision: Lanes
    concentration: Lanes
    rate_log_variance: Lanes
    odds_log_variance: Lanes


class Labelling(NamedTuple):
    """Workspace of the forward-backward sum over labellings. A set of segments is an index, by its bits."""

    steps: Records  # `after` is the set `before` with one more segment, whose weight is `weights[pair]`
    weights: Floats  # (W * W,): by component and then segment, the component's prior density there, scaled
    forward: Floats  # (2^S,): the summed weight of giving a set of segments to the first components
    backward: Floats  # (2^S,): the same of giving the other segments to the other components
    marginals: Floats  # (W * W,): the chance of each component standing for each segment
    segments: int


def new_labelling(model: Model) -> Labelling:
    width, sets = len(model.width), 2**model.segments
    steps = [
        (before, before | 1 << segment, before.bit_count() * width + segment)
        for before in sorted(range(sets), key=int.bit_count)
        for segment in range(model.segments)
        if not before >> segment & 1
    ]
    records = np.array(steps, [("before", "u2"), ("after", "u2"), ("pair", "u2")])
    return Labelling(records, np.zeros(width**2), np.zeros(sets), np.zeros(sets), np.zeros(width**2), model.segments)


@inlined
def keyword_prior(model: Model, population: Floats, keyword: int) -> Prior:
    width = model.width
    on_rate, on_odds = effects_of(model.covariates, keyword, population, keyword_effects_at(model))
    level, slope = load(population, Row.SHARE_LEVEL, width), load(population, Row.SHARE_SLOPE, width)
    return Prior(
        load(population, Row.RATE_MEAN, width) + on_rate,
        load(population, Row.ODDS_MEAN, width) + on_odds,
        exp(-load(population, Row.RATE_LOG_VARIANCE, width)),
        exp(-load(population, Row.ODDS_LOG_VARIANCE, width)),
        exp(level + slope * model.covariates[keyword, 0]) * load(model.present, 0, width),
        load(population, Row.RATE_LOG_VARIANCE, width),
        load(population, Row.ODDS_LOG_VARIANCE, width),
    )


@inlined
def normal_exponents(prior: Prior, rate: Lanes, odds: Lanes) -> Lanes:
    """The log density of log rates and log odds, without its normalising constant."""
    rate_gap, odds_gap = rate - prior.rate_mean, odds - prior.odds_mean
    return -0.5 * (rate_gap * rate_gap * prior.rate_precision + odds_gap * odds_gap * prior.odds_precision)


@inner
def summed_over_labels(
    prior: Prior, components: Components, labelling: Labelling, present: Lanes, width: Width
) -> float:
    """The components' log prior over their logs, without its normalising constants. Fills `weights` and `forward`."""
    # Every labelling uses each segment once, so a constant per segment cancels. This one keeps weights in range.
    expected_share = prior.concentration / total(prior.concentration) + (1.0 - present)
    balance = prior.concentration * (1.0 - log(expected_share))
    scale = -total(balance)
    balance += ABSENT * (1.0 - present)
    for component in range(labelling.segments):
        rate, odds = lane(components.rate, component), lane(components.odds, component)
        density = normal_exponents(prior, fill(rate, width), fill(odds, width))
        density += prior.concentration * lane(components.share, component) + balance
        peak = largest(density)
        scale += peak
        store(labelling.weights, component, exp(density - peak) + LEAST_WEIGHT)
    forward = labelling.forward
    for index in range(len(forward)):
        forward[index] = index == 0
    for step in labelling.steps:
        forward[step.after] += forward[step.before] * labelling.weights[step.pair]
    return scale + math.log(forward[-1])


@inner
def set_marginals(labelling: Labelling, width: Width) -> None:
    """Fill `marginals`, after `summed_over_labels`."""
    backward = labelling.backward
    for index in range(len(backward)):
        backward[index] = 0.0
    backward[-1] = 1.0 / labelling.forward[-1]
    for component in range(labelling.segments):
        store(labelling.marginals, component, fill(0.0, width))
    for step in labelling.steps[::-1]:
        onward = labelling.weights[step.pair] * backward[step.after]
        backward[step.before] += onward
        labelling.marginals[step.pair] += labelling.forward[step.before] * onward


@inner
def draw_labels(labelling: Labelling, labels: Indices, rng: Generator) -> None:
    """Draw each component's segment exactly, after `summed_over_labels`."""
    left = len(labelling.forward) - 1
    for component in range(labelling.segments - 1, -1, -1):
        mark = rng.random() * labelling.forward[left]
        for segment in range(labelling.segments):
            if left >> segment & 1:
                labels[component] = segment
                mark -= labelling.forward[left ^ 1 << segment] * labelling.weights[component * len(labels) + segment]
                if mark <= 0:
                    break
        left ^= 1 << labels[component]


@inlined
def reordered(lanes: Lanes, order: Indices) -> Lanes:
    moved = lanes
    for index in range(len(order)):
        moved = with_lane(moved, index, lane(lanes, order[index]))
    return moved


@inlined
def labelled(prior: Prior, labels: Indices) -> Prior:
    """The prior with a lane per component."""
    return Prior(
        reordered(prior.rate_mean, labels),
        reordered(prior.odds_mean, labels),
        reordered(prior.rate_precision, labels),
        reordered(prior.odds_precision, labels),
        reordered(prior.concentration, labels),
        reordered(prior.rate_log_variance, labels),
        reordered(prior.odds_log_variance, labels),
    )


@inner
def log_gamma_draw(shape: float, rng: Generator) -> float:
    """The log of a Gamma variable, which for a small shape would itself round to 0."""
    return math.log(rng.standard_gamma(shape + 1.0)) - rng.standard_exponential() / shape
