"""Small made-up inputs for plans."""

from datetime import date

import numpy as np
import polars as pl

import queryworth as qw

SITE = "trailforge.example"
PRODUCTS = ["boots", "tents", "stoves", "lanterns", "rucksacks", "gaiters", "compasses", "hammocks", "flasks", "maps"]
PRODUCTS += ["kayaks", "ropes", "helmets", "crampons", "tarps", "pegs", "mats", "gloves", "poles", "jackets"]
KINDS = ["light", "winter", "small", "canvas", "folding"]
MARCH = {"start": date(2026, 3, 1), "end": date(2026, 3, 31)}


def url(name):
    return f"https://{SITE}/{name}"


def table(columns, *rows):
    return pl.DataFrame(rows, schema=columns.split(), orient="row", strict=False)


def rate(position):
    return 0.2 / position


def traffic(seed=0, **period):
    """A hundred keywords on twenty pages, clicked at `rate`."""
    rng = np.random.default_rng(seed)
    rows = [
        (f"{kind} {product}", url(product), float(rng.integers(500, 3000)), round(float(rng.uniform(2, 18)), 1))
        for product in PRODUCTS
        for kind in KINDS
    ]
    frame = table("keyword url impressions position", *rows)
    clicks = rng.binomial(frame["impressions"].cast(int), rate(frame["position"].to_numpy()))
    return frame.with_columns(clicks=clicks, **period)


def with_rows(frame, columns, *rows):
    return pl.concat([frame, table(columns, *rows)], how="diagonal_relaxed")


def plan(settings=None, site=SITE, **tables):
    return qw.plan(qw.Data(**tables), site, qw.Settings(**settings or {}))


def keyword(result, text):
    return result.keywords.filter(keyword=text).row(0, named=True)


def page(result, name):
    return result.pages.filter(page=name).row(0, named=True)


def crawl():
    return table(
        "url title",
        *((url(name), f"{name.title()} for hiking and camping trips | Outdoor gear shop") for name in PRODUCTS),
    )
