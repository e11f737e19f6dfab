"""What a visit to each page brings, from analytics, pooled toward its section and the site where it has few."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.columns import beside, takes
from queryworth.data.listings import is_own
from queryworth.data.tables import Data
from queryworth.frames import known_sum
from queryworth.keywords.brand import branding
from queryworth.keywords.facts import advertised
from queryworth.keywords.intent import intent
from queryworth.keywords.matching import matching
from queryworth.keywords.wording import is_home
from queryworth.planning.outcomes import outcomes
from queryworth.planning.parameters import Values
from queryworth.planning.result import CONVERSIONS, REVENUE
from queryworth.settings import Settings
from queryworth.stats.pooling import pooled_rates
from queryworth.text.escapes import unescaped
from queryworth.text.urls import host, path

_LANGUAGE = r"^/[a-z]{2}(?:[-_][a-z]{2})?/"
# A session starts here when a customer comes back, as from paying, and no search leads here.
_FOR_CUSTOMERS = (
    r"/(?:cart|basket|checkouts?|(?:my-?)?account|log-?in|sign-?in|orders?|order-(?:received|confirmation|status)"
    r"|thank[-_]?you|thanks|warenkorb|kasse|panier|carrito)(?:[/.]|$)"
)
_SESSIONS, _CONVERSIONS, _REVENUE = pl.col("sessions"), pl.col("conversions"), pl.col("revenue")


@dataclass(frozen=True)
class PageValues:
    """The value of a visit that is not for the brand, from the files' REVENUE or CONVERSIONS (`source`).

    `pages` has landing, value and the weight of the page's `own` record. `sections` has section and value, and the
    `informational` share of its clicks. `conversions` is how many all this rests on, where that is known.
    """

    source: str
    pages: pl.DataFrame
    sections: pl.DataFrame
    site: float
    conversions: float | None

    def of(self, urls: pl.Series) -> pl.DataFrame:
        """For each address: `value` and `own`, and `section_value` and `informational`. Null where it has none."""
        rows = urls.to_frame("url").select(landing=_landing(pl.col("url")))
        # The home page is about the whole site, and no section.
        rows = rows.with_columns(section=pl.when(~is_home(pl.col("landing"))).then(_section(self.sections["section"])))
        return beside(beside(rows, self.pages, "landing"), self.sections.rename({"value": "section_value"}), "section")


def _landing(url: pl.Expr) -> pl.Expr:
    """As analytics lists a page: its path, with no host or query."""
    bare = path(url).str.replace(r"\?.*", "").map_batches(unescaped, pl.String)
    return bare.str.to_lowercase()


def _section(folders: pl.Series) -> pl.Expr:
    """The first folder, past a language's. Pages at the top make one section, unless they head one of `folders`."""
    rest = pl.col("landing").str.replace(_LANGUAGE, "/")
    heading = pl.when(rest.is_in(folders.implode())).then(rest).otherwise(pl.lit("/"))
    return pl.coalesce(rest.str.extract(r"^(/[^/]+)/"), heading)


def landing_pages(data: Data, site: str | None) -> pl.DataFrame:
    """One row for each of the site's pages with sessions: landing, sessions, conversions and revenue."""
    mine = is_own("url", site) | host(pl.col("url")).is_null() if site else pl.lit(True)
    visited = data.pages.filter(mine, _SESSIONS > 0).drop_nulls("url")
    sums = map(known_sum, ("sessions", "conversions", "revenue"))
    return visited.group_by(landing=_landing(pl.col("url")), maintain_order=True).agg(sums)


@takes(
    branding["brand"] + intent["intent"] + advertised["ad_clicks ad_conversions"],
    matching["likely_url url_chance"] + outcomes["clicks_now"],
)
def page_values(rows: pl.DataFrame, landings: pl.DataFrame, settings: Settings) -> PageValues | None:
    """None where `landings` show no revenue, and no conversion that has a value."""
    revenue, conversions = (float(landings[name].clip(0).sum()) for name in ("revenue", "conversions"))
    each = settings.conversion_value or 0
    # A site that lives on leads may still record a stray sale.
    source = REVENUE if revenue > Values.STRAY_REVENUE * conversions * each else CONVERSIONS
    as_valued = pl.when(each > 0).then(_CONVERSIONS * each)
    earned = pl.coalesce(_REVENUE.clip(0), as_valued) if source == REVENUE else as_valued
    pages = landings.with_columns(earned=earned).drop_nulls("earned")
    if not pages["earned"].sum():
        return None

    folders = pages.select(_section(pl.Series(dtype=pl.String))).to_series().unique()
    pages = beside(pages.with_columns(section=_section(folders)), _searched_for(rows), "landing")
    # The home page's visitors mostly know the site already, and the clicks that work adds do not.
    ordinary = ~is_home(pl.col("landing")) & ~pl.col("landing").str.contains(_FOR_CUSTOMERS)
    if pages.filter(ordinary)["earned"].sum():
        pages = pages.filter(ordinary)
    branded = pl.col("branded").sum() / pl.col("clicks").sum()
    share = pl.coalesce(pl.col("branded") / pl.col("clicks"), branded.fill_nan(0))
    pages = pages.with_columns(visits=_SESSIONS * (1 + (_brand_advantage(rows) - 1) * share))

    unit = _unit_of_chance(pages) if source == REVENUE else each
    sections = pages.group_by("section", maintain_order=True).agg(
        informational=(pl.col("informational").sum() / pl.col("clicks").sum()).fill_nan(0)
    )
    numbers = beside(pages, sections.select("section").with_row_index(), "section")["index"]
    rates = pooled_rates(
        pages["earned"].to_numpy() / unit,
        pages["visits"].to_numpy(),
        numbers.to_numpy().astype(np.int64),
        Values.SHAPE,
        Values.SHAPE_SPREAD,
    )
    return PageValues(
        source,
        pages.select("landing", value=rates.items * unit, own=rates.own),
        sections.with_columns(value=rates.groups * unit),
        rates.whole * unit,
        pages.filter(pl.col("earned") > 0).select(known_sum("conversions")).item() or None,
    )


def _searched_for(rows: pl.DataFrame) -> pl.DataFrame:
    """The `clicks` of the listed keywords on each landing, and those that are `branded` or `informational`."""
    clicks = pl.col("clicks_now") * pl.col("url_chance")
    pages = rows.filter(clicks > 0).group_by(landing=_landing(pl.col("likely_url")))
    return pages.agg(
        clicks=clicks.sum(),
        branded=clicks.filter("brand").sum(),
        informational=clicks.filter(pl.col("intent") == "informational").sum(),
    )


def _brand_advantage(rows: pl.DataFrame) -> float:
    """How many times better a search for the brand converts: as judged, and moved by the site's own ads."""
    tracked = rows.drop_nulls("ad_conversions")
    (brand_clicks, brand_won), (clicks, won) = (
        tracked.filter(brand=brand).select(pl.col("ad_clicks", "ad_conversions").sum()).row(0)
        for brand in (True, False)
    )
    # Both records must be long before they count.
    weight = min(brand_won, won) / (min(brand_won, won) + Values.BRAND_CONVERSIONS) if brand_clicks and clicks else 0
    seen = brand_won / brand_clicks / (won / clicks) if weight else 1
    return max(1.0, float(seen**weight * Values.BRAND_ADVANTAGE ** (1 - weight)))


def _unit_of_chance(pages: pl.DataFrame) -> float:
    """The revenue that varies as one count does: an order, enlarged because orders differ in size.

    Key events may also be sign-ups, which make orders look small. Among pages so little visited that most earn
    nothing, one that earns has about one order.
    """
    earned = pl.col("earned")
    earning = pages.filter(earned > 0)
    by_events = earning.select(earned.sum() / _CONVERSIONS.fill_null(0).clip(1).sum()).item()
    ordered = pages.sort("sessions", maintain_order=True)
    seldom = (earned > 0).cum_sum() <= Values.SELDOM * pl.int_range(1, pl.len() + 1)
    lone = ordered.filter(seldom.reverse().cum_max().reverse(), earned > 0).select(earned.mean()).item()
    least = earning.select(earned.min()).item()
    order = max(by_events, lone or 0) if earning["conversions"].sum() else lone or least
    return float(order * (1 + Values.ORDER_SPREAD**2))
