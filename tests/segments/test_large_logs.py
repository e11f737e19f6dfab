"""What lets a large log be counted quickly changes no count. Spark itself is in tests/spark."""

import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st
from polars.testing import assert_frame_equal

import queryworth as qw
from queryworth.cli.app import run
from queryworth.demo.log import simulate_log
from queryworth.segments import counting
from queryworth.segments.log import database, files
from queryworth.segments.log.repeats import are_serial, recurring
from queryworth.segments.log.summing import summed_cells

ID = pl.col("search_id")


@pytest.fixture(scope="module")
def searches():
    return simulate_log(6000, 40, seed=1).searches.with_columns(pl.col("user") % 1500)


@given(st.lists(st.lists(st.integers(-20, 20), max_size=4).map(sorted), max_size=4))
def test_ids_that_repeat_are_never_taken_for_serial(batches):
    ids = [each for batch in batches for each in batch]
    assert not are_serial(np.array(batch, np.int64) for batch in batches) or len(set(ids)) == len(ids)


def test_a_counters_ids_are_serial_in_any_order_of_files():
    assert are_serial([np.array([7, 9, 1, 2]), np.array([], np.int64), np.array([4, 6])])


def test_hashes_that_recur_are_found_across_batches(tmp_path):
    hashes = np.random.default_rng(0).integers(0, 2**64, 5000, np.uint64)
    hashes[:3] = 0, 2**63, 2**64 - 1
    batches = [hashes[:3000], hashes[3000:], hashes[:10], hashes[:5]]
    assert sorted(recurring(batches, tmp_path / "a", 10)) == sorted(hashes[:10])
    assert recurring(batches, tmp_path / "b", 9) is None


def test_hashes_that_are_alike_only_in_half_do_not_recur(tmp_path):
    hashes = np.array([7, 7 + 2**40, 7 + 2**41, 7 + 2**40], np.uint64)
    assert recurring([hashes], tmp_path / "a", 10, threads=2).tolist() == [7 + 2**40]


@pytest.mark.parametrize("ids", [ID, ID.hash(), pl.format("id-{}", ID)], ids=["serial", "scattered", "text"])
@pytest.mark.parametrize("most_recurring", [10, 1000])
def test_repeats_change_no_count(ids, most_recurring, searches, monkeypatch):
    monkeypatch.setattr(database, "BATCH_ROWS", 2500)
    monkeypatch.setattr(database, "MOST_RECURRING", most_recurring)
    rows = searches.with_columns(search_id=pl.when(ID % 11 > 0).then(ids))
    repeated = pl.concat([rows, rows.drop_nulls().gather_every(50)])
    for one_per in (None, "user"):
        counts = qw.count_searches(repeated, one_per=one_per)
        assert_frame_equal(counts.cells, qw.count_searches(searches.drop(ID), one_per=one_per).cells)
        assert counts.set_aside == {"repeats of a search": repeated.height - rows.height}


def test_spaces_around_an_id_do_not_count_and_a_blank_one_is_unknown():
    ids = ["a", " a", "a ", "", "", " ", " "]
    counts = qw.count_searches(pl.DataFrame({"keyword": "tea", "organic_clicks": 1, "search_id": ids}))
    assert (counts.cells["searches"].item(), counts.set_aside) == (5, {"repeats of a search": 2})


def test_the_search_kept_depends_on_no_order_or_format(searches, tmp_path):
    rows = searches.drop(ID).with_columns(pl.col("sponsored_shown") * 4)
    rows.reverse().write_csv(tmp_path / "log.csv")
    assert_frame_equal(*(qw.count_searches(log, one_per="user").cells for log in (rows, tmp_path / "log.csv")))


def test_a_flag_as_text_orders_a_users_searches_as_a_typed_one_does(searches, tmp_path):
    rows = searches.select("keyword", "user", organic_clicks=1, weekend=ID % 2 == 0, hour=ID % 13)
    rows.write_csv(tmp_path / "log.csv")
    typed, text = (
        qw.count_searches(log, one_per="user", search_covariates=["hour"]) for log in (rows, tmp_path / "log.csv")
    )
    assert_frame_equal(typed.cells, text.cells)


def test_a_damaged_line_met_while_looking_for_repeats_is_named(searches, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SMALL_BYTES", 1000)
    (path := tmp_path / "log.csv").write_text(searches.write_csv() + "a,1\n" + searches.write_csv(include_header=False))
    with pytest.raises(qw.InputError, match=r"log\.csv has 1 bad row.*\(row 6002\)"):
        qw.count_searches(path)


def test_too_many_cells_are_refused(searches, monkeypatch):
    monkeypatch.setattr(counting, "MOST_CELLS", 50)
    with pytest.raises(qw.InputError, match="more than 50 different"):
        qw.count_searches(searches)


@pytest.mark.parametrize(("url", "message"), [("local[1]", "pip install 'queryworth[spark]'"), ("cluster", "sc://")])
def test_the_command_says_what_spark_needs(url, message, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    assert run(["segments", "log.parquet", "--spark", url, "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("covariates", [1, 25])
def test_cells_are_summed_as_polars_sums_them(covariates):
    rng = np.random.default_rng(0)
    columns = {"keyword": rng.choice(["é", "z", "a b", "茶"], 300), "weekend": rng.random(300) < 0.3}
    columns |= {f"covariate {number}": rng.integers(-4, 4, 300) / 2 for number in range(covariates)}
    cells = pl.concat([pl.DataFrame(columns)] * 2).with_columns(kept=rng.integers(1, 9, 600))
    cells = cells.cast({"keyword": pl.Enum(["a b", "unseen", "z", "é", "茶"])})
    assert_frame_equal(
        summed_cells(cells, [*columns]), cells.group_by(*columns).agg(searches=pl.sum("kept")).sort(*columns)
    )
