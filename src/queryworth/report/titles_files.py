"""Compared titles as a report and tables, and in the terminal."""

from dataclasses import dataclass

import polars as pl

from queryworth.briefs.titles import TitleComparison
from queryworth.frames import first_true
from queryworth.prose import counted
from queryworth.report.csv_text import csv_bytes
from queryworth.report.figures import Spelling, Table, chance, fixed, spelled
from queryworth.report.html import render
from queryworth.report.saved import Output
from queryworth.report.terminal import say, show_checks, show_table
from queryworth.text.width import WIDEST_TITLE

_SCORE = ("Score", fixed(2))
_TITLES: dict[str, Spelling] = {
    "keyword": "Keyword",
    "title": "Title",
    "relevance": _SCORE,
    "rival_relevance": ("Rivals", fixed(2)),
    "position": "Position",
    "p_top10": ("Top 10", chance),
    "clicks": "Clicks",
    "gain": "Gain",
    "gain_low": "Low",
    "gain_high": "High",
    "retitle_gain": "A good title gains",
    "missing_terms": "Lacks",
    "faults": "Faults",
}
_RIVALS: dict[str, Spelling] = {"position": "Position", "site": "Site", "title": "Title", "relevance": _SCORE}
_WIDE = ("gain_low", "gain_high", "p_top10")
_IN_REPORT, _IN_TERMINAL = 1_000, 15
_VERDICTS_IN_REPORT, _VERDICTS_IN_TERMINAL = 20, 3


@dataclass(frozen=True)
class Shown:
    """`rivals` is there for a single keyword."""

    heading: str
    titles: Table
    rivals: Table | None
    note: str


def show_titles(comparison: TitleComparison) -> None:
    shown = _shown(comparison, _IN_TERMINAL, _WIDE)
    say(f"\n{shown.heading}", "bold")
    for words in _said(comparison, _VERDICTS_IN_TERMINAL):
        say(f"{words}\n")
    show_table(shown.titles)
    say(shown.note, "dim")
    if shown.rivals:
        show_table(shown.rivals, "The rivals' titles")
    say()
    show_checks(comparison.checks)


def _shown(comparison: TitleComparison, most: int, hidden: tuple[str, ...] = ()) -> Shown:
    """Only the columns that say something: an audit of today's titles has no gains, and bare pairs no clicks."""
    rows = comparison.titles
    rows = rows.with_columns(faults=_faults(rows))
    single, audit = rows["keyword"].n_unique() == 1, bool(rows["current"].all())
    hidden += ("keyword",) * single + (("gain", "gain_low", "gain_high") if audit else ("retitle_gain",))
    hidden += tuple(name for name in ("missing_terms", "faults") if (rows[name] == "").all())
    columns = {name: spelling for name, spelling in _TITLES.items() if name not in hidden and rows[name].count()}
    guessed = pl.col("page_basis").eq_missing("likely") if "page_basis" in rows.columns else pl.lit(False)
    mark = first_true({" (today's, on the likely page)": guessed, " (today's)": pl.lit(not audit)})
    marked = pl.coalesce(pl.when("current").then(pl.col("title") + mark), "title")
    note = "Scores run from 0 to 1."
    if rows["clicks"].count():
        note += f" Clicks are per {comparison.unit}, for the row's keyword alone."
    if rows.height > most:
        note += f" These are the first {most:,} of {rows.height:,} rows; titles.csv has them all."
    return Shown(
        heading=f"Titles for “{rows['keyword'][0]}”" if single else "Today's titles" if audit else "Titles compared",
        titles=spelled(rows.head(most).with_columns(title=marked), columns),
        rivals=spelled(comparison.rivals, _RIVALS) if single and comparison.rivals.height else None,
        note=note,
    )


def _faults(rows: pl.DataFrame) -> pl.Expr:
    """Older results have not measured them."""
    if "width" not in rows.columns:
        return pl.lit("")
    wide, stuffed = pl.when(pl.col("width") > WIDEST_TITLE), pl.when("stuffed")
    return pl.concat_str(
        wide.then(pl.lit("too wide")), stuffed.then(pl.lit("repeats words")), separator=", ", ignore_nulls=True
    )


def _said(comparison: TitleComparison, most: int) -> list[str]:
    """One keyword's verdict; or for several a count, then the first verdicts that matter."""
    verdicts, rows = comparison.verdicts, comparison.titles
    if verdicts.height <= 1:
        return verdicts["verdict"].to_list()
    telling = verdicts.filter("matters")
    gap = "a better title would matter" if rows.height == verdicts.height else "the choice of title matters"
    summary = f"Of {counted(verdicts.height, 'keyword')}, {gap} for {telling.height:,}."
    faults = {"Too wide for a result": (rows["width"] > WIDEST_TITLE).sum(), "Repeating words": rows["stuffed"].sum()}
    summary += "".join(f" {fault}: {counted(float(count), 'title')}." for fault, count in faults.items() if count)
    if telling.height > most:
        summary += f" The first {most} verdicts follow, and verdicts.csv has them all."
    return [
        summary,
        *(f"For “{keyword}”: {words}" for keyword, words in telling.head(most)["keyword", "verdict"].rows()),
    ]


def _files(comparison: TitleComparison) -> dict[str, bytes]:
    page = render(
        "titles.html",
        comparison=comparison,
        shown=_shown(comparison, _IN_REPORT),
        said=_said(comparison, _VERDICTS_IN_REPORT),
    )
    tables = {"titles.csv": comparison.titles, "rivals.csv": comparison.rivals, "verdicts.csv": comparison.verdicts}
    return {"report.html": page} | {name: csv_bytes(table) for name, table in tables.items()}


OUTPUT = Output("titles", 1, TitleComparison, _files)
