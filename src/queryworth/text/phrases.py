"""Texts as phrases, each with a head: in "steel door hinge for gates" the thing on offer is a hinge."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.arrays import Flags, Floats, Indices
from queryworth.text.languages import languages
from queryworth.text.stems import word_terms
from queryworth.text.tokens import Tokens, encode, runs, starts_of, word_tokens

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
    """Terms, and for each its `phrase`, whether it is `functional`, and whether it is a `measure`: a number or a unit.

    `stems` numbers the word that a term begins, and is -1 for the word's further terms.
    """

    terms: Tokens
    phrases: Indices
    stems: Indices
    functional: Flags
    measures: Flags
    head_first: bool

    def take(self, texts: Indices) -> "Phrased":
        """Those texts, in that order."""
        return self._with(self.terms.take(texts), runs(self.terms.starts[texts], self.terms.lengths[texts]))

    def bare(self) -> Flags:
        """Which texts have nothing but function words, as "the who" has."""
        return np.asarray(np.diff(starts_of(~self.functional)[self.terms.starts]) == 0)

    def content(self, whole: Flags | None = None) -> "Phrased":
        """Without function words, except in the texts to be kept `whole`: by default, the `bare` ones."""
        kept = ~self.functional | (self.bare() if whole is None else whole)[self.terms.owners]
        return self._with(self.terms.keep(kept), kept)

    def prominence(self, counted: Flags) -> Floats:
        """1 for a term in the first phrase, and less for each phrase before it that has a `counted` term."""
        phrase, bounds = self._numbered(counted)
        filled = starts_of(np.diff(bounds) > 0)[phrase]
        weights: Floats = _NEXT_PHRASE ** (filled - filled[self.terms.starts[self.terms.owners]])
        return weights

    def heads(self, counted: Flags) -> Floats:
        """The `prominence` of each term that would head its phrase beside the `counted` terms alone, and else 0."""
        counted = counted & ~self.measures
        (phrase, bounds), before = self._numbered(counted), starts_of(counted)
        leads = before[:-1] == bounds[phrase] if self.head_first else before[1:] == bounds[phrase + 1]
        weights: Floats = (leads & ~self.measures) * self.prominence(counted)
        return weights

    def _numbered(self, counted: Flags) -> tuple[Indices, Indices]:
        """Each term's phrase from 0, and how many `counted` terms come before each phrase and after the last."""
        opens = (np.diff(self.phrases, prepend=-1) != 0) | (self.terms.places == 0)
        return np.cumsum(opens) - 1, starts_of(counted)[np.append(np.flatnonzero(opens), len(opens))]

    def _with(self, terms: Tokens, chosen: Indices | Flags) -> "Phrased":
        return Phrased(
            terms,
            self.phrases[chosen],
            self.stems[chosen],
            self.functional[chosen],
            self.measures[chosen],
            self.head_first,
        )


def phrased(texts: pl.Series, language: str) -> Phrased:
    """Punctuation and function words end a phrase. Numbers part from their units: 20V is 20 and v."""
    parts = texts.str.replace_all(_INCHES, "$1 inch ").str.replace_all(_BREAK, "\n").str.split("\n")
    by_part = word_tokens(parts.explode(empty_as_null=False))
    worded = Tokens(by_part.vocabulary, by_part.codes, by_part.starts[starts_of(parts.list.len().to_numpy())])
    stems, functional, _ = word_terms(worded.vocabulary, language)
    opens = np.append(functional[worded.codes], False)
    opens[by_part.starts] = True

    spellings = encode(stems)
    pieces = encode(spellings.vocabulary.str.extract_all(rf"{_NUMBER}|\D+").list.eval(pl.element().replace(_SAME)))
    stemmed = worded.spell(spellings)
    terms = stemmed.spell(pieces)
    word = np.repeat(spellings.take(worded.codes).owners, pieces.lengths[stemmed.codes])
    begun = np.full(len(word), -1)
    begun[starts_of(pieces.lengths[stemmed.codes])[:-1]] = stemmed.codes
    measures = is_number(terms.vocabulary) | terms.vocabulary.is_in(_UNITS).to_numpy()
    return Phrased(
        terms,
        phrases=np.cumsum(opens[:-1])[word],
        stems=begun,
        functional=functional[worded.codes][word],
        measures=measures[terms.codes],
        head_first=languages()[language].head_first,
    )


def is_number(terms: pl.Series) -> Flags:
    """Which of the terms of `phrased` are numbers."""
    return terms.str.contains(r"^\d").to_numpy()
