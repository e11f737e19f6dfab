"""How one keyword pulls on the population, which depends on what it holds fixed while the population moves.

Slots that stand still pin the population through their prior. Slots that are carried along, at a fixed number of
standard deviations from their prior means, pin it through their likelihood. Each coordinate is carried by a weight
from 0 to 1 that makes the sum of the two least (Papaspiliopoulos, Roberts and Skold's partial non-centring).
"""

import math
from typing import NamedTuple

from queryworth.segments.sampler.compiling import inlined
from queryworth.segments.sampler.lane_math import exp, log, log_gamma
from queryworth.segments.sampler.lanes import Lanes, fill, lane, load, total
from queryworth.segments.sampler.likelihood import Slots
from queryworth.segments.sampler.model import ABSENT, Model
from queryworth.segments.sampler.prior import Labelling, Prior, normal_exponents, set_label_chances, summed_over_labels


class Pull(NamedTuple):
    """A keyword's log prior, and the gradient of that and its likelihood with respect to its prior and its drift."""

    height: float
    rate_mean: Lanes
    odds_mean: Lanes
    rate_log_variance: Lanes
    odds_log_variance: Lanes
    concentration: Lanes
    rate_drift: float
    odds_drift: float


class Carrier(NamedTuple):
    """slots = origin + scale * held. Shares are taken before they sum to 1, when each is a Gamma variable."""

    weight: Slots
    origin: Slots
    scale: Slots
    log_variance: Slots  # of the prior


@inlined
def carrier_of(prior: Prior, weight: Slots, drift: tuple[float, float], present: Lanes) -> Carrier:
    shape = prior.concentration + (1.0 - present)
    # Near the mean and variance of a Gamma variable's log. Any smooth function would be as valid.
    share_mean, share_variance = log(shape + 0.5) - 1.0 / shape, 1.0 / (shape + 0.5) + 1.0 / (shape * shape)
    origin = Slots(
        weight.rate * prior.rate_mean + (1.0 - weight.rate) * drift[0],
        weight.odds * prior.odds_mean + (1.0 - weight.odds) * drift[1],
        weight.share * share_mean + (1.0 - weight.share) * math.log(total(prior.concentration)),
    )
    spread = Slots(prior.rate_log_variance, prior.odds_log_variance, log(share_variance))
    scale = Slots(
        exp(0.5 * weight.rate * spread.rate),
        exp(0.5 * weight.odds * spread.odds),
        exp(0.5 * weight.share * spread.share),
    )
    return Carrier(weight, origin, scale, spread)


@inlined
def picked_up(carrier: Carrier, slots: Slots, present: Lanes) -> Slots:
    origin, scale = carrier.origin, carrier.scale
    share = (slots.share - origin.share) / scale.share * present
    return Slots((slots.rate - origin.rate) / scale.rate, (slots.odds - origin.odds) / scale.odds, share)


@inlined
def put_down(carrier: Carrier, held: Slots, present: Lanes) -> Slots:
    origin, scale = carrier.origin, carrier.scale
    share = origin.share + scale.share * held.share + ABSENT * (1.0 - present)
    return Slots(origin.rate + scale.rate * held.rate, origin.odds + scale.odds * held.odds, share)


@inlined
def in_deviations(slope: Slots, carrier: Carrier) -> Slots:
    rate, odds, share = carrier.log_variance
    return Slots(slope.rate * exp(0.5 * rate), slope.odds * exp(0.5 * odds), slope.share * exp(0.5 * share))


@inlined
def carried_pull(prior: Prior, carrier: Carrier, slots: Slots, slope: Slots, present: Lanes) -> Pull:
    """With the labels fixed. `slope` is the likelihood's gradient, and the height includes the Jacobian."""
    weight, origin, log_variance = carrier.weight, carrier.origin, carrier.log_variance
    shape, size = prior.concentration + (1.0 - present), exp(slots.share)
    normaliser, digamma = log_gamma(shape)
    height = normal_exponents(prior, slots.rate, slots.odds) + shape * slots.share - size - normaliser
    height += 0.5 * ((weight.rate - 1.0) * log_variance.rate + (weight.odds - 1.0) * log_variance.odds)
    height += 0.5 * weight.share * log_variance.share

    rate_gap, odds_gap = slots.rate - prior.rate_mean, slots.odds - prior.odds_mean
    rate_strain, odds_strain = rate_gap * prior.rate_precision * present, odds_gap * prior.odds_precision * present
    by_rate, by_odds, by_share = (
        slope.rate - rate_strain,
        slope.odds - odds_strain,
        slope.share + (shape - size) * present,
    )
    inverse, near_inverse = 1.0 / shape, 1.0 / (shape + 0.5)
    mean_slope = near_inverse + inverse * inverse
    stretch = -weight.share * (0.5 * near_inverse * near_inverse + inverse * inverse * inverse) / mean_slope
    by_shape = (
        slots.share
        - digamma
        + stretch
        + by_share * (weight.share * mean_slope + stretch * (slots.share - origin.share))
    )
    return Pull(
        total(height * present),
        rate_strain + by_rate * weight.rate,
        odds_strain + by_odds * weight.odds,
        0.5 * (rate_strain * rate_gap - 1.0 + weight.rate * (1.0 + by_rate * (slots.rate - origin.rate))),
        0.5 * (odds_strain * odds_gap - 1.0 + weight.odds * (1.0 + by_odds * (slots.odds - origin.odds))),
        by_shape + total(by_share * (1.0 - weight.share)) / total(prior.concentration),
        total(by_rate * (1.0 - weight.rate)),
        total(by_odds * (1.0 - weight.odds)),
    )


@inlined
def standing_pull(model: Model, prior: Prior, slots: Slots, labelling: Labelling) -> Pull:
    """With the labels summed out. It needs no likelihood."""
    width, present = model.width, load(model.present, 0, model.width)
    height = summed_over_labels(prior, slots, labelling, present, width)
    height -= 0.5 * total(prior.rate_log_variance + prior.odds_log_variance)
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
        0.0,
        0.0,
    )
