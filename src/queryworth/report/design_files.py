"""A test's design as a report and a table, and in the terminal."""

from queryworth.evaluation.impact.result import Design
from queryworth.prose import counted
from queryworth.report.csv_text import csv_bytes
from queryworth.report.figures import Spelling, fixed, percent, spelled
from queryworth.report.html import render
from queryworth.report.plan_tables import readable
from queryworth.report.saved import Output
from queryworth.report.terminal import say, show_checks, show_table

_ROWS_SHOWN = 100
_LENGTHS: dict[str, Spelling] = {"days": "Days", "detectable": ("Smallest lift", percent)}
_BALANCE: dict[str, Spelling] = {
    "group": "Half",
    "rows": "Rows",
    "clicks": "Clicks a month",
    "impressions": "Impressions",
    "position": ("Median position", fixed(1)),
}


def _answer(design: Design) -> list[str]:
    (test, control), kind = design.balance["rows"], "page" if "url" in design.changes.columns else "keyword"
    power = "These have too few clicks for a test to detect any lift."
    if design.detectable is not None:
        power = f"In {counted(design.days, 'day')}, a lift of {percent(design.detectable)} would show 8 times in 10."
    return [f"Change {counted(test, kind)}, and leave {control:,} alone.", power]


def show_design(design: Design) -> None:
    say(" ".join(_answer(design)), "bold")
    show_table(spelled(design.balance, _BALANCE), "The two halves")
    show_table(spelled(design.lengths, _LENGTHS), "What other lengths could detect")
    say()
    show_checks(design.checks)


def _files(design: Design) -> dict[str, bytes]:
    key, rows = design.changes.columns[0], readable(design.site, design.changes)
    columns = {key: "Page" if key == "url" else "Keyword", "clicks": "Clicks a month"}
    page = render(
        "design.html",
        design=design,
        answer=_answer(design),
        balance=spelled(design.balance, _BALANCE),
        lengths=spelled(design.lengths, _LENGTHS),
        halves=[spelled(half.head(_ROWS_SHOWN), columns) for half in rows.partition_by("group", maintain_order=True)],
        more="The largest are shown, and changes.csv has all." * (design.balance["rows"] > _ROWS_SHOWN).any(),
    )
    # Beside an address and a date, "clicks" would pass for that day's traffic.
    return {"report.html": page, "changes.csv": csv_bytes(design.changes.rename({"clicks": "clicks_a_month"}))}


OUTPUT = Output("design", 1, Design, _files)
