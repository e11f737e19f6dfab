"""`fit_study` on simulated sites of growing size, in CPU seconds.

Usage: python benchmarks/bench_study.py [KEYWORDS ...]
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import sys
import tempfile
import time
from pathlib import Path

import queryworth as qw
from queryworth.demo.site import write_site


def timed(work, *arguments, **options):
    began = time.process_time()
    return work(*arguments, **options), time.process_time() - began


print(f"{'keywords':>9} {'results':>10} {'simulate':>9} {'read':>7} {'study':>7} {'study / read':>13}")
for keywords in map(int, sys.argv[1:] or (500, 10_000, 100_000)):
    with tempfile.TemporaryDirectory() as folder:
        site, simulating = timed(write_site, Path(folder), keywords=keywords)
        data, reading = timed(qw.read, *site.files)
    _, fitting = timed(qw.fit_study, data)
    seconds = f"{simulating:9.2f} {reading:7.2f} {fitting:7.2f}"
    print(f"{keywords:9,} {data.results.height:10,} {seconds} {fitting / reading:13.1f}")
