"""A table as a sheet that filters, links and prints. Users' text stays text."""

from collections.abc import Collection
from math import ceil
from typing import Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from queryworth.report.charts import ACCENT, RULE
from queryworth.report.figures import exact, number
from queryworth.report.links import link
from queryworth.report.plan_tables import DECIMALS, Kind, Labels

MOST_ROWS = 1_048_575
# A sheet may have 65,530 links, and opens slowly long before that.
_LINKED_ROWS, _ADDRESSES = 2_000, ("page", "url", "other_url", "likely_url")
# A column of this name holds addresses, and shows a word for each.
_LINK, _OPEN = "link", "open"
_NUMBER_FORMATS = {"count": "#,##0", "position": "0.0", "share": "0%", "chance": "0%", "money": "#,##0.00"}
_WRAPPED = ("reason", "meaning", "notes")
# In letters. A sheet of the printed width comes out in type of about 8 points.
_WIDEST, _WIDEST_WRAPPED, _PRINTED_WIDTH = {"text": 58, "long text": 75}, {"text": 32, "long text": 54}, 190
# In points.
_LINE, _TALLEST = 15, 409
_HEADER = {"bold": True, "text_wrap": True, "valign": "top", "bg_color": ACCENT, "font_color": "#ffffff"}


def add_table(
    book: Workbook,
    name: str,
    rows: pl.DataFrame,
    labels: Labels,
    *,
    wrapped: Collection[str] = _WRAPPED,
    blank: Collection[str] = (),
    only: str | None = None,
    printed: tuple[int, str] | None = None,
) -> dict[str, int]:
    """Add a sheet with filters and a frozen header, and return the place of each column.

    Columns that are wholly unknown are left out, but for the `blank` ones, which the reader fills in. The sheet opens
    filtered to the rows that the column `only` marks. `printed` is the last row and column to print.
    """
    sheet = book.add_worksheet(name)
    kept = [column.name for column in rows if column.count() or rows.is_empty() or column.name in blank]
    rows = rows.head(MOST_ROWS).select(kept)
    places = {column: at for at, column in enumerate(kept)}
    hidden = ~rows[only] if only else pl.repeat(False, rows.height, eager=True)
    rows = rows.with_columns(pl.col(pl.Boolean).replace_strict({True: "yes", False: "no"}))
    # The library would write text of the form <r>...</r> into the file as markup.
    rows = rows.with_columns(pl.col(pl.String).str.replace("^<r>", " <r>"))
    widths = {}
    for at, column in enumerate(rows):
        label, kind = labels.get(column.name, (column.name.replace("_", " ").capitalize(), "text"))
        widths[column.name] = _width(column, label, kind, column.name in wrapped, column.name in blank)
        _column(book, sheet, at, column, label, kind, widths[column.name], column.name in wrapped)
    _fit_rows(sheet, rows, {name: widths[name] for name in wrapped if name in widths}, hidden)

    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, rows.height, rows.width - 1)
    if only and hidden.any():
        sheet.filter_column_list(places[only], ["yes"])
    last_row, last = (printed[0], places[printed[1]]) if printed else (rows.height, rows.width - 1)
    sheet.print_area(0, 0, last_row, last)
    sheet.repeat_rows(0)
    sheet.repeat_columns(0)
    sheet.set_landscape()
    sheet.set_margins(0.4, 0.4, 0.5, 0.6)
    sheet.set_footer("&L&A&R&P of &N")
    sheet.fit_to_pages(1 if printed else ceil(sum(widths.values()) / _PRINTED_WIDTH), 0)
    return places


def _width(column: pl.Series, label: str, kind: Kind, wraps: bool, blank: bool) -> float:
    if column.dtype.is_numeric():
        # A figure that does not fit is shown as ###.
        extremes: set[Any] = set(column) if kind == "exact" else {column.min(), column.max()}
        longest = (
            max(
                (
                    len(exact(value) if kind == "exact" else number(value, 2 * (kind == "money")))
                    for value in extremes - {None}
                ),
                default=0,
            )
            + 2
        )
    else:
        usual = 8 if blank else column.head(500).str.len_chars().quantile(0.95) or 0
        usual = len(_OPEN) if column.name == _LINK else usual
        longest = min(round(usual) + 3, (_WIDEST_WRAPPED if wraps else _WIDEST).get(kind, 12))
    # The header may wrap to three lines, beside its filter's button.
    return max(longest, max(*map(len, label.split()), len(label) / 3) + 3)


def _column(
    book: Workbook, sheet: Worksheet, at: int, column: pl.Series, label: str, kind: Kind, width: float, wraps: bool
) -> None:
    look: dict[str, Any] = {"valign": "top", "text_wrap": wraps, "bottom": 1, "bottom_color": RULE}
    indented = {"align": "left", "indent": int(at > 0)}
    sheet.write_string(0, at, label, book.add_format(_HEADER | indented))
    if column.dtype.is_numeric():
        cells = book.add_format(look | {"num_format": _NUMBER_FORMATS.get(kind, "General")})
        # Programs disagree on the minus sign of a format with conditions, so a small count has a format of its own.
        small = book.add_format(look | {"num_format": "0.0"}) if kind == "count" and (column % 1).sum() else cells
        # As in the CSV files. Further digits would only be slow to write and to pack.
        for row, value in enumerate((column if kind == "exact" else column.round(DECIMALS)).to_list(), 1):
            if value is not None:
                sheet.write_number(row, at, value, small if -10 < value < 10 else cells)
    else:
        cells = book.add_format(look | indented)
        linked = book.add_format(look | indented | {"font_color": ACCENT, "underline": 1})
        # LibreOffice does not wrap a link, and would cut it.
        linked_rows = _LINKED_ROWS if column.name in (*_ADDRESSES, _LINK) and not wraps else 0
        for row, value in enumerate(column.to_list(), 1):
            if row <= linked_rows and (address := link(value)):
                sheet.write_url(row, at, address, linked, _OPEN if column.name == _LINK else value)
            elif value is not None and column.name != _LINK:
                sheet.write_string(row, at, value, cells)
    sheet.set_column(at, at, width, cells)


def _fit_rows(sheet: Worksheet, rows: pl.DataFrame, wrapped: dict[str, float], hidden: pl.Series) -> None:
    """Not every spreadsheet program fits a row to its wrapped text, and none applies a filter on opening."""
    sheet.set_row(0, 3 * _LINE + 2)
    for row in hidden.arg_true():
        sheet.set_row(row + 1, options={"hidden": True})
    if wrapped:
        # Lines end short, at a word.
        lines = pl.max_horizontal(
            (pl.col(name).str.len_chars() / (0.88 * width)).ceil() for name, width in wrapped.items()
        )
        heights = rows.select((_LINE * lines.fill_null(1).clip(1) + 3).clip(upper_bound=_TALLEST)).to_series()
        for row, (height, is_hidden) in enumerate(zip(heights, hidden, strict=True), 1):
            sheet.set_row(row, height, options={"hidden": is_hidden})
