"""Each way in which traffic misleads, on simulated sites with a known truth."""

import numpy as np
import polars as pl
import pytest
from clicks.click_sites import forecast_to_truth, simulate, true_log_odds
from scipy.special import expit

import queryworth as qw
from queryworth.clicks.generic import opened_share
from queryworth.data.tables import Source

POSITIONS = np.array([1, 2, 3, 5, 10, 20])


@pytest.mark.parametrize(
    ("keywords", "impressions", "order"),
    [(20_000, 40, ["clicks", "impressions"]), (5_000, 10, ["clicks", "impressions"]), (5_000, 10, ["clicks"])],
)
def test_an_export_cut_to_its_top_rows_is_corrected(keywords, impressions, order):
    cut = (
        simulate(keywords, typical_impressions=impressions).sort(order, descending=True, maintain_order=True).head(1000)
    )
    others = simulate(10_000, seed=1, typical_impressions=impressions)
    assert forecast_to_truth(qw.fit_click_curve(qw.Data(traffic=cut)), others) > 1.5
    corrected = qw.fit_click_curve(qw.Data(traffic=cut), top_rows_only=True)
    assert forecast_to_truth(corrected, others) == pytest.approx(1, abs=0.15)


def test_the_sources_say_whether_the_traffic_was_cut():
    traffic = simulate(600).top_k(100, by=["clicks", "impressions"])

    def curve(table, **options):
        source = Source("export.csv", "any", tables=(table,), top_rows_only=True)
        return qw.fit_click_curve(qw.Data(traffic=traffic, sources=(source,)), **options)

    assert "Cut export" in [check.name for check in curve("traffic").checks]
    assert curve("traffic").rate(20) < curve("pages").rate(20) == curve("traffic", top_rows_only=False).rate(20)


def test_a_comparison_is_corrected_on_the_period_that_it_was_cut_on():
    now = simulate(2000).top_k(300, by=["clicks", "impressions"]).with_columns(period=pl.lit("now"))
    before = now.with_columns(period=pl.lit("before"), clicks=pl.col("clicks") // 2)
    both, one = (
        qw.fit_click_curve(qw.Data(traffic=rows), top_rows_only=True) for rows in (pl.concat([before, now]), now)
    )
    assert both.log_odds(POSITIONS) == pytest.approx(one.log_odds(POSITIONS))


def test_marked_brand_searches_leave_the_curve_exactly_alone():
    site = simulate(1500, brand_share=0.2)
    unseen = pl.DataFrame({"keyword": ["zenith login", "other thing"], "brand": [True, False]})
    curve = qw.fit_click_curve(qw.Data(traffic=site, keywords=pl.concat([site.select(unseen.columns), unseen])))
    without = qw.fit_click_curve(qw.Data(traffic=site.filter(~pl.col("brand"))))
    assert curve.log_odds(POSITIONS) == pytest.approx(without.log_odds(POSITIONS))
    assert curve.observed.equals(without.observed)
    assert curve.effects(unseen["keyword"])[0] == pytest.approx([2, 0], abs=0.35)


def test_unmarked_brand_searches_hardly_lift_the_rest_and_are_pointed_out():
    sites, others = [simulate(2000, seed, brand_share=0.2) for seed in range(6)], simulate(4000, seed=1, deepest=2.5)
    top = sites[0].filter(pl.col("position") <= 2.5)
    assert top["clicks"].sum() / top["impressions"].sum() > 2.5 * others["true_rate"].mean()
    curve, *_ = curves = [qw.fit_click_curve(qw.Data(traffic=site)) for site in sites]
    # One site's figure is anywhere from 1.05 to 1.3.
    assert np.mean([forecast_to_truth(each, others) for each in curves]) == pytest.approx(1, abs=0.2)
    (check,) = (check for check in curve.checks if check.name == "Brand clicks")
    assert check.status == "review"
    assert "zenith" in check.finding


def test_impressions_beyond_page_one_are_not_taken_for_searches():
    # The few who open a later page click as readily as those at the foot of the first.
    random, site = np.random.default_rng(0), simulate(4000, typical_impressions=500)
    position, searches = site["position"].to_numpy(), site["impressions"].cast(int).to_numpy()
    rate = expit(true_log_odds(np.where(position > 10, 7, position)) + site["effect"].to_numpy())
    impressions = random.binomial(searches, opened_share(position))
    traffic = site.with_columns(impressions=impressions, clicks=random.binomial(impressions, rate))
    curve = qw.fit_click_curve(qw.Data(traffic=traffic))
    deep = position > 15
    per_impression = searches[deep] @ curve.rate(position[deep]) / traffic["clicks"].filter(deep).sum()
    per_search = (
        searches[deep] @ (curve.rate(position) * opened_share(position))[deep] / traffic["clicks"].filter(deep).sum()
    )
    assert per_impression > 8
    assert per_search == pytest.approx(1, abs=0.25)
    grid = np.linspace(1, 100, 400)
    assert np.all(np.diff(curve.rate(grid) * opened_share(grid)) < 0)


def test_impressions_that_nobody_clicks_gain_nothing_and_teach_nothing():
    site = simulate(1000).select("keyword", "clicks", "impressions", "position")
    phantom = pl.DataFrame({"keyword": "far famed college", "clicks": 1, "impressions": 2.1e6, "position": 4.4})
    curve = qw.fit_click_curve(qw.Data(traffic=pl.concat([site, phantom])))
    assert curve.predict(phantom.with_columns(position=1))["clicks"].item() < 15
    assert curve.log_odds(POSITIONS) == pytest.approx(
        qw.fit_click_curve(qw.Data(traffic=site)).log_odds(POSITIONS), abs=0.1
    )
    assert any("far famed college" in check.finding for check in curve.checks)
    assert curve.observed["impressions"].sum() == site["impressions"].sum()
