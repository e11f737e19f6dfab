"""`plan`: the main job."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.fitting import fit_click_curve
from queryworth.data.periods import traffic_by_period
from queryworth.data.sites import choose_site
from queryworth.data.tables import Data, require_data
from queryworth.errors import InputError
from queryworth.evaluation.backtest import backtest
from queryworth.frames import known_sum
from queryworth.gains.prospects import Assessment, assess
from queryworth.gains.simulation import DRAWS, simulate, total_range
from queryworth.keywords.candidates import gather_candidates
from queryworth.keywords.demand import choose_unit
from queryworth.keywords.eligibility import VARIANT
from queryworth.planning import views
from queryworth.planning.actions import KEEP, choose_work
from queryworth.planning.channels import choose_money, with_channels
from queryworth.planning.competing import competing, merges
from queryworth.planning.findings import assumptions, next_file, plan_checks, segment_checks
from queryworth.planning.pages import mostly, page_names, page_table
from queryworth.planning.result import Curve, Plan, Total, Views
from queryworth.planning.timeline import monthly_path
from queryworth.progress import Progress, silent
from queryworth.ranks.fitting import fit_ranks
from queryworth.settings import Settings, checked

if TYPE_CHECKING:
    from queryworth.segments.result import SegmentFit

_OUTCOMES_KEPT = 16
KEYWORD_COLUMNS = [
    *("keyword", "page", "brand", "searches", "position_now", "clicks_observed", "clicks_now", "p_top3", "p_top10"),
    *("expected_clicks", "gain", "gain_low", "gain_high", "channel", "basis"),
    *("expected_position", "click_share", "clicks_basis", "action", "chosen", "set_aside", "variant_of", "intent"),
    *("holds_back", "title_in_authority_points"),
    *("volume", "searches_from", "difficulty", "features", "cpc", "break_even_cpc", "channel_basis", "revenue", "url"),
]


def plan(
    data: Data,
    site: str | None = None,
    settings: Settings | None = None,
    *,
    segments: "SegmentFit | None" = None,
    progress: Progress = silent,
) -> Plan:
    """Which pages are worth working on for `site`, and the clicks that each keyword should gain.

    `segments` is a fit to a search log, which then advises on ads.
    """
    require_data(data, "plan")
    settings = checked(settings or Settings())
    if settings.segments and segments is None:
        raise InputError("The settings name a segment fit. Pass it too, as segments=qw.load(settings.segments).")
    site, traffic = choose_site(data, site or settings.site), traffic_by_period(data)
    unit = choose_unit(data, traffic, settings)

    progress("Grouping keywords into pages", 0.05)
    candidates = gather_candidates(data, site, traffic, unit, settings)
    clashes = competing(candidates.rows, candidates.own, data.traffic)
    page_facts = candidates.pages.select("url", "title", "title_terms", "page_authority", "domain_authority")
    page_facts = page_facts.join(merges(clashes, candidates.rows, candidates.pages), on="url", how="left")
    rows = candidates.rows.join(page_facts, left_on="page_url", right_on="url", how="left", maintain_order="left")
    marked = rows.select("keyword", "brand").join(
        data.keywords.drop("brand").unique("keyword", keep="first"), on="keyword", how="left", maintain_order="left"
    )
    data = data.replace(keywords=marked)

    progress("Fitting the click curve", 0.25)
    curve = fit_click_curve(data)
    progress("Fitting the rank model", 0.35)
    model = fit_ranks(data, method=settings.rank_method)
    progress("Testing the models on held-out rows", 0.5)
    accuracy = backtest(data, quick=True)
    progress("Forecasting", 0.65)
    assessment = assess(rows, data, site, model, curve, unit, settings)
    rows, page_draws = _forecast(assessment, curve, model.basis == "fitted", settings)
    money = choose_money(rows, data, settings)
    rows = with_channels(rows, money, segments, settings)

    progress("Choosing pages", 0.8)
    pages, page_draws = page_table(rows, page_draws, unit.name, candidates.language, settings)
    chosen, has_work = pages["chosen"].to_numpy(), (pages["action"] != KEEP).to_numpy()
    rows = rows.join(pages.select("page", "chosen"), on="page", how="left", maintain_order="left")
    rows = rows.with_columns(pl.col("chosen").fill_null(False))
    own_checks = (*plan_checks(rows, traffic, unit, money, settings), *segment_checks(segments))
    return Plan(
        site=site,
        unit=unit,
        money=money,
        total=_total(pages.filter(chosen), page_draws[chosen], settings),
        everything=_total(pages.filter(has_work), page_draws[has_work], settings),
        keywords=rows.sort("gain", "promise", "searches", descending=True, nulls_last=True, maintain_order=True).select(
            KEYWORD_COLUMNS
        ),
        pages=pages,
        outcomes=np.sort(page_draws).reshape(pages.height, _OUTCOMES_KEPT, DRAWS // _OUTCOMES_KEPT).mean(2),
        months=monthly_path(rows, pages.filter(chosen), page_draws[chosen], data, unit, settings),
        views=Views(
            quick_wins=views.quick_wins(rows),
            underclicked=views.underclicked(rows, curve, unit),
            competing=clashes,
            declines=views.declines(rows, unit),
            gaps=views.gaps(rows),
            ads=views.ad_advice(rows),
            breadth=assessment.breadth().clear() if model.basis == "assumed" else assessment.breadth(),
        ),
        curve=Curve(curve.basis, views.curve_table(curve), curve.observed),
        accuracy=accuracy,
        brand_terms=candidates.brand_terms,
        assumptions=assumptions(rows, settings),
        next_file=next_file(data, rows, model),
        checks=(*own_checks, *curve.checks, *model.checks, *accuracy.checks),
        sources=data.sources,
        settings=settings,
    )


def _forecast(
    assessment: Assessment, curve: ClickCurve, ranks_fitted: bool, settings: Settings
) -> tuple[pl.DataFrame, Floats]:
    """Each keyword's work and its outcome, and each page's draws by its `number`."""
    rows, prospects = choose_work(assessment.rows, assessment.prospects, curve, settings)
    rows = rows.with_columns(number=pl.col("group").rank("dense").fill_null(0).cast(pl.Int64), page=page_names())
    gains = simulate(prospects, rows["number"].to_numpy(), curve, assessment.forecast.lift_spread, settings)
    figures = {
        "clicks_now": gains.clicks_now,
        "gain": gains.mean,
        "gain_low": gains.low,
        "gain_high": gains.high,
        "expected_position": gains.position,
        "p_top3": gains.p_top3,
        "p_top10": gains.p_top10,
    }
    rows = rows.with_columns(pl.Series(name, values).fill_nan(None) for name, values in figures.items())

    # With no work the gain is nothing, whatever the demand. With no position and no search for one, today is unknown.
    known_today = pl.any_horizontal(pl.col("position_now", "depth", "clicks_measured").is_not_null())
    fitted = pl.when("enters").then(ranks_fitted).otherwise(pl.col("lift").is_not_null())
    rows = rows.with_columns(
        pl.when("worked")
        .then(pl.col("gain", "gain_low", "gain_high"))
        .when(~(pl.col("unplaced") & pl.col("set_aside").is_null()))
        .then(0.0),
        clicks_now=pl.when(known_today).then("clicks_now"),
        clicks_basis=pl.when(pl.col("clicks_measured").is_not_null())
        .then(pl.lit("measured"))
        .when(known_today & pl.col("clicks_now").is_not_null())
        .then(pl.lit(curve.basis)),
        basis=pl.when("worked").then(pl.when(fitted).then(pl.lit("fitted")).otherwise(pl.lit("assumed"))),
        page=pl.when(pl.col("set_aside") == VARIANT)
        .then(pl.col("variant_of").replace_strict(rows["keyword"], rows["page"], default=None))
        .otherwise("page"),
    )
    expected = pl.when("worked").then(pl.col("clicks_now").fill_null(0)).otherwise("clicks_now") + pl.col("gain")
    share = pl.when(pl.col("searches") > 0).then(expected / pl.col("searches"))
    return rows.with_columns(expected_clicks=expected, click_share=share), gains.page_draws


def _total(pages: pl.DataFrame, draws: Floats, settings: Settings) -> Total:
    sums = pages.select(
        *map(known_sum, ("clicks_now", "gain", "revenue")),
        pl.col("hours").sum(),
        mostly("clicks_basis", pl.col("clicks_now")),
        mostly("basis", pl.col("gain")).fill_null("assumed"),
    ).row(0, named=True)
    low, high = total_range(draws, settings.shared_error) if sums["gain"] is not None else (None, None)
    return Total(pages=pages.height, gain_low=low, gain_high=high, **sums)
