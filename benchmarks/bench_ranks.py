"""Fitting and forecasting ranks on simulated results pages. Usage: bench_ranks.py [KEYWORDS...]

The peer is the usual scikit-learn recipe for the same job, with far fewer features: character n-gram TF-IDF cosines
of each keyword with titles and addresses, and boosted trees on "position <= cut".
"""

import sys
from functools import partial

import markets
import measuring
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer

import queryworth as qw
from queryworth.ranks.positions import CUTS


def simulated(keywords):
    """A long tail, in which every title and address is different: the slowest case."""
    tables = markets.simulate(keywords, markets.SHAPES["long tail"])
    rankings = tables["rankings"].join(tables["pages"], on="url", maintain_order="left")
    return qw.Data(results=tables["results"], rankings=rankings.with_columns(domain_authority=55))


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


if __name__ == "__main__":
    ours(simulated(50))
    for size in map(int, sys.argv[1:] or [500, 5_000]):
        data = simulated(size)
        theirs, mine = (measuring.seconds(partial(job, data), repeats=1) for job in (peer, ours))
        print(f"{size:>6,} keywords  peer {theirs:6.1f} s  queryworth {mine:6.1f} s  {theirs / mine:4.1f}x", flush=True)
