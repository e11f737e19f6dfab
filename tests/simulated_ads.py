"""Made-up ad accounts whose terms' true rates are known, and how the search for waste does on them.

They differ from the model on purpose: every word has an effect, the effects multiply, prices vary, and a click converts
once at most.
"""

import numpy as np
import polars as pl

from queryworth.planning.ads.waste import wasted_terms
from queryworth.planning.parameters import Waste

RATE = 0.04


def account(seed, clicks, junk=0, one_in=25, term_spread=0.5, word_spread=0.25, gamma=False, unnamed_brand=False):
    """`junk` words are each in `one_in` so many terms, and convert at a twentieth of the rate."""
    rng = np.random.default_rng(seed)
    count = clicks // 4
    size = 50 + count // 5
    popularity = 1 / np.arange(3, size + 3)
    chosen = rng.choice(size, (count, 4), p=popularity / popularity.sum())
    used = np.arange(4) < rng.integers(2, 5, count)[:, None]
    which = rng.integers(0, one_in, count)
    is_junk = which < junk
    texts = [
        " ".join([*(f"w{word}" for word in row[kept]), *[f"junk{kind}"] * int(kind < junk)])
        for row, kept, kind in zip(chosen, used, which, strict=True)
    ]
    shape = 1 / np.expm1(term_spread**2)
    own = rng.gamma(shape, 1 / shape, count) if gamma else rng.lognormal(0, term_spread, count)
    appeal = np.exp((rng.normal(0, word_spread, size)[chosen] * used).sum(axis=1)) * own
    appeal /= appeal.mean()
    demand = rng.lognormal(0, 1.6, count)
    paid = rng.multinomial(clicks, demand / demand.sum())
    price = appeal**0.3 * rng.lognormal(0, 0.4, count)
    rate = (RATE * appeal * np.where(is_junk, 0.05, 1)).clip(max=0.6)
    terms = pl.DataFrame({"keyword": texts, "ad_clicks": paid, "ad_cost": paid * price, "rate": rate, "junk": is_junk})
    terms = terms.filter(pl.col("ad_clicks") > 0).unique("keyword", keep="first", maintain_order=True)
    if unnamed_brand:
        brand = {"keyword": ["acme", "acme shop"], "ad_clicks": clicks // 4, "ad_cost": clicks / 50, "rate": 0.25}
        terms = pl.concat([terms, pl.DataFrame(brand | {"junk": False})], how="vertical_relaxed")
    conversions = rng.binomial(terms["ad_clicks"], terms["rate"]).astype(float)
    return terms.with_columns(
        pl.col("ad_clicks").cast(float),
        ad_conversions=conversions,
        due=pl.col("ad_clicks") * pl.col("rate"),
    )


def trial(seed, clicks, **kind):
    """One account's findings. One is `false` if its terms truly bring a third of the usual conversions or more."""
    terms = account(seed, clicks, **kind)
    enough = terms["ad_conversions"].sum() >= Waste.LEAST_CONVERSIONS
    wasted = wasted_terms(terms, None, "english").filter(enough)
    efficiency = pl.col("due").sum() / pl.col("ad_cost").sum()
    usual = terms.filter(~pl.col("keyword").str.contains("acme")).select(efficiency).item()
    truth = wasted.group_by("finding").agg(share=efficiency / usual)["share"]
    return {
        "findings": len(truth),
        "false": (truth >= Waste.SHARE).sum(),
        "harmful": (truth >= 2 * Waste.SHARE).sum(),
        "junk_cost": terms.filter("junk")["ad_cost"].sum(),
        "junk_found": wasted.filter("junk")["ad_cost"].sum(),
    }


def trials(accounts, clicks, **kind):
    return pl.DataFrame([trial(seed, clicks, **kind) for seed in range(accounts)])
