"""Dates, ranges of dates and periods' names, as vendors and spreadsheets write them."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl

from queryworth.data.spans import plain_text
from queryworth.sources import limits
from queryworth.sources.numbers import UNKNOWN
from queryworth.sources.part import Part

# How each month's name begins in English, German, French, Spanish and Dutch, without accents.
_MONTHS = ["jan|ene", "feb|fev", "mar|maa|mrt|mrz", "apr|avr|abr", "may|mai|mei", "jun|juin"]
_MONTHS += ["jul|juil", "aug|aou|ago", "sep", "oct|okt", "nov", "dec|dez|dic"]
_TIME = r"(?i)[T\s,]+\d{1,2}:\d{2}.*$"
_PACKED = r"(20\d\d)(\d\d)(\d\d)"
# Google Analytics packs these two dates in any language.
_END = rf"(?i)#.*(?:\b(?:start|end)\b|{_PACKED})"
_WHOLE_DATE = r"\b(?:20\d{6}|20\d\d-\d\d-\d\d|\d\d?[./]\d\d?[./]20\d\d)\b"
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def parse_date(text: str, day_first: bool) -> date | None:
    """A day, or the first day of a month. `day_first` matters only to a date like 01/02/2024."""
    plain = plain_text(text[:60])
    if serial := re.fullmatch(r"([3-6]\d{4})(?:\.\d+)?", plain):
        return _SPREADSHEET_EPOCH + timedelta(int(serial[1]))
    if stamp := re.fullmatch(r"\W*date\((\d{12,13})([+-]\d\d)?\d{0,2}\)\W*", plain):
        # Microsoft's APIs write /Date(1316156400000-0700)/.
        return date(1970, 1, 1) + timedelta(milliseconds=int(stamp[1]), hours=int(stamp[2] or 0))
    if packed := re.fullmatch(r"(\d{4})(\d\d)(\d\d)?", plain):
        plain = "-".join(filter(None, packed.groups()))
    digits = re.findall(r"[0-9]+", plain)
    numbers = [int(number) for number in digits]
    named = [month for month, names in enumerate(_MONTHS, 1) if re.search(rf"(?<![a-z])(?:{names})", plain)]
    if not numbers or len(numbers) + bool(named) not in (2, 3):
        return None
    year_first = len(digits[0]) == 4
    year, rest = (numbers[0], numbers[1:]) if year_first else (numbers[-1], numbers[:-1])
    if named:
        # "mar" is also Tuesday in French and Spanish, so any other month's name wins.
        rest = [next((month for month in named if month != 3), 3), *rest]
    elif len(rest) == 1 and year < 100:
        return None
    elif day_first and not year_first:
        rest.reverse()
    try:
        return date(year + 2000 if year < 100 else year, rest[0], rest[1] if len(rest) > 1 else 1)
    except (ValueError, OverflowError):
        return None


def parse_span(text: str) -> tuple[date, date] | None:
    """The first and last day of a range such as "8. Januar 2026 - 6. Februar 2026", if it can be read only one way."""
    spans = set()
    for dash in re.finditer(r"[-–—~～]| to | bis ", text[:80]):
        for day_first in (True, False):
            start, end = (parse_date(side, day_first) for side in (text[: dash.start()], text[dash.end() :]))
            whole_days = len(re.findall(r"[0-9]+", text)) >= 4
            if start and end and whole_days and date(1995, 1, 1) < start <= end:
                spans.add((start, end))
    return spans.pop() if len(spans) == 1 else None


def span_in_titles(titles: Sequence[str]) -> tuple[date, date] | None:
    """From a title that is a range of dates, or has two after its label, or from a start and an end on two lines."""
    dates = [[re.sub(_PACKED, r"\1-\2-\3", day) for day in re.findall(_WHOLE_DATE, title[:200])] for title in titles]
    ends = [found[0] for title, found in zip(titles, dates, strict=True) if len(found) == 1 and re.match(_END, title)]
    ranges = [" to ".join(found) for found in (*dates, ends) if len(found) == 2]
    return next(filter(None, map(parse_span, (*titles, *ranges))), None)


def parse_dates(part: Part, names: list[str]) -> None:
    """Turn these columns into dates. One order of day and month must suit them all."""
    if not names:
        return
    cells = pl.concat(part.rows[name].drop_nulls().unique() for name in names).unique()
    days = cells.str.strip_chars().str.replace(_TIME, "")

    def refuse(bad_days: list[str], problem: str) -> None:
        for name in names:
            if (wrong := part.rows[name].is_in(cells.filter(days.is_in(bad_days)).to_list())).any():
                part.refuse(name, wrong, f"{problem}. Write dates as 2026-01-31.")

    written = [day for day in days.unique() if day.lower() not in UNKNOWN]
    if len(written) > limits.DISTINCT_DATES:
        refuse([day for day in written[:1000] if not parse_date(day, True)], "is not a date")
        limits.require_within(part.name, len(written), limits.DISTINCT_DATES, "different dates")
    readings = [{day: parse_date(day, day_first) for day in written} for day_first in (True, False)]
    if names == ["month"]:
        readings = [r for r in readings if all(day and day.day == 1 for day in r.values())] * 2 or readings
    best, other, *_ = sorted(readings, key=lambda reading: sum(day is None for day in reading.values()))
    if wrong := [day for day in written if best[day] is None]:
        refuse(wrong, "is not a date")
    # With points, the day always comes first.
    if None not in other.values() and (doubtful := [d for d in written if best[d] != other[d] and "." not in d]):
        refuse(doubtful, "could have the day or the month first")
    parsed = pl.Series([best.get(day) for day in days], dtype=pl.Date)
    part.rows = part.rows.with_columns(pl.col(names).replace_strict(cells, parsed, default=None, return_dtype=pl.Date))
