"""`queryworth segments`."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from cyclopts import Parameter

import queryworth as qw
from queryworth.cli.reading import column_meanings
from queryworth.cli.working import working
from queryworth.progress import stage


def segments(
    # Text, because a Path would drop a slash from s3a://bucket.
    logs: Annotated[list[str], Parameter(name="LOG")],
    /,
    *,
    segments: int | None = None,
    keywords: Path | None = None,
    brand: list[str] | None = None,
    retailer: list[str] | None = None,
    keyword_covariate: list[str] | None = None,
    search_covariate: list[str] | None = None,
    sponsored_when: str | None = None,
    one_per: str | None = None,
    sample_keywords: int | None = None,
    order: Literal["keywords_first", "users_first"] = "keywords_first",
    fraction: float = 1.0,
    max_clicks: int = 100,
    bad_rows: Literal["refuse", "set_aside"] = "refuse",
    overlaps: Literal["set_aside", "keep"] = "set_aside",
    method: Literal["auto", "paper"] = "auto",
    popularity: Literal["rank", "latent"] = "rank",
    max_sweeps: int | None = None,
    max_keywords: int | None = None,
    seed: int = 0,
    column: list[str] | None = None,
    encoding: str | None = None,
    spark: str | None = None,
    out: Path = Path("queryworth-segments"),
) -> None:
    """Searcher segments in a search log, and which keywords suit ads and which SEO.

    Parameters
    ----------
    logs
        CSV, Parquet or JSON Lines, compressed or not: files, folders or patterns.
    segments
        How many segments, from 1 to 8. By default, more are tried until they stop helping.
    keywords
        A table of keywords with brand, retailer or covariates of your own.
    brand
        A brand's name, to flag the keywords that hold it. Repeat it for each name.
    retailer
        The same for a retailer's name.
    keyword_covariate
        A column of the keyword table to add to the model. Repeat it for each.
    search_covariate
        A column of the log to add to the model. Repeat it for each.
    sponsored_when
        In a log of events, what marks a sponsored click: event_attributes.ad, or event_attributes.slot=paid.
    one_per
        Keep one random search for each value of this column, such as user.
    sample_keywords
        Keep this many keywords, at random.
    order
        Whether keywords are sampled before or after one search per user is kept.
    fraction
        Fit this share of the searches, at random.
    max_clicks
        A search with more clicks than this is a robot's, and is set aside.
    bad_rows
        With set_aside, rows that are damaged or hold a missing or impossible value are left out and counted.
    overlaps
        Files that plainly hold the same searches count them once. With keep, files without ids are not compared.
    method
        With paper, the model as published.
    popularity
        With latent, a score behind each keyword's number of searches replaces its rank.
    max_sweeps
        Stop each chain here if the fit has not converged. The default is 20,000.
    max_keywords
        Fit the segments to a sample of this many keywords, and score the rest. The default is 800.
    seed
        The same seed gives the same result.
    column
        What a header of yours means, as "Their header=keyword" or "time=ignore". Repeat it for each column.
    encoding
        The text encoding, such as shift_jis, of files that are not UTF-8, UTF-16 or Windows-1252.
    spark
        Count the log on Spark: a master such as local[*] or spark://host:7077, or Spark Connect at sc://host:15002.
    out
        The folder to write to.
    """
    from queryworth.report.outputs import require_writable, write
    from queryworth.report.terminal import say
    from queryworth.segments.log.spark_files import read_log
    from queryworth.segments.log.spark_session import spark_session
    from queryworth.segments.settings import Sampling, require_segments

    require_writable(out, "segments")
    require_segments(segments)
    limits = {"max_sweeps": max_sweeps, "max_keywords": max_keywords}
    sampling = Sampling(**{name: limit for name, limit in limits.items() if limit is not None})
    with working() as progress, ExitStack() as cluster:
        counts = qw.count_searches(
            logs if spark is None else read_log(cluster.enter_context(spark_session(spark)), logs, encoding),
            keywords,
            one_per,
            seed,
            sample_keywords=sample_keywords,
            order=order,
            fraction=fraction,
            brands=brand or (),
            retailers=retailer or (),
            keyword_covariates=keyword_covariate or (),
            search_covariates=search_covariate or (),
            sponsored_when=sponsored_when,
            max_clicks=max_clicks,
            bad_rows=bad_rows,
            overlaps=overlaps,
            columns=column_meanings(column or []),
            encoding=encoding,
            progress=stage(progress, 0, 0.05),
        )
        cluster.close()
        if spark is not None:
            # The library was given a frame, which has no name.
            counts = replace(counts, files=(*(PurePosixPath(log).name for log in logs), *counts.files))
        # Only now, so that a bad log is refused without waiting for the sampler's libraries.
        from queryworth.report.segments_terminal import show_segments

        rest = stage(progress, 0.05, 0.95)
        fit = qw.fit_segments(counts, segments, method, seed, popularity=popularity, sampling=sampling, progress=rest)
        progress("Writing the report", 0.95)
        write(fit, out)
    show_segments(fit)
    say(f"\nThe report is {out / 'report.html'}")
