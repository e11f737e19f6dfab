"""A simulated site's pages by day. The site has a trend and weekdays, and each page drifts."""

from datetime import date, timedelta

import numpy as np
import polars as pl

FIRST, CHANGED = date(2024, 1, 1), date(2024, 3, 25)


def url(number):
    return f"https://trailforge.example/{'guides' if number < 10 else 'shop'}/{number}"


def simulate(seed=0, pages=80, days=112, lifts=None, first=FIRST):
    """`lifts` has, by page, the day of its change and the factor on its clicks."""
    rng, day = np.random.default_rng(seed), np.arange(days)
    site = np.exp(0.004 * day) * np.where(day % 7 > 4, 0.6, 1)
    rate = np.exp(rng.normal(1.5, 0.8, (pages, 1)) + rng.normal(0, 0.025, (pages, days)).cumsum(1)) * site
    shown = rng.poisson(30 * rate) + 1
    for page, (since, factor) in (lifts or {}).items():
        rate[page, (since - first).days :] *= factor
    dates = pl.Series([first + timedelta(int(each)) for each in day] * pages)
    columns = {"url": np.repeat([url(page) for page in range(pages)], days), "start": dates, "end": dates}
    figures = {"clicks": rng.poisson(rate).ravel(), "impressions": shown.ravel()}
    return pl.DataFrame(columns | figures | {"position": np.repeat(rng.uniform(3, 15, pages).round(1), days)})


def guides(factor, since=CHANGED):
    return dict.fromkeys(range(10), (since, factor))


def export(rows, start, end):
    """The days' sums, as one export of that period."""
    sums = rows.filter(pl.col("start").is_between(start, end)).group_by("url", maintain_order=True)
    return sums.agg(pl.sum("clicks", "impressions"), pl.mean("position")).with_columns(start=start, end=end)
