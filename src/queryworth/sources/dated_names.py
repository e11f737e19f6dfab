"""Periods that only files' names tell, as in Queries-2026-03-01.csv."""

import re
from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise
from math import exp
from pathlib import PurePath
from statistics import median_low

import polars as pl

from queryworth.data.spans import month_named
from queryworth.sources.dates import parse_date
from queryworth.sources.pairing import COPY
from queryworth.sources.part import Part
from queryworth.sources.vendors.search_console import DOWNLOAD

_DATE = r"(?<!\d)20\d\d[-_.]?[01]\d(?:[-_.]?[0-3]\d)?(?!\d)"
# Judged: separate periods differ by at least chance, which is 1 for rows with so many impressions. Windows overlap if
# they differ by under this much, and chance would give as little this seldom.
_LEAST_SHOWN, _OVERLAPPING, _SELDOM = 10, 0.25, 0.002


def date_by_names(exports: list[list[Part]]) -> None:
    """Each export is a list of files. A date in a name may also be the day of the download, which dates nothing."""
    series: defaultdict[tuple[str, bool], defaultdict[date, list[Part]]] = defaultdict(lambda: defaultdict(list))
    for parts in sorted(exports, key=lambda parts: parts[0].label):
        lead = parts[0]
        if lead.has("period") or lead.span or any(part.has("date") or part.period for part in parts):
            continue
        # The label has the folder that tells a file from its namesakes.
        name = own if re.search(_DATE, own := PurePath(lead.name).name) else lead.label
        written = re.findall(_DATE, name)
        days = [day for text in written if (day := parse_date(text, day_first=False))]
        if len(days) == 2 and days[0] < days[1] and min(map(len, written)) >= 8:
            _date(parts, days[0], days[1])
        elif len(days) == len(written) == 1:
            series[re.sub(f"{_DATE}|{COPY}", "", name), len(written[0]) < 8][days[0]] += parts
    for (name, names_months), files in series.items():
        if len(files) > 1:
            _date_series(dict(sorted(files.items())), names_months, are_downloads=DOWNLOAD in name)


def _date_series(files: dict[date, list[Part]], names_months: bool, are_downloads: bool) -> None:
    gaps = [(later - earlier).days for earlier, later in pairwise(files)]
    # A small site has days with nothing to export.
    step = 1 if min(gaps) == 1 and median_low(gaps) < 7 else median_low(gaps)
    monthly = names_months or (len(files) > 2 and all(day.day == 1 for day in files))
    regular = monthly or step == 1 or (step == 7 and len(files) > 2)
    *before, earlier, latest = (parts[0] for parts in files.values())
    repeated = _overlap(earlier, latest) or (not before and earlier.rows.equals(latest.rows))
    for day, parts in files.items():
        if regular and not (repeated or are_downloads):
            _date(parts, *((monthly and month_named(f"{day:%Y-%m}")) or (day, day + timedelta(step - 1))))
        else:
            for part in parts:
                part.updated = day


def _date(parts: list[Part], start: date, end: date) -> None:
    for part in parts:
        part.span = start, end
        part.note("Its period is taken from its name.")


def _overlap(one: Part, other: Part) -> bool:
    """A window that rolls on from one download to the next changes far less than separate periods do."""
    key = [name for name in ("keyword", "url", "country", "device") if one.has(name) and other.has(name)]
    if not (key and one.has("impressions") and other.has("impressions")):
        return False
    first, second = pl.col("impressions"), pl.col("impressions_right")
    both = one.rows.join(other.rows, on=key).filter(first + second >= _LEAST_SHOWN)
    dispersion: float = both.select(((first - second) ** 2 / (first + second)).mean()).item() or 0.0
    # Chernoff's bound on the lower tail of chi-squared.
    return 0 < dispersion < _OVERLAPPING and (dispersion * exp(1 - dispersion)) ** (both.height / 2) < _SELDOM
