"""The language of each keyword and page, as far as it tells pages apart."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from queryworth.arrays import Flags, Floats, Indices
from queryworth.keywords.matching_pairs import Pairs, rows_of, with_values
from queryworth.keywords.matching_words import Wording
from queryworth.keywords.parameters import Matching
from queryworth.text.languages import SCRIPT_LANGUAGES, languages, scripts
from queryworth.text.tokens import distinct, word_tokens
from queryworth.text.urls import host, path, path_words

_URL = pl.col("url")
_FOLDER = r"^/([a-zA-Z]{2})(?:[-_]([a-zA-Z]{2}))?(?:[/?]|$)"


@dataclass(frozen=True, eq=False)
class Spoken:
    """A number for the language of each keyword and each page, 0 being that of most keywords.

    A keyword is `unsure` if only its Latin letters set it apart. Pages with one `original` translate each other.
    """

    keywords: Indices
    unsure: Flags
    pages: Indices
    original: Indices

    def differs(self, pairs: Pairs) -> Floats:
        other = self.keywords[pairs.keyword] != self.pages[pairs.page]
        return np.where(other, 1 - self.differs_in_letters(pairs), 0.0)

    def differs_in_letters(self, pairs: Pairs) -> Floats:
        """Which says less: names and model numbers are typed in Latin letters in every language."""
        return np.where(self.unsure[pairs.keyword] & (self.pages[pairs.page] == 0), 1.0, 0.0)

    def translations(self, shortlist: sparse.csr_array) -> sparse.csr_array:
        """Each shortlisted page's version in its keyword's language, where it has another."""
        rows = rows_of(shortlist)
        wanted = pl.DataFrame({"row": rows, "original": self.original[shortlist.indices], "in": self.keywords[rows]})
        wanted = wanted.filter(self.keywords[rows] != self.pages[shortlist.indices])
        versions = pl.DataFrame({"original": self.original, "in": self.pages}).with_row_index("page")
        found = wanted.join(versions.unique(["original", "in"], keep="first"), on=["original", "in"])
        cells = found["row"].to_numpy(), found["page"].to_numpy()
        return sparse.csr_array((np.ones(found.height), cells), shape=shortlist.shape)


def marked_language(url: pl.Expr) -> pl.Expr:
    """The language that an address states, as in /de/, /en-gb/, /gb-en/ or de.example.com. Null if none."""
    folder = path(url).str.to_lowercase().str.extract_groups(_FOLDER)
    first, second = folder.struct[0], folder.struct[1]
    # No country is called "en", so in /es-en/ it is the language.
    codes = pl.when(second == "en").then(second), first, second, host(url).str.extract(r"^([a-z]{2})\.[^.]+\.")
    return pl.coalesce(map(_named, codes))


def is_regional(url: pl.Expr) -> pl.Expr:
    return path(url).str.extract(_FOLDER, 2).is_not_null()


def tell_languages(keywords: pl.Series, pages: pl.DataFrame, language: str, wording: Wording) -> Spoken:
    """`language` is that of most keywords, and so is taken for that of the pages that state none."""
    marked = marked_language(_URL)
    told = pages.select(
        stated=pl.coalesce(_named(pl.col("language").str.to_lowercase().str.extract("^[a-z]+", 0)), marked),
        text=pl.concat_str(path_words(_URL), "title", ignore_nulls=True),
        original=pl.when(marked.is_null()).then(path(_URL)).otherwise(path(_URL).str.replace(_FOLDER, "/")),
    )
    # Slugs are often in Latin letters whatever the page's language, so only another script tells.
    spoken = told["stated"].fill_null(_by_script(told["text"], language)).fill_null(language)
    usual = language if "Latin" in languages()[language].scripts else "english"
    asked = _by_script(keywords, language).fill_null(_by_words(keywords, spoken, usual, wording))
    codes = distinct(pl.concat([pl.Series([language]), asked.rename(""), spoken.rename("")]))[1][1:]
    unsure = (asked == usual).to_numpy() & (usual != language)
    return Spoken(codes[: len(asked)], unsure, codes[len(asked) :], distinct(told["original"].str.strip_chars("/"))[1])


def _named(code: pl.Expr) -> pl.Expr:
    names = {language.code: name for name, language in languages().items()}
    return code.replace_strict(names, default=None, return_dtype=pl.String)


def _by_script(texts: pl.Series, language: str) -> pl.Series:
    letters = texts.str.extract(r"[\p{L}--\p{Latin}]", 0)
    spoken = SCRIPT_LANGUAGES | dict.fromkeys(languages()[language].scripts, language)
    found = scripts(letters.fill_null(""))
    return found.replace(spoken).set(found == "Latin", None)


def _by_words(keywords: pl.Series, spoken: pl.Series, usual: str, wording: Wording) -> pl.Series:
    """Another of the site's languages, where a keyword has more of its words than of the usual one's.

    Those are its everyday words, and the words of the site's pages in it that no page in the usual one has.
    """
    latin = (name for name in spoken.unique().sort() if "Latin" in languages()[name].scripts)
    names = pl.Series(list(dict.fromkeys([usual, *latin])))
    if len(names) == 1:
        return names.gather(np.zeros(len(keywords), np.int64))
    worded, support = word_tokens(keywords), []
    asked = with_values(wording.asked, np.ones(wording.asked.nnz))
    used = [wording.said[:, (spoken == name).arg_true().to_numpy()] for name in names]
    used_most = [part.max(axis=1).toarray() if part.shape[1] else np.zeros(part.shape[0]) for part in used]
    for name, most in zip(names, used_most, strict=True):
        entry = languages()[name]
        everyday = worded.vocabulary.is_in(f"{entry.function_words} {entry.common_words}".split())
        # A short word is an abbreviation as often, so it only adds to other signs.
        weight = np.where(worded.vocabulary.str.len_chars() < Matching.SHORTEST_EVERYDAY, Matching.SLIGHT_SIGN, 1)
        listed = np.bincount(worded.owners, (everyday.to_numpy() * weight)[worded.codes], len(keywords))
        support.append(listed + asked @ np.maximum(most - used_most[0], 0) + Matching.USUAL_LEAD * (name == usual))
    return names.gather(np.argmax(support, axis=0))
