"""The pattern of a site's titles: their parts, the name that they end with, and their capitals."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from queryworth.briefs.parameters import Style
from queryworth.briefs.reading import Reader, is_unspaced, squeezed
from queryworth.text.lexicon import is_word

_BREAK = re.compile(r"(\s*[|｜]\s*|\s+[–—·•»-]+\s+|:\s+|：|(?<=[！？])(?=\w))")
_COMMA = re.compile(r"(,\s+|、)")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}'’-]*")
_INSIDE_A_SENTENCE = regex.compile(rf"(?<=[\p{{Ll}},] ){_WORD.pattern}")


def is_cut(title: str) -> bool:
    """As a results page shows a long one."""
    return title.endswith(("...", "…"))


@dataclass(frozen=True)
class Title:
    """The `head` names the subject, and each of the `clauses` that follow is a separator and its words.

    `prefix` and `suffix` are the site's name with its separator.
    """

    head: str
    clauses: tuple[tuple[str, str], ...] = ()
    prefix: str = ""
    suffix: str = ""

    def __str__(self) -> str:
        return self.prefix + self.head + "".join(mark + words for mark, words in self.clauses) + self.suffix

    @property
    def unbranded(self) -> "Title":
        return replace(self, prefix="", suffix="")


class HouseStyle:
    """Learned from the site's `titles`. `names` are its brand terms. Other `titled` texts and `prose` spell words."""

    def __init__(
        self, titles: list[str], names: Iterable[str], titled: list[str], prose: list[str], reader: Reader
    ) -> None:
        self._titles, self._titled, self._prose, self._reader = titles, titled, prose, reader
        self._names = {squeezed(name) for name in names} - {""}
        self._parts = [parts for title in set(titles) if len(parts := _BREAK.split(title)) > 1]
        self.written = "\n".join([*titles, *titled]).lower()
        least = max(Style.LEAST_TITLES, Style.USUAL * len(set(titles)))
        self._usual_first, self._usual_last = (
            {part for part, count in Counter(parts[end] for parts in self._parts).items() if count >= least}
            for end in (0, -1)
        )

    def parted(self, title: str) -> Title:
        parts, prefix, suffix = _BREAK.split(title), "", ""
        if len(parts) > 1 and is_cut(title):
            parts = parts[:-2]
        if len(parts) > 1 and self._is_name(parts[-1], self._usual_last):
            parts, suffix = parts[:-2], "".join(parts[-2:])
        elif len(parts) > 1 and (parts[0] in self._usual_first or squeezed(parts[0]) in self._names):
            parts, prefix = parts[2:], "".join(parts[:2])
        rest = [piece for at, part in enumerate(parts[1:]) for piece in (_COMMA.split(part) if at % 2 else [part])]
        return Title(parts[0], tuple(zip(rest[::2], rest[1::2], strict=True)), prefix, suffix)

    def _is_name(self, part: str, usual: set[str]) -> bool:
        return part in usual or any(squeezed(part).startswith(name) for name in self._names)

    @cached_property
    def frame(self) -> Title:
        """A title with no subject yet: the site's name where most of its titles have it."""
        frames = Counter((title.prefix, title.suffix) for title in map(self.parted, sorted(set(self._titles))))
        prefix, suffix = frames.most_common(1)[0][0] if frames else ("", "")
        return Title("", (), prefix, suffix)

    @cached_property
    def separator(self) -> str:
        """What parts a title's subject from the rest, its name aside."""
        used = Counter(title.clauses[0][0] for title in map(self.parted, sorted(set(self._titles))) if title.clauses)
        return next(
            (mark for mark, _ in used.most_common() if mark), "｜" if is_unspaced("".join(self._titles)) else ": "
        )

    @cached_property
    def is_title_case(self) -> bool:
        later = [
            word
            for title in self._titles
            for word in self.parted(title).head.split()[1:]
            if word.isalpha() and len(word) > Style.LONGEST_INITIALS and word.lower() != word.upper()
        ]
        if not later:
            return self._reader.language == "english"
        return sum(word[0].isupper() for word in later) >= Style.CAPITALS * len(later)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each word as it is mostly written where it need not have a capital: iPhone, HQ, London."""
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for text in (*self._titles, *self._titled):
            # A title that shouts, or has no capital at all, shows nothing.
            for word in _WORD.findall(text) if text not in (text.upper(), text.lower()) else ():
                seen[word.lower()][word if word[1:] != word[1:].lower() else word.lower()] += 1
        for text in self._prose:
            for word in _INSIDE_A_SENTENCE.findall(text):
                seen[word.lower()][word] += 1
        return {word: forms.most_common(1)[0][0] for word, forms in seen.items()}

    def cased(self, phrase: str, *, opens: bool = True) -> str:
        """A search's words as a title would write them."""
        said = [self._cased(word) for word in phrase.split()]
        if opens and said[0] == said[0].lower():
            said[0] = said[0].capitalize()
        return " ".join(said)

    def _cased(self, word: str) -> str:
        spelt = self._spellings.get(word) or (word.upper() if self._is_initials(word) else word)
        is_small = not self._reader.terms(word) and len(word) < Style.LONGEST_INITIALS
        if spelt != word or is_small or not self.is_title_case:
            return spelt
        return "-".join(part.capitalize() for part in word.split("-"))

    def _is_initials(self, word: str) -> bool:
        if re.fullmatch(r"\w&\w", word):
            return True
        if not (word.isascii() and word.isalnum()) or not self._reader.terms(word):
            return False
        if not word.isalpha():
            return word[0].isalpha() and sum(map(str.isalpha, word)) < Style.LONGEST_INITIALS
        language = self._reader.language
        known = any(is_word(form, language) for form in (word, word.title()))
        return len(word) <= Style.LONGEST_INITIALS and not known and (len(word) < 4 or not set(word) & set("aeiouy"))
