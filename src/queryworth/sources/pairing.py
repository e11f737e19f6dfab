"""Which files were saved together: by their zip, workbook or folder, by their names, and else by their figures."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import chain
from pathlib import Path, PurePath

from queryworth.data.history import exceeds_site
from queryworth.remedies import Remedy
from queryworth.sources.part import Part

KEEP_APART = Remedy("keep each export in its own folder or zip, with its dates and filters files")
# A browser, and the web page, number a file whose name is taken.
COPY = r"\s*\((\d+)\)"
# Judged: files were saved together if another is this many times, and this many seconds, further off.
_TIMES_FURTHER, _SECONDS_FURTHER = 5, 0.2


def pairs(leads: list[Part], companions: list[Part]) -> Iterator[tuple[Part, Part]]:
    """Each companion with the lead that it came with, where that can be told."""
    shared = set(chain(*map(_words, leads))).intersection(chain(*map(_words, companions)))
    # From the surest sign to the weakest: what names like "march-2026-dates.csv" share, the folder, none.
    signs: list[Callable[[Part], Hashable]] = [
        lambda part: (part.folder, *(word for word in _words(part) if word.isdigit() or word in shared)),
        lambda part: (part.folder, *filter(str.isdigit, _words(part))),
        lambda part: part.folder,
        lambda part: None,
    ]
    paired: set[Part] = set()
    for sign in signs:
        groups: defaultdict[Hashable, tuple[list[Part], list[Part]]] = defaultdict(lambda: ([], []))
        for side, parts in enumerate((leads, companions)):
            for part in (part for part in parts if part not in paired):
                groups[sign(part)][side].append(part)
        for near, beside in groups.values():
            for pair in _within(near, beside, by_copies=sign in signs[:2]):
                paired.update(pair)
                yield pair


def _words(part: Part) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", re.sub(COPY, "", PurePath(part.name).stem.lower()))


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
    claims: defaultdict[Part | None, list[Part]] = defaultdict(list)
    for companion in sorted(companions, key=_copy_number):
        claims[_by_evidence(companion, in_order)].append(companion)
    chosen = ((lead, _by_evidence(lead, rivals)) for lead, rivals in claims.items() if lead)
    return [(lead, companion) for lead, companion in chosen if companion]


def _by_evidence(part: Part, others: list[Part]) -> Part | None:
    """The only one of `others` whose clicks fit; else the one saved at the same time; else that of its number."""
    others = [other for other in others if not (_exceeds(part, other) or _exceeds(other, part))] or others
    if len(others) == 1:
        return others[0]
    *times, own = (Path(each.name).stat().st_mtime if Path(each.name).is_file() else 0 for each in [*others, part])
    # Copying a folder dates its files in any order, which shows where that is not the order of their numbers.
    if times == sorted(set(times)) and len(set(map(_copy_number, others))) == len(others):
        (gap, nearest), (next_gap, _), *_ = sorted((abs(own - time), at) for at, time in enumerate(times))
        if not times[0] < own < times[-1] or next_gap > max(_TIMES_FURTHER * gap, _SECONDS_FURTHER):
            return others[nearest]
    return next((other for other in others if 0 < _copy_number(other) == _copy_number(part)), None)


def _exceeds(lead: Part, days: Part) -> bool:
    return days.has("date", "clicks") and exceeds_site(latest_clicks(lead), float(days.rows["clicks"].sum()))


def latest_clicks(part: Part) -> float:
    """A comparison's first period is its latest."""
    rows = part.rows.filter(period=part.rows["period"][0]) if part.has("period") and part.rows.height else part.rows
    return float(rows["clicks"].sum()) if part.has("clicks") else 0.0


def _copy_number(part: Part) -> int:
    return int(found[1]) if (found := re.search(COPY, PurePath(part.name).name)) else 0
