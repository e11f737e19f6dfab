"""Which site the files are about, and where it ranks."""

from functools import cache
from typing import TYPE_CHECKING

import polars as pl

from queryworth.errors import InputError
from queryworth.sources.fields import shown
from queryworth.tables import Data, conform
from queryworth.text.urls import host, on_site, site_name

if TYPE_CHECKING:
    from tldextract import TLDExtract


def choose_site(data: Data, typed: str | None) -> str | None:
    """The site to plan for, as a bare host: the one typed, else the one that the files name, else None."""
    ranked = data.rankings.drop_nulls("site").group_by(site=host(pl.col("site"))).len()
    sites = ranked.drop_nulls().sort("len", "site", descending=[True, False])["site"].to_list()
    own = _own_sites(data)
    if typed is not None:
        site = site_name(typed)
        if not site or " " in site:
            raise InputError(f"'{shown(typed)}' is not a site. Give its domain, as in --site example.com.")
        # Rivals' rankings may be given beside the site's own traffic or crawl.
        if sites and data.rankings["site"].count() == data.rankings.height and not _related(site, sites + own):
            raise InputError(f"{shown(site)} is not among the rankings' sites: {_listed(sites)}. Give one as --site.")
        return site
    if len(own) == 1:
        return own[0]
    named = sites_of(pl.Series(sites + own, dtype=pl.String)).unique(maintain_order=True).to_list()
    if len(named) > 1:
        raise InputError(f"The files name several sites: {_listed(named)}. Say which is yours with --site.")
    return next(iter(named), None)


def site_rankings(data: Data, site: str | None) -> pl.DataFrame:
    """The site's best place for each keyword, from `rankings` and else from `results`, in the columns of `rankings`.

    Subdomains count, as do rankings that name no site. Where a results page lacks the site, the position is null
    and the depth is the last place seen.
    """
    listed = data.rankings.filter(pl.col("site").is_null() | (on_site(pl.col("site"), site) if site else False))
    found = [listed]
    if site:
        depths = data.results.group_by("keyword", maintain_order=True).agg(depth=pl.col("position").max())
        places = data.results.filter(on_site(pl.col("url"), site))
        found.append(conform("rankings", depths.join(places, on="keyword", how="left", maintain_order="left")))
    rows = pl.concat(frame.with_columns(order=order) for order, frame in enumerate(found)).with_row_index()
    is_unknown = pl.col("position").is_null()
    best = rows.sort(is_unknown, is_unknown & pl.col("depth").is_null(), "order", "position", "index")
    best = best.with_columns(pl.col("held_features").drop_nulls().first().over("keyword"), site=pl.lit(site, pl.String))
    return best.unique("keyword", keep="first").sort("index").drop("index", "order")


def sites_of(urls: pl.Series) -> pl.Series:
    """The site of each address: what the hosts under its registered domain have in common."""
    # Most files are of one host, which is much quicker to confirm than to find.
    pattern = r"^((?:[^/]*//)?[^/]*/?)"
    start = urls.drop_nulls().head(1).str.extract(pattern).to_frame("start").with_columns(host=host(pl.col("start")))
    if (
        start.height
        and start["start"][0].endswith("/")
        and start["host"][0]
        and urls.str.starts_with(start["start"][0]).all()
    ):
        return urls.to_frame().select(pl.when(pl.first().is_not_null()).then(pl.lit(start["host"][0]))).to_series()
    starts = urls.str.extract(pattern)
    distinct = starts.drop_nulls().unique().to_frame("start").with_columns(host=host(pl.col("start"))).drop_nulls()
    hosts = distinct["host"].unique().to_list()
    families: dict[str, list[str]] = {}
    for name in hosts:
        families.setdefault(registered_domain(name) if len(hosts) > 1 else name, []).append(name)
    sites = {name: _shared_ending(family) for family in families.values() for name in family}
    named = pl.Series([sites[name] for name in distinct["host"]], dtype=pl.String)
    return starts.replace_strict(distinct["start"], named, default=None, return_dtype=pl.String)


def _own_sites(data: Data) -> list[str]:
    """Only a site's owner has its Search Console. A crawl is likely the owner's too."""
    stated = pl.Series([source.site for source in data.sources], dtype=pl.String)
    measured = data.pages.filter(pl.col("impressions").is_not_null())
    for urls in (pl.concat([stated, data.traffic["url"].unique(), measured["url"]]), data.pages["url"]):
        if sites := sites_of(urls.drop_nulls()).drop_nulls().unique().sort().to_list():
            return sites
    return []


def _related(site: str, others: list[str]) -> bool:
    return any(f".{other}".endswith(f".{site}") or site.endswith(f".{other}") for other in others)


def _shared_ending(hosts: list[str]) -> str:
    ending = min(hosts, key=len)
    while not all(f".{name}".endswith(f".{ending}") for name in hosts) and "." in ending:
        ending = ending.partition(".")[2]
    return ending


def registered_domain(name: str) -> str:
    return _extractor()(name).top_domain_under_public_suffix or ".".join(name.split(".")[-2:])


@cache
def _extractor() -> "TLDExtract":
    from tldextract import TLDExtract

    # With its bundled list of suffixes, and so without the network.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def _listed(sites: list[str]) -> str:
    return ", ".join(map(shown, sites[:12])) + (f" and {len(sites) - 12:,} more" if len(sites) > 12 else "")
