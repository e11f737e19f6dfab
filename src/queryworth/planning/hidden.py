"""Each page's own figures, and what work would gain from the searches that the export does not list."""

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.generic import generic_rate, seen_share
from queryworth.columns import beside, takes
from queryworth.data.unit import Unit
from queryworth.gains.simulation import Prospects, simulate
from queryworth.keywords.brand import branding
from queryworth.keywords.facts import measured
from queryworth.keywords.matching import matching
from queryworth.keywords.wording import is_home
from queryworth.planning.parameters import Hidden, Work
from queryworth.settings import Settings

OWN = ("page_clicks", "page_impressions", "page_position")
GAINS = ("hidden_gain", "hidden_gain_low", "hidden_gain_high")


@takes(measured["clicks_measured"] + branding["brand"] + matching["likely_url url_chance likeliest"])
def own_figures(
    rows: pl.DataFrame, pages: pl.DataFrame, by_page: pl.DataFrame, curve: ClickCurve, unit: Unit, settings: Settings
) -> pl.DataFrame:
    """For each address: OWN in the plan's unit, its `hidden_clicks`, and GAINS from those that are not for the brand.

    Without the queries of the same period, neither its length nor what is hidden is known.
    """
    scale = pl.lit(unit.scale if rows["clicks_measured"].count() else None, pl.Float64)
    listed = _listed_clicks(rows, pages, by_page, unit)
    figures = beside(pages, listed, "url").with_columns(
        pl.col("listed", "branded").fill_null(0),
        page_clicks=pl.col("clicks") * scale,
        page_impressions=pl.col("impressions") * scale,
        page_position="position",
    )
    hidden = (pl.col("page_clicks") - pl.col("listed")).clip(0)
    # Hidden searches are rare ones, so the brand's share lies between the page's and that of the rarer listed ones.
    clicked = rows.filter(pl.col("clicks_measured") > 0)
    rarer = clicked.bottom_k(clicked.height // 2 + 1, by=["clicks_measured", "keyword"])["brand"]
    # One more, as a few brand searches do not show that a site has no others.
    usual = rarer.sum() / (len(rarer) + 1)
    branded = (pl.col("branded") + usual * hidden) / (pl.col("listed") + hidden)
    # A home page is mostly reached by name. So is one that is near the top on average, or is clicked as if it were.
    sought = pl.col("clicks") > float(generic_rate(Work.NEAR_TOP)) * pl.col("impressions")
    by_name = is_home(pl.col("url")) | (pl.col("position") <= Hidden.BY_NAME) | sought
    can_climb = ~by_name & (pl.col("url") == pl.col("main"))
    figures = figures.with_columns(
        hidden_clicks=hidden,
        open=pl.when(can_climb, hidden / scale >= Hidden.LEAST_CLICKS).then(hidden * (1 - branded)),
    )
    climbing = figures.filter(pl.col("open") > 0)
    gains = _gains(climbing["open"].to_numpy(), climbing["position"].to_numpy(), curve, settings)
    return beside(figures, gains.with_columns(url=climbing["url"]), "url").select(
        "url", "title", "main", "alias", "duplicates", "copy", *OWN, "hidden_clicks", *GAINS
    )


def _listed_clicks(rows: pl.DataFrame, pages: pl.DataFrame, by_page: pl.DataFrame, unit: Unit) -> pl.DataFrame:
    """The clicks that listed keywords bring each page, and the brand's among them. A guess is split by its chances."""
    clicked = rows.filter(pl.col("clicks_measured") > 0)
    told = by_page.join(clicked["keyword", "brand"], on="keyword").select("url", "brand", pl.col("clicks") * unit.scale)
    rest = clicked.join(by_page, on="keyword", how="anti")
    known = rest.filter(pl.col("url_chance") == 1).select(url="likely_url", brand="brand", clicks="clicks_measured")
    guessed = rest.filter(pl.col("url_chance") < 1).explode("likeliest", empty_as_null=False).unnest("likeliest")
    guessed = guessed.select("url", "brand", clicks=pl.col("clicks_measured") * pl.col("chance"))
    # What the chances leave over goes to all pages by their size, so that no click is both listed and hidden.
    left = [
        rest.select("brand", clicks="clicks_measured"),
        *(part.select("brand", -pl.col("clicks")) for part in (known, guessed)),
    ]
    sizes = pages.select("url", size=(pl.col("clicks") / pl.col("clicks").sum()).fill_nan(0))
    spread = sizes.join(pl.concat(left).group_by("brand", maintain_order=True).sum(), how="cross")
    parts = pl.concat([told, known, guessed, spread.select("url", "brand", pl.col("clicks") * pl.col("size"))])
    return parts.group_by("url").agg(listed=pl.col("clicks").sum(), branded=pl.col("clicks").filter("brand").sum())


def _gains(clicks: Floats, position: Floats, curve: ClickCurve, settings: Settings) -> pl.DataFrame:
    """As one keyword with those clicks, moved as the settings assume.

    A page's average position is that of its impressions, but its clicks come from page one.
    """
    if not len(clicks):
        return pl.DataFrame(schema=dict.fromkeys(GAINS, pl.Float64))
    position, none = np.minimum(position, Hidden.CLICKED_AT), np.zeros(len(clicks))
    impressions = clicks / curve.rate(position)
    searches = impressions / seen_share(position)
    prospects = Prospects(
        position=position,
        searches_low=searches,
        searches_high=searches,
        impressions=impressions,
        clicks=clicks,
        effect=none,
        effect_spread=none,
        kept_share=none + 1,
        lift=none + np.nan,
        enters=none > 0,
        cumulative=none[:, None],
        within_reach=none + 1,
    )
    gains = simulate(prospects, none.astype(np.int64), curve, 0, settings)
    return pl.DataFrame(dict(zip(GAINS, (gains.mean, gains.low, gains.high), strict=True)))
