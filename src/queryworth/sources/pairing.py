"""Which files were saved together: by their zip, workbook or folder, by their names, and else by their figures."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path, PurePath

from queryworth.data.history import exceeds_site
from queryworth.errors import InputError
from queryworth.prose import listed
from queryworth.remedies import Remedy
from queryworth.sources.part import Part

KEEP_APART = Remedy("keep each export in its own folder or zip, with its dates and filters files")
# A browser, and the web page, number a file whose name is taken.
_COPY = r"\s*\((\d+)\)"
# Files were saved together if another is this many times, and this many seconds, further off.
_TIMES_FURTHER, _SECONDS_FURTHER = 5, 0.2

# From the surest sign to the weakest: the numbers in names like "march-2026-dates.csv", the folder, none.
_SIGNS: tuple[Callable[[Part], Hashable], ...] = (
    lambda part: (part.folder, *re.findall(r"\d+", re.sub(_COPY, "", PurePath(part.name).name))),
    lambda part: part.folder,
    lambda part: None,
)


def pairs(leads: list[Part], companions: list[Part], matters: Callable[[Part], bool]) -> Iterator[tuple[Part, Part]]:
    """Each companion with the lead that it came with. One that `matters` is not left in doubt."""
    leads, companions = list(leads), list(companions)
    for sign in _SIGNS:
        groups: defaultdict[Hashable, tuple[list[Part], list[Part]]] = defaultdict(lambda: ([], []))
        for side, parts in enumerate((leads, companions)):
            for part in parts:
                groups[sign(part)][side].append(part)
        for near, beside in groups.values():
            for lead, companion in _within(near, beside, by_copies=sign is _SIGNS[0]):
                if lead in leads:
                    leads.remove(lead)
                    companions = [other for other in companions if other is not companion]
                    yield lead, companion
    if len(leads) + len(companions) > 2 and leads and (doubtful := next(filter(matters, companions), None)):
        names = listed([lead.label for lead in leads], 200)
        raise InputError(f"It is unclear which of these {doubtful.label} came with: {names}.", KEEP_APART)


def _within(leads: list[Part], companions: list[Part], by_copies: bool) -> list[tuple[Part, Part]]:
    if not leads or not companions:
        return []
    if all(part.rows.equals(parts[0].rows) for parts in (leads, companions) for part in parts):
        return [(lead, companions[min(at, len(companions) - 1)]) for at, lead in enumerate(leads)]
    if not by_copies:
        return []
    numbered = {_copy_number(lead): lead for lead in leads}
    if len(numbered) < len(leads):
        return []
    # Each name is numbered on its own, so "Dates.csv" goes with "Queries.csv" only if no export lacks its dates.
    if sorted(map(_copy_number, companions)) == sorted(numbered):
        return [(numbered[_copy_number(companion)], companion) for companion in companions]
    in_order = [numbered[number] for number in sorted(numbered)]
    found = ((_by_evidence(in_order, companion), companion) for companion in companions)
    return [(lead, companion) for lead, companion in found if lead]


def _by_evidence(leads: list[Part], companion: Part) -> Part | None:
    """The only one of `leads` that it has room for; else the one saved at the same time; else that of its number."""
    if companion.has("date", "clicks"):
        room = float(companion.rows["clicks"].sum())
        leads = [lead for lead in leads if not exceeds_site(latest_clicks(lead), room)] or leads
    if len(leads) == 1:
        return leads[0]
    *times, own = (Path(part.name).stat().st_mtime if Path(part.name).is_file() else 0 for part in [*leads, companion])
    # Copying a folder dates its files in any order, which shows where that is not the order of their numbers.
    if times == sorted(set(times)):
        (gap, nearest), (next_gap, _), *_ = sorted((abs(own - time), at) for at, time in enumerate(times))
        if not times[0] < own < times[-1] or next_gap > max(_TIMES_FURTHER * gap, _SECONDS_FURTHER):
            return leads[nearest]
    return next((lead for lead in leads if 0 < _copy_number(lead) == _copy_number(companion)), None)


def latest_clicks(part: Part) -> float:
    """A comparison's first period is its latest."""
    rows = part.rows.filter(period=part.rows["period"][0]) if part.has("period") and part.rows.height else part.rows
    return float(rows["clicks"].sum()) if part.has("clicks") else 0.0


def _copy_number(part: Part) -> int:
    return int(found[1]) if (found := re.search(_COPY, PurePath(part.name).name)) else 0
