"""One row per page: its action, keywords, gain and reason, and whether it is among those to work on."""

from typing import get_args

import numpy as np
import polars as pl

from queryworth.arrays import Flags, Floats
from queryworth.briefs.briefing import Briefer, Briefs
from queryworth.checks import Basis
from queryworth.columns import beside, takes
from queryworth.data.unit import Unit
from queryworth.frames import first_true, known_sum
from queryworth.gains.parameters import DRAWS, RANGE
from queryworth.gains.prospects import lifts, serving
from queryworth.gains.simulation import total_range
from queryworth.keywords.demand import demand
from queryworth.keywords.facts import best_rival, described, earlier, standing
from queryworth.keywords.grouping import grouping
from queryworth.keywords.matching import matching
from queryworth.keywords.parameters import Matching, Naming
from queryworth.keywords.wording import is_home
from queryworth.planning.actions import ACTIONS, CHECK, IMPROVE, KEEP, MERGE, work
from queryworth.planning.competing import merging
from queryworth.planning.hidden import GAINS
from queryworth.planning.money import prices
from queryworth.planning.outcomes import naming, outcomes
from queryworth.planning.parameters import Hidden, Selection, Twins, Work
from queryworth.planning.reasons import reason
from queryworth.planning.result import KNOWN, Total
from queryworth.planning.selection import choose, choose_by_money
from queryworth.planning.tasks import with_tasks
from queryworth.planning.twins import with_twins
from queryworth.settings import Settings

# A page's row lists the keywords that gain most; the keyword table has them all.
_KEYWORDS_LISTED = 40
_COLUMNS = """page action keywords gain gain_low gain_high reason chosen basis target keyword_count searches clicks_now
    clicks_basis position_now p_top3 p_top10 revenue hours start_month url title grouped_by searches_from page_basis
    likely_url url_chance likeliest_pages page_clicks page_impressions page_position hidden_clicks hidden_gain
    hidden_gain_low hidden_gain_high duplicates part_of click_value value_from revenue_per_hour ad_value
    hidden_revenue priced_gain merge_from proposed_title"""
# What a page takes from its target keyword.
_OF_TARGET = (
    described["difficulty"] + standing["position_now depth unplaced held_features"] + earlier["position_before"],
    best_rival["rival rival_position"]
    + demand["searches_from searches_low searches_high"]
    + serving["page_url title"]
    + merging.gives,
    lifts["holds_back"] + work["action enters new_title"] + naming.gives + outcomes["p_top3 p_top10"],
    matching["pages_listed"] + prices["click_value value_from"],
)
_PERCENT = (pl.col("chance").clip(0, 0.99) * 100).round().cast(pl.Int64)
_CLICKS = pl.sum_horizontal("gain", "hidden_gain")
# A sum is fitted only if all of it is. "assumed" sorts first.
_WEAKEST_BASIS = pl.col("basis").min()


def _mostly(basis: str, weight: pl.Expr) -> pl.Expr:
    """The basis on which the greatest weight rests; in a tie, the weaker."""
    held = {name: ((weight.fill_null(0).clip(0) + 1e-12) * (pl.col(basis) == name)).sum() for name in get_args(Basis)}
    most = pl.max_horizontal(held.values())
    return first_true({name: (held[name] == most) & (most > 0) for name in reversed(held)}).alias(basis)


@takes(
    *_OF_TARGET,
    standing["url"] + demand["searches"] + grouping["group grouped_by"],
    work["is_target missing worked promise"] + outcomes["gain clicks_now basis clicks_basis"],
    prices["revenue ad_value"] + matching["likeliest no_page_chance"],
)
def page_table(
    rows: pl.DataFrame, page_draws: Floats, own: pl.DataFrame, briefer: Briefer, unit: Unit, settings: Settings
) -> tuple[pl.DataFrame, Floats, Briefs]:
    """The pages, those chosen first and best first, the draws of their keywords' gain in that order, and the briefs.

    `own` has each address's own figures. A page's place in the order counts its hidden gain too.
    """
    language = briefer.language
    planned = rows.drop_nulls("group").sort(
        "gain", "searches", "promise", descending=True, nulls_last=True, maintain_order=True
    )
    gain_known = pl.col("gain").filter("worked").count() >= pl.col("worked").any()
    more = pl.when(pl.len() > _KEYWORDS_LISTED).then(pl.lit("; …")).otherwise(pl.lit(""))
    # Per search the top places always gain most, so without searches they would lead the plan whatever their size.
    nearly_won = pl.col("searches").is_null() & (pl.col("position_now") <= Work.NEAR_TOP)
    totals = planned.group_by("number").agg(
        *map(known_sum, ("searches", "clicks_now")),
        *(pl.when(gain_known).then(known_sum(name)) for name in ("gain", "revenue", "ad_value")),
        (pl.col("promise") * pl.when(nearly_won).then(Work.NEARLY_WON).otherwise(1.0)).sum(),
        pl.col("no_page_chance").mean(),
        priced_gain=pl.when(gain_known & (pl.col("ad_value").count() > 0)).then(
            pl.col("gain").filter(pl.col("ad_value").is_not_null()).sum()
        ),
        keywords=pl.col("keyword").head(_KEYWORDS_LISTED).str.join("; ") + more,
        keyword_count=pl.len().cast(pl.Int64),
        best_position=pl.col("position_now").min(),
        best_keyword=pl.col("keyword").sort_by("position_now", nulls_last=True, maintain_order=True).first(),
        basis=_WEAKEST_BASIS,
        clicks_basis=_mostly("clicks_basis", pl.col("clicks_now")),
        grouped_by=pl.col("grouped_by").unique(maintain_order=True).str.join(", "),
    )
    targets = planned.filter("is_target").select(
        *sum(_OF_TARGET, ()),
        target="keyword",
        target_searches="searches",
        by_home_page=is_home(pl.col("url")),
        ranking_url="url",
        placed_by="grouped_by",
        titled_for_it=pl.col("title").is_not_null() & (pl.col("missing").list.len() == 0),
    )
    pages = targets.join(totals, on="number").sort("number")
    pages = _with_own_figures(_with_likeliest(pages, planned), own, len(page_draws), unit)
    pages = beside(pages, _likeliest_searches(planned), "url")
    page_draws = np.vstack([page_draws, np.zeros(DRAWS)])
    low, high = np.quantile(page_draws[pages["number"].to_numpy()], RANGE, axis=1)
    hours = {action: getattr(settings, f"hours_to_{action}") if action != KEEP else 0 for action in ACTIONS}
    # The gain is that of improving the page once it is found.
    hours[CHECK] += hours[IMPROVE]
    known = pl.col("gain").is_not_null()
    pages = _with_money(pages)
    pages = pages.with_columns(
        gain_low=pl.when(known).then(pl.Series(low)),
        gain_high=pl.when(known).then(pl.Series(high)),
        hours=pl.col("action").replace_strict(hours, return_dtype=pl.Float64),
        worth=_worth(pages),
        is_home=is_home(pl.col("url")),
    )
    pages = with_twins(pages, planned, language, settings.pages)
    pages, briefs = with_tasks(pages, planned, briefer, lambda open_to: _chosen(open_to, settings))
    reasons = pl.Series([reason(page, unit.per) for page in pages.iter_rows(named=True)], dtype=pl.String)
    pages = pages.with_columns(pl.col("duplicates").list.join("; "), reason=reasons)
    # Work that takes no time comes first.
    pace = (pl.col("money") / pl.col("hours")).fill_nan(0).fill_null(0)
    pages = pages.with_columns(revenue_per_hour=pl.when(pl.col("hours") > 0).then(pl.col("money") / pl.col("hours")))
    pages = pages.sort("chosen", pace, "worth", "promise", "page", descending=[True, True, True, True, False])
    pages = pages.with_columns(
        start_month=pl.when("chosen").then(pl.int_range(pl.len()) // settings.pages_per_month + 1)
    )
    return pages.select(_COLUMNS.split()), page_draws[pages["number"].to_numpy()], Briefs.of([briefs], pages["page"])


def _with_money(pages: pl.DataFrame) -> pl.DataFrame:
    """`money` is what the work earns, from unlisted searches too, and `click_value` is that for each click."""
    parts = "revenue", "hidden_revenue"
    money = pl.when(pl.coalesce(parts).is_not_null()).then(pl.sum_horizontal(parts))
    return pages.with_columns(hidden_revenue=pl.col("hidden_gain") * pl.col("address_value")).with_columns(
        money=money,
        click_value=pl.coalesce(pl.when(_CLICKS > 0).then(money / _CLICKS), "click_value", "address_value"),
        value_from=pl.coalesce("value_from", "address_value_from"),
    )


def _chosen(pages: pl.DataFrame, settings: Settings) -> Flags:
    worth, hours = (pages["worth"] * pages["part_of"].is_null()).to_numpy(), pages["hours"].to_numpy()
    if pages["money"].sum() > 0:
        clicks = pages.select(_CLICKS).to_series().to_numpy()
        return choose_by_money(worth, clicks, hours, settings.pages, settings.budget_hours)
    least = Selection.LEAST_CLICKS if _gains_clicks(pages) else 0
    return choose(worth, hours, settings.pages, settings.budget_hours, least)


def _with_likeliest(pages: pl.DataFrame, planned: pl.DataFrame) -> pl.DataFrame:
    """The addresses that may serve a need, by their chances for its keywords. Its target counts as much as the rest."""
    weight = 1 / pl.len().over("number") + pl.col("is_target")
    guesses = planned.select("number", "likeliest", weight=weight / 2).drop_nulls()
    guesses = guesses.explode("likeliest", empty_as_null=False).unnest("likeliest")
    chances = guesses.group_by("number", "url").agg((pl.col("chance") * pl.col("weight")).sum().round(9))
    chances = chances.filter(pl.col("chance") >= Naming.WORTH_A_LOOK).sort("chance", "url", descending=[True, False])
    told = pl.format("{} ({}%)", "url", _PERCENT)
    listed = chances.group_by("number").agg(
        best=pl.col("url").first(),
        chance=pl.col("chance").first(),
        likeliest_pages=told.head(Matching.KEPT).str.join("; "),
    )
    # Beside a named page, the chance is that of the keyword to aim at.
    of_target = guesses.join(pages.select("number", url="page_url"), on=["number", "url"]).filter(
        pl.col("weight") > 0.5
    )
    pages = beside(beside(pages, listed, "number"), of_target.select("number", own_chance="chance"), "number")
    unnamed = pl.col("page_url").is_null()
    return pages.with_columns(
        likely_url=pl.coalesce("page_url", "best"),
        url_chance=pl.when(unnamed)
        .then("chance")
        .when(pl.col("page_basis") == KNOWN)
        .then(1.0)
        .otherwise("own_chance"),
        likeliest_pages=pl.when(unnamed).then("likeliest_pages"),
        worth_a_look=(pl.col("chance") >= Naming.NEAREST) & ~is_home(pl.col("best")),
    )


def _likeliest_searches(planned: pl.DataFrame) -> pl.DataFrame:
    """For each `url`, the keyword that it `may_serve` with the most searches expected, and the chance."""
    guesses = planned.select("keyword", "searches", "likeliest").drop_nulls("likeliest")
    guesses = guesses.explode("likeliest", empty_as_null=False).unnest("likeliest")
    guesses = guesses.filter(pl.col("chance") >= Twins.PAGE_CHANCE)
    best = guesses.sort(-pl.col("chance") * pl.col("searches"), "keyword", nulls_last=True).unique("url", keep="first")
    return best.select("url", may_serve=pl.format("“{}” ({}% likely)", "keyword", _PERCENT))


def _with_own_figures(pages: pl.DataFrame, own: pl.DataFrame, number: int, unit: Unit) -> pl.DataFrame:
    """Also a row for each page with clicks and no keyword. Those share one `number`, whose keywords gain nothing."""
    pages = pages.rename({"page_url": "url"})
    clicked = (pl.col("page_clicks") / unit.scale >= Hidden.LEAST_CLICKS) & (pl.col("url") == pl.col("main"))
    alone = (
        own.filter(clicked)
        .join(pages, on="url", how="anti", maintain_order="left")
        .select(
            "url",
            "title",
            page="url",
            likely_url="url",
            merge_from="copy",
            number=pl.lit(number, pl.Int64),
            keyword_count=pl.lit(0, pl.Int64),
            action=pl.lit(KEEP),
            page_basis=pl.lit(KNOWN),
            url_chance=pl.lit(1.0),
            promise=pl.lit(0.0),
        )
    )
    pages = beside(pl.concat([pages, alone], how="diagonal"), own.drop("title"), "url")
    worth_work = (pl.col("action") == KEEP) & (pl.col("hidden_gain") > Work.WORTH_WORK * pl.col("page_clicks"))
    needed = first_true({MERGE: pl.col("merge_from").is_not_null()}).fill_null(IMPROVE)
    pages = pages.with_columns(
        action=pl.when(worth_work).then(needed).otherwise("action"),
        basis=pl.when(worth_work).then(pl.lit("assumed")).otherwise("basis"),
    )
    # A new title alone is aimed at the listed keywords.
    return pages.with_columns(pl.when(pl.col("action").is_in([IMPROVE, MERGE])).then(pl.col(GAINS)))


def total_of(pages: pl.DataFrame, draws: Floats, settings: Settings) -> Total:
    sums = pages.select(
        *map(known_sum, ("clicks_now", "gain", "revenue", "hidden_gain", "hidden_revenue", "ad_value", "priced_gain")),
        pl.col("hours").sum(),
        _mostly("clicks_basis", pl.col("clicks_now")),
        _WEAKEST_BASIS.fill_null("assumed"),
    ).row(0, named=True)
    low, high = total_range(draws, settings.shared_error) if sums["gain"] is not None else (None, None)
    return Total(pages=pages.height, gain_low=low, gain_high=high, **sums)


def _worth(pages: pl.DataFrame) -> pl.Expr:
    """Money, or else clicks. Where no search volume is known, the gain per search summed over the page's keywords."""
    if pages["money"].sum() > 0:
        return pl.col("money").fill_null(0)
    if _gains_clicks(pages):
        return _CLICKS
    return pl.col("promise") * pl.col("gain").is_null()


def _gains_clicks(pages: pl.DataFrame) -> bool:
    return bool(pages["gain"].sum() or pages["hidden_gain"].sum())
