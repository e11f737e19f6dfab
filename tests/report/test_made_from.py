"""A report names the files that it was made from, and none of the user's folders."""

import re
from datetime import date, timedelta
from zipfile import ZipFile

import polars as pl
import pytest

import queryworth as qw
from queryworth.cli.app import run


@pytest.fixture
def exports(tmp_path, monkeypatch):
    (folder := tmp_path / "private").mkdir()
    days = pl.DataFrame({"date": [date(2026, 1, 1) + timedelta(day) for day in range(120)]})
    pages = pl.DataFrame({"url": [f"https://shop.example/{n}" for n in range(30)], "clicks": range(5, 35)})
    pages.join(days, how="cross").with_columns(impressions=400, position=6).write_csv(folder / "pages.csv")
    (folder / "volumes.csv").write_text("keyword,volume\ntea,100\n")
    (tmp_path / "changes.csv").write_text("url,date\nhttps://shop.example/3,2026-03-20\n")
    (tmp_path / "pairs.csv").write_text("keyword,title\ntea,Green tea\n")
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("forecast", "pages.csv"),
        ("impact --changes changes.csv", "pages.csv, changes.csv"),
        ("titles --pairs pairs.csv", "pages.csv, volumes.csv, pairs.csv"),
    ],
)
def test_a_report_names_its_files(command, files, exports, tmp_path):
    assert run([*command.split(), str(exports), "--out", "out"]) == 0
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert f"Made from {files}<" in report and "private" not in report
    assert ", ".join(qw.load("out").files) == files


def test_a_plan_names_its_files_once_and_a_zip_for_all_that_is_in_it(tmp_path):
    with ZipFile(packed := tmp_path / "March.zip", "w") as archive:
        archive.writestr("volumes.csv", "keyword,volume\ntea,100\n")
        archive.writestr("ranks.csv", "keyword,position,url\ntea,8,https://shop.example/tea\n")
    qw.write(qw.plan(qw.read(packed)), tmp_path / "out")
    assert re.findall("Made from[^<]*", (tmp_path / "out" / "report.html").read_text("utf-8")) == [
        "Made from March.zip"
    ]
