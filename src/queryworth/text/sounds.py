"""A word's consonants in broad classes, by which a name is known in another script: "Samsung" and "самсунг"."""

import re
import unicodedata
from functools import cache

import polars as pl

_CLASSES = dict(zip("bpfckqgjszxtdlrmn", "bppkkkkksssttrrmn", strict=True))
# Unicode names a letter by its sound: BET, KAF and KA start with it, and EM and ES end with it.
_LETTER_NAME = re.compile(r"(?<!CJK).* LETTER (?:\w+ )?(?:E(?=[FLMNRS]$))?(\w)\w*$")


def consonants(words: pl.Series) -> pl.Series:
    """Vowels and the letters that often stand for them (h, v, w, y) are left out, and a doubled sound counts once."""
    return pl.Series([re.sub(r"(.)\1+", r"\1", "".join(map(_sound, word))) for word in words], dtype=pl.String)


@cache
def _sound(letter: str) -> str:
    named = _LETTER_NAME.match(unicodedata.name(letter, "").partition(" WITH ")[0])
    return _CLASSES.get(named[1].lower(), "") if named else ""
