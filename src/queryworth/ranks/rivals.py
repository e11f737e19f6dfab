"""A page beside the other pages on its results page."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy import sparse

from queryworth.arrays import Floats, Indices
from queryworth.ranks import parameters
from queryworth.ranks.matching import Matcher
from queryworth.ranks.pages import page_text
from queryworth.text.grams import row_products
from queryworth.text.pairs import greatest, ratio
from queryworth.text.tokens import starts_of

LIKENESSES = ("likeness", "likeness_to_top", "likeness_to_leader", "lookalikes_target", "twins_target")
_PAIRS_AT_ONCE = 600_000


def batches(pages: pl.DataFrame, results: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """The pages, numbered by `row`, and their keywords' results, in parts small enough to pair up in memory."""
    sizes = pages.group_by("keyword").len().join(results.group_by("keyword").len("results"), on="keyword")
    pairs = pl.col("len").cast(pl.Int64) * pl.col("results")
    batch = sizes.sort("keyword").select("keyword", batch=pairs.cum_sum() // _PAIRS_AT_ONCE)
    parts = results.join(batch, on="keyword", maintain_order="left").partition_by("batch", as_dict=True)
    numbered = pages.with_row_index("row").join(batch, on="keyword", how="left", maintain_order="left")
    for key, part in (numbered.partition_by("batch", as_dict=True) or {(None,): numbered}).items():
        yield part.drop("batch"), parts.get(key, results.clear()).drop("batch", strict=False)


def pair_with_others(results: pl.DataFrame) -> pl.DataFrame:
    """Every result (`own`) with every other on its page (`rival`), as row numbers."""
    rows = results.select("keyword").with_row_index("own")
    pairs = rows.join(rows.rename({"own": "rival"}), on="keyword", maintain_order="left_right")
    return pairs.filter(pl.col("own") != pl.col("rival")).select("own", "rival")


def pair_with_other_sites(pages: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Every page (`own`) with its keyword's results (`rival`), but for its site's own: they show where it ranks."""
    rivals = results.select("keyword", rival_host="host").with_row_index("rival")
    rows = pages.select("keyword", "site", "host", unaddressed=pl.col("url").is_null()).with_row_index("own")
    pairs = rows.join(rivals, on="keyword", maintain_order="left_right")
    theirs = pl.col("rival_host")
    subdomain = pl.col("unaddressed") & theirs.str.ends_with("." + pl.col("site"))
    ours = (theirs == pl.col("site")) | (theirs == pl.col("host")) | subdomain
    return pairs.filter(~ours.fill_null(False)).select("own", "rival")


def thinned(pairs: pl.DataFrame, stride: int) -> pl.DataFrame:
    """Every `stride`-th rival of each page, but at least a few."""
    own = pairs["own"].to_numpy()
    counts = np.bincount(own)
    return pairs.filter((_places(own, counts) - 1) % np.clip(counts // parameters.FEWEST_RIVALS, 1, stride)[own] == 0)


def with_rival_means(
    pages: pl.DataFrame, results: pl.DataFrame, pairs: pl.DataFrame, measures: Sequence[str]
) -> pl.DataFrame:
    """`pages` with each measure's mean among their rivals, and the upper quartile of relevance as `good_relevance`."""
    own, rival = (pairs[name].to_numpy().astype(np.int64) for name in ("own", "rival"))
    starts = starts_of(np.bincount(own, minlength=pages.height))
    members = sparse.csr_array((np.ones(len(own)), rival, starts), shape=(pages.height, results.height))
    values = results.select(pl.col(measures).cast(pl.Float64)).to_numpy()
    means = ratio(members @ np.nan_to_num(values), members @ np.isfinite(values).astype(float), np.nan)
    titles = pairs.select("own", relevance=results["relevance"].gather(rival))
    quartiles = titles.group_by("own").agg(pl.col("relevance").quantile(parameters.GOOD_QUANTILE, "linear"))
    good = np.full(pages.height, np.nan)
    good[quartiles["own"].to_numpy()] = quartiles["relevance"].to_numpy()
    names = [*(f"rival_{name}" for name in measures), "good_relevance"]
    added = pl.DataFrame(np.column_stack([means, good]), schema=names, orient="row").fill_nan(None)
    # A vendor's own figure for the rivals' authority comes first.
    given = [pl.coalesce(pages[name], name) for name in names if name in pages.columns]
    return pages.with_columns(*added.with_columns(given))


def with_likenesses(pages: pl.DataFrame, results: pl.DataFrame, pairs: pl.DataFrame, matcher: Matcher) -> pl.DataFrame:
    """`pages` with `rivals` (their number) and LIKENESSES. These need every rival: a sample misses a page's twin."""
    own, rival = (pairs[name].to_numpy().astype(np.int64) for name in ("own", "rival"))
    counts, cosines = np.bincount(own, minlength=pages.height), np.zeros(0)
    if len(own):
        vectors = matcher.vectors(page_text(pages))
        theirs = vectors if pages is results else matcher.vectors(page_text(results))
        cosines = row_products(vectors, own, theirs, rival)
    likenesses = _likenesses(cosines, own, counts)
    likenesses[(counts == 0) | pages["title"].is_null().to_numpy()] = np.nan
    added = pl.DataFrame(likenesses, schema=LIKENESSES, orient="row").fill_nan(None)
    return pages.with_columns(*added, rivals=pl.Series(counts))


def _places(own: Indices, counts: Indices) -> Indices:
    """Each rival's place from 1, counted without the page itself: a gap would give its own away."""
    return np.arange(len(own)) - starts_of(counts)[own] + 1


def _likenesses(cosines: Floats, own: Indices, counts: Indices) -> Floats:
    """How like the rivals a page is, and whether those that it resembles stand high: (pages, LIKENESSES)."""

    def total(values: Floats) -> Floats:
        return np.bincount(own, values, len(counts)).astype(float)

    places = _places(own, counts)
    logs = np.log(places)
    target = ratio(total(logs), counts)[own] - logs
    leading = places <= np.maximum(parameters.FEWEST_LEADERS, counts // parameters.RIVALS_PER_LEADER)[own]
    near = cosines * cosines
    nearest = near * near
    return np.column_stack(
        [
            ratio(total(cosines), counts),
            ratio(total(cosines / places), total(1 / places)),
            greatest(cosines[leading], own[leading], len(counts)),
            total(near * target) / (total(near) + parameters.LOOKALIKE_PRIOR),
            total(nearest * target) / (total(nearest) + parameters.TWIN_PRIOR),
        ]
    )
