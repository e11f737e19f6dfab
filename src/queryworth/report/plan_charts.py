"""The plan report's charts."""

import altair as alt
import polars as pl

from queryworth.planning.result import Plan
from queryworth.report.charts import ACCENT, CONTRAST, MUTED, QUIET, svg
from queryworth.report.plan_summary import per

_ODDS_SHOWN = 10


def _colours(field: str, colours: dict[str, str]) -> alt.Color:
    return alt.Color(f"{field}:N", scale=alt.Scale(domain=list(colours), range=list(colours.values())), title=None)


def path_chart(plan: Plan) -> str:
    """Clicks month by month, with the work and without it."""
    base = pl.col("baseline").fill_null(0)
    months = plan.months.select(
        "month",
        low=base + pl.col("gain_low"),
        high=base + pl.col("gain_high"),
        **{"With the work": base + pl.col("gain"), "Doing nothing": base},
    )
    labels = plan.months["date"].dt.to_string("%b %Y").to_list()
    axis = alt.Axis(values=months["month"].gather_every(months.height // 4).to_list(), format="d", labelFlush=True)
    if labels[0]:
        axis["labelExpr"] = f"{labels!r}[datum.value - 1]"
    title = None if labels[0] else "Months from the start"
    month = alt.X("month:Q", title=title, axis=axis, scale=alt.Scale(domain=[1, months.height], nice=False))
    clicks = f"Clicks {per(plan)}"
    band = alt.Chart(months).mark_area(opacity=0.15).encode(month, alt.Y("low:Q", title=clicks), y2="high:Q")
    lines = alt.Chart(months.unpivot(["With the work", "Doing nothing"], index="month")).mark_line(strokeWidth=2.5)
    colour = _colours("variable", {"With the work": ACCENT, "Doing nothing": MUTED})
    return svg(band + lines.encode(month, alt.Y("value:Q", title=clicks, axis=alt.Axis(tickCount=5)), colour))


def curve_chart(plan: Plan) -> str:
    """The site's click rate by position, with the measurements behind it, beside the generic curve."""
    names = {"site": "This site", "generic": "Generic curve"} if plan.curve.basis == "fitted" else {"site": "Assumed"}
    rates = plan.curve.rates.rename(names).unpivot(list(names.values()), index="position")
    position = alt.X(
        "position:Q",
        title="Position",
        scale=alt.Scale(domain=[1, 20], nice=False),
        axis=alt.Axis(values=[1, 3, 5, 10, 15, 20]),
    )
    rate = alt.Y("value:Q", title="Clicks per impression", axis=alt.Axis(format="%", tickCount=5))
    colours = _colours("variable", dict(zip(names.values(), [ACCENT, CONTRAST], strict=False)))
    lines = alt.Chart(rates).mark_line(strokeWidth=2.5).encode(position, rate, colours)
    seen = plan.curve.observed.filter(pl.col("position") <= 20).select(
        "position", value=pl.col("clicks") / pl.col("impressions")
    )
    return svg(lines + alt.Chart(seen).mark_circle(size=50, color=MUTED).encode(position, rate))


def odds_chart(plan: Plan) -> str | None:
    """The best pages' chances for their target keywords, with the work done."""
    best = plan.pages.filter("chosen").drop_nulls("p_top10").head(_ODDS_SHOWN)
    if best.is_empty():
        return None
    odds = best.select("target", **{"Top 3": pl.col("p_top3"), "4 to 10": pl.col("p_top10") - pl.col("p_top3")})
    bars = alt.Chart(odds.unpivot(index="target"), width=250, height=alt.Step(24)).mark_bar()
    return svg(
        bars.encode(
            alt.X(
                "value:Q",
                title="Chance",
                scale=alt.Scale(domain=[0, 1]),
                axis=alt.Axis(format="%", tickCount=4, grid=True),
            ),
            alt.Y("target:N", title=None, sort=None, axis=alt.Axis(ticks=False, domain=False, labelPadding=8)),
            _colours("variable", {"Top 3": ACCENT, "4 to 10": QUIET}),
            alt.Order("variable:N", sort="descending"),
        )
    )
