"""Which site an address is on, and whether two lists of positions are one site's."""

from collections import Counter
from functools import cache
from typing import TYPE_CHECKING

import polars as pl

from queryworth.data.parameters import LEAST_LISTED, POSITION_FACTOR, SHARED_KEYWORDS
from queryworth.text.urls import ACCOUNT, folders, host, host_name, is_within, split_site

if TYPE_CHECKING:
    from tldextract import TLDExtract

_ORIGIN = r"^(?:[^/]*//)?[^/]*/?"


def same_site(one: pl.DataFrame, other: pl.DataFrame) -> bool | None:
    """Whether two lists of keyword and position are one site's. None where they are too short to tell."""
    one, other = (rows.select("keyword", "position").drop_nulls() for rows in (one, other))
    if min(one.height, other.height) < LEAST_LISTED:
        return None
    both = one.join(other, on="keyword")
    factor = both.select((pl.col("position") / pl.col("position_right")).log().abs().median().exp()).item()
    return both.height >= SHARED_KEYWORDS * min(one.height, other.height) and factor < POSITION_FACTOR


def sites_of(urls: pl.Series) -> pl.Series:
    """The site of each address: what the hosts under its registered domain have in common."""
    if origin := shared_origin(urls):
        return urls.to_frame().select(pl.when(pl.first().is_not_null()).then(pl.lit(host_name(origin)))).to_series()
    origins = urls.str.extract(_ORIGIN, 0)
    distinct = origins.drop_nulls().unique().to_frame("origin").with_columns(host=host(pl.col("origin"))).drop_nulls()
    sites = _sites_by_host(distinct["host"].unique().to_list())
    named = pl.Series([sites[name] for name in distinct["host"]], dtype=pl.String)
    return origins.replace_strict(distinct["origin"], named, default=None, return_dtype=pl.String)


def account_of(urls: pl.Series) -> str | None:
    """Such as `medium.com/@name`, if every address is in that one account's folder."""
    url = pl.first()
    account = host(url) + folders(url).str.extract(f"^{ACCOUNT}[^/]*", 0)
    known = urls.drop_nulls().to_frame()
    # The first address nearly always settles it.
    if known.is_empty() or known.head(1).select(account).item() is None:
        return None
    accounts = known.select(account.unique()).to_series()
    return accounts[0] if accounts.len() == 1 else None


def on_several_sites(urls: pl.Series) -> bool:
    """Results pages show it in their first rows, and a site's own pages nearly always share their origin."""
    if shared_origin(urls):
        return False
    return any(sites_of(some).drop_nulls().n_unique() > 1 for some in (urls.head(10), urls))


def shared_origin(urls: pl.Series) -> str | None:
    """Such as `https://example.com/`, if every address starts with it: much quicker to confirm than to find."""
    origin = next(iter(urls.drop_nulls().head(1).str.extract(_ORIGIN, 0)), "")
    return origin if origin.endswith("/") and urls.str.starts_with(origin).all() and host_name(origin) else None


def _sites_by_host(hosts: list[str]) -> dict[str, str]:
    # Only hosts that end alike can be one site's, so the slow list of suffixes is asked about no others.
    endings = Counter(map(_last_two_labels, hosts))
    families: dict[str, list[str]] = {}
    for name in hosts:
        families.setdefault(registered_domain(name) if endings[_last_two_labels(name)] > 1 else name, []).append(name)
    return {name: site for family in families.values() for site in [_shared_ending(family)] for name in family}


def _shared_ending(hosts: list[str]) -> str:
    ending = min(hosts, key=len)
    while not all(is_within(name, ending) for name in hosts) and "." in ending:
        ending = ending.partition(".")[2]
    return ending


def registered_domain(site: str) -> str:
    name, _ = split_site(site)
    return _extractor()(name).top_domain_under_public_suffix or _last_two_labels(name)


def _last_two_labels(name: str) -> str:
    return ".".join(name.split(".")[-2:])


@cache
def _extractor() -> "TLDExtract":
    from tldextract import TLDExtract

    # With its bundled list of suffixes, and so without the network.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
