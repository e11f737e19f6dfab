import numpy as np
import polars as pl
import pytest
from clicks.click_sites import forecast_to_truth, simulate, true_log_odds
from hypothesis import given, settings, strategies as st
from scipy.special import expit

import queryworth as qw
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.generic import generic_rate
from queryworth.report.saved import Output

POSITIONS = np.array([1, 2, 3, 5, 10, 20, 30])
COLUMNS = ["keyword", "clicks", "impressions", "position"]


@pytest.fixture(scope="module")
def site():
    return simulate(9000, spread=0.5, wording=0.3, typical_impressions=100)


@pytest.fixture(scope="module")
def curve(site):
    return qw.fit_click_curve(qw.Data(traffic=site[:3000]))


def test_the_true_curve_is_recovered_within_its_errors():
    curve = qw.fit_click_curve(qw.Data(traffic=simulate(3000)))
    assert curve.basis == "fitted"
    assert np.all(np.abs(curve.log_odds(POSITIONS) - true_log_odds(POSITIONS)) < 3 * curve.log_odds_error(POSITIONS))
    assert np.all(curve.log_odds_error(POSITIONS) < 0.2)
    assert curve.others.spread == pytest.approx(0.7, abs=0.05)


def test_unseen_keywords_get_right_totals_ranges_and_wording(site, curve):
    unseen = site[3000:]
    assert forecast_to_truth(curve, unseen) == pytest.approx(1, abs=0.1)
    busy = curve.predict(unseen.rename({"clicks": "actual"})).filter(pl.col("clicks") >= 10)
    assert 0.76 < busy.select(pl.col("actual").is_between("clicks_low", "clicks_high").mean()).item() < 0.86
    assert np.corrcoef(curve.effects(unseen["keyword"])[0], unseen["effect"])[0, 1] > 0.6


def test_a_seen_keyword_keeps_its_own_shrunk_effect(site, curve):
    large, tiny = site[:3000].filter(pl.col("clicks") > 100), site[:3000].filter(pl.col("impressions") <= 3)
    effect, spread = curve.effects(large["keyword"].str.to_uppercase())
    rate = expit(curve.log_odds(large["position"].to_numpy()) + effect)
    assert rate == pytest.approx(large["true_rate"].to_numpy(), rel=0.35)
    unseen_spread = curve.effects(pl.Series(["never seen"]))[1][0]
    assert spread.max() < 0.3 < unseen_spread
    assert np.abs(curve.effects(tiny["keyword"])[0]).max() < 2


def test_rates_fall_with_position_for_every_keyword_and_size(site, curve):
    assert curve.log_odds(np.ones((2, 3))).shape == curve.log_odds_error(np.ones((2, 3))).shape == (2, 3)
    for keyword, impressions in [(site["keyword"][0], 100), ("unseen", 1), ("unseen", 1e7)]:
        rows = pl.DataFrame({"keyword": keyword, "position": np.geomspace(1, 150, 60), "impressions": impressions})
        assert np.all(np.diff(curve.predict(rows)["click_rate"]) <= 0)


def test_with_no_traffic_the_curve_is_the_generic_one():
    curve = qw.fit_click_curve(qw.Data())
    rows = pl.DataFrame({"keyword": "any", "position": POSITIONS, "impressions": 100})
    assert (curve.basis, curve.checks[0].status, curve.observed.height) == ("assumed", "review", 0)
    assert curve.predict(rows)["click_rate"].to_numpy() == pytest.approx(generic_rate(POSITIONS), rel=1e-4)


def test_thin_traffic_moves_the_curve_little_by_little():
    rows = pl.DataFrame({"keyword": [f"word {n}" for n in range(400)], "clicks": 1, "impressions": 100, "position": 3})
    curves = [qw.fit_click_curve(qw.Data(traffic=rows[:size])) for size in (0, 1, 5, 25, 400)]
    assert [curve.basis for curve in curves] == ["assumed"] * 4 + ["fitted"]
    assert np.all(np.diff([curve.rate(3) for curve in curves]) < 0)
    assert np.all(np.diff([curve.log_odds_error(3) for curve in curves]) < 0)
    assert curves[-1].rate(3) == pytest.approx(0.01, rel=0.1)


def test_days_pages_and_order_do_not_change_the_fit():
    site = simulate(300).select(COLUMNS).with_columns(pl.col("clicks", "impressions") * 2)
    halves = [site.with_columns(pl.col("clicks", "impressions") / 2, url=pl.lit(url)) for url in ("/a", "/b")]
    whole, split = (qw.fit_click_curve(qw.Data(traffic=rows)) for rows in (site, pl.concat(halves).reverse()))
    assert split.predict(site)["clicks"].to_numpy() == pytest.approx(whole.predict(site)["clicks"].to_numpy(), rel=1e-3)


def test_a_second_page_far_down_does_not_drag_a_keywords_position():
    rows = {
        "keyword": ["lamp"] * 2,
        "url": ["/a", "/b"],
        "clicks": [150, 3],
        "impressions": [1000] * 2,
        "position": [2, 40],
    }
    assert qw.fit_click_curve(qw.Data(traffic=rows)).observed["position"].item() < 4


def test_what_is_unknown_stays_unknown(curve):
    rows = {"keyword": ["A  b", None, "c", "d"], "position": [None, 2, 2, 2], "impressions": [9, 9, None, 0]}
    forecast = curve.predict(rows)
    assert forecast["keyword"].to_list() == rows["keyword"]
    assert forecast["click_rate"].is_null().to_list() == [True, False, False, False]
    for name in ("clicks", "clicks_low", "clicks_high"):
        assert forecast[name].is_null().to_list() == [True, False, True, False]
        assert forecast[name][3] == 0
    assert curve.predict(forecast.clear()).schema == forecast.schema


def test_incomplete_rows_are_counted():
    rows = {
        "keyword": list("abcd"),
        "clicks": [1, None, 1, 0],
        "impressions": [9, 9, 9, 0],
        "position": [2, 2, None, None],
    }
    assert "left out 2 traffic rows" in qw.fit_click_curve(qw.Data(traffic=rows)).checks[-1].finding


def test_the_papers_equation_is_least_squares():
    position = np.arange(1, 31)
    share = 0.3 - 0.008 * position + 0.1 * (position <= 10)
    rows = pl.DataFrame(
        {"keyword": position.astype(str), "clicks": 1000 * share, "impressions": 1000, "position": position}
    )
    curve = qw.fit_click_curve(qw.Data(traffic=rows), method="paper")
    assert curve.predict(rows)["click_rate"].to_numpy() == pytest.approx(share, rel=1e-4)


def test_a_curve_survives_saving_and_shows_itself(site, curve, tmp_path):
    output = Output("curve", 1, ClickCurve, lambda _: {})
    (tmp_path / "curve.json").write_bytes(output.encode(curve))
    assert output.decode(tmp_path / "curve.json").predict(site[2990:3010]).equals(curve.predict(site[2990:3010]))
    assert "fitted" in repr(curve)


def test_bad_input_is_refused_by_name(curve):
    row = {"keyword": ["a"], "clicks": [1], "impressions": [5], "position": [2]}
    for attempt, message in [
        (lambda: qw.fit_click_curve(pl.DataFrame(row)), "qw.Data"),
        (lambda: qw.fit_click_curve(qw.Data(), method="best"), "'best'"),
        (lambda: qw.fit_click_curve(qw.Data(traffic=row), method="paper"), "at least 4 keywords"),
        (lambda: qw.fit_click_curve(qw.Data(traffic=row | {"clicks": [-1]})), "'clicks'.*row 1"),
        (lambda: curve.predict({"keyword": ["a"], "position": [1]}), "'impressions'"),
        (lambda: curve.predict(row | {"impressions": [np.inf]}), "'impressions'.*row 1"),
        (lambda: curve.predict(row | {"position": ["top"]}), "'position'.*row 1"),
    ]:
        with pytest.raises(qw.InputError, match=message):
            attempt()


COUNT = st.sampled_from([0, 0.5, 1, 2, 50, 1e9])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(COUNT, COUNT, st.sampled_from([1, 3.5, 40, 300])), max_size=4),
    st.sampled_from([1, 25]),
    st.booleans(),
)
def test_any_traffic_gives_finite_falling_forecasts(rows, copies, cut):
    named = [(f"word {number}", *row) for number, row in enumerate(rows * copies)]
    traffic = pl.DataFrame(named, schema=dict.fromkeys(COLUMNS, pl.Float64) | {"keyword": pl.String}, orient="row")
    curve = qw.fit_click_curve(qw.Data(traffic=traffic), top_rows_only=cut)
    forecast = curve.predict({"keyword": ["word 0", "new"], "position": [2, 2], "impressions": [100, 100]})
    assert forecast["click_rate"].is_between(0, 1).sum() == 2
    assert (forecast["clicks_low"] <= forecast["clicks_high"]).all()
    assert np.all(np.diff(curve.log_odds(POSITIONS)) < 0)


def test_what_two_words_mean_only_together_is_learned():
    well = {("free", "trial"): True, ("free", "pdf"): False, ("paid", "trial"): False, ("paid", "pdf"): True}
    rows = [(f"{a} {b} {n}", 150 if good else 30, 1000, 3.0) for (a, b), good in well.items() for n in range(30)]
    traffic = pl.DataFrame(rows, ["keyword", "clicks", "impressions", "position"], orient="row")
    asked = {"keyword": [f"{a} {b} today" for a, b in well], "position": [3] * 4, "impressions": [1000] * 4}
    rates = qw.fit_click_curve(qw.Data(traffic=traffic)).predict(asked)["click_rate"].to_numpy()
    assert rates[[0, 3]].min() > 3 * rates[[1, 2]].max()
