"""Asks the rank model and the click curve about every keyword."""

from dataclasses import dataclass, replace

import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.data.tables import Data
from queryworth.gains.simulation import Prospects
from queryworth.keywords.demand import Unit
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
_EXPLAINED = ["relevance", "rival_relevance", "title_in_authority_points", "holds_back"]


@dataclass(frozen=True)
class Assessment:
    """`rows` with the models' columns, their `prospects` before any work is chosen, and the rank `forecast`."""

    rows: pl.DataFrame
    prospects: Prospects
    forecast: RankForecast

    def breadth(self) -> pl.DataFrame:
        """Whether broad or specific keywords suit the site, among those that are opportunities."""
        wanted, forecast = self.rows["set_aside"].is_null().to_numpy(), self.forecast
        return replace(forecast, pages=forecast.pages.filter(wanted), chances=forecast.chances[wanted]).breadth()


def assess(
    rows: pl.DataFrame,
    data: Data,
    site: str | None,
    model: RankModel,
    curve: ClickCurve,
    unit: Unit,
    settings: Settings,
) -> Assessment:
    """`rows` brings each keyword's page: page_url, title and authorities."""
    rows = rows.with_columns(enters=entering())
    candidates = rows.select(
        "keyword",
        "title",
        "page_authority",
        "rival_page_authority",
        "rival_domain_authority",
        domain_authority=pl.col("domain_authority").fill_null(pl.col("domain_authority").median()),
        site=pl.lit(site, pl.String),
        url="page_url",
    )
    forecast = model.forecast(candidates, data)
    links = pl.Series(forecast.lift(Work(page_authority=settings.added_page_authority)))
    rows = rows.with_columns(
        forecast.explain().select(_EXPLAINED),
        title_lift=pl.Series(forecast.lift(Work(retitle=True))) if "title" in model.learned else pl.lit(1.0),
        authority_lift=links if "page_authority" in model.learned else pl.lit(None, pl.Float64),
        kept_share=_kept_share(curve, settings),
    )
    effect, spread = curve.effects(rows["keyword"], rows["searches"] / unit.scale)

    def array(column: str) -> Floats:
        return rows[column].cast(pl.Float64).to_numpy()

    prospects = Prospects(
        position=array("position_now"),
        searches_low=array("searches_low"),
        searches_high=array("searches_high"),
        impressions=array("impressions"),
        clicks=array("clicks_measured"),
        effect=effect,
        effect_spread=spread,
        kept_share=array("kept_share"),
        lift=array("authority_lift"),
        enters=rows["enters"].to_numpy(),
        cumulative=forecast.cumulative(Work(new_page=True)),
    )
    return Assessment(rows, prospects, forecast)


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


def entering() -> pl.Expr:
    """Whether the keyword's page has yet to rank for it."""
    elsewhere = pl.col("url").is_not_null() & pl.col("page_url").ne_missing(pl.col("url"))
    return pl.col("group").is_not_null() & (pl.col("position_now").is_null() | elsewhere) & ~pl.col("unplaced")
