"""Columns under headers that no format declares, which plainly hold volumes, clicks or positions.

One that can only be the figure is used. Where it may be something else, or several may be it, the user is asked.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.sources import parameters
from queryworth.sources.fields import IGNORE, field_of, header_key
from queryworth.sources.formats import Match
from queryworth.sources.header_words import ANOTHER_THING, FIGURES, names, words_of
from queryworth.sources.samples import Sample, is_address, is_date, is_number, mostly

# A plan goes wrong without these, so they are asked about.
_MAIN = {"volume": "search volumes", "clicks": "clicks", "position": "positions", "cost": "the cost of paid clicks"}
# What a figure says nothing without.
_BESIDE = {"vendor_clicks": "position", "url": "position", "cost": "clicks", "cpc": "volume"}
_DOUBTFUL = (
    r"\b(?:global|best|worst|highest|lowest|min|max|competitor|rival|paid|ads?|ppc|local|maps?|bing|yahoo|yandex"
    r"|youtube|amazon|year|yearly|annual|week|weekly|day|daily|micros)\b"
)
_STEPS = set(map(int, parameters.VOLUME_STEPS.split()))


def with_plain_figures(name: str, match: Match, sample: Sample, meanings: Mapping[str, str]) -> Match:
    """`match`, with the figures that it lacks and its other columns hold."""
    if "keyword" not in match.columns or match.format.first_of_twins or match.english:
        return match
    columns, format = dict(match.columns), match.format
    for field in _wanted(match):
        if field in _BESIDE and _BESIDE[field] not in columns:
            continue
        free = [n for n in sample.named if n not in columns.values() and header_key(match.header[n]) not in meanings]
        holding = _holding(field, sample, free)
        plain = [number for number in holding if not _is_doubtful(match.header[number])]
        if len(plain) == 1:
            columns[field] = plain[0]
        elif holding and field in _MAIN:
            raise _question(name, [match.header[number] for number in plain or holding], field)
    if format.tables is None and not format.signature:
        _ask_about_counts(name, replace(match, columns=columns), sample, meanings)
    if format.tables == ("keywords",) and columns.keys() & {"position", "clicks"}:
        format = replace(format, tables=None)
    return replace(match, format=format, columns=columns)


def _wanted(match: Match) -> list[str]:
    """A vendor's table takes only what it has room for, but a list of keywords may have had rankings added."""
    held = {field_of(column).removesuffix("_low") for column in match.columns}
    room = set(match.format.columns)
    if match.format.tables == ("keywords",):
        # Alone, such a list's clicks are those of the whole results page.
        is_measured = any(names(cell, "impressions") for cell in match.header)
        room |= {"position", "url"} | ({"clicks", "impressions"} if is_measured else set())
    return [field for field in FIGURES if field in room - held]


def _holding(field: str, sample: Sample, columns: list[int]) -> list[int]:
    """Those of the columns that may hold the figure: by their headers, or else by their values."""
    kind = is_address if field == "url" else _is_place if field == "position" else is_number
    named = [column for column in columns if names(sample.header[column], field)]
    if holding := [column for column in named if sample.holds(column, kind)]:
        return holding
    if field == "volume":
        return [column for column in columns if _is_in_steps(sample.counts(column))]
    checks = [column for column in columns if field == "position" and _is_a_check(sample.header[column])]
    return [column for column in checks if _are_places(sample.counts(column))]


def _is_a_check(header: str) -> bool:
    """Rank trackers name a column after the day or the site that was checked."""
    return is_date(header.strip()) or is_address(header.strip())


def _is_doubtful(header: str) -> bool:
    return _is_a_check(header) or bool(re.search(_DOUBTFUL, words_of(header)))


def _are_places(counts: list[int]) -> bool:
    """Small volumes are in tens."""
    return any(count % 10 for count in counts) and max(counts) <= parameters.DEEPEST_POSITION + 1


def _is_place(cell: str) -> bool:
    return is_number(cell) or cell.lower().startswith(("not ", "lost"))


def _is_in_steps(counts: list[int]) -> bool:
    """Google rounds volumes to fixed steps, and most vendors pass them on."""
    is_step = [count in _STEPS or (count < 100 and count % 10 == 0) or count > max(_STEPS) for count in counts]
    return mostly(is_step) and len(_STEPS.intersection(counts)) >= parameters.STEPS_TO_SHOW_VOLUMES


def _ask_about_counts(name: str, match: Match, sample: Sample, meanings: Mapping[str, str]) -> None:
    """Keywords with no figure that is understood, beside whole numbers that are spread as volumes or positions are."""
    lacks_volume = not match.columns.keys() & {"volume", "volume_low", "clicks", "impressions", "position"}
    lacks_position = "url" in match.columns and not match.columns.keys() & {"position", "clicks", "impressions"}
    for number in sample.named if lacks_volume or lacks_position else ():
        header, words = match.header[number], words_of(match.header[number])
        is_free = number not in match.columns.values() and header_key(header) not in meanings
        is_other = re.search(rf"{ANOTHER_THING}|\b(?:no|words?|count|length|priority|results|year)\b", words)
        if is_free and not is_other and (counts := sample.counts(number)) and not sample.numbers_the_rows(number):
            if lacks_volume and max(counts) > parameters.DEEPEST_POSITION:
                raise _question(name, [header], "volume")
            if lacks_position and _are_places(counts):
                raise _question(name, [header], "position")


def _question(name: str, headers: list[str], field: str) -> InputError:
    which = "a column" if len(headers) == 1 else "several columns"
    example = shown(headers[-1] if is_date(headers[-1]) else headers[0], 80)
    return InputError(
        f"{name} has {which} that may hold {_MAIN[field]}: {listed(headers)}.",
        Remedy("say which does", "columns", {example: field}),
        Remedy("leave each out", "columns", {example: IGNORE}),
    )
