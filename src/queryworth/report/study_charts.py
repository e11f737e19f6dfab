"""The paper's Figures 4 to 7."""

from collections.abc import Callable

import polars as pl

from queryworth.report.charts import INK, MUTED, WIDTH, amount, category, layer, svg
from queryworth.report.figures import fixed, number, percent
from queryworth.study.result import Study

_SPELLINGS: dict[str, Callable[[float], str]] = {
    "expected_rank": fixed(1),
    "expected_share": percent,
    "expected_clicks": number,
}
_LEVELS = {"high": "High authority (+1 s.d.)", "low": "Low authority (−1 s.d.)", "any": "Any authority"}


def marginal_effects(study: Study) -> str | None:
    """Figure 4. Rank 1 is best, so the axis is reversed: higher on the page is better."""
    if study.marginal_effects.is_empty():
        return None
    effects = study.marginal_effects.with_columns(pl.col("level").replace_strict(_LEVELS))
    lengths = effects["length"].unique().sort().to_list()
    x = amount(
        "length",
        title="Keyword length (words, without stop words)",
        axis={"values": lengths, "format": "d"},
        scale={"zero": False, "nice": False, "padding": 12},
    )
    colour, title = category("level", legend={"symbolOpacity": 1}), "Places per unit of relevance"
    low, dashed = amount("low", title=title, scale={"reverse": True}), {"color": MUTED, "strokeDash": [4, 3]}
    return svg(
        layer(effects, {"type": "area", "opacity": 0.14}, x=x, y=low, y2=amount("high"), color=colour),
        layer(pl.DataFrame({"zero": [0]}), {"type": "rule", **dashed}, y=amount("zero", title=title)),
        layer(effects, {"type": "line", "point": True}, x=x, y=amount("estimate", title=title), color=colour),
    )


def comparison(study: Study, outcome: str) -> str | None:
    """One of Figures 5 to 7: the outcome for each site and keyword, with its interval."""
    cases = study.comparison.drop_nulls(outcome)
    if cases.is_empty():
        return None
    rows = cases.with_columns(
        site=pl.col("strength").str.to_titlecase() + " site",
        breadth=pl.col("breadth").str.to_titlecase() + " keyword",
        label=pl.Series(map(_SPELLINGS[outcome], cases[outcome])),
    )
    axis = {"format": "%" if outcome == "expected_share" else ",~f", "tickCount": 4, "grid": True}
    x, colour = amount(outcome, title=None, scale={"padding": 16, "nice": False}, axis=axis), category("breadth")
    low, high = amount(f"{outcome}_low"), amount(f"{outcome}_high")
    place = {
        "y": category("site", title=None, axis={"ticks": False, "domain": False, "labelPadding": 8}),
        "yOffset": category("breadth"),
    }
    return svg(
        layer(rows, {"type": "circle", "size": 90, "opacity": 1}, x=x, color=colour, **place),
        layer(rows, {"type": "rule", "strokeWidth": 2}, x=low, x2=high, color=colour, **place),
        layer(rows, {"type": "text", "dy": -13, "fontSize": 13, "color": INK}, x=x, text=category("label"), **place),
        width=WIDTH - 70,
        height=42 * rows.height,
    )
