"""The population's own prior, and which of its entries a model samples."""

import numpy as np

from queryworth.arrays import Flags, Floats
from queryworth.segments.evidence import ODDS
from queryworth.segments.sampler.model import Model, Row, new_population, parts

VARIANCE_SHAPE, VARIANCE_SCALE = 2.0, 0.5  # inverse-gamma
# Normal priors. All are centred on 0 but the shares' level.
COEFFICIENT_SD, ZERO_FACTOR_SD, SHARE_SLOPE_SD = 5.0, 1.0, 0.5
SHARE_LEVEL_MEAN, SHARE_LEVEL_SD = 0.5, 1.5


def free_entries(model: Model, *, full: bool = True) -> Flags:
    """The entries of the population vector that are sampled."""
    free = new_population(model)
    view = parts(model, free)
    view.rows[:] = model.present
    view.rows[[Row.SHARE_LEVEL, Row.SHARE_SLOPE]] *= model.corrected and model.segments > 1
    view.log_zero_factor[:] = model.corrected and full
    # A covariate that is 0 throughout stands in for one that is constant.
    varies = np.any(model.covariates != 0, axis=0)
    view.rows[Row.SHARE_SLOPE] *= varies[0]
    view.keyword_effects[:] = varies[:, None]
    view.search_effects[:] = full
    if not model.has_ads:
        view.rows[[Row.ODDS_MEAN, Row.ODDS_LOG_VARIANCE]] = 0
        view.keyword_effects[:, ODDS] = view.search_effects[:, ODDS] = 0
    return free > 0


def normal_prior(model: Model) -> tuple[Floats, Floats]:
    """Each entry's centre and precision. The variances have none."""
    centre, deviation = new_population(model), new_population(model) + COEFFICIENT_SD
    parts(model, centre).rows[Row.SHARE_LEVEL] = SHARE_LEVEL_MEAN
    view = parts(model, deviation)
    view.rows[[Row.RATE_LOG_VARIANCE, Row.ODDS_LOG_VARIANCE]] = np.inf
    view.rows[Row.SHARE_LEVEL], view.rows[Row.SHARE_SLOPE] = SHARE_LEVEL_SD, SHARE_SLOPE_SD
    view.log_zero_factor[:] = ZERO_FACTOR_SD
    return centre, deviation**-2.0
