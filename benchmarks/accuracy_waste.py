"""False alarms and power of the search for wasted ad spend, on simulated accounts."""

import sys
from pathlib import Path

import polars as pl

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from simulated_ads import RATE, trials

ACCOUNTS = int(sys.argv[1]) if len(sys.argv) > 1 else 100
KINDS = {
    "no junk": {},
    "no junk, terms alike": {"term_spread": 0.05, "word_spread": 0},
    "no junk, terms far apart": {"term_spread": 0.9, "word_spread": 0.4, "gamma": True},
    "no junk, an unnamed brand": {"unnamed_brand": True},
    "three junk words, each in 4% of terms": {"junk": 3},
    "one junk word, in 20% of terms": {"junk": 1, "one_in": 5},
}


def main():
    print(
        f"{ACCOUNTS} accounts each: conversions, findings, false, harmful, accounts with a false one, junk cost found"
    )
    for name, kind in KINDS.items():
        for clicks in (1_000, 2_500, 10_000, 40_000):
            found = trials(ACCOUNTS, clicks, **kind)
            counts = found.select(pl.sum("findings", "false", "harmful")).row(0)
            power = f"{found['junk_found'].sum() / cost:.0%}" if (cost := found["junk_cost"].sum()) else ""
            print(name, round(RATE * clicks), *counts, f"{(found['false'] > 0).mean():.1%}", power, sep=" | ")


if __name__ == "__main__":
    main()
