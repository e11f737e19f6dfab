"""Whether a plain table's dates stand for days, weeks or months."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl

from queryworth.data.spans import month_named
from queryworth.sources.dates import parse_date
from queryworth.sources.fields import header_key
from queryworth.sources.part import Part

_DATE = pl.col("date")
_ONE_DAY = "Its figures are taken to be for one day. For a longer period, give start and end columns instead."


def date_by_spacing(parts: Sequence[Part]) -> None:
    """Give start and end to weeks and months. Files of one date each are judged together, if their columns agree."""
    series: defaultdict[object, list[Part]] = defaultdict(list)
    for part in (part for part in parts if part.has("keyword") or part.has("url")):
        if part.has("period"):
            _date_labels(part)
        if part.has("date") and not part.has("start") and (count := part.rows["date"].drop_nulls().n_unique()):
            series[part if count > 1 else frozenset(part.rows.columns)].append(part)
    for files in series.values():
        days = pl.concat(part.rows["date"].drop_nulls().unique() for part in files).unique().sort()
        ends = _ends(days)
        for part in files:
            part.set(**ends)
            if days.len() == 1:
                part.note(_ONE_DAY)


def _ends(days: pl.Series) -> dict[str, pl.Expr]:
    """The columns start and end, unless the dates are days."""
    # Two last days of months may well be those of two downloads.
    if (days.len() > 1 and (days.dt.day() == 1).all()) or (days.len() > 2 and (days == days.dt.month_end()).all()):
        return {"start": _DATE.dt.month_start(), "end": _DATE.dt.month_end()}
    # A week may be missing, and the first may start late.
    gaps = days.diff().dt.total_days().drop_nulls()
    whole = gaps[1:] if gaps.len() > 2 and gaps[0] < 7 else gaps
    if whole.len() > 1 and whole.median() == 7 and (whole % 7 == 0).all():
        return {"start": _DATE, "end": _DATE + pl.duration(days=((days[-1] - _DATE).dt.total_days() - 1) % 7)}
    return {}


def _date_labels(part: Part) -> None:
    """Periods named like "Nov 2026" or "2026-W45", or by their first days."""
    labels = part.rows["period"].drop_nulls().unique().to_list()
    is_dated = part.has("date") or part.has("start") or part.has("month")
    firsts = {label: None if is_dated else parse_date(label, day_first=True) for label in labels}
    if labels and not is_dated and all(spans := [_span_named(label) for label in labels]):
        part.set(
            start=pl.col("period").replace_strict(labels, [span[0] for span in spans if span], default=None),
            end=pl.col("period").replace_strict(labels, [span[1] for span in spans if span], default=None),
        )
    elif all(day and len(re.findall(r"\d+", label)) == 3 for label, day in firsts.items()) and (
        ends := _ends(pl.Series(list(firsts.values()), dtype=pl.Date).unique().sort())
    ):
        part.set(date=pl.col("period").replace_strict(firsts, default=None))
        part.set(**ends)
    elif header_key(header := part.headers.get("period", "")).startswith("week"):
        # Numbers of weeks say nothing of which is the latest.
        part.rows = part.rows.drop("period")
        part.note(f"Columns not used: {header}.")


def _span_named(label: str) -> tuple[date, date] | None:
    if week := re.fullmatch(r"(20\d\d)[- ]?W(0?[1-9]|[1-4]\d|5[0-3])", label):
        monday = date.fromisocalendar(int(week[1]), 1, 1) + timedelta(weeks=int(week[2]) - 1)
        return monday, monday + timedelta(6)
    is_month = re.fullmatch(r"20\d\d[-/]?\d\d|\d\d?[./]20\d\d|[^\W\d]{3,}\.?[ -]20\d\d", label)
    return month_named(f"{first:%Y-%m}") if is_month and (first := parse_date(label, day_first=False)) else None
