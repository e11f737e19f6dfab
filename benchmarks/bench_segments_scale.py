"""Time and memory of the whole `segments` command on a large simulated log, from a CSV file until it has converged.

    bench_segments_scale.py [tail]

The log is of the paper's size. With `tail` it has 100,000 keywords instead, most of them seen once or twice.
"""

import sys
import tempfile
from pathlib import Path

import measuring
import polars as pl

import queryworth as qw
from queryworth.demo.log import PAPER_KEYWORDS, PAPER_SEARCHES, simulate_log

# Searches, keywords, and the paper's segments that are simulated and fitted.
CASES = {"paper": (PAPER_SEARCHES, PAPER_KEYWORDS, (1, 2, 3, 4)), "tail": (400_000, 100_000, (1, 3))}
# Enough to compile the sampler, if this is its first use.
BRIEF = qw.Sampling(chains=2, warmup=50, max_sweeps=50)


def main(case="paper"):
    searches, keywords, segments = CASES[case]
    qw.fit_segments(qw.count_searches(simulate_log(1_000, 10).searches), len(segments), sampling=BRIEF)
    log = simulate_log(searches, keywords, segments=segments)
    with tempfile.TemporaryDirectory() as scratch:
        log.searches.write_csv(Path(scratch, "log.csv"))
        log.keywords.write_csv(Path(scratch, "table.csv"))
        options = ["--keywords", "table.csv", "--segments", len(segments), "--out", "out"]
        cost = measuring.python("-m", "queryworth", "segments", "log.csv", *options, cwd=scratch)
        fit = qw.load(Path(scratch, "out"))
    both = log.keyword_truth.join(fit.keywords, on="keyword", suffix="_fitted")
    rates, shares = (
        both.select(pl.col(name).is_between(f"{name}_low", f"{name}_high").mean()).item()
        for name in ("clicks_per_search", "sponsored_share")
    )
    print(f"{searches:,} searches of {keywords:,} keywords, {(both['searches'] <= 2).mean():.0%} seen once or twice")
    print(f"  {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} CPU s, {cost.gigabytes:.2f} GB. {fit.checks[0].finding}")
    print(f"  80% ranges hold {rates:.0%} of true click rates and {shares:.0%} of sponsored shares")


if __name__ == "__main__":
    main(*sys.argv[1:])
