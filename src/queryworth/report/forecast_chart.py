"""The past beside the future, for the forecast's report and the plan's."""

from collections.abc import Mapping
from datetime import date
from math import ceil, floor

import polars as pl

from queryworth.report.charts import INK, QUIET, amount, colours, layer, svg

_PAST, _MOST_LABELS = "So far", 6


def over_time(
    past: pl.DataFrame, paths: Mapping[str, tuple[str, pl.DataFrame]], first: date | None, title: str, **size: int
) -> str:
    """`paths` are by name: a colour, and rows of month, clicks, low and high. `first` is a day in month 1.

    `past` has month and clicks. A point that was not `measured` is hollow.
    """
    lines = [rows.select("month", "clicks", name=pl.lit(name)) for name, (_, rows) in paths.items()]
    shades = {name: colour for name, (colour, _) in paths.items()}
    if past.height:
        lines, shades = [*lines, past.select("month", "clicks", name=pl.lit(_PAST))], {_PAST: INK, **shades}
    points = pl.concat(lines, how="vertical_relaxed")
    earliest, last = points.select(pl.min("month").alias("first"), pl.max("month")).row(0)
    ticks = list(range(ceil(earliest), floor(last) + 1, ceil((last - earliest + 1) / _MOST_LABELS)))
    axis = {"values": ticks, "format": "d"}
    if first:
        days = pl.select(pl.lit(first).dt.offset_by(pl.lit(pl.Series([f"{tick - 1}mo" for tick in ticks])))).to_series()
        labels = dict(zip(map(str, ticks), days.dt.to_string("%b %Y"), strict=True))
        axis["labelExpr"] = f"{labels!r}[datum.value]"
    scale = {"domain": [earliest - 0.3, last + 0.3], "nice": False}
    x = amount("month", title=None if first else "Months from the start", axis=axis, scale=scale)
    y, low = (amount(field, title=title, axis={"tickCount": 5}) for field in ("clicks", "low"))
    # One month makes neither an area nor a line.
    alone = last == 1
    band = {"type": "rule", "strokeWidth": 12} if alone else {"type": "area"}
    layers = [
        layer(rows, {**band, "opacity": 0.16, "color": colour}, x=x, y=low, y2=amount("high"))
        for colour, rows in paths.values()
    ]
    line = {"type": "line", "strokeWidth": 2.5, "point": alone}
    layers.append(layer(points, line, x=x, y=y, color=colours("name", shades)))
    if past.height:
        now = past.tail(1).select(pl.col("month") + 0.5)
        layers.append(layer(now, {"type": "rule", "color": QUIET, "strokeDash": [4, 4]}, x=x))
        for (measured,), rows in past.group_by("measured", maintain_order=True):
            dot = {"type": "point", "size": 24, "opacity": 1, "stroke": INK, "fill": INK if measured else "white"}
            layers.append(layer(rows, dot, x=x, y=y))
    return svg(*layers, **size)
