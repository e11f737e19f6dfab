"""A plan's table of keywords."""

import polars as pl

from queryworth.columns import beside, takes
from queryworth.gains.prospects import lifts
from queryworth.keywords.brand import branding
from queryworth.keywords.demand import demand
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.intent import intent
from queryworth.keywords.variants import variants
from queryworth.planning.actions import work
from queryworth.planning.channels import channels
from queryworth.planning.outcomes import naming, outcomes

_COLUMNS = """keyword page brand searches position_now clicks_observed clicks_now p_top3 p_top10 expected_clicks gain
    gain_low gain_high channel basis expected_position click_share clicks_basis action chosen set_aside variant_of
    intent holds_back title_in_authority_points volume searches_from difficulty features cpc break_even_cpc
    channel_basis revenue url"""


@takes(
    described["volume difficulty features"] + measured["clicks_observed"] + standing["position_now url"],
    branding.gives + intent.gives + variants.gives + demand["searches searches_from"] + eligibility.gives,
    lifts["holds_back title_in_authority_points"] + work["action promise"] + naming["page"],
    outcomes.gives + channels.gives,
)
def keyword_table(rows: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """Every keyword, the most promising first."""
    rows = rows.with_columns(beside(rows.select("page"), pages["page", "chosen"], "page")["chosen"].fill_null(False))
    best_first = rows.sort("gain", "promise", "searches", descending=True, nulls_last=True, maintain_order=True)
    return best_first.select(_COLUMNS.split())
