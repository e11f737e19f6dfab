"""When the chosen pages should have paid for the work on them."""

import numpy as np
import polars as pl
from scipy.special import ndtri

from queryworth.arrays import Floats
from queryworth.data.unit import Unit
from queryworth.gains.parameters import DRAWS, RANGE
from queryworth.gains.simulation import total_range
from queryworth.planning.money import kept_share
from queryworth.planning.parameters import Values
from queryworth.planning.result import PAYBACK, Payback
from queryworth.planning.timeline import ramp
from queryworth.settings import Settings

# What is set against the cost.
PROFIT, SALES, AD_COSTS = "profit", "revenue", "ad costs"
CASES = ("low", "middle", "high")


def payback(pages: pl.DataFrame, draws: Floats, shares: Floats, unit: Unit, settings: Settings) -> Payback | None:
    """For the chosen `pages`, the `draws` of their keywords' gain and its `shares` by month, as in a `Timeline`.

    None without a cost, a month's length, or anything to set against the cost.
    """
    cost = (settings.fee or 0) + (settings.hourly_rate or 0) * float(pages["hours"].sum())
    valued = pages["revenue"].count() + pages["hidden_revenue"].count() > 0
    if not cost or unit.name != "month" or not (valued or pages["ad_value"].count()):
        return None
    kept = kept_share(settings) if valued else 1
    listed = _scaled(np.sort(draws), kept * pages["revenue" if valued else "ad_value"].fill_null(0).to_numpy())
    hidden = _scaled(_hidden_draws(pages), kept * pages["hidden_revenue"].fill_null(0).to_numpy())

    months = np.arange(1.0, max(Values.HORIZON, shares.shape[1]) + 1)
    ramps = ramp(months[:, None], pages, settings).T
    # Past the plan's own months, and for searches that are not listed, no season is known.
    seasonal = np.hstack([shares, ramps[:, shares.shape[1] :]]) if len(shares) else ramps

    def cases(of_listed: Floats, of_hidden: Floats) -> tuple[float, float, float]:
        """A page's listed and unlisted searches do well or badly together."""
        returns = listed * of_listed[:, None] + hidden * of_hidden[:, None]
        low, high = total_range(returns, settings.shared_error)
        return low, float(returns.mean(1).sum()), high

    so_far = np.array([cases(*month) for month in zip(seasonal.cumsum(1).T, ramps.cumsum(1).T, strict=True)])
    covered = [int(months[case >= cost][0]) if (case >= cost).any() else None for case in so_far.T]
    full = np.ones(pages.height)
    table = pl.DataFrame(
        [CASES, cases(full, full), so_far[Values.FIRST_YEAR - 1].tolist(), covered], PAYBACK, orient="col"
    )
    returns = AD_COSTS if not valued else SALES if settings.margin is None else PROFIT
    return Payback(cost, returns, len(months), table)


def _scaled(draws: Floats, means: Floats) -> Floats:
    """Each row of `draws`, brought to that mean."""
    now = draws.mean(1)
    scaled: Floats = draws * np.divide(means, now, out=np.zeros(len(now)), where=now != 0)[:, None]
    return scaled


def _hidden_draws(pages: pl.DataFrame) -> Floats:
    """Ordered draws with the mean and range of each page's hidden gain: two half normals, back to back."""
    names = "hidden_gain", "hidden_gain_low", "hidden_gain_high"
    mean, low, high = (pages[name].fill_null(0).to_numpy()[:, None] for name in names)
    steps = ndtri((np.arange(DRAWS) + 0.5) / DRAWS) / ndtri(RANGE[1])
    half = steps.clip(0).mean()
    middle = np.clip((mean - half * (low + high)) / (1 - 2 * half), low, high)
    drawn: Floats = middle + steps * np.where(steps < 0, middle - low, high - middle)
    return drawn
