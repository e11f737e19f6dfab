"""One keyword's term in the gradient of the population's log density.

Centred components stay fixed while the population moves, and constrain it through their prior. Non-centred components
stay a fixed number of standard deviations from their prior means, and constrain it through their likelihood. Each
coordinate has a weight from 0 to 1 that makes the sum of the two least (Papaspiliopoulos, Roberts and Skold's partial
non-centring).
"""

import math
from typing import NamedTuple

from queryworth.segments.sampler.compiling import inlined
from queryworth.segments.sampler.lane_math import exp, log, log_gamma
from queryworth.segments.sampler.lanes import Lanes, fill, lane, load, total
from queryworth.segments.sampler.likelihood import Components
from queryworth.segments.sampler.model import ABSENT, Model
from queryworth.segments.sampler.prior import Labelling, Prior, normal_exponents, set_marginals, summed_over_labels


class Gradient(NamedTuple):
    """A keyword's log prior, and the gradient of that and its likelihood with respect to its prior and its offsets."""

    log_density: float
    rate_mean: Lanes
    odds_mean: Lanes
    rate_log_variance: Lanes
    odds_log_variance: Lanes
    concentration: Lanes
    rate_offset: float
    odds_offset: float


class Transform(NamedTuple):
    """components = location + scale * coordinates. Shares are unnormalised, so that each is a Gamma variable."""

    weight: Components
    location: Components
    scale: Components
    log_variance: Components  # of the prior


@inlined
def transform_of(prior: Prior, weight: Components, offset: tuple[float, float], present: Lanes) -> Transform:
    shape = prior.concentration + (1.0 - present)
    # Near the mean and variance of a Gamma variable's log. Any smooth function would be as valid.
    share_mean, share_variance = log(shape + 0.5) - 1.0 / shape, 1.0 / (shape + 0.5) + 1.0 / (shape * shape)
    location = Components(
        weight.rate * prior.rate_mean + (1.0 - weight.rate) * offset[0],
        weight.odds * prior.odds_mean + (1.0 - weight.odds) * offset[1],
        weight.share * share_mean + (1.0 - weight.share) * math.log(total(prior.concentration)),
    )
    log_variance = Components(prior.rate_log_variance, prior.odds_log_variance, log(share_variance))
    scale = Components(
        exp(0.5 * weight.rate * log_variance.rate),
        exp(0.5 * weight.odds * log_variance.odds),
        exp(0.5 * weight.share * log_variance.share),
    )
    return Transform(weight, location, scale, log_variance)


@inlined
def to_noncentred(transform: Transform, components: Components, present: Lanes) -> Components:
    location, scale = transform.location, transform.scale
    share = (components.share - location.share) / scale.share * present
    rate, odds = (components.rate - location.rate) / scale.rate, (components.odds - location.odds) / scale.odds
    return Components(rate, odds, share)


@inlined
def to_centred(transform: Transform, coordinates: Components, present: Lanes) -> Components:
    location, scale = transform.location, transform.scale
    share = location.share + scale.share * coordinates.share + ABSENT * (1.0 - present)
    rate, odds = location.rate + scale.rate * coordinates.rate, location.odds + scale.odds * coordinates.odds
    return Components(rate, odds, share)


@inlined
def standardised(score: Components, transform: Transform) -> Components:
    rate, odds, share = transform.log_variance
    return Components(score.rate * exp(0.5 * rate), score.odds * exp(0.5 * odds), score.share * exp(0.5 * share))


@inlined
def noncentred_gradient(
    prior: Prior, transform: Transform, components: Components, score: Components, present: Lanes
) -> Gradient:
    """With the labels fixed. `score` is the likelihood's gradient, and the density includes the Jacobian."""
    weight, location, log_variance = transform.weight, transform.location, transform.log_variance
    shape, size = prior.concentration + (1.0 - present), exp(components.share)
    normaliser, digamma = log_gamma(shape)
    log_density = normal_exponents(prior, components.rate, components.odds)
    log_density = log_density + shape * components.share - size - normaliser
    log_density += 0.5 * ((weight.rate - 1.0) * log_variance.rate + (weight.odds - 1.0) * log_variance.odds)
    log_density += 0.5 * weight.share * log_variance.share

    rate_gap, odds_gap = components.rate - prior.rate_mean, components.odds - prior.odds_mean
    rate_residual, odds_residual = rate_gap * prior.rate_precision * present, odds_gap * prior.odds_precision * present
    by_rate, by_odds = score.rate - rate_residual, score.odds - odds_residual
    by_share = score.share + (shape - size) * present
    inverse, near_inverse = 1.0 / shape, 1.0 / (shape + 0.5)
    mean_slope = near_inverse + inverse * inverse
    log_scale_slope = -weight.share * (0.5 * near_inverse * near_inverse + inverse * inverse * inverse) / mean_slope
    share_slope = weight.share * mean_slope + log_scale_slope * (components.share - location.share)
    by_shape = components.share - digamma + log_scale_slope + by_share * share_slope
    return Gradient(
        total(log_density * present),
        rate_residual + by_rate * weight.rate,
        odds_residual + by_odds * weight.odds,
        0.5 * (rate_residual * rate_gap - 1.0 + weight.rate * (1.0 + by_rate * (components.rate - location.rate))),
        0.5 * (odds_residual * odds_gap - 1.0 + weight.odds * (1.0 + by_odds * (components.odds - location.odds))),
        by_shape + total(by_share * (1.0 - weight.share)) / total(prior.concentration),
        total(by_rate * (1.0 - weight.rate)),
        total(by_odds * (1.0 - weight.odds)),
    )


@inlined
def collapsed_gradient(model: Model, prior: Prior, components: Components, labelling: Labelling) -> Gradient:
    """With the labels summed out. It needs no likelihood."""
    width, present = model.width, load(model.present, 0, model.width)
    log_density = summed_over_labels(prior, components, labelling, present, width)
    log_density -= 0.5 * total(prior.rate_log_variance + prior.odds_log_variance)
    set_marginals(labelling, width)
    rate_gaps = odds_gaps = rate_squares = odds_squares = log_shares = fill(0.0, width)
    for component in range(model.segments):
        chance = load(labelling.marginals, component, width)
        rate_gap = lane(components.rate, component) - prior.rate_mean
        odds_gap = lane(components.odds, component) - prior.odds_mean
        rate_gaps += chance * rate_gap
        odds_gaps += chance * odds_gap
        rate_squares += chance * rate_gap * rate_gap
        odds_squares += chance * odds_gap * odds_gap
        log_shares += chance * lane(components.share, component)
    if model.corrected:
        each, each_slope = log_gamma(prior.concentration + (1.0 - present))
        together, together_slope = log_gamma(fill(total(prior.concentration), width))
        log_density += lane(together, 0) - total(each)
        log_shares += together_slope - each_slope
    return Gradient(
        log_density,
        rate_gaps * prior.rate_precision,
        odds_gaps * prior.odds_precision,
        0.5 * (rate_squares * prior.rate_precision - 1.0),
        0.5 * (odds_squares * prior.odds_precision - 1.0),
        log_shares,
        0.0,
        0.0,
    )
