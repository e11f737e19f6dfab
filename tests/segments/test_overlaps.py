"""Files without search ids count a search once, and different searches are never taken for repeats."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import queryworth as qw
from queryworth.demo.log import simulate_log
from queryworth.segments.log.overlaps import REPEATED
from queryworth.segments.log.parameters import Overlapping

TIME = pl.col("time")
SHAPES = {
    "times and users": [TIME, "user"],
    "minutes": [TIME.dt.strftime("%d.%m.%Y %H:%M")],
    "unix times": [TIME.dt.epoch("ms")],
    "days": [TIME.dt.date()],
    "no time": [],
}


@pytest.fixture(scope="module")
def searches():
    return simulate_log(4400, 120, seed=2).searches.sort("time")


@pytest.fixture(params=SHAPES)
def log(request, searches):
    return searches.select("keyword", "organic_clicks", "sponsored_clicks", *SHAPES[request.param])


@pytest.fixture
def count(tmp_path):
    def count(*parts, **options):
        for number, part in enumerate(parts):
            part.write_csv(tmp_path / f"export-{number}.csv")
        return qw.count_searches([tmp_path / f"export-{number}.csv" for number in range(len(parts))], **options)

    return count


def test_newer_exports_that_contain_older_ones_count_each_search_once(log, count):
    whole = count(log).cells
    for parts, repeats in (((log[:4395], log.reverse()), 4395), ((log[:3000], log[:4000], log), 7000)):
        counts = count(*parts)
        assert_frame_equal(counts.cells, whole)
        assert counts.set_aside == {REPEATED: repeats}
    (check,) = (check for check in counts.checks if check.name == "overlapping files")
    assert check.status == "review" and "export-1.csv and export-2.csv" in check.finding
    assert count(log[:4395], log, overlaps="keep").cells["searches"].sum() == 8795


@pytest.mark.parametrize("shape", list(SHAPES)[:-1])
def test_exports_of_periods_that_overlap(shape, searches, count):
    log = searches.select("keyword", "organic_clicks", *SHAPES[shape])
    assert count(log[:3000], log[1000:]).cells["searches"].sum() == 4400


def test_different_searches_are_all_counted(log, count):
    shards = [log.gather_every(8, offset) for offset in range(8)]
    for parts in (shards, [log[:2200], log[2200:]], [log[:100], log[100:]]):
        assert count(*parts).cells["searches"].sum() == 4400


def test_a_sample_of_a_large_log_is_enough_whatever_its_format(searches, tmp_path, monkeypatch):
    monkeypatch.setattr(Overlapping, "SAMPLED_BYTES", 10_000)
    log = searches.drop("search_id").with_columns(pl.col("user") % 900)
    log[:4000].write_parquet(tmp_path / "old.parquet")
    log.write_csv(tmp_path / "new.csv")
    for options in ({}, {"one_per": "user"}):
        assert_frame_equal(qw.count_searches(tmp_path, **options).cells, qw.count_searches(log, **options).cells)


def test_a_few_clicks_that_came_late_do_not_hide_an_overlap(searches, count):
    log = searches.select("keyword", "organic_clicks", "time")
    old = pl.concat([log[:3990], log[3990:4000].with_columns(organic_clicks=pl.col("organic_clicks") + 1)])
    assert count(old, log).set_aside == {REPEATED: 3990}


def test_aggregated_files_that_overlap_are_refused(searches, count):
    by_day = (
        rows.group_by("keyword", "organic_clicks", day=TIME.dt.date()).len("searches")
        for rows in (searches[:3000], searches)
    )
    with pytest.raises(qw.InputError, match=r"export-0\.csv and export-1\.csv.*aggregated.*overlaps='keep'"):
        count(*by_day)
