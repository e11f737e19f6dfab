"""Held-out accuracy of the click curve: python benchmarks/accuracy_clicks.py TRAFFIC.csv

The file has site, keyword, clicks, impressions and position. Each site's keywords are split into three random folds.
"""

import sys

import numpy as np
import polars as pl
from scipy.special import xlogy

from queryworth import Data, fit_click_curve
from queryworth.clicks.generic import generic_rate


def deviance(rows: pl.DataFrame, rate: np.ndarray) -> float:
    clicks, shown, rate = rows["actual"].to_numpy(), rows["impressions"].to_numpy(), np.clip(rate, 1e-4, 0.999)
    missed = shown - clicks
    return 2 * (xlogy(clicks, clicks / (shown * rate)) + xlogy(missed, missed / (shown * (1 - rate)))).sum()


def held_out(site: pl.DataFrame, method: str) -> pl.DataFrame:
    folds = np.random.default_rng(0).integers(3, size=site.height)
    tests = site.rename({"clicks": "actual"})
    forecasts = pl.concat(
        fit_click_curve(Data(traffic=site.filter(folds != fold)), method).predict(tests.filter(folds == fold))
        for fold in range(3)
    )
    return forecasts.filter(pl.col("position") <= 30)


if __name__ == "__main__":
    sites = pl.read_csv(sys.argv[1], schema_overrides={"keyword": pl.String}).partition_by("site")
    for method in ("auto", "paper"):
        forecasts = [held_out(site, method) for site in sites]
        ratios = [
            deviance(rows, rows["click_rate"].to_numpy()) / deviance(rows, generic_rate(rows["position"].to_numpy()))
            for rows in forecasts
        ]
        busy = pl.concat(forecasts).filter(pl.col("clicks") >= 10)
        covered = busy.select(pl.col("actual").is_between("clicks_low", "clicks_high").mean()).item()
        print(f"{method}: deviance over the generic curve's {np.exp(np.log(ratios).mean()):.2f}", np.round(ratios, 2))
        print(f"  80% ranges cover {covered:.0%} of {busy.height:,} keywords with 10 or more forecast clicks")
