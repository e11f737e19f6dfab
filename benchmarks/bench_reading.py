"""Reading simulated million-row exports, beside Polars' bare reader for the same file."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import measuring
import numpy as np
import polars as pl

import queryworth as qw

REPEATS = 3
TARGET = 6


def phrases(rng: np.random.Generator, count: int, accented: float = 0.02) -> pl.Series:
    """Two to five made-up words each."""
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (20_000, 9))
    words = ["".join(word[: rng.integers(3, 10)]) + "é" * (rng.random() < accented) for word in letters]
    columns = pl.DataFrame({str(n): pl.Series(words).gather(rng.integers(0, len(words), count)) for n in range(5)})
    length = pl.Series(rng.integers(2, 6, count))
    kept = [pl.when(length > n).then(str(n)) for n in range(5)]
    return columns.select(pl.concat_str(kept, separator=" ", ignore_nulls=True)).to_series()


def with_repeats(rng: np.random.Generator, rows: int, share: float) -> pl.Series:
    distinct = phrases(rng, round(rows * (1 - share)))
    return pl.concat([distinct, distinct.sample(rows - distinct.len(), with_replacement=True, seed=0)]).shuffle(0)


def pages(rng: np.random.Generator, rows: int) -> pl.Series:
    addresses = "https://www.tea.example/" + phrases(rng, 20_000, accented=0).str.replace_all(" ", "-")
    return addresses.gather(rng.integers(0, addresses.len(), rows))


def search_console(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    impressions = rng.geometric(0.01, rows)
    clicks = rng.binomial(impressions, 0.03)
    return pl.DataFrame(
        {
            "Top queries": with_repeats(rng, rows, 0.01),
            "Clicks": clicks,
            "Impressions": impressions,
            "CTR": pl.Series(100 * clicks / impressions).round(2).cast(pl.String) + "%",
            "Position": rng.uniform(1, 80, rows).round(2),
        }
    )


def keyword_list(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "Keyword": with_repeats(rng, rows, 0.01),
            "Intent": rng.choice(["Informational", "Commercial, Transactional"], rows),
            "Volume": 10 * rng.geometric(0.01, rows),
            "Keyword Difficulty": rng.integers(0, 101, rows),
            "CPC (USD)": rng.exponential(1, rows).round(2),
            "Competitive Density": rng.random(rows).round(2),
            "SERP Features": pl.Series(["Sitelinks, Video", "AI overview, People also ask", None]).sample(
                rows, with_replacement=True, seed=0
            ),
        }
    )


def positions(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    """A third of the rows repeat a keyword, as in real exports."""
    rename = {"Volume": "Search Volume", "CPC (USD)": "CPC", "Competitive Density": "Competition"}
    rename |= {"SERP Features": "SERP Features by Keyword", "Intent": "Keyword Intents"}
    columns = {
        "Position": rng.integers(1, 101, rows),
        "Previous position": rng.integers(0, 101, rows),
        "URL": pages(rng, rows),
        "Traffic": rng.geometric(0.2, rows),
        "Traffic (%)": rng.random(rows).round(2),
        "Traffic Cost": rng.exponential(5, rows).round(2),
        "Number of Results": rng.integers(0, 10**9, rows),
        "Trends": pl.repeat("[54,67,67,36,54,54,67,44,44,44,44,54]", rows, eager=True),
        "Timestamp": rng.choice(["2026-03-01", "2026-03-14"], rows),
        "Position Type": rng.choice(["Organic", "AI overview"], rows, p=[0.94, 0.06]),
    }
    repeats = np.concatenate([np.arange(2 * rows // 3), rng.integers(0, 2 * rows // 3, rows - 2 * rows // 3)])
    return keyword_list(rng, rows)[rng.permutation(repeats)].rename(rename).with_columns(pl.DataFrame(columns))


def bulk_export(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    impressions = rng.geometric(0.2, rows)
    return pl.DataFrame(
        {
            "data_date": np.datetime64("2026-01-01") + rng.integers(0, 90, rows),
            "site_url": pl.repeat("sc-domain:tea.example", rows, eager=True),
            "url": pages(rng, rows),
            "query": with_repeats(rng, rows, 0.9),
            "is_anonymized_query": np.zeros(rows, bool),
            "country": rng.choice(["gbr", "usa", "irl"], rows),
            "search_type": pl.repeat("WEB", rows, eager=True),
            "device": rng.choice(["MOBILE", "DESKTOP"], rows),
            "impressions": impressions,
            "clicks": rng.binomial(impressions, 0.03),
            "sum_position": impressions * rng.integers(0, 50, rows),
        }
    )


def distinct_pages(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    """The worst case: every row has its own address, to be compared with all the others."""
    keywords = with_repeats(rng, rows, 0.01)
    addresses = "https://www.tea.example/" + keywords.str.replace_all(" ", "-") + "/"
    return pl.DataFrame({"keyword": keywords, "position": rng.integers(1, 101, rows), "url": addresses})


def search_terms(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    """As Google Ads writes them, with thousands marks."""
    impressions = rng.geometric(0.002, rows)
    clicks, cpc = rng.binomial(impressions, 0.05), rng.exponential(3, rows)
    return pl.DataFrame(
        {
            "Search term": with_repeats(rng, rows, 0.1),
            "Match type": rng.choice(["Broad match", "Exact match"], rows),
            "Campaign": rng.choice(["Shop", "Brand"], rows),
            "Clicks": [f"{count:,}" for count in clicks.tolist()],
            "Impr.": [f"{count:,}" for count in impressions.tolist()],
            "CTR": pl.Series(100 * clicks / impressions).round(2).cast(pl.String) + "%",
            "Currency code": pl.repeat("GBP", rows, eager=True),
            "Avg. CPC": cpc.round(2),
            "Cost": [f"{cost:,.2f}" for cost in (clicks * cpc).tolist()],
            "Conversions": rng.binomial(clicks, 0.05).astype(float),
        }
    )


def results_pages(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    """Twenty results to a keyword, on 5,000 sites. Each page ranks for about two keywords."""
    titles = phrases(rng, rows // 2)
    sites = phrases(rng, 5000, accented=0).str.replace_all(" ", "").gather(rng.integers(0, 5000, titles.len()))
    addresses = "https://www." + sites + ".example/" + titles.str.replace_all(" ", "-")
    page = rng.integers(0, titles.len(), rows)
    return pl.DataFrame(
        {
            "keyword": phrases(rng, rows // 20 + 1).gather(np.arange(rows) // 20),
            "position": np.arange(rows) % 20 + 1,
            "url": addresses.gather(page),
            "title": (titles.str.to_titlecase() + " | " + sites).gather(page),
        }
    )


def api_responses(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    """SerpApi's, one to a line. A quarter as many results, to stay within the limit on a JSON file."""
    results = results_pages(rng, rows // 4).with_columns(snippet=phrases(rng, rows // 4))
    return (
        results.group_by("keyword", maintain_order=True)
        .agg(organic_results=pl.struct("position", "title", "snippet", link="url"))
        .select("organic_results", search_parameters=pl.struct(q="keyword", gl=pl.lit("uk")))
    )


def compare(export: pl.DataFrame, path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Elapsed and CPU seconds: the best of several alternating runs of each."""
    is_nested = any(kind.is_nested() for kind in export.dtypes)
    (export.write_ndjson if is_nested else export.write_csv)(path)
    # By default Polars stops at the first "1,200" in a column that began with small numbers.
    as_text = {name: kind for name, kind in export.schema.items() if kind == pl.String}
    bare = partial(pl.read_ndjson, path) if is_nested else partial(pl.read_csv, path, schema_overrides=as_text)
    readers = bare, partial(qw.read, path)
    best = np.min([[measuring.timed(read)[:2] for read in readers] for _ in range(REPEATS)], axis=0)
    return best[0], best[1]


EXPORTS = {
    make.__name__: make
    for make in (
        search_console,
        keyword_list,
        positions,
        bulk_export,
        search_terms,
        results_pages,
        distinct_pages,
        api_responses,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", nargs="*", help=f"any of: {', '.join(EXPORTS)}")
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    print(f"{options.rows:,} rows; target: within {TARGET}x of polars.read_csv (read_ndjson for the responses)")
    print(f"{'export':16} {'MB':>4} {'Polars':>9} {'qw.read':>8} {'ratio':>6} {'in CPU time':>12}")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.exports or EXPORTS:
            path = Path(folder, "export")
            bare, ours = compare(EXPORTS[name](np.random.default_rng(0), options.rows), path)
            wall, cpu = ours / bare
            size = path.stat().st_size / 1e6
            print(f"{name:16} {size:4.0f} {bare[0]:8.3f}s {ours[0]:7.3f}s {wall:5.1f}x {cpu:11.1f}x")


if __name__ == "__main__":
    main()
