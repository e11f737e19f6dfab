"""One row per page: its action, keywords, gain and reason, and whether it is among those to work on."""

from typing import get_args

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.checks import Basis
from queryworth.columns import takes
from queryworth.frames import first_true, known_sum
from queryworth.gains.parameters import RANGE
from queryworth.gains.prospects import lifts, serving
from queryworth.gains.simulation import total_range
from queryworth.keywords.demand import demand
from queryworth.keywords.facts import best_rival, described, earlier, standing
from queryworth.keywords.grouping import grouping
from queryworth.keywords.wording import is_home, wording
from queryworth.planning.actions import ACTIONS, KEEP, work
from queryworth.planning.channels import channels
from queryworth.planning.competing import merging
from queryworth.planning.outcomes import naming, outcomes
from queryworth.planning.parameters import Selection
from queryworth.planning.reasons import reason
from queryworth.planning.result import Total
from queryworth.planning.selection import choose
from queryworth.settings import Settings
from queryworth.text.tokens import terms

# A page's row lists its largest keywords; the keyword table has them all.
_KEYWORDS_LISTED = 40
_COLUMNS = """page action keywords gain gain_low gain_high reason chosen basis target keyword_count searches clicks_now
    clicks_basis position_now p_top3 p_top10 revenue hours start_month url title grouped_by searches_from"""
# What a page takes from its target keyword.
_OF_TARGET = (
    described["difficulty"] + standing["position_now depth unplaced held_features"] + earlier["position_before"],
    best_rival["rival rival_position"] + demand["searches_from"] + serving["page_url title"] + merging.gives,
    lifts["holds_back title_in_authority_points"] + work["action enters"] + naming.gives + outcomes["p_top3 p_top10"],
)


def _mostly(basis: str, weight: pl.Expr) -> pl.Expr:
    """The basis on which the greatest weight rests; in a tie, the weaker."""
    held = {name: ((weight.fill_null(0).clip(0) + 1e-12) * (pl.col(basis) == name)).sum() for name in get_args(Basis)}
    most = pl.max_horizontal(held.values())
    return first_true({name: (held[name] == most) & (most > 0) for name in reversed(held)}).alias(basis)


@takes(
    *_OF_TARGET,
    wording["words"] + standing["url"] + demand["searches"] + grouping["group grouped_by"],
    work["is_target missing retitle_lift worked promise"] + outcomes["gain clicks_now basis clicks_basis"],
    channels["revenue"],
)
def page_table(
    rows: pl.DataFrame, page_draws: Floats, unit: str, language: str, settings: Settings
) -> tuple[pl.DataFrame, Floats]:
    """The pages, those chosen first and best first, and their draws in that order."""
    planned = rows.drop_nulls("group").sort(
        "gain", "searches", "promise", descending=True, nulls_last=True, maintain_order=True
    )
    gain_known = pl.col("gain").filter("worked").count() >= pl.col("worked").any()
    more = pl.when(pl.len() > _KEYWORDS_LISTED).then(pl.lit("; …")).otherwise(pl.lit(""))
    totals = planned.group_by("number").agg(
        *map(known_sum, ("searches", "clicks_now")),
        *(pl.when(gain_known).then(known_sum(name)) for name in ("gain", "revenue")),
        pl.col("promise").sum(),
        keywords=pl.col("keyword").head(_KEYWORDS_LISTED).str.join("; ") + more,
        keyword_count=pl.len().cast(pl.Int64),
        basis=_mostly("basis", pl.col("promise")),
        clicks_basis=_mostly("clicks_basis", pl.col("clicks_now")),
        grouped_by=pl.col("grouped_by").unique(maintain_order=True).str.join(", "),
    )
    targets = planned.filter("is_target").select(
        *sum(_OF_TARGET, ()), target="keyword", target_searches="searches", by_home_page=is_home(pl.col("url"))
    )
    pages = targets.join(totals, on="number").join(_lacking(planned, language), on="number", how="left").sort("number")
    low, high = np.quantile(page_draws[pages["number"].to_numpy()], RANGE, axis=1)
    hours = {action: getattr(settings, f"hours_to_{action}") if action != KEEP else 0 for action in ACTIONS}
    known = pl.col("gain").is_not_null()
    pages = pages.with_columns(
        gain_low=pl.when(known).then(pl.Series(low)),
        gain_high=pl.when(known).then(pl.Series(high)),
        hours=pl.col("action").replace_strict(hours, return_dtype=pl.Float64),
        url="page_url",
        worth=_worth(pages),
    )
    reasons = pl.Series([reason(page, unit) for page in pages.iter_rows(named=True)], dtype=pl.String)
    least = Selection.LEAST_CLICKS if pages["gain"].sum() else 0
    chosen = choose(pages["worth"].to_numpy(), pages["hours"].to_numpy(), settings.pages, settings.budget_hours, least)
    pages = pages.with_columns(reason=reasons, chosen=chosen)
    pages = pages.sort("chosen", "worth", "promise", "page", descending=[True, True, True, False])
    pages = pages.with_columns(
        start_month=pl.when("chosen").then(pl.int_range(pl.len()) // settings.pages_per_month + 1)
    )
    return pages.select(_COLUMNS.split()), page_draws[pages["number"].to_numpy()]


def total_of(pages: pl.DataFrame, draws: Floats, settings: Settings) -> Total:
    sums = pages.select(
        *map(known_sum, ("clicks_now", "gain", "revenue")),
        pl.col("hours").sum(),
        _mostly("clicks_basis", pl.col("clicks_now")),
        _mostly("basis", pl.col("gain")).fill_null("assumed"),
    ).row(0, named=True)
    low, high = total_range(draws, settings.shared_error) if sums["gain"] is not None else (None, None)
    return Total(pages=pages.height, gain_low=low, gain_high=high, **sums)


def _lacking(rows: pl.DataFrame, language: str) -> pl.DataFrame:
    """The words of each page's target keyword that its title lacks, as they are searched."""
    targets = rows.filter("is_target", pl.col("retitle_lift") > 1)
    said = targets.select("number", "missing", word=pl.col("words").str.split(" ")).explode("word", empty_as_null=False)
    lacks = pl.col("missing").list.set_intersection(terms(said["word"], language)).list.len() > 0
    return said.filter(lacks).group_by("number").agg(lacking=pl.col("word").unique(maintain_order=True))


def _worth(pages: pl.DataFrame) -> pl.Expr:
    """Clicks gained; where no search volume is known at all, the gain per search summed over the page's keywords."""
    return pl.col("gain").fill_null(0) if pages["gain"].sum() else pl.col("promise") * pl.col("gain").is_null()
