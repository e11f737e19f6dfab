"""Asks the rank model and the click curve about every keyword."""

from dataclasses import replace

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.generic import opened_share
from queryworth.clicks.likelihood import mean_rate
from queryworth.columns import beside, gives, takes
from queryworth.gains.climbs import own_response
from queryworth.gains.parameters import RECORD_TELLS, ROUNDING
from queryworth.gains.simulation import Appeal, Prospects, typical_clicks, typical_entry
from queryworth.gains.strength import within_reach
from queryworth.keywords.demand import demand
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.grouping import grouping
from queryworth.preparation import Preparation
from queryworth.ranks.forecast import RankForecast
from queryworth.ranks.model import RankModel
from queryworth.ranks.work import Work
from queryworth.settings import Settings

FEATURE_LOSSES = {
    "ai overview": "loss_to_ai_overview",
    "featured snippet": "loss_to_featured_snippet",
    "local pack": "loss_to_local_pack",
    "shopping|popular products": "loss_to_shopping",
}


@gives("page_url title title_terms page_authority domain_authority newcomer")
@takes(grouping["group_url"], standing["url position_now unplaced"])
def serving(rows: pl.DataFrame, pages: pl.DataFrame, page: pl.Expr) -> pl.DataFrame:
    """The `page` to work on for each keyword, with its facts. It is a `newcomer` if it has yet to rank for it."""
    elsewhere = pl.col("url").is_not_null() & pl.col("page_url").ne_missing(pl.col("url"))
    facts = pages.select("title", "title_terms", "page_authority", "domain_authority", page_url="url")
    served = beside(rows.with_columns(page_url=page), facts, "page_url")
    return served.with_columns(newcomer=(pl.col("position_now").is_null() | elsewhere) & ~pl.col("unplaced"))


@takes(
    serving["page_url title page_authority domain_authority"], standing["rival_page_authority rival_domain_authority"]
)
def forecast_ranks(rows: pl.DataFrame, model: RankModel, prepared: Preparation) -> RankForecast:
    domain = pl.col("domain_authority").fill_null(pl.col("domain_authority").median())
    pages = rows.rename({"page_url": "url"}).with_columns(domain, site=pl.lit(prepared.site, pl.String))
    return model.forecast(pages, prepared.data)


@gives("title_slope authority_lift title_is_learned title_in_authority_points holds_back")
@takes()
def lifts(rows: pl.DataFrame, forecast: RankForecast, model: RankModel, settings: Settings) -> pl.DataFrame:
    """What a title's relevance takes off the log position, and what more links divide a position by.

    The first is assumed where the data does not show it, and the second is then null.
    """
    links = pl.Series(forecast.lift(Work(page_authority=settings.added_page_authority)))
    return rows.with_columns(
        forecast.explain().select("title_in_authority_points", "holds_back"),
        title_slope=forecast.pages["title_slope"],
        title_is_learned="title" in model.learned,
        authority_lift=links if "page_authority" in model.learned else pl.lit(None, pl.Float64),
    )


@takes(
    described["features volume"] + measured["impressions clicks_measured"] + standing["position_now vendor_clicks"],
    demand["searches searches_low searches_high"] + serving["page_url newcomer"] + grouping["group"],
)
def prospects_of(
    rows: pl.DataFrame, forecast: RankForecast, curve: ClickCurve, prepared: Preparation, usual_page: float | None
) -> Prospects:
    """Before any work is chosen. `usual_page` is what the site's new pages can be expected to get."""
    searches, listed = pl.col("searches"), pl.col("volume").fill_null(0)
    figures = rows.select(
        *("searches_low", "searches_high", "impressions"),
        position="position_now",
        clicks=pl.coalesce("clicks_measured", "vendor_clicks"),
        listed_share=pl.when(pl.col("impressions").is_not_null(), listed < searches)
        .then(listed / searches)
        .otherwise(1),
    )
    appeal, fresh_appeal = _appeals(rows, curve, prepared)
    prospects = Prospects(
        **{column.name: column.cast(pl.Float64).to_numpy() for column in figures},
        appeal=appeal,
        fresh_appeal=fresh_appeal,
        lift=np.ones(rows.height),
        enters=rows["newcomer"].to_numpy(),
        reworked=np.zeros(rows.height, bool),
        cumulative=forecast.cumulative(Work(new_page=True)),
        within_reach=np.ones(rows.height),
        response=own_response(prepared, curve),
        usual_page=usual_page,
    )
    # Without the losses to features, so that a gain stays in proportion to those settings.
    whole = replace(prospects, fresh_appeal=replace(fresh_appeal, kept_share=np.ones(rows.height)))
    known = np.where(rows["searches"].is_null(), np.nan, 1)
    if_ranked = known * typical_entry(whole, curve).mean(1) * np.where(prospects.enters, 1, prospects.listed_share)
    now = known * typical_clicks(prospects, prospects.position, curve)
    pages = rows.select(pl.coalesce("page_url", "group", "keyword")).to_series()
    return replace(prospects, within_reach=within_reach(pages, if_ranked, now, usual_page))


def _appeals(rows: pl.DataFrame, curve: ClickCurve, prepared: Preparation) -> tuple[Appeal, Appeal]:
    """How each keyword is clicked where it stands, and how it would be with a page that comes to rank.

    Its own record, or a vendor's estimate, tells the first. Far down it says nothing of the second.
    """
    keywords, sizes = rows["keyword"], rows["searches"] / prepared.unit.scale
    effect, spread = curve.effects(keywords, sizes)
    position = rows["position_now"].fill_null(RECORD_TELLS[1]).to_numpy()
    kept = rows.select(_kept_share(curve, prepared.settings)).to_series().to_numpy()

    rate = mean_rate(curve.log_odds(position) + effect, np.hypot(spread, curve.log_odds_error(position)))
    estimate = rows["searches"].to_numpy() * opened_share(position) * rate
    by_vendor = (rows["vendor_clicks"].to_numpy() + ROUNDING) / (estimate + ROUNDING)
    own_kept = np.where(rows["impressions"].is_not_null(), 1, np.where(np.isnan(by_vendor), kept, by_vendor))
    tells = np.interp(np.log(position), np.log(RECORD_TELLS), (1, 0))

    def blended(own: Floats, other: Floats) -> Floats:
        return np.asarray(tells * own + (1 - tells) * other, np.float64)

    unseen_effect, unseen_spread = replace(curve, seen=curve.seen.clear()).effects(keywords, sizes)
    fresh = Appeal(
        blended(effect, unseen_effect), blended(spread, unseen_spread), own_kept**tells * kept ** (1 - tells)
    )
    return Appeal(effect, spread, own_kept), fresh


def _kept_share(curve: ClickCurve, settings: Settings) -> pl.Expr:
    """The clicks that a results page's features leave. The site's own curve shows the loss of its average keyword."""
    kept = pl.lit(1.0)
    for feature, setting in FEATURE_LOSSES.items():
        kept *= 1 - getattr(settings, setting) * pl.col("features").str.contains(feature).cast(pl.Float64)
    if curve.basis == "fitted":
        usual = pl.coalesce(kept.filter(pl.col("impressions").is_not_null()).mean(), kept.mean())
        kept = pl.when(usual > 0).then(kept / usual).otherwise(0.0 * kept)
    return kept.fill_null(1.0)
