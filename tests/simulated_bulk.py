"""A small simulated bulk export."""

from datetime import date, timedelta

import numpy as np
import polars as pl

LAST = date(2025, 4, 30)
WORDS = ["green", "black", "white", "mint", "jasmine", "herbal"], ["tea", "teapot", "tea cup", "tea gift", "kettle"]


def bulk_rows(days=230, seed=0):
    """With hidden queries, image search, second pages, two spellings of a query, and an unfinished last day."""
    rng = np.random.default_rng(seed)
    queries = pl.DataFrame({"query": [f"{kind} {thing}" for kind in WORDS[0] for thing in WORDS[1]] + [None]})
    rows = queries.with_row_index("number")
    for name, values in {"age": range(days), "country": ["usa", "gbr"], "second": [False, True]}.items():
        rows = rows.join(pl.DataFrame({name: values}), how="cross")
    rows = rows.filter(rng.random(rows.height) < np.where(rows["second"], 0.5 * (rows["number"] % 3 == 0), 0.8))
    place = 2 + rows["number"].to_numpy() % 13 + 3 * rng.random(rows.height)
    shown = 1 + rng.poisson(np.where(rows["age"] == 0, 2, 20))
    return rows.select(
        data_date=pl.Series([LAST - timedelta(age) for age in rows["age"]]),
        site_url=pl.lit("sc-domain:tea.example"),
        url=pl.format("https://tea.example/{}", pl.col("number") // 2 + 4 * pl.col("second")),
        query=pl.when(pl.col("age") % 9 == 1).then(pl.col("query").str.to_titlecase()).otherwise("query"),
        country="country",
        search_type=pl.Series(np.where(rng.random(rows.height) < 0.05, "IMAGE", "WEB")),
        device=pl.lit("MOBILE"),
        impressions=shown,
        clicks=rng.binomial(shown, 0.3 / place),
        sum_position=np.round(shown * (place - 1)).astype(int),
    ).sort("data_date", maintain_order=True)


def api_rows(bulk):
    """By query, page and day."""
    rows = bulk.filter(search_type="WEB").drop_nulls("query").rename({"data_date": "date", "url": "page"})
    sums = rows.group_by("date", "query", "page", maintain_order=True).agg(
        pl.sum("clicks", "impressions", "sum_position")
    )
    return sums.with_columns(position=pl.col("sum_position") / pl.col("impressions") + 1).drop("sum_position")
