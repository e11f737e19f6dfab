"""The default method. The assumed prior is refined by the rankings, and that by the results pages.

Each table is believed only as deep as it looked, so a top-10 results page orders the top 10 and nothing else.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, logit

from queryworth.ranks import prior
from queryworth.ranks.experts import Expert, base_rate, even_chances, fit_expert, rate_within
from queryworth.ranks.features import RESULT_FEATURES, SITE_FEATURES, Describer
from queryworth.ranks.levers import Slope, fit_slopes
from queryworth.ranks.matching import fit_matcher
from queryworth.ranks.neighbours import Neighbours, fit_neighbours
from queryworth.ranks.outlook import Outlook, outlook_of
from queryworth.ranks.pages import ranked_pages, result_pages, sample_results, site_pages
from queryworth.ranks.positions import DEEPEST, Floats, chance_within, within_depth
from queryworth.ranks.records import fit_records
from queryworth.ranks.standards import Standards, fit_standards
from queryworth.tables import Data

# More rows than these add time and no accuracy.
_MOST_RECORDED, _MOST_RESULTS, _MOST_RANKINGS = 400_000, 36_000, 15_000
# Where both tables speak, a site's own rankings get up to half the say: a quarter with this many rows.
_ROWS_FOR_A_QUARTER = 100


@dataclass(frozen=True, eq=False)
class FromRankings:
    """What the rankings taught. `rows` counts them by site."""

    neighbours: Neighbours
    rate: Floats
    expert: Expert | None
    depth: int
    rows: dict[str, int]


@dataclass(frozen=True, eq=False)
class FromResults:
    """What the results pages taught. `depth` is their usual length, and `pages` their number."""

    expert: Expert | None
    depth: int
    pages: int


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
        """The deepest position that the data showed."""
        return max((table.depth for table in (self.rankings, self.results) if table), default=DEEPEST)

    def outlook(self, candidates: Data) -> Outlook:
        """Forecasts for the rows of `candidates.rankings`."""
        pages = self.standards.describe(self.describer.among_other_sites(site_pages(candidates), candidates))
        rows = pages.with_columns(page_authority=pl.coalesce("page_authority", "usual_authority"))
        chances, depth = prior.assumed_chances(rows, self._assumed_advantage(rows)), np.zeros(rows.height)
        if self.rankings and rows.height:
            chances, depth = self._by_rankings(self.rankings, rows), np.full(rows.height, float(self.rankings.depth))
        if self.results and rows.height:
            rivals = rows["rivals"].to_numpy()
            seen = np.where(rivals > 0, np.minimum(rivals + 1, DEEPEST), self.results.depth).astype(float)
            chances, depth = self._by_results(self.results, rows, chances, seen), np.maximum(depth, seen)
        slopes = {f"{lever}_slope": pl.lit(slope.estimate) for lever, slope in self.slopes.items()}
        doubt = np.mean([self.slopes[lever].log_spread for lever in ("title", "page_authority")])
        return outlook_of(
            pages.with_columns(**slopes, depth=np.where(depth > 0, depth, DEEPEST)), chances, float(doubt)
        )

    def _assumed_advantage(self, rows: pl.DataFrame) -> Floats | float:
        """With no expert to weigh a page's title and authority, the slopes do."""
        if self.results and self.results.expert:
            return 0.0
        leads = {
            "title": pl.col("relevance") - pl.coalesce("rival_relevance", "usual_relevance"),
            **{name: pl.col(name) - pl.col(f"rival_{name}") for name in ("page_authority", "domain_authority")},
        }
        advantage = pl.sum_horizontal(self.slopes[lever].estimate * lead for lever, lead in leads.items())
        return rows.select(advantage).to_series().to_numpy()

    def _by_rankings(self, learned: FromRankings, rows: pl.DataFrame) -> Floats:
        whole = np.tile(learned.rate, (rows.height, 1))
        if learned.expert is None:
            return whole
        depth = np.full(rows.height, float(learned.depth))
        base = within_depth(whole, depth)
        seen = learned.expert.chances(learned.neighbours.describe(rows, self.describer.matcher), base, by_site=True)
        return _extended(seen, depth, _tilted(whole, seen, base))

    def _by_results(self, learned: FromResults, rows: pl.DataFrame, whole: Floats, depth: Floats) -> Floats:
        seen = base = even_chances(depth)
        if learned.expert:
            by_keyword = rows.with_columns(group=pl.col("keyword").hash(), rivals=depth - 1)
            seen = learned.expert.chances(by_keyword, base, by_site=False)
        if self.rankings is None:
            return _extended(seen, depth, _tilted(whole, seen, base))
        own = rows["site"].replace_strict(self.rankings.rows, default=0, return_dtype=pl.Float64).to_numpy()
        # Without rivals or an expert, the results pages have little to add to a site's own rankings.
        informed = (rows["rivals"].to_numpy() > 0) & (learned.expert is not None)
        share = (np.where(informed, 0.5, 1) * own / (own + _ROWS_FOR_A_QUARTER))[:, None]
        mixed = share * within_depth(whole, depth) + (1 - share) * seen
        return _extended(mixed, depth, share * whole + (1 - share) * _tilted(whole, seen, base))


def fit_default(data: Data, rng: np.random.Generator) -> DefaultForecaster:
    """Learn from whichever of the rankings and the results pages there are."""
    ranked = ranked_pages(data)
    recorded = result_pages(sample_results(data.results, _MOST_RECORDED, rng), data)
    texts = [table.select("keyword", "title", "path") for table in (ranked, recorded)]
    listed = pl.concat([data.keywords.select("keyword"), data.pages.select("title")], how="diagonal")
    matcher = fit_matcher(pl.concat(texts if ranked.height + recorded.height else [*texts, listed], how="diagonal"))
    describer = Describer(matcher, fit_records(recorded))
    rankings = results = site_rows = result_rows = None
    if ranked.height:
        neighbours = fit_neighbours(ranked, matcher, rng)
        rate = base_rate(ranked.with_columns(words=matcher.words(ranked["keyword"])))
        sample = ranked[np.sort(rng.permutation(ranked.height)[:_MOST_RANKINGS])]
        site_rows = neighbours.describe(describer.among_other_sites(sample, data), matcher)
        expert = fit_expert(site_rows, SITE_FEATURES, rate_within(rate, sample["depth"].to_numpy()), True, rng)
        counts = dict(ranked.group_by("site").len().iter_rows())
        rankings = FromRankings(neighbours, rate, expert, int(ranked["depth"].to_numpy().max()), counts)
    if recorded.height:
        result_rows = describer.among_themselves(sample_results(recorded, _MOST_RESULTS, rng), data)
        depths = result_rows["depth"].to_numpy()
        expert = fit_expert(result_rows, RESULT_FEATURES, even_chances(depths), False, rng)
        results = FromResults(expert, int(np.median(depths)), recorded["keyword"].n_unique())
    described = [rows for rows in (site_rows, result_rows) if rows is not None]
    return DefaultForecaster(describer, rankings, results, fit_slopes(site_rows, result_rows), fit_standards(described))


def _tilted(whole: Floats, seen: Floats, base: Floats) -> Floats:
    """A page that beats the `base` rate where it could be seen is taken to beat `whole` by the same odds."""
    undecided = base < 0.999
    gains = logit(np.clip(seen, 1e-6, 0.999)) - logit(np.minimum(base, 0.999))
    gain = (gains * undecided).sum(axis=1) / np.maximum(undecided.sum(axis=1), 1)
    return expit(logit(np.minimum(whole, 1)) + gain[:, None])


def _extended(seen: Floats, depth: Floats, whole: Floats) -> Floats:
    """Distributions that are `seen` down to `depth`, and `whole` beyond it."""
    return np.where(seen < 1, seen * chance_within(whole, depth)[:, None], whole)
