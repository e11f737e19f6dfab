"""What a click is worth, and what it would cost as an ad."""

from collections.abc import Iterator

import polars as pl

from queryworth.checks import Check
from queryworth.columns import gives, takes
from queryworth.data.currencies import typed_currency
from queryworth.data.tables import Data
from queryworth.frames import first_true
from queryworth.gains.prospects import serving
from queryworth.keywords.brand import branding
from queryworth.keywords.facts import advertised, described, standing
from queryworth.keywords.grouping import grouping
from queryworth.keywords.intent import intent
from queryworth.keywords.matching import matching
from queryworth.planning.actions import CREATE, work
from queryworth.planning.outcomes import outcomes
from queryworth.planning.page_values import PageValues, landing_pages
from queryworth.planning.parameters import Values
from queryworth.planning.result import ONE_RATE, REVENUE, Money
from queryworth.preparation import Preparation
from queryworth.prose import counted
from queryworth.remedies import Remedy
from queryworth.settings import Settings

# Whose record a click's value mostly is.
OF_PAGE, OF_SECTION, OF_SITE = "page", "section", "site"
TRACKED = pl.col("ad_conversions").is_not_null() & ~pl.col("brand")
# The tables that hold amounts, the one whose currency counts most first.
_AMOUNTS = {"pages": "The landing pages' revenues", "ads": "The ads' costs", "keywords": "The keyword list's CPCs"}
_INFORMATIONAL = pl.col("intent") == "informational"


def _currencies(data: Data, settings: Settings) -> tuple[str | None, tuple[str, ...]]:
    """The plan's currency, and the tables whose amounts are in another."""
    stated = {
        table: next((source.currency for source in data.sources if table in source.tables and source.currency), None)
        for table in _AMOUNTS
    }
    currency = typed_currency(settings.currency or "", stated.values()) or next(filter(None, stated.values()), None)
    return currency, tuple(table for table, found in stated.items() if found and found != currency)


def usable_landings(data: Data, site: str | None, settings: Settings) -> pl.DataFrame:
    """The `landing_pages`, without revenue that is in another currency."""
    foreign = "pages" in _currencies(data, settings)[1]
    return landing_pages(data, site).with_columns(pl.when(not foreign).then("revenue"))


@takes(branding["brand"], advertised["ad_clicks ad_conversions"])
def choose_money(rows: pl.DataFrame, data: Data, values: PageValues | None, settings: Settings) -> Money:
    """Brand searches convert far better than others, so they are no part of the usual rate."""
    currency, other = _currencies(data, settings)
    clicks, conversions = rows.filter(TRACKED).select(pl.col("ad_clicks", "ad_conversions").sum()).row(0)
    measured = min(1.0, conversions / clicks) if clicks and conversions else None
    rate = measured if settings.conversion_rate is None else settings.conversion_rate
    one_rate = ONE_RATE if rate is not None and settings.conversion_value is not None else None
    return Money(currency, rate, settings.conversion_value, other, values.source if values else one_rate)


@gives("cpc break_even_cpc incrementality click_value value_from revenue ad_value")
@takes(
    described["quoted_cpc"] + standing["position_now"] + advertised["ad_clicks ad_cost ad_conversions"],
    branding["brand"] + intent["intent"] + matching["likely_url url_chance"] + grouping["group"],
    serving["page_url"] + work["action is_target"] + outcomes["gain"],
)
def prices(rows: pl.DataFrame, money: Money, values: PageValues | None, settings: Settings) -> pl.DataFrame:
    """`cpc` is what was paid, or else the vendor's. `incrementality` is the share of ad clicks that are extra.

    The gain is worth `revenue`, at `click_value` each, and would cost `ad_value` as ads.
    """
    clicks, cost, conversions = pl.col("ad_clicks"), pl.col("ad_cost"), pl.col("ad_conversions")
    paid = pl.when((clicks > 0) & ("ads" not in money.left_out)).then(cost / clicks)
    quoted = pl.when((pl.col("quoted_cpc") > 0) & ("keywords" not in money.left_out)).then("quoted_cpc")
    keenness = pl.when(_INFORMATIONAL).then(settings.informational_conversion).otherwise(1.0)
    usual_rate, value = pl.lit(money.conversion_rate, pl.Float64) * keenness, pl.lit(money.conversion_value, pl.Float64)
    # The usual rate counts as one conversion's worth of clicks, so a few clicks move it little.
    own_rate = pl.when((conversions.filter(TRACKED).sum() > 0) & (usual_rate > 0)).then(
        (conversions + 1) / (clicks + 1 / usual_rate)
    )
    if values:
        rows = rows.hstack(_by_page(rows, values, keenness, settings))
    else:
        rows = rows.with_columns(click_value=usual_rate * value, value_from=pl.lit(None, pl.String))
    # What is known of the ads' own visitors outranks what is known of a page's.
    ad_click = pl.coalesce(pl.coalesce(own_rate.clip(0, 1), usual_rate) * value, "click_value")
    rows = rows.with_columns(cpc=pl.coalesce(paid, quoted), incrementality=_incrementality(settings))
    return rows.with_columns(
        break_even_cpc=ad_click * kept_share(settings) * pl.col("incrementality"),
        revenue=pl.col("gain") * pl.col("click_value"),
        ad_value=pl.col("gain") * pl.col("cpc"),
    )


def kept_share(settings: Settings) -> float:
    """The share of revenue that counts against a cost."""
    return 1.0 if settings.margin is None else settings.margin


def _by_page(rows: pl.DataFrame, values: PageValues, keenness: pl.Expr, settings: Settings) -> pl.DataFrame:
    """A page in doubt has its likeliest page's value by that chance. A new page has that page's section's."""

    def of_target(name: str) -> pl.Expr:
        return (
            pl.when(pl.col("group").is_null())
            .then(name)
            .otherwise(pl.col(name).filter("is_target").first().over("group"))
        )

    named, new = pl.col("page_url").is_not_null(), pl.col("action").eq_missing(CREATE)
    rows = rows.with_columns(
        url=pl.coalesce("page_url", of_target("likely_url")),
        chance=pl.when(named).then(1.0).when(new).then(0.0).otherwise(of_target("url_chance")).fill_null(0),
    )
    rows = rows.hstack(values.of(rows["url"]))
    # A section of guides already shows how searches for information convert, and one of products does not.
    usual_keenness = 1 - pl.col("informational").fill_null(0) * (1 - settings.informational_conversion)
    discount = (keenness / usual_keenness).fill_nan(1).clip(upper_bound=1)
    around = _around(values) * pl.when(named).then(1.0).otherwise(discount)
    chance = pl.col("chance") * pl.col("value").is_not_null()
    return rows.select(
        click_value=chance * pl.col("value").fill_null(0) + (1 - chance) * around, value_from=_whose(chance)
    )


def _around(values: PageValues) -> pl.Expr:
    return pl.col("section_value").fill_null(values.site)


def _whose(chance: pl.Expr) -> pl.Expr:
    tests = {OF_PAGE: chance * pl.col("own") >= Values.MOSTLY_OWN, OF_SECTION: pl.col("section_value").is_not_null()}
    return first_true(tests).fill_null(OF_SITE)


def _incrementality(settings: Settings) -> pl.Expr:
    """The share of ad clicks that the site's organic listing would not have got anyway."""
    shares = {1: settings.incrementality_at_first, 4: settings.incrementality_at_2_to_4}
    shares[10] = settings.incrementality_at_5_to_10
    bands = (pl.when(pl.col("position_now").round() <= last).then(float(share)) for last, share in shares.items())
    return pl.coalesce(*bands, 1.0)


def with_address_values(own: pl.DataFrame, money: Money, values: PageValues | None) -> pl.DataFrame:
    """Adds the `address_value` of a click on each `url`, for the searches that are not listed, and whose it is."""
    if values is None:
        usual = pl.lit(money.conversion_rate, pl.Float64) * pl.lit(money.conversion_value, pl.Float64)
        return own.with_columns(address_value=usual, address_value_from=pl.lit(None, pl.String))
    found = values.of(own["url"])
    return own.hstack(
        found.select(address_value=pl.coalesce("value", _around(values)), address_value_from=_whose(pl.lit(1)))
    )


def money_checks(
    money: Money, values: PageValues | None, landings: pl.DataFrame, prepared: Preparation
) -> Iterator[Check]:
    """What the amounts lack, and what was taken for granted."""
    settings, sources = prepared.settings, [source for source in prepared.data.sources if "pages" in source.tables]
    if money.values_from is None and money.conversion_value is not None:
        finding = "There is a value per conversion but no conversion rate, so revenue and break-even CPCs are unknown."
        remedies = Remedy("give a rate", "conversion_rate"), Remedy("add GA4's landing pages with their key events")
        yield Check("Revenue", "review", finding, remedies=remedies)
    elif values is None and landings.height:
        if landings["conversions"].sum() and money.conversion_value is None:
            finding = "The landing pages have conversions but no revenue, so what a click is worth is unknown."
            value = Remedy("say what a conversion is worth", "conversion_value", 50)
            yield Check("Revenue", "review", finding, remedies=(value,))
        else:
            finding = "The landing pages show no conversions or revenue, so they do not tell what a click is worth."
            yield Check("Revenue", "review", finding, "Export a longer period, with key events and revenue.")
    if values and values.conversions and values.conversions < Values.FEW_CONVERSIONS:
        finding = f"The value of a click rests on only {counted(values.conversions, 'conversion')}."
        yield Check("Click values", "review", finding, "Export the landing pages of a longer period.")
    if values and sources and not any("channel" in source.filters for source in sources):
        finding = "A click is valued by visits that may be from any channel, and those from search may earn less."
        yield Check("Channels", "review", finding, "Export the landing pages of organic search alone.")
    stated = settings.currency or any(source.currency for source in sources)
    if money.values_from == REVENUE and money.currency and not stated:
        finding = f"The landing pages' revenue is taken to be in {money.currency}, like the other files' prices."
        yield Check("Revenue's currency", "review", finding, remedies=(Remedy("name its currency", "currency"),))
    for table in money.left_out:
        finding = f"{_AMOUNTS[table]} are not in {money.currency}, so they are left out."
        yield Check("Currency", "review", finding, f"Export them in {money.currency}.")
    if prepared.unit.name != "month" and (settings.fee or settings.hourly_rate):
        finding = "Payback is counted in months, and the files do not say how many days they cover."
        yield Check("Payback", "review", finding, remedies=(Remedy("give their length", "days"),))
