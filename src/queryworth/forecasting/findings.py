"""What a forecast rests on, as checks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from queryworth.checks import Check
from queryworth.clicks.trend import Trend
from queryworth.data.history import exceeds_site
from queryworth.data.spans import DAYS_IN_MONTH
from queryworth.forecasting.past import Past, Table
from queryworth.forecasting.projection import Rows
from queryworth.preparation import Preparation
from queryworth.prose import counted
from queryworth.remedies import Remedy

_LONGER = "Add a longer history: Search Console keeps 16 months, and its dates file alone is enough for this."
_NAMES = {"totals": "daily totals", "pages": "pages", "keywords": "queries"}
# Judged: under so many periods say little of a site's drift, and under so many clicks a month are mostly luck.
_FEW_PERIODS, _FEW_CLICKS = 4, 30
# Ranges of the site were tested on real histories this many months ahead, and those of rows half as far.
_TESTED_MONTHS = 6


def forecast_checks(past: Past, trend: Trend, rows: dict[Table, Rows], prepared: Preparation) -> tuple[Check, ...]:
    found = [*_history(past, trend), _seasons(past, trend, rows), *_ranges(trend, rows), *_levels(past)]
    # One longer export answers several of them, and is asked for once.
    for at in [at for at, check in enumerate(found) if check.advice == _LONGER][1:]:
        found[at] = replace(found[at], advice="")
    return (*found, *_left_out(past, prepared))


def _history(past: Past, trend: Trend) -> Iterator[Check]:
    spans = past.site.spans
    if not past.tables[past.site.source].timed:
        finding = "The files do not state their period, so clicks are per export period, and each month is one such."
        remedies = Remedy("give the period's length", "days", 90), Remedy("add the export's dates file")
        yield Check("Period", "review", finding, remedies=remedies)
        basis = counted(len(spans), "export period")
    else:
        until = f" up to {past.end.day} {past.end:%B %Y}" if past.end else ""
        basis = f"{counted(round(np.diff(spans).sum() * DAYS_IN_MONTH), 'day')} of clicks{until}"
    if len(spans) == 1:
        yield Check("History", "review", f"It rests on {basis}. One period shows no trend, so none is used.", _LONGER)
    else:
        change = f"{np.expm1(trend.growth[-1]):+z.0%} by month {len(trend.growth)}"
        yield Check("History", "pass", f"It rests on {basis}. Their trend, which is taken to fade, makes {change}.")
    if trend.level < _FEW_CLICKS:
        yield Check("Few clicks", "review", "With so few clicks, luck decides most of any month.", "Read the ranges.")


def _seasons(past: Past, trend: Trend, rows: dict[Table, Rows]) -> Check:
    if trend.seasons_from == "own years":
        own = " and ".join(_NAMES[name] for name, each in rows.items() if each.shares.repeated)
        finding = "Seasons are the site's own rises and falls of earlier years, so a spike that came once comes again."
        return Check("Seasons", "pass", finding + (f" Its {own} also follow their own." if own else ""))
    if trend.seasons_from:
        return Check("Seasons", "pass", "Seasons are assumed to follow the keywords' monthly search volumes.")
    why = "That takes 13 months of clicks, or monthly search volumes" if past.end else "The clicks have no dates"
    return Check("Seasons", "review", f"No seasons are allowed for. {why}.", _LONGER)


def _ranges(trend: Trend, rows: dict[Table, Rows]) -> Iterator[Check]:
    if trend.replays < _FEW_PERIODS:
        finding = (
            "The site's range is mostly assumed, from how far other sites drifted. This one may be steadier, or less."
        )
        advice = "Keep your exports: each further month teaches more." if trend.seasons_from == "own years" else _LONGER
        yield Check("Ranges", "review", finding, advice)
    else:
        own = "".join(
            f", and for its {_NAMES[name]} from {counted(each.shares.errors, 'such error')}"
            for name, each in rows.items()
            if each.shares.errors
        )
        finding = f"Ranges were learnt from the errors of forecasts made at {trend.replays} earlier dates{own}."
        yield Check("Ranges", "pass", finding)
    if len(trend.drift) > _TESTED_MONTHS:
        finding = (
            f"Ranges were tested on real sites up to {_TESTED_MONTHS} months ahead. Later ones widen at that pace."
        )
        yield Check("Later months", "pass", finding)


def _levels(past: Past) -> Iterator[Check]:
    """Why the keywords, the pages and the site do not simply add up."""
    source = _NAMES[past.site.source]
    if not past.whole_site:
        finding = "The site's figures are for the queries that such an export lists, new ones included. Clicks from "
        finding += "queries that Google hides, or that the export leaves out, are unknown."
        yield Check("Hidden queries", "review", finding, "Add the export's dates file (Dates.csv or Chart.csv).")
    elif (share := past.coverage.get("keywords")) is not None:
        finding = f"The queries hold {share:.0%} of the clicks in the {source}. The rest, from queries that are hidden "
        yield Check("Hidden queries", "pass", finding + "or not listed, is taken to keep its share.")
    for name in past.tables:
        title, ratio = f"The {_NAMES[name]} and the site", past.coverage.get(name)
        if ratio is None:
            finding = f"The {_NAMES[name]} share no period with the {source}, so the two need not add up."
            yield Check(title, "review", finding, "Export both for the same dates.")
        elif exceeds_site(ratio, 1):
            finding = (
                f"The {_NAMES[name]} have {ratio - 1:.0%} more clicks than the {source}, and so has their forecast."
            )
            advice = "Search Console counts by page and by site differently. If the gap is large, check the filters."
            yield Check(title, "review", finding, advice)
        elif name == "totals" and name != past.site.source:
            finding = (
                f"The daily totals have fewer clicks than the queries, so the site's clicks are those of the {source}."
            )
            yield Check(title, "review", finding, "Export both with the same filters.")


def _left_out(past: Past, prepared: Preparation) -> Iterator[Check]:
    if starts := [table.unfinished.start for table in past.tables.values() if table.unfinished.start]:
        first = min(starts)
        yield Check("Unfinished", "pass", f"Figures from {first.day} {first:%B %Y} look unfinished, and are left out.")
    if past.retired:
        finding = f"{counted(past.retired, 'old address')} that Google has stopped showing got no forecast."
        yield Check("Old addresses", "pass", finding)
    if not all(table.comparable.all() for name, table in past.tables.items() if name != "totals"):
        finding = "Google changed how it counts impressions and positions, so from before that only clicks are used."
        yield Check("Google's counting", "pass", finding)
    if any(table.unlisted.any() for table in past.tables.values()):
        finding = (
            "Where an export cut to its top rows lacks a row, it is assumed to have had half the last row's clicks."
        )
        yield Check("Cut exports", "pass", finding)
    if prepared.brand.len() and "keywords" in past.tables:
        finding = f"Searches for the site's name are included and marked: {counted(prepared.brand.len(), 'keyword')}."
        yield Check("Brand", "pass", finding)
