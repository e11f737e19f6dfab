"""The default title score."""

from dataclasses import dataclass

import polars as pl

from queryworth.text.grams import gram_similarity
from queryworth.text.tokens import language_of, terms

COMPONENTS = ("coverage", "head_match", "phrase", "focus", "gram_match")


@dataclass(frozen=True)
class TitleScorer:
    """Scores pairs on one fixed scale: a pair's score does not depend on the other pairs in the call."""

    language: str

    def score(self, keywords: pl.Series, titles: pl.Series) -> pl.DataFrame:
        """`relevance` and its COMPONENTS, each from 0 to 1, for every pair. Null where the title is null."""
        frame = pl.DataFrame({"q": terms(keywords, self.language), "t": terms(titles, self.language)})
        shared = pl.col("q").list.set_intersection("t").list.len()
        parts = (
            frame.select(
                coverage=shared / pl.col("q").list.n_unique(),
                head_match=pl.col("t").list.contains(pl.col("q").list.last()).cast(pl.Float64),
                phrase=pl.col("t")
                .list.join(" ")
                .str.contains(pl.col("q").list.join(" "), literal=True)
                .cast(pl.Float64),
                focus=shared / pl.col("t").list.n_unique(),
                gram_match=gram_similarity(keywords, titles),
            )
            .fill_nan(0)
            .fill_null(0)
        )
        parts = parts.select(pl.mean_horizontal(COMPONENTS).alias("relevance"), *COMPONENTS)
        return parts.select(pl.when(titles.is_not_null()).then(pl.all()).name.keep())


def fit_scorer(keywords: pl.Series, titles: pl.Series, language: str | None = None) -> TitleScorer:
    """Learn the language and the words' weights from some pairs."""
    return TitleScorer(language_of(pl.concat([keywords, titles]), language))
