"""Title scores' agreement with ratings: python benchmarks/accuracy_relevance.py RATINGS.csv

The file has keyword, title and rating. The figure is the mean Spearman correlation within keywords that have five
titles or more, not all rated alike.
"""

import sys

import polars as pl

from queryworth import relevance
from queryworth.text.blend import COMPONENTS, fit_scorer

if __name__ == "__main__":
    rated = pl.read_csv(sys.argv[1], schema_overrides={"keyword": pl.String})
    texts = rated["keyword"], rated["title"]
    scores = relevance(rated, components=True).with_columns(
        paper=relevance(rated, method="paper")["relevance"], scorer=fit_scorer(*texts).score(*texts)["relevance"]
    )
    judged = scores.filter(pl.len().over("keyword") >= 5, pl.col("rating").n_unique().over("keyword") > 1)
    for name in ("relevance", "scorer", "paper", *COMPONENTS, "consensus"):
        spearman = pl.corr(pl.col(name).round(9), "rating", method="spearman").fill_nan(0)
        within = judged.group_by("keyword").agg(spearman)[name]
        print(f"{name:<11} {within.mean():.3f} ± {within.std() / len(within) ** 0.5:.3f} over {len(within):,} keywords")
