"""The default method: a base rate, tilted by what the results pages teach, and again by what the rankings teach.

Each table is believed only as deep as it looked, so a top-10 results page orders the top 10 and nothing else.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, logit

from queryworth.arrays import Floats
from queryworth.data.tables import AUTHORITIES, Data
from queryworth.ranks import prior
from queryworth.ranks.experts import Expert, base_rate, even_chances, fit_expert
from queryworth.ranks.features import RESULT_FEATURES, SITE_FEATURES, Describer
from queryworth.ranks.forecast import RankForecast, forecast_of
from queryworth.ranks.levers import Slope, fit_slopes
from queryworth.ranks.matching import Matcher, fit_matcher
from queryworth.ranks.neighbours import Neighbours, fit_neighbours
from queryworth.ranks.pages import page_group, ranked_pages, result_pages, sample_results, site_pages, with_details
from queryworth.ranks.positions import CUTS, DEEPEST, chance_within, with_surprises, within_depth
from queryworth.ranks.records import fit_records
from queryworth.ranks.standards import Standards, fit_standards

# More rows than these add time and no accuracy.
_MOST_RECORDED, _MOST_RESULTS, _MOST_RANKINGS = 300_000, 36_000, 10_000
# Scoring titles is most of a forecast's cost. Past this many results, rivals' means are of a sample, in learning too.
_MOST_RIVALS = 100_000
# With this many rankings, a site's forecasts rest half on them and half on the results pages alone.
_ROWS_FOR_HALF = 5


@dataclass(frozen=True, eq=False)
class FromRankings:
    """What the rankings taught. `rows` counts them by site."""

    neighbours: Neighbours
    rate: Floats
    usual_edge: float
    expert: Expert | None
    depth: int
    rows: dict[str, int]

    def with_known_sites(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Where the rankings are of one site, and either they or a row do not name it, the row is of that site."""
        only = next(iter(self.rows))
        site = pl.when((pl.col("site") == "") | (only == "")).then(pl.lit(only)).otherwise("site")
        return rows.with_columns(site=site, group=page_group(site)) if len(self.rows) == 1 else rows

    def chances(self, rows: pl.DataFrame, edge: Floats, matcher: Matcher) -> Floats:
        """Described rows' cumulative chances in the top 100, starting from the `edge` that results pages give them."""
        whole = _tilted(self.rate, edge - self.usual_edge)
        if self.expert is None:
            return with_surprises(whole)
        depth = np.full(rows.height, float(self.depth))
        base = within_depth(whole, depth)
        seen = self.expert.chances(self.neighbours.describe(rows, matcher), base)
        return _extended(seen, depth, _tilted(whole, _edge(seen, base)))


@dataclass(frozen=True, eq=False)
class FromResults:
    """What the results pages taught. `depth` is their usual length, and `pages` their number."""

    expert: Expert | None
    depth: int
    pages: int

    def places(self, rows: pl.DataFrame) -> tuple[Floats, Floats, Floats]:
        """Described rows' cumulative chances among their rivals, the number of places there, and their edge."""
        rivals = rows["rivals"].to_numpy()
        depth = np.where(rivals > 0, np.minimum(rivals + 1, DEEPEST), self.depth).astype(float)
        seen = base = even_chances(depth)
        if self.expert:
            seen = self.expert.chances(rows.with_columns(group=pl.col("keyword").hash(), rivals=depth - 1), base)
        return seen, depth, _edge(seen, base)


@dataclass(frozen=True, eq=False)
class DefaultForecaster:
    """Either table may have taught nothing."""

    describer: Describer
    rankings: FromRankings | None
    results: FromResults | None
    slopes: dict[str, Slope]
    standards: Standards

    @property
    def depth(self) -> int:
        """The deepest position that the base rate was measured to."""
        table = self.rankings or self.results
        return table.depth if table else DEEPEST

    def forecast(self, rankings: pl.DataFrame, data: Data) -> RankForecast:
        """Forecasts for the rows of `rankings`."""
        pages = self.standards.describe(self.describer.among_other_sites(site_pages(rankings, data), data))
        rows = pages.with_columns(page_authority=pl.coalesce("page_authority", "usual_authority"))
        chances, depth = self._chances(rows)
        slopes = {f"{lever}_slope": pl.lit(slope.estimate) for lever, slope in self.slopes.items()}
        doubt = np.mean([self.slopes[lever].log_spread for lever in ("title", "page_authority")])
        return forecast_of(pages.with_columns(**slopes, depth=depth), chances, float(doubt))

    def relevance(self, keywords: pl.Series, titles: pl.Series) -> pl.Series:
        """Titles' scores, on the scale that the model learned on."""
        return self.describer.matcher.scorer.score(keywords, titles)["relevance"]

    def _chances(self, rows: pl.DataFrame) -> tuple[Floats, Floats]:
        """Cumulative chances in the top 100, and how deep the data saw for each row."""
        if not rows.height or not (self.rankings or self.results):
            assumed = prior.assumed_chances(rows, self._assumed_advantage(rows))
            return with_surprises(assumed), np.full(rows.height, float(DEEPEST))
        edge, depth = np.zeros(rows.height), np.full(rows.height, float(self.depth))
        if self.results:
            seen, places, edge = self.results.places(rows)
            among_rivals = _extended(seen, places, _tilted(prior.assumed_chances(rows), edge))
        if self.rankings is None:
            return among_rivals, places
        rows = self.rankings.with_known_sites(rows)
        as_ranked = self.rankings.chances(rows, edge, self.describer.matcher)
        if self.results is None:
            return as_ranked, depth
        # Rankings speak for the sites that they list. For any other, the results pages are the better guide.
        own = rows["site"].replace_strict(self.rankings.rows, default=0, return_dtype=pl.Float64).to_numpy()
        share = (own / (own + _ROWS_FOR_HALF))[:, None]
        return share * as_ranked + (1 - share) * among_rivals, np.where(own > 0, depth, places)

    def _assumed_advantage(self, rows: pl.DataFrame) -> Floats:
        """With no positions to weigh a page's title and authority by, the assumed slopes do."""
        leads = {
            "title": pl.col("relevance") - pl.coalesce("rival_relevance", "usual_relevance"),
            **{name: pl.col(name) - pl.col(f"rival_{name}") for name in AUTHORITIES},
        }
        advantage = pl.sum_horizontal(self.slopes[lever].estimate * lead for lever, lead in leads.items())
        return rows.select(advantage).to_series().to_numpy()


def fit_default(data: Data, rng: np.random.Generator, titles: pl.DataFrame) -> DefaultForecaster:
    """Learn from whichever of the rankings and the results pages there are."""
    ranked = ranked_pages(data)
    recorded = result_pages(sample_results(data.results, _MOST_RECORDED, rng))
    learned = sample_results(recorded, _MOST_RESULTS, rng)
    texts = [ranked, with_details(learned, data.domains)]
    unranked = [data.rankings, titles, data.keywords, data.traffic]
    matcher = fit_matcher(texts if ranked.height + learned.height else unranked)
    describer = Describer(matcher, fit_records(recorded), stride=data.results.height // _MOST_RIVALS + 1)
    rankings = results = site_rows = result_rows = None
    if recorded.height:
        result_rows = describer.among_themselves(learned, data)
        depths = result_rows["depth"].to_numpy()
        expert = fit_expert(result_rows, RESULT_FEATURES, even_chances(depths), rng, by_site=False)
        results = FromResults(expert, int(np.median(depths)), recorded["keyword"].n_unique())
    if ranked.height:
        neighbours = fit_neighbours(ranked, matcher, rng)
        rate = base_rate(ranked.with_columns(words=matcher.words(ranked["keyword"])))
        sample = ranked[np.sort(rng.permutation(ranked.height)[:_MOST_RANKINGS])]
        site_rows = neighbours.describe(describer.among_other_sites(sample, data), matcher)
        edge = results.places(site_rows)[2] if results else np.zeros(sample.height)
        base = within_depth(_tilted(rate, edge - edge.mean()), sample["depth"].to_numpy())
        expert = fit_expert(site_rows, SITE_FEATURES, base, rng, by_site=True)
        counts = dict(ranked.group_by("site").len().iter_rows())
        rankings = FromRankings(
            neighbours, rate, float(edge.mean()), expert, int(ranked["depth"].to_numpy().max()), counts
        )
    standards = fit_standards([rows for rows in (site_rows, result_rows) if rows is not None])
    return DefaultForecaster(describer, rankings, results, fit_slopes(site_rows, result_rows), standards)


def _edge(seen: Floats, base: Floats) -> Floats:
    """By how much each row beats the base rate, in log odds, on average over the cuts that are in doubt."""
    in_doubt = base < 0.999
    gains = logit(np.clip(seen, 1e-6, 0.999)) - logit(np.minimum(base, 0.999))
    edges: Floats = (gains * in_doubt).sum(axis=1) / np.maximum(in_doubt.sum(axis=1), 1)
    return edges


def _tilted(whole: Floats, edge: Floats) -> Floats:
    """A page that beats the base rate where it could be seen is taken to beat it further down by the same odds."""
    tilted: Floats = expit(logit(np.minimum(whole, 1)) + edge[:, None])
    return tilted


def _extended(seen: Floats, depth: Floats, whole: Floats) -> Floats:
    """Distributions that are `seen` down to `depth`, and `whole` beyond it."""
    whole = with_surprises(whole)
    return np.where(depth[:, None] > CUTS, with_surprises(seen) * chance_within(whole, depth)[:, None], whole)
