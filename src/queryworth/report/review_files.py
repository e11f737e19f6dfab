"""A review as a report and a table, and in the terminal."""

import polars as pl

from queryworth.planning.review import Review, Side
from queryworth.prose import counted, listed
from queryworth.report.charts import ACCENT, CONTRAST, QUIET, ROW_HEIGHT, amount, category, colours, layer, svg
from queryworth.report.csv_text import csv_bytes
from queryworth.report.figures import UNKNOWN, Spelling, fixed, number, percent, signed, spelled
from queryworth.report.html import render
from queryworth.report.plan_tables import readable, with_range
from queryworth.report.saved import Output
from queryworth.report.terminal import say, show_checks, show_table

_PAGES: dict[str, Spelling] = {
    "page": "Page",
    "action": "Action",
    "clicks_before": "Clicks before",
    "clicks_expected": "Expected unaided",
    "clicks_actual": "Clicks after",
    "clicks_new_queries": "From new queries",
    "gain_forecast": "Forecast gain",
    "range": "Likely range",
    "gain_actual": "Actual gain",
    "held": "In range",
}
_GROUPS: dict[str, Spelling] = {
    "worked": "Worked on",
    "pages": "Pages",
    "clicks_before": "Clicks before",
    "clicks_actual": "Clicks after",
    "change": ("Change", lambda change: UNKNOWN if change is None else f"{change:+z,.0%}"),
}
_SUGGESTIONS: dict[str, Spelling] = {
    "setting": "Setting",
    "used": ("Used", fixed(2)),
    "observed": ("Observed", fixed(2)),
    "pages": "Pages",
    "suggested": ("Suggested", fixed(2)),
}
_CHART_PAGES = 15


def verdict(review: Review) -> list[str]:
    """The result in a few sentences, and first whether the total was met."""
    sentences = _total(review) if review.outcome else _total_without_interval(review)
    # With nothing to compare with, a page in range may owe that to the season.
    if review.ranges_held is not None and (review.gain_actual_low is not None or not review.outcome):
        held = review.pages["held"]
        sentences.append(
            f"Of {counted(held.count(), 'page')}, {held.sum():,} ended in a likely range that allows for chance "
            f"({percent(review.ranges_held)}; 80% should)."
        )
    return sentences


def _total(review: Review) -> list[str]:
    forecast = f"the forecast gain of {number(review.gain_forecast)} clicks per {review.unit}"
    first = {
        "met": f"The plan met {forecast}.",
        "missed": f"The plan missed {forecast}.",
        "unclear": f"It is not clear whether the plan met {forecast}.",
    }[str(review.outcome)]
    first = "The plan forecast no total to meet." if review.gain_forecast is None else first
    change = signed(review.gain_actual)
    if review.gain_actual_low is None:
        return [first, f"The pages worked on changed by {change}, which may be the season as much as the work."]
    interval = f"90% interval {signed(review.gain_actual_low)} to {signed(review.gain_actual_high)}"
    effect = {"won": "gained", "lost": "lost"}.get(str(review.verdict))
    if effect is None:
        return [first, f"No effect of the work can be told from chance: {change} against similar pages ({interval})."]
    return [
        first,
        f"The pages worked on {effect} {number(abs(review.gain_actual))} against similar pages ({interval}).",
    ]


def _total_without_interval(review: Review) -> list[str]:
    """Of a review that an earlier release stored."""
    outcome = "gained" if review.gain_actual >= 0 else "lost"
    # Pages that grew, but less than the others, have lost: the first sentence must not read as a fall.
    beside = "" if review.trend == 1 else f", after allowing for the other pages' trend of {review.trend - 1:+z.0%}"
    return [
        f"The pages worked on {outcome} {number(abs(review.gain_actual))} clicks per {review.unit}{beside}.",
        f"The forecast by now was a gain of {number(review.gain_forecast)}.",
    ]


def _compared(review: Review) -> str:
    def side(of: Side) -> str:
        period = of.period
        length = f"{period.days} days, undated" if period.days else "period unknown"
        return f"{listed(of.files, 80) or 'tables'} ({f'{period.start} to {period.end}' if period.end else length})"

    plan = f"the plan “{review.name}”" if review.name else "the plan"
    if not (review.before and review.after):
        return ""
    return f"This compares {plan}, made from {side(review.before)}, with {side(review.after)}."


def _settings_lines(review: Review) -> str:
    return "\n".join(f"{name} = {value:g}" for name, value in review.suggested_settings.items())


def _pages(review: Review) -> pl.DataFrame:
    return with_range(readable(review.site, review.pages))


def show_review(review: Review) -> None:
    say(" ".join(verdict(review)), "bold")
    say(_compared(review))
    brief = {name: _PAGES[name] for name in ("page", "gain_forecast", "range", "gain_actual")}
    show_table(spelled(_pages(review), brief), "Pages worked on")
    show_table(spelled(review.groups, _GROUPS), "Worked-on pages and the others")
    if review.suggestions.height:
        show_table(spelled(review.suggestions, _SUGGESTIONS), "Assumptions for the next plan")
    if lines := _settings_lines(review):
        say(f"\nTo keep them, set these lines in the settings file:\n\n{lines}")
    say()
    show_checks(review.checks)


def _chart(best: pl.DataFrame, unit: str) -> str:
    page, clicks = category("page", title=None, sort=None), f"Clicks gained per {unit}"
    low, high = amount("gain_low", title=clicks, axis={"tickCount": 4}), amount("gain_high")
    dots = layer(
        best.select("page", Forecast="gain_forecast", Actual="gain_actual").unpivot(index="page"),
        {"type": "circle", "size": 70, "opacity": 1},
        x=amount("value", title=clicks),
        y=page,
        color=colours("variable", {"Forecast": ACCENT, "Actual": CONTRAST}),
    )
    ranges = layer(best, {"type": "bar", "opacity": 0.2, "height": 10}, x=low, x2=high, y=page)
    zero = layer(pl.DataFrame({"zero": [0]}), {"type": "rule", "color": QUIET}, x=amount("zero", title=clicks))
    return svg(ranges, zero, dots, width=260, height=ROW_HEIGHT)


def _files(review: Review) -> dict[str, bytes]:
    pages = _pages(review)
    page = render(
        "review.html",
        review=review,
        verdict=verdict(review),
        chart=_chart(pages.head(_CHART_PAGES), review.unit),
        compared=_compared(review),
        lines=_settings_lines(review),
        pages=spelled(pages, {name: spelling for name, spelling in _PAGES.items() if name in pages.columns}),
        groups=spelled(review.groups, _GROUPS),
        suggestions=spelled(review.suggestions, _SUGGESTIONS),
    )
    return {"report.html": page, "pages.csv": csv_bytes(review.pages)}


OUTPUT = Output("review", 1, Review, _files)
