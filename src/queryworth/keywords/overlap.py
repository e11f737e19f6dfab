"""Which of a few groups of keywords are one need, judged by what most of their searches say."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from queryworth.arrays import Flags, Floats
from queryworth.keywords.deciding import incidence
from queryworth.keywords.lexicon import lexicon
from queryworth.keywords.meanings import meanings
from queryworth.keywords.parameters import Overlap


@dataclass(frozen=True)
class Overlaps:
    """Each is (groups, groups): whether the row's need is the `same` as the column's, or `narrower` by one thing.

    They are `opposed` if each insists on another number or alternative.
    """

    same: Flags
    narrower: Flags
    opposed: Flags


def overlaps(said: pl.DataFrame, count: int, language: str) -> Overlaps:
    """`said` has keyword, searches, is_target, and the group's `row`, which is below `count`.

    Grouping weighs rare words most, so "roofing software" and "roofing software solutions" stay apart in a list that
    is all about roofing software. Here a group is only the meanings on which it insists.
    """
    meant, groups = meanings(said["keyword"], language), said["row"].to_numpy()
    held, size = incidence(meant.sets), (pl.col("searches").fill_null(0) + 1).sqrt()

    def summed(weight: pl.Expr) -> Floats:
        weights = said.select(weight.cast(pl.Float64)).to_series().to_numpy()
        by_group = sparse.csr_array((weights, (groups, np.arange(len(groups)))), (count, len(groups)))
        return np.asarray((by_group @ held).toarray())

    shares, aimed_at = summed(size / size.sum().over("row")), (summed(pl.col("is_target")) > 0) & ~meant.neutral
    lacks = 1.0 * (shares < Overlap.SAYS)
    insists = ((shares >= Overlap.INSISTS) & ~meant.neutral) | (aimed_at & (shares >= Overlap.SAYS))
    # What most of a long list is about goes without saying.
    subject = (held.sum(axis=0) > Overlap.SUBJECT * len(groups)) & (len(groups) >= Overlap.LEAST_KEYWORDS)
    vague = meant.sets.vocabulary.is_in(lexicon(language).vague).to_numpy()
    telling = insists & ~subject
    # A group of many wordings may agree on nothing but the subject, and is then told by its target alone.
    telling |= aimed_at & ~subject & ~telling.any(axis=1, keepdims=True)
    # A vague word adds nothing to a phrase, but it does to one word: "garden tools".
    is_phrase = (insists & ~vague).sum(axis=1) > 1
    adds = (telling & ~(vague & is_phrase[:, None])) @ lacks.T
    # Numbers and alternatives must agree however often the other group mentions them.
    contrasting = insists & (meant.contrast != 0)
    agree = (1.0 * contrasting) @ ~contrasting.T == 0
    comparable = agree & agree.T & ((1.0 * insists) @ insists.T > 0)
    covers = comparable & (adds.T == 0)
    # A word that the language seldom uses is as often a name or another language, which no section would serve.
    adds_rare = (telling & (meant.commonness == 0)) @ lacks.T > 0
    narrower = covers & (adds == 1) & ~adds_rare & (telling.sum(axis=1) > 1)
    return Overlaps(same=covers & (adds == 0), narrower=narrower, opposed=~agree & ~agree.T)
