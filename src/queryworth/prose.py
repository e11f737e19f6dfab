"""Counts, and users' text, in sentences."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import PurePath

_MOST_LISTED = 12


def counted(count: float, noun: str) -> str:
    """`1 page`, `1,200 pages`, `3 queries`, `2 searches`."""
    if count != 1:
        ends_in_consonant_y = noun.endswith("y") and noun[-2] not in "aeiou"
        noun = f"{noun[:-1]}ies" if ends_in_consonant_y else noun + ("es" if noun.endswith(("ch", "s")) else "s")
    return f"{count:,.0f} {noun}"


def shown(text: object, length: int = 40) -> str:
    """A user's cell or header, short and safe enough for a message."""
    printable = "".join(letter if letter.isprintable() else " " for letter in str(text)[: length + 1])
    return printable if len(printable) <= length else printable[:length] + "…"


def listed(items: Collection[object], length: int = 40) -> str:
    """The first few of a user's cells or headers, for a message."""
    rest = len(items) - _MOST_LISTED
    return ", ".join(shown(item, length) for item in islice(items, _MOST_LISTED)) + (
        f" and {rest:,} more" if rest > 0 else ""
    )


def short_names(paths: Collection[str]) -> dict[str, str]:
    """Each file's name, with only the folders that tell it from its namesakes. A zip is part of the name."""
    namesakes: defaultdict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for path in paths:
        outer, *inner = re.split(r"(?i)(?<=\.zip)/", path, maxsplit=1)
        namesakes["/".join([PurePath(outer).name, *inner])][path] = PurePath(outer).parent.parts[::-1]
    names: dict[str, str] = {}
    for name, folders in namesakes.items():
        shared = set.intersection(*map(set, folders.values()))
        own = {path: [step for step in steps if step not in shared] for path, steps in folders.items()}
        depth = next((n for n in range(64) if len({tuple(steps[:n]) for steps in own.values()}) == len(own)), 1)
        names |= {path: "/".join([*reversed(steps[:depth]), name]) for path, steps in own.items()}
    return names


def joined(things: Sequence[str], by: str = "and") -> str:
    """`a, b and c`."""
    *others, last = things
    return f"{', '.join(others)} {by} {last}" if others else last


def quoted(things: Sequence[str], by: str = "and") -> str:
    """`“a” and “b”`."""
    return joined([f"“{thing}”" for thing in things], by)
