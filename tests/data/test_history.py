"""Months of history give the true present."""

from datetime import date

import polars as pl
import pytest
from planning.shops import keyword
from sources.daily_site import SITE, clicked, day, searches, summed

import queryworth as qw
from queryworth.data.history import traffic_by_period

YEAR, AGO, MONTH = searches(400), pl.col("ago"), 365.25 / 12
TRUE_CLICKS = YEAR["clicks"].sum() * MONTH / 400


def daily(rows, **tables):
    days = summed(rows, "date", "query", "page").rename({"query": "keyword", "page": "url"})
    return qw.Data(traffic=days.with_columns(start="date", end="date"), **tables)


def changed(name, when, **values):
    hit = (pl.col("query") == name) & when
    return {column: pl.when(hit).then(value).otherwise(column) for column, value in values.items()}


@pytest.fixture(scope="module")
def eventful():
    rows = YEAR.with_columns(**changed("road saddle", AGO >= 0, position=pl.when(AGO < 35).then(1.0).otherwise(9.0)))
    rows = rows.with_columns(**changed("road chain", AGO >= 0, position=pl.when(AGO < 60).then(30.0).otherwise(2.0)))
    rows = rows.filter((pl.col("query") != "road pedal") | (AGO > 300), (pl.col("query") != "road tyre") | (AGO > 40))
    rows = rows.with_columns(
        pl.when(AGO > 20).then(pl.col("page").str.replace("example/", "example/old/")).otherwise("page")
    )
    return rows, qw.plan(
        daily(clicked(rows), rankings={"keyword": ["road bell"], "url": [f"https://{SITE}/old/road/bell"]})
    )


def test_a_busy_keyword_stands_where_it_has_lately(eventful):
    _, plan = eventful
    assert (keyword(plan, "road saddle")["position_now"], keyword(plan, "road chain")["position_now"]) == pytest.approx(
        (1, 30)
    )


def test_observed_clicks_are_those_of_the_dates_shown(eventful):
    rows, plan = eventful
    assert (plan.unit.start, plan.unit.end) == (day(91), day(0))
    assert plan.keywords["clicks_observed"].sum() == clicked(rows).filter(AGO < 92)["clicks"].sum()


def test_earlier_days_show_declines(eventful):
    causes = dict(eventful[1].views.declines["keyword", "cause"].rows())
    assert causes == {"road chain": "ranks lower", "road tyre": "no longer shown"}


def test_a_keyword_of_the_past_is_not_planned(eventful):
    row = keyword(eventful[1], "road pedal")
    assert (row["set_aside"], row["chosen"]) == ("no longer searched", False)
    assert keyword(eventful[1], "road tyre")["clicks_now"] == 0


def test_addresses_that_were_left_behind_are_not_planned(eventful):
    _, plan = eventful
    assert plan.total.pages > 5
    assert not plan.pages["page"].str.contains("/old/").any()
    assert plan.views.competing.is_empty()


@pytest.mark.parametrize(("ago", "moved"), [(3, True), (10, True), (3, False)])
def test_a_few_days_silence_retires_an_address_only_if_a_new_one_has_its_keywords(ago, moved):
    rows = YEAR.filter(AGO < 100).with_columns(pl.when(ago > AGO).then(pl.col("page") + "-new").otherwise("page"))
    traffic = traffic_by_period(daily(rows if moved else YEAR.filter((ago <= AGO) | (pl.col("index") > 0))))
    assert len(traffic.retired) == traffic.present["url"].str.ends_with("-new").sum() == 40 * moved


@pytest.mark.parametrize(("impressions", "days"), [(2, 81), (500, 3)])
def test_weeks_with_no_rows_count_as_days_only_on_a_tiny_site(impressions, days):
    rows = YEAR.filter(AGO.is_in([0, 40, 80]), index=0, device="Mobile").with_columns(impressions=impressions, clicks=1)
    assert traffic_by_period(daily(rows)).latest.days == days


@pytest.mark.parametrize(("start", "end"), [([day(30), None], [day(0)] * 2), ([day(30), day(20)], [day(5), day(0)])])
def test_no_keyword_is_lost_for_its_dates(start, end):
    data = qw.Data(traffic={"keyword": ["a", "b"], "clicks": [3, 4], "start": start, "end": end})
    latest = traffic_by_period(data).latest
    assert (latest.keywords["clicks"].sum(), latest.days) == (7, 31)


def test_a_period_cannot_start_after_its_end():
    with pytest.raises(qw.InputError, match="starts after its end"):
        traffic_by_period(qw.Data(traffic={"keyword": ["a"], "start": [day(0)], "end": [day(1)]}))


def test_a_seldom_shown_keyword_takes_a_longer_stretch():
    rare = YEAR.filter(query="folding lock", device="Mobile").with_columns(impressions=1, clicks=(AGO == 80).cast(int))
    plan = qw.plan(daily(pl.concat([YEAR.filter(pl.col("query") != "folding lock"), rare], how="vertical_relaxed")))
    assert keyword(plan, "folding lock")["clicks_now"] == pytest.approx(MONTH / 92)


@pytest.mark.parametrize(("every", "missing"), [("1mo", 27), ("1mo", 8), ("1mo", 0), ("1w", 4), ("1w", 1), ("1w", 6)])
def test_an_unfinished_month_or_week_is_left_out(tmp_path, every, missing):
    # The last day is a Saturday, so six days before it a week ends.
    rows = YEAR.filter(missing <= AGO).with_columns(pl.col("date").dt.truncate(every))
    summed(rows, "date", "query").write_csv(tmp_path / "periods.csv")
    plan = qw.plan(qw.read(tmp_path))
    assert plan.keywords["clicks_now"].sum() == pytest.approx(TRUE_CLICKS, rel=0.06)
    assert ("Unfinished period" in [check.name for check in plan.checks]) == (missing not in (0, 6))


def test_the_daily_totals_tell_a_bad_month_from_an_unfinished_one():
    rows = YEAR.with_columns(pl.when(AGO < 30).then(pl.col("impressions") // 3).otherwise("impressions"))
    months = summed(rows.with_columns(start=pl.col("date").dt.month_start()), "start", "query")
    traffic = months.with_columns(keyword="query", end=pl.col("start").dt.month_end())
    assert traffic_by_period(qw.Data(traffic=traffic)).latest.end == day(30)
    assert traffic_by_period(qw.Data(traffic=traffic, totals=summed(rows, "date"))).latest.end == day(0)


def test_unfinished_last_days_are_left_out():
    rows = YEAR.with_columns(pl.when(AGO < 2).then(pl.col("impressions") // 3).otherwise("impressions"))
    assert traffic_by_period(daily(rows)).latest.end == day(2)


def test_a_quiet_weekend_is_not_unfinished():
    quiet = pl.when(pl.col("date").dt.weekday() > 5).then(pl.col("impressions") // 4).otherwise("impressions")
    assert traffic_by_period(daily(YEAR.with_columns(quiet))).latest.end == day(0)


@pytest.mark.parametrize(
    ("last", "crosses"), [(date(2025, 11, 30), True), (date(2026, 6, 30), True), (date(2026, 4, 1), False)]
)
def test_across_a_change_in_googles_counting_only_clicks_are_compared(last, crosses):
    rows = YEAR.with_columns(**changed("road chain", AGO >= 0, position=pl.when(AGO < 60).then(30.0).otherwise(2.0)))
    plan = qw.plan(daily(clicked(rows).with_columns(date=pl.lit(last) - pl.duration(days="ago"))))
    fall = plan.views.declines.row(0, named=True)
    assert fall["keyword"] == "road chain"
    assert (fall["position_before"] is None, "Google changed" in fall["cause"]) == (crosses, crosses)
    assert any("rest on clicks alone" in check.finding for check in plan.checks) == crosses
    assert ("next period" in plan.accuracy.scores["test"]) != crosses


def test_pages_by_date_keep_their_history_and_give_their_present(tmp_path):
    rows = YEAR.with_columns(pl.when(AGO > 200).then(pl.col("page") + "-old").otherwise("page"))
    summed(rows, "date", "page").write_csv(tmp_path / "pages by day.csv")
    data = qw.read(tmp_path)
    assert (data.page_traffic["clicks"].sum(), data.page_traffic["start"].min()) == (YEAR["clicks"].sum(), day(399))
    assert (data.pages.height, data.pages["clicks"].sum()) == (40, YEAR.filter(AGO < 92)["clicks"].sum())
    assert data.totals.is_empty()
