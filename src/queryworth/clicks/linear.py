"""Nagpal and Petersen's share equation (7), refitted to traffic: a line in position, with a step after page one."""

import numpy as np
import polars as pl
from scipy.special import logit

from queryworth.arrays import Floats
from queryworth.clicks.likelihood import centre_for
from queryworth.clicks.parameters import DEEPEST, LEAST_RATE, LINE_VARIANCES, PAGE_ONE
from queryworth.clicks.population import Population
from queryworth.errors import InputError

_POSITIONS = np.sort(np.append(np.arange(1, DEEPEST + 0.1, 0.25), PAGE_ONE - 1e-6))


def fit_line(rows: pl.DataFrame) -> Population:
    """By least squares on one row per keyword, to position 30. Traffic has no rivals' titles, so no relevance terms."""
    rows = rows.filter(pl.col("position") <= DEEPEST + 1e-6)
    position, shown = rows["position"].to_numpy(), rows["impressions"].to_numpy()
    share = rows["clicks"].to_numpy() / shown
    stepped = bool((position < PAGE_ONE).any() and (position >= PAGE_ONE).any())
    design, grid = _columns(position, stepped), _columns(_POSITIONS, stepped)
    if rows.height <= design.shape[1] or np.linalg.matrix_rank(design, rtol=1e-9) < design.shape[1]:
        raise InputError(
            f"The paper's share equation needs at least 4 keywords at 3 different positions in the top {DEEPEST}, "
            f'and the traffic has {rows.height} there. Add a Search Console export, or use method="auto".'
        )
    coefficients = np.linalg.lstsq(design, share)[0]
    rate = np.clip(grid @ coefficients, LEAST_RATE, 1 - LEAST_RATE)
    # The paper gives no ranges. Here they come from how far keywords' log odds lie from the line's, beyond chance.
    clicks, fitted = share * shown, np.interp(position, _POSITIONS, rate)
    excess = logit((clicks + 0.5) / (shown + 1)) - logit(fitted)
    chance = 1 / (clicks + 0.5) + 1 / (shown - clicks + 0.5)
    spread = float(np.sqrt(np.clip(np.average(excess**2 - chance, weights=1 / (1 + chance)), *LINE_VARIANCES)))
    return Population(np.log(_POSITIONS), centre_for(rate, spread), np.zeros(len(rate)), spread)


def _columns(position: Floats, stepped: bool) -> Floats:
    return np.column_stack([np.ones(len(position)), position, position < PAGE_ONE])[:, : 3 if stepped else 2]
