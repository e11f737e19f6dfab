"""The simulated shop's market: how much each keyword is searched, and who ranks where."""

from dataclasses import dataclass
from itertools import islice, product

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.demo.site_catalogue import BRAND, CONTENDERS, Catalogue, catalogue, domain_of

DOMAIN, DEPTH = domain_of(BRAND), 30
# Keyword tools round to steps of about a fifth.
_STEPS = np.array([10, 20, 30, 40, 50, 70, 90, 110, 140, 170, 210, 260, 320, 390, 480, 590, 720, 880, 1000, 1300])
_STEPS = np.r_[_STEPS, 1600, 1900, 2400, 2900, 3600, 4400, 5400, 6600, 8100, 9900, 12100, 14800, 18100, 22200, 27100]
_STEPS = np.r_[_STEPS, 33100, 40500, 49500, 60500, 74000, 90500, 110000, 135000, 165000, 201000]
_SYLLABLES = ["va", "lo", "ri", "ten", "mo", "ka", "zel", "nu", "bra", "fi", "dor", "pe", "sol", "gu", "tri", "wen"]


@dataclass(frozen=True)
class Market:
    """`keywords` has the shop's position (null beyond 100) and page; `results` the top 30 of every keyword."""

    keywords: pl.DataFrame
    results: pl.DataFrame
    pages: pl.DataFrame


def rounded_volume(searches: Floats) -> Floats:
    return _STEPS[np.searchsorted(np.sqrt(_STEPS[1:] * _STEPS[:-1]), searches)].astype(float)


def simulate_market(rng: np.random.Generator, size: int | None = None) -> Market:
    """`size` keywords; by default the catalogue's own. More repeat its topics for made-up makers."""
    book = catalogue(rng)
    keywords, contenders, overlap = _sized(book, size or book.keywords.height, rng)
    count = keywords.height
    links = 0.5 * contenders["domain_authority"].to_numpy() + rng.normal(4, 8, contenders.height)
    contenders = contenders.with_columns(
        url="https://www." + pl.col("site") + pl.col("path"),
        page_authority=pl.when(pl.col("path") == "/")
        .then(pl.col("domain_authority") + 6)
        .otherwise(pl.Series(links))
        .clip(1, 100)
        .round()
        .cast(pl.Int64),
    )
    field = keywords["topic"].to_numpy()[:, None] * CONTENDERS + np.arange(CONTENDERS)
    authority = (contenders["domain_authority"] / 45 + contenders["page_authority"] / 28).to_numpy()
    own = (contenders["site"] == DOMAIN).to_numpy()
    standing = contenders["edge"].to_numpy() + rng.normal(0, np.where(own, 0.2, 0.55))
    # As in the paper: authority counts most for broad keywords, and the title for specific ones.
    words = keywords["words"].to_numpy()[:, None].clip(1, 6)
    scores = standing[field] + (1.15 - 0.13 * words) * authority[field] + (0.9 + 0.3 * words) * overlap**2
    scores += rng.normal(0, 0.35, scores.shape)
    # Some keywords are ones that the shop's page barely covers.
    scores[:, 0] -= rng.exponential(0.9, count) * (rng.random(count) < 0.3) * ~keywords["head"].to_numpy()
    order = np.argsort(-scores, axis=1)
    place = (order == 0).argmax(axis=1) + 1
    # The contenders are only the strongest pages, so past the third results page the places thin out.
    position = np.where(place > DEPTH, DEPTH + np.ceil((place - DEPTH) * rng.uniform(2, 9, count)), place)
    listed = np.take_along_axis(field, order[:, :DEPTH], axis=1)
    results = contenders.select("site", "url", "title", "page_authority", "domain_authority")[listed.ravel()]
    results = results.select(
        keywords["keyword"].gather(np.repeat(np.arange(count), DEPTH)),
        pl.Series("position", np.tile(np.arange(1, DEPTH + 1), count)),
        pl.all(),
    )
    page = contenders[field[:, 0]].select(
        pl.when(pl.col("edge").is_finite()).then(pl.col("url", "title", "page_authority"))
    )
    keywords = keywords.hstack(page).with_columns(
        position=pl.when(pl.col("url").is_not_null() & pl.Series(position <= 100)).then(pl.Series(position)),
        title_lead=overlap[:, 0] - np.take_along_axis(overlap, order[:, :10], axis=1).mean(axis=1),
        rival_authority=authority[listed[:, :10]].mean(axis=1),
    )
    others = {
        "url": [f"https://www.{DOMAIN}{path}" for path in book.other_pages],
        "title": [*book.other_pages.values()],
    }
    pages = pl.concat([page.drop_nulls().unique("url", maintain_order=True), pl.DataFrame(others)], how="diagonal")
    return Market(_with_demand(keywords, rng), results, pages)


def _sized(book: Catalogue, size: int, rng: np.random.Generator) -> tuple[pl.DataFrame, pl.DataFrame, Floats]:
    base, topics = book.keywords.height, book.contenders.height // CONTENDERS
    if size <= base:
        kept = np.sort(rng.permutation(base)[:size])
        return book.keywords[kept], book.contenders, book.overlap[kept]
    # Navigational topics name one site, and are not repeated.
    repeated = np.flatnonzero(~book.keywords["kind"].is_in(["brand", "visit"]).to_numpy())
    extra = np.arange(size - base)
    rows, copy = (
        np.r_[np.arange(base), repeated[extra % len(repeated)]],
        np.r_[np.zeros(base, int), 1 + extra // len(repeated)],
    )
    names = ("".join(parts[::-1]) for parts in product(_SYLLABLES, repeat=3))
    makers = pl.Series("maker", [None, *islice(names, int(copy[-1]))], pl.String)
    maker = pl.col("maker")
    keywords = book.keywords[rows].with_columns(makers.gather(copy), topic=pl.col("topic") + pl.Series(copy * topics))
    keywords = keywords.with_columns(
        keyword=pl.concat_str("keyword", maker, separator=" ", ignore_nulls=True),
        words=pl.col("words") + maker.is_not_null(),
        volume=pl.when(maker.is_null()).then("volume").otherwise(pl.col("volume") / 12),
    )
    contenders = makers.to_frame().join(book.contenders, how="cross", maintain_order="left_right")
    contenders = contenders.with_columns(
        path=pl.concat_str("/" + maker, "path", ignore_nulls=True),
        title=pl.concat_str(maker.str.to_titlecase(), "title", separator=" ", ignore_nulls=True),
    )
    return keywords.drop("maker"), contenders, book.overlap[rows]


def _with_demand(keywords: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Volume, CPC, difficulty and the results page's features, as a keyword tool would show them."""
    count, selling = keywords.height, (keywords["intent"] != "Informational").to_numpy()
    searches = keywords["volume"].to_numpy() * rng.lognormal(0, np.where(keywords["head"], 0.01, 0.55))
    volume = rounded_volume(np.minimum(searches, keywords["topic_volume"].to_numpy()))
    popularity = np.log(volume / 500)
    bid_on = rng.random(count) < np.where(selling, 0.96, 0.62) + 0.07 * popularity
    cpc = keywords["cpc"].to_numpy() * rng.lognormal(0.24 * popularity, 0.3) * bid_on
    difficulty = 38 + 22 * (keywords["rival_authority"].to_numpy() - 2.9) + 5 * popularity + rng.normal(0, 5, count)
    shown = {
        "AI overview": keywords["answered"].to_numpy() | (rng.random(count) < np.where(selling, 0.08, 0.45)),
        "Ads top": cpc > 0.8,
        "People also ask": rng.random(count) < 0.7,
        "Video": ~selling & (rng.random(count) < 0.5),
        "Related searches": np.ones(count, bool),
    }
    features = [pl.when(pl.Series(present)).then(pl.lit(name)) for name, present in shown.items()]
    return keywords.with_columns(
        volume=volume.astype(int),
        cpc=cpc.round(2),
        difficulty=difficulty.clip(2, 98).round().astype(int),
        features=pl.concat_str(features, separator=", ", ignore_nulls=True),
    )
