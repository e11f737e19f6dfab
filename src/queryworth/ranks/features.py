"""Everything that the default model knows about a page and a keyword, measured alike for learning and forecasting."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.data.tables import AUTHORITIES, Data
from queryworth.ranks.matching import MATCHES, SHAPES, Matcher
from queryworth.ranks.neighbours import NEIGHBOURS
from queryworth.ranks.pages import PAGERANK, result_pages, with_details, with_keyword_facts, with_pagerank
from queryworth.ranks.rivals import (
    LIKENESSES,
    batches,
    pair_with_other_sites,
    pair_with_others,
    thinned,
    with_likenesses,
    with_rival_means,
)
from queryworth.ranks.target_encoding import APPEARANCES, ENCODINGS, TargetEncoder
from queryworth.text.blend import COMPONENTS

_KEYWORD = ("words", "letters", "has_number", "log_volume", "log_cpc", "difficulty")
_PAGE = (*MATCHES, *AUTHORITIES, "has_authority", *SHAPES)
_DESCRIBED = ("keyword", "title", "url", "host", "path", *AUTHORITIES)
# Each of these is also compared with its mean among the rivals.
_COMPARED = (*_PAGE, *ENCODINGS, *APPEARANCES)

RESULT_FEATURES = (*_COMPARED, *LIKENESSES, "siblings", "rivals", *_KEYWORD)
SITE_FEATURES = (*MATCHES, "all_matches", *AUTHORITIES, PAGERANK, *NEIGHBOURS, *LIKENESSES, *_KEYWORD)
# Monotone constraints: more of these never worsens a forecast.
INCREASING = frozenset(
    ("relevance", "all_matches", *COMPONENTS, *AUTHORITIES, PAGERANK, *ENCODINGS, *NEIGHBOURS, *LIKENESSES[1:])
)


@dataclass(frozen=True, eq=False)
class FeatureExtractor:
    """Adds features to rows from `ranks.pages`, and keeps their order. Rivals' means are of every `stride`-th."""

    matcher: Matcher
    encoder: TargetEncoder
    stride: int
    pagerank: pl.DataFrame

    def among_other_sites(self, pages: pl.DataFrame, data: Data) -> pl.DataFrame:
        """A site's pages, each beside the other sites' results for its keyword."""
        parts = []
        for part, results in batches(pages, data.results):
            rivals = with_details(result_pages(results), data.domains)
            pairs = pair_with_other_sites(part, rivals)
            part, sampled = with_likenesses(part, rivals, pairs, self.matcher), thinned(pairs, self.stride)
            used, numbers = np.unique(sampled["rival"].to_numpy(), return_inverse=True)
            # Together, since the texts share their words and each call has a fixed cost.
            measures = self._alone(pl.concat(rows.select(_DESCRIBED) for rows in (part, rivals[used])))
            part, rivals = part.with_columns(measures.head(part.height)), measures.slice(part.height)
            parts.append(with_rival_means(part, rivals, sampled.with_columns(rival=numbers), _COMPARED))
        rows = with_pagerank(pl.concat(parts).sort("row").drop("row"), self.pagerank)
        return self._with_keywords(rows).with_columns(siblings=0.0)

    def among_themselves(self, results: pl.DataFrame, data: Data) -> pl.DataFrame:
        """Results, each beside the rest of its results page."""
        parts = []
        for part, _ in batches(results, results):
            part, pairs = self._alone(with_details(part, data.domains)), pair_with_others(part)
            part = with_likenesses(part, part, pairs, self.matcher)
            parts.append(with_rival_means(part, part, thinned(pairs, self.stride), _COMPARED))
        rows = self._with_keywords(with_keyword_facts(pl.concat(parts).sort("row").drop("row"), data))
        return rows.with_columns(siblings=pl.col("host").count().over("keyword", "host").clip(1).log())

    def _alone(self, pages: pl.DataFrame) -> pl.DataFrame:
        known = pl.col("domain_authority").is_not_null()
        whole = pl.col("relevance") + pl.col("path_match") + pl.col("host_match")
        return self.encoder.transform(self.matcher.transform(pages)).with_columns(
            has_authority=known, all_matches=whole
        )

    def _with_keywords(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            words=self.matcher.words(rows["keyword"]),
            letters=pl.col("keyword").str.len_chars().log1p(),
            has_number=pl.col("keyword").str.contains(r"\d"),
            log_volume=pl.col("volume").clip(0).log1p(),
            log_cpc=pl.col("cpc").clip(0).log1p(),
        )
