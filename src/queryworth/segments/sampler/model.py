"""The arrays that the sampler works on.

K keywords, S segments, W lanes (4 or 8, at least S), P keyword covariates, Q search covariates.

A keyword's mixture has S components, each a log click rate, a log odds of a click being sponsored, and a log share.
Components hold Equations 1 and 2 with the keyword's covariates included, at the log's average search. Labels say which
component stands for which segment.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from queryworth.arrays import Floats
from queryworth.segments.evidence import MOST_SEGMENTS, Evidence
from queryworth.segments.sampler.lanes import Width

Records = Any

ABSENT = -1e30  # the log share of a lane that holds no segment
NO_ADS = -100.0  # every log odds, in a log with no sponsored click

# A keyword with no more evidence than this is sparse: its posterior is close to its prior.
SPARSE_SEARCHES, SPARSE_CLICKS = 10, 5

_CELL = np.dtype([("organic", "u4"), ("sponsored", "u4"), ("organic_sum", "f8"), ("sponsored_sum", "f8")])
_GROUP = np.dtype([(name, "u4") for name in ("start", "stop", "pattern", "most_organic", "most_sponsored")])
_KEYWORD = np.dtype([("start", "u4"), ("stop", "u4"), ("searches", "f8"), ("unclicked", "f8"), ("sparse", "?")], True)


class Row(IntEnum):
    """The population is one vector: these rows of W, the log zero factor, and each covariate's two effects."""

    RATE_MEAN, ODDS_MEAN, RATE_LOG_VARIANCE, ODDS_LOG_VARIANCE, SHARE_LEVEL, SHARE_SLOPE = range(6)


SEGMENT_ROWS = len(Row)


class Cells(NamedTuple):
    """Evidence as the likelihood reads it: a keyword is a run of groups, and a group is a run of cells."""

    keywords: Records
    groups: Records
    clicks: Records
    searches: Floats  # per cell, and padded so that the last cells can be read as lanes


class Model(NamedTuple):
    """Everything that a chain reads and does not change, but for latent popularity in `covariates`."""

    cells: Cells
    covariates: Floats  # (K, P)
    patterns: Floats  # (patterns, Q)
    average_search: Floats  # (K, Q): each keyword's own
    present: Floats  # (W,): 1 in the lanes that hold a segment
    width: Width
    segments: int
    has_ads: bool
    corrected: bool  # learns the zero factor and the shares' prior, which the paper fixes


def build_model(evidence: Evidence, segments: int, *, has_ads: bool, corrected: bool) -> Model:
    width = 4 if segments <= 4 else 8
    searches = np.maximum(evidence.per_keyword(evidence.searches), 1)
    average_search = np.zeros((len(searches), evidence.patterns.shape[1]))
    for column, values in enumerate(evidence.patterns.T):
        average_search[:, column] = evidence.per_keyword(evidence.searches * values[evidence.pattern]) / searches
    return Model(
        cells=_lay_out(evidence),
        covariates=np.array(evidence.covariates, order="C"),
        patterns=np.array(evidence.patterns, order="C"),
        average_search=average_search,
        present=(np.arange(width) < segments).astype(np.float64),
        width=(0,) * width,
        segments=segments,
        has_ads=has_ads,
        corrected=corrected,
    )


def _lay_out(evidence: Evidence) -> Cells:
    clicks = np.zeros(len(evidence.searches), _CELL)
    clicks["organic"], clicks["sponsored"] = evidence.organic, evidence.sponsored
    clicks["organic_sum"] = evidence.organic * evidence.searches
    clicks["sponsored_sum"] = evidence.sponsored * evidence.searches

    starts = evidence.group_starts()
    groups = np.zeros(len(starts), _GROUP)
    groups["start"], groups["stop"] = starts, np.append(starts, len(clicks))[1:]
    groups["pattern"] = evidence.pattern[starts]
    groups["most_organic"] = np.maximum.reduceat(evidence.organic, starts)
    groups["most_sponsored"] = np.maximum.reduceat(evidence.sponsored, starts)

    keywords = np.zeros(len(evidence.covariates), _KEYWORD)
    edges = np.searchsorted(evidence.keyword[starts], np.arange(len(keywords) + 1))
    keywords["start"], keywords["stop"] = edges[:-1], edges[1:]
    clicked = evidence.organic + evidence.sponsored
    keywords["searches"] = evidence.per_keyword(evidence.searches)
    keywords["unclicked"] = evidence.per_keyword(evidence.searches * (clicked == 0))
    keywords["sparse"] = (keywords["searches"] <= SPARSE_SEARCHES) & (
        evidence.per_keyword(clicked > SPARSE_CLICKS) == 0
    )
    return Cells(keywords, groups, clicks, np.append(evidence.searches, np.zeros(MOST_SEGMENTS)))


class Population(NamedTuple):
    """Named views of population vectors, which may have leading axes."""

    rows: Floats  # (..., SEGMENT_ROWS, W)
    log_zero_factor: Floats  # (..., 1)
    keyword_effects: Floats  # (..., P, 2): on RATE and on ODDS
    search_effects: Floats  # (..., Q, 2)


def new_population(model: Model) -> Floats:
    """A population vector of zeros, padded to whole lanes."""
    width = len(model.width)
    used = SEGMENT_ROWS * width + 1 + 2 * (model.covariates.shape[1] + model.patterns.shape[1])
    return np.zeros(-(-used // width) * width)


def parts(model: Model, population: Floats) -> Population:
    lead, width = population.shape[:-1], len(model.width)
    keyword_covariates, search_covariates = model.covariates.shape[1], model.patterns.shape[1]
    ends = np.cumsum([SEGMENT_ROWS * width, 1, 2 * keyword_covariates, 2 * search_covariates])
    rows, zero, keyword, search, _ = np.split(population, ends, axis=-1)
    return Population(
        rows.reshape(*lead, SEGMENT_ROWS, width),
        zero,
        keyword.reshape(*lead, keyword_covariates, 2),
        search.reshape(*lead, search_covariates, 2),
    )
