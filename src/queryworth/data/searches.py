"""From rows by keyword and page to searches. One search can show several of a site's pages, and counts once."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from queryworth.frames import known_sum

# More than there can be.
_SLOTS = 2**32


def added_up() -> list[pl.Expr]:
    """Aggregates for rows that count different searches: sums that stay unknown, and a weighted position."""
    position = pl.col("position")
    weight = pl.when(position.is_not_null()).then("impressions")
    weighted = pl.when(weight.sum() > 0).then((position * weight).sum() / weight.sum()).otherwise(position.mean())
    return [known_sum("clicks"), known_sum("impressions"), weighted.alias("position")]


def sums_by(rows: pl.DataFrame, *key: str) -> pl.DataFrame:
    """What grouping with `added_up` gives, in the order of the key, and several times as fast for many groups."""
    position, counts = pl.col("position"), pl.col("clicks", "impressions")
    weight = pl.when(position.is_not_null()).then("impressions")
    sums = (
        rows.lazy()
        .with_columns(weight=weight, placed=position * weight)
        .group_by(key)
        .agg(counts.sum(), counts.count().name.suffix("_known"), pl.sum("weight", "placed"), position.mean())
    )
    known = (pl.when(pl.col(f"{name}_known") > 0).then(name) for name in ("clicks", "impressions"))
    weighted = pl.when(pl.col("weight") > 0).then(pl.col("placed") / pl.col("weight")).otherwise(position)
    return sums.select(*key, *known, position=weighted).sort(key).collect()


def top_impressions(rows: pl.DataFrame, search: Sequence[str]) -> pl.Series:
    """Each row's impressions as the site's top result, among the rows that agree in the columns `search`.

    The searches are those of the page shown most, and each page counts for those that better pages leave over.
    """
    page = rows.select(*search, "url").hash_rows()
    keyed = rows.select("url", "impressions", "position", search=rows.select(search).hash_rows(), page=page)
    # Most searches show one page, which has them all.
    shared = (keyed["search"].is_duplicated() & (keyed["impressions"] > 0).fill_null(False)).arg_true()
    keyed = keyed[shared]
    pages = keyed
    if keyed["page"].n_unique() < keyed.height:
        sums = sums_by(keyed.with_columns(clicks=0.0), "page")
        pages = sums.join(keyed.select("page", "search", "url").unique("page"), on="page")
    pages = pages.sort("search", "position", "url", nulls_last=True)
    shown, number = pages["impressions"].to_numpy(), pages["search"].rle_id().to_numpy()
    # A running maximum that starts again with each search, since each stands higher than all before it.
    base = number * (shown.max(initial=0) + 1)
    reached = np.maximum.accumulate(base + shown)
    own = reached - np.maximum(np.append(0, reached[:-1]), base)
    shares = keyed["page"].replace_strict(pages["page"], pl.Series(own / shown), return_dtype=pl.Float64)
    return rows["impressions"].cast(pl.Float64).clone().scatter(shared, keyed["impressions"] * shares)


def searches_of(rows: pl.DataFrame) -> pl.DataFrame:
    """keyword, slot, clicks, impressions and position. A keyword's own row wins over its pages' rows."""
    figures = ["clicks", "impressions", "position"]
    keywords = rows["keyword"].unique().sort()
    # Numbers are grouped and sorted far sooner than text.
    number = rows["keyword"].cast(pl.Enum(keywords.drop_nulls())).to_physical().cast(pl.Int64) + keywords.null_count()
    numbered = rows.select("url", *figures, "top_impressions", search=number.fill_null(0) * _SLOTS + pl.col("slot"))
    if numbered["search"].n_unique() == rows.height:
        return rows.select("keyword", "slot", *figures)
    whole, by_page = numbered.filter(pl.col("url").is_null()), numbered.drop_nulls("url")
    by_page = by_page.filter(~pl.col("search").is_in(whole["search"].implode()))
    top = by_page["top_impressions"]
    by_page = by_page.with_columns(
        impressions=top.fill_null(top_impressions(by_page, ["search"])) if top.has_nulls() else top
    )
    sums = sums_by(pl.concat([whole, by_page]), "search")
    return sums.select(
        keywords.gather(sums["search"] // _SLOTS),
        (pl.col("search") % _SLOTS).cast(rows["slot"].dtype).alias("slot"),
        "clicks",
        pl.when(pl.col("clicks") > pl.col("impressions")).then("clicks").otherwise("impressions").alias("impressions"),
        "position",
    )
