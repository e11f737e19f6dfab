"""Everything that the default model knows about a page and a keyword, measured alike for learning and forecasting."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.ranks.matching import MATCHES, SHAPES, Matcher
from queryworth.ranks.neighbours import NEIGHBOURS
from queryworth.ranks.pages import result_pages, with_details, with_keyword_facts
from queryworth.ranks.records import APPEARANCES, RECORDS, Records
from queryworth.ranks.rivals import LIKENESSES, batches, beside_rivals, pair_with_other_sites, pair_with_others, thinned
from queryworth.study.focal import AUTHORITIES
from queryworth.tables import Data
from queryworth.text.blend import COMPONENTS

_KEYWORD = ("words", "letters", "has_number", "log_volume", "log_cpc", "difficulty")
_PAGE = (*MATCHES, *AUTHORITIES, "has_authority", *SHAPES)

# Each of these is also compared with its mean among the rivals.
RESULT_FEATURES = (*_PAGE, *RECORDS, *APPEARANCES, *LIKENESSES, "siblings", "rivals", *_KEYWORD)
SITE_FEATURES = (*MATCHES, "all_matches", *AUTHORITIES, *NEIGHBOURS, *LIKENESSES, *_KEYWORD)
# More of these never worsens a forecast.
MERITS = frozenset(("relevance", "all_matches", *COMPONENTS, *AUTHORITIES, *RECORDS, *LIKENESSES[1:]))


@dataclass(frozen=True, eq=False)
class Describer:
    """Adds features to rows from `ranks.pages`, and keeps their order. Only every `stride`-th rival is read."""

    matcher: Matcher
    records: Records
    stride: int

    def among_other_sites(self, pages: pl.DataFrame, data: Data) -> pl.DataFrame:
        """A site's pages, each beside the other sites' results for its keyword."""
        parts = []
        for part, results in batches(pages, data.results):
            rivals = result_pages(results)
            pairs = thinned(pair_with_other_sites(part, rivals), self.stride)
            used, numbers = np.unique(pairs["rival"].to_numpy(), return_inverse=True)
            part = self._alone(part)
            rivals = self._alone(with_details(rivals[used], data)) if len(used) else part.clear()
            parts.append(self._beside(part, rivals, pairs.with_columns(rival=numbers)))
        return self._with_keywords(pl.concat(parts).sort("row").drop("row")).with_columns(siblings=0.0)

    def among_themselves(self, results: pl.DataFrame, data: Data) -> pl.DataFrame:
        """Results, each beside the rest of its results page."""
        parts = []
        for part, _ in batches(results, results):
            part = self._alone(with_details(part, data))
            parts.append(self._beside(part, part, thinned(pair_with_others(part), self.stride)))
        rows = self._with_keywords(with_keyword_facts(pl.concat(parts).sort("row").drop("row"), data))
        return rows.with_columns(siblings=pl.col("host").count().over("keyword", "host").clip(1).log())

    def _alone(self, pages: pl.DataFrame) -> pl.DataFrame:
        known = pl.col("domain_authority").is_not_null()
        whole = pl.col("relevance") + pl.col("path_match") + pl.col("host_match")
        return self.records.describe(self.matcher.describe(pages)).with_columns(has_authority=known, all_matches=whole)

    def _beside(self, pages: pl.DataFrame, rivals: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
        return beside_rivals(pages, rivals, pairs, (*_PAGE, *RECORDS, *APPEARANCES), self.matcher)

    def _with_keywords(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            words=self.matcher.words(rows["keyword"]),
            letters=pl.col("keyword").str.len_chars().log1p(),
            has_number=pl.col("keyword").str.contains(r"\d"),
            log_volume=pl.col("volume").clip(0).log1p(),
            log_cpc=pl.col("cpc").clip(0).log1p(),
        )
