"""A plan as a workbook."""

import io

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs
from xlsxwriter.worksheet import Worksheet

from queryworth.planning.result import Plan
from queryworth.report import plan_money, plan_summary
from queryworth.report.brief_files import tasks_table
from queryworth.report.brief_words import Brief
from queryworth.report.charts import MUTED
from queryworth.report.plan_tables import COLUMNS, Labels, View, sources_table, views
from queryworth.report.sheets import MOST_ROWS, add_table
from queryworth.report.wording import in_report

_MOST_IN_VIEW = 10_000
_TO_DO, _DONE = "To do", "Done"
_STATUSES = (_TO_DO, "In progress", _DONE, "Dropped")
# Those up to the reason are printed.
_PAGES = """page link page_basis action owner status start_month hours gain gain_low gain_high hidden_gain reason
    chosen basis revenue page_clicks page_impressions page_position target position_now p_top10 searches clicks_now
    clicks_basis keyword_count keywords likeliest_pages duplicates"""
_KEYWORDS = """keyword page page_basis action chosen searches searches_from position_now clicks_observed clicks_now
    clicks_basis expected_position p_top3 p_top10 expected_clicks gain gain_low gain_high basis revenue channel cpc
    break_even_cpc intent difficulty holds_back set_aside likely_url url_chance"""
_QUESTIONS: Labels = {
    "question": ("Question", "long text"),
    "gain": ("Clicks at stake", "count"),
    "in_plan": ("In the plan now", "text"),
    "examples": ("Examples", "text"),
    "answers": ("Answer", "text"),
    "lines": ("Its line for the settings file", "long text"),
}


def plan_workbook(plan: Plan, briefs: list[Brief]) -> bytes:
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(buffer := io.BytesIO(), options) as book:
        summary, lists = book.add_worksheet("Summary"), views(plan)
        _summary(book, summary, plan, lists, _pages(book, plan))
        if briefs:
            _briefs(book, briefs)
        add_table(book, "Keywords", plan.keywords.select(_KEYWORDS.split()), COLUMNS)
        if plan.topics.height:
            add_table(book, "Topics", *plan_money.topics_sheet(plan))
        if plan.questions.height:
            add_table(book, "Questions", _questions(plan), _QUESTIONS, wrapped=("question", "examples", "lines"))
        for view in lists:
            if view.rows.height or view.name in ("Quick wins", "Ads"):
                only = "worth" if view.rest and view.shown.height else None
                add_table(book, view.name, view.rows.head(_MOST_IN_VIEW), view.labels, only=only)
        if plan.months.height:
            months = plan.months.drop("seasonal").with_columns(pl.col("date").dt.to_string("%Y-%m"))
            ends: Labels = {f"baseline_{end}": (f"Doing nothing, {end}", "count") for end in ("low", "high")}
            add_table(book, "Months", months, {**COLUMNS, **ends, "baseline": ("Clicks doing nothing", "count")})
        assumed: Labels = {"value": ("Value", "exact"), "meaning": ("Meaning", "long text")}
        add_table(book, "Assumptions", plan.assumptions, assumed)
        add_table(book, "Files", sources_table(plan), {"rows": ("Rows", "count"), "notes": ("Notes", "long text")})
    return buffer.getvalue()


def _pages(book: Workbook, plan: Plan) -> dict[str, str]:
    """The sheet on which the work is tracked. Returns each column's cells, as a formula names them."""
    rows = plan.pages.with_columns(
        link="url", owner=pl.lit(None, pl.String), status=pl.when("chosen").then(pl.lit(_TO_DO))
    )
    places = add_table(
        book,
        "Pages",
        rows.select(_PAGES.split()),
        {**COLUMNS, "clicks_now": ("Its keywords' clicks now", "count"), "hours": ("Hours", "exact")},
        wrapped=("page", "reason"),
        blank=("owner", "status"),
        printed=(plan.total.pages or rows.height, "reason"),
    )
    last, status = min(max(rows.height, 1), MOST_ROWS), places["status"]
    choices = {"validate": "list", "source": list(_STATUSES), "show_error": False}
    book.get_worksheet_by_name("Pages").data_validation(1, status, last, status, choices)
    return {name: f"Pages!{xl_range_abs(1, at, last, at)}" for name, at in places.items()}


def _briefs(book: Workbook, briefs: list[Brief]) -> None:
    """Each task has its own owner and status."""
    lines = tasks_table(briefs).with_columns(
        owner=pl.lit(None, pl.String), status=pl.when("is_task").then(pl.lit(_TO_DO))
    )
    labels: Labels = {"number": ("No.", "count"), "line": ("Brief", "long text"), "link": ("Link", "text")}
    add_table(
        book, "Briefs", lines.drop("is_task"), labels, wrapped=("page", "part", "line"), blank=("owner", "status")
    )


def _questions(plan: Plan) -> pl.DataFrame:
    """A row for each answer."""
    asked = plan.questions.with_columns(pl.col("examples").list.join("; "))
    return asked.explode("answers", "lines", empty_as_null=False).select(*_QUESTIONS)


def _progress(plan: Plan, cells: dict[str, str]) -> list[tuple[str, str, float]]:
    """Labels, formulas that follow the pages' status, and their values before any work."""
    status = cells["status"]
    open_hours = "+".join(f'SUMIF({status},"{each}",{cells["hours"]})' for each in _STATUSES[:2])
    lines = [("Pages done", f'=COUNTIF({status},"{_DONE}")', 0.0), ("Hours left", f"={open_hours}", plan.total.hours)]
    if plan.total.gain is not None:
        label = f"Extra clicks {plan.unit.per} forecast for those done"
        lines.append((label, f'=SUMIF({status},"{_DONE}",{cells["gain"]})', 0))
    return lines


def _summary(book: Workbook, sheet: Worksheet, plan: Plan, lists: list[View], page_cells: dict[str, str]) -> None:
    total = plan.total
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 56)
    sheet.set_column(1, 2, 19)
    sheet.fit_to_pages(1, 1)
    heading, figure = book.add_format({"bold": True, "font_size": 12}), book.add_format({"num_format": "#,##0"})
    prose, tag = (
        book.add_format({"text_wrap": True, "valign": "top"}),
        book.add_format({"indent": 1, "font_color": MUTED}),
    )
    sheet.write_string(0, 0, plan_summary.title(plan), book.add_format({"bold": True, "font_size": 16}))
    sheet.write_string(1, 0, plan_summary.scope(plan))
    row = 3

    def paragraph(words: str) -> None:
        nonlocal row
        sheet.merge_range(row, 0, row, 2, "", prose)
        sheet.write_string(row, 0, words, prose)
        sheet.set_row(row, 15 * (len(words) // 95 + 1) + 3)
        row += 1

    paragraph(" ".join(plan_summary.answer(plan)))
    if payback := plan_money.payback_words(plan):
        paragraph(" ".join(payback))
    per = plan.unit.per
    for label, value, basis in [
        ("Pages to work on", total.pages, ""),
        ("Hours", total.hours, "assumed"),
        (f"Their keywords' clicks now {per}", total.clicks_now, total.clicks_basis),
        (f"Extra clicks {per}", total.gain, total.basis),
        ("Extra clicks, low (1 in 10 is lower)", total.gain_low, total.basis),
        ("Extra clicks, high (1 in 10 is higher)", total.gain_high, total.basis),
        (f"Further clicks from unlisted searches {per}", total.hidden_gain, "assumed"),
        (f"Extra revenue {per}" + f" ({plan.money.currency})" * bool(plan.money.currency), total.revenue, "assumed"),
        (
            f"Extra clicks from all {plan.everything.pages:,} pages with work to do",
            plan.everything.gain,
            plan.everything.basis,
        ),
    ]:
        if value is not None:
            row += 1
            sheet.write_string(row, 0, label)
            sheet.write_number(row, 1, value, figure)
            sheet.write_string(row, 2, basis or "", tag)
    if total.pages:
        sheet.write_string(row + 2, 0, "Progress", heading)
        row += 3
        paragraph(
            "Give each page an owner and a status on the sheet Pages, in a copy of this file. These lines add them up."
        )
        for label, formula, value in _progress(plan, page_cells):
            sheet.write_string(row, 0, label)
            sheet.write_formula(row, 1, formula, figure, value)
            row += 1
        row -= 1
    sheet.write_string(row + 2, 0, "Before relying on it", heading)
    row += 3
    paragraph(" ".join(f"{name.capitalize()}: {meaning}." for name, meaning in plan_summary.BASES.items()))
    for note in plan_summary.page_notes(plan):
        paragraph(note)
    for check in plan.checks:
        if check.status != "pass":
            paragraph(f"{check.finding} {check.worded(in_report)}")
    for view in lists:
        if view.rest:
            paragraph(f"{view.name}. {view.rest}" + " Clear the sheet's filter to see them." * bool(view.shown.height))
        if view.rows.height > _MOST_IN_VIEW:
            paragraph(f"The sheet {view.name} holds the first {_MOST_IN_VIEW:,} of {view.rows.height:,} rows.")
    if plan.keywords.height > MOST_ROWS:
        paragraph(f"A sheet holds {MOST_ROWS:,} rows. keywords.csv has all {plan.keywords.height:,} keywords.")
