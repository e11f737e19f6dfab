"""Search Console's sheets in any language, known by their values and put into English.

A sheet of figures has clicks, impressions, and a rate that is the one over the other. Its other columns say what the
rows are of.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise, permutations, takewhile

import polars as pl

from queryworth.sources import parameters
from queryworth.sources.countries import is_country
from queryworth.sources.header_words import names_a_price
from queryworth.sources.part import Part
from queryworth.sources.samples import Sample, as_count, as_decimal, is_date, is_number, is_url, is_words, mostly
from queryworth.sources.vendors.search_console import BREAKDOWN, UNORDERED, device_name

# The periods that Search Console offers all differ in their number, which therefore tells the unit.
_UNITS = {24: "hours", 7: "days", 28: "days", 3: "months", 6: "months", 12: "months", 16: "months"}
_APPEARANCE = "Search Appearance"
_WIDEST = 12
# Bing's sheet of queries is like it, but has impressions before clicks.
_BING = {
    "Top queries": "Keyword",
    **{name: name for name in ("Impressions", "Clicks", "CTR")},
    "Position": "Avg. Position",
}


def figures_in_english(sample: Sample) -> dict[int, str]:
    """The English header of each column, or nothing if it is no sheet of figures."""
    said = " ".join(sample.header).lower()
    if not 3 <= len(sample.named) <= _WIDEST or ("clicks" in said and "impressions" in said):
        return {}
    numeric = [column for column in sample.named if _is_figure(sample, column)]
    if not (periods := _periods(sample, numeric)) or not (subjects := _subjects(sample, numeric)):
        return {}
    if not (labels := _labels(sample, periods, min(subjects)) if len(periods) == 2 else [""]):
        are_twins = {sample.header[at] for at in periods[0]} == {sample.header[at] for at in periods[1]}
        return subjects | {min(periods[0]): UNORDERED} if are_twins else {}
    english = subjects | {
        column: f"{label} {name}".strip()
        for label, figures in zip(labels, periods, strict=False)
        for column, name in figures.items()
    }
    if [english[column] for column in sorted(english)] == list(_BING):
        return {column: _BING[name] for column, name in english.items()}
    return english


def filters_in_english(sample: Sample) -> dict[int, str]:
    """A few lines of a name and a value, which open with the kind of search and the period."""
    if len(sample.named) != 2 or sample.known or not 2 <= len(sample.rows) < parameters.BREAKDOWN_ROWS:
        return {}
    names, values = map(sample.cells, sample.named)
    is_filled = len(set(names)) == len(values) == len(sample.rows) and not re.search(r"\d", "".join(names))
    opening = sorted(values[:2], key=is_period)
    if is_filled and is_period(opening[1]) and not re.search(r"\d", opening[0]):
        return dict(zip(sample.named, ("Filter", "Value"), strict=True))
    return {}


def is_period(said: str) -> bool:
    """One that Search Console offers, or a range of dates."""
    is_range = len(re.findall(r"\d+", said)) >= 3 and re.search(r"20\d\d|\d\d?[./]\d\d?[./]\d\d", said)
    return not is_url(said) and not said.startswith(("+", "-", "~")) and bool(is_range or _length(said))


def period_in_english(said: str) -> str:
    return f"Last {length}" if (length := _length(said)) else said


def _length(said: str) -> str | None:
    """Such as "28 days"."""
    numbers = [int(number) for number in re.findall(r"\d{1,9}", said)]
    is_offered = len(numbers) == 1 and numbers[0] in _UNITS and not is_number(said)
    return f"{numbers[0]} {_UNITS[numbers[0]]}" if is_offered else None


def _is_figure(sample: Sample, column: int) -> bool:
    """In a short sheet one spoilt cell is a large share, and must still be reported and not cost its column."""
    are_numbers = [is_number(cell) for cell in sample.cells(column)]
    is_spoilt = column != sample.named[0] and any(are_numbers) and are_numbers.count(False) == 1
    return (mostly(are_numbers) or is_spoilt) and not sample.holds(column, is_date)


def _subjects(sample: Sample, figures: list[int]) -> dict[int, str]:
    """What the rows are of. Columns after the figures are a user's remarks, unless none is before them."""
    others = [column for column in sample.named if column not in figures and sample.cells(column)]
    columns = [column for column in others if column < figures[-1]] or others
    subjects = {column: name for column in columns if (name := _subject(sample, column))}
    # An ads report has further columns of words, such as its campaigns.
    is_sheet = len(set(subjects.values())) == len(columns) and (
        len(columns) == 1 or _APPEARANCE not in subjects.values()
    )
    return subjects if is_sheet else {}


def _subject(sample: Sample, column: int) -> str | None:
    """Queries are in lower case, and the names of countries, devices and kinds of appearance are not."""
    if sample.holds(column, is_url):
        return "Top pages"
    if sample.holds(column, is_date):
        return "Date"
    cells = sample.cells(column)
    # A query may well be a number or a domain.
    if not mostly([is_words(cell) and re.search(r"[^\W\d]", cell) for cell in cells], 0.5):
        return None
    if sample.known.get(column) == "keyword" or any(cell[0].islower() for cell in cells):
        return "Top queries"
    if all(map(device_name, cells)):
        return "Device"
    if mostly([is_country(cell) for cell in cells], parameters.KNOWN_COUNTRIES):
        return "Country"
    is_named = len(cells) < parameters.BREAKDOWN_ROWS and all(cell[0].isupper() for cell in cells)
    return _APPEARANCE if is_named else "Top queries"


def _periods(sample: Sample, columns: list[int]) -> list[dict[int, str]]:
    """The figures of its one period, or of the two that it compares. Where values cannot tell, their order does."""
    count = 1 if len(columns) <= 4 else 2
    if len(columns) == 2 or (len(columns) == 3 and not _rated(sample, columns)):
        return _unrated(sample, columns)
    if len(columns) not in (3 * count, 4 * count):
        return []
    periods, left = [], columns
    for first in range(count):
        usual = [column for column in columns[first::count] if column in left]
        if not (found := _rated(sample, usual) or _rated(sample, left)):
            return []
        periods.append(dict(zip(found, ("Clicks", "Impressions", "CTR"), strict=True)))
        left = [column for column in left if column not in found]
    periods.sort(key=min)
    for figures, column in zip(periods, left, strict=False):
        if not _may_be_positions(sample, column, shown=list(figures)[1]):
            return []
        figures[column] = "Position"
    return periods


def _rated(sample: Sample, columns: list[int]) -> tuple[int, ...] | None:
    """Of these, the clicks, the impressions and their rate."""
    counts = {column: [as_count(row[column]) for row in sample.rows] for column in columns}
    rates = {column: [as_decimal(row[column]) for row in sample.rows] for column in columns}
    for clicks, shown, rate in permutations(columns, 3):
        rows = [row for row in zip(counts[clicks], counts[shown], rates[rate], strict=True) if None not in row]
        is_whole = sample.counts(clicks) and sample.counts(shown)
        if is_whole and mostly([_is_rate(*row) for row in rows]):
            return clicks, shown, rate
    return None


def _is_rate(clicks: float | None, shown: float | None, rate: float | None) -> bool:
    """As a share, or a percentage with or without its sign."""
    if not (clicks and shown):
        return not (clicks or rate)
    share, rate = clicks / shown, rate or 0
    return abs(rate - share) <= parameters.RATE_ROUNDING or abs(rate - 100 * share) <= 10 * parameters.RATE_ROUNDING


def _unrated(sample: Sample, columns: list[int]) -> list[dict[int, str]]:
    """An export with its rate switched off still has its rows by clicks, and then by impressions."""
    clicks, shown = sample.counts(columns[0]), sample.counts(columns[1])
    if len(clicks) != len(shown) or not all(_may_be_positions(sample, column, columns[1]) for column in columns[2:]):
        return []
    rows = list(zip(clicks, shown, strict=True))
    is_sorted = len(rows) >= parameters.ROWS_TO_SHOW_AN_ORDER and all(one >= other for one, other in pairwise(rows))
    is_named = [sample.known.get(column) for column in columns[:2]] == ["clicks", "impressions"]
    if is_named or (is_sorted and len(set(clicks)) > 1 and all(few <= many for few, many in rows)):
        return [dict(zip(columns, ("Clicks", "Impressions", "Position"), strict=False))]
    return []


def _may_be_positions(sample: Sample, column: int, shown: int) -> bool:
    """Whatever was shown has a position of 1 or more, where an ad that nobody clicked has a cost of 0."""
    if names_a_price(sample.header[column]):
        return False
    cells = [row[column] for row in sample.rows if is_number(row[column]) and as_count(row[shown])]
    return all("%" not in cell and 1 <= (as_decimal(cell) or 0) <= parameters.DEEPEST_AVERAGE for cell in cells)


def _labels(sample: Sample, periods: list[dict[int, str]], subject: int) -> list[str]:
    """A period's name is what its headers share. Without dates, only their order tells which is the later."""
    names = []
    for figures in periods:
        headers = [" ".join(sample.header[column].split()) for column in figures]
        start, end = _shared_start(headers), _shared_start([header[::-1] for header in headers])[::-1]
        names.append(max(start, end, key=len).strip(" :-_()"))
    length, earlier = map(_length, names)
    if not length and all(map(is_period, names)) and len(set(names)) == 2:
        return names
    order = [subject, *chain(*zip(*periods, strict=True))]
    if order != sorted(order):
        return []
    if length:
        return [f"Last {length}", f"Previous {earlier}" if earlier else "Same period last year"]
    return ["Last period", "Previous period"]


def _shared_start(texts: list[str]) -> str:
    return "".join(
        letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    )


def set_aside_breakdowns(parts: Sequence[Part]) -> None:
    """In a script with no capitals, devices and kinds of appearance pass for queries. An export has one list of those.

    It is the longest that does not add up to the site's total.
    """
    exports: defaultdict[tuple[str, str], list[Part]] = defaultdict(list)
    for part in parts:
        if "keyword" in part.told_by_values and part.is_search_console:
            exports[part.folder, part.headers.get("impressions", "")].append(part)
    days = [part for part in parts if part.has("date", "impressions") and not part.has("keyword")]
    totals = {part.rows["impressions"].sum() for part in days}
    for sheets in exports.values():
        queries = max(sheets, key=lambda part: (part.rows["impressions"].sum() not in totals, part.rows.height))
        for part in sheets:
            if part.headers["keyword"] != queries.headers["keyword"]:
                part.drop("not needed", pl.lit(True))
                part.format, part.rows, part.notes = BREAKDOWN, pl.DataFrame(), {}
