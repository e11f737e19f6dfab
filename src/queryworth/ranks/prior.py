"""What is assumed about positions before any are seen."""

import numpy as np
import polars as pl
from scipy.special import expit

from queryworth.arrays import Floats
from queryworth.ranks import parameters
from queryworth.ranks.positions import CUTS


def assumed_chances(pages: pl.DataFrame, handicap: pl.Expr | float = 0.0) -> Floats:
    """Cumulative chances from `difficulty` and `words` alone, with the centre moved down by `handicap` in logs."""
    harder = parameters.PER_DIFFICULTY * (pl.col("difficulty").clip(0, 100) - parameters.USUAL_DIFFICULTY).fill_null(0)
    longer = parameters.PER_WORD * (pl.col("words").clip(1, parameters.MOST_WORDS) - parameters.USUAL_WORDS).fill_null(
        0
    )
    centre = np.log(parameters.PRIOR_MEDIAN) + pages.select(harder + longer + handicap).to_series().to_numpy()
    chances: Floats = expit((np.log(CUTS + 0.5) - centre[:, None]) / parameters.PRIOR_SCALE)
    return chances / chances[:, -1:]
