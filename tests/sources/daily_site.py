"""A simulated bicycle shop's searches by day, and the files that Search Console would export of them."""

import zipfile
from datetime import date, timedelta

import numpy as np
import polars as pl

import queryworth as qw

SITE, LAST_DAY = "spokes.example", date(2024, 11, 30)
PARTS = ["saddle", "chain", "pedal", "tyre", "brake", "lamp", "bell", "pump", "rack", "lock"]
KEYWORDS = [f"{kind} {part}" for kind in ("road", "touring", "gravel", "folding") for part in PARTS]


def day(ago):
    return LAST_DAY - timedelta(ago)


def searches(days=90, site=SITE, seed=0, keywords=KEYWORDS):
    """By day, query and device. `ago` counts days back from the last."""
    rng = np.random.default_rng(seed)
    rows = pl.DataFrame({"query": keywords, "position": rng.uniform(2, 16, len(keywords)).round(1)}).with_row_index()
    rows = rows.join(pl.DataFrame({"ago": range(days)}), how="cross")
    rows = rows.join(pl.DataFrame({"device": ["Desktop", "Mobile"]}), how="cross")
    rows = rows.with_columns(
        date=pl.lit(LAST_DAY) - pl.duration(days="ago"),
        page=f"https://{site}/" + pl.col("query").str.replace(" ", "/"),
        impressions=rng.poisson(150 / (1 + rows["index"].to_numpy())) + 1,
    )
    return clicked(rows, seed)


def clicked(rows, seed=0):
    rate = 0.3 / rows["position"].to_numpy()
    return rows.with_columns(clicks=np.random.default_rng(seed).binomial(rows["impressions"].to_numpy(), rate))


def summed(rows, *by):
    position = ((pl.col("position") * pl.col("impressions")).sum() / pl.col("impressions").sum()).round(2)
    sums = rows.group_by(*by).agg(pl.sum("clicks", "impressions"), position=position)
    return sums.sort("clicks", *sums.columns[: len(by)], descending=True)


def sheet(rows, by="query"):
    header = {"query": "Top queries", "page": "Top pages", "date": "Date"}[by]
    sums = summed(rows, by).rename({by: header}).with_columns(ctr=pl.lit("1%"))
    return sums.write_csv()


def export(rows, file, **filters):
    """The whole zip."""
    lines = "".join(f"{name.replace('_', ' ')},{value}\n" for name, value in ({"Search_type": "Web"} | filters).items())
    with zipfile.ZipFile(file, "w") as archive:
        for name, by in (("Queries", "query"), ("Pages", "page"), ("Chart", "date")):
            archive.writestr(f"{name}.csv", sheet(rows, by))
        archive.writestr("Filters.csv", f"Filter,Value\n{lines}")
    return file


def planned(folder, site=None, **settings):
    return qw.plan(qw.read(folder), site, qw.Settings(**settings))
