"""A plan's table of keywords."""

import polars as pl

from queryworth.columns import beside, takes
from queryworth.gains.prospects import lifts
from queryworth.keywords.brand import branding
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.grouping import grouping
from queryworth.keywords.intent import intent
from queryworth.keywords.matching import matching
from queryworth.keywords.variants import variants
from queryworth.planning.actions import work
from queryworth.planning.channels import channels
from queryworth.planning.money import prices
from queryworth.planning.outcomes import naming, outcomes
from queryworth.planning.themes import themes

_COLUMNS = """keyword page brand searches position_now clicks_observed clicks_now p_top3 p_top10 expected_clicks gain
    gain_low gain_high channel basis expected_position click_share clicks_basis action chosen set_aside variant_of
    intent holds_back title_in_authority_points volume searches_from difficulty features cpc break_even_cpc
    channel_basis revenue url page_basis likely_url url_chance no_page_chance click_value topic"""


@takes(
    described["volume difficulty features"] + measured["clicks_observed"] + standing["position_now url"],
    branding.gives + intent.gives + variants.gives + demand["searches searches_from"] + eligibility.gives,
    lifts["holds_back title_in_authority_points"] + work["promise"] + naming["page page_basis"] + grouping["group"],
    outcomes.gives + channels.gives + matching["likely_url url_chance no_page_chance"],
    prices.gives + themes.gives,
)
def keyword_table(rows: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """Every keyword, the most promising first."""
    rows = beside(rows, pages["page", "action", "chosen"], "page").with_columns(
        pl.col("chosen").fill_null(False), action=pl.when(pl.col("group").is_not_null()).then("action")
    )
    best_first = rows.sort("gain", "promise", "searches", descending=True, nulls_last=True, maintain_order=True)
    return best_first.rename({"theme": "topic"}).select(_COLUMNS.split())


@takes(naming["page page_basis"])
def with_page_basis(rows: pl.DataFrame, view: pl.DataFrame) -> pl.DataFrame:
    """A list of keywords and their pages, saying which of those are guesses."""
    return view.join(rows, on=["keyword", "page"], how="left", maintain_order="left")
