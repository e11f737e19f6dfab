"""A review as a report and a table, and in the terminal."""

import polars as pl

from queryworth.planning.review import Review
from queryworth.report.charts import ACCENT, CONTRAST, ROW_HEIGHT, amount, category, colours, layer, svg
from queryworth.report.csv_text import csv_bytes
from queryworth.report.figures import Spelling, fixed, number, percent, spelled
from queryworth.report.html import render
from queryworth.report.saved import Output
from queryworth.report.terminal import say, show_checks, show_table

PAGES: dict[str, Spelling] = {
    "page": "Page",
    "action": "Action",
    "clicks_before": "Clicks before",
    "clicks_actual": "Clicks after",
    "gain_forecast": "Forecast gain",
    "gain_low": "Low",
    "gain_high": "High",
    "gain_actual": "Actual gain",
    "held": "In range",
}
GROUPS: dict[str, Spelling] = {
    "worked": "Worked on",
    "pages": "Pages",
    "clicks_before": "Clicks before",
    "clicks_actual": "Clicks after",
    "change": ("Change", percent),
}
SUGGESTIONS: dict[str, Spelling] = {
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
    sentences = [f"The pages worked on {outcome} {number(abs(review.gain_actual))} clicks per {review.unit}."]
    if review.ranges_held is not None:
        held = f"{review.pages['held'].sum()} of {review.pages['held'].count()}"
        sentences.append(f"The forecast by now was {number(review.gain_forecast)}.")
        sentences.append(f"{held} pages fell in their range ({percent(review.ranges_held)}; 80% should).")
    if review.trend != 1:
        sentences.append(f"The other pages changed by {review.trend - 1:+.0%}, which is allowed for.")
    return sentences


def show_review(review: Review) -> None:
    say(" ".join(verdict(review)), "bold")
    show_table(spelled(review.groups, GROUPS), "Worked-on pages and the others")
    if review.suggestions.height:
        show_table(spelled(review.suggestions, SUGGESTIONS), "Assumptions for the next plan")
    say()
    show_checks(review.checks)


def _chart(review: Review) -> str:
    best = review.pages.head(_CHART_PAGES).with_columns(name=pl.col("page").str.replace(r"^https?://[^/]+", ""))
    page, clicks = category("name", title=None, sort=None), f"Clicks gained per {review.unit}"
    low, high = amount("gain_low", title=clicks), amount("gain_high")
    dots = layer(
        best.select("name", Forecast="gain_forecast", Actual="gain_actual").unpivot(index="name"),
        {"type": "circle", "size": 70, "opacity": 1},
        x=amount("value", title=clicks),
        y=page,
        color=colours("variable", {"Forecast": ACCENT, "Actual": CONTRAST}),
    )
    ranges = layer(best, {"type": "bar", "opacity": 0.2, "height": 10}, x=low, x2=high, y=page)
    return svg(ranges, dots, width=260, height=ROW_HEIGHT)


def _files(review: Review) -> dict[str, bytes]:
    columns = {"pages": PAGES, "groups": GROUPS, "suggestions": SUGGESTIONS}
    page = render("review.html", review=review, verdict=verdict(review), chart=_chart(review), columns=columns)
    return {"report.html": page, "pages.csv": csv_bytes(review.pages)}


OUTPUT = Output("review", 1, Review, _files)
