"""A plan's money and topics, in sentences and tables that are fit for a client."""

import polars as pl

from queryworth.planning.money import OF_PAGE, OF_SECTION, OF_SITE
from queryworth.planning.payback import AD_COSTS, PROFIT, SALES
from queryworth.planning.result import CONVERSIONS, ONE_RATE, REVENUE, Payback, Plan
from queryworth.planning.topics import share_at
from queryworth.prose import counted
from queryworth.report import figures
from queryworth.report.client_words import per
from queryworth.report.figures import about, amount, known, number, percent, roughly
from queryworth.report.plan_summary import worth
from queryworth.report.plan_tables import Kind, readable

_WHOSE = {OF_PAGE: "this page", OF_SECTION: "its section", OF_SITE: "the whole site"}
_RETURNS = {PROFIT: "Extra profit", SALES: "Extra revenue", AD_COSTS: "Cost as ads"}
_TOPICS: dict[str, tuple[str, Kind]] = {
    "topic": ("Topic", "text"),
    "keywords": ("Keywords", "count"),
    "searches": ("Searches", "count"),
    "clicks_now": ("Clicks now", "count"),
    "gain": ("Extra clicks", "count"),
    "revenue": ("Extra revenue", "count"),
    "possible_gain": ("Extra clicks from all possible work", "count"),
    "examples": ("Largest searches", "text"),
    "compared": ("Searches with known rivals", "share"),
    "share": ("This site's share", "share"),
}


def money_summary(plan: Plan) -> list[str]:
    """What the extra clicks are worth, what the work costs, and when it pays. Empty where no amount is known."""
    return [*worth(plan), *payback_words(plan)] if plan.total.pages else []


def _exactly(plan: Plan, value: float) -> str:
    return amount(value, plan.money.currency)


def payback_words(plan: Plan) -> list[str]:
    if (found := plan.payback) is None:
        return []
    low, middle, high = found.cases["month"]
    within = f"within {found.months} months"
    if found.returns == AD_COSTS:
        verdict = f"would have cost as much by month {middle}" if middle else f"would not cost as much {within}"
        outcome = f"Ads for those clicks {verdict}."
    else:
        verdict = f"should cover that by month {middle}" if middle else f"is not expected to cover that {within}"
        outcome = f"The extra {found.returns} {verdict}."
    slowest = f"it takes until month {low}" if low else f"it takes more than {found.months} months"
    if found.cases["monthly"][0] <= 0:
        slowest = "the work brings nothing, or a loss"
    cases = f"If things go well it takes until month {high}, and if they go badly {slowest}."
    if not high:
        cases = "That holds even if things go well."
    sentences = [_cost(plan, found), outcome, cases]
    if found.returns == SALES:
        sentences.append("Revenue is not profit, so the work takes longer than this to pay for itself.")
    if found.returns == PROFIT:
        sentences.append(f"Profit is taken as {percent(plan.settings.margin)} of revenue.")
    return sentences


def _cost(plan: Plan, found: Payback) -> str:
    fee, rate = plan.settings.fee, plan.settings.hourly_rate
    if not rate:
        return f"The work costs {_exactly(plan, found.cost)}, as a one-off fee."
    hours = f"{figures.exact(plan.total.hours)} hour{'s' * (plan.total.hours != 1)} at {_exactly(plan, rate)}"
    parts = f"a one-off fee of {_exactly(plan, fee)} and {hours}" if fee else hours
    return f"The work costs {_exactly(plan, found.cost)}, for {parts}."


def value_note(plan: Plan) -> str | None:
    """Where the value of a click comes from."""
    money = plan.money
    each = _exactly(plan, money.conversion_value or 0)
    pooled = (
        ", with a visit counted as a click. A page with few visits leans on its section, as a new page does. "
        "The home page is left out and searches for the site's name are allowed for, as those visitors buy more "
        "readily than new ones."
    )
    return {
        REVENUE: f"A click is valued at what visits to its page have earned{pooled}",
        CONVERSIONS: f"A click is valued by how often visits to its page have converted, at {each} each{pooled}",
        ONE_RATE: f"Every page is valued alike: {percent(money.conversion_rate)} of clicks convert, at {each} each, "
        f"and searches for information convert {percent(plan.settings.informational_conversion)} as often.",
    }.get(money.values_from or "")


def _in_currency(plan: Plan, header: str) -> str:
    return f"{header} ({plan.money.currency})" if plan.money.currency else header


def payback_table(plan: Plan) -> figures.Table | None:
    if (found := plan.payback) is None:
        return None
    returns = _RETURNS[found.returns]
    # From the figure as shown, so that a reader's own subtraction agrees.
    net = (pl.col("first_year").round().round_sig_figs(2) - found.cost).round()
    cases = found.cases.with_columns(pl.col("case").str.to_titlecase(), net=net)
    columns: dict[str, figures.Spelling] = {
        "case": "Case",
        "month": ("Cost covered by", lambda month: f"month {month}" if month else f"not in {found.months} months"),
        "monthly": (_in_currency(plan, f"{returns} a month"), about),
        "first_year": ("In the first year", about),
        "net": ("First year, less the cost", lambda net: number(net).replace("-", "−")),
    }
    return figures.spelled(cases, columns)


def pages_table(plan: Plan) -> figures.Table | None:
    """The chosen pages' money, where clicks have a value."""
    pages = readable(plan.site, plan.pages.filter("chosen").drop_nulls("revenue_per_hour"))
    if pages.is_empty():
        return None
    pages = pages.with_columns(
        pl.col("value_from").replace(_WHOSE),
        clicks=pl.sum_horizontal("gain", "hidden_gain"),
        earned=pl.sum_horizontal("revenue", "hidden_revenue"),
    )
    columns: dict[str, figures.Spelling] = {
        "page": "Page",
        "earned": (_in_currency(plan, f"Extra revenue {per(plan)}"), roughly),
        "hours": "Hours",
        "revenue_per_hour": ("For each hour of work", roughly),
        "clicks": ("Extra clicks" + ", with unlisted" * bool(pages["hidden_gain"].count()), about),
        "click_value": ("Value of a click", _price),
        "value_from": "Valued mostly by",
    }
    return known(pages, columns)


def _price(value: float | None) -> str:
    return "under 0.01" if value and 0 < value < 0.005 else number(value, 2)


def _share(share: float | None) -> str:
    return "<0.1%" if share and share < 0.0005 else percent(share)


def topics_sheet(plan: Plan) -> tuple[pl.DataFrame, dict[str, tuple[str, Kind]]]:
    """The topics with a column for each leading rival's share, and every column's label and kind."""
    rows, labels = plan.topics.select(*_TOPICS), dict(_TOPICS)
    for at, ((rival,), shares) in enumerate(plan.topic_rivals.partition_by("rival", as_dict=True).items()):
        labels[name := f"rival_{at}"] = (str(rival), "share")
        rows = rows.join(
            shares.select("topic", pl.col("share").alias(name)), on="topic", how="left", maintain_order="left"
        )
    return rows, labels


def topics_table(plan: Plan) -> figures.Table | None:
    """One topic, or none but the rest, is no summary."""
    if plan.topics.height < 2:
        return None
    rows = plan.topics
    columns: dict[str, figures.Spelling] = {
        "topic": "Topic",
        "searches": (f"Searches {per(plan)}", about),
        "keywords": "Keywords",
        "share": ("This site's share", _share),
        "gain": ("Extra clicks", about),
        "revenue": (_in_currency(plan, "Extra revenue"), roughly),
        "examples": "Largest searches" if rows["searches"].count() else "For example",
    }
    return known(rows, columns)


def rivals_table(plan: Plan) -> figures.Table | None:
    if plan.topic_rivals.is_empty():
        return None
    rows, labels = topics_sheet(plan)
    shares = {name: (labels[name][0], _share) for name in rows.columns if name.startswith("rival_")}
    columns: dict[str, figures.Spelling] = {"topic": "Topic", "share": ("This site", _share), **shares}
    if (rows["compared"] < 0.995).any():
        columns["compared"] = ("Searches compared", percent)
    return figures.spelled(rows.drop_nulls("compared"), columns)


def topics_note(plan: Plan) -> str:
    topics = plan.topics
    notes = [f"These are the {counted(int(topics['keywords'].sum()), 'keyword')} that the site could gain from."]
    if topics["share"].count():
        notes.append(
            "A site's share is the part of a topic's clicks that its positions usually win. Coming first for every "
            f"search would win {percent(share_at(pl.Series([1.0]))[0])}. An unknown position counts as none."
        )
    if not topics["searches"].count():
        notes.append("Searches are not known, so all keywords weigh the same.")
    if topics["gain"].count():
        unlisted = ", without the searches that Google does not list" * bool(plan.total.hidden_gain)
        notes.append(f"The extra clicks are those that the plan's pages gain {per(plan)}{unlisted}.")
    return " ".join(notes)
