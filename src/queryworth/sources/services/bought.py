"""The tables of all that a folder's pulls have bought, and an account of what this order still lacks."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date

import polars as pl

from queryworth.checks import Check
from queryworth.errors import InputError
from queryworth.remedies import Remedy
from queryworth.sources.services.cache import Cache
from queryworth.sources.services.dataforseo_facts import Volume
from queryworth.sources.services.formats import ORIGIN
from queryworth.sources.services.journal import SETTINGS, Gap
from queryworth.sources.services.order import AUTHORITY, OWN, RESULTS, VOLUME
from queryworth.sources.services.result import Cost, Download, unknown_table
from queryworth.sources.vendors.apis import dataforseo_authority
from queryworth.sources.vocabulary import feature_names

FILES = ("keywords.csv", "results.csv", "seasons.csv", "domains.csv", "page-authority.csv")
_STALE_DAYS = 30
_RETRY = Remedy("see unknown.csv"), Remedy("pay to ask again for any that failed", "retry")
_GO_ON = "Pull again, with a cap that covers the rest. Nothing is bought twice."


def assemble(cache: Cache, stops: Mapping[str, str], spent: Cost, markup: float) -> Download:
    """`stops` says, by kind, why buying ended early."""
    volumes = cache.journal.values(VOLUME, Volume)
    lacking = {
        kind: {key: gap or Gap(stops.get(kind, "It was not asked for.")) for key, gap in cache.lacking(kind).items()}
        for kind in (RESULTS, VOLUME, AUTHORITY)
    }
    if stops and not (spent or cache.serps or cache.queued or volumes):
        raise InputError(f"Nothing was pulled. {next(iter(stops.values()))}")
    unknown = [(kind, key, gap.reason) for kind, gaps in lacking.items() for key, gap in gaps.items()]
    unmeasured = [key for key in cache.wanted(VOLUME) if key in volumes and volumes[key].search_volume is None]
    unknown += [(VOLUME, key, "Google Ads gives no volume for it.") for key in unmeasured]
    checks = [check for kind, gaps in lacking.items() for check in _gap_checks(kind, gaps, cache)]
    if unmeasured:
        finding = f"Keywords for which Google Ads gives no volume: {len(unmeasured):,}. It is unknown, not zero."
        checks.append(Check("unmeasured", "review", finding))
    checks += _other_checks(cache, markup)
    return Download(_tables(cache, volumes), unknown_table(unknown), tuple(checks), spent)


def _tables(cache: Cache, volumes: Mapping[str, Volume]) -> dict[str, pl.DataFrame]:
    order, serps, scores = cache.order, cache.serps, cache.journal.values(AUTHORITY, float)

    def scored(column: str) -> pl.Expr:
        return dataforseo_authority(10 * pl.col(column).replace_strict(scores, default=None, return_dtype=pl.Float64))

    names = list(dict.fromkeys([*order.keywords, *serps, *volumes]))
    facts = [volumes.get(name) or Volume(name) for name in names]
    features = [feature_names(",".join(serps[name].features)) if name in serps else None for name in names]
    keywords = pl.DataFrame(
        {"keyword": names, "volume": [row.search_volume for row in facts], "cpc": [row.cpc for row in facts]},
        schema_overrides={"volume": pl.Float64, "cpc": pl.Float64},
    ).with_columns(
        currency=pl.when(pl.col("cpc").is_not_null()).then(pl.lit("USD")), features=pl.Series(features, dtype=pl.String)
    )
    months = [
        (name, date(month.year, month.month, 1), month.search_volume)
        for name, row in volumes.items()
        for month in row.monthly_searches or ()
        if month.search_volume is not None
    ]
    seasons = pl.DataFrame(months, {"keyword": pl.String, "month": pl.Date, "volume": pl.Float64}, orient="row")
    results = cache.results.with_columns(page_authority=scored("url"), domain_authority=scored("domain"))
    targets = pl.DataFrame({"url": list(scores)}, {"url": pl.String}).with_columns(score=scored("url"))
    is_page = pl.col("url").str.contains("/", literal=True)
    own_pages = targets.filter(is_page, pl.col("url").is_in(cache.journal.keys(OWN)))

    service = {"dataforseo": "DataForSEO", "serpapi": "SerpApi"}.get(
        cache.journal.values(SETTINGS, str).get("service", "")
    )
    market = {"market": pl.lit(order.market.code)}
    tables = {
        "keywords.csv": keywords.with_columns(**market),
        "results.csv": results.drop("domain").with_columns(**market),
        "seasons.csv": seasons.with_columns(**market),
        "domains.csv": targets.filter(~is_page).select(domain="url", domain_authority="score"),
        "page-authority.csv": own_pages.rename({"score": "page_authority"}),
    }
    origins = {"results.csv": service, "keywords.csv": "DataForSEO" if volumes else service}
    return {
        name: rows.select(column for column in rows if column.count()).with_columns(
            pl.lit(origins.get(name) or "DataForSEO").alias(ORIGIN)
        )
        for name, rows in tables.items()
        if rows.height
    }


def _gap_checks(kind: str, gaps: Mapping[str, Gap], cache: Cache) -> Iterator[Check]:
    wanted = len(cache.wanted(kind))
    if wanted and not gaps:
        yield Check(kind, "pass", f"{kind.capitalize()}: all {wanted:,} are there.")
    for final in (False, True):
        reasons = Counter(gap.reason for gap in gaps.values() if gap.final == final)
        for reason, _ in reasons.most_common(1):
            which = "" if len(reasons) == 1 else "The commonest reason: "
            kept = sum(key in cache.serps for key, gap in gaps.items() if gap.final == final and kind == RESULTS)
            state = "unknown" if not kept else "not as deep as asked" if kept == reasons.total() else "unknown or short"
            finding = f"{kind.capitalize()}: {reasons.total():,} of {wanted:,} {state}. {which}{reason}"
            finding += " The pages that arrived are kept." * bool(kept)
            if final:
                yield Check(kind, "review", finding, remedies=_RETRY)
            else:
                yield Check(kind, "fail", finding, _GO_ON)


def _other_checks(cache: Cache, markup: float) -> Iterator[Check]:
    if old := sum((date.today() - serp.day).days > _STALE_DAYS for serp in cache.serps.values()):
        finding = f"Results pages pulled more than {_STALE_DAYS} days ago: {old:,}."
        yield Check("age", "review", finding, remedies=(Remedy("for fresh ones, choose another folder", "out"),))
    if markup > 1.01:
        finding = f"DataForSEO charged up to {markup:.2f} times the price that was shown."
        yield Check("price", "review", finding, "Its prices have risen. The cap counts what was charged.")
