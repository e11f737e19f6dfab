"""The past carried over any spans ahead: the site's clicks, and each table's rows as shares of them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks import parameters
from queryworth.clicks.ranges import whole_range
from queryworth.clicks.seasons import calendar_shares
from queryworth.clicks.shares import FITTED, Constants, Shares, share_out
from queryworth.clicks.trend import Trend, carry_forward
from queryworth.forecasting.past import Past, Table

_CALENDAR = [str(month) for month in range(1, 13)]


@dataclass(frozen=True, eq=False)
class Rows:
    """A table's `keys`, and their `clicks` (keys, spans) a month. `listed` adds those of rows that it lacks so far."""

    keys: pl.Series
    clicks: Floats
    listed: Floats
    shares: Shares
    trend: Trend

    def ranges(self, months: Floats | float = 1.0) -> tuple[Floats, Floats]:
        """For the clicks of so many months."""
        return whole_range(self.clicks * months, self.shares.variance, self.trend.drift)


@dataclass(frozen=True, eq=False)
class Volumes:
    """Searches in each calendar month against the year's mean: `index` (keywords, 12), and `usual` for any other."""

    keywords: pl.Series
    index: Floats
    usual: Floats

    def of(self, keywords: pl.Series) -> Floats:
        row = keywords.replace_strict(self.keywords, range(len(self.keywords)), default=-1, return_dtype=pl.Int64)
        return np.asarray(np.vstack([self.index, self.usual])[row.to_numpy()])


def volume_seasons(seasons: pl.DataFrame, past: Past | None) -> Volumes | None:
    """From the keywords with a whole year. The usual pattern is weighted by their clicks, or else their searches."""
    month = pl.col("month").dt.month().cast(pl.String)
    years = seasons.drop_nulls().group_by("keyword", month).agg(pl.col("volume").mean())
    years = years.filter(pl.len().over("keyword") == 12, pl.col("volume").sum().over("keyword") > 0)
    if years.is_empty():
        return None
    wide = years.pivot("month", index="keyword", values="volume").sort("keyword")
    volumes = wide.select(_CALENDAR).to_numpy()
    index, weights = np.maximum(volumes / volumes.mean(1, keepdims=True), parameters.LOWEST_SEASON), volumes.mean(1)
    if past and past.end and (table := past.tables.get("keywords")):
        clicks = wide["keyword"].replace_strict(table.keys, table.clicks[:, -1], default=0.0).to_numpy()
        if clicks.any():
            weights = clicks / (index @ calendar_shares(table.spans[-1:] - past.lag("keywords"), past.end))[:, 0]
    return Volumes(wide["keyword"], index, weights @ index / weights.sum())


def project_site(past: Past, ahead: Floats, volumes: Volumes | None = None) -> Trend:
    index = None
    if volumes and past.end:
        index = volumes.usual @ calendar_shares(np.vstack([past.site.spans, ahead]), past.end)
    return carry_forward(past.site.clicks, past.site.spans, ahead, index)


def project_rows(
    past: Past,
    name: Table,
    ahead: Floats,
    site: Trend,
    brand: pl.Series,
    volumes: Volumes | None = None,
    constants: Constants = FITTED,
) -> Rows:
    """A table that shares no period with the site's clicks follows its own."""
    table, index = past.tables[name], None
    ahead = ahead + past.lag(name)
    if volumes and table.end and name == "keywords":
        calendar = calendar_shares(np.vstack([table.spans, ahead]), table.end)
        index = volumes.of(table.keys) @ calendar / (volumes.usual @ calendar)
    shares = share_out(table, ahead, table.keys.is_in(brand.implode()).to_numpy(), index, constants)
    trend = site if name in past.coverage else carry_forward(table.total, table.spans, ahead)
    listed = trend.clicks * past.coverage.get(name, 1.0)
    return Rows(table.keys, shares.shares * listed, listed, shares, trend)
