"""What a site's pages really get. For a page that does not rank yet, the site decides far more than the keyword."""

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.generic import opened_share
from queryworth.columns import takes
from queryworth.gains.parameters import Strength
from queryworth.keywords.brand import branding
from queryworth.keywords.demand import demand
from queryworth.keywords.facts import measured, standing
from queryworth.keywords.grouping import grouping
from queryworth.keywords.wording import is_home
from queryworth.preparation import Preparation


@takes(
    measured["clicks_measured"] + standing["position_now url vendor_clicks"],
    demand["searches"] + branding["brand"] + grouping["group"],
)
def usual_page(rows: pl.DataFrame, curve: ClickCurve, prepared: Preparation) -> float | None:
    """The mean clicks of the site's inner pages that rank, brand aside. None if the files show too little.

    They are the pages' own where known, since Search Console hides most of some sites' queries.
    """
    position = rows["position_now"].fill_null(1).to_numpy()
    estimate = pl.col("searches") * pl.Series(opened_share(position) * curve.rate(position))
    ranked = rows.with_columns(clicks=pl.coalesce("clicks_measured", "vendor_clicks", estimate))
    ranked = ranked.drop_nulls(["position_now", "clicks"])
    own = prepared.traffic.pages.drop_nulls("clicks").select("url", pl.col("clicks") * prepared.unit.scale)
    if (known := ranked.height + own.height) <= Strength.TOO_FEW:
        return None
    others = ranked.filter(~pl.col("brand"))
    if own.height:
        pages, most = own, float(own["clicks"].sum()) - float(ranked.filter("brand")["clicks_measured"].sum())
    else:
        pages = others.group_by(pl.coalesce("url", "group", "keyword")).agg(pl.sum("clicks")).sort("url")
        most = np.inf
    clicks = pages.filter(~is_home(pl.col("url")).fill_null(False))["clicks"]
    total = np.clip(float(clicks.sum()), 0, max(most, float(others["clicks_measured"].sum())))
    mean = (total + Strength.YOUNG_PAGE) / (max((clicks >= Strength.CLICKED).sum(), Strength.RANKING * len(clicks)) + 1)
    return float(mean * (Strength.UNKNOWN_SITE / mean) ** (Strength.TOO_FEW / known))


def within_reach(pages: pl.Series, if_ranked: Floats, now: Floats, usual: float | None) -> Floats:
    """The share of its chance that each keyword keeps, where `if_ranked` is its clicks by the rank model alone.

    A page's sum of those grows only by its logarithm past what the site's usual page gets, or it gets `now`. So a
    larger keyword still gains more, but no demand makes a page worth more than a few of the site's others.
    """
    rows = pl.DataFrame({"page": pages, "open": np.maximum(if_ranked - now, 0), "now": now}, nan_to_null=True)
    anchor = pl.col("now").sum().over("page").clip(Strength.UNKNOWN_SITE if usual is None else usual)
    times = pl.col("open").sum().over("page") / anchor
    return np.asarray(rows.select((times.log1p() / times).fill_nan(1)).to_series().to_numpy(), np.float64)
