"""The files of a segment fit."""

import msgspec
import polars as pl

from queryworth.report import segments_charts, segments_tables
from queryworth.report.csv_text import csv_bytes
from queryworth.report.html import render
from queryworth.report.saved import Output
from queryworth.segments.result import SegmentFit

NOT_CONVERGED = "The fit has not converged, so these figures are provisional."


def _files(fit: SegmentFit) -> dict[str, bytes]:
    fitted = {
        "keywords": fit.keywords,
        "segments": fit.segments,
        "parameters": fit.parameters,
        "mix-by-popularity": fit.mix_by_popularity,
        "popularity-effects": fit.popularity_effects,
        "click-distribution": fit.click_distribution,
        "errors": fit.errors,
    } | ({"comparison": fit.comparison.table} if fit.comparison else {})
    if not fit.converged:
        # In a column, so that the file is still a plain table.
        fitted = {
            name: table.select(pl.lit(NOT_CONVERGED).alias("warning"), pl.all()) for name, table in fitted.items()
        }
    counted = {
        "log-clicks": fit.exploration.clicks,
        "log-dual-clicks": fit.exploration.dual_clicks,
        "log-statistics": fit.exploration.statistics,
        "log-sponsored-quartiles": fit.exploration.sponsored_quartiles,
        "log-correlations": fit.exploration.correlations,
    }
    return {
        "report.html": render("segments.html", fit=fit, tables=segments_tables, charts=segments_charts),
        **{f"{name}.csv": csv_bytes(table) for name, table in (fitted | counted).items()},
        "draws.json": _draws(fit),
    }


def _draws(fit: SegmentFit) -> bytes:
    """In the layout of `arviz.from_json`."""
    about = {} if fit.converged else {"warning": NOT_CONVERGED}
    posterior = {name: values.tolist() for name, values in fit.posterior().items()}
    return msgspec.json.encode({"attrs": about | {"format": "queryworth draws", "version": 1}, "posterior": posterior})


OUTPUT = Output("segments", 1, SegmentFit, _files)
