"""Reading simulated million-row exports, beside a bare `polars.read_csv` of the same file."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

import queryworth as qw

ROWS = 1_000_000
REPEATS = 5
TARGET = 6


def phrases(rng: np.random.Generator, count: int, accented: float = 0.02) -> pl.Series:
    """Two to five made-up words each."""
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (20_000, 9))
    words = ["".join(word[: rng.integers(3, 10)]) + "é" * (rng.random() < accented) for word in letters]
    columns = pl.DataFrame({str(n): pl.Series(words).gather(rng.integers(0, len(words), count)) for n in range(5)})
    length = pl.Series(rng.integers(2, 6, count))
    kept = [pl.when(length > n).then(str(n)) for n in range(5)]
    return columns.select(pl.concat_str(kept, separator=" ", ignore_nulls=True)).to_series()


def with_repeats(rng: np.random.Generator, share: float) -> pl.Series:
    distinct = phrases(rng, round(ROWS * (1 - share)))
    return pl.concat([distinct, distinct.sample(ROWS - distinct.len(), with_replacement=True, seed=0)]).shuffle(0)


def pages(rng: np.random.Generator) -> pl.Series:
    addresses = "https://www.tea.example/" + phrases(rng, 20_000, accented=0).str.replace_all(" ", "-")
    return addresses.gather(rng.integers(0, addresses.len(), ROWS))


def search_console(rng: np.random.Generator) -> pl.DataFrame:
    impressions = rng.geometric(0.01, ROWS)
    clicks = rng.binomial(impressions, 0.03)
    return pl.DataFrame(
        {
            "Top queries": with_repeats(rng, 0.01),
            "Clicks": clicks,
            "Impressions": impressions,
            "CTR": pl.Series(100 * clicks / impressions).round(2).cast(pl.String) + "%",
            "Position": rng.uniform(1, 80, ROWS).round(2),
        }
    )


def keyword_list(rng: np.random.Generator) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "Keyword": with_repeats(rng, 0.01),
            "Intent": rng.choice(["Informational", "Commercial, Transactional"], ROWS),
            "Volume": 10 * rng.geometric(0.01, ROWS),
            "Keyword Difficulty": rng.integers(0, 101, ROWS),
            "CPC (USD)": rng.exponential(1, ROWS).round(2),
            "Competitive Density": rng.random(ROWS).round(2),
            "SERP Features": pl.Series(["Sitelinks, Video", "AI overview, People also ask", None]).sample(
                ROWS, with_replacement=True, seed=0
            ),
        }
    )


def positions(rng: np.random.Generator) -> pl.DataFrame:
    """A third of the rows repeat a keyword, as in real exports."""
    rename = {"Volume": "Search Volume", "CPC (USD)": "CPC", "Competitive Density": "Competition"}
    rename |= {"SERP Features": "SERP Features by Keyword", "Intent": "Keyword Intents"}
    columns = {
        "Position": rng.integers(1, 101, ROWS),
        "Previous position": rng.integers(0, 101, ROWS),
        "URL": pages(rng),
        "Traffic": rng.geometric(0.2, ROWS),
        "Traffic (%)": rng.random(ROWS).round(2),
        "Traffic Cost": rng.exponential(5, ROWS).round(2),
        "Number of Results": rng.integers(0, 10**9, ROWS),
        "Trends": pl.repeat("[54,67,67,36,54,54,67,44,44,44,44,54]", ROWS, eager=True),
        "Timestamp": rng.choice(["2026-03-01", "2026-03-14"], ROWS),
        "Position Type": rng.choice(["Organic", "AI overview"], ROWS, p=[0.94, 0.06]),
    }
    repeats = np.concatenate([np.arange(2 * ROWS // 3), rng.integers(0, 2 * ROWS // 3, ROWS - 2 * ROWS // 3)])
    return keyword_list(rng)[rng.permutation(repeats)].rename(rename).with_columns(pl.DataFrame(columns))


def bulk_export(rng: np.random.Generator) -> pl.DataFrame:
    impressions = rng.geometric(0.2, ROWS)
    return pl.DataFrame(
        {
            "data_date": np.datetime64("2026-01-01") + rng.integers(0, 90, ROWS),
            "site_url": pl.repeat("sc-domain:tea.example", ROWS, eager=True),
            "url": pages(rng),
            "query": with_repeats(rng, 0.9),
            "is_anonymized_query": np.zeros(ROWS, bool),
            "country": rng.choice(["gbr", "usa", "irl"], ROWS),
            "search_type": pl.repeat("WEB", ROWS, eager=True),
            "device": rng.choice(["MOBILE", "DESKTOP"], ROWS),
            "impressions": impressions,
            "clicks": rng.binomial(impressions, 0.03),
            "sum_position": impressions * rng.integers(0, 50, ROWS),
        }
    )


def distinct_pages(rng: np.random.Generator) -> pl.DataFrame:
    """The worst case: every row has its own address, to be compared with all the others."""
    keywords = with_repeats(rng, 0.01)
    addresses = "https://www.tea.example/" + keywords.str.replace_all(" ", "-") + "/"
    return pl.DataFrame({"keyword": keywords, "position": rng.integers(1, 101, ROWS), "url": addresses})


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """Wall and CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def compare(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The best of several alternating runs of each."""
    runs = [(seconds(lambda: pl.read_csv(path)), seconds(lambda: qw.read(path))) for _ in range(REPEATS)]
    bare, ours = np.min(runs, axis=0)
    return bare, ours


EXPORTS = {make.__name__: make for make in (search_console, keyword_list, positions, bulk_export, distinct_pages)}

if __name__ == "__main__":
    print(f"{ROWS:,} rows; target: within {TARGET}x of polars.read_csv")
    print(f"{'export':16} {'MB':>4} {'read_csv':>9} {'qw.read':>8} {'ratio':>6} {'in CPU time':>12}")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or EXPORTS:
            path = Path(folder, "export.csv")
            EXPORTS[name](np.random.default_rng(0)).write_csv(path)
            bare, ours = compare(path)
            wall, cpu = ours / bare
            size = path.stat().st_size / 1e6
            print(f"{name:16} {size:4.0f} {bare[0]:8.3f}s {ours[0]:7.3f}s {wall:5.1f}x {cpu:11.1f}x")
