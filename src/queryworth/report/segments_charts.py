"""A segment fit's charts."""

import altair as alt
import numpy as np
import polars as pl

from queryworth.report.charts import ACCENT, CONTRAST, PALETTE, QUIET, WIDTH, svg
from queryworth.segments.counts import CLICKS
from queryworth.segments.result import SegmentFit

MOST_POINTS, TRACE_POINTS, TOP_CLICKS = 400, 200, 7


def _chart(rows: pl.DataFrame) -> alt.Chart:
    return alt.Chart({"values": rows.to_dicts()})


def _segment_colour(fit: SegmentFit) -> alt.Color:
    names = [f"Segment {number}" for number in fit.segments["segment"]]
    return alt.Color("name:N", scale=alt.Scale(domain=names, range=PALETTE), legend=alt.Legend(columns=4))


def profiles(fit: SegmentFit) -> str:
    rows = fit.segments.with_columns(name=pl.format("Segment {}", "segment"))
    base = _chart(rows).encode(color=_segment_colour(fit))
    x = alt.X("clicks_per_search_low:Q", title="Clicks per search")
    measure, title = (
        ("sponsored_share", "Sponsored share") if fit.specification.has_ads else ("size", "Share of searches")
    )
    y = alt.Y(f"{measure}:Q", title=title, axis=alt.Axis(format=".0%", tickCount=5))
    across = base.mark_rule().encode(x=x, x2="clicks_per_search_high:Q", y=y)
    upward = base.mark_rule().encode(x="clicks_per_search:Q", y=f"{measure}_low:Q", y2=f"{measure}_high:Q")
    size = alt.Size("size:Q", legend=None, scale=alt.Scale(domain=[0, 1], range=[30, 1500]))
    return svg(across + upward + base.mark_circle(opacity=0.85).encode(x="clicks_per_search:Q", y=y, size=size))


def mix(fit: SegmentFit) -> str:
    rows = fit.mix_by_popularity.unpivot(pl.selectors.starts_with("segment_"), index="keyword_rank")
    rows = rows.with_columns(name=pl.col("variable").str.replace("segment_", "Segment "))
    x = alt.X("keyword_rank:N", sort=None, title="Keyword rank, most searched first")
    y = alt.Y(
        "value:Q", title="Share of searches", axis=alt.Axis(format=".0%", tickCount=5), scale=alt.Scale(domain=[0, 1])
    )
    bars = _chart(rows).mark_bar().encode(x=x, y=y, color=_segment_colour(fit), order="name:N")
    return svg(bars.properties(width=WIDTH))


def click_distribution(fit: SegmentFit) -> str:
    clicks = pl.col("clicks").clip(0, TOP_CLICKS).cast(pl.String).replace(str(TOP_CLICKS), f"{TOP_CLICKS}+")
    rows = fit.click_distribution.group_by(clicks, maintain_order=True).sum().unpivot(index="clicks")
    bars = _chart(rows).mark_bar().properties(width=WIDTH)
    return svg(
        bars.encode(
            x=alt.X("clicks:N", title="Clicks in a search"),
            xOffset="variable:N",
            y=alt.Y("value:Q", title="Share of searches", axis=alt.Axis(format=".0%", tickCount=5)),
            color=alt.Color("variable:N", scale=alt.Scale(range=[QUIET, ACCENT])),
        )
    )


def keyword_clicks(fit: SegmentFit) -> str:
    rows = fit.keywords.head(MOST_POINTS).select(observed=CLICKS / pl.col("searches"), predicted="clicks_per_search")
    top = float(rows.to_numpy().max())
    x, y = (
        alt.X("observed:Q", title="Observed clicks per search", axis=alt.Axis(tickCount=6)),
        alt.Y("predicted:Q", title="Predicted"),
    )
    diagonal = _chart(pl.DataFrame({"observed": [0.0, top], "predicted": [0.0, top]})).mark_line(
        color=QUIET, strokeWidth=1
    )
    return svg(diagonal.encode(x=x, y=y) + _chart(rows).mark_circle(opacity=0.6).encode(x=x, y=y))


def leanings(fit: SegmentFit) -> str:
    """Keywords from the whole range of popularity, against the log's own sponsored share."""
    evenly = np.unique(np.geomspace(1, fit.keywords.height, 4 * MOST_POINTS).round().astype(int)) - 1
    names = {"ads": "Leans to ads", "either": "Either", "seo": "Leans to SEO"}
    rows = fit.keywords[evenly].select("searches", "sponsored_share", pl.col("leans").replace(names))
    y = alt.Y("sponsored_share:Q", title="Sponsored share", axis=alt.Axis(format=".0%", tickCount=5))
    points = _chart(rows).mark_circle(opacity=0.7)
    overall = _chart(pl.DataFrame({"sponsored_share": [fit.exploration.sponsored_share]})).mark_rule(color=QUIET)
    return svg(
        overall.encode(y=y)
        + points.encode(
            x=alt.X(
                "searches:Q",
                title="Searches",
                scale=alt.Scale(type="log", nice=False, padding=12),
                axis=alt.Axis(format="~s"),
            ),
            y=y,
            color=alt.Color("leans:N", scale=alt.Scale(domain=list(names.values()), range=[CONTRAST, QUIET, ACCENT])),
        ).properties(width=2 * WIDTH)
    )


def slowest_trace(fit: SegmentFit) -> str:
    slowest = int(fit.parameters["ess"].arg_min() or 0)
    name, values = list(fit.posterior().items())[slowest]
    picked = np.unique(np.linspace(0, values.shape[1] - 1, TRACE_POINTS).astype(int))
    sweep = (picked + 1) * fit.sweeps // values.shape[1]
    rows = pl.concat(
        pl.DataFrame({"sweep": sweep, "value": chain[picked]}).with_columns(chain=pl.lit(f"Chain {number}"))
        for number, chain in enumerate(values, start=1)
    )
    y = alt.Y("value:Q", title=name.replace("_", " ").capitalize(), scale=alt.Scale(zero=False))
    lines = _chart(rows).mark_line(strokeWidth=1, opacity=0.75)
    return svg(lines.encode(x=alt.X("sweep:Q", title="Sweep after warm-up"), y=y, color="chain:N"))


def convergence(fit: SegmentFit) -> str:
    x = alt.X("ess:Q", title="Effective draws", axis=alt.Axis(tickCount=5))
    y = alt.Y("r_hat:Q", title="R-hat", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=5))
    limits = _chart(pl.DataFrame({"ess": [fit.sampling.min_ess], "r_hat": [fit.sampling.max_r_hat]}))
    rule = limits.mark_rule(color=CONTRAST, strokeDash=[4, 3])
    points = _chart(fit.parameters.select("ess", "r_hat")).mark_circle(opacity=0.7, size=45)
    return svg(points.encode(x=x, y=y) + rule.encode(x=x) + rule.encode(y=y))
