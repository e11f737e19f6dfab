"""A fitted rank model."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import polars as pl

from queryworth.arrays import Floats
from queryworth.checks import Basis, Check
from queryworth.data.tables import Data, conform
from queryworth.errors import InputError
from queryworth.memory import remembered
from queryworth.ranks.forecast import RankForecast
from queryworth.ranks.work import NO_WORK, Work

Method = Literal["auto", "paper"]


class Forecaster(Protocol):
    """What a method has learned."""

    def forecast(self, rankings: pl.DataFrame, data: Data) -> RankForecast:
        """Forecasts for the rows of `rankings`."""

    @property
    def language(self) -> str:
        """The language that titles are read in."""

    def title_scores(self, keywords: pl.Series, titles: pl.Series, topics: pl.Series) -> pl.DataFrame:
        """`relevance` on the forecast's scale, and its parts. `topics` are each keyword's topic words, or null."""


@dataclass(frozen=True, eq=False)
class RankModel:
    """Forecasts a page's position for a keyword, given that it ranks at all. `fit_ranks` makes one.

    Candidates are the rows of a `Data`'s rankings, whose own positions are never read. Rivals come from its results,
    and facts about keywords from its keywords.

    Attributes
    ----------
    method
        "auto" or "paper".
    basis
        "fitted", or "assumed" if there were no positions to learn from.
    depth
        The deepest position that the data showed. Past it, forecasts take an assumed shape.
    learned
        Those of "title", "page_authority" and "domain_authority" whose worth the data showed.
    checks
        What the forecasts rest on.
    forecaster
        The method's own fitted state.

    Examples
    --------
    >>> data = qw.read("exports/")
    >>> model = qw.fit_ranks(data)
    >>> candidates = data.replace(rankings={"keyword": ["pour over kettle"], "title": ["Our Shop"]})
    >>> model.predict(candidates).columns
    ['site', 'keyword', 'expected_position', 'p_top3', 'p_top10', 'p_top30', 'depth']
    >>> bool((model.cumulative(candidates, qw.Work(retitle=True)) >= model.cumulative(candidates)).all())
    True
    >>> model.explain(candidates).columns[-1]
    'holds_back'
    >>> model.breadth(candidates).columns
    ['breadth', 'keywords', 'p_top10', 'searches_on_page_one', 'suits']
    """

    method: Method
    basis: Basis
    depth: int
    learned: frozenset[str]
    checks: tuple[Check, ...] = field(repr=False)
    forecaster: Forecaster = field(repr=False)

    @remembered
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
        """Forecast each candidate's position, given that it is within the `depth` column.

        Parameters
        ----------
        candidates
            A `Data` with a row of `rankings` for each forecast.

        Returns
        -------
        polars.DataFrame
            site, keyword, expected_position, p_top3, p_top10, p_top30 and depth, in the candidates' order.
        """
        return self._forecast(candidates).predict()

    def cumulative(self, candidates: Data, work: Work = NO_WORK) -> Floats:
        """The chances of the top 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70 and 100, given the last.

        Parameters
        ----------
        candidates
            A `Data` with a row of `rankings` for each forecast.
        work
            What is first done to every page.

        Returns
        -------
        numpy.ndarray
            Of shape (candidates, 12).
        """
        return self._forecast(candidates).cumulative(work)

    def explain(self, candidates: Data) -> pl.DataFrame:
        """Set each page beside its rivals, and say what holds it back.

        Parameters
        ----------
        candidates
            A `Data` with a row of `rankings` for each page and keyword.

        Returns
        -------
        polars.DataFrame
            Each candidate's relevance and authority, and its rivals'; internal_pagerank, as a multiple of the site's
            median page's, from 1/8 to 8; title_lift and authority_lift, by which a new title and ten points of page
            authority divide its position; title_in_authority_points; and holds_back.
        """
        return self._forecast(candidates).explain()

    def breadth(self, candidates: Data) -> pl.DataFrame:
        """Say whether broad or specific keywords suit the site.

        Parameters
        ----------
        candidates
            A `Data` with a row of `rankings` for each keyword.

        Returns
        -------
        polars.DataFrame
            A row each for keywords of up to two words, of three, and of more: breadth, keywords, p_top10,
            searches_on_page_one (per keyword), and whether that kind suits best.
        """
        return self._forecast(candidates).breadth()
