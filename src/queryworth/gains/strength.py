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
    """The clicks of the site's usual new page, from its inner pages that rank. None if the files show too little.

    The brand's are left out. The pages' own figures come first, as Search Console hides many queries.
    """
    position = rows["position_now"].fill_null(1).to_numpy()
    estimate = pl.col("searches") * pl.Series(opened_share(position) * curve.rate(position))
    ranked = rows.with_columns(clicks=pl.coalesce("clicks_measured", "vendor_clicks", estimate))
    ranked = ranked.drop_nulls(["position_now", "clicks"])
    own = prepared.traffic.pages.drop_nulls("clicks").select("url", pl.col("clicks") * prepared.unit.scale)
    if (known := ranked.height + own.height) <= Strength.TOO_FEW:
        return None
    others, inner = ranked.filter(~pl.col("brand")), ~is_home(pl.col("url")).fill_null(False)
    if own.height:
        clicks = own.filter(inner)["clicks"]
        unbranded = float(own["clicks"].sum()) - float(ranked.filter("brand")["clicks_measured"].sum())
        total = min(float(clicks.sum()), max(unbranded, float(others["clicks_measured"].sum())))
    else:
        pages = others.filter(inner).group_by(pl.coalesce("url", "group", "keyword"), maintain_order=True)
        clicks = pages.agg(pl.sum("clicks"))["clicks"]
        total = float(clicks.sum())
    ranking = max(int((clicks >= Strength.CLICKED).sum()), Strength.RANKING * len(clicks))
    mean = (Strength.NEW_SHARE * total + Strength.YOUNG_PAGE) / (ranking + 1)
    return float(mean * (Strength.UNKNOWN_SITE / mean) ** (Strength.TOO_FEW / known))


def within_reach(pages: pl.Series, if_ranked: Floats, now: Floats, usual: float | None) -> Floats:
    """The share of its chance that each keyword keeps, where `if_ranked` is its clicks by the rank model alone.

    A page's sum of those grows only by its logarithm past the site's `usual` new page, or a like share of what it gets
    `now`. So a larger keyword still gains more, but no demand makes a page worth more than a few of the site's others.
    """
    rows = pl.DataFrame({"page": pages, "open": np.maximum(if_ranked - now, 0), "now": now}, nan_to_null=True)
    anchor = (Strength.NEW_SHARE * pl.col("now").sum().over("page")).clip(
        Strength.UNKNOWN_SITE if usual is None else usual
    )
    times = pl.col("open").sum().over("page") / anchor
    return np.asarray(rows.select((times.log1p() / times).fill_nan(1)).to_series().to_numpy(), np.float64)
