"""A made-up market in which the truth about ranks is known."""

import numpy as np
import polars as pl
from scipy.special import expit

import queryworth as qw

SITE = "own.example"
SCALE = 0.5
_SOUNDS = [start + vowel for start in "bdfgklmnprtvz" for vowel in "aeiou"]


def _phrases(rng, count, length):
    sounds = rng.integers(0, len(_SOUNDS), (count, length, 3))
    return [["".join(_SOUNDS[sound] for sound in word) + "k" for word in phrase] for phrase in sounds.tolist()]


def _title(rng, words, matched):
    return " ".join([*words[:matched], *_phrases(rng, 1, 4 - matched)[0]])


def site_rows(rows, seed=0, title=0.4, links=0.02, difficulty=0.02, volume=0.0):
    """One page per keyword. Log position is logistic about `centre`, with no deepest place."""
    rng = np.random.default_rng(seed)
    words, matched = _phrases(rng, rows, 3), rng.integers(0, 4, rows)
    frame = pl.DataFrame(
        {
            "site": SITE,
            "keyword": [" ".join(some) for some in words],
            "url": [f"https://{SITE}/{seed}p{number}" for number in range(rows)],
            "title": [_title(rng, some, count) for some, count in zip(words, matched, strict=True)],
            "matched": matched,
            "page_authority": rng.uniform(0, 60, rows),
            "difficulty": rng.uniform(0, 80, rows),
            "volume": np.round(10 ** rng.uniform(1, 5, rows)),
        }
    )
    centre = 3 - title * (pl.col("matched") - 1.5) - links * (pl.col("page_authority") - 30)
    centre += difficulty * (pl.col("difficulty") - 40) + volume * (pl.col("volume").log10() - 3)
    position = (centre + pl.Series(SCALE * rng.logistic(size=rows))).exp().round().clip(1)
    return frame.with_columns(centre=centre, position=position)


def true_chance(rows, cut, depth=100):
    """P(position <= cut), given that it is within `depth`."""
    within, listed = (expit((np.log(limit + 0.5) - rows["centre"].to_numpy()) / SCALE) for limit in (cut, depth))
    return within / listed


def as_data(rows, **tables):
    return qw.Data(rankings=rows, keywords=rows, **tables)


def results_pages(keywords, depth=10, seed=0, strength=1.0):
    """Rivals ordered by their titles, their authority, and a quality of each site's that no column shows."""
    rng, sites = np.random.default_rng(seed), 3 * depth
    quality, rows = np.random.default_rng(99).normal(size=sites), []
    for words in _phrases(rng, keywords, 3):
        for site in rng.permutation(sites)[:depth]:
            matched, authority = rng.integers(0, 4), rng.uniform(0, 60)
            merit = strength * (0.6 * matched + 0.03 * authority + 0.7 * quality[site]) + rng.normal()
            url = f"https://rival{site}.example/{seed}p{len(rows)}"
            rows.append((" ".join(words), url, _title(rng, words, matched), authority, merit))
    frame = pl.DataFrame(rows, ["keyword", "url", "title", "page_authority", "merit"], orient="row")
    return frame.with_columns(position=pl.col("merit").rank("ordinal", descending=True).over("keyword")).drop("merit")


def skill(chances, happened, base):
    return 1 - np.mean((np.asarray(chances) - happened) ** 2) / np.mean((base - happened) ** 2)
