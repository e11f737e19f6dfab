"""What is assumed about positions before any are seen. These constants are judgements, not measurements."""

import numpy as np
import polars as pl
from scipy.special import expit

from queryworth.arrays import Floats
from queryworth.ranks.positions import CUTS

# Log position is logistic, cut off at 100. Its centre is for a keyword of usual difficulty and length.
CENTRE, SCALE = 22.0, 0.7
USUAL_DIFFICULTY, PER_DIFFICULTY = 30.0, 0.025
USUAL_WORDS, PER_WORD, MOST_WORDS = 3, -0.12, 6
USUAL_RELEVANCE, GOOD_RELEVANCE = 0.5, 0.75

# The fall in log position for the whole range of relevance, or for one point of authority: mean and spread.
SLOPES = {"title": (0.7, 0.8), "page_authority": (0.01, 0.012), "domain_authority": (0.01, 0.012)}


def assumed_chances(pages: pl.DataFrame, advantage: Floats | float = 0.0) -> Floats:
    """Cumulative chances from `difficulty` and `words` alone, with the centre moved up by `advantage` in logs."""
    harder = PER_DIFFICULTY * (pl.col("difficulty").clip(0, 100) - USUAL_DIFFICULTY).fill_null(0)
    longer = PER_WORD * (pl.col("words").clip(1, MOST_WORDS) - USUAL_WORDS).fill_null(0)
    centre = np.log(CENTRE) + pages.select(harder + longer).to_series().to_numpy() - advantage
    chances: Floats = expit((np.log(CUTS + 0.5) - centre[:, None]) / SCALE)
    return chances / chances[:, -1:]
