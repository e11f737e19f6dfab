"""Which sites are studied, their rows, and their share of each keyword's searches."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from queryworth.errors import InputError
from queryworth.sources.dates import DAYS_IN_MONTH
from queryworth.sources.periods import Period, traffic_by_period
from queryworth.sources.sites import choose_site
from queryworth.study.focal import listed_rows, listing, named_rows, ranking_rows, site_of, with_pages
from queryworth.tables import Data, conform

MOST_SITES = 50


@dataclass(frozen=True)
class Observations:
    """`rows` have the columns of `Data.rankings`, `matched`, and `clicks` and `impressions` (a month, if `monthly`).

    With no `sites`, every site on the results pages is a row.
    """

    sites: tuple[str, ...]
    rows: pl.DataFrame
    listed: pl.DataFrame
    monthly: bool
    changes: tuple[str, ...]


def observe(data: Data, typed: Sequence[str], days: int | None) -> Observations:
    """The rows of the sites typed; by default of the files' own site, or else of all that they hold."""
    owner = _owner(data)
    sites = _sites(data, typed, owner)
    changes: list[str] = []
    listed = listing(data, sites)
    rows = named_rows(data, listed, sites) if sites else listed_rows(data, listed)
    periods = _periods(data, sites, owner, changes)
    for site in sites:
        if rows.filter(pl.col("site") == site)["position"].count():
            continue
        if site not in periods or not periods[site].keywords["position"].count():
            raise InputError(_absent(site, listed))
        averages = conform("rankings", periods[site].keywords.with_columns(site=pl.lit(site)))
        averages = with_pages(averages, data, listed, match=averages["position"].is_not_null())
        rows = pl.concat([rows.filter(pl.col("site") != site), averages])
        changes.append(f"{site} has no rankings, so its rank is Search Console's average position.")
    if not sites:
        changes.append("No site was named, so every site on the results pages is a row, without site effects.")
    own_brand = data.keywords.filter("brand")
    if branded := rows.join(own_brand, on="keyword", how="semi").height:
        rows = rows.join(own_brand, on="keyword", how="anti", maintain_order="left")
        changes.append(f"{branded:,} rows are brand searches, and are left out.")
    lengths = {site: period.days or days for site, period in periods.items()}
    monthly = all(lengths.values())
    traffic = [
        period.keywords.select(
            pl.lit(site).alias("site"),
            "keyword",
            pl.col("clicks", "impressions") * (DAYS_IN_MONTH / length if monthly and (length := lengths[site]) else 1),
        )
        for site, period in periods.items()
    ]
    none = rows.select("site", "keyword", clicks=0.0, impressions=0.0).clear()
    rows = rows.join(pl.concat([none, *traffic]), on=["site", "keyword"], how="left", maintain_order="left")
    return Observations(tuple(sites), rows, listed, monthly, tuple(changes))


def with_shares(rows: pl.DataFrame, monthly: bool) -> tuple[pl.DataFrame, list[str]]:
    """Measured rows with `share`, clicks over searches; and the changes that this took."""
    changes, clicked = [], rows.drop_nulls("clicks")
    if clicked.height and not rows["volume"].count():
        rows = rows.with_columns(volume="impressions")
        changes.append("There are no search volumes, so impressions stand in. Past page one they miss most searches.")
    elif not monthly:
        changes.append(
            "The clicks' period is unknown, so shares and clicks are per export period, not per month. Give --days."
        )
    share: pl.Expr = pl.when(pl.col("volume") > 0, pl.col("clicks") >= 0).then(pl.col("clicks") / pl.col("volume"))
    if monthly and (excess := rows.filter(share > 1).height):
        share = share.clip(upper_bound=1)
        changes.append(f"{excess:,} rows have more clicks than estimated searches, and their share is taken as 1.")
    return rows.with_columns(share=share), changes


def _owner(data: Data) -> str | None:
    try:
        return choose_site(data, None)
    except InputError:
        # Several sites are no obstacle to a study.
        return None


def _sites(data: Data, typed: Sequence[str], owner: str | None) -> list[str]:
    if not (data.rankings.height or data.results.height or data.traffic["position"].count()):
        raise InputError(
            "A study needs positions, and these files have none. Add a rankings export (such as Semrush positions) "
            "or results pages."
        )
    sites = [choose_site(data, site) for site in typed] or [owner]
    if sites == [None]:
        sites = ranking_rows(data)["site"].drop_nulls().unique().sort().to_list()
        if not sites and not data.results.height:
            raise InputError("The files do not say whose positions these are. Name the site with --site.")
    chosen = [site for site in dict.fromkeys(sites) if site]
    if len(chosen) > MOST_SITES:
        raise InputError(f"A study takes up to {MOST_SITES} sites, not {len(chosen):,}. Choose some with --site.")
    return chosen


def _periods(data: Data, sites: list[str], owner: str | None, changes: list[str]) -> dict[str, Period]:
    """The latest traffic of each site that has any. Rows that name no page are the owner's, else the first site's."""
    if data.traffic.is_empty() or not sites:
        return {}
    whose = site_of(data.traffic["url"], sites)
    if whose.null_count():
        related = [site for site in sites if owner and (f".{owner}".endswith(f".{site}") or site.endswith(f".{owner}"))]
        unnamed = related[0] if related else owner or sites[0]
        whose = whose.fill_null(unnamed)
        if owner is None and len(sites) > 1:
            changes.append(f"The clicks name no site, and are taken as those of the first, {unnamed}.")
    own = {site: data.traffic.filter(whose == site) for site in sites}
    return {site: traffic_by_period(data.replace(traffic=rows)).latest for site, rows in own.items() if rows.height}


def _absent(site: str, listed: pl.DataFrame) -> str:
    common = listed["site"].drop_nulls().value_counts().sort("count", "site", descending=[True, False])["site"].head(8)
    others = f" The sites listed most are: {', '.join(common)}." if len(common) else ""
    return f"{site} has no position in these files.{others} Check --site, or add the site's rankings."
