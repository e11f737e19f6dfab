"""A market's jobs through the library, the command and the web page, at a usual size and at ten times that.

Usage: bench_interfaces.py [KEYWORDS]. The market is simulated, and so is the log, with 160 searches to a keyword of it.
"""

import sys
import tempfile
from pathlib import Path

import interfaces
import markets
from interfaces import BACKTEST, FILES, PLAN, REVIEW, SEGMENTS, STUDY, TITLES

from queryworth.demo.log import simulate_log


def main(usual=1_000):
    sizes = int(usual), 10 * int(usual)
    with tempfile.TemporaryDirectory() as scratch:
        folders = [markets.write(Path(scratch, str(size)), size) for size in sizes]
        for folder, size in zip(folders, sizes, strict=True):
            simulate_log(160 * size, seed=1).searches.write_csv(folder / "log.csv")
        # The sampler is compiled once for an installation, not once for a run.
        interfaces.library(SEGMENTS, folders[0])
        print(f"{'':19}", *(f"{size:>19,} keywords" for size in sizes), " growth")
        for job in (FILES, PLAN, TITLES, BACKTEST, REVIEW, STUDY, SEGMENTS):
            for way, run in interfaces.WAYS.items():
                small, large = (run(job, folder) for folder in folders)
                costs = (
                    f"{cost.seconds:7.1f} s {cost.cpu_seconds:5.1f} CPU {cost.gigabytes:5.2f} GB"
                    for cost in (small, large)
                )
                print(f"{job.tab:9} {way:9}", *costs, f"{large.seconds / small.seconds:6.1f}x", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
