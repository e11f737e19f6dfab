"""The paper's Figures 4 to 7."""

from collections.abc import Callable

import altair as alt
import polars as pl

from queryworth.report import charts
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
    x = alt.X("length:Q", title="Keyword length (words, without stop words)")
    x = x.axis(values=lengths, format="d").scale(zero=False, nice=False, padding=12)
    base = alt.Chart({"values": effects.to_dicts()}).encode(x, alt.Color("level:N").legend(symbolOpacity=1))
    title = "Places per unit of relevance"
    band = base.mark_area(opacity=0.14).encode(alt.Y("low:Q", title=title).scale(reverse=True), alt.Y2("high:Q"))
    zero = alt.Chart().mark_rule(color=charts.MUTED, strokeDash=[4, 3]).encode(y=alt.datum(0))
    line = base.mark_line(point=True).encode(alt.Y("estimate:Q", title=title))
    return charts.svg(alt.layer(band, zero, line, data={"values": [{}]}))


def comparison(study: Study, outcome: str) -> str | None:
    """One of Figures 5 to 7: the outcome for each site and keyword, with its interval."""
    cases = study.comparison.drop_nulls(outcome)
    if cases.is_empty():
        return None
    values = [
        {
            "site": f"{case['strength'].capitalize()} site",
            "breadth": f"{case['breadth'].capitalize()} keyword",
            "value": case[outcome],
            "label": _SPELLINGS[outcome](case[outcome]),
            "low": case[f"{outcome}_low"],
            "high": case[f"{outcome}_high"],
        }
        for case in cases.iter_rows(named=True)
    ]
    base = alt.Chart({"values": values}, height=42 * len(values), width=charts.WIDTH - 70).encode(
        alt.Y("site:N", title=None).axis(ticks=False, domain=False, labelPadding=8), alt.YOffset("breadth:N")
    )
    x = alt.X("value:Q", title=None).scale(padding=16, nice=False)
    x = x.axis(format="%" if outcome == "expected_share" else ",~f", tickCount=4, grid=True)
    points = base.mark_circle(size=90, opacity=1).encode(x, alt.Color("breadth:N"))
    intervals = base.mark_rule(strokeWidth=2).encode(alt.X("low:Q"), alt.X2("high:Q"), alt.Color("breadth:N"))
    labels = base.mark_text(dy=-13, fontSize=13, color=charts.INK).encode(x, text="label:N")
    return charts.svg(alt.layer(points, intervals, labels))
