"""Time and memory of the whole command on large simulated logs, and of counting beside Polars."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import queryworth as qw
from queryworth.demo.log import simulate_log

# Searches, keywords, and the paper's segments that are simulated and fitted.
CASES = {"the paper's size": (1_631_336, 120, (1, 2, 3, 4)), "a long tail": (400_000, 100_000, (1, 3))}


def measured(*arguments):
    """The CPU seconds and peak megabytes of a new Python process."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def simulate(name, folder):
    searches, keywords, segments = CASES[name]
    log = simulate_log(searches, keywords, segments=segments)
    log.searches.write_csv(folder / "log.csv")
    log.keywords.write_csv(folder / "table.csv")
    log.keyword_truth.write_parquet(folder / "truth.parquet")


def whole_command(name, folder):
    options = ["--keywords", folder / "table.csv", "--segments", len(CASES[name][2]), "--out", folder / "out"]
    seconds, megabytes = measured("-m", "queryworth", "segments", folder / "log.csv", *options)
    fit = qw.load(folder / "out")
    both = pl.read_parquet(folder / "truth.parquet").join(fit.keywords, on="keyword", suffix="_fitted")
    inside = [
        pl.col(each).is_between(f"{each}_low", f"{each}_high") for each in ("clicks_per_search", "sponsored_share")
    ]
    print(f"{name}: {both.height:,} keywords, {(both['searches'] <= 2).mean():.0%} seen once or twice")
    print(f"  {seconds:.0f} CPU s, {megabytes:.0f} MB. {fit.checks[0].finding}")
    print(
        "  80% ranges hold {:.0%} of true click rates and {:.0%} of sponsored shares".format(
            *both.select(inside).mean().row(0)
        )
    )


def counting(log):
    began = time.process_time()
    qw.count_searches(log)
    ours, began = time.process_time() - began, time.process_time()
    rows = pl.read_csv(log, try_parse_dates=True).unique()
    rows.group_by(
        "keyword", "organic_clicks", "sponsored_clicks", "sponsored_shown", pl.col("time").dt.weekday() > 5
    ).len()
    print(f"  counting: {ours:.1f} CPU s; Polars, unchecked and in memory: {time.process_time() - began:.1f}")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folders = {name: Path(scratch, str(number)) for number, name in enumerate(CASES)}
        for name, folder in folders.items():
            folder.mkdir()
            # Apart, because a process is charged the memory of the one that started it.
            measured(__file__, name, folder)
            whole_command(name, folder)
        counting(next(iter(folders.values())) / "log.csv")


if __name__ == "__main__":
    simulate(sys.argv[1], Path(sys.argv[2])) if sys.argv[1:] else main()
