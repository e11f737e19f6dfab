"""Imputation by a site's quantiles, where a page's own figures or its rivals' are unknown."""

from dataclasses import dataclass

import polars as pl

from queryworth.ranks.parameters import FEWEST_KNOWN, GOOD_QUANTILE, GOOD_RELEVANCE, USUAL_RELEVANCE


@dataclass(frozen=True, eq=False)
class Imputer:
    """The median and upper quartile of relevance: by site where it has enough titles, and in all."""

    sites: pl.DataFrame
    usual: float
    good: float

    def transform(self, pages: pl.DataFrame) -> pl.DataFrame:
        """Adds `usual_relevance` and `usual_authority`, and fills `good_relevance` where no rival's title is known.

        A row that names no page stands for one yet to be written, which has no links.
        """
        rows = pages.join(self.sites, on="site", how="left", maintain_order="left")
        no_page = pl.all_horizontal(pl.col("url", "title").is_null())
        return rows.with_columns(
            usual_relevance=pl.col("usual").fill_null(self.usual),
            good_relevance=pl.coalesce("good_relevance", "good", self.good),
            usual_authority=pl.when(no_page).then(0.0),
        )


def fit_imputer(described: list[pl.DataFrame]) -> Imputer:
    """From rows of `site` and `relevance`. Without titles, the assumed quantiles."""
    empty = pl.DataFrame(schema={"site": pl.String, "relevance": pl.Float64})
    rows = pl.concat([empty, *(table.select(empty.columns) for table in described)]).drop_nulls("relevance")
    levels = {"usual": pl.col("relevance").median(), "good": pl.col("relevance").quantile(GOOD_QUANTILE, "linear")}
    sites = rows.filter(pl.len().over("site") >= FEWEST_KNOWN).group_by("site").agg(**levels)
    if rows.height < FEWEST_KNOWN:
        return Imputer(sites, USUAL_RELEVANCE, GOOD_RELEVANCE)
    return Imputer(sites, *rows.select(**levels).row(0))
