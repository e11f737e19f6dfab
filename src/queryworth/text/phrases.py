"""Texts as phrases, each with a head: in "steel door hinge for gates" the thing on offer is a hinge."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from queryworth.arrays import Flags, Indices
from queryworth.text.languages import languages
from queryworth.text.stems import word_terms
from queryworth.text.tokens import Tokens, content_words, encode, runs, starts_of, word_tokens

_BREAK = r"[|(\[:;?!–—•·»、。，：｜（【]|, | - "
_NUMBER = r"\d+(?:[.,/]\d+)*"
_INCHES = r'(\d)\s*(?:[iI]n\.|"|″)'
# English stems that searchers and titles write either way.
_SAME = {"feet": "ft", "foot": "ft", "pound": "lb", "lbs": "lb", "gallon": "gal", "ounc": "oz", "quart": "qt"}
_SAME |= {"volt": "v", "watt": "w", "squar": "sq", "cubic": "cu", "kilogram": "kg", "centimet": "cm", "millimet": "mm"}
_COUNTING = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SAME |= {word: str(number) for number, word in enumerate(_COUNTING, start=1)}
_UNITS = ["inch", "ft", "lb", "gal", "oz", "qt", "v", "w", "sq", "cu", "kg", "cm", "mm", "x"]
_NEXT_PHRASE = 0.5


@dataclass(frozen=True)
class Phrased:
    """Terms, each with its weight as a head: 1 in the first phrase, less in later ones, 0 if it is none."""

    terms: Tokens
    heads: NDArray[np.float32]

    def take(self, texts: Indices) -> "Phrased":
        """Those texts, in that order."""
        return Phrased(self.terms.take(texts), self.heads[runs(self.terms.starts[texts], self.terms.lengths[texts])])


def phrased(texts: pl.Series, language: str) -> Phrased:
    """Punctuation and function words end a phrase. Numbers part from their units: 20V is 20 and v."""
    parts = texts.str.replace_all(_INCHES, "$1 inch ").str.replace_all(_BREAK, "\n").str.split("\n")
    by_part = word_tokens(parts.explode(empty_as_null=False))
    worded = Tokens(by_part.vocabulary, by_part.codes, by_part.starts[starts_of(parts.list.len().to_numpy())])
    stems, functional, _ = word_terms(worded.vocabulary, language)
    opens = np.append(functional[worded.codes], False)
    opens[by_part.starts] = True

    spellings = encode(stems)
    pieces = spellings.vocabulary.str.extract_all(rf"{_NUMBER}|\D+").list.eval(pl.element().replace(_SAME))
    spellings = spellings.spell(encode(pieces))
    kept = content_words(worded, functional)
    terms = worded.keep(kept).spell(spellings)
    phrase = np.repeat(np.cumsum(opens[:-1])[kept], spellings.lengths[worded.codes[kept]])
    return Phrased(terms, _heads(terms, phrase, languages()[language].head_first))


def is_number(terms: pl.Series) -> Flags:
    """Which of the terms of `phrased` are numbers."""
    return terms.str.contains(r"^\d").to_numpy()


def _heads(terms: Tokens, phrase: Indices, head_first: bool) -> NDArray[np.float32]:
    measure = is_number(terms.vocabulary) | terms.vocabulary.is_in(_UNITS).to_numpy()
    named = np.flatnonzero(~measure[terms.codes])
    edges = np.diff(phrase[named], prepend=-1) if head_first else np.diff(phrase[named], append=-1)
    is_head = np.zeros(len(phrase), np.bool_)
    is_head[named[edges != 0]] = True
    heads = np.zeros(len(phrase), np.float32)
    heads[is_head] = _NEXT_PHRASE ** terms.keep(is_head).places
    return heads
