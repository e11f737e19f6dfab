"""A fitted rank model."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import polars as pl

from queryworth.arrays import Floats
from queryworth.checks import Basis, Check
from queryworth.errors import InputError
from queryworth.ranks.outlook import Outlook
from queryworth.ranks.work import NO_WORK, Work
from queryworth.tables import Data

Method = Literal["auto", "paper"]


class Forecaster(Protocol):
    """What a method has learned."""

    def outlook(self, candidates: Data) -> Outlook:
        """Forecasts for the rows of `candidates.rankings`."""

    def relevance(self, keywords: pl.Series, titles: pl.Series) -> pl.Series:
        """Titles' scores, on the scale of the outlook's."""


@dataclass(frozen=True, eq=False)
class RankModel:
    """Forecasts a page's position for a keyword, given that it ranks at all.

    Candidates are the rows of a `Data`'s rankings, whose own positions are never read. Rivals come from its results,
    and facts about keywords from its keywords. `depth` is the deepest position that the data showed: past it,
    forecasts take an assumed shape. `learned` names the levers whose worth the data showed.
    """

    method: Method
    basis: Basis
    depth: int
    learned: frozenset[str]
    checks: tuple[Check, ...] = field(repr=False)
    forecaster: Forecaster = field(repr=False)

    def outlook(self, candidates: Data) -> Outlook:
        """Measure the candidates once, to ask several of the questions below."""
        if not isinstance(candidates, Data):
            raise InputError("Candidates must be a Data, such as qw.Data(rankings=rows), with a row for each forecast.")
        if candidates.rankings["keyword"].has_nulls():
            row = candidates.rankings["keyword"].is_null().arg_true()[0]
            raise InputError(f"Row {row + 1} of the candidates' rankings has no keyword. Give it one, or drop the row.")
        return self.forecaster.outlook(candidates)

    def predict(self, candidates: Data) -> pl.DataFrame:
        """expected_position, p_top3, p_top10 and p_top30, given that the page is within the `depth` column."""
        return self.outlook(candidates).predict()

    def cumulative(self, candidates: Data, work: Work = NO_WORK) -> Floats:
        """P(position <= cut) for each candidate and each of `positions.CUTS`, for a page in the top 100."""
        return self.outlook(candidates).cumulative(work)

    def explain(self, candidates: Data) -> pl.DataFrame:
        """Each page beside its rivals, and what holds it back."""
        return self.outlook(candidates).explain()

    def breadth(self, candidates: Data) -> pl.DataFrame:
        """Whether broad or specific keywords suit the site."""
        return self.outlook(candidates).breadth()
