"""`forecast`: clicks by month with nothing done."""

from datetime import date

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.ranges import whole_range
from queryworth.clicks.trend import Trend
from queryworth.data.files import file_names
from queryworth.data.monthly import Monthly, day_at
from queryworth.data.spans import DAYS_IN_MONTH
from queryworth.data.tables import TRAFFIC_TABLES, Data, require_data
from queryworth.errors import InputError, require_whole
from queryworth.forecasting.findings import forecast_checks
from queryworth.forecasting.past import Past, Table, past_of, read_tables
from queryworth.forecasting.projection import Rows, project_rows, project_site, volume_seasons
from queryworth.forecasting.result import Forecast
from queryworth.preparation import prepare
from queryworth.progress import Progress, silent
from queryworth.remedies import Remedy
from queryworth.settings import Settings

MOST_MONTHS = 36
_FIGURES = {"month": pl.Int64} | dict.fromkeys(["clicks", "clicks_low", "clicks_high", "clicks_now"], pl.Float64)


def forecast(
    data: Data,
    months: int = 12,
    *,
    site: str | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Forecast:
    """Forecast the clicks of each keyword, each page and the whole site, month by month, if nothing is done.

    The site follows its level, a damped trend and its seasons. Each row has a share of that: its recent clicks,
    drawn toward what its impressions and position suggest. Ranges are learnt from the site's own history, if any.

    Parameters
    ----------
    data
        Tables with clicks: traffic, page traffic or daily totals, from one export or from years of days.
    months
        How many, up to 36. Month 1 is the 30.44 days after the last finished day of the data.
    site
        The site's domain, where the files have several sites' traffic.
    settings
        As for `plan`. Only the site, the brand and `days` are used.
    progress
        As for `plan`.

    Returns
    -------
    Forecast
        `site`, `pages` and `keywords`, with 80% ranges; the site's `past`; and in `checks`, what it all rests on.

    Examples
    --------
    >>> ahead = qw.forecast(qw.read("exports/"), months=6)
    >>> ahead.site["month"].to_list()
    [1, 2, 3, 4, 5, 6]
    >>> ahead.pages.columns[:5]
    ['url', 'month', 'clicks', 'clicks_low', 'clicks_high']
    """
    require_data(data, "forecast")
    require_whole("months", months, 1, MOST_MONTHS)
    progress("Reading the history", 0.05)
    prepared = prepare(data, site, settings)
    owners = pl.concat([table["site"].unique() for table in (data.traffic, data.page_traffic, data.totals)])
    if prepared.site_problem and (site or prepared.settings.site or owners.drop_nulls().n_unique() > 1):
        raise prepared.site_problem
    tables = read_tables(prepared)
    _require_clicks(tables)
    past = past_of(tables, prepared.traffic.retired)

    ahead = np.arange(months)[:, None] + np.array([0.0, 1.0])
    volumes = volume_seasons(prepared.data.seasons, past)
    trend, rows = project_site(past, ahead, volumes), {}
    for name, done in (("pages", 0.4), ("keywords", 0.6)):
        if name in tables:
            progress(f"Forecasting the {name}", done)
            rows[name] = project_rows(past, name, ahead, trend, prepared.brand, volumes)
    is_brand = pl.col("keyword").is_in(prepared.brand.implode())
    return Forecast(
        domain=prepared.site,
        unit="month" if tables[past.site.source].timed else "export period",
        whole_site=past.whole_site,
        site=_site_table(past, ahead, trend, rows, prepared.brand),
        keywords=_row_table("keyword", past.tables.get("keywords"), rows.get("keywords")).with_columns(brand=is_brand),
        pages=_row_table("url", past.tables.get("pages"), rows.get("pages")),
        past=dated(past.site.spans, past.end).with_columns(
            clicks=past.site.clicks / np.diff(past.site.spans)[:, 0], measured=past.site.measured
        ),
        checks=forecast_checks(past, trend, rows, prepared),
        files=file_names(prepared.data.sources, [*TRAFFIC_TABLES, "seasons"]),
    )


def dated(spans: Floats, end: date | None) -> pl.DataFrame:
    """month, start and end. A span's month is its middle, where that of the 30.44 days after `end` is 1."""
    days = [(day_at(end, first + 1 / DAYS_IN_MONTH), day_at(end, last)) for first, last in spans]
    dates = pl.DataFrame(days, {"start": pl.Date, "end": pl.Date}, orient="row")
    return dates.select(pl.Series("month", spans.mean(1) + 0.5), pl.all())


def _require_clicks(tables: dict[Table, Monthly]) -> None:
    if not tables:
        raise InputError(
            "The files have no clicks to forecast from. That needs a Search Console export of queries, pages or dates."
        )
    if len({table.timed for table in tables.values()}) > 1:
        raise InputError(
            "Some of the clicks cover a period that the files do not state, and others are dated.",
            Remedy("give the period's length", "days", 90),
        )


def _row_table(key: str, table: Monthly | None, rows: Rows | None) -> pl.DataFrame:
    if not (table and rows):
        return pl.DataFrame(schema={key: pl.String, **_FIGURES})
    order, months = np.argsort(-rows.clicks.sum(1), kind="stable"), rows.clicks.shape[1]
    now = np.where(table.unlisted[:, -1], np.nan, table.clicks[:, -1] / table.months[-1])
    columns = [np.tile(np.arange(1, months + 1), len(order))]
    columns += [*(figure[order].ravel() for figure in (rows.clicks, *rows.ranges())), now[order].repeat(months)]
    figures = pl.DataFrame(dict(zip(_FIGURES, columns, strict=True)), _FIGURES, nan_to_null=True)
    return figures.select(rows.keys.gather(order.repeat(months)).alias(key), pl.all())


def _site_table(past: Past, ahead: Floats, trend: Trend, rows: dict[Table, Rows], brand: pl.Series) -> pl.DataFrame:
    """A remainder is unknown where the site's clicks are only that table's own, or are fewer than it has."""
    low, high = whole_range(trend.clicks, 0, trend.drift)
    names = ["from_keywords", "from_brand", "from_new_keywords", "from_hidden", "from_pages", "from_other_pages"]
    parts: dict[str, Floats] = dict.fromkeys(names, np.full(len(ahead), np.nan))
    if keywords := rows.get("keywords"):
        parts["from_keywords"] = keywords.clicks.sum(0)
        parts["from_brand"] = keywords.clicks[keywords.keys.is_in(brand.implode()).to_numpy()].sum(0)
        parts["from_new_keywords"] = np.maximum(keywords.listed - parts["from_keywords"], 0)
        if past.whole_site and "keywords" in past.coverage:
            parts["from_hidden"] = np.maximum(trend.clicks - keywords.listed, 0)
    if pages := rows.get("pages"):
        parts["from_pages"] = pages.clicks.sum(0)
        if past.coverage.get("pages", np.inf) <= 1:
            parts["from_other_pages"] = np.maximum(trend.clicks - parts["from_pages"], 0)
    figures = pl.DataFrame({"clicks": trend.clicks, "clicks_low": low, "clicks_high": high, **parts}, nan_to_null=True)
    return dated(ahead, past.end).with_columns(pl.col("month").round().cast(pl.Int64)).hstack(figures)
