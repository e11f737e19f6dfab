"""How long a period is, from its dates or from its name."""

import re
import unicodedata
from calendar import monthrange
from datetime import date

DAYS_IN_MONTH = 365.25 / 12


# In the name of the earlier of two compared periods.
EARLIER = r"(?i)previous|prior|before|last year|vorherig|vorjahr|vorig|précédent|anterior|前|上一"


_UNITS = {"day|tag|jour|dia|dag|天|日": 1, "week|woche|semaine|semana|weken": 7}


_UNITS_OF_MONTHS = "month|monat|mois|mes|maand|个月|か月|ヶ月"


def days_in(start: date, end: date) -> int:
    """With both ends."""
    return (end - start).days + 1


def month_named(label: str) -> tuple[date, date] | None:
    """The first and last day of "2026-02"."""
    if not (found := re.fullmatch(r"([12]\d{3})-(0[1-9]|1[0-2])", label)):
        return None
    year, month = map(int, found.groups())
    return date(year, month, 1), date(year, month, monthrange(year, month)[1])


def days_named(label: str) -> int | None:
    """The length of a period such as "Last 28 days", "Letzte 3 Monate" or "2026-02"."""
    if month := month_named(label):
        return days_in(*month)
    for units, days in {_UNITS_OF_MONTHS: DAYS_IN_MONTH, **_UNITS}.items():
        if found := re.search(rf"(?<!\d)([1-9]\d{{0,2}}) ?(?:derniers? |dernieres? )?(?:{units})", plain_text(label)):
            return None if re.search(r"\d{4}", label) else round(int(found[1]) * days)
    return None


def plain_text(text: str) -> str:
    """In lower case, without accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).lower().strip()
