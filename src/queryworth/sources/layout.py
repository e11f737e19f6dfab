"""Which tables a file's fields belong to."""

import polars as pl

from queryworth.data.periods import with_one_period
from queryworth.data.sites import account_of, on_several_sites, sites_of
from queryworth.data.tables import SCHEMAS
from queryworth.errors import InputError
from queryworth.prose import listed
from queryworth.sources.fields import AUTHORITIES, OUTCOMES
from queryworth.sources.numbers import volume_for_range
from queryworth.sources.part import Part
from queryworth.text.urls import host

_KEYWORD_FACTS = set(SCHEMAS["keywords"]) - {"keyword"}
_FIGURES = {"clicks", "impressions"}
_OF_ADS = {"conversions", "campaign", "bid_keyword"}


def lay_out(part: Part) -> None:
    """Fill `part.tables`, whose first table is the one that rows are counted against."""
    if not part.rows.width:
        return
    _complete_volumes(part)
    names = _tables_allowed(part) if part.format.tables is None else part.format.tables
    laid_out = {name: _BUILDERS[name](part) if name in _BUILDERS else part.rows for name in names}
    part.tables = {name: laid_out.get(name, rows) for name, rows in (laid_out | part.tables).items()}
    if "pages" in part.tables and _FIGURES & set(part.rows.columns):
        _split_page_figures(part)
    if "rankings" in part.tables and "rankings" not in names:
        part.tables["rankings"] = _with_site(part.tables["rankings"])


def _split_page_figures(part: Part) -> None:
    """A page's figures are for a period, and are combined as the queries' are."""
    rows = part.tables.pop("pages")
    figures, facts = _with_dates(part, rows), rows.drop("clicks", "impressions", "position", strict=False)
    described = len(set(facts.columns) & set(SCHEMAS["pages"])) > 1
    part.tables = ({"pages": facts} if described else {}) | {"page_traffic": figures} | part.tables


def _tables_allowed(part: Part) -> tuple[str, ...]:
    """For a table that is no vendor's, by the columns that it has."""
    fields = set(part.rows.columns)
    allowed = _keyword_tables(part, fields) if "keyword" in fields else _site_tables(part, fields)
    return tuple(name for name, fits in allowed.items() if fits)


def _site_tables(part: Part, fields: set[str]) -> dict[str, bool]:
    scored = part.has("url", "page_authority")
    # Addresses on several sites are rivals', so they give scores but are not the site's pages.
    described = bool(fields & {*_FIGURES, *OUTCOMES}) or (part.has("title") and not scored)
    own = part.has("url") and (described or not on_several_sites(part.rows["url"]))
    about_sites = bool(fields & {"url", "domain"})
    return {
        "pages": own,
        "domains": about_sites and part.has("domain_authority"),
        "page_scores": scored,
        "links": part.has("source", "target"),
        "totals": not about_sites and part.has("date"),
    }


def _keyword_tables(part: Part, fields: set[str]) -> dict[str, bool]:
    measured, facts = bool(fields & _FIGURES), bool(fields & _KEYWORD_FACTS)
    if measured and (part.has("cost") or (fields & _OF_ADS and not part.has("position"))):
        return {"ads": True, "keywords": facts}
    if not measured and part.has("month", "volume"):
        return {"seasons": True, "keywords": True}
    # Beside clicks, a position is Search Console's average, unless the row describes a ranking too.
    described = part.has("position") and bool(fields & {"title", "depth", *AUTHORITIES})
    ranked = described if measured else bool(fields & {"position", "url", "site"})
    are_results = (
        ranked
        and part.has("position", "url")
        and not fields & {"site", "depth"}
        and on_several_sites(part.rows["url"])
        and any(some.is_duplicated().any() for some in (part.rows["keyword"].head(10), part.rows["keyword"]))
    )
    return {
        "traffic": measured,
        "results": are_results,
        "rankings": ranked and not are_results,
        "keywords": facts or not (measured or ranked),
    }


def _complete_volumes(part: Part) -> None:
    if part.has("volume_low", "volume_high"):
        low, high = pl.col("volume_low"), pl.col("volume_high")
        if (reversed_range := part.rows["volume_low"] > part.rows["volume_high"]).any():
            part.refuse("volume_low", reversed_range, "is above the top of its range. Correct it.")
        stated = volume_for_range(low, high)
        part.set(volume=pl.coalesce("volume", stated) if part.has("volume") else stated)
        part.set(volume_low=pl.when(low < high).then(low), volume_high=pl.when(low < high).then(high))


def _keywords(part: Part) -> pl.DataFrame:
    rows = part.rows
    if part.has("month", "volume"):
        last_year = pl.col("month") > pl.col("month").max().dt.offset_by("-1y")
        return rows.with_columns(pl.col("volume").filter(last_year).mean().over("keyword"))
    if part.format.repeats_by in part.format.needs:
        return rows.unique("row", maintain_order=True, keep="first")
    return rows


def _rankings(part: Part) -> pl.DataFrame:
    _keep_latest_date(part, "keyword", *(["site"] if part.has("site") else []))
    rows = _with_site(part.rows)
    if part.format.depth:
        # A place in a feature says nothing of how far down the organic results were searched.
        looked = pl.col("held_features").is_null() if part.has("held_features") else pl.lit(True)
        rows = rows.with_columns(depth=pl.when(looked).then(pl.max_horizontal(part.format.depth, "position")))
    if rows.height and not rows["site"].count():
        part.note("The file names no site: its rankings are taken to be those of the site that is planned for.")
    return rows


def _with_site(rows: pl.DataFrame) -> pl.DataFrame:
    """Where a row names no site, it is that of its address, or the file's only site."""
    if "site" in rows.columns and not rows["site"].has_nulls():
        return rows
    unknown = pl.repeat(None, rows.height, dtype=pl.String, eager=True)
    urls = rows.get_column("url", default=unknown)
    site = rows.get_column("site", default=unknown).fill_null(account_of(urls) or sites_of(urls))
    if site.has_nulls() and (named := site.drop_nulls().unique()).len() == 1:
        site = site.fill_null(named[0])
    return rows.with_columns(site=site)


def _results(part: Part) -> pl.DataFrame:
    _keep_latest_date(part, "keyword")
    if (fractional := part.rows["position"] % 1 > 0).any():
        part.refuse("position", fractional, "is no place on a results page. For a site's averages, add a site column.")
    is_organic = pl.col("position").is_not_null() & pl.any_horizontal(
        pl.col(name).is_not_null() for name in ("url", "title") if part.has(name)
    )
    organic = part.rows.filter(is_organic)
    part.count("not an organic result (its keyword is kept)", part.rows.height - organic.height)
    part.tables.setdefault("keywords", part.rows.filter(~is_organic))
    return organic


def _keep_latest_date(part: Part, *key: str) -> None:
    if part.has("date"):
        part.drop("a later date has the keyword", pl.col("date") < pl.col("date").max().over(key))
        part.updated = part.rows.select(pl.col("date").max()).item()


def _traffic(part: Part) -> pl.DataFrame:
    no_figures = pl.all_horizontal(pl.col(name).is_null() for name in ("clicks", "impressions") if part.has(name))
    if part.format.tables is not None or not {"results", "rankings"} & set(_tables_allowed(part)):
        part.drop("no figures", no_figures)
    rows = part.rows.filter(~no_figures)
    if part.has("site"):
        sites = rows["site"].drop_nulls().unique().sort()
        if on_several_sites(sites):
            names = listed(sites.to_list())
            raise InputError(f"{part.name} holds the traffic of several sites ({names}). Keep one site's rows.")
        part.site = next(iter(sites_of(sites)), None)
    return _with_dates(part, rows)


def _with_dates(part: Part, rows: pl.DataFrame) -> pl.DataFrame:
    if part.has("start") != part.has("end"):
        raise InputError(f"{part.name} has only one of the columns start and end. Give both, or a date column.")
    if part.has("start"):
        if (backwards := part.rows["start"] > part.rows["end"]).any():
            part.refuse("start", backwards, "is after the period's end. Correct it.")
        rows = with_one_period(rows)
    elif part.has("date"):
        rows = rows.with_columns(start="date", end="date")
    elif part.has("month"):
        rows = rows.with_columns(start=pl.col("month").dt.month_start(), end=pl.col("month").dt.month_end())
    return rows


def _ads(part: Part) -> pl.DataFrame:
    first, last = ("date", "date") if part.has("date") else ("start", "end")
    if part.has(first, last) and part.rows[first].count() and part.rows[last].count():
        part.span = part.rows.select(start=pl.col(first).min(), end=pl.col(last).max()).row(0)
    return part.rows


def _domains(part: Part) -> pl.DataFrame:
    return part.rows if part.has("domain") else part.rows.with_columns(domain=host(pl.col("url")))


def _seasons(part: Part) -> pl.DataFrame:
    part.drop("no month", pl.col("month").is_null())
    return part.rows.with_columns(pl.col("month").dt.month_start())


_BUILDERS = {
    "keywords": _keywords,
    "rankings": _rankings,
    "results": _results,
    "traffic": _traffic,
    "ads": _ads,
    "domains": _domains,
    "seasons": _seasons,
}
