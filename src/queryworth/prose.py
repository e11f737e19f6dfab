"""Counts, and users' text, in sentences."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import islice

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
    """Each file's name, with only as many of its folders as tell it from the others. A zip is part of the name."""
    steps = {
        path: re.sub(r"(?i)(\.zip)/.*", lambda found: found[0].replace("/", "\0"), path.replace("\\", "/")).split("/")
        for path in paths
    }
    names: dict[str, str] = {}
    for length in range(1, max(map(len, steps.values()), default=0) + 1):
        endings = {path: "/".join(each[-length:]) for path, each in steps.items()}
        uses = Counter(endings.values())
        names = {path: ending.replace("\0", "/") for path, ending in endings.items() if uses[ending] == 1} | names
    return {path: names.get(path, path) for path in paths}
