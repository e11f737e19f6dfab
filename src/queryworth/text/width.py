"""How wide a title is in a search result."""

import unicodedata
from functools import cache

# Cited: Google's desktop results set titles in Arial at 20 pixels, and cut them at about 600.
WIDEST_TITLE, _SIZE = 600, 20
# Arial's advance widths in thousandths of the type size. The rest, digits among them, have the usual one.
_USUAL, _CAPITAL, _FULL = 556, 667, 1000
_ADVANCES = {
    191: "'",
    222: "ijl‘’",
    260: "|",
    278: " !,./:;I[\\]ft·",
    333: "()-r{}“”",
    355: '"•*',
    500: "Jcksvxyz",
    584: "+<=>~",
    611: "FTZ",
    667: "&",
    722: "CDHNRUw",
    778: "GOQ",
    833: "Mm",
    889: "%",
    944: "W",
    1000: "—…@",
}
_ADVANCE = {letter: advance for advance, letters in _ADVANCES.items() for letter in letters}


def title_width(title: str) -> float:
    """In pixels. It is exact for Latin letters, and an estimate for other scripts."""
    return sum(map(_advance, unicodedata.normalize("NFD", title))) * _SIZE / 1000


@cache
def _advance(letter: str) -> int:
    # Decomposed Hangul has its vowels and final consonants apart, and they add no width either.
    if unicodedata.category(letter) in ("Mn", "Cf") or "\u1160" <= letter <= "\u11ff":
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return _FULL
    return _ADVANCE.get(letter, _CAPITAL if letter.isupper() else _USUAL)
