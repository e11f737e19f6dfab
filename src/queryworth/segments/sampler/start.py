"""Where a chain starts: a jittered EM fit of each keyword, with the segments in order of click rate."""

import numpy as np
from numpy.random import Generator

from queryworth.arrays import Floats
from queryworth.segments.evidence import ODDS, RATE, SHARE, Evidence
from queryworth.segments.sampler.keyword_update import State
from queryworth.segments.sampler.model import ABSENT, NO_ADS, Model, Row, new_population, parts

ROUNDS = 12
PSEUDO_SEARCHES = 2.0  # of each segment, which keep a component with few searches near its start


def starting_state(evidence: Evidence, model: Model, rng: Generator) -> State:
    segments, width, keywords = model.segments, len(model.width), len(evidence.covariates)
    components = np.zeros((keywords, 3, width))
    components[:, SHARE] = ABSENT
    fitted = components[:, :, :segments]
    fitted[:] = _fit_components(evidence, segments, rng)
    if not model.has_ads:
        fitted[:, ODDS] = NO_ADS

    population = new_population(model)
    rows = parts(model, population).rows[:, :segments]
    rows[[Row.RATE_MEAN, Row.ODDS_MEAN]] = fitted[:, [RATE, ODDS]].mean(axis=0)
    rows[[Row.RATE_LOG_VARIANCE, Row.ODDS_LOG_VARIANCE]] = np.log(fitted[:, [RATE, ODDS]].var(axis=0) + 0.2)
    if model.corrected:
        rows[Row.SHARE_LEVEL] = np.log(segments * np.exp(fitted[:, SHARE]).mean(axis=0))
    return State(population, components)


def _fit_components(evidence: Evidence, segments: int, rng: Generator) -> Floats:
    """(K, 3, S), by Poisson mixtures that ignore the search covariates."""
    searches, sponsored, clicks = evidence.searches, evidence.sponsored, evidence.organic + evidence.sponsored
    typical_rate = (searches @ clicks + 1) / (searches.sum() + 1)
    typical_part = (searches @ sponsored + 0.5) / (searches @ clicks + 1)
    ladder = np.linspace(-0.5, 1.5, segments) if segments > 1 else np.zeros(1)
    centres = typical_rate * np.exp(np.sort(ladder + rng.normal(0, 0.1, segments)))[:, None]
    rate = centres * np.exp(rng.normal(0, 0.2, (segments, len(evidence.covariates))))
    part, share = np.full_like(rate, typical_part), np.full_like(rate, 1 / segments)
    for _ in range(ROUNDS):
        joint = (np.log(share) - rate)[:, evidence.keyword] + sponsored * np.log(rate * part)[:, evidence.keyword]
        joint += evidence.organic * np.log(rate * (1 - part))[:, evidence.keyword]
        weight = np.exp(joint - joint.max(axis=0))
        weight *= searches / weight.sum(axis=0)
        searched, clicked, paid = (
            np.array([evidence.per_keyword(row * count) for row in weight]) for count in (1, clicks, sponsored)
        )
        searched, clicked = searched + PSEUDO_SEARCHES, clicked + PSEUDO_SEARCHES * centres
        share, rate = searched / searched.sum(axis=0), clicked / searched
        part = (paid + 5 * typical_part) / (clicked + 5)
    return np.stack([np.log(rate), np.log(part / (1 - part)), np.log(share)]).transpose(2, 0, 1)
