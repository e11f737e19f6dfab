"""Input past a limit is refused, and no message quotes a response."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter
from sources import made_up

import queryworth as qw
from queryworth.sources import limits


def zipped(content, times=1):
    for _ in range(times):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("inner.csv", content)
        content = packed.getvalue()
    return content


def workbook(*cells):
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        sheet = book.add_worksheet()
        for cell in [(0, 0, "keyword"), *cells]:
            sheet.write(*cell)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: zipped("keyword\ntea", times=4), "archives inside one another"),
        (lambda: "[" * 100_000, "levels of nesting"),
        (lambda: "keyword,volume\n" + "a" * 200_000 + ",1", "row 2 has a cell past the limit"),
        (lambda: "keyword" + ",x" * 3000, "2,000 columns"),
    ],
)
def test_past_a_limit(read, content, message):
    with pytest.raises(qw.InputError, match=message):
        read(content())


LINES = b"keyword\n" + b"tea\n" * 100_000


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("FILE_BYTES", lambda: LINES),
        ("LINE_BYTES", lambda: "keyword,volume\n" + "," * 600_000),
        ("ROWS", lambda: LINES),
        ("UNPACKED_BYTES", lambda: gzip.compress(LINES)),
        ("UNPACKED_BYTES", lambda: zipped(LINES)),
        ("UNPACKED_BYTES", lambda: workbook(*((row, 0, "t" * 5000) for row in range(1, 50)))),
        ("JSON_BYTES", lambda: [{"keyword": "tea"}] * 10_000),
        ("JSON_VALUES", lambda: [{}] * 100_000),
    ],
)
def test_past_a_lowered_limit(read, monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 90_000)
    with pytest.raises(qw.InputError, match="past the limit"):
        read(content())


def test_brackets_in_text_are_not_nesting(read):
    assert read([{"keyword": '\\"' + "[" * 100}]).keywords.height == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_a_far_off_cell_is_refused_within_little_memory(save):
    capped = (
        "import resource as r; r.setrlimit(r.RLIMIT_DATA, (2**31, 2**31)); import queryworth.cli.app as a; a.main()"
    )
    path = save(workbook((1_000_000, 16_000, "stray")))
    run = subprocess.run([sys.executable, "-c", capped, "inspect", path], capture_output=True, text=True)
    assert (run.returncode, "cells in a sheet" in run.stderr) == (2, True)


RESPONSE = json.dumps(made_up.serpapi())


@pytest.mark.parametrize(
    "text",
    [
        RESPONSE[:120],
        RESPONSE.replace('"', "'"),
        "HTTP/1.1 200 OK\n\n" + RESPONSE,
        "HTTP/1.1 200 OK\nX-API-KEY: SECRET\n\n" + json.dumps(made_up.serpapi(), indent=1),
        '{"error": "Invalid key SECRET"}',
        '{"api_key": "SECRET", "other": 1}',
        "api_key=SECRET",
    ],
)
def test_no_message_quotes_a_response(read, text):
    with pytest.raises(qw.InputError) as refusal:
        read(text)
    assert "SECRET" not in str(refusal.value)
