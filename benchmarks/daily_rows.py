"""A simulated site's Search Console rows by query, page and day, as the API and the bulk export give them."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np
import polars as pl
from bench_reading import phrases

LAST_DAY = date(2025, 4, 30)
COUNTRIES = {"usa": 0.5, "gbr": 0.2, "can": 0.1, "aus": 0.08, "ind": 0.06, "deu": 0.04, "irl": 0.02}
DEVICES = {"MOBILE": 0.6, "DESKTOP": 0.37, "TABLET": 0.03}
FLAGS = ("is_anonymized_discover", "is_amp_top_stories", "is_job_listing", "is_video", "is_review_snippet")


def days_of(queries: int, searches_a_day: int, days: int = 480) -> Iterator[pl.DataFrame]:
    """The table by page, a day at a time. Queries follow Zipf's law, with twenty to a page.

    Three in ten have a second page: shown beside the first, or in its place on some days, or in one country.
    Google hides a fifth of the queries, a twentieth of the rows are of image search, and the last day is unfinished.
    """
    rng = np.random.default_rng(0)
    pages = max(queries // 20, 2)
    topics = phrases(rng, pages, accented=0).str.extract(r"^(\S+ \S+)")
    urls = "https://www.tea.example/" + topics.str.replace_all(" ", "-")
    own, other = rng.integers(0, pages, (2, queries))
    texts = topics.gather(own) + " " + phrases(rng, queries).str.extract(r"^(\S+)")
    texts = texts.scatter(np.flatnonzero(rng.random(queries) < 0.2), None)
    popular = np.cumsum(1 / (np.arange(queries) + 20))
    slices = np.cumsum(np.outer(list(COUNTRIES.values()), list(DEVICES.values())))
    usual, trend, manner = rng.lognormal(2.2, 0.8, queries), rng.normal(0, 0.4, queries), rng.integers(0, 10, queries)
    for age in range(days)[::-1]:
        day = LAST_DAY - timedelta(age)
        count = round(searches_a_day * (0.8 if day.weekday() > 4 else 1.08) * (0.3 if age == 0 else 1))
        query = np.searchsorted(popular, np.sort(rng.random(count)) * popular[-1])
        cell = query * len(slices) + np.searchsorted(slices, rng.random(count) * slices[-1])
        cell, shown = np.unique(cell, return_counts=True)
        query, country, device = cell // len(slices), cell % len(slices) // len(DEVICES), cell % len(DEVICES)
        swapped = ((manner[query] == 1) & (rng.random(queries) < 0.3)[query]) | ((manner[query] == 2) & (country == 1))
        beside = rng.binomial(shown, 0.6 * (manner[query] == 0))
        at = np.concatenate([np.arange(len(cell)), np.flatnonzero(beside)])
        is_second, query = np.arange(len(at)) >= len(cell), query[at]
        shown = np.where(is_second, beside[at], shown[at])
        place = 1 + usual[query] * np.exp(trend[query] * age / 480 + rng.normal(0, 0.15, len(at))) + 4 * is_second
        keywords = texts.gather(query)
        yield (
            pl.DataFrame(
                {
                    "url": urls.gather(np.where(is_second | swapped[at], other[query], own[query])),
                    "query": keywords,
                    "is_anonymized_query": keywords.is_null(),
                    "country": pl.Series(list(COUNTRIES)).gather(country[at]),
                    "search_type": pl.Series(["WEB", "IMAGE"]).gather((rng.random(len(at)) < 0.05).astype(int)),
                    "device": pl.Series(list(DEVICES)).gather(device[at]),
                    "impressions": shown,
                    "clicks": rng.binomial(shown, 0.35 / place**1.1),
                    "sum_position": np.round(shown * (place - 1)).astype(int),
                }
            )
            .select(
                pl.lit(day).alias("data_date"),
                pl.lit("sc-domain:tea.example").alias("site_url"),
                pl.all(),
                *(pl.lit(False).alias(flag) for flag in FLAGS),
            )
            .sample(fraction=1, shuffle=True, seed=age)
        )


def as_api_rows(bulk: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Web searches by query and page, and `by` date or nothing."""
    rows = bulk.filter(search_type="WEB").drop_nulls("query").rename({"url": "page", "data_date": "date"})
    sums = rows.group_by(*by, "query", "page", maintain_order=True).agg(pl.sum("clicks", "impressions", "sum_position"))
    ctr, position = pl.col("clicks") / pl.col("impressions"), pl.col("sum_position") / pl.col("impressions") + 1
    return sums.with_columns(ctr=ctr.round(4), position=position.round(2)).drop("sum_position")
