"""`AdAccount`: what a plan says of the ads that run today."""

from dataclasses import dataclass

import polars as pl

# The advice on a keyword.
CUT, TRY, KEEP = "bid less or stop", "try", "keep"
# What to do about waste: negatives for all of it, for those of its terms that never converted, or for none.
BLOCK, BLOCK_TERMS, BID_LESS = "block", "block some terms", "bid less"
PHRASE, EXACT = "phrase", "exact"
# Why no waste was looked for.
NOT_SEARCHES, NO_COSTS, UNTRACKED, THIN = "not search terms", "no costs", "no conversions", "too few conversions"
WASTE = pl.Schema(
    {"phrase": pl.String(), "advice": pl.String(), "terms": pl.Int64()}
    | dict.fromkeys(["ad_clicks", "ad_cost", "ad_conversions", "usual_conversions", "p_waste"], pl.Float64())
    | {"examples": pl.String()}
)
NEGATIVES = pl.Schema(dict.fromkeys(["campaign", "keyword", "match"], pl.String()))


@dataclass(frozen=True)
class AdAccount:
    """Figures are the ads report's own, for its whole period of `days` and in its `currency`. None is unknown.

    Attributes
    ----------
    clicks, cost
        The sums of the listed terms.
    judged_conversions
        Those that the search for waste could go by: of terms outside the brand, with a known cost.
    unjudged
        Why no waste was looked for, or None if it was.
    idle_campaigns
        Campaigns that spent much and recorded no conversion. They may not be tracked, so they are not judged.
    waste, negatives
        The wasteful phrases and terms, each term counted once; and the negative keywords that block them.
    already_first
        Paid terms for which the site's own listing is first, with the cost of clicks that would have come anyway.
    other_names
        The spend on searches that seem to name another company, by name.
    excluded
        The terms that a negative keyword blocks already, by the report. They are in no waste, and get no advice.
    """

    days: int | None
    currency: str | None
    clicks: float
    cost: float | None
    judged_conversions: float
    unjudged: str | None
    idle_campaigns: tuple[str, ...]
    waste: pl.DataFrame
    negatives: pl.DataFrame
    already_first: pl.DataFrame
    other_names: pl.DataFrame
    excluded: tuple[str, ...] = ()
