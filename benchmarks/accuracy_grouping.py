"""How well grouping by text alone finds the pages that really rank. Usage: accuracy_grouping.py RANKINGS_FILE

The plan is given each site's keywords and volumes only. The truth is the URL that ranks in the top 20; home pages,
which rank for anything, are left out. A keyword's precision is the share of its group that has its URL, and its
recall the share of its URL's keywords that are in its group (B-cubed). The figures by pairs weigh large pages more.
"""

import sys

import polars as pl

import queryworth as qw
from queryworth.keywords.wording import is_home


def grouped(rankings: pl.DataFrame, keywords: pl.DataFrame) -> pl.DataFrame:
    listed = keywords.join(rankings, on="keyword", how="semi").select("keyword", "volume")
    plan = qw.plan(qw.Data(keywords=listed), settings=qw.Settings(include=("*",)))
    return rankings.join(plan.keywords.select("keyword", "page"), on="keyword").drop_nulls("page")


def accuracy(rows: pl.DataFrame) -> dict[str, float]:
    both, group, truth = (pl.len().over("site", *key).cast(float) for key in (["page", "url"], ["page"], ["url"]))
    return rows.select(
        keywords=pl.len(),
        precision=(both / group).mean(),
        recall=(both / truth).mean(),
        pair_precision=(both - 1).sum() / (group - 1).sum(),
        pair_recall=(both - 1).sum() / (truth - 1).sum(),
    ).row(0, named=True)


if __name__ == "__main__":
    data = qw.read(sys.argv[1])
    served = data.rankings.filter(pl.col("position") <= 20, ~is_home(pl.col("url")))
    rows = pl.concat(grouped(site, data.keywords) for site in served.partition_by("site"))
    for name, some in [*((site["site"][0], site) for site in rows.partition_by("site")), ("all", rows)]:
        print(name, {figure: round(value, 2) for figure, value in accuracy(some).items()})
