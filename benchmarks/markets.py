"""Simulated markets of several shapes, made apart from the demo's so that the benchmarks meet other inputs."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl

SITE, DEPTH = "own.example", 30
_LETTERS = {
    "German": [first + vowel for first in ("b", "f", "g", "k", "l", "m", "r", "sch", "st", "w") for vowel in "aeiouäü"],
    "Russian": [first + vowel for first in "бвгдзклмнпрст" for vowel in "аеиоуя"],
    "Japanese": [*map(chr, range(0x30A2, 0x30F3)), *map(chr, range(0x4E00, 0x5100))],
}
_FUNCTION_WORDS = {"German": ["für", "und", "mit"], "Russian": ["для", "и", "на"], "Japanese": ["の", "と", "を"]}


@dataclass(frozen=True)
class Shape:
    """A topic's keywords share two words, a page of the site and most of their results."""

    language: str = "German"
    title_words: int = 8
    keywords_per_topic: int = 8
    other_words: int = 2
    tracked_sites: int = 1


SHAPES = {
    "German": Shape(),
    "Russian": Shape("Russian"),
    "Japanese": Shape("Japanese"),
    "long titles": Shape(title_words=40),
    "long tail": Shape(keywords_per_topic=1, other_words=5),
    "many sites": Shape(tracked_sites=200),
}


def simulate(keywords: int, shape: Shape = SHAPES["German"], seed: int = 0) -> dict[str, pl.DataFrame]:
    """Plain tables, with DEPTH results for each keyword, and the `later` traffic of another quarter."""
    rng = np.random.default_rng(seed)
    words = _Words(shape.language, 2_000 + keywords // 2, rng)
    topics = max(keywords // shape.keywords_per_topic, 1)
    subject = words.phrases(topics, 2)
    searched = pl.DataFrame({"topic": rng.integers(topics, size=keywords)})
    searched = searched.with_columns(
        keyword=subject.gather(searched["topic"]) + " " + words.phrases(keywords, shape.other_words),
        volume=(10 * rng.pareto(0.9, keywords) + 10).clip(max=1e6).round(-1),
        difficulty=rng.uniform(0, 100, keywords).round(),
    ).with_columns(cpc=(0.2 + pl.col("volume").log() / 5 * rng.lognormal(0, 0.4, keywords)).round(2))
    searched = searched.unique("keyword", keep="first", maintain_order=True)

    pages = _pages(subject, shape, words, rng)
    contest = searched.select("keyword", "topic").join(pages, on="topic", maintain_order="left_right")
    contest = contest.with_columns(pl.col("merit") + rng.normal(0, 0.7, contest.height))
    placed = contest.with_columns(position=pl.col("merit").rank("ordinal", descending=True).over("keyword"))
    own = placed.filter(site=SITE).join(searched, on="keyword", maintain_order="left")
    tracked = placed.filter(pl.col("number") < shape.tracked_sites)
    facts = ["keyword", "position", "url", "title", "page_authority", "domain_authority"]
    return {
        "keywords": searched.drop("topic"),
        "results": placed.filter(pl.col("position") <= DEPTH).sort("keyword", "position").select(facts),
        "rankings": tracked.select("site", *facts[:3]),
        "pages": pages.filter(site=SITE).select("url", "title", "page_authority"),
        "traffic": _traffic(own, date(2026, 1, 1), date(2026, 3, 31), rng),
        "later": _traffic(own, date(2027, 1, 1), date(2027, 3, 31), rng),
    }


def write(folder: Path, keywords: int, shape: Shape = SHAPES["German"]) -> Path:
    """The tables as CSV files in `folder`/exports, and `folder`/later.csv."""
    tables = simulate(keywords, shape)
    (folder / "exports").mkdir(parents=True)
    tables.pop("later").write_csv(folder / "later.csv")
    for name, table in tables.items():
        table.write_csv(folder / "exports" / f"{name}.csv")
    return folder


class _Words:
    def __init__(self, language: str, count: int, rng: np.random.Generator) -> None:
        made = {"".join(rng.choice(_LETTERS[language], size)): None for size in rng.integers(2, 6, count)}
        self._words, self._rng = pl.Series([*_FUNCTION_WORDS[language], *made]), rng
        self.space = "" if language == "Japanese" else " "

    def phrases(self, count: int, length: int) -> pl.Series:
        """Of words with about Zipf's frequencies."""
        drawn = (20 * (len(self._words) / 20) ** self._rng.random((length, count)) - 20).astype(int)
        return pl.select(pl.concat_str(map(self._words.gather, drawn), separator=self.space)).to_series()


def _pages(subject: pl.Series, shape: Shape, words: _Words, rng: np.random.Generator) -> pl.DataFrame:
    """For each topic, a page of the site's and DEPTH + 10 of others'. Addresses are percent-encoded, as exported."""
    topic = np.repeat(np.arange(len(subject)), DEPTH + 11)
    count, sites = len(topic), 500 + len(subject)
    number = np.where(np.arange(count) % (DEPTH + 11), 1 + (sites * rng.random(count) ** 3).astype(int), 0)
    domain_authority = np.append(55, rng.uniform(10, 90, sites + 1))[number].round()
    page_authority = (0.6 * domain_authority + rng.normal(0, 8, count)).clip(1, 100).round()
    on_subject = rng.random(count) < 0.6
    head = subject.gather(topic).zip_with(pl.Series(on_subject), words.phrases(count, 2))
    slugs = pl.Series([quote(name.replace(" ", "-")) for name in subject]).gather(topic)
    site = pl.when(number=0).then(pl.lit(SITE)).otherwise(pl.format("site{}.example", "number"))
    return pl.DataFrame({"topic": topic, "number": number}).with_columns(
        site=site,
        url=pl.format("https://www.{}/{}/{}", site, pl.int_range(count), slugs),
        title=head + words.space + words.phrases(count, shape.title_words - 2),
        page_authority=page_authority,
        domain_authority=domain_authority,
        merit=on_subject + 0.02 * (page_authority + domain_authority) + rng.normal(0, 0.6, count),
    )


def _traffic(own: pl.DataFrame, start: date, end: date, rng: np.random.Generator) -> pl.DataFrame:
    position = own["position"].to_numpy() * rng.lognormal(0, 0.15, own.height)
    shown = 1 + rng.poisson(3 * own["volume"].to_numpy() * np.minimum(1, (10 / position) ** 2))
    clicks = rng.binomial(shown, np.minimum(0.25 / position * rng.lognormal(0, 0.5, own.height), 0.9))
    return own.select(
        "keyword", start=start, end=end, clicks=clicks, impressions=shown, position=position.clip(1).round(2)
    )
