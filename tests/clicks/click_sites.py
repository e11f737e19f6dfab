"""Simulated traffic whose true click rates are known."""

import numpy as np
import polars as pl
from scipy.special import expit

WORDS = [
    first + middle + last
    for first in "bdfgklmprstv"
    for middle in ("an", "el", "ox", "ur")
    for last in ("a", "in", "o")
]


def true_log_odds(position):
    return -1.8 - 1.1 * np.log(position)


def simulate(keywords, seed=0, spread=0.7, wording=0.0, brand_share=0.0, typical_impressions=40, deepest=40):
    """One row per keyword, with its `true_rate`. Brand keywords are large, near the top and much clicked."""
    random = np.random.default_rng(seed)
    picks = random.integers(len(WORDS), size=(keywords, 3))
    brand = random.random(keywords) < brand_share
    position = np.where(brand, random.uniform(1, 2.5, keywords), deepest ** random.random(keywords))
    impressions = np.ceil(typical_impressions * random.lognormal(1.5 * brand, 1.6))
    effect = random.normal(0, wording, len(WORDS))[picks].sum(axis=1) + random.normal(0, spread, keywords) + 2.0 * brand
    rate = expit(true_log_odds(position) + effect)
    texts = [
        "zenith " * marked + " ".join(WORDS[i] for i in row) for row, marked in zip(picks, brand.tolist(), strict=True)
    ]
    rows = {"keyword": texts, "clicks": random.binomial(impressions.astype(int), rate), "impressions": impressions}
    truth = {"position": position, "brand": brand, "effect": effect, "true_rate": rate}
    return pl.DataFrame(rows | truth).unique("keyword", keep="first", maintain_order=True)


def forecast_to_truth(curve, rows):
    """Forecast clicks over the true expected clicks."""
    return curve.predict(rows)["clicks"].sum() / (rows["true_rate"] * rows["impressions"]).sum()
