"""Simulated Search Console rows by query, page and day, summed as they stream.

plan: the whole command on 4 million rows of CSV, beside the same traffic already summed.
bulk: reading BigQuery's export in shards, beside DuckDB's bare GROUP BY of the same files.
agreement: how far the plan from sums is from that of the same rows read whole.
"""

import argparse
import gzip
import shutil
import tempfile
from itertools import islice
from pathlib import Path

import measuring
import polars as pl
from daily_rows import as_api_rows, days_of

import queryworth as qw
from queryworth.data.history import traffic_by_period

DAYS, DAYS_IN_A_SHARD = 480, 5
# Queries, and searches a day, that give about 10 million rows of the bulk export, or 4 million of the API's.
SMALL = 30_000, 32_000
LARGE = 100_000, 520_000
# As in the benchmarks of counting, imports are not timed.
TIMED = """
import sys, time, duckdb, queryworth as qw
qw.read
began = time.perf_counter(), time.process_time()
{}
print(time.perf_counter() - began[0], time.process_time() - began[1])
"""
BARE = """
duckdb.sql("SET enable_progress_bar = false")
duckdb.sql(f'''CREATE TABLE sums AS SELECT query, url{}, sum(clicks), sum(impressions), sum(sum_position)
    FROM read_{}('{{sys.argv[1]}}/*') GROUP BY ALL''')
"""


def plans(folder: Path) -> None:
    bulk = pl.concat(days_of(*SMALL))
    daily, day = as_api_rows(bulk, "date"), pl.col("data_date")
    inputs = {
        "by day": daily,
        "summed by month": as_api_rows(bulk.with_columns(day.dt.month_start()), "date"),
        "summed whole": as_api_rows(bulk).with_columns(start=daily["date"].min(), end=daily["date"].max()),
    }
    costs = {}
    for name, rows in inputs.items():
        rows.write_csv(path := folder / f"{name}.csv")
        runs = (measuring.python("-m", "queryworth", "plan", path, "--out", folder / name) for _ in range(2))
        cost = costs[name] = min(runs, key=lambda run: run.seconds)
        ratios = costs["by day"].seconds / cost.seconds, costs["by day"].cpu_seconds / cost.cpu_seconds
        print(
            f"{name:16} {rows.height:>10,} rows {cost.seconds:6.1f} s {cost.cpu_seconds:6.1f} CPU s "
            f"{cost.gigabytes:.2f} GB; by day takes {ratios[0]:.2f} times that, and {ratios[1]:.2f} in CPU time"
        )


def write_shards(folder: Path, kind: str, scale: float) -> int:
    days, rows = days_of(round(LARGE[0] * scale), round(LARGE[1] * scale), DAYS), 0
    for number in range(DAYS // DAYS_IN_A_SHARD):
        shard, path = pl.concat(islice(days, DAYS_IN_A_SHARD)), folder / f"{number:012}.{kind}"
        rows += shard.height
        if kind == "parquet":
            shard.write_parquet(path, compression="snappy")
        else:
            text = shard.write_csv().encode()
            path.write_bytes(gzip.compress(text, 1) if kind == "csv.gz" else text)
    return rows


def bulk(folder: Path, kinds: list[str], scale: float) -> None:
    for kind in kinds:
        (shards := folder / "shards").mkdir()
        rows, reader = write_shards(shards, kind, scale), kind.removesuffix(".gz")
        print(f"{rows:,} rows, {sum(path.stat().st_size for path in shards.iterdir()) / 1e9:.1f} GB of {kind}")
        jobs = {
            "qw.read": "data = qw.read(sys.argv[1]); print(data.traffic.height, data.page_traffic.height)",
            "bare, by query, page and month": BARE.format(", date_trunc('month', data_date)", reader),
            "bare, by query and page": BARE.format("", reader),
        }
        ours = None
        for name, job in jobs.items():
            cost = measuring.python("-c", TIMED.format(job), shards)
            *sizes, seconds, cpu = map(float, cost.output.split())
            ours = ours or (seconds, cpu)
            beside = f"qw.read takes {ours[0] / seconds:.2f} times that, and {ours[1] / cpu:.2f} in CPU time"
            kept = f"{sizes[0]:,.0f} rows by query, {sizes[1]:,.0f} by page" if sizes else beside
            print(f"  {name:32} {seconds:6.1f} s {cpu:6.1f} CPU s {cost.gigabytes:.2f} GB; {kept}", flush=True)
        shutil.rmtree(shards)


def agreement(folder: Path) -> None:
    rows = pl.concat(days_of(*SMALL))
    for name, table in (("API", as_api_rows(rows, "date")), ("bulk export", rows)):
        table.write_parquet(path := folder / "rows.parquet")
        readings = [qw.read(path, whole=whole) for whole in (False, True)]
        ours, theirs = (traffic_by_period(data).latest.keywords for data in readings)
        both = ours.join(theirs, on="keyword", how="full", maintain_order="right")
        differing = both["clicks"].ne_missing(both["clicks_right"]).sum()
        print(f"{name}, {table.height:,} rows; queries whose clicks differ: {differing}")
        for figure in ("impressions", "position"):
            error = (both[figure] / both[f"{figure}_right"] - 1).abs().head(1000)
            print(f"  {figure} of the 1,000 most clicked: mean error {error.mean():.2%}, largest {error.max():.1%}")
        plan, whole_plan = (qw.plan(data).pages for data in readings)
        gains = [pages["gain"].sum() for pages in (plan, whole_plan)]
        shared = len(set(plan["url"].head(50)) & set(whole_plan["url"].head(50)))
        print(
            f"  the plan's gain is off by {gains[0] / gains[1] - 1:+.2%}; {shared} of its first 50 pages are the same"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["plan", "bulk", "agreement"])
    parser.add_argument("--kinds", nargs="+", default=["parquet", "csv", "csv.gz"])
    parser.add_argument("--scale", type=float, default=1, help="of the bulk export's 100 million rows")
    options = parser.parse_args()
    parts = {"plan": plans, "bulk": lambda folder: bulk(folder, options.kinds, options.scale), "agreement": agreement}
    for part in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[part](Path(folder))


if __name__ == "__main__":
    main()
