"""A plan recovers the gain of a simulated site, whose worth of links and whose click curve are known."""

import numpy as np
import polars as pl
import pytest
from planning.shops import MARCH, rate
from simulated_ranks import SITE, site_rows

import queryworth as qw

PER_POINT, IMPRESSIONS = 0.03, 2000
A_MONTH = 365.25 / 12 / 31


@pytest.fixture(scope="module")
def rankings():
    return site_rows(2000, title=0, links=PER_POINT).filter(pl.col("position") <= 100)


@pytest.mark.parametrize("points", [4, 10])
def test_links_gain_what_they_are_truly_worth(rankings, points):
    shown = rankings.select("keyword", "url", "position", impressions=IMPRESSIONS, **MARCH)
    clicks = np.random.default_rng(0).binomial(IMPRESSIONS, rate(shown["position"].to_numpy()))
    data = qw.Data(
        rankings=rankings.drop("title"),
        keywords=rankings.select("keyword", "difficulty"),
        traffic=shown.with_columns(clicks=clicks),
    )
    plan = qw.plan(data, SITE, qw.Settings(added_page_authority=points, fitted_effect_spread=0))

    # From position 2, so that no page is stopped by the top.
    rows = plan.keywords.filter(pl.col("position_now").is_between(2, 10))
    position = rows["position_now"].to_numpy()
    truth = IMPRESSIONS * A_MONTH * (rate(position / np.exp(PER_POINT * points)) - rate(position)).sum()
    assert rows.height > 300
    assert rows["gain"].sum() == pytest.approx(truth, rel=0.15)
