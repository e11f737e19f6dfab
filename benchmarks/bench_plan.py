"""The whole `queryworth plan` command on simulated sites, as ratios in one run. Usage: bench_plan.py [KEYWORDS]"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from queryworth.demo.site import write_site


def cost(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak GB of one Python process."""
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return used.ru_utime + used.ru_stime, used.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)


def plan(folder: Path, *arguments: object) -> tuple[float, float]:
    return cost("-m", "queryworth", "plan", *arguments, "--out", folder / "plan")


def lone_export(folder: Path) -> None:
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("aeiourstlnmkdb"), (400, 6))]
    position, shown = np.exp(rng.uniform(0, 4, 1000)).round(2), rng.lognormal(6, 1.5, 1000).astype(int) + 1
    queries = [" ".join(rng.choice(words, 3)) for _ in range(1000)]
    export = {"Top queries": queries, "Clicks": rng.binomial(shown, 0.2 / position), "Impressions": shown}
    pl.DataFrame(export | {"Position": position}).write_csv(file := folder / "Queries.csv")
    imports = min(cost("-c", "import polars, sklearn, altair")[0] for _ in range(3))
    whole = min(plan(folder, file)[0] for _ in range(3))
    print(f"1,000-row export: {whole:.1f} s, {whole / imports:.2f}x importing polars, scikit-learn and altair")


def growth(folder: Path, large: int) -> None:
    seconds = []
    for keywords in (large // 10, large):
        site = write_site(folder / str(keywords), keywords=keywords)
        took, memory = plan(folder, *site.files, "--site", site.domain)
        seconds.append(took)
        print(f"{keywords:,} keywords with {30 * keywords:,} results: {took:.1f} s, {memory:.2f} GB")
    print(f"Ten times the input takes {seconds[1] / seconds[0]:.1f}x the time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lone_export(Path(scratch))
        growth(Path(scratch), int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
