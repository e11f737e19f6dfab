"""Periods that only files' names tell, as in Queries-2026-03-01.csv."""

import re
from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise
from pathlib import PurePath
from statistics import median_low

import polars as pl

from queryworth.data.spans import month_named
from queryworth.sources.dates import parse_date
from queryworth.sources.part import Part

_DATE = r"(?<!\d)20\d\d[-_.]?[01]\d(?:[-_.]?[0-3]\d)?(?!\d)"
# Separate periods differ by at least chance, which is 1. So few keywords, or so little less, tell nothing.
_LEAST_SHARED, _OVERLAPPING = 20, 0.25


def date_by_names(exports: list[list[Part]]) -> None:
    """Each export is a list of files. A date in a name may also be the day of the download, which dates nothing."""
    series: defaultdict[tuple[str, str], dict[date, list[Part]]] = defaultdict(dict)
    for parts in exports:
        lead = parts[0]
        if lead.has("period") or any(part.has("date") or part.has("filter") for part in parts):
            continue
        written = re.findall(_DATE, name := PurePath(lead.name).name)
        days = [day for text in written if (day := parse_date(text, day_first=False))]
        if len(days) == 2 and days[0] < days[1] and min(map(len, written)) >= 8:
            _date(parts, days[0], days[1])
        elif len(days) == len(written) == 1:
            series[lead.folder, re.sub(_DATE, "", name)][days[0]] = parts
    for files in (dict(sorted(files.items())) for files in series.values() if len(files) > 1):
        step = median_low((later - earlier).days for earlier, later in pairwise(files))
        named_months = all(len(re.findall(_DATE, PurePath(parts[0].name).name)[0]) < 8 for parts in files.values())
        monthly = named_months or (len(files) > 2 and all(day.day == 1 for day in files))
        regular = monthly or step == 1 or (step == 7 and len(files) > 2)
        *_, earlier, latest = files.values()
        if regular and not _overlap(earlier[0], latest[0]):
            for day, parts in files.items():
                _date(parts, *((monthly and month_named(f"{day:%Y-%m}")) or (day, day + timedelta(step - 1))))
        else:
            for day, parts in files.items():
                for part in parts:
                    part.updated = day


def _date(parts: list[Part], start: date, end: date) -> None:
    for part in parts:
        part.span = start, end
        part.note("Its period is taken from its name.")


def _overlap(one: Part, other: Part) -> bool:
    """A window that rolls on from one download to the next changes far less than separate periods do."""
    key = "keyword" if one.has("keyword") else "url"
    if not (one.has("impressions") and other.has("impressions")):
        return False
    first, second = pl.col("impressions"), pl.col("impressions_right")
    both = one.rows.join(other.rows, on=key).filter(first + second > 0)
    dispersion = both.select(((first - second) ** 2 / (first + second)).mean()).item()
    return both.height >= _LEAST_SHARED and 0 < dispersion < _OVERLAPPING
