"""Which words of a search a text says, however each spells them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import pairwise

import polars as pl
import regex

from queryworth.briefs.parameters import Wordings
from queryworth.keywords.lexicon import lexicon
from queryworth.keywords.wording import YEAR
from queryworth.text.lexicon import slips
from queryworth.text.stems import word_terms
from queryworth.text.tokens import UNSPACED, encode, words

_KEPT = 4096
_ADDRESS = re.compile(r"\w\.[a-z]{2,3}$")
_SIGNS = re.compile(r"[\W_]+")
_COUNTING = "one two three four five six seven eight nine ten"
_NUMBERS = {word: str(at) for at, word in enumerate(_COUNTING.split(), 1)}
# Words of a search that no section could be written about.
_NO_TOPIC = {"sale", "between", "complete", "full", "v"}


def is_unspaced(text: str) -> bool:
    """Whether it has letters of a script that puts no space between words."""
    return regex.search(f"[{UNSPACED}]", text) is not None


def squeezed(text: str) -> str:
    """Only its letters and digits, in lower case."""
    return _SIGNS.sub("", text.lower())


class Reader:
    """Turns words, as they stand between spaces, into terms. Synonyms are one term, and function words have none."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._lexicon = lexicon(language)
        self._neutral = {self._lexicon.synonyms.get(term, term) for term in self._lexicon.neutral}
        self._general = {
            self._lexicon.synonyms.get(term, term) for term in (*self._lexicon.markets, *self._lexicon.vague)
        }
        self._terms: dict[str, frozenset[str]] = {}
        # Drafts of one title ask about the same few words over and over.
        self.terms, self.is_filler = lru_cache(_KEPT)(self._terms_of), lru_cache(_KEPT)(self._is_filler)
        self.said = lru_cache(_KEPT)(lambda text: Said(text, self))

    def learn(self, texts: Iterable[str | None]) -> None:
        """Many texts at once are far quicker than each when it is met."""
        new = list({word for text in texts for word in (text or "").lower().split()}.difference(self._terms))
        if not new:
            return
        worded = encode(words(pl.Series(new)))
        stems, functional, _ = word_terms(worded.vocabulary, self.language)
        found = worded.keep(~functional[worded.codes]).spell(encode(stems)).lists().to_list()
        same = self._lexicon.synonyms | _NUMBERS
        self._terms |= {
            word: frozenset(same.get(term, term) for term in its) for word, its in zip(new, found, strict=True)
        }

    def _terms_of(self, text: str) -> frozenset[str]:
        said = text.lower().split()
        if not all(word in self._terms for word in said):
            self.learn([text])
        return frozenset().union(*map(self._terms.__getitem__, said))

    def _is_filler(self, word: str) -> bool:
        """A word such as "the", "best" or a year changes nothing of what a page must say."""
        return self.terms(word) <= self._neutral or bool(_ADDRESS.search(word) or re.search(YEAR, word))

    def is_topic(self, word: str, subject: frozenset[str]) -> bool:
        """The site's own `subject` is none, nor is its country."""
        return word.removesuffix("s") not in _NO_TOPIC and bool(self.terms(word) - self._general - subject)

    def telling(self, text: str) -> list[str]:
        return [word for word in text.split() if not self.is_filler(word)]

    def opposed(self, one: str, other: str) -> bool:
        """Whether each has its own number, or its own one of such alternatives as men's and women's."""
        first, second = (self.terms(" ".join(self.telling(text))) for text in (one, other))
        lines = self._lexicon.contrasts
        kinds = [{0 if term.isdigit() else lines.get(term) for term in own} for own in (first - second, second - first)]
        return bool(kinds[0] & kinds[1] - {None})


class Said:
    """What one text says."""

    def __init__(self, text: str, reader: Reader) -> None:
        self._text, self._reader = text, reader
        self.terms = reader.terms(text)
        self._has: dict[str, bool] = {}
        self._slips: dict[tuple[str, int], set[str]] = {}

    @cached_property
    def _spellings(self) -> set[str]:
        """Its words, and each two neighbours as one."""
        parts = _SIGNS.split(self._text.lower())
        return {*parts, *(one + other for one, other in pairwise(parts))}

    @cached_property
    def _long_forms(self) -> dict[tuple[str, int], list[str]]:
        """The words and terms that are long enough for a slip, by their first letter and their length."""
        found = defaultdict(list)
        for form in {*self.terms, *_SIGNS.split(self._text.lower())}:
            if len(form) >= Wordings.SHORTEST_SLIP and form.isalpha():
                found[form[0], len(form)].append(form)
        return dict(found)

    def lacks(self, search: str) -> list[str]:
        """The telling words of `search` that it does not say, in their order."""
        said = search.split()
        lacking = [at for at, word in enumerate(said) if not self._reader.is_filler(word) and not self.has(word)]
        if not lacking:
            return []
        joined = {at for at, pair in enumerate(pairwise(said)) if squeezed("".join(pair)) in self._spellings}
        return [said[at] for at in lacking if not joined & {at - 1, at}]

    def has(self, word: str) -> bool:
        if word not in self._has:
            self._has[word] = self._says(word)
        return self._has[word]

    def _says(self, word: str) -> bool:
        unsaid = self._reader.terms(word) - self.terms
        if not unsaid or squeezed(word) in self._spellings or all(map(self._is_slip, unsaid)):
            return True
        return len(self.terms) <= Wordings.NAME_TERMS and all(map(self._is_clipped, unsaid))

    def _is_clipped(self, term: str) -> bool:
        """In a name, "sec" is "secondary", and "p2" is "Primary 2"."""
        if len(parts := re.findall(r"\d+|\D+", term)) > 1:
            return all(
                part in self.terms if part.isdigit() else any(own.startswith(part) for own in self.terms)
                for part in parts
            )
        shortest = Wordings.SHORTEST_CLIPPED
        ends = (sorted((term, own), key=len) for own in self.terms if own[:shortest] == term[:shortest])
        return term.isalpha() and any(len(short) >= shortest and long.startswith(short) for short, long in ends)

    def _is_slip(self, term: str) -> bool:
        """A slip keeps the first letter, and changes the length by one at most."""
        if len(term) < Wordings.SHORTEST_SLIP or not term.isalpha():
            return False
        own, lengths = slips(term[1:]), range(len(term) - 1, len(term) + 2)
        return any(not own.isdisjoint(self._slips_of((term[0], length))) for length in lengths)

    def _slips_of(self, shape: tuple[str, int]) -> set[str]:
        if shape not in self._slips:
            self._slips[shape] = {slip for form in self._long_forms.get(shape, ()) for slip in slips(form[1:])}
        return self._slips[shape]
