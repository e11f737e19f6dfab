"""Several files' rankings as one best place for each site and keyword."""

from collections import defaultdict
from posixpath import commonpath

import numpy as np
import polars as pl

from queryworth.arrays import Indices
from queryworth.data.tables import SCHEMAS
from queryworth.sources import parameters
from queryworth.sources.stack import Stack, first_known, first_with_key, sharing, united_features
from queryworth.text.urls import path


def best_rankings(stack: Stack) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The best organic place of each site and keyword, and the places of its other pages."""
    key = ["site", "keyword"]
    if len(stack.parts) > 1:
        # What only an older file says of the same page or of its features is still the best known.
        facts = [name for name in SCHEMAS["rankings"] if name == "title" or "authority" in name]
        same_page, same_key = first_with_key(stack.rows, [*key, "url"]), first_with_key(stack.rows, key)
        stack.rows = stack.rows.with_columns(
            *(stack.rows[name].fill_null(first_known(stack.rows[name], same_page).gather(same_page)) for name in facts),
            united_features(stack.rows["held_features"], same_key).gather(same_key),
        )
        # "Not found" replaces a known position only if it is known to be the later finding.
        finding = pl.coalesce("position", "depth") if all(part.updated for part in stack.parts) else pl.col("position")
        stack.rows = _with_folders(stack)
        stack.keep_one_file([*key, "folder"], finding.count().clip(0, 1))
    rows, first = stack.rows, first_with_key(stack.rows, key)
    best = _least_in_group(rows["position"], first)
    is_best = best == np.arange(rows.height)
    if is_best.all():
        return rows, rows.clear()
    stack.count_merged(~is_best)
    places = rows.select(*key, "position", "url").with_columns(group=first, is_best=is_best).filter(sharing(first))
    best_of_page = _least_in_group(places["position"], first_with_key(places, ["group", "url"]))
    others = places.filter(best_of_page == np.arange(places.height), ~pl.col("is_best")).drop_nulls(["position", "url"])
    return rows.with_columns(united_features(rows["held_features"], best)).filter(is_best), others


def _with_folders(stack: Stack) -> pl.DataFrame:
    """With the `folder` that each file's rankings of a site are confined to. Files of different folders add up.

    Files made far apart replace each other all the same, since the site may have moved.
    """
    days = [part.updated for part in stack.parts if part.updated]
    if days and (max(days) - min(days)).days > parameters.DAYS_MADE_TOGETHER:
        return stack.rows.with_columns(folder=pl.lit(""))
    pages = (
        stack.rows.select("file", "site", "url")
        .drop_nulls()
        .unique()
        .with_columns(path="/" + path(pl.col("url")).str.strip_prefix("/") + "/")
    )
    ends = pages.group_by("site", "file").agg(first=pl.min("path"), last=pl.max("path"))
    folders: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for site, file, first, last in ends.rows():
        # One page shows no folder.
        folders[site][file] = commonpath([first, last]).rstrip("/") + "/" if first != last else "/"
    widest = [
        (site, file, _widest(folder, all_folders))
        for site, by_file in folders.items()
        if "/" not in (all_folders := set(by_file.values()))
        for file, folder in by_file.items()
    ]
    known = pl.DataFrame(widest, {"site": pl.String, "file": pl.UInt32, "folder": pl.String}, orient="row")
    return stack.rows.join(known, on=["site", "file"], how="left", maintain_order="left")


def _widest(folder: str, folders: set[str]) -> str:
    """Of the folders, the outermost that holds this one."""
    outer = (folder[: at + 1] for at, letter in enumerate(folder) if letter == "/")
    return next(each for each in outer if each in folders)


def _least_in_group(values: pl.Series, first: Indices) -> Indices:
    """For each row, the earliest row of its group with the least value. Unknown values come last."""
    known = values.fill_null(np.inf).to_numpy()
    least, row = known.copy(), np.full(len(first), len(first))
    np.minimum.at(least, first, known)
    winners = np.flatnonzero(known == least[first])
    np.minimum.at(row, first[winners], winners)
    return row[first]
