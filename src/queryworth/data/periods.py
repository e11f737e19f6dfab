"""Each keyword's search traffic in the latest period and the one before, however the exports split it."""

from dataclasses import dataclass, replace
from datetime import date

import polars as pl

from queryworth.data.spans import EARLIER, days_in, days_named
from queryworth.data.tables import Data
from queryworth.frames import known_sum

_LONGEST_QUIET_SPELL = 14


@dataclass(frozen=True, eq=False)
class Period:
    """`keywords` has one row per keyword: keyword, url (its main page, if known), clicks, impressions, position."""

    label: str | None
    start: date | None
    end: date | None
    days: int | None
    keywords: pl.DataFrame


@dataclass(frozen=True, eq=False)
class Traffic:
    """`coverage` is the share of `site_clicks`, the whole site's in the latest period, that the keywords hold.

    `pages` has each address that is still shown, with its clicks, impressions and position in that period where they
    are known. `by_page` has the same for each keyword and address.
    """

    latest: Period
    previous: Period | None
    site_clicks: float | None
    coverage: float | None
    pages: pl.DataFrame
    by_page: pl.DataFrame


def traffic_by_period(data: Data) -> Traffic:
    """Without any traffic, the latest period has no keywords."""
    rows = number_periods(data.traffic)
    periods = describe_periods(rows)
    latest = _period(rows, periods.head(1))
    earlier = periods.slice(1).filter(pl.col("end") < latest.start if latest.start else pl.col("period").is_not_null())
    previous = _period(rows, earlier.head(1)) if earlier.height else None
    if previous and previous.days is None and "same period" in (previous.label or "").lower():
        previous = replace(previous, days=latest.days)
    site_clicks, clicks = _site_clicks(data, latest), float(latest.keywords["clicks"].sum())
    by_page = data.traffic.drop_nulls("url").group_by("keyword", "url", maintain_order=True).agg(added_up())
    seen = data.pages.drop_nulls("impressions").select("url", "clicks", "impressions", "position")
    pages = pl.concat([seen, by_page.select("url")], how="diagonal").unique("url", keep="first", maintain_order=True)
    if not site_clicks or not latest.keywords.height or exceeds_site(clicks, site_clicks):
        return Traffic(latest, previous, None, None, pages, by_page)
    return Traffic(latest, previous, site_clicks, min(1.0, clicks / site_clicks), pages, by_page)


def latest_period(traffic: pl.DataFrame) -> Period:
    """Of these rows of the traffic table."""
    rows = number_periods(traffic)
    return _period(rows, describe_periods(rows).head(1))


def exceeds_site(keyword_clicks: float, site_clicks: float) -> bool:
    """Keywords with more clicks than the site are from another period, or the site's figure is filtered."""
    return keyword_clicks > 1.02 * site_clicks


def number_periods(traffic: pl.DataFrame) -> pl.DataFrame:
    """With `number`, from 0 for the latest period. Single days make one period, unless they are labelled apart."""
    names = ["period", "start", "end"]
    if traffic.select(pl.all_horizontal(pl.col(names).null_count() == pl.len())).item():
        return traffic.with_columns(number=pl.lit(0, pl.UInt32))
    start, end, label = pl.col("start"), pl.col("end"), pl.col("period")
    is_day = (start == end).fill_null(False)
    group = pl.when(label.is_duplicated()).then(label)
    spans = traffic.select(names).unique(maintain_order=True).with_row_index("seen")
    spans = spans.with_columns(
        first=pl.when(is_day).then(start.min().over(is_day, group)).otherwise(start),
        last=pl.when(is_day).then(end.max().over(is_day, group)).otherwise(end),
        undated=pl.when(end.is_null()).then(label),
    )
    undated = pl.col("undated")
    # Labels with a year in them, such as 2026-03, sort as dates do. Others stay in the order of the file.
    by_year = pl.when(undated.str.contains(r"^\d{4}")).then(undated)
    spans = spans.sort(
        ["last", "first", undated.str.contains(EARLIER), by_year, "seen"],
        descending=[True, False, False, True, False],
        nulls_last=True,
    )
    numbers = spans.select(*names, number=pl.struct("first", "last", "undated").rle_id())
    return traffic.join(numbers, on=names, how="left", nulls_equal=True, maintain_order="left")


def describe_periods(numbered: pl.DataFrame) -> pl.DataFrame:
    """One row per period, latest first: number, period, start, end."""
    label = pl.when(pl.col("period").drop_nulls().n_unique() == 1).then(pl.col("period").drop_nulls().first())
    spans = numbered.select("number", "period", "start", "end").unique()
    return spans.group_by("number").agg(label, pl.col("start").min(), pl.col("end").max()).sort("number")


def added_up() -> list[pl.Expr]:
    """Aggregates for rows that count different searches: sums that stay unknown, and a weighted position."""
    position = pl.col("position")
    weight = pl.when(position.is_not_null()).then("impressions")
    weighted = pl.when(weight.sum() > 0).then((position * weight).sum() / weight.sum()).otherwise(position.mean())
    return [known_sum("clicks"), known_sum("impressions"), weighted.alias("position")]


def _period(numbered: pl.DataFrame, described: pl.DataFrame) -> Period:
    number, label, start, end = described.row(0) if described.height else (0, None, None, None)
    rows = numbered.filter(pl.col("number") == number)
    days = days_named(label) if label else None
    if start and end:
        days = days_in(start, end)
        if (rows["start"] == rows["end"]).all():
            # A long gap between days lies between two exports, and is no part of either.
            steps = rows["start"].unique().sort().diff().dt.total_days() - 1
            days -= int(steps.filter(steps > _LONGEST_QUIET_SPELL).sum())
    return Period(label, start, end, days, _per_keyword(rows))


def _per_keyword(rows: pl.DataFrame) -> pl.DataFrame:
    columns = ["keyword", "url", "clicks", "impressions", "position"]
    if rows["keyword"].n_unique() == rows.height:
        return rows.select(columns)
    by_page = rows.drop_nulls("url")
    whole = rows.filter(pl.col("url").is_null())
    length = (pl.col("end") - pl.col("start")).fill_null(pl.duration(days=0))
    whole = whole.filter(length == length.max().over("keyword"))
    only_by_page = by_page.join(whole, on="keyword", how="anti").filter(length == length.max().over("keyword"))
    figures = pl.concat([whole.select(pl.col(columns).exclude("url")), _across_pages(only_by_page)])
    pages = by_page.group_by("keyword", "url").agg(pl.col("clicks", "impressions").sum())
    main = pages.sort("clicks", "impressions", "url", descending=[True, True, False]).unique("keyword", keep="first")
    return (
        rows.select(pl.col("keyword").unique(maintain_order=True))
        .join(figures.group_by("keyword").agg(added_up()), on="keyword", maintain_order="left")
        .join(main.select("keyword", "url"), on="keyword", how="left", maintain_order="left")
        .select(columns)
    )


def _across_pages(rows: pl.DataFrame) -> pl.DataFrame:
    """One search can show several pages, so the searches are those of the page shown most.

    A search's position is that of its top page: each page counts for the searches that better pages leave over.
    """
    search = ["keyword", "start"]
    pages = rows.group_by(*search, "url").agg(added_up()).sort("position", "url", nulls_last=True)
    reached = pl.col("impressions").cum_max()
    shares = pages.with_columns(impressions=(reached - reached.shift(fill_value=0)).over(search))
    searches = shares.group_by(search).agg(added_up()).sort(search)
    at_least_clicks = pl.when(pl.col("clicks") > pl.col("impressions")).then("clicks").otherwise("impressions")
    return searches.select("keyword", "clicks", at_least_clicks.alias("impressions"), "position")


def _site_clicks(data: Data, period: Period) -> float | None:
    days = data.totals
    if period.start and period.end:
        days = days.filter(pl.col("date").is_between(period.start, period.end))
    # Days say nothing of a period whose length is known to be another.
    if days["clicks"].count() and (period.days is None or abs(days.height - period.days) <= 0.1 * period.days + 1):
        return float(days["clicks"].sum())
    return float(data.pages["clicks"].sum()) or None
