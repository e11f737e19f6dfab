"""How well each title answers its keyword."""

from typing import Any, Literal

import polars as pl

from queryworth.errors import InputError
from queryworth.frames import as_frame
from queryworth.text.blend import blend_scores
from queryworth.text.pairs import Pairs
from queryworth.text.paper import Weighting, paper_scores

PAPER_SCORES = ("query_score", "non_query_score", "relevance")


def relevance(
    pairs: Any,
    method: Literal["auto", "paper"] = "auto",
    language: str | None = None,
    *,
    components: bool = False,
    rank: int | None = None,
    weighting: Weighting = "counts",
) -> pl.DataFrame:
    """Score how well each title answers its keyword.

    By default a title loses by repeating its words. Scores depend on the other rows, so score together the titles that
    you want to compare.

    Parameters
    ----------
    pairs
        A frame, or a mapping of columns, with `keyword` and `title`.
    method
        "auto" for a blend from 0 to 1, or "paper" for Nagpal and Petersen's score, which can pass 1.
    language
        The texts' language. By default it is detected.
    components
        Whether to add the blend's parts as columns. The paper's method always adds its own: prominence, proximity,
        query_score and non_query_score.
    rank
        The concepts that the paper's latent semantic analysis keeps. By default, all.
    weighting
        What that analysis is of: "counts" or "tf-idf".

    Returns
    -------
    polars.DataFrame
        The rows of `pairs`, in order, with `relevance`. It is null where either text is.

    Examples
    --------
    >>> scored = qw.relevance({"keyword": ["wool socks"] * 2, "title": ["Tent Pegs", "Warm Wool Socks"]})
    >>> scored.sort("relevance")["title"].to_list()
    ['Tent Pegs', 'Warm Wool Socks']
    """
    frame = as_frame(pairs)
    keywords, titles = _text_column(frame, "keyword"), _text_column(frame, "title")
    if method == "auto":
        if rank is not None or weighting != "counts":
            raise InputError('`rank` and `weighting` belong to the paper\'s score. Add method="paper", or drop them.')
        scores = blend_scores(Pairs.of(keywords, titles), language)
        return frame.with_columns(scores if components else scores.select("relevance"))
    if method != "paper":
        raise InputError(f'There is no relevance method {method!r}. Use "auto" or "paper".')
    if weighting not in ("counts", "tf-idf"):
        raise InputError(f'There is no weighting {weighting!r}. Use "counts" or "tf-idf".')
    if rank is not None and not (isinstance(rank, int) and rank >= 1):
        raise InputError(f"The LSA's rank must be a whole number from 1, or None for all concepts, not {rank!r}.")
    return frame.with_columns(paper_scores(Pairs.of(keywords, titles), language, rank, weighting))


def summarise_relevance(scored: pl.DataFrame) -> pl.DataFrame:
    """Describe titles' scores, as Nagpal and Petersen's Table A4 does.

    Parameters
    ----------
    scored
        What `relevance` returned.

    Returns
    -------
    polars.DataFrame
        score, mean, std_dev, min and max, with a row for each score.

    Examples
    --------
    >>> pairs = {"keyword": ["wool socks"] * 2, "title": ["Tent Pegs", "Warm Wool Socks"]}
    >>> qw.summarise_relevance(qw.relevance(pairs, method="paper"))["score"].to_list()
    ['query_score', 'non_query_score', 'relevance']
    """
    scores = scored.select(name for name in PAPER_SCORES if name in scored.columns).unpivot(variable_name="score")
    value = pl.col("value")
    return scores.group_by("score", maintain_order=True).agg(
        mean=value.mean(), std_dev=value.std(), min=value.min(), max=value.max()
    )


def _text_column(frame: pl.DataFrame, name: str) -> pl.Series:
    if name not in frame.columns:
        raise InputError(f"The pairs need a column named '{name}'. They have: {', '.join(frame.columns) or 'none'}.")
    if frame[name].dtype.is_nested() or frame[name].dtype in (pl.Object, pl.Binary):
        raise InputError(f"The column '{name}' holds {frame[name].dtype}. Give one text in each row.")
    return frame[name].cast(pl.String)
