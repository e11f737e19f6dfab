"""Counting a simulated log from Parquet, beside a bare DuckDB GROUP BY; and on local Spark, where it is installed.

    bench_counting.py [SEARCHES [duckdb | spark]]

The default is 100 million searches, which take 2.5 GB of temporary disk, and more for one search per user.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import duckdb
import polars as pl

from queryworth import count_searches

SEARCHES, MOST_ON_SPARK = 100_000_000, 10_000_000
# Which column of the file is the keyword, which is the search's id, and the options. The others are not read.
CASES = {
    "120 keywords": ("few", None, {}),
    "120 keywords, serial ids": ("few", "serial", {}),
    "120 keywords, random ids": ("few", "scattered", {}),
    "100,000 keywords": ("many", None, {}),
    "100,000 keywords, serial ids": ("many", "serial", {}),
    "100,000 keywords, random ids": ("many", "scattered", {}),
    "the paper's preparation": ("many", None, {"one_per": "user", "sample_keywords": 120, "fraction": 0.2}),
    "one search per user": ("many", None, {"one_per": "user"}),
}


def simulate(searches, log):
    """Keywords by Zipf's law, geometric clicks, five searches a user, over 90 days."""

    def uniform(stream):
        return f"((hash(8 * n + {stream}) >> 11) + 1) / 2 ** 53"

    duckdb.sql(f"""
        SET enable_progress_bar = false;
        COPY (
            SELECT n AS serial, hash(n) AS scattered, CAST({uniform(1)} * {searches} / 5 AS BIGINT) AS "user",
                'théière en fonte ' || CAST(120 ** ({uniform(2)}) AS INT) AS few,
                'théière en fonte ' || CAST(100000 ** ({uniform(2)}) AS INT) AS many,
                CAST(floor(-ln({uniform(3)})) AS INT) AS organic_clicks,
                CAST({uniform(4)} < 0.05 AS INT) AS sponsored_clicks,
                CAST(floor(4 * {uniform(5)}) AS INT) AS sponsored_shown,
                TIMESTAMP '2026-01-01' + to_seconds(n * 90 * 86400 // {searches}) AS time
            FROM range({searches}) AS searches(n)
        ) TO '{log}'
    """)


def bare(keyword, log):
    cell = f"{keyword}, organic_clicks, sponsored_clicks, sponsored_shown, isodow(time) >= 6"
    duckdb.sql("SET enable_progress_bar = false")
    return pl.DataFrame(duckdb.sql(f"SELECT {cell}, count(*) FROM '{log}' GROUP BY ALL")).height


def ours(case, log):
    keyword, search_id, options = CASES[case]
    columns = {keyword: "keyword"} | ({search_id: "search_id"} if search_id else {})
    return count_searches(log, columns=columns, **options).cells.height


def timed(work, clock=time.process_time):
    cpu, wall = clock(), time.perf_counter()
    cells = work()
    return {"cpu": clock() - cpu, "wall": time.perf_counter() - wall, "cells": cells}


def apart(*arguments):
    """In a new process, so that the peak memory is that of this work alone."""
    return json.loads(subprocess.check_output([sys.executable, __file__, "--step", *map(str, arguments)]))


def on_duckdb(log):
    baselines = {keyword: apart("bare", keyword, log) for keyword in ("few", "many")}

    def show(name, found, keyword):
        cpu, wall = (found[clock] / baselines[keyword][clock] for clock in ("cpu", "wall"))
        print(
            f"  {name:30} {found['cpu']:6.1f} CPU s, {cpu:5.2f}x; {found['wall']:6.1f} s, {wall:5.2f}x; "
            f"{found['megabytes']:5.0f} MB; {found['cells']:9,} cells",
            flush=True,
        )

    for keyword, baseline in baselines.items():
        show(f"bare GROUP BY, {keyword} keywords", baseline, keyword)
    for case, (keyword, _, _) in CASES.items():
        show(case, apart("ours", case, log), keyword)


def on_spark(log, searches):
    from queryworth.segments.log.spark_session import spark_session

    with spark_session("local[2]") as session:
        java = session.sparkContext._jvm.ProcessHandle.current()

        def clock():
            return time.process_time() + java.info().totalCpuDuration().get().toMillis() / 1000

        frame = session.read.parquet(str(log))
        ours("120 keywords", frame)  # Java compiles as it goes.
        for case in (case for case in CASES if "random" not in case):
            found = timed(partial(ours, case, frame), clock)
            rate = searches / found["cpu"] / 1e6
            print(f"  {case:30} {found['cpu']:6.1f} CPU s, {rate:.2f} million searches a CPU second", flush=True)


def step(name, subject, log):
    found = timed(partial({"simulate": simulate, "bare": bare, "ours": ours}[name], subject, log))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps(found | {"megabytes": peak / (2**20 if sys.platform == "darwin" else 2**10)}))


def main(searches=SEARCHES, engine=None):
    searches = int(searches)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.parquet")
        if engine != "spark":
            apart("simulate", searches, log)
            print(f"DuckDB, {searches:,} searches, {log.stat().st_size / 2**20:,.0f} MB of Parquet", flush=True)
            on_duckdb(log)
        if engine == "spark" or (engine is None and find_spec("pyspark")):
            searches = searches if engine else min(searches, MOST_ON_SPARK)
            apart("simulate", searches, log)
            print(f"Spark, local[2], {searches:,} searches")
            on_spark(log, searches)


if __name__ == "__main__":
    step(*sys.argv[2:]) if sys.argv[1:2] == ["--step"] else main(*sys.argv[1:])
