from datetime import date

import numpy as np
import polars as pl
import pytest
from planning.shops import plan, rate, traffic, url

import queryworth as qw

MARCH, NEXT_MARCH = ({"start": date(year, 3, 1), "end": date(year, 3, 31)} for year in (2023, 2024))


@pytest.fixture(scope="module")
def earlier():
    return plan({"pages": 8}, traffic=traffic(**MARCH))


def later(factors, demand=1.0, seed=1, period=NEXT_MARCH):
    """The same site with some pages' positions multiplied."""
    factor = pl.col("url").replace_strict(factors, default=1.0)
    rows = traffic(**period).with_columns(
        position=(pl.col("position") * factor).clip(1), impressions=(pl.col("impressions") * demand).round()
    )
    return qw.Data(
        traffic=rows.with_columns(
            clicks=np.random.default_rng(seed).binomial(
                rows["impressions"].cast(int), rate(rows["position"].to_numpy())
            )
        )
    )


def test_a_rise_in_demand_is_not_taken_for_a_gain(earlier):
    review = qw.review(earlier, later({url("boots"): 1.0}, demand=1.5))
    assert review.trend == pytest.approx(1.5, rel=0.08)
    assert abs(review.gain_actual) < 0.3 * earlier.total.gain
    assert review.suggestions.filter(setting="chance_of_no_movement")["observed"].item() == 1


def test_the_true_movement_is_found_and_suggested(earlier):
    chosen = earlier.pages.filter("chosen")["page"]
    review = qw.review(earlier, later(dict.fromkeys(chosen, 0.5)))
    assert review.gain_forecast == pytest.approx(earlier.total.gain)
    assert review.gain_actual == pytest.approx(earlier.total.clicks_now, rel=0.2)
    suggested = review.suggestions.filter(setting="position_factor").row(0, named=True)
    assert suggested["observed"] == pytest.approx(0.5) and 0.5 < suggested["suggested"] < 0.7


def test_ranges_hold_about_as_often_as_they_should_when_the_assumptions_are_true(earlier):
    chosen, rng, held = earlier.pages.filter("chosen")["page"], np.random.default_rng(0), []
    for seed in range(25):
        factors = np.where(rng.random(8) < 0.2, 1, 0.8 * np.exp(0.6 * rng.normal(size=8))) ** 0.75
        held.append(qw.review(earlier, later(dict(zip(chosen, factors, strict=True)), seed=seed)).ranges_held)
    assert 0.72 <= np.mean(held) <= 0.9


def test_only_the_gain_that_is_due_is_expected(earlier):
    may = {"start": date(2023, 5, 1), "end": date(2023, 5, 31)}
    review = qw.review(earlier, later({url("boots"): 1.0}, period=may))
    assert review.gain_forecast == pytest.approx(earlier.months["gain"][1], rel=0.05)


def test_worked_pages_can_be_named(earlier, tmp_path):
    review = qw.review(earlier, later({url("maps"): 0.5}), worked=["/maps"])
    assert review.pages["page"].to_list() == [url("maps")]
    qw.write(review, tmp_path)
    assert qw.load(tmp_path).pages.equals(review.pages)
    with pytest.raises(qw.InputError, match="no page '/nowhere'"):
        qw.review(earlier, later({url("maps"): 0.5}), worked=["/nowhere"])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (traffic(seed=1, **MARCH), "no later than"),
        (traffic(**NEXT_MARCH), "the very clicks"),
        (traffic(**NEXT_MARCH).drop("clicks"), "needs clicks"),
        (traffic(**NEXT_MARCH).with_columns(keyword="used " + pl.col("keyword")), "same site"),
        (traffic(seed=1, start=date(2023, 4, 1), end=date(2023, 4, 28)), "due yet"),
    ],
)
def test_an_export_that_cannot_test_the_plan_is_refused(earlier, rows, cause):
    with pytest.raises(qw.InputError, match=cause):
        qw.review(earlier, qw.Data(traffic=rows))


def test_positions_are_not_compared_across_a_change_in_googles_counting():
    first, second = ({"start": date(year, 3, 1), "end": date(year, 3, 31)} for year in (2025, 2026))
    review = qw.review(plan({"pages": 8}, traffic=traffic(**first)), later({}, period=second))
    assert review.suggestions.is_empty()
    assert "Google's counting" in [check.name for check in review.checks]
