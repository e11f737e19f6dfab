"""Asks the rank model and the click curve about every keyword."""

from dataclasses import dataclass, replace

import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.planning.actions import entering
from queryworth.planning.demand import Unit
from queryworth.planning.gain import Prospects
from queryworth.planning.settings import Settings
from queryworth.ranks.model import RankModel
from queryworth.ranks.outlook import Outlook
from queryworth.ranks.work import Work
from queryworth.tables import Data

FEATURE_LOSSES = {
    "ai overview": "loss_to_ai_overview",
    "featured snippet": "loss_to_featured_snippet",
    "local pack": "loss_to_local_pack",
    "shopping|popular products": "loss_to_shopping",
}
_EXPLAINED = ["relevance", "rival_relevance", "title_in_authority_points", "holds_back"]


@dataclass(frozen=True)
class Assessment:
    """`rows` with the models' columns, their `prospects` before any work is chosen, and the rank `outlook`."""

    rows: pl.DataFrame
    prospects: Prospects
    outlook: Outlook

    def breadth(self) -> pl.DataFrame:
        """Whether broad or specific keywords suit the site, among those that are opportunities."""
        wanted, outlook = self.rows["set_aside"].is_null().to_numpy(), self.outlook
        return replace(outlook, pages=outlook.pages.filter(wanted), chances=outlook.chances[wanted]).breadth()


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
    outlook = model.outlook(data.replace(rankings=candidates))
    links = pl.Series(outlook.lift(Work(page_authority=settings.added_page_authority)))
    rows = rows.with_columns(
        outlook.explain().select(_EXPLAINED),
        title_lift=pl.Series(outlook.lift(Work(retitle=True))) if "title" in model.learned else pl.lit(1.0),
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
        cumulative=outlook.cumulative(Work(new_page=True)),
    )
    return Assessment(rows, prospects, outlook)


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
