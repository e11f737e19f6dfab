"""The plan report's charts."""

import polars as pl

from queryworth.planning.result import Plan
from queryworth.report.charts import ACCENT, CONTRAST, MUTED, QUIET, ROW_HEIGHT, amount, category, colours, layer, svg
from queryworth.report.plan_summary import per

_ODDS_SHOWN, _LAST_POSITION = 10, 20


def path_chart(plan: Plan) -> str:
    """Clicks month by month, with the work and without it."""
    base = pl.col("baseline").fill_null(0)
    ranges = plan.months.select("month", low=base + pl.col("gain_low"), high=base + pl.col("gain_high"))
    paths = plan.months.select("month", **{"With the work": base + pl.col("gain"), "Doing nothing": base})
    labels = plan.months["date"].dt.to_string("%b %Y").to_list()
    axis = {"values": paths["month"].gather_every(paths.height // 4).to_list(), "format": "d", "labelFlush": True}
    if labels[0]:
        axis["labelExpr"] = f"{labels!r}[datum.value - 1]"
    title = None if labels[0] else "Months from the start"
    month = amount("month", title=title, axis=axis, scale={"domain": [1, paths.height], "nice": False})
    clicks = f"Clicks {per(plan)}"
    band = layer(ranges, {"type": "area", "opacity": 0.15}, x=month, y=amount("low", title=clicks), y2=amount("high"))
    lines = layer(
        paths.unpivot(index="month"),
        {"type": "line", "strokeWidth": 2.5},
        x=month,
        y=amount("value", title=clicks, axis={"tickCount": 5}),
        color=colours("variable", {"With the work": ACCENT, "Doing nothing": MUTED}),
    )
    return svg(band, lines)


def curve_chart(plan: Plan) -> str:
    """The site's click rate by position, with the measurements behind it, beside the generic curve."""
    names = {"site": "This site", "generic": "Generic curve"} if plan.curve.basis == "fitted" else {"site": "Assumed"}
    rates = plan.curve.rates.rename(names).unpivot(list(names.values()), index="position")
    seen = plan.curve.observed.filter(pl.col("position") <= _LAST_POSITION).select(
        "position", value=pl.col("clicks") / pl.col("impressions")
    )
    scale = {"domain": [1, _LAST_POSITION], "nice": False}
    position = amount("position", title="Position", scale=scale, axis={"values": [1, 3, 5, 10, 15, 20]})
    rate = amount("value", title="Clicks per impression", axis={"format": "%", "tickCount": 5})
    colour = colours("variable", dict(zip(names.values(), [ACCENT, CONTRAST], strict=False)))
    return svg(
        layer(rates, {"type": "line", "strokeWidth": 2.5}, x=position, y=rate, color=colour),
        layer(seen, {"type": "circle", "size": 50, "color": MUTED}, x=position, y=rate),
    )


def odds_chart(plan: Plan) -> str | None:
    """The best pages' chances for their target keywords, with the work done."""
    best = plan.pages.filter("chosen").drop_nulls("p_top10").head(_ODDS_SHOWN)
    if best.is_empty():
        return None
    odds = best.select("target", **{"Top 3": pl.col("p_top3"), "4 to 10": pl.col("p_top10") - pl.col("p_top3")})
    # Cutting a long label by its letters spares most of the measuring that cutting it by its width takes.
    labels = {"ticks": False, "domain": False, "labelPadding": 8, "labelExpr": "truncate(datum.label, 30)"}
    bars = layer(
        odds.unpivot(index="target"),
        "bar",
        x=amount("value", title="Chance", scale={"domain": [0, 1]}, axis={"format": "%", "tickCount": 4, "grid": True}),
        y=category("target", title=None, sort=None, axis=labels),
        color=colours("variable", {"Top 3": ACCENT, "4 to 10": QUIET}),
        order=category("variable", sort="descending"),
    )
    return svg(bars, width=250, height=ROW_HEIGHT)
