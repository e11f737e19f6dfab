"""Fitting and forecasting ranks on simulated results pages. Usage: bench_ranks.py [KEYWORDS...]

The peer is the usual scikit-learn recipe for the same job, with far fewer features: character n-gram TF-IDF cosines
of each keyword with titles and addresses, and boosted trees on "position <= cut". It runs on the small sizes only.
"""

import resource
import sys
import time

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer

import queryworth as qw
from queryworth.ranks.positions import CUTS

DEPTH, SITES, WORDS, LARGEST_FOR_PEER = 30, 20_000, 30_000, 5_000


def simulated(keywords):
    """Every title and address is different, which is the slowest case."""
    rng, rows = np.random.default_rng(0), keywords * DEPTH
    vocabulary = pl.Series(["".join(letters) for letters in rng.choice(list("aeioubcdfglmnprst"), (WORDS, 7))])

    def some_words(count):
        return vocabulary.gather((WORDS * rng.random(count) ** 3).astype(int))

    owner, site = np.repeat(np.arange(keywords), DEPTH), (SITES * rng.random(rows) ** 3).astype(int)
    parts, used = [some_words(keywords).gather(owner) for _ in range(3)], rng.random((3, rows)) < 0.6
    title = [part.zip_with(pl.Series(kept), some_words(rows)) for part, kept in zip(parts, used, strict=True)]
    authority = rng.uniform(10, 90, SITES)[site]
    results = pl.select(
        keyword=parts[0] + " " + parts[1] + " " + parts[2],
        title=pl.concat_str(
            *(pl.lit(words) for words in (*title, *(some_words(rows) for _ in range(4)))), separator=" "
        ),
        site="site" + pl.Series(site).cast(pl.String) + ".example",
        domain_authority=authority,
        merit=0.4 * used.sum(axis=0) + 0.02 * authority + rng.normal(size=rows),
    ).with_columns(
        position=pl.col("merit").rank("ordinal", descending=True).over("keyword"),
        url="https://" + pl.col("site") + "/blog/" + pl.col("title").str.head(31).str.replace_all(" ", "-"),
    )
    own = results.gather_every(DEPTH).with_columns(
        site=pl.lit("own.example"), url=pl.col("url").str.replace(r"site\d+", "own")
    )
    return qw.Data(results=results, rankings=own)


def ours(data):
    return qw.fit_ranks(data).predict(data)


def peer(data):
    def features(rows):
        columns = [rows["domain_authority"]]
        for text in ("title", "url"):
            keywords, texts = grams.transform(rows["keyword"]), grams.transform(rows[text])
            columns.append(np.asarray(keywords.multiply(texts).sum(axis=1)).ravel())
        return np.vstack([np.column_stack([*columns, np.full(rows.height, cut)]) for cut in CUTS[:8]])

    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4)).fit(data.results["title"])
    within = np.concatenate([data.results["position"] <= cut for cut in CUTS[:8]])
    trees = HistGradientBoostingClassifier(monotonic_cst=[1, 1, 1, 1]).fit(features(data.results), within)
    return trees.predict_proba(features(data.rankings))


def cpu_seconds(job, data):
    start = time.process_time()
    job(data)
    return time.process_time() - start


for size in map(int, sys.argv[1:] or [500, 5_000, 100_000]):
    data = simulated(size)
    seconds = cpu_seconds(ours, data)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    ratio = f", {cpu_seconds(peer, data) / seconds:.1f}x the peer" if size <= LARGEST_FOR_PEER else ""
    print(f"{size:,} keywords, {data.results.height:,} results: {seconds:.1f} CPU s, peak {peak:.1f} GB{ratio}")
