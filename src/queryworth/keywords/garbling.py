"""Keywords that no page should be written for: strings that nobody types, and volumes that belong to another search."""

import polars as pl

from queryworth.columns import gives, takes
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.parameters import Garbling
from queryworth.keywords.topics import topics
from queryworth.keywords.vocabulary import WORD, word_uses
from queryworth.keywords.wording import wording

# Search operators, whole addresses, telephone numbers, markup, and one letter held down.
_MACHINE_MADE = (
    r"(?:^|[ -])(?:site|inurl|intitle|intext|filetype|ext):\S|https?://|\d{10}|[<>{}【】]|\S@\w+\.\w|"
    + "|".join(f"{letter}{{5}}" for letter in "abcdefghijklmnopqrstuvwxyz")
)


@gives("garbled")
@takes(
    wording["words"],
    described["volume quoted_cpc"],
    measured["impressions clicks_observed"],
    standing["url"],
    topics["odd"],
)
def garbling(rows: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """`words` is the `vocabulary`. Impressions prove that a string is typed, and clicks that people type it."""
    uses = word_uses(rows.select("words"))
    misspelt = uses.join(words.filter(pl.col("meant").is_not_null(), ~pl.col("place")), on="word")["row"]
    joined = pl.col("words").str.contains(" (?:vs|versus|v|by|to|and|or|for|in|on|of|with|the|how|what) ")
    row = pl.row_index()
    borrowed = (
        (row.is_in(_doubling(uses).implode()) & ~joined)
        | (row.is_in(misspelt.implode()) & ~pl.col("keyword").str.contains("['’]"))
        | _is_phantom()
        | pl.col("keyword").str.contains("^[a-z0-9]$")
    )
    borrowed |= row.is_in(_scrambled(uses).implode()) & (pl.col("volume") >= Garbling.BID_ON_VOLUME).fill_null(False)
    spam = pl.col("keyword").str.contains(_MACHINE_MADE) & (pl.col("clicks_observed").fill_null(0) == 0)
    return rows.select(garbled=spam | (borrowed.fill_null(False) & pl.col("impressions").is_null()))


def _doubling(uses: pl.DataFrame) -> pl.Series:
    """The rows of strings such as "aston martin aston martin".

    A word that is usually doubled ("bora bora"), part of two names ("land rover range rover") or repeated around
    another ("step by step", "a vs b") is not garbled.
    """
    after = pl.col("before").filter(pl.col("before") != WORD)
    counts = uses.filter(WORD.str.contains(r"^\D{3}")).group_by("row", "word").agg(pl.len(), contexts=after.n_unique())
    doubled = pl.col("len") > 1
    seldom = (pl.len() >= Garbling.LEAST_USES) & (doubled.mean() < Garbling.USUALLY_DOUBLED)
    return counts.filter(doubled, pl.col("contexts") < pl.col("len"), seldom.over("word"))["row"]


def _scrambled(uses: pl.DataFrame) -> pl.Series:
    """The rows of strings such as "cars aston martin": another keyword, behind a word that belongs at the end."""
    opens = pl.col("before").is_null()
    closing = (
        (pl.len() >= Garbling.LEAST_PLACED) & (pl.mean("last") >= Garbling.CLOSES) & (opens.mean() < Garbling.OPENS)
    )
    rest = pl.col("words").str.extract(r"^\S+ (\S+ .+)")
    return uses.filter(opens & closing.over("word")).filter(rest.is_in(uses["words"].unique().implode()))["row"]


def _is_phantom() -> pl.Expr:
    """A large volume on which nobody bids, with a word found nowhere else, not even on the page that ranks for it.

    Google read it as another search, and the vendor gave it that one's volume.
    """
    large, priced = pl.col("volume") >= Garbling.BID_ON_VOLUME, (pl.col("quoted_cpc") > 0).fill_null(False)
    usual = (priced.filter(large).mean() >= Garbling.USUALLY_PRICED) & (large.sum() >= Garbling.LEAST_PRICED)
    return large & ~priced & usual & pl.col("odd") & pl.col("url").is_not_null()
