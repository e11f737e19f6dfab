"""The study's observations: one row per site and keyword, with the page that ranks or would."""

from collections.abc import Collection, Sequence

import polars as pl

from queryworth.data.listings import site_rankings
from queryworth.data.tables import AUTHORITIES, SCHEMAS, Data, conform
from queryworth.study.likeness import most_alike
from queryworth.text.urls import host, page_key

_KEY = ["site", "keyword"]


def ranking_rows(data: Data) -> pl.DataFrame:
    """`data.rankings`, in order, with each site in its one spelling."""
    return data.rankings.with_columns(site=host(pl.coalesce("site", "url")))


def listing(data: Data, sites: Collection[str]) -> pl.DataFrame:
    """`data.results` with each result's `site` (one of `sites`, if it is on one) and its page's `depth`."""
    results = data.results.drop_nulls(["keyword", "position"])
    listed = results.with_columns(
        site=assigned_to(sites, results["url"]), depth=pl.col("position").max().over("keyword")
    )
    return _with_domains(listed, data)


def assigned_to(sites: Collection[str], urls: pl.Series) -> pl.Series:
    """The closest of `sites` that each address is on; else its host."""
    different, wanted = urls.drop_nulls().unique().to_frame("url").with_columns(host=host(pl.col("url"))), set(sites)

    def owner(name: str) -> str:
        labels = name.split(".")
        return next((site for at in range(len(labels)) if (site := ".".join(labels[at:])) in wanted), name)

    owners = {name: owner(name) for name in different["host"].drop_nulls().unique()}
    found = different["host"].replace_strict(owners, default=None, return_dtype=pl.String)
    return urls.replace_strict(different["url"], found, default=None, return_dtype=pl.String)


def named_rows(data: Data, listed: pl.DataFrame, sites: Sequence[str]) -> pl.DataFrame:
    """Each site's best place for each keyword. Where a results page lacks it, it was looked for and not found."""
    # Of the results, only the sites' own and each page's last one matter.
    telling = listed.filter(pl.col("site").is_in(sites) | (pl.col("position") == pl.col("depth")))
    ranked = data.replace(results=telling, rankings=ranking_rows(data) if len(sites) > 1 else data.rankings)
    rows = pl.concat(site_rankings(ranked, site) for site in sites).drop_nulls("keyword").sort(_KEY)
    return with_pages(rows, data, listed, match=_not_found(rows))


def listed_rows(data: Data, listed: pl.DataFrame) -> pl.DataFrame:
    """The same for every site in the rankings or on a results page, wherever it is listed."""
    rows = pl.concat([ranking_rows(data), conform("rankings", listed.sort("position", maintain_order=True))])
    rows = rows.drop_nulls(_KEY).sort(pl.col("position").is_null(), maintain_order=True)
    rows = rows.unique(_KEY, keep="first").sort(_KEY)
    return with_pages(rows, data, listed, match=_not_found(rows))


def with_pages(rows: pl.DataFrame, data: Data, listed: pl.DataFrame, match: pl.Series) -> pl.DataFrame:
    """Fill in titles and authority from other tables. Where `match` holds and no page is named, take the best."""
    rows = _with_domains(rows, data).with_columns(matched=match & pl.col("url").is_null() & pl.col("title").is_null())
    lacking = rows.filter(pl.any_horizontal(pl.col("title", *AUTHORITIES).is_null()))["site"].unique().to_list()
    known = _known_pages(rows, data, listed, lacking)
    rows = rows.with_columns(page=page_key(pl.col("url")))
    if rows["matched"].any():
        rows = rows.with_columns(page=pl.coalesce("page", _best_pages(rows, known)))
    facts = known.select("site", "page", "url", "title", "page_authority")
    domains = known.group_by("site").agg(pl.col("domain_authority").median())
    filled = rows.join(facts, on=["site", "page"], how="left", suffix="_known", maintain_order="left").join(
        domains, on="site", how="left", suffix="_known", maintain_order="left"
    )
    return filled.with_columns(
        *(pl.coalesce(name, f"{name}_known") for name in ("url", "title", *AUTHORITIES)),
        matched=pl.col("matched") & pl.col("page").is_not_null(),
    ).select(*SCHEMAS["rankings"], "matched")


def _not_found(rows: pl.DataFrame) -> pl.Series:
    return rows["position"].is_null() & rows["depth"].is_not_null()


def _with_domains(rows: pl.DataFrame, data: Data) -> pl.DataFrame:
    domains = data.domains.group_by(site=host(pl.col("domain"))).agg(known=pl.col("domain_authority").median())
    joined = rows.join(domains, on="site", how="left", maintain_order="left")
    return joined.with_columns(pl.coalesce("domain_authority", "known")).drop("known")


def _known_pages(rows: pl.DataFrame, data: Data, listed: pl.DataFrame, sites: list[str]) -> pl.DataFrame:
    """One row per page of these sites, shortest address first. A crawl's title outranks the one that Google shows."""
    crawled = data.pages.with_columns(
        site=assigned_to(sites, data.pages["url"]), domain_authority=pl.lit(None, pl.Float64)
    )
    facts = ["url", "title", *AUTHORITIES]
    seen = pl.concat(
        table.filter(pl.col("site").is_in(sites)).select("site", *facts) for table in (crawled, rows, listed)
    )
    keyed = seen.unique(maintain_order=True).with_columns(page=pl.coalesce(page_key(pl.col("url")), "title"))
    pages = keyed.group_by("site", "page").agg(pl.col(facts).drop_nulls().first())
    return pages.sort("site", pl.col("page").str.len_chars(), "page")


def _best_pages(rows: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    """For each row to be matched, the page of its site whose title (or else address) is most like the keyword."""
    best = pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    for (site,), wanting in rows.with_row_index().filter("matched").group_by("site"):
        pages = known.filter(pl.col("site") == site, pl.col("page").is_not_null())
        pages = pages.drop_nulls("title") if pages["title"].count() else pages
        if pages.is_empty():
            continue
        chosen = most_alike(wanting["keyword"], pages["title"].fill_null(pages["page"]))
        best.scatter(wanting["index"], pages["page"].gather(chosen))
    return best
