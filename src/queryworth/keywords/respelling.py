"""Finds in a list of keywords its own ways of writing one thing: accents, typos, compounds and abbreviations."""

from collections.abc import Collection, Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from queryworth.arrays import Flags
from queryworth.keywords.parameters import Grouping
from queryworth.text.stems import unaccented
from queryworth.text.tokens import Tokens, encode


def rewritten(texts: Tokens, rewrites: Mapping[str, str]) -> Tokens:
    """With some tokens replaced, each by one or by several with spaces between."""
    spelt = pl.Series([rewrites.get(token, token) for token in texts.vocabulary], dtype=pl.String)
    return texts.spell(encode(spelt.str.split(" ")))


def fingerprints(texts: Tokens, counted: Flags) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """A hash of each token, and their sum for each text. A text less a token is then a subtraction."""
    each = (texts.vocabulary.hash().to_numpy() * counted)[texts.codes]
    sums = np.zeros(len(texts.lengths), np.uint64)
    np.add.at(sums, texts.owners, each)
    return each, sums


def accented(worded: Tokens) -> Tokens:
    """With the accents that some searchers left out, without which a word is stemmed differently."""
    words = pl.DataFrame({"word": worded.vocabulary, "bare": unaccented(worded.vocabulary)})
    fullest = pl.col("word").sort_by(pl.col("word").str.len_bytes(), "word").last().over("bare")
    return worded.spell(encode(words.select(pl.concat_list(fullest)).to_series()))


def respelt(stems: Tokens, commonness: Mapping[str, float], fixed: Collection[str]) -> Tokens:
    """With typos and endings that the stemmer missed as the list's usual term, and compounds in their parts."""
    uses = dict(zip(stems.vocabulary, np.bincount(stems.codes, minlength=len(stems.vocabulary)).tolist(), strict=True))
    usual: dict[str, str] = {}
    rewrites: dict[str, str] = {}
    for term in sorted(uses, key=lambda term: (-uses[term], -commonness.get(term, 0), term)):
        if len(term) < Grouping.SHORTEST_TYPO or not term.isalpha():
            continue
        # Two terms are one slip apart if they are equal once each has lost a letter at most. Few slip on the first.
        slips = [term, *(term[:at] + term[at + 1 :] for at in range(1, len(term)))]
        meant = next((usual[slip] for slip in slips if slip in usual), None)
        if meant and not commonness.get(term) and term not in fixed:
            rewrites[term] = meant
        elif uses[term] >= Grouping.USUAL_USES:
            usual.update({slip: term for slip in slips if slip not in usual})
    return _compounded(rewritten(stems, rewrites))


def _compounded(stems: Tokens) -> Tokens:
    """With "hot flash" and "hotflash" both written in whichever way the list prefers."""
    pairs = _phrases(stems, 2).with_columns(term=pl.col("phrase").str.replace(" ", ""), apart=pl.len().over("phrase"))
    uses = pl.DataFrame({"term": stems.vocabulary, "whole": np.bincount(stems.codes, minlength=len(stems.vocabulary))})
    pairs = pairs.join(uses.with_row_index("code"), on="term").filter(~pl.col("term").str.contains(r"\d"))
    split = pl.col("apart") > pl.col("whole")
    joined = pairs.filter(~split).sort("at").filter(pl.col("at").diff().fill_null(0) != 1)
    codes, kept, at = stems.codes.copy(), np.ones(len(stems.codes), bool), joined["at"].to_numpy()
    codes[at], kept[at + 1] = joined["code"].to_numpy(), False
    parts = pairs.filter(split).select("term", "phrase").unique().sort("phrase")
    return rewritten(Tokens(stems.vocabulary, codes, stems.starts).keep(kept), dict(parts.iter_rows()))


def spelt_out(
    stems: Tokens, commonness: Mapping[str, float], fixed: Collection[str], neutral: Collection[str]
) -> Tokens:
    """With initials ("hr") and clipped words ("chem") in full, where both forms occur among the very same words."""
    each, sums = fingerprints(stems, ~stems.vocabulary.is_in(list(neutral)).to_numpy())
    uses = []
    for size in range(1, Grouping.MOST_INITIALS + 1):
        found = _phrases(stems, size)
        at = found["at"].to_numpy()
        context = sums[stems.owners[at]] - np.sum([each[at + step] for step in range(size)], axis=0, dtype=np.uint64)
        uses.append(found.select("phrase", context=context).filter(pl.col("context") != 0).unique())
    words = uses[0].filter(pl.col("phrase").str.contains(r"^\p{L}+$"))
    shorts = words.filter(~pl.col("phrase").is_in(list(fixed))).select("context", short="phrase")
    shorts = shorts.with_columns(contexts=pl.len().over("short"))
    phrase = pl.col("phrase")
    longs = [
        *(several.with_columns(short=phrase.str.replace_all(r"(\S)\S* ?", "$1")) for several in uses[1:]),
        *(
            words.filter(phrase.str.len_chars() > size + 1).with_columns(short=phrase.str.head(size))
            for size in range(1, Grouping.LONGEST_CLIPPED + 1)
        ),
    ]
    both = pl.concat(long.join(shorts, on=["short", "context"]) for long in longs)
    met = both.group_by("short", "phrase").agg(pl.len(), pl.col("contexts").first())
    least = pl.when(phrase.str.contains(" ")).then(Grouping.INITIALS_CONTEXTS).otherwise(Grouping.CLIPPED_CONTEXTS)
    met = met.filter(pl.col("len") >= least, pl.col("len") >= Grouping.CONTEXT_SHARE * pl.col("contexts"))
    rewrites = {
        short: full
        for short, full in met.sort("len", "phrase").select("short", "phrase").iter_rows()
        # "car" is no clipped "carpet": it is the commoner word. Single letters are common for other reasons.
        if " " in full or len(short) == 1 or commonness.get(short, 0) <= commonness.get(full, 0) + Grouping.CLIPPED_LEAD
    }
    return rewritten(stems, {short: rewrites.get(full, full) for short, full in rewrites.items()})


def _phrases(texts: Tokens, size: int) -> pl.DataFrame:
    """Every `phrase` of so many neighbouring tokens, and the token that it starts `at`."""
    at = np.flatnonzero(texts.places + size <= texts.lengths[texts.owners])
    parts = pl.DataFrame({str(step): texts.vocabulary.gather(texts.codes[at + step]) for step in range(size)})
    return parts.select(phrase=pl.concat_str(pl.all(), separator=" ")).with_columns(at=at)
