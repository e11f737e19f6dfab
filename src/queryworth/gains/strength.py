"""How far a site has shown that it can win keywords. For a new page the site decides far more than the keyword."""

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.columns import takes
from queryworth.gains.parameters import Strength
from queryworth.keywords.brand import branding
from queryworth.keywords.demand import demand
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.parameters import PAGE_ONE
from queryworth.keywords.wording import is_home
from queryworth.preparation import Preparation

_WON = pl.col("position_now") <= PAGE_ONE


@takes(demand["searches"], described["difficulty"])
def within_reach(rows: pl.DataFrame, prepared: Preparation) -> Floats:
    """The share of `chance_new_page_ranks` that each keyword keeps. It is 1 where the files show nothing of the site.

    It falls for a keyword that is larger or harder than those that the site has on page one, and where Google shows
    the site mostly far down.
    """
    record = _record(prepared.keywords)
    won = record.filter(_WON)
    reach = Strength.ANY_SITE + Strength.STRETCH * max(_large(won["searches"]), _reach_of_pages(prepared))
    share = (reach / pl.col("searches")).clip(upper_bound=1).fill_null(1) ** Strength.SIZE_POWER
    if won["difficulty"].count() >= Strength.LEAST_WON:
        beyond = pl.col("difficulty") - won["difficulty"].quantile(Strength.HARDEST)
        share *= 0.5 ** (beyond.clip(0).fill_null(0) / Strength.HALVING_POINTS)
    # The rank model learns a site's standing from its rankings, but never sees Search Console.
    shown = record.drop_nulls("measured_position")
    share *= min(1, (shown.filter(_WON).height + 1) / (Strength.USUAL_ON_PAGE_ONE * shown.height + 1))
    weight = record.height / (record.height + Strength.PRIOR_KEYWORDS)
    return np.asarray(rows.select(share**weight).to_series().to_numpy(), np.float64)


@takes(
    described["volume difficulty"] + measured["impressions measured_position"],
    standing["position_now"] + branding["brand"],
)
def _record(rows: pl.DataFrame) -> pl.DataFrame:
    """Where the site stands, but for its own name, which any site wins. Impressions outrank a vendor's volume."""
    placed = rows.filter(~pl.col("brand"), pl.col("position_now").is_not_null())
    return placed.with_columns(searches=pl.coalesce("impressions", "volume")).filter(
        # With no sizes at all, what the site has won cannot be told.
        pl.col("searches").count() > 0
    )


def _reach_of_pages(prepared: Preparation) -> float:
    """Search Console hides most of some sites' queries, but not their pages' clicks."""
    clicks = prepared.traffic.pages.filter(~is_home(pl.col("url")))["clicks"]
    return _large(clicks) * prepared.unit.scale / Strength.CLICK_RATE


def _large(sizes: pl.Series) -> float:
    return float(min(sizes.drop_nulls().top_k(Strength.REACH_PLACE), default=0))
