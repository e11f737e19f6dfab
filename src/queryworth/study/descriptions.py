"""The tables that describe the data: the paper's Tables 3, 5 and A4."""

import numpy as np
import polars as pl

from queryworth.data.tables import normal_keyword
from queryworth.errors import InputError
from queryworth.prose import counted, shown
from queryworth.study.measures import Measured
from queryworth.text.relevance import summarise_relevance
from queryworth.text.tokens import terms

# In the order of Table 5.
VARIABLES = (
    "share",
    "rank",
    "competition",
    "popularity",
    "specificity",
    "relevance_mean",
    "authority_mean",
    "relevance",
    "authority",
    "first_page",
)
_TOP_RESULTS = 5
# How many of the most searched keywords are tried for a broad one that a specific one extends.
_BROAD_TRIED, _SPECIFIC_TRIED = 40, 2000


def summary(rows: pl.DataFrame) -> pl.DataFrame:
    """Table 5: variable, rows, mean, std_dev, and the correlation with each variable over the rows that have both."""
    names = [name for name in VARIABLES if rows[name].count()]
    described = [
        rows.select(
            variable=pl.lit(name),
            rows=pl.col(name).count().cast(pl.Int64),
            mean=pl.col(name).mean(),
            std_dev=pl.col(name).std(),
            **{other: pl.corr(name, other).fill_nan(None) for other in names},
        )
        for name in names
    ]
    return pl.concat(described)


def relevance_summary(measured: Measured, sites: tuple[str, ...]) -> pl.DataFrame:
    """Table A4 for each site: the scores of its own titles and of all those on its keywords' results pages."""
    scores = ["query_score", "non_query_score", pl.col("title_score").alias("relevance")]
    tables = []
    for site in sites or ["all sites"]:
        own = measured.rows.filter(pl.col("site") == site) if sites else measured.rows
        listed = measured.listed.filter(pl.col("keyword").is_in(own["keyword"].implode()))
        scored = pl.concat([listed.select(scores), own.filter(~pl.col("is_listed")).select(scores)]).drop_nulls()
        size = scored.select(site=pl.lit(site), titles=pl.len().cast(pl.Int64))
        tables.append(size.join(summarise_relevance(scored), how="cross", maintain_order="right"))
    return pl.concat(tables)


def choose_pair(rows: pl.DataFrame, language: str, broad: str | None, specific: str | None) -> dict[str, str]:
    """A much searched short keyword, and a long one on the same topic, unless they are given.

    `rows` are flagged `usable` where the model has expectations, and `preferred` where they may be chosen unasked.
    """
    keywords = rows.sort("preferred", "usable", "volume", descending=True, nulls_last=True, maintain_order=True)
    keywords = keywords.unique("keyword", keep="first", maintain_order=True)
    length, usable = pl.col("specificity"), keywords.filter("preferred")
    shorts = _given(keywords, broad) if broad else usable.filter(length <= length.quantile(0.2))
    longs = _given(keywords, specific) if specific else usable.filter(length >= length.quantile(0.8))
    if not (broad and specific):
        shorts = shorts.filter(length < pl.lit(longs["specificity"].max())).head(_BROAD_TRIED)
        longs = longs.filter(length > pl.lit(shorts["specificity"].min())).head(_SPECIFIC_TRIED)
    shorts, longs = (
        side.select("keyword", "specificity", "volume", terms=terms(side["keyword"], language))
        for side in (shorts, longs)
    )
    pairs = shorts.join(longs, how="cross", suffix="_long", maintain_order="left_right")
    extra = pl.col("specificity_long") - length
    pairs = pairs if broad and specific else pairs.filter(extra > 0)
    shared = pl.col("terms").list.set_intersection("terms_long").list.len() / pl.col("terms").list.n_unique()
    rarer = (pl.col("volume_long") < pl.col("volume")).fill_null(False)
    best = pairs.sort(shared, rarer, extra.clip(upper_bound=2), descending=True, maintain_order=True).head(1)
    return {"broad": best["keyword"].item(), "specific": best["keyword_long"].item()} if best.height else {}


def why_no_pair(rows: pl.DataFrame, broad: str | None, specific: str | None) -> str:
    """For when `choose_pair` finds none."""
    if not rows["preferred"].any():
        return "The site ranks for no keyword that could be compared."
    among = "keyword for which the site ranks" + " with a results page" * rows.filter("preferred")["has_page"].all()
    if typed := specific or broad:
        words = counted(_given(rows, typed)["specificity"][0], "word")
        kind, other, side = ("specific", "broad", "shorter") if specific else ("broad", "specific", "longer")
        return (
            f"The {kind} keyword '{shown(typed, 80)}' has {words}, without stop words, and no {among} is {side}. "
            f"Choose another, or name the {other} one too."
        )
    return f"Every {among} is of the same length. Name a broad and a specific keyword to compare them all the same."


def results_pages(listed: pl.DataFrame, pair: dict[str, str]) -> pl.DataFrame:
    """Table 3: the top results of the broad and the specific keyword."""
    breadth = pl.col("keyword").replace({keyword: name for name, keyword in pair.items()})
    paired = listed.filter(pl.col("keyword").is_in(list(pair.values()))).sort("position", maintain_order=True)
    columns = ["keyword", "position", "site", "title", "page_authority", "domain_authority"]
    top = paired.filter(pl.int_range(pl.len()).over("keyword") < _TOP_RESULTS)
    return top.select(breadth.alias("breadth"), *columns, relevance="title_score").sort("breadth", "position")


def moments(column: pl.Series) -> tuple[float, float]:
    """Mean and standard deviation; zeros for a measure that is not used."""
    values = column.drop_nulls().to_numpy()
    return (float(np.mean(values)), float(np.std(values, ddof=1))) if len(values) > 1 else (0.0, 0.0)


def _given(keywords: pl.DataFrame, typed: str) -> pl.DataFrame:
    found = keywords.filter(pl.col("keyword") == normal_keyword(pl.lit(typed)))
    if not found["usable"].any():
        reason = "lacks a volume or its rivals' titles or authority" if found.height else "is not in the study"
        raise InputError(f"The keyword '{typed}' {reason}. Choose another to compare, or let one be chosen.")
    return found
