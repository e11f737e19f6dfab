"""Counting a simulated log from Parquet, beside a bare DuckDB GROUP BY of the same values. Imports are not timed.

    bench_counting.py [SEARCHES [spark]]

The default is 100 million searches, which take 2.5 GB of temporary disk, and more for one search per user.
With `spark`, they are counted on local Spark instead, which needs the extra of that name.
"""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import duckdb
import measuring
import polars as pl

from queryworth import count_searches

SEARCHES, MOST_RATIO, MOST_GIGABYTES = 100_000_000, 1.5, 2
# The file's two columns of keywords, and how many runs the best is taken of: a short run is more at chance's mercy.
KEYWORDS = {"few": ("120 keywords", 3), "many": ("100,000 keywords", 1)}
# Which column of the file is the search's id, if any, and the options. The other columns are not read.
CASES = {
    "no ids": (None, {}),
    "serial ids": ("serial", {}),
    "random ids": ("scattered", {}),
    "one search per user": (None, {"one_per": "user"}),
}
BARE = "bare GROUP BY"
RUNS = [(keyword, case) for keyword in KEYWORDS for case in CASES if (keyword, case) != ("few", "one search per user")]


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


def ours(keyword, case, log):
    search_id, options = CASES[case]
    columns = {keyword: "keyword"} | ({search_id: "search_id"} if search_id else {})
    return count_searches(log, columns=columns, **options).cells.height


def step(keyword, case, log):
    work = partial(bare, keyword, log) if case == BARE else partial(ours, keyword, case, log)
    runs = [measuring.timed(work) for _ in range(KEYWORDS[keyword][1])]
    print(json.dumps(dict(zip(("wall", "cpu", "cells"), map(min, zip(*runs, strict=True)), strict=True))))


def apart(keyword, case, log):
    """In a new process, so that the peak memory is that of this work alone."""
    cost = measuring.python(__file__, "--step", keyword, case, log)
    return json.loads(cost.output) | {"gigabytes": cost.gigabytes}


def on_duckdb(log):
    print(f"Targets: {MOST_RATIO}x the bare query's time, but for one search per user; and under {MOST_GIGABYTES} GB")
    for keyword, (title, _) in KEYWORDS.items():
        baseline = apart(keyword, BARE, log)
        print(f"{title}, in {baseline['cells']:,} cells")
        for case in (BARE, *(case for of, case in RUNS if of == keyword)):
            found = baseline if case == BARE else apart(keyword, case, log)
            cpu, wall = (found[clock] / baseline[clock] for clock in ("cpu", "wall"))
            is_slow = wall > MOST_RATIO and case != "one search per user"
            verdict = "" if case == BARE else "MISSED" if is_slow or found["gigabytes"] >= MOST_GIGABYTES else "met"
            times = f"{found['wall']:6.1f} s, {wall:5.2f}x; {found['cpu']:6.1f} CPU s, {cpu:5.2f}x"
            print(f"  {case:20} {times}; {found['gigabytes']:.2f} GB  {verdict}", flush=True)


def on_spark(log, searches):
    from queryworth.segments.log.spark_session import spark_session

    with spark_session("local[2]") as session:
        java = session.sparkContext._jvm.ProcessHandle.current()

        def clock():
            return time.process_time() + java.info().totalCpuDuration().get().toMillis() / 1000

        frame = session.read.parquet(str(log))
        ours(*RUNS[0], frame)  # Java compiles as it goes.
        # Spark treats all ids alike.
        for keyword, case in (run for run in RUNS if run[1] != "random ids"):
            _, cpu, _ = measuring.timed(partial(ours, keyword, case, frame), clock)
            name = f"{KEYWORDS[keyword][0]}, {case}"
            print(f"  {name:38} {cpu:6.1f} CPU s, {searches / cpu / 1e6:.2f} million a CPU second", flush=True)


def main(searches=SEARCHES, engine="duckdb"):
    searches = int(searches)
    with tempfile.TemporaryDirectory() as folder:
        simulate(searches, log := Path(folder, "log.parquet"))
        print(f"{searches:,} searches, {log.stat().st_size / 1e6:,.0f} MB of Parquet", flush=True)
        on_spark(log, searches) if engine == "spark" else on_duckdb(log)


if __name__ == "__main__":
    step(*sys.argv[2:]) if sys.argv[1:2] == ["--step"] else main(*sys.argv[1:])
