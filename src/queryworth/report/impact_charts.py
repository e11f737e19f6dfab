"""A group's clicks against those expected with nothing done."""

from datetime import date

import polars as pl

from queryworth.report.charts import ACCENT, MUTED, QUIET, ROW_HEIGHT, amount, category, colours, layer, svg

_COLOURS = {"Actual": ACCENT, "Expected with nothing done": QUIET}
_FEWEST_FOR_LINES, _DAYS_SHOWN_SINGLY = 5, 35


def actual_and_expected(timeline: pl.DataFrame, changed: date | None) -> str:
    """Lines through many periods, or bars for a few."""
    title = "Clicks a day" if not timeline["days"].has_nulls() else "Clicks"
    rows = timeline.with_columns(pl.col("clicks", "expected") / pl.col("days").fill_null(1))
    if rows.height > _DAYS_SHOWN_SINGLY and (rows["days"] == 1).all():
        rows, title = _by_week(rows, changed), "Clicks a day, by week"
    as_lines = rows.height >= _FEWEST_FOR_LINES and not rows["start"].has_nulls()
    middle = pl.col("start") + (pl.col("end") - pl.col("start")) / 2
    dates = pl.format("{} to {}", "start", pl.col("end").dt.strftime("%m-%d"))
    when = middle.cast(pl.String) if as_lines else pl.coalesce(dates, "period")
    series = dict(zip(_COLOURS, ("clicks", "expected"), strict=True))
    rows = rows.select(when=when, **series).unpivot(index="when").drop_nulls("value")
    colour, clicks = colours("variable", _COLOURS, title=None), amount("value", title=title, axis={"tickCount": 5})
    if not as_lines:
        periods, pair = category("when", title=None, sort=None), category("variable", sort=None)
        return svg(layer(rows, "bar", x=clicks, y=periods, yOffset=pair, color=colour), width=280, height=ROW_HEIGHT)
    axis = {"format": "%b %-d", "tickCount": 5}
    day = {"field": "when", "type": "temporal", "title": None, "scale": {"type": "utc"}, "axis": axis}
    rule = {"type": "rule", "color": MUTED, "strokeDash": [4, 3]}
    lines = layer(rows, {"type": "line", "strokeWidth": 2.5}, x=day, y=clicks, color=colour)
    return svg(layer(pl.DataFrame({"when": [str(changed)]}), rule, x=day), lines)


def _by_week(days: pl.DataFrame, changed: date | None) -> pl.DataFrame:
    """Weeks are counted from the change, so that none has days from both sides of it."""
    week = (pl.col("start") - changed).dt.total_days() // 7
    weeks = days.group_by(week=week, maintain_order=True)
    return weeks.agg(pl.col("period", "start").first(), pl.col("end").last(), pl.mean("clicks", "expected"))
