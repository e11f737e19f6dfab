"""The languages that are known, and which of them a set of words is in."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl

from queryworth.arrays import Indices
from queryworth.errors import InputError

# The language that a word in each script is taken for, unless the texts' own language uses that script.
SCRIPT_LANGUAGES = {
    "Latin": "english",
    "Arabic": "arabic",
    "Armenian": "armenian",
    "Cyrillic": "russian",
    "Devanagari": "hindi",
    "Greek": "greek",
    "Han": "chinese",
    "Hangul": "korean",
    "Hebrew": "hebrew",
    "Hiragana": "japanese",
    "Katakana": "japanese",
    "Tamil": "tamil",
    "Thai": "thai",
}
# Brands and model numbers are in Latin letters everywhere, so another script needs no majority.
_MAIN_SCRIPT_SHARE = 0.25
_KANA_SHARE = 0.1
_SPELLING_WEIGHT = 0.5
# A script's usual language wins unless another has clearly more support.
_HEAD_START, _HEAD_START_PER_WORD = 0.75, 0.01


@dataclass(frozen=True)
class Language:
    """One entry of languages.toml."""

    code: str
    scripts: list[str]
    function_words: str
    common_words: str = ""
    spelling: str = ""
    head_first: bool = False


@cache
def languages() -> dict[str, Language]:
    """Every known language, by its English name."""
    entries = tomllib.loads(files("queryworth.text").joinpath("languages.toml").read_text("utf-8"))
    return {name: Language(**entry) for name, entry in entries.items()}


def known_language(typed: str) -> str:
    """A language's name, from its name or a code such as `de` or `pt-BR`."""
    short = str(typed).strip().lower().replace("_", "-").partition("-")[0]
    for name, language in languages().items():
        if short in (name, language.code):
            return name
    raise InputError(f"The language {typed!r} is not known. Leave it out, or use one of: {', '.join(languages())}.")


def scripts(words: pl.Series) -> pl.Series:
    """The script of each word's first letter. Latin stands for any that is not listed, and for digits."""
    found = pl.repeat("Latin", len(words), eager=True)
    foreign = words.str.contains(r"^[^\x00-\u024f]").arg_true()
    if foreign.is_empty():
        return found
    named = (pl.when(pl.first().str.contains(rf"^\p{{{script}}}")).then(pl.lit(script)) for script in SCRIPT_LANGUAGES)
    return found.scatter(
        foreign, words.gather(foreign).to_frame().select(pl.coalesce(*named, pl.lit("Latin"))).to_series()
    )


def guess_language(words: pl.Series, counts: Indices) -> str:
    """The language of different words that occur so often: by script, then by its commonest words and its spelling."""
    counted = pl.DataFrame({"word": words, "count": counts}).filter(~words.str.contains("[0-9]|^[a-z]$")).sort("word")
    counted = counted.with_columns(script=scripts(counted["word"]))
    sizes: dict[str, int] = dict(counted.group_by("script").agg(pl.col("count").sum()).sort("script").iter_rows())
    total = sum(sizes.values())
    kana = sizes.pop("Hiragana", 0) + sizes.pop("Katakana", 0)
    if kana > _KANA_SHARE * sizes.get("Han", 0):
        sizes["Hiragana"] = kana + sizes.pop("Han", 0)
    sizes["Latin"] = int(_MAIN_SCRIPT_SHARE * total)
    script = max(sizes, key=lambda name: (sizes[name], name != "Latin"))
    written = counted.filter(script=script)
    return _best_supported(written["word"], written["count"].to_numpy(), script)


def _best_supported(words: pl.Series, counts: Indices, script: str) -> str:
    usual = SCRIPT_LANGUAGES[script]
    rivals = {name: language for name, language in languages().items() if script in language.scripts}
    if len(rivals) == 1 or words.is_empty():
        return usual
    places = {word: place for place, word in enumerate(words.to_list())}
    spelt = words.to_frame().select(
        pl.first().str.contains(rival.spelling).alias(name) for name, rival in rivals.items()
    )
    claims = _SPELLING_WEIGHT * spelt.to_numpy()
    for column, rival in enumerate(rivals.values()):
        listed = f"{rival.function_words} {rival.common_words}".split()
        claims[[places[word] for word in listed if word in places], column] = 1
    # A word shared by several languages says less, and one word repeated (a brand) must not decide alone.
    support = np.sqrt(counts) @ (claims / np.sqrt(np.maximum(claims.sum(axis=1, keepdims=True), 1)))
    support[spelt.columns.index(usual)] += _HEAD_START + _HEAD_START_PER_WORD * np.sqrt(counts).sum()
    return spelt.columns[int(support.argmax())]
