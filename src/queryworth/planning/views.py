"""Short lists that answer one question each."""

from dataclasses import replace

import numpy as np
import polars as pl

from queryworth.checks import Basis
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.generic import generic_rate
from queryworth.columns import takes
from queryworth.data.history import Traffic
from queryworth.data.unit import Unit
from queryworth.frames import first_true
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import EXCLUDED, VARIANT, eligibility
from queryworth.keywords.facts import best_rival, earlier, measured, standing
from queryworth.keywords.parameters import PAGE_ONE, PAGE_TWO
from queryworth.planning.actions import work
from queryworth.planning.outcomes import naming, outcomes
from queryworth.planning.parameters import Lists
from queryworth.ranks.forecast import RankForecast

_POSITION, _WANTED = pl.col("position_now"), pl.col("set_aside").is_null()
_LISTED = (standing["position_now"], demand["searches searches_from"], eligibility["set_aside"], naming["page"])
_RANKED = (*_LISTED, work["action promise"], outcomes["gain basis"])


def _best_first(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    best = rows.sort("gain", "promise", "keyword", descending=[True, True, False], nulls_last=True)
    return best.select("keyword", "page", "action", "searches", "searches_from", "position_now", *columns, "basis")


@takes(*_RANKED, work["worked enters"], outcomes["p_top3 gain_low gain_high"])
def quick_wins(rows: pl.DataFrame) -> pl.DataFrame:
    """Keywords at positions 4 to 20, on a page that exists and has something to gain."""
    gains = (pl.col("gain") > 0).fill_null(pl.col("worked"))
    near = rows.filter(_WANTED, _POSITION.is_between(*Lists.WITHIN_REACH), ~pl.col("enters"), gains)
    return _best_first(near, "p_top3", "gain", "gain_low", "gain_high")


@takes(*_LISTED, measured["measured_position impressions clicks_measured scale"])
def underclicked(rows: pl.DataFrame, curve: ClickCurve) -> pl.DataFrame:
    """Pages whose page-one keywords get under half of the clicks that the site's curve gives for their positions.

    A keyword with almost none is left out: it is searched by robots or for another site, and no title would mend that.
    """
    seen = rows.filter(_WANTED, pl.col("measured_position") <= PAGE_ONE).drop_nulls(["impressions", "clicks_measured"])
    seen = seen.with_columns(clicks_expected=pl.col("impressions") * curve.rate(seen["measured_position"].to_numpy()))
    clicks, expected = pl.col("clicks_measured"), pl.col("clicks_expected")
    real = seen.filter((expected / pl.col("scale") < Lists.MANY_EXPECTED) | (clicks >= Lists.NO_CLICKS * expected))
    pages = (
        real.sort(clicks - expected, "keyword")
        .group_by("page", maintain_order=True)
        .agg(
            pl.col("keyword", "position_now").first(),
            pl.col("impressions").sum(),
            clicks.sum(),
            expected.sum(),
            variance=(expected * pl.col("scale")).sum(),
        )
    )
    clear = expected - clicks > Lists.CLEARLY * pl.col("variance").sqrt()
    short = pages.filter(clicks < Lists.FEW_CLICKS * expected, clear).sort(clicks - expected, "page")
    return short.drop("variance").rename({"clicks_measured": "clicks_now"})


@takes(*_LISTED, standing["url"], measured["impressions clicks_measured scale"], earlier.gives)
def declines(rows: pl.DataFrame, traffic: Traffic, unit: Unit, cut: bool) -> pl.DataFrame:
    """Keywords that clearly lost clicks between two periods, or else five places, with the likeliest cause.

    Where Google changed its counting in between, only clicks are compared.
    """
    # A keyword that a whole list no longer has got no clicks.
    gone = pl.when(pl.col("scale").is_null() & (not cut)).then(0.0)
    now, before = pl.coalesce("clicks_measured", gone), pl.col("clicks_before")
    scale, alike = pl.col("scale").fill_null(unit.scale), pl.lit(traffic.comparable)
    was, chance = pl.col("position_before"), Lists.CLEARLY * ((before + now) * scale).sqrt()
    lost_clicks = (before - now > chance) & (now < Lists.KEPT_SHARE * before)
    lost_places = alike & (was <= PAGE_ONE) & (was + Lists.LOST_PLACES <= _POSITION)
    causes = {
        "unknown: Google changed its counting": ~alike,
        "ranks lower": (_POSITION / was >= Lists.LOWER_FACTOR) & (_POSITION - was >= Lists.LOWER_PLACES),
        "no longer shown": _POSITION.is_null(),
        "fewer searches": pl.col("impressions") < Lists.KEPT_SHARE * pl.col("impressions_before"),
    }
    wanted = ~pl.col("set_aside").is_in([EXCLUDED, VARIANT]).fill_null(False)
    lost = rows.filter(wanted, pl.coalesce(lost_clicks, lost_places))
    return lost.sort(now - before, -pl.col("searches"), "keyword", nulls_last=True).select(
        *("keyword", pl.coalesce("url", "page").alias("page"), "searches", before, now.alias("clicks_now")),
        *(pl.when(alike).then(was), _POSITION, first_true(causes).fill_null("clicked less often").alias("cause")),
    )


@takes(*_RANKED, best_rival["rival rival_position"], outcomes["p_top10"])
def gaps(rows: pl.DataFrame) -> pl.DataFrame:
    """Keywords for which a rival is on page one and the site is not on the first two."""
    behind = rows.filter(_WANTED, pl.col("rival").is_not_null(), (_POSITION > PAGE_TWO).fill_null(True))
    return _best_first(behind, "rival", "rival_position", "p_top10", "gain")


@takes(eligibility["set_aside"])
def breadth(rows: pl.DataFrame, forecast: RankForecast, basis: Basis) -> pl.DataFrame:
    """Whether broad or specific keywords suit the site, among its opportunities. Assumed odds cannot tell."""
    wanted = rows["set_aside"].is_null().to_numpy() & (basis != "assumed")
    return replace(forecast, pages=forecast.pages.filter(wanted), chances=forecast.chances[wanted]).breadth()


def curve_table(curve: ClickCurve) -> pl.DataFrame:
    """The click rate of a typical keyword at each position, on the site's curve and on the generic one."""
    positions = np.arange(1.0, 21.0)
    return pl.DataFrame({"position": positions, "site": curve.rate(positions), "generic": generic_rate(positions)})
