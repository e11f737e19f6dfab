"""A review as a report and a table, and in the terminal."""

import polars as pl

from queryworth.planning.review import Review
from queryworth.prose import counted
from queryworth.report.charts import ACCENT, CONTRAST, QUIET, ROW_HEIGHT, amount, category, colours, layer, svg
from queryworth.report.csv_text import csv_bytes
from queryworth.report.figures import UNKNOWN, Spelling, fixed, number, percent, spelled
from queryworth.report.html import render
from queryworth.report.plan_tables import readable, with_range
from queryworth.report.saved import Output
from queryworth.report.terminal import say, show_checks, show_table

_PAGES: dict[str, Spelling] = {
    "page": "Page",
    "action": "Action",
    "clicks_before": "Clicks before",
    "clicks_actual": "Clicks after",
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
    """The result in a few sentences."""
    outcome = "gained" if review.gain_actual >= 0 else "lost"
    # Pages that grew, but less than the others, have lost: the first sentence must not read as a fall.
    beside = "" if review.trend == 1 else f", after allowing for the other pages' trend of {review.trend - 1:+z.0%}"
    sentences = [f"The pages worked on {outcome} {number(abs(review.gain_actual))} clicks per {review.unit}{beside}."]
    if review.ranges_held is not None:
        held = review.pages["held"]
        sentences.append(f"The forecast by now was a gain of {number(review.gain_forecast)}.")
        sentences.append(
            f"Of {counted(held.count(), 'page')}, {held.sum():,} ended in the likely range "
            f"({percent(review.ranges_held)}; 80% should)."
        )
    return sentences


def show_review(review: Review) -> None:
    say(" ".join(verdict(review)), "bold")
    show_table(spelled(review.groups, _GROUPS), "Worked-on pages and the others")
    if review.suggestions.height:
        show_table(spelled(review.suggestions, _SUGGESTIONS), "Assumptions for the next plan")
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
    pages = with_range(readable(review.site, review.pages))
    page = render(
        "review.html",
        review=review,
        verdict=verdict(review),
        chart=_chart(pages.head(_CHART_PAGES), review.unit),
        pages=spelled(pages, _PAGES),
        groups=spelled(review.groups, _GROUPS),
        suggestions=spelled(review.suggestions, _SUGGESTIONS),
    )
    return {"report.html": page, "pages.csv": csv_bytes(review.pages)}


OUTPUT = Output("review", 1, Review, _files)
