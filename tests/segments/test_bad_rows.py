"""A log's bad rows are all counted and named, and there are two ways past them."""

import gzip
import json

import polars as pl
import pytest

import queryworth as qw
from queryworth.cli.app import run
from queryworth.segments.log import files

HEADER = "keyword,organic_clicks,sponsored_clicks,time"
GOOD = "tea,1,0,2026-02-14 10:00"
# By the row's number in a spreadsheet.
ODD = {3: "", 4: '"two\n\nlines",0,1,2026-02-16', 6: "tea,1,0,", 7: "", 8: "tea,-1,0,", 9: "tea, hot,1,0,2026-02-14"}
ODD |= {11: "tea,1,0,soon", 12: HEADER, 13: ",1,0,"} | dict.fromkeys(range(20, 26), "mug,0,0,")
TEXT = "\n".join([HEADER, *(ODD.get(row, GOOD) for row in range(2, 31))]) + "\n"


@pytest.fixture(params=["small", "large", "large with CRLF", "large in gzip"])
def log(request, tmp_path, monkeypatch):
    if request.param != "small":
        monkeypatch.setattr(files, "SMALL_BYTES", 200)
    content = (TEXT.replace("\n", "\r\n") if "CRLF" in request.param else TEXT).encode()
    (path := tmp_path / "log.csv").write_bytes(gzip.compress(content) if "gzip" in request.param else content)
    return path


def refusal(log, **options):
    with pytest.raises(qw.InputError) as raised:
        qw.count_searches(log, **options)
    return raised.value


def test_a_refusal_counts_every_cause_and_names_its_first_rows(log):
    error = refusal(log)
    assert "log.csv has 10 bad rows." in error.problem
    assert "1 has more or fewer cells than the header (row 9)." in error.problem
    assert "7 have no value for 'time' (rows 6, 20, 21, 22, 23 and 2 more)." in error.problem
    assert "'-1' (row 8)." in error.problem
    assert "1 has a value for 'time' that is not a date, 'soon' (row 11)." in error.problem
    ways_out = [(remedy.option, remedy.example) for remedy in error.remedies if remedy.option]
    assert ways_out == [("bad_rows", "set_aside"), ("columns", {"time": "ignore"})]


def test_rows_set_aside_are_counted_in_the_checks(log):
    counts = qw.count_searches(log, bad_rows="set_aside")
    assert counts.cells.rows() == [("tea", True, 1, 0, 14), ("two lines", False, 0, 1, 1)]
    assert sum(rows for reason, rows in counts.set_aside.items() if reason.startswith("bad rows")) == 10
    assert counts.checks[0].status == "review"
    assert "bad rows with no value for 'time' (7)" in counts.checks[0].finding


def test_an_ignored_column_costs_no_rows(log):
    counts = qw.count_searches(log, bad_rows="set_aside", columns={"time": "ignore"})
    assert (counts.cells["searches"].sum(), counts.search_covariates) == (23, ())


def test_dates_that_read_two_ways_are_not_bad_rows_to_set_aside():
    log = pl.DataFrame({"keyword": "tea", "organic_clicks": 1, "time": ["03/02/2026", "02/02/2026"]})
    assert [remedy.option for remedy in refusal(log, bad_rows="set_aside").remedies] == [None, "columns"]


def test_a_stray_quote_is_never_set_aside_with_the_rows_that_it_swallows(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SMALL_BYTES", 100)
    (path := tmp_path / "log.csv").write_text("\n".join([HEADER, *[GOOD] * 9, f'"{GOOD}', *[GOOD] * 9]))
    assert "log.csv, line 11" in refusal(path, bad_rows="set_aside").problem


@pytest.mark.parametrize("small_bytes", [100, 10_000])
def test_json_lines_are_numbered_as_in_an_editor(small_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SMALL_BYTES", small_bytes)
    good = json.dumps({"keyword": 'a "b", c', "organic_clicks": 1})
    odd = {2: "", 3: good[:-4], 5: "  ", 6: '{"keyword": "a"}', 8: "upload failed"}
    (path := tmp_path / "log.jsonl").write_text("\n".join(odd.get(line, good) for line in range(1, 11)))
    problem = refusal(path).problem
    assert "2 have a broken JSON record (rows 3, 8). 1 has no value for 'organic_clicks' (row 6)." in problem
    assert qw.count_searches(path, bad_rows="set_aside").cells.rows() == [('a "b", c', 1, 0, 5)]


def test_bad_rows_in_several_files_are_named_with_their_files(tmp_path):
    for name, row in {"a.csv": "tea,1,0,", "b.csv": GOOD, "c.csv": f"{GOOD}\nmug,1,0,"}.items():
        (tmp_path / name).write_text(f"{HEADER}\n{row}\n")
    assert f"({tmp_path / 'a.csv'}, row 2; {tmp_path / 'c.csv'}, row 3)" in refusal(tmp_path).problem


def test_the_command_gives_both_ways_out(tmp_path, capsys):
    (path := tmp_path / "log.csv").write_text(TEXT)
    assert run(["segments", str(path), "--out", str(tmp_path / "out")]) == 2
    said = " ".join(capsys.readouterr().err.split())
    assert "--bad-rows set_aside" in said and '--column "time=ignore"' in said
