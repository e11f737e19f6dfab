import io

import polars as pl
from sources import made_up

import queryworth as qw
from queryworth.cli.app import run


def test_tells_what_was_read_dropped_and_missing(save, capsys):
    assert run(["inspect", *(str(save(text)) for text in (made_up.QUERIES, made_up.DATES, made_up.ADS))]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    for expected in (
        "Search Console queries",
        "2 left out: a total",
        "cover 44% of the site's 2,800",
        "Results pages (",
    ):
        assert expected in shown
    assert "Google Ads search terms: what" not in shown


def test_a_printed_table_is_safe_in_a_spreadsheet_and_reads_back(save, capsys):
    queries = save(made_up.QUERIES + "=1+1\x1b[31m,0,1,0%,5\n")
    assert run(["inspect", str(queries), "--table", "traffic"]) == 0
    printed = capsys.readouterr().out
    assert pl.read_csv(io.StringIO(printed))["keyword"][-1] == "'=1+1"
    assert qw.read(save(printed)).traffic.equals(qw.read(queries).traffic)


def test_columns_and_bad_arguments(save, capsys):
    path = str(save("A=B,Hits\ntea,5"))
    assert run(["inspect", path, "--column", "A=B=keyword", "--column", "Hits=volume", "--table", "keywords"]) == 0
    assert "tea,5" in capsys.readouterr().out
    for arguments in ([path], [path, "--column", "keyword"], [path, "--table", "words"], [path + ".gone"]):
        assert run(["inspect", *arguments]) == 2
        assert capsys.readouterr().err.startswith("queryworth: ")
