"""How well each keyword would name its page."""

import polars as pl

from queryworth.columns import beside, gives, takes
from queryworth.keywords.grouping import grouping
from queryworth.keywords.parameters import Phrasing
from queryworth.keywords.topics import topics
from queryworth.keywords.vocabulary import WORD, word_uses
from queryworth.keywords.wording import YEAR, is_home, wording

_WORDS, _TERM = pl.col("words"), pl.col("term")


@gives("aptness")
@takes(wording["words terms"] + topics["odd"] + grouping["group group_url"])
def phrasing(rows: pl.DataFrame, pages: pl.DataFrame, sized: bool) -> pl.DataFrame:
    """`aptness` is at most 1, and only compares the keywords of one group. `sized`: their searches are known."""
    said = pages.select(group_url="url", said=pl.col("headline_terms").list.concat("path_terms"))
    rows = beside(rows, said, "group_url").with_columns(order=_usual_order(rows), typical=_typical(rows))
    terms = pl.col("terms")
    unsaid = terms.list.set_difference("said").fill_null(terms)
    stray_letter = _WORDS.str.contains(r"(?:^| )[b-z](?: |$)")
    # One that most of the group has is part of a name: "vitamin c".
    stray_letter &= stray_letter.mean().over("group") <= Phrasing.USUAL
    awkward = pl.col("keyword").str.contains(rf"{YEAR}|\p{{L}}\.\p{{L}}{{2}}|[.,;:]$") | stray_letter | pl.col("odd")
    clipped = unsaid.list.join(" ").str.contains(r"(?:^| )[b-df-hj-np-tv-xz]{2,3}(?: |$)")
    bare = _WORDS.str.contains(r"^\p{Latin}+$")
    same_terms = terms.list.sort().list.join(" ")
    shuffled = Phrasing.MORE_USUAL * pl.col("order") < pl.col("order").max().over("group", same_terms.alias("same"))
    on_page = (1 - unsaid.list.len() / terms.list.len()).fill_nan(0)
    # With no searches to go by, or on a home page, which ranks for anything, the subject is what the keywords share.
    power = (
        pl.when(is_home(pl.col("group_url")).fill_null(False) | (not sized))
        .then(Phrasing.BY_SUBJECT)
        .otherwise(Phrasing.BY_SIZE)
    )
    return rows.select(
        aptness=pl.when(awkward).then(Phrasing.AWKWARD).otherwise(1.0)
        * pl.when(clipped | bare).then(Phrasing.TERSE).otherwise(1.0)
        * pl.when(shuffled).then(Phrasing.SHUFFLED).otherwise(1.0)
        * (Phrasing.OFF_PAGE + (1 - Phrasing.OFF_PAGE) * on_page)
        * pl.col("typical") ** power
    )


def _usual_order(rows: pl.DataFrame) -> pl.Series:
    """How often the list's keywords open with this one's first word, times how often they close with its last."""
    uses = word_uses(rows.select("words"))
    first, last = pl.col("before").is_null(), pl.col("last")
    opens, closes = (
        uses.select(((end.sum() + 1) / (pl.len() + 2)).over(WORD).filter(end)).to_series() for end in (first, last)
    )
    return opens * closes


def _typical(rows: pl.DataFrame) -> pl.Series:
    """The cosine of each keyword's terms with the shares of its group's keywords that have each term."""
    held = rows.select("group", term="terms").with_row_index("row").explode("term", empty_as_null=True)
    held = held.with_columns(share=pl.len().over("group", _TERM).cast(pl.Float64))
    length = pl.col("share").sum().over("group").sqrt()
    cosine = pl.col("share").sum() / pl.len().sqrt() / pl.col("length").first()
    return held.with_columns(length=length).group_by("row", maintain_order=True).agg(typical=cosine)["typical"]
