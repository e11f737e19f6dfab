"""One search can show several pages and counts once, which sums over days and countries can no longer tell."""

import polars as pl

from queryworth.data.searches import top_impressions
from queryworth.sources.daily.parameters import PRIOR_IMPRESSIONS

_CELL = ["keyword", "slot", "url"]
_SHOWN = pl.col("impressions")


def top_shares(sums: pl.DataFrame, sample: pl.DataFrame) -> pl.Series:
    """The share of each row's impressions in which its page was the site's top result.

    Both have keyword, slot, url, impressions and position, and `sample` has the `occasion` of the rows of some days.
    On those days the count is exact. For the others, the sums give the most that better pages can have covered, and
    the sample how much of that they do for the keyword.
    """
    is_shared = sums.select(pl.struct("keyword", "slot").hash().is_duplicated()).to_series()
    shared = sums.filter(is_shared)
    sample = sample.join(shared.select("keyword", "slot"), on=["keyword", "slot"], how="semi")
    cells = (
        shared.with_columns(top=top_impressions(shared, ["keyword", "slot"]))
        .group_by(_CELL)
        .agg(_SHOWN.sum(), most=1 - pl.sum("top") / _SHOWN.sum())
    )
    seen = (
        sample.with_columns(top=top_impressions(sample, ["keyword", "occasion"]))
        .group_by(_CELL)
        .agg(seen=_SHOWN.sum(), covered=_SHOWN.sum() - pl.sum("top"))
    )
    cells = cells.join(seen, on=_CELL, how="left").with_columns(
        pl.col("most", "seen", "covered").fill_nan(0).fill_null(0)
    )
    covered, coverable = pl.col("covered"), pl.col("seen") * pl.col("most")
    usual = (covered.sum() / coverable.sum()).fill_nan(1).clip(0, 1)
    rate = (covered.sum().over("keyword") + PRIOR_IMPRESSIONS * usual) / (
        coverable.sum().over("keyword") + PRIOR_IMPRESSIONS
    )
    unseen = (_SHOWN - pl.col("seen")) * pl.col("most") * rate.clip(0, 1)
    shares = cells.select(*_CELL, share=(1 - (covered + unseen) / _SHOWN).fill_nan(1).clip(0, 1))
    found = shared.join(shares, on=_CELL, how="left", maintain_order="left")["share"]
    return pl.ones(sums.height, eager=True).scatter(is_shared.arg_true(), found)
