from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from simulated_ranks import as_data, results_pages, site_rows

import queryworth as qw
from queryworth.cli.app import run
from queryworth.clicks.generic import generic_rate
from queryworth.evaluation import backtest as testing
from queryworth.evaluation.result import OURS
from queryworth.evaluation.scores import Attempt, Trial, scores, verdicts


def traffic(keywords=300, share=0.3, spread=0.6):
    """Two periods in which keywords keep their own appeal, at `share` of the generic curve's rate."""
    rng = np.random.default_rng(0)
    appeal, parts = np.exp(rng.normal(0, spread, keywords)), []
    for period in ("2026-02", "2026-01"):
        position, shown = rng.uniform(1, 15, keywords), rng.integers(500, 5000, keywords)
        clicks = rng.binomial(shown, np.minimum(share * appeal * generic_rate(position), 0.9))
        rows = {"keyword": [f"topic {n}" for n in range(keywords)], "position": position, "impressions": shown}
        parts.append(pl.DataFrame(rows).with_columns(clicks=clicks, period=pl.lit(period)))
    return pl.concat(parts)


def ours(result, test):
    return result.scores.filter(test=test, forecast=OURS).row(0, named=True)


@pytest.fixture(scope="module")
def result():
    rows = site_rows(270).filter(pl.col("position") <= 100).with_columns(previous_position="position")
    return qw.backtest(as_data(rows, results=results_pages(27), traffic=traffic()))


def test_every_model_is_set_beside_its_baselines(result):
    forecasts = dict(result.scores.group_by("test").agg("forecast").iter_rows())
    models = {"queryworth", "the paper's model"}
    assert {test: set(names) - models for test, names in forecasts.items()} == {
        "new pages": {"the base rate"},
        "tracked pages": {"the base rate", "no change"},
        "among rivals": {"the base rate"},
        "new keywords": {"the generic curve"},
        "next period": {"the generic curve", "no change"},
        "keywords ahead": {"the last month carried forward"},
    }
    assert "queryworth" in forecasts.pop("keywords ahead")
    assert all(models <= set(names) for names in forecasts.values())
    assert result.scores.filter(test="tracked pages", forecast="no change")["error"].item() == 0


def test_real_skill_passes_with_ranges_that_hold(result):
    for test in ("new pages", "among rivals", "new keywords", "next period"):
        assert ours(result, test)["skill_low"] > 0
        assert 0.7 < ours(result, test)["coverage"] < 0.97
    assert [check.status for check in result.checks if "ranges" not in check.name] == ["pass"] * 4
    assert ours(result, "among rivals")["rows"] == 270


def test_pure_noise_is_not_reported_as_skill():
    rows = site_rows(150, title=0, links=0, difficulty=0).filter(pl.col("position") <= 100)
    (check,) = qw.backtest(as_data(rows)).checks
    assert check.status == "review"
    assert "beat the base rate" in check.finding
    assert "do not" in check.finding


def test_a_model_that_is_clearly_worse_fails_and_narrow_ranges_are_named():
    base = np.linspace(1, 2, 100)
    attempts = {OURS: Attempt(1.5 * base, base, np.arange(100) % 2.0), "the base rate": Attempt(base, base)}
    trial = Trial("test", "forecasts", "the base rate", "Do this.", pl.Series(range(100)), base, attempts)
    worse, narrow = verdicts(trial, scores(trial))
    assert (worse.status, worse.advice) == ("fail", "Do this.")
    assert "do not beat the base rate, with 50% more error" in worse.finding
    assert "held 50%" in narrow.finding


def test_brand_keywords_and_one_freak_row_do_not_decide_the_click_score():
    rows = traffic().filter(period="2026-02").drop("period")
    freak = pl.DataFrame(
        {"keyword": ["freak", "acme"], "position": 2.0, "impressions": 2_000_000, "clicks": [1, 1_500_000]}
    )
    data = qw.Data(
        traffic=pl.concat([rows, freak], how="diagonal_relaxed"), keywords={"keyword": ["acme"], "brand": [True]}
    )
    plain, odd = (ours(qw.backtest(some), "new keywords") for some in (qw.Data(traffic=rows), data))
    assert odd["rows"] == plain["rows"] + 1
    assert odd["skill"] == pytest.approx(plain["skill"], abs=0.05)


def test_the_quick_test_is_bounded(monkeypatch):
    monkeypatch.setattr(testing, "_QUICK", (60, 150, 90))
    rows = site_rows(200).filter(pl.col("position") <= 100)
    quick = qw.backtest(as_data(rows, results=results_pages(40), traffic=traffic()), quick=True)
    assert [ours(quick, test)["rows"] for test in ("new pages", "among rivals", "new keywords")] == [20, 50, 30]


def test_too_little_data_is_refused_but_not_in_a_quick_test():
    data = as_data(site_rows(12), traffic=traffic(10))
    with pytest.raises(qw.InputError, match="too little"):
        qw.backtest(data)
    quick = qw.backtest(data, quick=True)
    assert quick.scores.is_empty()
    assert [check.status for check in quick.checks] == ["review"]


def test_the_report_shows_every_test_and_the_result_loads_again(result, tmp_path, page):
    qw.write(result, tmp_path)
    assert_frame_equal(qw.load(tmp_path).scores, result.scores)
    assert qw.load(tmp_path).checks == result.checks
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("table").count() == 6
    assert page.locator("figure img").count() == 4


def test_the_command(tmp_path, capsys):
    traffic().filter(period="2026-02").drop("period").write_csv(tmp_path / "queries.csv")
    assert run(["backtest", str(tmp_path / "queries.csv"), "--brand", "topic 7", "--out", str(tmp_path / "out")]) == 0
    assert "beat the generic curve" in capsys.readouterr().out
    assert pl.read_csv(tmp_path / "out" / "scores.csv")["rows"][0] == 299


def test_the_summary_adds_up_the_verdicts(result):
    assert result.summary.startswith("The forecasts clearly beat a simple baseline in all 4 tests.")
    assert result.summary.endswith("Later clicks went untested.")
    checks = [
        qw.Check(f"Backtest: {test}", status, "")
        for test, status in {"new pages": "fail", "next period": "pass"}.items()
    ]
    assert replace(result, checks=tuple(checks), untested={}).summary == (
        "The forecasts clearly beat a simple baseline in 1 of the 2 tests. "
        "They did clearly worse than the baseline for the ranks of new pages."
    )


def test_the_report_says_when_and_why_ranks_went_untested(tmp_path):
    traffic(60).filter(period="2026-02").write_csv(tmp_path / "queries.csv")
    clicks = qw.read(tmp_path / "queries.csv")
    qw.write(qw.backtest(clicks, quick=True), tmp_path / "out")
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "Ranks and later clicks went untested." in report and "no rankings or results pages" in report
    assert "Made from queries.csv<" in report
    few = {"site": "a.example", "keyword": ["x", "y"], "position": [3, 9], "url": "https://a.example/"}
    assert (
        "2 rankings on 1 known page"
        in qw.backtest(clicks.replace(rankings=pl.DataFrame(few)), quick=True).untested["ranks"]
    )
