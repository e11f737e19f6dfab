"""Traffic as one row per keyword, and the rule by which a cut export chose its rows."""

import polars as pl

from queryworth.clicks.generic import generic_position, generic_rate
from queryworth.clicks.parameters import STRAY_ROWS, STRAY_SHARE, TIE_EVIDENCE
from queryworth.data.periods import UNFINISHED


def usable(traffic: pl.DataFrame) -> pl.DataFrame:
    """The rows that say something of a click rate."""
    known = traffic.drop_nulls(["keyword", "clicks", "position"]).filter(pl.col("impressions") > 0)
    return known.with_columns(clicks=pl.min_horizontal("clicks", "impressions"))


def by_keyword(traffic: pl.DataFrame) -> pl.DataFrame:
    """Sorted by keyword: clicks, impressions, position, and size (impressions in a period).

    Rows at positions 2 and 40 do not click like one at 21, so positions are averaged by their click rates.
    """
    weighed = traffic.with_columns(expected=pl.col("impressions") * generic_rate(traffic["position"].to_numpy()))
    sums = weighed.group_by("keyword").agg(
        pl.col("clicks", "impressions", "expected").sum(), periods=pl.col("period").replace(UNFINISHED, None).n_unique()
    )
    position = generic_position((sums["expected"] / sums["impressions"]).to_numpy())
    size = pl.col("impressions") / pl.col("periods")
    return sums.select("keyword", "clicks", "impressions", position=position, size=size).sort("keyword")


def as_cut(traffic: pl.DataFrame, listed: int) -> pl.DataFrame:
    """`by_keyword` for the period that an export was cut on, with the `least_clicks` that each needed to be listed."""
    strays = int(STRAY_ROWS * min(listed, traffic["keyword"].n_unique()))

    def least(values: pl.Series) -> float:
        descending = values.sort(descending=True).head(listed)
        near_end = descending[max(len(descending) - 1 - strays, 0)]
        return float(descending.filter(descending >= STRAY_SHARE * near_end)[-1])

    periods = traffic.sort("end", descending=True, nulls_last=True, maintain_order=True).partition_by("period")
    rows = max(map(by_keyword, periods), key=lambda rows: least(rows["clicks"]))
    floor = least(rows["clicks"])
    smaller = pl.col("impressions") < least(rows.filter(clicks=floor)["impressions"])
    rows = rows.filter(pl.col("clicks") >= floor + smaller)
    tied, above = rows.filter(clicks=floor), rows.filter(pl.col("clicks") > floor)
    # Search Console breaks ties by impressions, which leaves many keywords with more clicks and fewer impressions than
    # any of the tied. Where there are no more than chance would leave, the rule is unknown and the tied say nothing.
    if floor == 0 or above.filter(smaller).height > TIE_EVIDENCE * above.height / tied.height:
        return rows.with_columns(least_clicks=pl.min_horizontal(floor + smaller, "clicks"))
    return above.with_columns(least_clicks=pl.min_horizontal(floor + 1.0, "clicks"))
