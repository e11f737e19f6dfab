"""Title relevance beside scikit-learn's character n-gram TF-IDF cosine, on simulated pairs.

python benchmarks/bench_relevance.py [PAIRS]. Each contender runs in its own process, and is timed after its imports.
"""

import sys

import measuring
import numpy as np
import polars as pl

SYLLABLES = [first + vowel + last for first in "bcdfghlmnprstvw" for vowel in "aeiou" for last in ("", "n", "r", "st")]
COMMON = ["the", "for", "and", "with", "in", "of", "-", "|", "2", "10"]


def simulate(pairs: int) -> pl.DataFrame:
    """Ten titles to a keyword and no title twice, from 100,000 words of Zipf frequencies."""
    random = np.random.default_rng(0)
    made = ["".join(random.choice(SYLLABLES, size)) for size in random.integers(2, 4, 100_000)]
    vocabulary = pl.Series(COMMON + made)
    chances = 1 / (np.arange(len(vocabulary)) + 5)
    titles = random.choice(len(vocabulary), (pairs, 10), p=chances / chances.sum())
    keywords = titles[::10, :3].repeat(10, axis=0)[:pairs]
    for word in keywords.T:
        holders = np.flatnonzero(random.random(pairs) < 0.7)
        titles[holders, random.integers(10, size=len(holders))] = word[holders]

    def spelt(codes: np.ndarray) -> pl.Expr:
        return pl.concat_str([pl.lit(vocabulary.gather(column)) for column in codes.T], separator=" ")

    return pl.select(keyword=spelt(keywords), title=spelt(titles).str.to_titlecase())


def contender(name: str):
    if name != "scikit-learn":
        from queryworth import relevance

        return lambda pairs: relevance(pairs, method=name)
    from sklearn.feature_extraction.text import TfidfVectorizer

    def cosines(pairs):
        vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), dtype=np.float32)
        titles = vectoriser.fit_transform(pairs["title"].to_list())
        return titles.multiply(vectoriser.transform(pairs["keyword"].to_list())).sum(axis=1)

    return cosines


def measure(name: str, size: int) -> float:
    score, pairs = contender(name), simulate(size)
    return measuring.seconds(lambda: score(pairs), repeats=3 if size < 100_000 else 1)


def compare(size: int) -> None:
    costs = {name: measuring.python(__file__, size, name) for name in ("scikit-learn", "auto", "paper")}
    for name, cost in costs.items():
        seconds, theirs = float(cost.output), float(costs["scikit-learn"].output)
        figures = f"{seconds:7.3f} s  {theirs / seconds:5.1f}x  {cost.gigabytes:.2f} GB"
        print(f"{size:>9,} pairs  {name:<12} {figures}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        print(measure(sys.argv[2], int(sys.argv[1])))
    else:
        for size in map(int, sys.argv[1:] or [1_000, 30_000, 1_000_000]):
            compare(size)
