"""What a fit says about any keyword."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.errors import InputError
from queryworth.parallel import slices
from queryworth.segments.characteristics import characterise, keyword_frame, keyword_rows
from queryworth.segments.design import Design, with_popularity
from queryworth.segments.draws import Draws
from queryworth.segments.log.headers import KEYWORD_TABLE, Wanted
from queryworth.segments.outcomes import Components, Mix, describe_keywords
from queryworth.sources.fields import FLAGS

DRAWS, KEYWORDS_AT_ONCE = 1_000, 200
_POPULARITY = ("popularity_rank", "searches", "volume")


@dataclass(frozen=True, eq=False)
class Predictor:
    """`ladder` has a row per level of popularity in the log: searches, popularity_rank and, if latent, log_volume."""

    design: Design
    ladder: pl.DataFrame
    brands: tuple[str, ...]
    retailers: tuple[str, ...]

    def predict(self, keywords: Any, known: pl.DataFrame, draws: Draws, overall: float | None) -> pl.DataFrame:
        covariates = self.design.keyword.names[1:]
        columns = [*_POPULARITY, *covariates]
        wanted = Wanted(KEYWORD_TABLE, {name: name for name in columns if name not in FLAGS})
        given = keyword_rows(keyword_frame(keywords), columns, wanted)
        if given.select(
            pl.any_horizontal(pl.col("popularity_rank") < 1, pl.min_horizontal(_POPULARITY) < 0).any()
        ).item():
            raise InputError("popularity_rank must be 1 or more, and searches and volume cannot be negative.")
        outcomes = known.columns[known.columns.index("leans") :]
        rows = given.select("keyword").join(
            known.select("keyword", *outcomes, in_log=True), on="keyword", how="left", maintain_order="left"
        )
        rows = rows.select("keyword", pl.col("in_log").is_not_null(), *outcomes).with_row_index()
        is_new = ~rows["in_log"] & rows["keyword"].is_not_null()
        if is_new.any():
            new = characterise(given, self.brands, self.retailers).with_columns(self._ranks(given, known))
            kinds, kind = np.unique(self._covariates(new.filter(is_new), draws), axis=0, return_inverse=True)
            described = self._describe(kinds, draws, overall)[kind.ravel()]
            rows = rows.update(described.with_columns(rows["index"].filter(is_new)), on="index")
        return rows.sort("index").drop("index")

    def _ranks(self, given: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
        """Within the range that the log covers, and rounded so that a long list has few kinds of keyword."""
        both = given.filter(pl.col("volume") > 0).join(known.select("keyword", "logged_searches"), on="keyword")
        per_volume = (both["logged_searches"] / both["volume"]).median()
        searches = given.select(pl.coalesce("searches", pl.col("volume") * pl.lit(per_volume, pl.Float64))).to_series()
        ranks = self.ladder["popularity_rank"].to_numpy()
        implied = np.interp(searches.to_numpy(), self.ladder["searches"].to_numpy(), ranks)
        rank = given["popularity_rank"].fill_null(pl.Series(implied).set(searches.is_null(), None))
        return rank.clip(ranks[-1], ranks[0]).round_sig_figs(2)

    def _covariates(self, keywords: pl.DataFrame, draws: Draws) -> Floats:
        covariates = self.design.keyword.of(with_popularity(keywords))
        if "log_volume" in self.ladder.columns:
            ladder, ranks = self.ladder.reverse(), keywords["popularity_rank"].to_numpy()
            log_volume = np.interp(ranks, ladder["popularity_rank"].to_numpy(), ladder["log_volume"].to_numpy())
            effects = draws.pooled().volume.mean(axis=0)[1:-1]
            covariates[:, 0] = np.where(np.isnan(ranks), 0, log_volume - covariates[:, 1:] @ effects)
        return covariates

    def _describe(self, covariates: Floats, draws: Draws, overall: float | None) -> pl.DataFrame:
        draws = draws.pooled()[np.linspace(0, draws.zero_factor.size - 1, DRAWS).astype(int)]
        tables = []
        for batch in slices(len(covariates), KEYWORDS_AT_ONCE):
            some, patterns = covariates[batch], self.design.patterns
            keyword = np.arange(len(some)).repeat(len(patterns))
            mix = Mix(keyword, np.tile(patterns, (len(some), 1)), np.tile(self.design.pattern_shares, len(some)))
            components = np.stack([_prior_components(own, draws) for own in some], axis=1)
            tables.append(describe_keywords(mix, components, draws, overall))
        return pl.concat(tables)


def _prior_components(covariates: Floats, draws: Draws) -> Components:
    """(draws, 3, S). Each keyword gets the same random numbers, so its answer does not depend on its company."""
    rng = np.random.default_rng(0)
    means = draws.mean + (covariates @ draws.keyword_effects)[:, :, None]
    rates_and_odds = means + np.sqrt(draws.variance) * rng.standard_normal(means.shape)
    weights = rng.gamma(np.exp(draws.share_level + covariates[0] * draws.share_slope)) + 1e-300
    return np.concatenate([rates_and_odds, np.log(weights / weights.sum(axis=1, keepdims=True))[:, None]], axis=1)
