"""What the simulated shop's visitors do: organic clicks in two periods, daily totals, and clicks on ads."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.data.spans import DAYS_IN_MONTH

LAST_DAY, DAYS = date(2026, 6, 30), 28
PERIODS = {"Last 28 days": LAST_DAY, "Previous 28 days": LAST_DAY - timedelta(DAYS)}
# Search Console hides rare queries: the site's totals are this many times the listed queries'.
WITH_HIDDEN = 1.45
# Wasted spend takes a longer period to show.
AD_DAYS = 91
_JOBS = ["barista jobs", "barista jobs near me", "part time barista jobs", "weekend barista jobs", "barista job pay"]
_PLACES = np.log([1, 2, 3, 5, 10, 11, 20, 100])
_CLICK_RATES = np.log([0.24, 0.13, 0.082, 0.041, 0.013, 0.011, 0.006, 0.002])


def season(keywords: pl.DataFrame, months: Floats) -> Floats:
    """Each keyword's searches in these calendar months, as a multiple of its average (keywords, months)."""
    peak, swing = keywords["peak"].to_numpy()[:, None], keywords["swing"].to_numpy()[:, None]

    def level(month: Floats) -> Floats:
        busy: Floats = np.exp(swing * np.cos((month - peak) * np.pi / 6))
        return busy

    relative: Floats = level(months) / level(np.arange(12.0)).mean(axis=1, keepdims=True)
    return relative


def organic_traffic(keywords: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """keyword, url, period, clicks, impressions and average position, for the keywords that the shop ranks for."""
    ranked = keywords.drop_nulls("position")
    count, features, kind = ranked.height, pl.col("features"), pl.col("kind")
    appeal = ranked.select(
        pl.when(kind == "brand").then(2.3).when(kind == "visit").then(0.06).when("answered").then(0.12).otherwise(1.0)
        * pl.when(features.str.contains("AI overview") & (kind != "brand")).then(0.62).otherwise(1.0)
        * pl.when(features.str.contains("Ads top")).then(0.8).otherwise(1.0)
        * (0.5 * pl.col("title_lead")).exp()
    ).to_series()
    # A keyword's own appeal, and the error in its published volume, last from one period to the next.
    rate_factor = appeal.to_numpy() * rng.lognormal(0, 0.25, count)
    searches = ranked["volume"].to_numpy() * rng.lognormal(-0.05, 0.2, count) * DAYS / DAYS_IN_MONTH
    periods = []
    for label, last in PERIODS.items():
        slipped = np.where(ranked["declining"].to_numpy() & (last != LAST_DAY), 0.45, 1)
        position = 1 + (ranked["position"].to_numpy() * slipped - 0.9).clip(0.05) * rng.lognormal(0, 0.12, count)
        # Past page one, an impression needs a searcher who goes on.
        seen = np.interp(position, [9, 13, 20, 40, 100], [0.97, 0.4, 0.2, 0.08, 0.03])
        impressions = rng.poisson(
            searches * season(ranked, np.array([(last - timedelta(DAYS // 2)).month]))[:, 0] * seen
        )
        rate = np.exp(np.interp(np.log(position), _PLACES, _CLICK_RATES)) * rate_factor
        clicks = rng.binomial(impressions, rate.clip(max=0.75))
        columns = {"clicks": clicks, "impressions": impressions, "position": position}
        periods.append(ranked.select("keyword", "url", period=pl.lit(label), **columns))
    return pl.concat(periods).filter(pl.col("impressions") > 0)


def daily_totals(traffic: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """The whole site's clicks, impressions and position on each day of the last period."""
    period = traffic.filter(period=next(iter(PERIODS)))
    dates = pl.date_range(LAST_DAY - timedelta(DAYS - 1), LAST_DAY, eager=True)
    busy = np.where(dates.dt.weekday() >= 6, 1.2, 1.0) * rng.lognormal(0, 0.05, DAYS)
    counts = {
        name: rng.multinomial(round(WITH_HIDDEN * float(period[name].sum())), busy / busy.sum())
        for name in ("clicks", "impressions")
    }
    position = (period.select(mean_position()).item() or 1) * rng.lognormal(0, 0.03, DAYS)
    return pl.DataFrame({"date": dates, **counts, "position": position})


def mean_position() -> pl.Expr:
    return ((pl.col("position") * pl.col("impressions")).sum() / pl.col("impressions").sum()).fill_nan(None)


def paid_traffic(keywords: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """The search terms that the shop's ads showed for: its brand, some of what it sells, and what broad match let in.

    That is a few guides for which it is first anyway, and searches for furniture, hair dye and jobs, which never buy.
    """
    kind = pl.col("kind")
    advertised = (kind == "shop") & pl.col("url").is_not_null() & (pl.col("topic") % 3 != 1) & (pl.col("cpc") > 0)
    first = (kind == "guide") & (pl.col("position") == 1) & (pl.col("volume") < 10_000)
    jobs = pl.DataFrame({"keyword": _JOBS, "kind": "stray", "volume": 9900})
    terms = pl.concat(
        [keywords.filter(advertised | first | kind.is_in(["brand", "stray"])), jobs], how="diagonal_relaxed"
    )
    count, brand, stray = terms.height, (terms["kind"] == "brand").to_numpy(), (terms["kind"] == "stray").to_numpy()
    searches = terms["volume"].to_numpy() * AD_DAYS / DAYS_IN_MONTH
    impressions = 1 + rng.poisson(searches * np.where(brand, 0.6, rng.beta(2, 9, count)))
    clicks = rng.binomial(impressions, np.where(brand, 0.18, rng.beta(6, 130, count)))
    price = np.select([brand, stray], [0.25, 1.4], terms["cpc"].to_numpy().clip(0.4, 3.5)) * rng.lognormal(
        -0.1, 0.15, count
    )
    buying = np.select([brand, stray, terms["intent"].eq_missing("Transactional").to_numpy()], [0.11, 0, 0.07], 0.045)
    return terms.select(
        "keyword",
        campaign=pl.Series(np.where(brand, "Brand", "Shop")),
        clicks=clicks,
        impressions=impressions,
        cost=(clicks * price).round(2),
        conversions=rng.binomial(clicks, buying),
    )
