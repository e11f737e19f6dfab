"""Search terms as the words and phrases that a negative keyword would match."""

import polars as pl

from queryworth.planning.parameters import Waste
from queryworth.text.stems import word_terms
from queryworth.text.tokens import encode, words

# Google ignores points and dashes, and refuses a keyword with any of the others.
_NO_PART = r'[.\-,!@%^*()={};~`<>?\\|"\[\]]'
# What Google makes of any other sign is not documented: a negative for "c++" might block "c".
_WRITABLE = r"^[\p{L}\p{M}\p{N}&' ]+$"
# Google's limits on a keyword.
_MOST_LETTERS, _MOST_WORDS = 80, 10


def as_typed(texts: pl.Expr) -> pl.Expr:
    """A search as Google reads it, with single spaces."""
    return texts.str.replace_all(_NO_PART, " ").str.replace_all(r"\s+", " ").str.strip_chars()


def writable(typed: pl.Expr) -> pl.Expr:
    """Whether Google takes the text as a keyword, and means the same by it."""
    short = (typed.str.len_chars() <= _MOST_LETTERS) & (typed.str.count_matches(" ") < _MOST_WORDS)
    return typed.str.contains(_WRITABLE) & short


def phrases_of(terms: pl.Series, language: str) -> pl.DataFrame:
    """A row for each run of up to three words: its `term` (a number in `terms`), `spelling`, `length` and `stems`.

    "job" and "jobs" have the same stems, and so are judged together. A run of function words alone is left out.
    """
    tokens = encode(terms.to_frame().select(as_typed(pl.first()).str.split(" ")).to_series())
    plain = words(tokens.vocabulary).list.join("").replace("", None).fill_null(tokens.vocabulary)
    stems, functional, _ = word_terms(plain, language)
    uses = pl.DataFrame(
        {
            "term": tokens.owners,
            "spelling": tokens.vocabulary.gather(tokens.codes),
            "stems": stems.list.join("").gather(tokens.codes),
            "functional": functional[tokens.codes],
        }
    )

    def runs(length: int) -> pl.DataFrame:
        def following(name: str) -> list[pl.Expr]:
            return [pl.col(name).shift(-step) for step in range(length)]

        whole = pl.col("term") == pl.col("term").shift(1 - length)
        return uses.select(
            "term",
            *(pl.concat_str(following(name), separator=" ") for name in ("spelling", "stems")),
            length=pl.lit(length),
            kept=whole & ~pl.all_horizontal(following("functional")),
        ).filter("kept")

    return pl.concat(map(runs, range(1, Waste.LONGEST + 1))).drop("kept")
