"""`count_searches`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from os import PathLike
from typing import Any, Literal, get_args

import duckdb
import numpy as np
import polars as pl

from queryworth.checks import Check
from queryworth.data.tables import normal_keywords
from queryworth.errors import InputError, require_whole
from queryworth.progress import Progress, silent
from queryworth.prose import short_names, shown
from queryworth.remedies import Remedy
from queryworth.segments.characteristics import characterise
from queryworth.segments.counts import SearchCounts, tallied
from queryworth.segments.evidence import MOST_CLICKS
from queryworth.segments.log.bad_rows import BadRows
from queryworth.segments.log.cell_query import cell_query
from queryworth.segments.log.cleaning import clean_cells
from queryworth.segments.log.database import Database
from queryworth.segments.log.engine import LogEngine
from queryworth.segments.log.files import Table, is_paths, name_of, open_tables, reading, without_ragged_rows
from queryworth.segments.log.keywords import is_among, read_keyword_table, sample_of, varying
from queryworth.segments.log.overlaps import REPEATED, Overlaps
from queryworth.segments.log.request import Request, require_columns_seen
from queryworth.segments.log.searches import Log, create_log, without_overlaps
from queryworth.segments.log.summing import summed_cells
from queryworth.segments.settings import require_choice
from queryworth.sources.engines.engine import is_spark_frame
from queryworth.sources.fields import FLAGS

Order = Literal["keywords_first", "users_first"]

MOST_CELLS, MOST_PATTERNS = 20_000_000, 2_000
MUCH_SET_ASIDE = 0.01


def count_searches(
    log: Any,
    keywords: Any = None,
    one_per: str | None = None,
    seed: int = 0,
    *,
    sample_keywords: int | None = None,
    order: Order = "keywords_first",
    fraction: float = 1.0,
    brands: Iterable[str] = (),
    retailers: Iterable[str] = (),
    keyword_covariates: Iterable[str] = (),
    search_covariates: Iterable[str] = (),
    sponsored_when: str | None = None,
    max_clicks: int = MOST_CLICKS,
    bad_rows: BadRows = "refuse",
    overlaps: Overlaps = "set_aside",
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> SearchCounts:
    """Stream a search log, and count its searches by keyword, covariates and clicks.

    The paper's preparation is `sample_keywords=120, one_per="user", fraction=0.2`.

    Parameters
    ----------
    log
        A frame, or paths, folders and patterns of CSV, Parquet or JSON Lines. A Spark frame is counted on its cluster.
    keywords
        A frame or file with keyword, brand, retailer and any `keyword_covariates`.
    one_per
        Keep one random search for each value of this column, such as "user".
    seed
        Of every random choice.
    sample_keywords
        Keep this many keywords, chosen at random.
    order
        With "users_first", one search per user is taken before the keywords are sampled.
    fraction
        Keep this share of the searches, chosen at random.
    brands, retailers
        Names that flag the keywords which hold them, in place of a table of `keywords`.
    keyword_covariates
        Further columns of `keywords` to model.
    search_covariates
        Further columns of the log to model.
    sponsored_when
        In a log of events, what marks a sponsored click, as "event_attributes.ad" or "event_attributes.slot=paid".
    max_clicks
        A search with more is a robot's, and is set aside.
    bad_rows
        With "set_aside", rows that are damaged or hold a missing or impossible value are left out and counted.
    overlaps
        Files that plainly hold the same searches count them once. With "keep", files without ids are not compared.
    columns
        What headers of the log or of `keywords` mean, as in {"Term": "keyword"}. One that means "ignore" is not read.
    encoding
        For text that is not UTF-8, UTF-16 or Windows-1252.
    progress
        Called with each step's name and the share of the work that is done.

    Returns
    -------
    SearchCounts
        `cells` has keyword, the covariates, organic_clicks, sponsored_clicks and searches.

    Examples
    --------
    >>> counts = qw.count_searches("log.csv")
    >>> counts.cells["searches"].sum() == pl.read_csv("log.csv").height
    True
    >>> log = pl.DataFrame({"keyword": ["tea", "Tea", "tea"], "organic_clicks": [1, 1, 0]})
    >>> qw.count_searches(log).cells.select("keyword", "organic_clicks", "searches").rows()
    [('tea', 0, 1), ('tea', 1, 2)]
    """
    require_whole("seed", seed, 0)
    require_whole("max_clicks", max_clicks, 1, MOST_CLICKS)
    require_whole("sample_keywords", 1 if sample_keywords is None else sample_keywords, 1)
    require_choice("order", order, get_args(Order))
    require_choice("bad_rows", bad_rows, get_args(BadRows))
    require_choice("overlaps", overlaps, get_args(Overlaps))
    if not 0 < fraction <= 1:
        raise InputError(f"fraction must be above 0 and at most 1, not {fraction!r}.")
    request = Request(columns or {}, _names(keyword_covariates), _names(search_covariates), one_per, sponsored_when)
    brands, retailers = _names(brands), _names(retailers)

    progress("Counting searches", 0.0)
    with Database.open() as database, ExitStack() as opened:
        known = read_keyword_table(keywords, request, encoding, database)
        engine: LogEngine
        if is_spark_frame(log):
            from queryworth.segments.log.spark import Spark

            engine = spark = opened.enter_context(closing(Spark(log.sparkSession)))
            tables, copies = [spark.table(log, request.wanted())], 0
            zone_checks = spark.zone_checks(tables[0])
        else:
            engine, zone_checks = database, []
            tables, copies = open_tables(log, request.wanted(), encoding, database)
        read = [table.name for table in tables] * is_paths(log) + [known.name] * isinstance(keywords, str | PathLike)
        require_columns_seen(request, tables, known.header)

        def count(tables: list[Table]) -> tuple[Log, pl.Series | None, pl.DataFrame]:
            view = create_log(tables, tuple(request.own_fields), request.sponsored_as, bool(one_per), engine)
            view = view if overlaps == "keep" else without_overlaps(view, bool(one_per), database)
            sampled = _sample_first(sample_keywords, seed, engine) if one_per and order == "keywords_first" else None
            return view, sampled, _count(view, request, sampled is not None, seed, engine)

        with reading(*(table.name for table in tables)):
            try:
                view, sampled, cells = count(tables)
            except duckdb.InvalidInputException:
                view, sampled, cells = count([without_ragged_rows(table, database) for table in tables])
            cells, set_aside = clean_cells(cells, view, max_clicks, bad_rows, database)
    cells = cells.rename(request.own_fields)
    set_aside["files that are copies of another"] = copies

    logged = cells.group_by("keyword").agg(logged_searches=pl.sum("logged")).filter(pl.col("logged_searches") > 0)
    logged = logged.with_columns(popularity_rank=pl.col("logged_searches").rank(descending=True))
    cells = cells.filter(pl.col("kept") > 0)
    if sample_keywords:
        sampled = sample_of(cells["keyword"], sample_keywords, seed) if sampled is None else sampled
        cells = cells.filter(is_among(cells["keyword"], sampled))
    by_search, search_checks = varying(cells, ("sponsored_shown", "weekend", *request.search_covariates))
    _require_few_patterns(cells, by_search)
    key = ["keyword", *by_search, "organic_clicks", "sponsored_clicks"]
    whole = summed_cells(cells, key)
    cells = whole if fraction == 1 else _thinned(whole, fraction, seed)
    if cells.is_empty():
        reasons = f" Set aside: {tallied(+set_aside)}." * bool(+set_aside)
        raise InputError(f"{name_of(tables)} has no searches to count.{reasons} Give a log with a row for each search.")

    table = (
        cells.group_by("keyword")
        .agg(pl.sum("searches"))
        .join(logged, on="keyword")
        .cast({"keyword": pl.String})
        .join(known.rows, on="keyword", how="left")
    )
    table = characterise(table.sort("popularity_rank", "keyword"), brands, retailers)
    by_keyword, keyword_checks = varying(table, (*FLAGS, "length", *request.keyword_covariates))
    if known.rows.height and not table["keyword"].is_in(known.rows["keyword"].implode()).any():
        raise InputError("No keyword of the log is in the keyword table. Check that it is the right table.")
    progress("Counting searches", 1.0)
    checks = _findings(cells, int(logged["logged_searches"].sum()), +set_aside)
    return SearchCounts(
        cells=cells.cast({"keyword": pl.String}),
        keywords=table.select("keyword", "searches", "logged_searches", "popularity_rank", *by_keyword),
        before_fraction=whole.cast({"keyword": pl.String}),
        keyword_covariates=by_keyword,
        search_covariates=by_search,
        brands=brands,
        retailers=retailers,
        set_aside=dict(+set_aside),
        files=tuple(short_names(dict.fromkeys(read)).values()),
        checks=(*checks, *view.checks, *zone_checks, *known.checks, *keyword_checks, *search_checks),
    )


def _names(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))


def _sample_first(size: int | None, seed: int, engine: LogEngine) -> pl.Series | None:
    """Sample the keywords, and give the engine every spelling of them as the view `sampled`."""
    if size is None:
        return None
    spellings = engine.query("SELECT DISTINCT keyword FROM log")
    keywords = normal_keywords(spellings["keyword"]).replace("", None)
    sampled = sample_of(keywords, size, seed)
    engine.give("sampled", spellings.filter(keywords.is_in(sampled.implode())))
    return sampled


def _count(log: Log, request: Request, keywords_first: bool, seed: int, engine: LogEngine) -> pl.DataFrame:
    by_user = bool(request.one_per)
    if by_user and "searches" in log.values:
        raise InputError("One search per user cannot be chosen from a log that is already aggregated. Count them all.")
    repeats = engine.may_repeat() if log.has_search_ids else None
    values = engine.query(f"SELECT {', '.join(log.values)} FROM log LIMIT 0").schema
    query = cell_query(values, may_repeat=repeats, one_per_user=by_user, keywords_first=keywords_first, seed=seed)
    cells = engine.query(f"{query} LIMIT {MOST_CELLS + 1}")
    if cells.height > MOST_CELLS:
        raise InputError(
            f"The log has more than {MOST_CELLS:,} different keywords, covariates and clicks. "
            "Give a shorter period, or round the search covariates."
        )
    return cells


def _thinned(cells: pl.DataFrame, fraction: float, seed: int) -> pl.DataFrame:
    kept = np.random.default_rng(seed).binomial(cells["searches"].to_numpy(), fraction)
    return cells.with_columns(searches=kept).filter(pl.col("searches") > 0)


def _require_few_patterns(cells: pl.DataFrame, covariates: tuple[str, ...]) -> None:
    if covariates and cells.n_unique(covariates) > MOST_PATTERNS:
        finest = max(covariates, key=lambda name: cells[name].n_unique())
        raise InputError(
            f"The search covariates have more than {MOST_PATTERNS:,} combinations of values. "
            f"Round '{shown(finest)}', which has {cells[finest].n_unique():,} values."
        )


def _findings(cells: pl.DataFrame, logged: int, set_aside: Counter[str]) -> list[Check]:
    checks = []
    if set_aside:
        finding = f"Set aside: {tallied(set_aside)}."
        # Overlapping files have a check of their own.
        lost = sum(count for reason, count in set_aside.items() if not reason.startswith(("events other", REPEATED)))
        status: Literal["pass", "review"] = "review" if lost > MUCH_SET_ASIDE * logged else "pass"
        checks.append(Check("set aside", status, finding, "Check that the log is whole, and holds people's searches."))
    if not cells["sponsored_clicks"].max():
        remedies = Remedy("give a column of sponsored_clicks"), Remedy("mark them in a log of events", "sponsored_when")
        finding = "The log has no sponsored click, so only clicks are modelled, and no keyword leans to SEO or ads."
        checks.append(Check("sponsored clicks", "review", finding, remedies=remedies))
    if (cells["organic_clicks"] + cells["sponsored_clicks"]).min():
        advice = "If searches without a click were left out of the log, put them back: clicks per search are too high."
        checks.append(Check("unclicked searches", "review", "Every search in the log has a click.", advice))
    return checks
