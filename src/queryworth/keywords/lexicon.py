"""Reads lexicon.toml: the synonyms, contrasts and page-neutral words of a language, as terms."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import polars as pl

from queryworth.text.tokens import terms


@dataclass(frozen=True)
class Lexicon:
    """`synonyms` gives a term's meaning, and `contrasts` the number, from 1, of a meaning's line of alternatives."""

    phrases: list[str]
    neutral: list[str]
    vague: list[str]
    markets: list[str]
    unsaid: list[str]
    synonyms: dict[str, str]
    contrasts: dict[str, int]

    def with_phrases(self, texts: pl.Series) -> pl.Series:
        """With each phrase as one word."""
        for phrase in self.phrases:
            texts = texts.str.replace_all(rf"(?-u:\b){phrase.strip('_').replace('_', '[ -]')}(?-u:\b)", _joined(phrase))
        return texts


def _joined(word: str) -> str:
    """No stemmer takes off a q, so a phrase stays apart from the words that it resembles."""
    return word.replace("_", "") + "q" if "_" in word else word


@cache
def lexicon(language: str) -> Lexicon:
    entry = tomllib.loads(files("queryworth.keywords").joinpath("lexicon.toml").read_text("utf-8")).get(language, {})

    words = " ".join(entry.values()).split()
    stems = dict(
        zip(
            words, terms(pl.Series([_joined(word) for word in words], dtype=pl.String), language).to_list(), strict=True
        )
    )

    def lines(name: str) -> list[list[str]]:
        return [[term for word in line.split() for term in stems[word]] for line in entry.get(name, "").splitlines()]

    def listed(name: str) -> list[str]:
        return [term for line in lines(name) for term in line]

    phrases = {word for word in words if "_" in word}
    return Lexicon(
        phrases=sorted(phrases, key=lambda phrase: (-len(phrase), phrase)),
        neutral=listed("neutral"),
        vague=listed("vague"),
        markets=listed("markets"),
        unsaid=listed("unsaid"),
        synonyms={term: line[0] for line in lines("synonyms") for term in line},
        contrasts={term: at for at, line in enumerate(lines("contrasts") + lines("markets"), 1) for term in line},
    )
