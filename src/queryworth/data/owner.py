"""Which site the files are about, and its own part of them. Another site's traffic is a rival's rankings."""

import re
from dataclasses import replace

import polars as pl

from queryworth.data.history import latest_period
from queryworth.data.listings import site_rankings
from queryworth.data.sites import account_of, same_site, sites_of
from queryworth.data.tables import TRAFFIC_TABLES, Data, conform
from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.text.urls import folders, host, on_site, related, site_name

_MOST_COMPARED = 20
_RIVALS = "It is another site's, so only its positions are used, as a rival's."


def typed_site(typed: str) -> str:
    """As a bare host, or its folder."""
    if not (site := site_name(typed)) or re.search(r"""[\s,;@<>!"'()*]""", site.partition("/")[0]):
        raise InputError(f"'{shown(typed)}' is not a site.", Remedy("give its domain", "site", "example.com"))
    return site


def choose_site(data: Data, typed: str | None) -> str | None:
    """The site to plan for, a bare host or its folder: the one typed, else the one that the files name, else None."""
    sites, own, unnamed = _ranked_sites(data), _own_sites(data), _unnamed(data)
    if typed is not None:
        site = typed_site(typed)
        if not any(related(site, other) for other in sites + own) and (only := _only_sites(data, sites)):
            whose = "rankings'" if sites else "traffic's"
            problem = f"{shown(site)} is not among the {whose} sites: {listed(only)}."
            raise InputError(problem, Remedy("name one of them", "site"))
        return site
    if len(own) == 1 and (unnamed.is_empty() or not data.traffic["site"].count()):
        return own[0]

    agrees = _agreement(data, sites)
    likely = [site for site in sites if agrees.get(site)] or [site for site in sites if agrees.get(site) is not False]
    names = pl.Series(likely + own, dtype=pl.String)
    named = list(dict.fromkeys(account_of(names[at : at + 1]) or site for at, site in enumerate(sites_of(names))))
    if len(named) > 1 or (own and unnamed.height and data.traffic["site"].count()):
        others = ", and one that its files do not name" * bool(own and unnamed.height)
        raise InputError(
            f"The files name several sites: {listed(named)}{others}.", Remedy("say which is yours", "site")
        )
    return next(iter(named), None)


def possible_sites(data: Data) -> list[str]:
    """`choose_site` refuses a site that is related to none of these. Empty where the files could be any site's."""
    sites = _ranked_sites(data)
    return list(dict.fromkeys(_own_sites(data) + sites)) if _only_sites(data, sites) else []


def _ranked_sites(data: Data) -> list[str]:
    ranked = data.rankings.drop_nulls("site").group_by("site").len()
    ranked = ranked.group_by(site=host(pl.col("site")) + folders(pl.col("site"))).agg(pl.col("len").sum())
    return ranked.drop_nulls().sort("len", "site", descending=[True, False])["site"].to_list()


def _unnamed(data: Data) -> pl.DataFrame:
    return data.traffic.filter(pl.col("site").is_null(), pl.col("url").is_null())


def _agreement(data: Data, sites: list[str]) -> dict[str, bool | None]:
    """Queries that name no site are the user's own, and their positions tell whether some rankings are too."""
    queries = latest_period(_unnamed(data)).keywords if sites else _unnamed(data)
    return {site: same_site(queries, site_rankings(data, site)) for site in sites[:_MOST_COMPARED]}


def _only_sites(data: Data, sites: list[str]) -> list[str]:
    """The rankings' `sites`, or else the traffic's, unless some rows could be another's."""
    if data.rankings["site"].has_nulls() or (_unnamed(data).height and not any(_agreement(data, sites).values())):
        return []
    return sites or ([] if data.traffic["site"].has_nulls() else data.traffic["site"].unique().sort().to_list())


def _own_sites(data: Data) -> list[str]:
    """Only a site's owner has its Search Console. A crawl is likely the owner's too."""
    stated = pl.Series([source.site for source in data.sources], dtype=pl.String)
    measured = data.pages.filter(pl.col("impressions").is_not_null())
    searched = [stated, data.traffic["site"].unique(), data.traffic["url"].unique(), data.page_traffic["url"].unique()]
    for urls in (pl.concat([*searched, measured["url"]]), data.pages["url"]):
        if sites := sites_of(urls.drop_nulls()).drop_nulls().unique().sort().to_list():
            account = account_of(urls.filter(urls.str.contains("/", literal=True)))
            return [account] if account and len(sites) == 1 else sites
    return []


def own_part(data: Data, site: str | None) -> Data:
    """With the traffic of `site` alone, and other sites' latest positions among the rankings."""
    named = {name for table in TRAFFIC_TABLES for name in data.table(table)["site"].drop_nulls().unique()}
    if not site or not (rivals := sorted(name for name in named if not related(site_name(name), site))):
        return data
    is_rivals = pl.col("site").is_in(rivals).fill_null(False)
    tables = {name: data.table(name).filter(~is_rivals) for name in TRAFFIC_TABLES}
    places = [latest_period(data.traffic.filter(site=name)).keywords.with_columns(site=pl.lit(name)) for name in rivals]
    new = (
        pl.concat(places)
        .drop_nulls("position")
        .join(data.rankings, on=["site", "keyword"], how="anti", maintain_order="left")
    )
    on_rivals = pl.any_horizontal(on_site(pl.col("url"), site_name(name)) for name in rivals).fill_null(False)
    tables |= {"rankings": pl.concat([data.rankings, conform("rankings", new)]), "pages": data.pages.filter(~on_rivals)}
    sources = tuple(
        replace(source, tables=("rankings",) * ("traffic" in source.tables), notes=(*source.notes, _RIVALS))
        if source.site in rivals
        else source
        for source in data.sources
    )
    return Data.from_conforming(vars(data) | tables, sources)


def without_addresses(data: Data, retired: pl.Series) -> Data:
    """So that an older list of pages or rankings does not bring back an address that was left behind."""
    if retired.is_empty():
        return data
    gone = pl.col("url").is_in(retired.implode()).fill_null(False)
    tables = {name: data.table(name).filter(~gone) for name in ("pages", "other_rankings")}
    tables["rankings"] = data.rankings.with_columns(pl.when(~gone).then("url"))
    return Data.from_conforming(vars(data) | tables, data.sources)
