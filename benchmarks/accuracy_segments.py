"""How often intervals hold the truth, over many logs simulated from the paper's Tables 5 and 6.

The chains are short, to afford many logs. That blurs the intervals' ends, and so lowers coverage a little.
"""

import polars as pl

import queryworth as qw
from queryworth.demo.log import simulate_log

LOGS, SEARCHES = 20, 100_000
SAMPLING = qw.Sampling(chains=2, warmup=300, max_sweeps=1000)


def coverage(seed):
    log = simulate_log(SEARCHES, seed=seed)
    fit = qw.fit_segments(qw.count_searches(log.searches, log.keywords), 4, seed=seed, sampling=SAMPLING)
    parameters = log.truth.join(fit.parameters, on=["equation", "term", "segment"], nulls_equal=True)
    is_effect = pl.col("segment").is_null() & (pl.col("term") != "zero_factor")
    kind = pl.when(is_effect).then(pl.lit("effect")).otherwise("term")
    yield parameters.select(of=kind, nominal=0.95, covered=pl.col("truth").is_between("low", "high"))
    keywords = log.keyword_truth.join(fit.keywords, on="keyword", suffix="_fitted")
    for name in ("clicks_per_search", "sponsored_share"):
        covered = pl.col(name).is_between(f"{name}_low", f"{name}_high")
        yield keywords.select(of=pl.lit(f"keyword's {name}"), nominal=0.8, covered=covered)


def main():
    found = pl.concat(rows for seed in range(LOGS) for rows in coverage(seed))
    print(f"{LOGS} logs of {SEARCHES:,} searches")
    print(found.group_by("of", "nominal", maintain_order=True).agg(pl.mean("covered").round(3), intervals=pl.len()))


if __name__ == "__main__":
    main()
