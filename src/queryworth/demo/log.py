"""A simulated search log, drawn from Jerath, Ma and Park's model with the estimates of their Tables 3, 5 and 6."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from queryworth.arrays import Floats, Indices
from queryworth.demo.log_keywords import invent_keywords

PAPER_SEARCHES, PAPER_KEYWORDS = 1_631_336, 120
DEMO_SEARCHES = PAPER_SEARCHES // 5  # the share that the paper fitted

# Table 5: the click equation, then the sponsored one.
MEANS = np.array([[-0.128, 0.478, 1.227, 2.124], [-3.574, -3.362, -1.660, -2.346]])
VARIANCES = np.array([[0.529, 0.383, 0.260, 0.414], [1.714, 3.216, 2.176, 0.946]])
KEYWORD_EFFECTS = {
    "popularity": (0.012, 0.299),
    "retailer": (-0.168, 0.178),
    "brand": (-0.044, -0.170),
    "length": (0.035, -0.009),
}
SEARCH_EFFECTS = {"sponsored_shown": (-0.018, 0.413), "weekend": (-0.007, -0.007)}
# Table 6, from the most popular quarter of keywords to the least.
SHARES = np.array(
    [[56.22, 37.85, 3.81, 2.11], [54.61, 33.22, 9.26, 2.91], [56.12, 28.32, 11.54, 4.01], [49.54, 29.46, 14.98, 6.02]]
)
# Not in the paper: how far keywords' shares stray from Table 6, and a spread of 1 to 5 ads that is near Table 3's.
CONCENTRATION = 10.0
ADS_SHOWN = (0.07, 0.05, 0.05, 0.08, 0.75)
FIRST_MONDAY, WEEKEND = datetime(2026, 2, 2), 0.26


@dataclass(frozen=True, eq=False)
class SimulatedLog:
    """searches: keyword, organic_clicks, sponsored_clicks, sponsored_shown, time, user, search_id.

    keywords: keyword, retailer, brand. truth: equation, term, segment, truth, as in a fit's parameters.
    keyword_truth: keyword, clicks_per_search, sponsored_share.
    """

    searches: pl.DataFrame
    keywords: pl.DataFrame
    truth: pl.DataFrame
    keyword_truth: pl.DataFrame


def simulate_log(
    searches: int = PAPER_SEARCHES,
    keywords: int = PAPER_KEYWORDS,
    seed: int = 0,
    *,
    segments: tuple[int, ...] = (1, 2, 3, 4),
    zero_factor: float = 1.0,
) -> SimulatedLog:
    """By default, at the paper's scale. Volume follows Zipf's law, so many keywords make a long tail.

    `segments` keeps some of the paper's four.
    """
    rng, chosen = np.random.default_rng(seed), np.array(segments) - 1
    table = invent_keywords(keywords, rng)
    zipf = 1 / np.arange(1, keywords + 1)
    volume = np.sort(1 + rng.multinomial(searches - keywords, zipf / zipf.sum()))[::-1]
    rank = pl.Series(volume).rank(descending=True)
    covariates = table.with_columns(popularity=rank.log(), length=pl.col("keyword").str.split(" ").list.len())
    shift = _centred_effects(covariates, KEYWORD_EFFECTS)[:, :, None]
    slots = rng.normal(MEANS[:, chosen] + shift, np.sqrt(VARIANCES[:, chosen]))
    typical = SHARES[np.arange(keywords) * len(SHARES) // keywords][:, chosen]
    weights = rng.gamma(CONCENTRATION * typical / typical.sum(1, keepdims=True))
    shares = weights / weights.sum(axis=1, keepdims=True)

    keyword = rng.permutation(np.repeat(np.arange(keywords), volume))
    segment = (rng.random((searches, 1)) > shares.cumsum(axis=1)[keyword, :-1]).sum(axis=1)
    context = pl.DataFrame(
        {"sponsored_shown": rng.choice(5, searches, p=ADS_SHOWN) + 1, "weekend": rng.random(searches) < WEEKEND}
    )
    on_search = _centred_effects(context, SEARCH_EFFECTS)
    rate, odds = np.exp(slots[keyword, :, segment] + on_search).T
    clicks = _clicks(rate, zero_factor, rng)
    sponsored = rng.binomial(clicks, odds / (1 + odds))
    rows = {
        "keyword": table["keyword"].gather(keyword),
        "organic_clicks": clicks - sponsored,
        "sponsored_clicks": sponsored,
        "sponsored_shown": context["sponsored_shown"],
        "time": _times(context["weekend"], rng),
        "user": rng.integers(4 * searches, size=searches),
        "search_id": np.arange(searches),
    }
    by_keyword = _keyword_truth(table, keyword, slots, shares, on_search, zero_factor)
    return SimulatedLog(pl.DataFrame(rows), table, _truth(chosen, zero_factor), by_keyword)


def write_log(folder: Path, seed: int = 0) -> tuple[Path, Path]:
    """Write the demo's log and its keyword table, and return their paths."""
    simulated = simulate_log(DEMO_SEARCHES, seed=seed)
    folder.mkdir(parents=True, exist_ok=True)
    log, keywords = folder / "searches.csv", folder / "keyword-table.csv"
    simulated.searches.write_csv(log, datetime_format="%Y-%m-%dT%H:%M:%S")
    simulated.keywords.write_csv(keywords)
    return log, keywords


def _centred_effects(rows: pl.DataFrame, effects: dict[str, tuple[float, float]]) -> Floats:
    values = rows.select(pl.col(list(effects)).cast(pl.Float64)).to_numpy()
    shifts: Floats = (values - values.mean(axis=0)) @ np.array(list(effects.values()))
    return shifts


def _clicks(rate: Floats, zero_factor: float, rng: Generator) -> Indices:
    """Poisson counts, with the chance of 0 multiplied by `zero_factor` and renormalised."""
    no_click = np.exp(-rate)
    is_clicked = rng.random(len(rate)) * (1 + (zero_factor - 1) * no_click) < 1 - no_click
    # Given a click: the time of the first, then as many more as the rest of the interval brings.
    until_first = -np.log1p(-rng.random(len(rate)) * (1 - no_click))
    return np.where(is_clicked, 1 + rng.poisson(np.maximum(rate - until_first, 0)), 0)


def _times(weekend: pl.Series, rng: Generator) -> pl.Series:
    size = len(weekend)
    day = 7 * rng.integers(4, size=size) + np.where(weekend, rng.integers(5, 7, size), rng.integers(5, size=size))
    seconds = 86_400 * day + rng.integers(86_400, size=size)
    return pl.Series(np.datetime64(FIRST_MONDAY, "ms") + seconds.astype("timedelta64[s]"))


def _truth(chosen: Indices, zero_factor: float) -> pl.DataFrame:
    rows: list[tuple[str, str, int | None, float]] = [("clicks", "zero_factor", None, zero_factor)]
    for row, equation in enumerate(("clicks", "sponsored")):
        for term, values in {"mean": MEANS, "variance": VARIANCES}.items():
            rows += [(equation, term, number, value) for number, value in enumerate(values[row, chosen], start=1)]
        rows += [(equation, term, None, both[row]) for term, both in (KEYWORD_EFFECTS | SEARCH_EFFECTS).items()]
    return pl.DataFrame(rows, ["equation", "term", "segment", "truth"], orient="row")


def _keyword_truth(
    table: pl.DataFrame,
    keyword: Indices,
    slots: Floats,
    shares: Floats,
    on_search: Floats,
    zero_factor: float,
) -> pl.DataFrame:
    clicks, sponsored = np.zeros((2, table.height))
    for segment in range(shares.shape[1]):
        rate, odds = np.exp(slots[keyword, :, segment] + on_search).T
        expected = shares[keyword, segment] * rate / (1 + (zero_factor - 1) * np.exp(-rate))
        clicks += np.bincount(keyword, expected)
        sponsored += np.bincount(keyword, expected * odds / (1 + odds))
    return table.select("keyword", clicks_per_search=clicks / np.bincount(keyword), sponsored_share=sponsored / clicks)
