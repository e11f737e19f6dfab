"""Counts, and users' text, in sentences."""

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


def listed(items: Collection[object]) -> str:
    """The first few of a user's cells or headers, for a message."""
    rest = len(items) - _MOST_LISTED
    return ", ".join(map(shown, islice(items, _MOST_LISTED))) + (f" and {rest:,} more" if rest > 0 else "")
