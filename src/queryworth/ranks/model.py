"""A fitted rank model."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import polars as pl

from queryworth.arrays import Floats
from queryworth.checks import Basis, Check
from queryworth.data.tables import Data, conform
from queryworth.errors import InputError
from queryworth.ranks.forecast import RankForecast
from queryworth.ranks.work import NO_WORK, Work

Method = Literal["auto", "paper"]


class Forecaster(Protocol):
    """What a method has learned."""

    def forecast(self, rankings: pl.DataFrame, data: Data) -> RankForecast:
        """Forecasts for the rows of `rankings`."""

    def relevance(self, keywords: pl.Series, titles: pl.Series) -> pl.Series:
        """Titles' scores, on the scale of the forecast's."""


@dataclass(frozen=True, eq=False)
class RankModel:
    """Forecasts a page's position for a keyword, given that it ranks at all.

    Candidates are the rows of a `Data`'s rankings, whose own positions are never read. Rivals come from its results,
    and facts about keywords from its keywords. `depth` is the deepest position that the data showed: past it,
    forecasts take an assumed shape. `learned` names the kinds of work whose worth the data showed.
    """

    method: Method
    basis: Basis
    depth: int
    learned: frozenset[str]
    checks: tuple[Check, ...] = field(repr=False)
    forecaster: Forecaster = field(repr=False)

    def forecast(self, pages: pl.DataFrame, data: Data) -> RankForecast:
        """For `pages`, which have columns of the rankings table. Rivals and facts about keywords come from `data`."""
        return self.forecaster.forecast(conform("rankings", pages), data)

    def _forecast(self, candidates: Data) -> RankForecast:
        if not isinstance(candidates, Data):
            raise InputError("Candidates must be a Data, such as qw.Data(rankings=rows), with a row for each forecast.")
        if candidates.rankings["keyword"].has_nulls():
            row = candidates.rankings["keyword"].is_null().arg_true()[0]
            raise InputError(f"Row {row + 1} of the candidates' rankings has no keyword. Give it one, or drop the row.")
        return self.forecaster.forecast(candidates.rankings, candidates)

    def predict(self, candidates: Data) -> pl.DataFrame:
        """expected_position, p_top3, p_top10 and p_top30, given that the page is within the `depth` column."""
        return self._forecast(candidates).predict()

    def cumulative(self, candidates: Data, work: Work = NO_WORK) -> Floats:
        """P(position <= cut) for each candidate and each of `positions.CUTS`, for a page in the top 100."""
        return self._forecast(candidates).cumulative(work)

    def explain(self, candidates: Data) -> pl.DataFrame:
        """Each page beside its rivals, and what holds it back."""
        return self._forecast(candidates).explain()

    def breadth(self, candidates: Data) -> pl.DataFrame:
        """Whether broad or specific keywords suit the site."""
        return self._forecast(candidates).breadth()
