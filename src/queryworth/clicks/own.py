"""A keyword's own log odds, given its record and what is expected of keywords like it."""

from dataclasses import dataclass

import numpy as np

from queryworth.arrays import Flags, Floats
from queryworth.clicks.likelihood import marginal_likelihood
from queryworth.clicks.parameters import OUTLIER_SHARE, OUTLIER_SPREAD

# Closer than this many standard deviations, a keyword cannot be an outlier.
_WORTH_TRYING = 1.0


@dataclass(frozen=True)
class OwnLogOdds:
    """Posterior means and standard deviations. `unclicked` keywords lie too far below the rest to be among them."""

    mean: Floats
    error: Floats
    unclicked: Flags


def own_log_odds(clicks: Floats, shown: Floats, centre: Floats, spread: float) -> OwnLogOdds:
    """Each keyword is shrunk toward its centre, and far less where it is likelier to be an outlier."""
    usual, wider = marginal_likelihood(clicks, shown, centre, spread), OUTLIER_SPREAD * max(spread, 1)
    far = np.flatnonzero(np.abs(usual.moments[0]) > _WORTH_TRYING)
    wide = marginal_likelihood(clicks[far], shown[far], centre[far], wider)
    likelier = wide.log + np.log(OUTLIER_SHARE) > usual.log[far]
    outlier = np.zeros(len(clicks), np.bool_)
    outlier[far] = likelier
    moments, scale = usual.moments.copy(), np.where(outlier, wider, spread)
    moments[:, outlier] = wide.moments[:, likelier]
    first, second = moments[:2]
    return OwnLogOdds(centre + scale * first, scale * np.sqrt(np.maximum(second - first**2, 0)), outlier & (first < 0))
