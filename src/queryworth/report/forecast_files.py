"""A forecast as a report and tables, and in the terminal."""

from datetime import timedelta

import polars as pl

from queryworth.forecasting.result import Forecast
from queryworth.report.charts import ACCENT
from queryworth.report.csv_text import csv_bytes
from queryworth.report.figures import Spelling, Table, right_aligned, roughly
from queryworth.report.forecast_chart import over_time
from queryworth.report.html import render
from queryworth.report.saved import Output
from queryworth.report.terminal import say, show_checks, show_table

_ROWS_SHOWN = 20
_PARTS = {
    "from_keywords": "Known queries",
    "from_brand": "Of which brand",
    "from_new_keywords": "New queries",
    "from_hidden": "Hidden queries",
}


def _clicks(clicks: float) -> str:
    """To three figures, which is already more than a forecast knows."""
    return roughly(clicks, 3)


def _likely(low: float, high: float) -> str:
    return f"{_clicks(low)} to {_clicks(high)}"


def answer(forecast: Forecast) -> list[str]:
    """The result in a few sentences."""
    first, last = forecast.site.row(0, named=True), forecast.site.row(-1, named=True)
    who = "the site" if forecast.whole_site else "the site's listed queries"
    sentences = [
        f"With nothing done, {who} should get about {_clicks(first['clicks'])} clicks in the next {forecast.unit}, "
        f"and likely {_likely(first['clicks_low'], first['clicks_high'])}.",
        f"The latest period had {_clicks(forecast.past['clicks'][-1])} per {forecast.unit}.",
    ]
    if last["month"] > 1:
        likely = _likely(last["clicks_low"], last["clicks_high"])
        sentences.append(f"By {forecast.unit} {last['month']} it is about {_clicks(last['clicks'])} ({likely}).")
    return sentences


def show_forecast(forecast: Forecast) -> None:
    say(" ".join(answer(forecast)), "bold")
    show_table(_months(forecast, parts=False), f"Clicks per {forecast.unit}")
    say()
    show_checks(forecast.checks, passed=True)


def _with_range(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(range=pl.Series([_likely(*ends) for ends in rows["clicks_low", "clicks_high"].rows()]))


def _months(forecast: Forecast, parts: bool = True) -> Table:
    site = _with_range(forecast.site)
    columns: dict[str, Spelling] = {"month": forecast.unit.capitalize()}
    if site["start"].count():
        columns["start"] = ("From", lambda day: f"{day.day} {day:%b %Y}")
    columns |= {"clicks": ("Clicks", _clicks), "range": "Likely range"}
    # A sum is 0 both where a part is unknown and where there is none of it.
    columns |= {name: (header, _clicks) for name, header in _PARTS.items() if parts and site[name].sum()}
    return right_aligned(site, columns)


def _largest(rows: pl.DataFrame, key: str, header: str, forecast: Forecast) -> Table:
    months = forecast.site.height
    rows = _with_range(rows.head(_ROWS_SHOWN * months))
    shown = rows.gather_every(months).select(key, "clicks_now")
    columns: dict[str, Spelling] = {key: header, "clicks_now": ("Now", _clicks)}
    for month in dict.fromkeys([1, months]):
        then = rows.filter(month=month)
        shown = shown.hstack(then.select(pl.col("clicks", "range").name.suffix(str(month))))
        columns[f"clicks{month}"] = (f"{forecast.unit.capitalize()} {month}", _clicks)
        columns[f"range{month}"] = "Likely range"
    return right_aligned(shown, columns)


def _files(forecast: Forecast) -> dict[str, bytes]:
    path, start = forecast.site.rename({"clicks_low": "low", "clicks_high": "high"}), forecast.site["start"][0]
    paths, title = {"With nothing done": (ACCENT, path)}, f"Clicks per {forecast.unit}"
    listings = [("pages", "url", "Page", forecast.pages), ("keywords", "keyword", "Keyword", forecast.keywords)]
    page = render(
        "forecast.html",
        forecast=forecast,
        answer=answer(forecast),
        chart=over_time(forecast.past, paths, start and start + timedelta(15), title),
        months=_months(forecast),
        lists=[
            (name, rows.height // path.height, _largest(rows, key, header, forecast))
            for name, key, header, rows in listings
            if rows.height
        ],
    )
    tables = {name: getattr(forecast, name) for name in ("site", "pages", "keywords", "past")}
    rounded = {f"{name}.csv": rows.with_columns(pl.col(pl.Float64).round(3)) for name, rows in tables.items()}
    return {"report.html": page} | {name: csv_bytes(rows) for name, rows in rounded.items()}


OUTPUT = Output("forecast", 1, Forecast, _files)
