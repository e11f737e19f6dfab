"""`forecast` on simulated sites, whose truth is known."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import queryworth as qw
from queryworth.cli.app import run

END = date(2024, 12, 31)
SIZES = 400 / np.arange(1, 61)


def history(periods=8, shape=lambda ago: 1.0, drift=0.0, end=END, sizes=SIZES):
    """Periods of 28 days. `shape` is the factor on each keyword's clicks, so many days before the end."""
    rng, parts = np.random.default_rng(0), []
    levels = sizes * np.exp(rng.normal(0, drift, (periods, len(sizes))).cumsum(0))
    for at, level in enumerate(levels):
        ago = 28 * (periods - 1 - at)
        mean = level * shape(ago + 14)
        rows = {"keyword": [f"thing {n}" for n in range(len(sizes))], "clicks": rng.poisson(mean)}
        dates = {"start": end - timedelta(ago + 27), "end": end - timedelta(ago)}
        parts.append(pl.DataFrame(rows).with_columns(impressions=np.ceil(20 * mean) + 5, position=5.0, **dates))
    return pl.concat(parts)


def totals(days, clicks=lambda ago: 100):
    rows = [(END - timedelta(ago), clicks(ago), 20 * clicks(ago)) for ago in range(days)]
    return pl.DataFrame(rows, {"date": pl.Date, "clicks": pl.Float64, "impressions": pl.Float64}, orient="row")


def forecast(months=12, **tables):
    return qw.forecast(qw.Data(**tables), months)


def check(result, name):
    return next(check for check in result.checks if check.name == name)


def test_a_steady_site_stays_and_month_one_follows_the_data():
    site = forecast(totals=totals(200)).site
    assert site["clicks"].to_list() == pytest.approx([3044] * 12, rel=0.001)
    assert site.select("start", "end").row(0) == (date(2025, 1, 1), date(2025, 1, 30))
    assert site["clicks_high"].is_sorted() and site["clicks_low"].is_sorted(descending=True)


def test_a_trend_goes_on_and_fades():
    steps = forecast(totals=totals(300, lambda ago: 500 * 0.997**ago)).site["clicks"].diff().drop_nulls()
    assert (steps > 0).all() and steps[-1] < steps[0] / 3


def test_a_season_comes_again_but_a_launch_does_not():
    summer = forecast(totals=totals(480, lambda ago: 300 if (END - timedelta(ago)).month in (6, 7, 8) else 100))
    assert summer.site["clicks"][6] / summer.site["clicks"][2] == pytest.approx(3**0.8, rel=0.02)
    launch = forecast(totals=totals(420, lambda ago: 100 if ago < 330 else 0))
    assert launch.site["clicks"].max() < 1.5 * 3044


def test_keywords_follow_their_own_seasons_once_those_have_come_twice():
    def winter(ago):
        return np.where(np.arange(60) % 10 == 9, np.exp(np.cos(2 * np.pi * ago / 365)), 1)

    rows = forecast(traffic=history(28, winter)).keywords
    seasonal, plain = (rows.filter(keyword=name)["clicks"] for name in ("thing 9", "thing 3"))
    assert seasonal[11] > 2 * seasonal[5]
    assert plain[11] == pytest.approx(plain[5], rel=0.25)


def test_luck_regresses_and_no_clicks_is_not_never():
    columns = ["keyword", "clicks", "impressions", "position"]
    odd = pl.DataFrame([("lucky", 2, 2.0, 5.0), ("unlucky", 0, 60.0, 5.0)], columns, orient="row")
    rows = forecast(1, traffic=pl.concat([history(1).select(columns), odd])).keywords
    said = dict(rows.select("keyword", "clicks").rows())
    assert said["lucky"] < 1 and 0.3 < said["unlucky"] < 3
    assert said["thing 0"] == pytest.approx(rows["clicks_now"][0], rel=0.02)


def test_the_levels_add_up():
    rows = history().with_columns(url="https://a.example/" + pl.col("keyword").str.tail(1))
    result = forecast(traffic=rows, totals=totals(224))
    site = result.site
    for table, part in ((result.keywords, "from_keywords"), (result.pages, "from_pages")):
        assert table.group_by("month").agg(pl.sum("clicks")).sort("month")["clicks"].to_numpy() == pytest.approx(
            site[part]
        )
    for parts in (["from_keywords", "from_new_keywords", "from_hidden"], ["from_pages", "from_other_pages"]):
        assert site.select(parts).sum_horizontal().to_numpy() == pytest.approx(site["clicks"])
    assert site["from_hidden"][0] / site["clicks"][0] == pytest.approx(1 - SIZES.sum() / 2800, abs=0.02)


def test_hidden_queries_are_unknown_without_the_sites_own_figure():
    result = forecast(traffic=history(1))
    assert not result.whole_site and not result.site["from_hidden"].count()
    assert result.site["from_new_keywords"][0] > 0
    assert check(result, "Hidden queries").status == check(result, "Ranges").status == "review"


def test_totals_below_the_queries_are_not_the_site():
    result = forecast(traffic=history(), totals=totals(224, lambda ago: 10))
    assert (result.site["clicks"] >= result.site["from_keywords"]).all()
    assert check(result, "The daily totals and the site").status == "review"


@pytest.mark.parametrize("drift", [0.1, 0.5])
def test_ranges_are_learnt_and_the_backtest_says_how_they_held(drift):
    tested = qw.backtest(qw.Data(traffic=history(12, drift=drift).drop("position")))
    assert set(tested.scores["test"]) == {"site ahead", "keywords ahead"}
    assert 0.72 <= tested.scores.filter(test="keywords ahead")["coverage"][0] <= 0.95


def test_the_backtest_beats_carrying_noise_forward():
    tested = qw.backtest(qw.Data(traffic=history(sizes=np.full(200, 2.0))), quick=True)
    assert check(tested, "Backtest: keywords ahead").status == "pass"


def test_an_unknown_period_is_said_or_asked_for():
    rows = history(1).drop("start", "end")
    result = forecast(traffic=rows)
    assert result.unit == "export period" and check(result, "Period").remedies[0].option == "days"
    told = qw.forecast(qw.Data(traffic=rows), settings=qw.Settings(days=91))
    assert told.site["clicks"][0] == pytest.approx(rows["clicks"].sum() / 3, rel=0.01)
    with pytest.raises(qw.InputError, match="days=90"):
        forecast(traffic=rows, totals=totals(90))


def test_unfinished_days_are_left_out():
    result = forecast(totals=totals(100, lambda ago: 10 if ago < 2 else 100))
    assert result.site["start"][0] == END - timedelta(1)
    assert result.site["clicks"][0] == pytest.approx(3044, rel=0.001)


def test_an_old_address_gets_no_forecast():
    moved = pl.when(pl.col("keyword") == "thing 0", pl.col("end") == END).then(pl.lit("New")).otherwise("keyword")
    pages = forecast(1, page_traffic=history().with_columns(url="https://a.example/" + moved)).pages
    assert "https://a.example/thing 0" not in pages["url"]
    assert pages.filter(url="https://a.example/New")["clicks"][0] == pytest.approx(435, rel=0.4)


def test_impressions_from_before_a_break_are_not_used():
    rows, before = history(end=date(2025, 11, 30)), pl.col("start") < date(2025, 9, 12)
    inflated = rows.with_columns(impressions=pl.col("impressions") + 500 * before)
    assert forecast(traffic=rows).keywords["clicks"].to_numpy() == pytest.approx(
        forecast(traffic=inflated).keywords["clicks"].to_numpy(), rel=0.01
    )


@pytest.mark.parametrize("clicks", [0, 1])
def test_a_site_with_hardly_a_click(clicks, tmp_path):
    result = forecast(1, traffic={"keyword": ["socks"], "clicks": [clicks]})
    assert 0 <= result.keywords["clicks"][0] <= result.site["clicks"][0] <= clicks
    assert qw.write(result, tmp_path)


def test_bad_input():
    with pytest.raises(qw.InputError, match="no clicks"):
        forecast(keywords={"keyword": ["socks"], "volume": [10]})
    with pytest.raises(qw.InputError, match="months"):
        forecast(0, totals=totals(30))


def test_the_command_writes_a_report_that_loads_again(tmp_path, capsys, page):
    history().write_csv(tmp_path / "queries.csv")
    assert run(["forecast", str(tmp_path / "queries.csv"), "--months", "3", "--out", str(tmp_path / "out")]) == 0
    assert "With nothing done" in capsys.readouterr().out
    assert_frame_equal(qw.load(tmp_path / "out").site, forecast(3, traffic=history()).site)
    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert (page.locator("figure img").count(), page.locator("table").count()) == (1, 2)
