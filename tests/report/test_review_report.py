from dataclasses import replace

import polars as pl
import pytest
from planning.shops import plan, traffic, url
from planning.test_review import MARCH, later

import queryworth as qw
from queryworth.report.review_files import verdict


@pytest.fixture(scope="module")
def review():
    return qw.review(plan({"pages": 4}, traffic=traffic(**MARCH)), later({url("boots"): 0.5}))


def test_pages_above_their_range_are_told_from_those_below_and_every_page_is_counted(review):
    pages = review.pages.with_columns(
        gain_low=0.0, gain_high=10.0, gain_actual=pl.Series([30.0, 20, -5, 1]), held=pl.Series([False] * 3 + [None])
    )
    assert verdict(replace(review, pages=pages, gain_actual_low=1.0, gain_actual_high=60.0))[-1] == (
        "Of the 4 pages worked on, 2 ended above and 1 ended below the likely range, which should hold 80%. "
        "For the other 1, no gain was due yet or a figure is unknown."
    )


def test_a_zip_is_named_once(review, tmp_path):
    after = replace(review.after, files=("May.zip/Queries.csv", "May.zip/Pages.csv"))
    qw.write(replace(review, after=after), tmp_path)
    assert "with May.zip (2024-03-01 to 2024-03-31)." in (tmp_path / "report.html").read_text("utf-8")
