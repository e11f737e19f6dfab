"""A backtest as a report of its own, as a section of the plan's, and in the terminal."""

from dataclasses import dataclass

import polars as pl

from queryworth.evaluation.result import (
    AMONG_RIVALS,
    KEYWORDS_AHEAD,
    NEW_KEYWORDS,
    NEW_PAGES,
    NEXT_PERIOD,
    OURS,
    PAGES_AHEAD,
    PAPER,
    SITE_AHEAD,
    TRACKED_PAGES,
    Backtest,
)
from queryworth.report.charts import ACCENT, CONTRAST, QUIET, amount, colours, layer, svg
from queryworth.report.csv_text import csv_bytes
from queryworth.report.figures import UNKNOWN, Spelling, Table, fixed, percent, right_aligned
from queryworth.report.html import render
from queryworth.report.saved import Output
from queryworth.report.terminal import say, show_checks, show_table

_EARLIER = "From earlier dates, the next period was forecast, and the third where there is one."
_TESTS = {
    NEW_PAGES: ("Ranks of new pages", "Whole pages were hidden, and their positions forecast from the other pages."),
    AMONG_RIVALS: ("Ranks among rivals", "Results pages were hidden, and each page placed among the rest of its own."),
    TRACKED_PAGES: (
        "Ranks of tracked pages",
        "The same hidden pages, beside repeating their last position, which is where a plan starts from.",
    ),
    NEW_KEYWORDS: ("Clicks of new keywords", "Keywords were hidden, and their clicks forecast from their position."),
    NEXT_PERIOD: ("Clicks in the next period", "The latest period's clicks were forecast from the period before."),
    SITE_AHEAD: ("The site's later clicks", f"{_EARLIER} Error is the miss in log clicks: 0.1 is about 10%."),
    PAGES_AHEAD: ("Pages' later clicks", f"{_EARLIER} Error is in how clicks were shared among pages."),
    KEYWORDS_AHEAD: ("Keywords' later clicks", f"{_EARLIER} Error is in how clicks were shared among keywords."),
}
_CHARTED = dict.fromkeys((NEW_PAGES, AMONG_RIVALS), "chance of the top 3, 10 or 30")
_CHARTED |= dict.fromkeys((NEW_KEYWORDS, NEXT_PERIOD), "click rate")


@dataclass(frozen=True)
class Shown:
    """One test, ready for display. `chart` is empty where it would repeat another's."""

    title: str
    method: str
    table: Table
    chart: str


def shown_tests(backtest: Backtest, charts: bool = True) -> list[Shown]:
    """Each test's table and calibration chart."""
    tests = []
    for (test,), rows in backtest.scores.group_by("test", maintain_order=True):
        title, method = _TESTS[test]
        chart = _chart(backtest.calibration.filter(test=test), _CHARTED[test]) if charts and test in _CHARTED else ""
        tests.append(Shown(title, f"{method} {rows['rows'][0]:,} rows.", _table(rows), chart))
    return tests


def show_backtest(backtest: Backtest) -> None:
    say(backtest.summary, "bold")
    for test in shown_tests(backtest, charts=False):
        show_table(test.table, test.title)
    say()
    show_checks(backtest.checks, passed=True)
    for kind, reason in backtest.untested.items():
        say(f"{kind.capitalize()} went untested. {reason}")


def _table(rows: pl.DataFrame) -> Table:
    intervals = [
        UNKNOWN if None in ends else " to ".join(map(percent, ends)) for ends in rows["skill_low", "skill_high"].rows()
    ]
    columns: dict[str, Spelling] = {
        "forecast": "Forecast",
        "error": ("Error", fixed(3 if (rows["error"] < 10).all() else 1)),
        "skill": ("Error removed", percent),
        "interval": "95% interval",
        "coverage": ("80% ranges held", percent),
    }
    rows = rows.with_columns(pl.col("forecast").str.strip_prefix("the "), interval=pl.Series(intervals))
    return right_aligned(rows, columns)


def _chart(points: pl.DataFrame, measure: str) -> str:
    top = min(1.0, 1.1 * float(points.select(pl.max_horizontal("predicted", "observed").max()).item()))
    both = {"scale": {"domain": [0, top], "nice": False}, "axis": {"format": "~%", "tickCount": 5}}
    x, y = amount("predicted", title=f"Forecast {measure}", **both), amount("observed", title="What happened", **both)
    diagonal = pl.DataFrame({"predicted": [0.0, top], "observed": [0.0, top]})
    colour = colours("forecast", {OURS: ACCENT, PAPER: CONTRAST})
    return svg(
        layer(diagonal, {"type": "line", "color": QUIET, "strokeDash": [4, 4]}, x=x, y=y),
        layer(points, {"type": "line", "point": True}, x=x, y=y, color=colour),
    )


def _files(backtest: Backtest) -> dict[str, bytes]:
    page = render("backtest.html", result=backtest, tests=shown_tests(backtest))
    return {"report.html": page, "scores.csv": csv_bytes(backtest.scores)}


OUTPUT = Output("backtest", 1, Backtest, _files)
