"""From rows by keyword and page to searches. One search can show several of a site's pages, and counts once."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from queryworth.frames import known_sum


def added_up() -> list[pl.Expr]:
    """Aggregates for rows that count different searches: sums that stay unknown, and a weighted position."""
    position = pl.col("position")
    weight = pl.when(position.is_not_null()).then("impressions")
    weighted = pl.when(weight.sum() > 0).then((position * weight).sum() / weight.sum()).otherwise(position.mean())
    return [known_sum("clicks"), known_sum("impressions"), weighted.alias("position")]


def top_impressions(rows: pl.DataFrame, search: Sequence[str]) -> pl.Series:
    """Each row's impressions as the site's top result, among the rows that agree in the columns `search`.

    The searches are those of the page shown most, and each page counts for those that better pages leave over.
    """
    keyed = rows.select("url", "impressions", "position", search=rows.select(search).hash_rows())
    pages = keyed.group_by("search", "url").agg(pl.col("impressions").sum(), added_up()[2])
    pages = pages.sort("search", "position", "url", nulls_last=True)
    shown, number = pages["impressions"].to_numpy(), pages["search"].rle_id().to_numpy()
    # A running maximum that starts again with each search, since each stands higher than all before it.
    base = number * (shown.max(initial=0) + 1)
    reached = np.maximum.accumulate(base + shown)
    own = reached - np.maximum(np.append(0, reached[:-1]), base)
    shares = pages.select("search", "url", share=np.divide(own, shown, out=np.zeros(len(own)), where=shown > 0))
    joined = keyed.join(shares, on=["search", "url"], how="left", nulls_equal=True, maintain_order="left")
    return joined["impressions"] * joined["share"]


def searches_of(rows: pl.DataFrame) -> pl.DataFrame:
    """keyword, slot, clicks, impressions and position. A keyword's own row wins over its pages' rows."""
    search, figures = ["keyword", "slot"], ["clicks", "impressions", "position"]
    if not rows.select(search).is_duplicated().any():
        return rows.select(*search, *figures)
    whole = rows.filter(pl.col("url").is_null())
    by_page = rows.drop_nulls("url").join(whole, on=search, how="anti")
    top = by_page["top_impressions"]
    by_page = by_page.with_columns(
        impressions=top.fill_null(top_impressions(by_page, search)) if top.has_nulls() else top
    )
    sums = pl.concat([whole, by_page]).group_by(search).agg(added_up()).sort(search)
    return sums.with_columns(
        pl.when(pl.col("clicks") > pl.col("impressions")).then("clicks").otherwise("impressions").alias("impressions")
    )
