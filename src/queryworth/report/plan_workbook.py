"""A plan as a workbook."""

import io
from collections.abc import Mapping
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from queryworth.planning.result import Plan
from queryworth.report import plan_money, plan_summary
from queryworth.report.charts import ACCENT, MUTED
from queryworth.report.plan_tables import COLUMNS, DECIMALS, Kind, sources_table, views
from queryworth.report.wording import in_report

_MOST_ROWS, _MOST_IN_VIEW = 1_048_575, 10_000
_NUMBER_FORMATS = {"count": "[<10]0.0;#,##0", "position": "0.0", "share": "0%", "chance": "0%", "money": "#,##0.00"}
_WRAPPED = ("reason", "meaning", "notes")
_WIDEST = {"text": 58, "long text": 75}
_HEADER = {"bold": True, "text_wrap": True, "valign": "top", "bg_color": ACCENT, "font_color": "#ffffff"}
_PAGES = """page page_basis action chosen start_month hours gain gain_low gain_high hidden_gain basis revenue reason
    page_clicks page_impressions page_position target position_now p_top10 searches clicks_now clicks_basis
    keyword_count keywords likeliest_pages duplicates"""
_KEYWORDS = """keyword page page_basis action chosen searches searches_from position_now clicks_observed clicks_now
    clicks_basis expected_position p_top3 p_top10 expected_clicks gain gain_low gain_high basis revenue channel cpc
    break_even_cpc intent difficulty holds_back set_aside likely_url url_chance"""
Labels = Mapping[str, tuple[str, Kind]]
_QUESTIONS: Labels = {
    "question": ("Question", "long text"),
    "gain": ("Clicks at stake", "count"),
    "in_plan": ("In the plan now", "text"),
    "examples": ("Examples", "text"),
    "answers": ("Answer", "text"),
    "lines": ("Its line for the settings file", "long text"),
}


def plan_workbook(plan: Plan) -> bytes:
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(buffer := io.BytesIO(), options) as book:
        _summary(book, plan)
        _table(
            book,
            "Pages",
            plan.pages.select(_PAGES.split()),
            {**COLUMNS, "clicks_now": ("Its keywords' clicks now", "count")},
        )
        _table(book, "Keywords", plan.keywords.select(_KEYWORDS.split()), COLUMNS)
        if plan.topics.height:
            _table(book, "Topics", *plan_money.topics_sheet(plan))
        if plan.questions.height:
            _table(book, "Questions", _questions(plan), _QUESTIONS)
        for view in views(plan):
            if view.rows.height or view.name in ("Quick wins", "Ads"):
                _table(book, view.name, view.rows.head(_MOST_IN_VIEW), COLUMNS)
        if plan.months.height:
            months = plan.months.drop("seasonal").with_columns(pl.col("date").dt.to_string("%Y-%m"))
            ends: Labels = {f"baseline_{end}": (f"Doing nothing, {end}", "count") for end in ("low", "high")}
            _table(book, "Months", months, {**COLUMNS, **ends, "baseline": ("Clicks doing nothing", "count")})
        _table(book, "Assumptions", plan.assumptions, {"meaning": ("Meaning", "long text")})
        _table(book, "Files", sources_table(plan), {"rows": ("Rows", "count"), "notes": ("Notes", "long text")})
    return buffer.getvalue()


def _questions(plan: Plan) -> pl.DataFrame:
    """A row for each answer."""
    asked = plan.questions.with_columns(pl.col("examples").list.join("; "))
    return asked.explode("answers", "lines", empty_as_null=False).select(*_QUESTIONS)


def _summary(book: Workbook, plan: Plan) -> None:
    sheet, total = book.add_worksheet("Summary"), plan.total
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 46)
    sheet.set_column(1, 2, 24)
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
    per = plan_summary.per(plan)
    for label, value, basis in [
        ("Pages to work on", total.pages, ""),
        ("Hours", total.hours, "assumed"),
        (f"Their keywords' clicks now {per}", total.clicks_now, total.clicks_basis),
        (f"Extra clicks {per}", total.gain, total.basis),
        ("Extra clicks, low (1 in 10 is lower)", total.gain_low, total.basis),
        ("Extra clicks, high (1 in 10 is higher)", total.gain_high, total.basis),
        (f"Further clicks from unlisted searches {per}", total.hidden_gain, "assumed"),
        (f"Extra revenue {per} {plan.money.currency or ''}", total.revenue, "assumed"),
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
    sheet.write_string(row + 2, 0, "Before relying on it", heading)
    row += 3
    paragraph(" ".join(f"{name.capitalize()}: {meaning}." for name, meaning in plan_summary.BASES.items()))
    for note in plan_summary.page_notes(plan):
        paragraph(note)
    for check in plan.checks:
        if check.status != "pass":
            paragraph(f"{check.finding} {check.worded(in_report)}")
    for view in views(plan):
        if view.rows.height > _MOST_IN_VIEW:
            paragraph(f"The sheet {view.name} holds the first {_MOST_IN_VIEW:,} of {view.rows.height:,} rows.")
    if plan.keywords.height > _MOST_ROWS:
        paragraph(f"A sheet holds {_MOST_ROWS:,} rows. keywords.csv has all {plan.keywords.height:,} keywords.")


def _table(book: Workbook, name: str, rows: pl.DataFrame, labels: Labels) -> None:
    """A sheet with filters and a frozen header. Columns that are wholly unknown are left out."""
    sheet = book.add_worksheet(name)
    rows = rows.head(_MOST_ROWS).select(column.name for column in rows if column.count() or rows.is_empty())
    rows = rows.with_columns(pl.col(pl.Boolean).replace_strict({True: "yes", False: "no"}))
    # The library would write text of the form <r>...</r> into the file as markup.
    rows = rows.with_columns(pl.col(pl.String).str.replace("^<r>", " <r>"))
    for at, column in enumerate(rows):
        label, kind = labels.get(column.name, (column.name.replace("_", " ").capitalize(), "text"))
        _column(book, sheet, at, column, label, kind)
    sheet.set_row(0, 32)
    # Not every spreadsheet program fits a row to its wrapped text.
    for column in rows.select(pl.selectors.by_name(_WRAPPED, require_all=False)):
        for row, length in enumerate(column.str.len_chars().fill_null(0), 1):
            sheet.set_row(row, 15 * (length // (_WIDEST["long text"] - 8) + 1) + 3)
    sheet.print_area(0, 0, rows.height, rows.width - 1)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, rows.height, rows.width - 1)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _column(book: Workbook, sheet: Worksheet, at: int, column: pl.Series, label: str, kind: Kind) -> None:
    look: dict[str, Any] = {"valign": "top", "text_wrap": column.name in _WRAPPED}
    indented = {"align": "left", "indent": int(at > 0)}
    if column.dtype.is_numeric():
        whole = kind == "count" and (column % 1 == 0).all()
        look["num_format"] = "#,##0" if whole else _NUMBER_FORMATS.get(kind, "General")
        # As in the CSV files. Further digits would only be slow to write and to pack.
        values, write, longest = column.round(DECIMALS), sheet.write_number, 9.0
    else:
        look |= indented
        values, write, longest = column, sheet.write_string, column.head(500).str.len_chars().quantile(0.95) or 0
    cells = book.add_format(look)
    # The header may wrap to two lines.
    for_header = max(*map(len, label.split()), len(label) / 2) + 4
    sheet.set_column(at, at, max(min(longest + 3, _WIDEST.get(kind, 12)), for_header), cells)
    sheet.write_string(0, at, label, book.add_format(_HEADER | indented))
    for row, value in enumerate(values.to_list(), 1):
        if value is not None:
            write(row, at, value, cells)
