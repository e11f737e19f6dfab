"""What the simulated shop's visitors from search buy, as GA4 exports its landing pages."""

from datetime import timedelta

import numpy as np
import polars as pl

from queryworth.demo.site_catalogue import BRAND
from queryworth.demo.site_market import Market
from queryworth.demo.site_traffic import DAYS, LAST_DAY, PERIODS, WITH_HIDDEN
from queryworth.text.urls import path

# Orders per session, by the kind of search.
_BUYING = {"brand": 0.07, "shop": 0.022, "guide": 0.004, "recipe": 0.0015}
_ORDER = 55


def ga4_landing_pages(market: Market, traffic: pl.DataFrame, rng: np.random.Generator) -> bytes:
    """Both of Search Console's periods. Customers back from paying, and sessions with no page, have rows too."""
    kinds = market.keywords.select("keyword", rate=pl.col("kind").replace_strict(_BUYING, default=0.004))
    clicks = pl.col("clicks") * WITH_HIDDEN
    visits = traffic.join(kinds, on="keyword", maintain_order="left")
    pages = visits.group_by(page=path(pl.col("url")).replace("", "/"), maintain_order=True).agg(
        visits=clicks.sum(), rate=((clicks * pl.col("rate")).sum() / clicks.sum()).fill_nan(0)
    )
    others = {"page": ["(not set)", "/checkout/thank-you"], "visits": [90.0, 12.0], "rate": [0.002, 0.6]}
    pages = pl.concat([pages, pl.DataFrame(others)])
    sessions = rng.poisson(pages["visits"].to_numpy())
    orders = rng.binomial(sessions, (pages["rate"].to_numpy() * rng.lognormal(0, 0.35, pages.height)).clip(max=1))
    usual_order = _ORDER * rng.lognormal(0, 0.4, pages.height)
    table = pl.DataFrame(
        {
            "Landing page": pages["page"],
            "Sessions": sessions,
            "Active users": rng.binomial(sessions, 0.88),
            "New users": rng.binomial(sessions, 0.7),
            "Average engagement time per session": rng.lognormal(4, 0.4, pages.height),
            "Key events": orders,
            "Total revenue": (rng.gamma(3 * orders, usual_order / 3)).round(2),
            "Session key event rate": orders / sessions.clip(1),
        }
    )
    rule, first = "-" * 40, LAST_DAY - timedelta(len(PERIODS) * DAYS - 1)
    about = [rule, "Landing page: Landing page", f"Account: {BRAND}", f"Property: {BRAND}", rule, "", "Organic traffic"]
    about += [f"Start date: {first:%Y%m%d}", f"End date: {LAST_DAY:%Y%m%d}"]
    rows = table.filter(pl.col("Sessions") > 0).sort("Sessions", descending=True, maintain_order=True)
    return ("".join(f"# {line}\n" for line in about) + rows.write_csv()).encode()
