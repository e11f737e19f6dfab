"""Altair charts, drawn once as SVG in the reports' look."""

import base64

import altair as alt
import vl_convert

INK, MUTED, RULE = "#1c2430", "#5d6877", "#e3e7ec"
ACCENT, CONTRAST, QUIET = "#0f6e6a", "#c2571a", "#98a2b0"
PALETTE = [ACCENT, CONTRAST, "#3b5ba9", "#b0407e", "#8a7a12", "#5d6877", "#5aa9d6", "#6b9e3f"]
# Narrow enough for its text to stay legible when a phone scales it down.
WIDTH, HEIGHT = 420, 220

_LABELS = {"labelColor": MUTED, "titleColor": MUTED, "labelFontSize": 13, "titleFontSize": 13, "titleFontWeight": 400}
_THEME = {
    "font": "Helvetica, Arial, sans-serif",
    "background": None,
    "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": HEIGHT},
    "axis": {**_LABELS, "gridColor": RULE, "domainColor": QUIET, "tickColor": QUIET, "labelLimit": 200},
    "axisX": {"labelAngle": 0, "grid": False},
    "legend": {**_LABELS, "orient": "top", "title": None, "labelLimit": 260},
    "header": _LABELS,
    "title": {"color": INK, "fontSize": 14, "anchor": "start"},
    "mark": {"color": ACCENT},
    "range": {"category": PALETTE},
}


def svg(chart: alt.TopLevelMixin) -> str:
    """The chart as a data URL for the `figure` macro. As an image, nothing in it can run."""
    spec = chart.to_dict(validate=False) | {"config": _THEME}
    drawn = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    return "data:image/svg+xml;base64," + base64.b64encode(drawn.encode()).decode()
