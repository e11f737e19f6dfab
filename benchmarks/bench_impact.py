"""`impact` beside CausalImpact, on the same simulated daily pages.

The peer needs old libraries. Install it apart, and name that folder in CAUSALIMPACT:

    uv pip install --target peer pycausalimpact "pandas<2.1" "numpy<2" "statsmodels<0.15"
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measuring import timed

import queryworth as qw

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from evaluation.daily_pages import CHANGED, FIRST, guides, simulate

TRIALS = 10
# It is given its series ready made, and is timed after a first fit.
PEER = """
import sys, time, warnings
import numpy as np, pandas as pd
from causalimpact import CausalImpact
warnings.simplefilter("ignore")
trials, first = np.load(sys.argv[1]), int(sys.argv[2])
fit = lambda series: CausalImpact(pd.DataFrame(series), [0, first - 1], [first, len(series) - 1], alpha=0.1)
fit(trials[0])
began = time.process_time()
for series in trials:
    fit(series)
print((time.process_time() - began) / len(trials))
"""


def ours(sites: list[pl.DataFrame]) -> float:
    def measure(rows: pl.DataFrame) -> qw.Impact:
        return qw.impact(qw.Data(page_traffic=rows), {"folder": ["/guides"], "date": [CHANGED]})

    measure(sites[0])
    return timed(lambda: [measure(rows) for rows in sites])[1] / len(sites)


def peer(sites: list[pl.DataFrame], folder: str) -> float:
    """The changed pages' sum, with the other pages' sum as its control."""
    changed, clicks = pl.col("url").str.contains("/guides/"), pl.col("clicks").cast(pl.Float64)
    sums = {"y": clicks.filter(changed).sum(), "x": clicks.filter(~changed).sum()}
    series = [rows.group_by("start").agg(**sums).sort("start")["y", "x"].to_numpy() for rows in sites]
    with tempfile.TemporaryDirectory() as scratch:
        np.save(file := Path(scratch, "series.npy"), series)
        command = [sys.executable, "-c", PEER, str(file), str((CHANGED - FIRST).days)]
        return float(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": folder}).split()[-1])


if __name__ == "__main__":
    sites = [simulate(seed, lifts=guides(1.4)) for seed in range(TRIALS)]
    print(f"80 pages by 112 days: {(seconds := ours(sites)):.3f} CPU seconds a trial")
    if folder := os.environ.get("CAUSALIMPACT"):
        print(f"CausalImpact: {(theirs := peer(sites, folder)):.3f}, so impact is {theirs / seconds:.0f} times as fast")
    print(f"5,000 pages by 480 days: {ours([simulate(pages=5000, days=480)]):.2f} CPU seconds")
