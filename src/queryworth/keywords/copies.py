"""Addresses of the site that are one page."""

import polars as pl

from queryworth.keywords.matching_languages import marked_language
from queryworth.keywords.parameters import Naming
from queryworth.keywords.wording import is_home
from queryworth.text.urls import host, path, untracked

_URL = pl.col("url")
# What editors add to the address of a draft or a test. A bare number is as often a sequel or a model.
_COPY_ENDING = r"[-_](?:v\d|copy|old|draft|test\d)$"


def with_copies(pages: pl.DataFrame) -> pl.DataFrame:
    """Adds each address's `main` one, which may be itself, and the `duplicates` that Google shows beside it.

    `copy` is the largest of those, if it takes enough of the page's searches to be worth merging.
    An `alias` only adds a fragment or tracking to another address, so it is neither a page nor a duplicate.
    """
    bare = path(_URL).str.to_lowercase().str.replace(r"(?:/index)?\.(?:html?|php|aspx?)$", "")
    # Each subdomain has its own home page and its own /about, so only a longer path is one page on two hosts.
    place = pl.when(is_home(_URL) | (bare.str.count_matches("[-/]") < 3)).then(host(_URL))
    key = pl.concat_str(place, marked_language(_URL), bare.str.replace(_COPY_ENDING, ""), ignore_nulls=True)
    order = pl.struct(
        tagged=untracked(_URL) != _URL,
        copy=bare.str.contains(_COPY_ENDING),
        insecure=_URL.str.starts_with("http:"),
        size=-pl.col("impressions").fill_null(0),
    )
    keyed = pages.with_columns(key=key, order=order.rank("ordinal"), plain=untracked(_URL))
    # "pegasus-v2" is no copy unless "pegasus" is there too.
    has_original = (~bare.str.contains(_COPY_ENDING)).any().over("key")
    # An original may since have gained or lost a plural.
    keyed = keyed.with_columns(loose=pl.col("key").str.replace_all(r"s\b", ""))
    original = pl.col("key").filter(~bare.str.contains(_COPY_ENDING)).first().over("loose")
    keyed = keyed.with_columns(key=pl.coalesce(pl.when(has_original).then("key"), original, "plain")).drop("loose")
    keyed = keyed.with_columns(
        main=_URL.sort_by("order").first().over("key"), alias=pl.col("order") > pl.col("order").min().over("plain")
    )
    live = keyed.filter(~pl.col("alias"), pl.col("impressions") > 0, pl.col("main") != _URL)
    copies = live.sort("impressions", descending=True, maintain_order=True).group_by(url="main")
    listed = copies.agg(duplicates=_URL, largest=pl.col("impressions").first())
    keyed = keyed.join(listed, on="url", how="left", maintain_order="left")
    takes_share = (pl.col("largest") >= Naming.COPY_SHARE * pl.col("impressions")) & ~is_home(_URL)
    copy = pl.when(takes_share).then(pl.col("duplicates").list.first())
    return keyed.with_columns(copy=copy).drop("key", "order", "plain", "largest")
