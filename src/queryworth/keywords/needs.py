"""Keywords, by their text, into the needs that one page can serve."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from queryworth.arrays import Flags, Floats, Indices
from queryworth.keywords.deciding import contrasts, deciding, incidence, known_pairs
from queryworth.keywords.linkage import Points, link, nearest
from queryworth.keywords.meanings import Meanings, meanings
from queryworth.keywords.parameters import Grouping
from queryworth.keywords.respelling import fingerprints
from queryworth.keywords.wording import is_home
from queryworth.text.tokens import language_of


@dataclass(frozen=True)
class _Placed:
    """Keywords in alphabetical `order`, which makes ties fall the same way however the rows came.

    `first_alike` is the plainest with the same page and meanings, neutral ones aside. Groups join at cosine `least`.
    """

    order: Indices
    points: Points
    first_alike: Indices
    least: float


def group_needs(
    keywords: pl.Series, pages: pl.Series | None = None, language: str | None = None, among: Flags | None = None
) -> Indices:
    """Each keyword's leader: the row of the first keyword of its need, or of the first with a page if it has any.

    `pages` names the page or group of the keywords for which one is known. They show which words decide a page on
    this site, others may join them, and no two pages are joined. Rows that are not `among` those to group only teach.
    """
    if keywords.is_empty():
        return np.zeros(0, np.int64)
    pages = pl.repeat(None, len(keywords), dtype=pl.String, eager=True) if pages is None else pages
    placed = _place(keywords, pages, language)
    # Keywords that mean the same count once, so that many spellings do not outweigh the rest of a group.
    grouped = np.ones(len(keywords), bool) if among is None else among[placed.order]
    kept, alike = np.unique(placed.first_alike[grouped], return_inverse=True)
    needs = -1 - np.arange(len(keywords))
    needs[grouped] = link(Points(placed.points.vectors[kept], placed.points.marks[kept]), placed.least)[alike]
    rows = pl.DataFrame({"need": needs[np.argsort(placed.order)], "page": pages}).with_row_index("row")
    row = pl.col("row")
    leader = pl.coalesce(pl.when(pl.col("page").is_not_null()).then(row).min().over("need"), row.min().over("need"))
    return rows.select(leader.cast(pl.Int64)).to_series().to_numpy()


def nearly_joined(
    keywords: pl.Series, groups: pl.Series, pages: pl.Series | None = None, language: str | None = None
) -> pl.DataFrame:
    """Pairs of `groups` that may be one need, likest first: group, other, and likeness (their mean cosine).

    `pages` is as for `group_needs`. Two known pages are not offered, nor groups that differ by a number or a contrast.
    """
    grouped = groups.is_not_null()
    keywords, groups = keywords.filter(grouped), groups.filter(grouped)
    if groups.is_empty():
        return pl.DataFrame(schema={"group": pl.String, "other": pl.String, "likeness": pl.Float64})
    placed = _place(keywords, groups.clear(len(groups)) if pages is None else pages.filter(grouped), language)
    others, likeness = nearest(placed.points.pooled(_codes(groups)[placed.order]))
    names = groups.unique().sort()
    ends = np.sort([np.arange(len(others)), others], axis=0)
    pairs = pl.DataFrame({"group": names.gather(ends[0]), "other": names.gather(ends[1]), "likeness": likeness})
    near = pairs.filter(pl.col("likeness") >= Grouping.NEARLY * placed.least).unique(["group", "other"], keep="first")
    return near.sort(-pl.col("likeness"), "group", "other")


def telling_pages(pages: pl.Series) -> Indices:
    """Pages as codes to learn from. -1 is none, or a home page, which ranks for anything."""
    page = pl.first()
    return _codes(pages.to_frame().select(pl.when(~(page.str.contains("/") & is_home(page))).then(page)).to_series())


def _codes(labels: pl.Series) -> Indices:
    return (labels.rank("dense").cast(pl.Int64).fill_null(0) - 1).to_numpy()


def _place(keywords: pl.Series, pages: pl.Series, language: str | None) -> _Placed:
    order = keywords.arg_sort().to_numpy().astype(np.int64)
    meant, pages = meanings(keywords.gather(order), language_of(keywords, language)), pages.gather(order)
    pairs = known_pairs(meant, telling_pages(pages))
    squares, least = deciding(meant, pairs)
    marks = np.column_stack([_codes(pages) + 1, *contrasts(meant, pairs)])
    alike = pl.DataFrame({"set": fingerprints(meant.sets, ~meant.neutral)[1], "page": pages})
    row = pl.col("row")
    plainest = row.get(pl.col("size").arg_min())
    first = pl.when(pl.col("set") != 0).then(plainest.over("set", "page")).otherwise(row)
    first_alike = alike.with_row_index("row").with_columns(size=meant.sets.lengths).select(first).to_series().to_numpy()
    return _Placed(order, Points(_unit_vectors(meant, squares), marks), first_alike, least)


def _unit_vectors(meant: Meanings, squares: Floats) -> sparse.csr_array:
    held = incidence(meant.sets)
    norms = np.sqrt(held @ squares)
    held.data = np.sqrt(squares[held.indices]) / np.repeat(norms, np.diff(held.indptr))
    return held
