"""Asks the rank model and the click curve about every keyword."""

import polars as pl

from queryworth.clicks.curve import ClickCurve
from queryworth.columns import beside, gives, takes
from queryworth.gains.simulation import Prospects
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


@gives("title_lift authority_lift title_in_authority_points holds_back")
@takes()
def lifts(rows: pl.DataFrame, forecast: RankForecast, model: RankModel, settings: Settings) -> pl.DataFrame:
    """What a good title, and more links, divide a position by. The second is null where the data does not show it."""
    links = pl.Series(forecast.lift(Work(page_authority=settings.added_page_authority)))
    return rows.with_columns(
        forecast.explain().select("title_in_authority_points", "holds_back"),
        title_lift=pl.Series(forecast.lift(Work(retitle=True))) if "title" in model.learned else pl.lit(1.0),
        authority_lift=links if "page_authority" in model.learned else pl.lit(None, pl.Float64),
    )


@takes(
    described["features difficulty"] + measured["impressions clicks_measured"] + standing["position_now"],
    demand["searches searches_low searches_high"] + serving["newcomer"],
)
def prospects_of(rows: pl.DataFrame, forecast: RankForecast, curve: ClickCurve, prepared: Preparation) -> Prospects:
    """Before any work is chosen."""
    effect, spread = curve.effects(rows["keyword"], rows["searches"] / prepared.unit.scale)
    figures = rows.select(
        *("searches_low", "searches_high", "impressions"),
        position="position_now",
        clicks="clicks_measured",
        kept_share=_kept_share(curve, prepared.settings),
        lift=pl.lit(1.0),
    )
    return Prospects(
        **{column.name: column.cast(pl.Float64).to_numpy() for column in figures},
        effect=effect,
        effect_spread=spread,
        enters=rows["newcomer"].to_numpy(),
        cumulative=forecast.cumulative(Work(new_page=True)),
        within_reach=within_reach(rows, prepared),
    )


def _kept_share(curve: ClickCurve, settings: Settings) -> pl.Expr:
    """The clicks that a results page's features leave, counted once.

    A keyword's own record already shows its loss, and the site's own curve shows the loss of its average keyword.
    """
    kept = pl.lit(1.0)
    for feature, setting in FEATURE_LOSSES.items():
        kept *= 1 - getattr(settings, setting) * pl.col("features").str.contains(feature).cast(pl.Float64)
    recorded = pl.col("impressions").is_not_null()
    if curve.basis == "fitted":
        usual = pl.coalesce(kept.filter(recorded).mean(), kept.mean())
        kept = pl.when(usual > 0).then(kept / usual).otherwise(0.0 * kept)
    return pl.when(recorded).then(1.0).otherwise(kept.fill_null(1.0))
