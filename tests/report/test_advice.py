"""Advice in a report or on the web page names settings, where the terminal's names options."""

import ast
import re
import zipfile
from pathlib import Path

import pytest
from planning.shops import plan, traffic

import queryworth as qw
from queryworth.report.advice import LABELS, without_options

SOURCE = Path(qw.__file__).parent
# What only a command can reach.
COMMANDS_OWN = ("cli", "pulling.py", "sources/services", "segments/log/spark_", "web/server.py", "report/advice.py")


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Give its length, as in --days 90, or add a file.", "Give its length under “Days”, or add a file."),
        ("Give its domain, as in --site example.com.", "Give its domain under “Site”."),
        ('Say which: --column "Their header=keyword".', "Say which under “Columns”."),
        ('To use one: --column "Notes=MEANING".', "To use one, say so under “Columns”."),
        ("Say which is yours with --site.", "Say which is yours under “Site”."),
        ("For one, give --market.", "For one, set “Market”."),
        ("It is not UTF-8. Give its --encoding.", "It is not UTF-8. Set “Text encoding”."),
        ("Leave out --days.", "Leave “Days” empty."),
        ("Allow more sweeps (--max-sweeps).", "Allow more sweeps (“Most sweeps”)."),
        ("Or give --keyword with --title, or --pairs.", "Or set “Keyword” and “Titles to try”."),
        ("Give --keyword, --pairs or a file of keywords.", "Give “Keyword” or a file of keywords."),
        ("Move it, or choose another folder with --out.", "Move it."),
        ("my--site.csv is empty.", "my--site.csv is empty."),
        (
            "No file has a column named in “Site” or --site-wide.",
            "No file has a column named in “Site” or --site-wide.",
        ),
    ],
)
def test_advice_names_a_setting_and_not_an_option(message, shown):
    assert without_options(message) == shown


def test_every_option_that_the_library_mentions_has_a_label():
    files = [file for file in SOURCE.rglob("*.py") if not file.relative_to(SOURCE).as_posix().startswith(COMMANDS_OWN)]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    # One that opens with "or" ends a longer sentence, and one with = is a command to copy.
    shown = [without_options(f"Do this, {text}") for text in texts]
    assert any(label in text for text in shown for label in LABELS.values())
    assert not [text for text in shown if re.search(r"(?<![\w-])--[a-z][a-z-]+(?![\w=-])", text)]


def test_a_plan_keeps_the_option_and_its_report_and_workbook_name_the_setting(tmp_path):
    undated = plan(traffic=traffic())
    assert any("Give --days" in check.advice for check in undated.checks)
    qw.write(undated, tmp_path)
    with zipfile.ZipFile(tmp_path / "plan.xlsx") as workbook:
        for text in (workbook.read("xl/sharedStrings.xml").decode(), (tmp_path / "report.html").read_text("utf-8")):
            assert "Set “Days”" in text and "--days" not in text


def test_a_keyword_that_looks_like_an_option_is_shown_as_typed(tmp_path):
    qw.write(plan({"include": ["curl with --url flag"]}, traffic=traffic()), tmp_path)
    with zipfile.ZipFile(tmp_path / "plan.xlsx") as workbook:
        for text in (workbook.read("xl/sharedStrings.xml").decode(), (tmp_path / "report.html").read_text("utf-8")):
            assert "do not hold: curl with --url flag." in text
