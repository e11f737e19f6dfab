"""The segments themselves: how large each is, how it clicks, and which keywords draw it."""

import numpy as np
import polars as pl
from scipy.special import expit, ndtr

from queryworth.arrays import Floats
from queryworth.segments.draws import INTERVAL, Draws
from queryworth.segments.evidence import ODDS, RATE, SHARE
from queryworth.segments.outcomes import Components, with_range

POPULARITY_GROUPS = 4


def segment_profiles(
    draws: Draws, keywords: pl.DataFrame, components: Components, sampling_weights: Floats
) -> pl.DataFrame:
    """A row per segment, with 95% intervals. Clicks and share are at the segment's means, as in the paper's text.

    `overlap` is the chance that a keyword's searchers in this segment click more than those in the next.
    """
    names = [f"segment_{segment + 1}" for segment in range(components.shape[-1])]
    size = np.average(keywords.select(names).to_numpy(), axis=0, weights=keywords["searches"].to_numpy())
    sizes = np.average(np.exp(components[:, :, SHARE]), axis=1, weights=sampling_weights)
    rate = np.exp(draws.mean[:, RATE])
    measures = {
        # The estimate is from every keyword, and its spread from those that were fitted.
        "size": np.clip(sizes - sizes.mean(axis=0) + size, 0, 1),
        "clicks_per_search": rate / (1 + (draws.zero_factor[:, None] - 1) * np.exp(-rate)),
        "sponsored_share": expit(draws.mean[:, ODDS]),
    }
    columns: dict[str, np.ndarray] = {"segment": np.arange(len(names)) + 1}
    for name, values in measures.items():
        columns |= with_range(name, values, size if name == "size" else np.median(values, axis=0), INTERVAL)
    variance = draws.variance[:, RATE]
    overlap = ndtr(-np.diff(draws.mean[:, RATE]) / np.sqrt(variance[:, 1:] + variance[:, :-1])).mean(axis=0)
    table = pl.DataFrame(columns).with_columns(overlap=pl.Series([*overlap, None], dtype=pl.Float64))
    if keywords["sponsored_share"].has_nulls():
        return table.with_columns(pl.lit(None, pl.Float64).alias(name) for name in columns if "sponsored" in name)
    return table


def mix_by_popularity(keywords: pl.DataFrame) -> pl.DataFrame:
    """Table 6: the mean segment shares of four groups of keywords, of equal size as far as ties allow.

    Where most keywords tie, as in a long tail, the groups are of equal searches instead.
    """
    tiers = keywords.group_by("popularity_rank").agg(pl.len(), pl.sum("searches")).sort("popularity_rank")
    is_long_tail = tiers["len"].to_numpy().max() > keywords.height / POPULARITY_GROUPS
    weight = pl.col("searches" if is_long_tail else "len").cast(pl.Float64)
    group = (POPULARITY_GROUPS * (weight.cum_sum() - weight / 2) / weight.sum()).floor()
    grouped = keywords.join(tiers.select("popularity_rank", __group=group), on="popularity_rank", maintain_order="left")
    table = grouped.group_by("__group").agg(
        pl.len().cast(pl.Int64).alias("keywords"),
        pl.max("logged_searches").alias("most_searches"),
        pl.min("logged_searches").alias("least_searches"),
        pl.col(r"^segment_\d$").mean(),
    )
    last = pl.col("keywords").cum_sum()
    ranks = pl.format("{}-{}", last - pl.col("keywords") + 1, last).alias("keyword_rank")
    return table.sort("__group").select(ranks, pl.exclude("__group"))
