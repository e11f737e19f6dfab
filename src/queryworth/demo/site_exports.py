"""The simulated shop's data, laid out as each vendor exports it."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from queryworth.demo.site_market import Market, rounded_volume
from queryworth.demo.site_traffic import AD_DAYS, LAST_DAY, PERIODS, WITH_HIDDEN, mean_position, season

_MONTHS = pl.date_range(date(2025, 7, 1), LAST_DAY, "1mo", eager=True)
_CLICKS, _IMPRESSIONS = pl.col("clicks"), pl.col("impressions")


def search_console(traffic: pl.DataFrame, days: pl.DataFrame) -> dict[str, bytes]:
    """The files of a performance export that compares two periods."""
    totals = (pl.col("clicks", "impressions").sum() * WITH_HIDDEN).round().cast(pl.Int64)
    pages = traffic.group_by("url", "period", maintain_order=True).agg(totals, mean_position())
    daily = days.select(Date="date", **_performance())
    return {
        "Queries.csv": _csv(_comparison(traffic, "keyword", "Top queries")),
        "Pages.csv": _csv(_comparison(pages, "url", "Top pages")),
        "Chart.csv": _csv(daily),
        "Filters.csv": f"Filter,Value\nSearch type,Web\nDate,{' vs. '.join(PERIODS)}".encode(),
    }


def semrush_positions(market: Market, traffic: pl.DataFrame) -> bytes:
    earlier = traffic.filter(period=list(PERIODS)[1]).select("keyword", earlier=pl.col("position").round())
    ranked = market.keywords.drop_nulls("position").join(earlier, on="keyword", how="left", maintain_order="left")
    trend = season(ranked, _MONTHS.dt.month().to_numpy())
    trends = pl.Series((100 * trend / trend.max(axis=1, keepdims=True)).astype(int)).cast(pl.List(pl.String))
    visits = (pl.col("volume") * 0.25 / pl.col("position") ** 1.4).floor()
    columns = {
        "Keyword": pl.col("keyword"),
        "Position": pl.col("position").cast(pl.Int64),
        "Previous position": pl.col("earlier").fill_null(0).clip(0, 100).cast(pl.Int64),
        "Search Volume": pl.col("volume"),
        "Keyword Difficulty": pl.col("difficulty"),
        "CPC": pl.col("cpc"),
        "URL": pl.col("url"),
        "Traffic": visits.cast(pl.Int64),
        "Traffic (%)": 100 * visits / visits.sum().clip(1),
        "Traffic Cost": visits * pl.col("cpc"),
        "Competition": _ad_competition(),
        "Number of Results": pl.col("difficulty") * 1_300_000,
        "Trends": "[" + pl.lit(trends).list.join(",") + "]",
        "Timestamp": pl.lit(LAST_DAY),
        "SERP Features by Keyword": pl.col("features"),
        "Keyword Intents": pl.col("intent").str.to_lowercase(),
        "Position Type": pl.lit("Organic"),
    }
    return _csv(ranked.select(**columns).sort("Traffic", descending=True, maintain_order=True))


def semrush_keywords(market: Market) -> bytes:
    """A Keyword Magic list: the shop's topics, its gaps, and a few strays."""
    columns = {
        "Keyword": pl.col("keyword"),
        "Intent": pl.col("intent"),
        "Volume": pl.col("volume"),
        "Keyword Difficulty": pl.col("difficulty"),
        "CPC (USD)": pl.col("cpc"),
        "Competitive Density": _ad_competition(),
        "SERP Features": pl.col("features"),
    }
    return _csv(market.keywords.select(**columns).sort("Volume", descending=True, maintain_order=True))


def keyword_planner(market: Market) -> bytes:
    """Twelve months of searches, in UTF-16 with tabs and two title rows."""
    keywords, bid = market.keywords, pl.when(pl.col("cpc") > 0).then("cpc")
    monthly = rounded_volume(keywords["volume"].to_numpy()[:, None] * season(keywords, _MONTHS.dt.month().to_numpy()))
    level = np.array(["Low", "Medium", "High"])[np.digitize(keywords["cpc"], [0.5, 1.0])]
    columns = {
        "Keyword": pl.col("keyword"),
        "Currency": pl.lit("USD"),
        "Avg. monthly searches": pl.col("volume"),
        "Competition": pl.lit(pl.Series(level)),
        "Competition (indexed value)": (100 * _ad_competition()).cast(pl.Int64),
        "Top of page bid (low range)": 0.4 * bid,
        "Top of page bid (high range)": 1.6 * bid,
    }
    months = [pl.Series(f"Searches: {month:%b %Y}", monthly[:, at].astype(int)) for at, month in enumerate(_MONTHS)]
    table = keywords.select(**columns).with_columns(months).write_csv(separator="\t", float_precision=2)
    return f'Keyword Stats {LAST_DAY} at 09_30_00\n"{_span(_MONTHS[0])}"\n{table}'.encode("utf-16")


def results_pages(market: Market) -> bytes:
    """A plain table: no one vendor's export has titles and both authorities."""
    return _csv(market.results.drop("site"))


def crawl(market: Market) -> bytes:
    """A Screaming Frog export, with a page that is not indexable."""
    cart = {"url": [market.pages["url"][-1].rsplit("/", 1)[0] + "/cart"], "title": ["Your Cart"]}
    indexable = pl.int_range(pl.len()) < market.pages.height
    columns = {
        "Address": pl.col("url"),
        "Content Type": pl.lit("text/html; charset=utf-8"),
        "Status Code": pl.lit(200),
        "Status": pl.lit("OK"),
        "Indexability": pl.when(indexable).then(pl.lit("Indexable")).otherwise(pl.lit("Non-Indexable")),
        "Indexability Status": pl.when(indexable).then(pl.lit("")).otherwise(pl.lit("noindex")),
        "Title 1": pl.col("title"),
        "Title 1 Length": pl.col("title").str.len_chars(),
    }
    pages = pl.concat([market.pages, pl.DataFrame(cart)], how="diagonal")
    return pages.select(**columns).write_csv(quote_style="always").encode("utf-8-sig")


def ads_search_terms(ads: pl.DataFrame) -> bytes:
    """A Google Ads report: two title rows, and a total at the end."""
    total = ads.select(
        pl.col("clicks", "impressions", "cost", "conversions").sum(), keyword=pl.lit("Total: Search terms")
    )
    rows = pl.concat([ads.sort("clicks", descending=True, maintain_order=True), total], how="diagonal_relaxed")
    columns = {
        "Search term": pl.col("keyword"),
        "Match type": pl.when(pl.col("campaign").is_not_null()).then(pl.lit("Phrase match")),
        "Campaign": pl.col("campaign"),
        "Clicks": _CLICKS,
        "Impr.": _IMPRESSIONS,
        "CTR": _percent(_CLICKS / _IMPRESSIONS),
        "Currency code": pl.lit("USD"),
        "Avg. CPC": (pl.col("cost") / _CLICKS).fill_nan(0),
        "Cost": pl.col("cost"),
        "Conversions": pl.col("conversions").cast(pl.Float64),
    }
    return f'Search terms report\n"{_span(LAST_DAY - timedelta(AD_DAYS - 1))}"\n'.encode() + _csv(
        rows.select(**columns)
    )


def _comparison(rows: pl.DataFrame, key: str, header: str) -> pl.DataFrame:
    """One row per key, each metric once per period. A key that was not shown in a period has zeros there."""
    wide = rows.select(key).unique(maintain_order=True)
    for label in PERIODS:
        period = (
            wide.select(key).join(rows.filter(period=label), on=key, how="left", maintain_order="left").fill_null(0)
        )
        wide = wide.hstack(period.select(value.alias(f"{label} {name}") for name, value in _performance().items()))
    names = [f"{label} {name}" for name in _performance() for label in PERIODS]
    return wide.select(pl.col(key).alias(header), *names).sort(names[0], descending=True, maintain_order=True)


def _performance() -> dict[str, pl.Expr]:
    rate = _percent(_CLICKS / _IMPRESSIONS)
    return {"Clicks": _CLICKS, "Impressions": _IMPRESSIONS, "CTR": rate, "Position": pl.col("position")}


def _percent(share: pl.Expr) -> pl.Expr:
    return (100 * share).fill_nan(0).round(2).cast(pl.String).str.strip_suffix(".0") + "%"


def _ad_competition() -> pl.Expr:
    return pl.col("cpc").tanh()


def _span(first: date) -> str:
    return " - ".join(f"{day:%B} {day.day}, {day.year}" for day in (first, LAST_DAY))


def _csv(table: pl.DataFrame) -> bytes:
    return table.write_csv(float_precision=2).encode()
