"""What the work brings each keyword, and on which page."""

from dataclasses import replace

import polars as pl

from queryworth.checks import Basis
from queryworth.clicks.curve import ClickCurve
from queryworth.columns import gives, takes
from queryworth.frames import first_true
from queryworth.gains.prospects import lifts, serving
from queryworth.gains.simulation import Gains, Prospects, simulate
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import VARIANT, eligibility
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.grouping import grouping
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.variants import variants
from queryworth.planning.actions import CREATE, work
from queryworth.planning.result import KNOWN, LIKELY
from queryworth.settings import Settings


@gives("page page_basis number")
@takes(
    fixed["fixed_page"] + variants["variant_of"] + eligibility["set_aside"] + grouping["group"],
    standing["url position_now unplaced"] + serving["page_url"] + work["action is_target"],
)
def naming(rows: pl.DataFrame) -> pl.DataFrame:
    """A `page` is its URL, the user's name for it, or a description by its target keyword. Its `number` is from 1."""
    target = pl.col("keyword").filter("is_target").first().over("group")
    named = pl.when((pl.col("fixed_page") == pl.col("group")).any().over("group")).then("group")
    ranks = pl.col("url").is_null() & (pl.col("position_now").is_not_null() | pl.col("unplaced"))
    ranks = (ranks & pl.col("is_target")).any().over("group")
    told = first_true({"New page: ": pl.col("action") == CREATE, "Page ranking for: ": ranks}).fill_null("Page for: ")
    told += target
    own = rows.select(pl.coalesce("page_url", named, told)).to_series()
    of_lead = pl.col("variant_of").replace_strict(rows["keyword"], own, default=None)
    page = pl.when(pl.col("set_aside") == VARIANT).then(of_lead).otherwise(own)
    given = (page == pl.col("url")) | (page == pl.col("fixed_page"))
    return rows.select(
        page=page,
        page_basis=pl.when(page.is_in(rows["page_url"].implode())).then(first_true({KNOWN: given}).fill_null(LIKELY)),
        number=pl.col("group").rank("dense").fill_null(0).cast(pl.Int64),
    )


@takes(work["lift enters reworked"])
def with_work(rows: pl.DataFrame, prospects: Prospects) -> Prospects:
    lift, enters, reworked = (rows[name].to_numpy() for name in ("lift", "enters", "reworked"))
    return replace(prospects, lift=lift, enters=enters, reworked=reworked)


@takes(with_work.takes, naming["number"])
def simulate_work(
    rows: pl.DataFrame, prospects: Prospects, curve: ClickCurve, lift_spread: float, settings: Settings
) -> Gains:
    return simulate(with_work(rows, prospects), rows["number"].to_numpy(), curve, lift_spread, settings)


@gives(
    "clicks_now clicks_basis gain gain_low gain_high basis expected_clicks click_share expected_position p_top3 "
    "p_top10 afresh"
)
@takes(
    measured["clicks_measured impressions"]
    + standing["position_now depth unplaced vendor_clicks"]
    + demand["searches"],
    described["features"] + eligibility["set_aside"] + lifts["authority_lift title_is_learned"],
    work["worked enters reworked lift retitle_lift"],
)
def outcomes(rows: pl.DataFrame, gains: Gains, curve_basis: Basis, settings: Settings) -> pl.DataFrame:
    """With no work the gain is nothing, whatever the demand. With no position nor a look for one, today is unknown."""
    drawn = pl.DataFrame({name: values for name, values in vars(gains).items() if values.ndim == 1}, nan_to_null=True)
    known_today = pl.any_horizontal(pl.col("position_now", "depth", "clicks_measured", "vendor_clicks").is_not_null())
    nothing = pl.when(~(pl.col("unplaced") & pl.col("set_aside").is_null())).then(0.0)
    gain, low, high = (pl.when("worked").then(drawn[name]).otherwise(nothing) for name in ("mean", "low", "high"))
    now = pl.when(known_today).then(drawn["clicks_now"])
    expected = pl.when("worked").then(now.fill_null(0)).otherwise(now) + gain
    # Only a new title's worth can be learned whole. Settings say how many links work adds, whether a new page ranks,
    # and what features cost a keyword that has no record.
    by_links = pl.col("reworked") & (pl.col("authority_lift") > 1)
    by_features = pl.col("features").is_not_null() & pl.all_horizontal(pl.col("impressions", "vendor_clicks").is_null())
    scaled = pl.col("lift").is_null() | pl.col("enters") | (drawn["afresh"] > 0) | by_links | by_features
    scaled |= (pl.col("retitle_lift") > 1) & ~pl.col("title_is_learned")
    fitted = ~scaled & (curve_basis == "fitted" and settings.gain_factor == 1)
    given = {"measured": pl.col("clicks_measured").is_not_null(), "assumed": pl.col("vendor_clicks").is_not_null()}
    return rows.with_columns(
        drawn.select("p_top3", "p_top10", "afresh", expected_position="position"),
        gain=gain,
        gain_low=low,
        gain_high=high,
        clicks_now=now,
        clicks_basis=pl.coalesce(first_true(given), first_true({curve_basis: now.is_not_null()})),
        basis=pl.when("worked").then(first_true({"fitted": fitted}).fill_null("assumed")),
        expected_clicks=expected,
        click_share=pl.when(pl.col("searches") > 0).then(expected / pl.col("searches")),
    )
