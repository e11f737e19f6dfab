"""Counts in sentences."""


def counted(count: float, noun: str) -> str:
    """`1 page`, `1,200 pages`, `3 queries`, `2 searches`."""
    if count != 1:
        ends_in_consonant_y = noun.endswith("y") and noun[-2] not in "aeiou"
        noun = f"{noun[:-1]}ies" if ends_in_consonant_y else noun + ("es" if noun.endswith(("ch", "s")) else "s")
    return f"{count:,.0f} {noun}"
