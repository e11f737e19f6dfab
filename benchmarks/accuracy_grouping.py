"""Refits the weights of grouping by text, and scores it on each site left out. Usage: accuracy_grouping.py PATH...

A path is a folder of SITE-keywords.csv.gz (keyword, url), or a CSV file of rankings (site, keyword, position, url).
The truth is the URL. A keyword's precision is the share of its group that has its URL, and its recall the share of
its URL's keywords that are in its group (B-cubed). Home pages, which rank for anything, are left out.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from scipy.optimize import minimize

from queryworth.arrays import Floats, Indices
from queryworth.keywords.deciding import Pairs, known_pairs, traits
from queryworth.keywords.meanings import meanings
from queryworth.keywords.needs import group_needs, telling_pages
from queryworth.keywords.parameters import Grouping
from queryworth.keywords.wording import is_home
from queryworth.text.tokens import detect_language

DEEPEST, LEAST_KEYWORDS, RIDGE = 20, 50, 0.002
# Sites count equally, but for those with fewer pairs than this.
FULL_PAIRS = 2000


def read_sites(paths: list[Path]) -> dict[str, pl.DataFrame]:
    """The first path to have a site gives it."""
    sites: dict[str, pl.DataFrame] = {}
    for path in paths:
        if path.is_dir():
            files = sorted(path.glob("*-keywords.csv.gz"))
            found = {file.name.partition("-keywords")[0]: pl.read_csv(file, infer_schema=False) for file in files}
        else:
            ranked = pl.read_csv(path).filter(pl.col("position") <= DEEPEST).sort("site")
            found = {site["site"][0].partition(".")[0]: site for site in ranked.partition_by("site")}
        sites |= {name: rows for name, rows in found.items() if name not in sites}
    sites = {name: rows.select("keyword", "url").sort("keyword") for name, rows in sites.items()}
    return {name: rows for name, rows in sites.items() if rows.height >= LEAST_KEYWORDS}


def examples(rows: pl.DataFrame) -> tuple[Pairs, Floats]:
    meant = meanings(rows["keyword"], detect_language(rows["keyword"]))
    found = traits(meant)
    return known_pairs(meant, telling_pages(rows["url"])), np.column_stack([found[name] for name in Grouping.EFFECTS])


def fit(sites: list[tuple[Pairs, Floats]]) -> dict[str, object]:
    def penalised(values: Floats) -> tuple[float, Floats]:
        effects = values[2:]
        total, gradient = RIDGE * effects @ effects, np.r_[0, 0, 2 * RIDGE * effects]
        for pairs, design in sites:
            loss, by_intercept, by_slope, by_weight = pairs.loss(values[0], values[1], design @ effects)
            size = max(len(pairs.same), FULL_PAIRS)
            total, gradient = total + loss / size, gradient + np.r_[by_intercept, by_slope, by_weight @ design] / size
        return total, gradient

    start = np.r_[0, 1, np.zeros(len(Grouping.EFFECTS))]
    intercept, slope, *effects = minimize(penalised, start, jac=True, method="L-BFGS-B").x.round(2).tolist()
    return {"INTERCEPT": intercept, "SLOPE": slope, "EFFECTS": dict(zip(Grouping.EFFECTS, effects, strict=True))}


def b_cubed(rows: pl.DataFrame, groups: Indices | pl.Series) -> tuple[float, float, float]:
    both, scored = pl.len().over("group", "url"), rows.with_columns(group=groups).filter(~is_home(pl.col("url")))
    precision, recall = (scored.select((both / pl.len().over(key)).mean()).item() for key in ("group", "url"))
    return precision, recall, 2 * precision * recall / (precision + recall)


def scores(rows: pl.DataFrame) -> dict[str, float]:
    """The last two are the F1 of half the keywords, grouped without and with the pages of the other half."""
    bare = group_needs(rows["keyword"])
    hidden = np.random.default_rng(0).random(rows.height) < 0.5
    known = rows["url"].clone().scatter(np.flatnonzero(hidden), None)
    taught = known.zip_with(known.is_not_null(), rows["keyword"]).gather(group_needs(rows["keyword"], known))
    return dict(zip(("precision", "recall", "f1"), b_cubed(rows, bare), strict=True)) | {
        "half_bare": b_cubed(rows.filter(hidden), bare[hidden])[2],
        "half_taught": b_cubed(rows.filter(hidden), taught.filter(hidden))[2],
    }


if __name__ == "__main__":
    sites = read_sites([Path(path) for path in sys.argv[1:]])
    taught_by = {name: examples(rows) for name, rows in sites.items()}
    print(fitted := fit(list(taught_by.values())))
    results = []
    for name, rows in sites.items():
        with patch.multiple(Grouping, **fitted):
            in_sample = b_cubed(rows, group_needs(rows["keyword"]))[2]
        with patch.multiple(Grouping, **fit([site for other, site in taught_by.items() if other != name])):
            results.append({"site": name, "keywords": rows.height, "f1_in_sample": in_sample, **scores(rows)})
    table = pl.DataFrame(results)
    with pl.Config(tbl_rows=-1, float_precision=3, tbl_width_chars=140):
        print(pl.concat([table, table.mean()], how="vertical_relaxed"))
