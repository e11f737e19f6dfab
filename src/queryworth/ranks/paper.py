"""Nagpal and Petersen's rank equation (their Equations 5 and 6) behind the default's interface."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.checks import Check
from queryworth.data.tables import AUTHORITIES, Data
from queryworth.ranks.findings import depth_checks
from queryworth.ranks.forecast import RankForecast, forecast_of
from queryworth.ranks.imputation import Imputer, fit_imputer
from queryworth.ranks.model import RankModel
from queryworth.ranks.pages import with_keyword_facts
from queryworth.ranks.parameters import PAPER_AUTHORITY_STEP, PAPER_LIFT_SPREAD, PAPER_RELEVANCE_STEP
from queryworth.ranks.positions import CUTS, DEEPEST, smoothed
from queryworth.ranks.prior import assumed_chances
from queryworth.study.measures import DEEPEST as CENSORED_AT
from queryworth.study.rank_equation import RankEquation, fit_rank_equation
from queryworth.text.relevance import relevance

# For each predictor, its measure in the study and the step over which its marginal effect is taken.
_STEPS = {"title": ("title_score", PAPER_RELEVANCE_STEP)} | {name: (name, PAPER_AUTHORITY_STEP) for name in AUTHORITIES}


@dataclass(frozen=True, eq=False)
class PaperForecaster:
    """Rank is normal, censored at 1 and at 30 or the `depth` seen. Relevance is the paper's score."""

    equation: RankEquation
    imputer: Imputer
    depth: int

    def forecast(self, rankings: pl.DataFrame, data: Data) -> RankForecast:
        """Forecasts for the rows of `rankings`. Deeper than the censoring point, their shape is assumed."""
        measures = self.equation.measure(rankings, data)
        latent, last = self.equation.latent(measures), min(self.depth, CENSORED_AT)
        pages = _named(measures).drop("cpc", "volume").with_columns(good_relevance=None, depth=self.depth)
        pages = self.imputer.transform(with_keyword_facts(pages, data))
        chances = np.column_stack([latent.below(min(cut, last) + 0.5) for cut in CUTS])
        assumed = assumed_chances(pages)
        reached = assumed[:, [np.searchsorted(CUTS, last, side="right") - 1]]
        chances += (1 - chances) * np.maximum(assumed - reached, 0) / (1 - reached)
        slopes = {
            f"{predictor}_slope": self._slope(measures, latent.mean(), *step) for predictor, step in _STEPS.items()
        }
        return forecast_of(pages.with_columns(**slopes), smoothed(chances), PAPER_LIFT_SPREAD)

    @property
    def language(self) -> str:
        """The language that titles are read in."""
        return self.equation.learned_from.language

    def title_scores(self, keywords: pl.Series, titles: pl.Series, topics: pl.Series) -> pl.DataFrame:
        """The paper's score, which finds related words in its own way."""
        learned, pairs = self.equation.learned_from, pl.DataFrame({"keyword": keywords, "title": titles})
        scored = relevance(pl.concat([pairs.cast(pl.String), learned.corpus]), "paper", learned.language)
        return scored.select("relevance").head(pairs.height)

    def _slope(self, measures: pl.DataFrame, rank: Floats, measure: str, step: float) -> Floats:
        """The fall in log expected rank per unit. Where the equation says that work hurts, it is worth nothing."""
        better = self.equation.latent(measures.with_columns(pl.col(measure) + step)).mean()
        slopes: Floats = np.maximum(np.log(rank / better), 0) / step
        return slopes


def fit_paper(data: Data) -> RankModel:
    """Fit the equation to the rankings and to every site on the results pages."""
    equation = fit_rank_equation(data)
    scaling = equation.scaling
    places = np.concatenate([data.results["position"], data.rankings["position"], data.rankings["depth"]])
    depth = int(min(np.nanmax(places), DEEPEST))
    own = data.rankings.drop_nulls(["keyword", "title"]).head(5_000)
    imputer = fit_imputer([_named(equation.measure(own, data))] if own.height else [])
    learned = {"title"} if scaling.relevance_against else set()
    changes = tuple(Check("Paper's equation", "review", change) for change in equation.changes)
    return RankModel(
        method="paper",
        basis="fitted",
        depth=depth,
        learned=frozenset(learned | set(scaling.authority.parts)),
        checks=(*equation.fit.checks, *changes, *depth_checks(depth)),
        forecaster=PaperForecaster(equation, imputer, depth),
    )


def _named(measures: pl.DataFrame) -> pl.DataFrame:
    return measures.rename({"title_score": "relevance", "rival_title_score": "rival_relevance", "specificity": "words"})
