"""The files of a segment fit."""

import io
import zipfile

import msgspec
import numpy as np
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
        "draws.npz": _arrays(fit),
    }


def _draws(fit: SegmentFit) -> bytes:
    """In the layout of `arviz.from_json`, which ArviZ had before 1.0."""
    posterior = {name: values.tolist() for name, values in fit.posterior().items()}
    return msgspec.json.encode({"attrs": _about(fit), "posterior": posterior})


def _arrays(fit: SegmentFit) -> bytes:
    """For `arviz.from_dict`, which since 1.0 takes arrays and no lists."""
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **fit.posterior())
    with zipfile.ZipFile(packed, "a") as archive:
        archive.comment = msgspec.json.encode(_about(fit))
    return packed.getvalue()


def _about(fit: SegmentFit) -> dict[str, object]:
    return ({} if fit.converged else {"warning": NOT_CONVERGED}) | {"format": "queryworth draws", "version": 1}


OUTPUT = Output("segments", 1, SegmentFit, _files)
