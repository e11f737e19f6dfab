"""How one keyword's clicks follow its position. The click curve compares different keywords, which is not the same."""

from dataclasses import dataclass

import numpy as np

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.gains.parameters import Climbing


@dataclass(frozen=True)
class Response:
    """The weights of `steps`, and the number of the site's own keywords whose climbs moved them from the defaults."""

    in_top: float = Climbing.IN_TOP
    below: float = Climbing.BELOW
    climbers: int = 0

    def rise(self, curve: ClickCurve, start: Floats, end: Floats) -> Floats:
        """What a move from `start` to `end` adds to the log odds of a click."""
        in_top, below = steps(curve, start, end)
        return self.in_top * in_top + self.below * below


def steps(curve: ClickCurve, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """A move's two parts: the curve's rise within the top, and the fall in log position below it.

    Down there an export lists mostly the keywords that were clicked, so its curve is too flat to follow.
    """
    in_top = curve.log_odds(np.minimum(end, Climbing.TOP)) - curve.log_odds(np.minimum(start, Climbing.TOP))
    return in_top, np.log(np.maximum(start, Climbing.TOP) / np.maximum(end, Climbing.TOP))
