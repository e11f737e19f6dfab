"""Whether a keyword and a page are in different languages."""

import numpy as np
import polars as pl

from queryworth.keywords.matching_pairs import Pairs
from queryworth.keywords.matching_words import Evidence
from queryworth.keywords.parameters import Matching
from queryworth.text.languages import SCRIPT_LANGUAGES, languages, scripts
from queryworth.text.tokens import words
from queryworth.text.urls import host, path, path_words

_FOREIGN_LETTER = r"[\p{L}--\p{Latin}]"


def marked_language(url: pl.Expr) -> pl.Expr:
    """The language that an address states, as in /de/, /en-gb/, /gb-en/ or de.example.com. Null if none."""
    names = {language.code: name for name, language in languages().items()}
    folder = path(url).str.to_lowercase().str.extract_groups(r"^/([a-z]{2})(?:[-_]([a-z]{2}))?(?:[/?]|$)")
    first, second = folder.struct[0], folder.struct[1]
    # No country is called "en", so in /es-en/ it is the language.
    codes = pl.when(second == "en").then(second), first, second, host(url).str.extract(r"^([a-z]{2})\.[^.]+\.")
    return pl.coalesce(code.replace_strict(names, default=None, return_dtype=pl.String) for code in codes)


def language_evidence(keywords: pl.Series, pages: pl.DataFrame, language: str, pairs: Pairs) -> Evidence:
    """`language` is that of most keywords, and so is taken for that of the pages that state none."""
    names = {entry.code: name for name, entry in languages().items()}
    url = pl.col("url")
    stated = pl.col("language").str.to_lowercase().str.extract("^[a-z]+", 0)
    told = pages.select(
        spoken=pl.coalesce(stated.replace_strict(names, default=None, return_dtype=pl.String), marked_language(url)),
        text=pl.concat_str(path_words(url), "title", ignore_nulls=True),
        regional=path(url).str.contains(r"^/[a-zA-Z]{2}[-_][a-zA-Z]{2}(?:[/?]|$)"),
    )
    # Slugs are often in Latin letters whatever the page's language, so only another script tells.
    spoken = told["spoken"].fill_null(_by_script(told["text"], language)).fill_null(language)
    usual = language if "Latin" in languages()[language].scripts else "english"
    asked = _by_script(keywords, language).fill_null(_by_words(keywords, spoken, usual)).fill_null(usual)
    codes = pl.concat([asked, spoken]).rank("dense").to_numpy()
    differs = codes[: len(asked)][pairs.keyword] != codes[len(asked) :][pairs.page]
    # Names and model numbers are typed in Latin letters in every language.
    unsure = (asked != language).to_numpy() & (asked == usual).to_numpy()
    excused = unsure[pairs.keyword] & (spoken == language).to_numpy()[pairs.page]
    yield "other_language", 1.0 * (differs & ~excused)
    yield "regional", told["regional"].to_numpy().astype(np.float64)[pairs.page]


def _by_script(texts: pl.Series, language: str) -> pl.Series:
    letters = texts.str.extract(_FOREIGN_LETTER, 0)
    spoken = SCRIPT_LANGUAGES | dict.fromkeys(languages()[language].scripts, language)
    found = scripts(letters.fill_null(""))
    return found.replace(spoken).set(found == "Latin", None)


def _by_words(keywords: pl.Series, spoken: pl.Series, usual: str) -> pl.Series:
    """Another of the site's languages, where a keyword has more of its everyday words than of the usual one's."""
    others = [name for name in spoken.unique().sort() if name != usual and "Latin" in languages()[name].scripts]
    if not others:
        return pl.Series([None] * len(keywords), dtype=pl.String)

    def support(name: str) -> pl.Expr:
        entry = languages()[name]
        listed = f"{entry.function_words} {entry.common_words}".split()
        everyday = [word for word in listed if len(word) >= Matching.SHORTEST_EVERYDAY]
        return pl.col("words").list.eval(pl.element().is_in(everyday)).list.sum().alias(name)

    counts = words(keywords).to_frame("words").select(map(support, [usual, *others]))
    best = counts.to_numpy().argmax(axis=1)
    return pl.Series([None, *others], dtype=pl.String).gather(best)
