"""A site's pages or keywords, period by period."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from queryworth.arrays import Flags, Floats
from queryworth.data.periods import Slot, crosses_break, in_slots
from queryworth.data.searches import searches_of
from queryworth.data.tables import GOOGLE, Data
from queryworth.evaluation.impact import parameters
from queryworth.evaluation.impact.comparison import Past
from queryworth.evaluation.impact.parameters import MONTH
from queryworth.text.urls import page_key

Kind = Literal["page", "keyword"]


@dataclass(frozen=True)
class Window:
    """The slots compared. `months_ago` is 0 for the last month before the change."""

    before: Flags
    after: Flags
    months_ago: Floats


@dataclass(frozen=True, eq=False)
class Panel:
    """The arrays are (names, slots), with the earliest slot first. `placed` is position times impressions.

    A row that a slot lacks had at most its `floor` of clicks, which is 0 unless the export was cut.
    `table` is that of the data which it was made from.
    """

    kind: Kind
    names: pl.Series
    slots: list[Slot]
    listed: csr_array
    clicks: csr_array
    impressions: csr_array
    placed: csr_array
    floor: Floats
    by_google: bool
    table: str

    @property
    def is_dated(self) -> bool:
        return all(slot.start and slot.end for slot in self.slots)

    @property
    def days(self) -> Floats:
        """Periods of no stated length are taken to be alike."""
        return np.array([slot.days or MONTH for slot in self.slots], np.float64)

    def window(self, day: date | None, most_days: int) -> Window:
        """A period with the change well inside it is on neither side. Of undated periods, the last is after."""
        if not self.is_dated or day is None:
            order = np.arange(len(self.slots))[::-1]
            return Window(order == 1, order == 0, np.zeros(len(order)))
        starts, ends = (
            np.array([(getattr(slot, side) - day).days for slot in self.slots]) for side in ("start", "end")
        )
        leeway = np.floor(parameters.OVERLAP * self.days)
        earlier, later = ends < leeway, starts >= -leeway
        months_ago = np.maximum(ends[earlier].max(initial=ends[0]) - ends, 0) // MONTH
        after = later & (ends < most_days)
        after[np.flatnonzero(later)[:1]] = True
        return Window(earlier & (months_ago < parameters.MONTHS_BEFORE), after, months_ago.astype(np.float64))

    def span(self, slots: Flags) -> tuple[date | None, date | None]:
        chosen = np.flatnonzero(slots)
        return (self.slots[chosen[0]].start, self.slots[chosen[-1]].end) if len(chosen) else (None, None)

    def crosses_break(self, window: Window) -> bool:
        return self.by_google and crosses_break(*self.span(window.before | window.after))

    def seen(self, slots: Flags) -> Flags:
        return np.asarray(self.listed @ slots.astype(np.float64) > 0)

    def doubt(self, weights: Floats) -> Floats:
        """A row that fell out of a cut export is put halfway to the cut, and may be wrong by as much."""
        return np.asarray(np.maximum(self.floor @ weights - self.listed @ (self.floor * weights), 0) / 2)

    def total(self, weights: Floats) -> Floats:
        """Each row's clicks, with a weight for each slot."""
        return np.asarray(self.clicks @ weights + self.doubt(weights))

    def path(self, weights: Floats) -> Floats:
        """Each slot's clicks, with a weight for each row."""
        return np.asarray(weights @ self.clicks + (weights.sum() - weights @ self.listed) * self.floor / 2)

    def past(self, window: Window) -> Past:
        usual = window.before * parameters.DISCOUNT**window.months_ago
        last = (window.before & (window.months_ago == 0)).astype(np.float64)
        months = self._months(usual)
        shown, placed = self.impressions @ usual, self.placed @ usual
        past = Past(
            clicks=self.total(usual) / months,
            lately=self.total(last) / self._months(last),
            impressions=np.where(shown > 0, shown / months, np.nan),
            position=np.divide(placed, shown, out=np.full(len(shown), np.nan), where=placed > 0),
        )
        return past.by_clicks_alone() if self.crosses_break(window) else past

    def _months(self, weights: Floats) -> Floats:
        """For each row. A young page's months start when it is first shown, or its growth would be credited."""
        since = np.cumsum((weights * self.days)[::-1])[::-1] / MONTH
        if self.kind == "keyword" or self.floor.any():
            return np.full(len(self.names), since[0])
        months = since[self.listed.indices[self.listed.indptr[:-1]]]
        return np.where(months > 0, months, since[0])


def cut_floor(clicks: pl.Expr, is_cut: bool) -> pl.Expr:
    """The most clicks that a row missing from one period's export can have had."""
    return pl.when(is_cut | (clicks.len() >= parameters.CUT_ROWS)).then(clicks.min()).otherwise(0)


def panel_of(data: Data, kind: Kind) -> Panel | None:
    """Of one site's data. Pages' own figures are best, for they hold every query. None without any clicks."""
    queries = data.traffic.drop_nulls("clicks")
    if kind == "keyword":
        return _panel(data, "traffic", queries, kind)
    pages = data.page_traffic.drop_nulls("clicks").with_columns(period=pl.lit(None, pl.String))
    own = _panel(data, "page_traffic", pages, kind)
    if own and len(own.slots) > 1:
        return own
    # Where the queries' days were summed, their pages' were kept.
    by_day = data.summed_page_traffic.drop_nulls("clicks")
    others = queries.filter(~pl.col("start").is_in(by_day["start"].unique().implode()).fill_null(False))
    summed = _panel(data, "traffic", pl.concat([others, by_day], how="diagonal").drop_nulls("url"), kind)
    return summed if summed and (not own or len(summed.slots) > 1) else own


def _panel(data: Data, table: str, rows: pl.DataFrame, kind: Kind) -> Panel | None:
    if rows.is_empty():
        return None
    rows, slots = in_slots(rows)
    slots = slots[::-1]
    column = pl.col("slot").replace_strict({slot.number: at for at, slot in enumerate(slots)}, default=None)
    rows = rows.filter(column.is_not_null())
    rows = searches_of(rows).with_columns(name="keyword") if kind == "keyword" else _by_page(rows)
    rows = rows.drop_nulls("name").with_columns(column=column)
    floors = rows.group_by("column").agg(cut_floor(pl.col("clicks"), data.is_cut(table)))
    floor = np.zeros(len(slots))
    floor[floors["column"].to_numpy()] = floors["clicks"].to_numpy()
    names = rows["name"].unique().sort()
    cells = (rows["name"].cast(pl.Enum(names)).to_physical().to_numpy(), rows["column"].to_numpy())

    def spread(values: pl.Series) -> csr_array:
        return csr_array((values.fill_null(0).to_numpy(), cells), shape=(len(names), len(slots)))

    listed = spread(pl.ones(rows.height, eager=True))
    listed.data[:] = 1
    return Panel(
        kind=kind,
        names=names,
        slots=slots,
        listed=listed,
        clicks=spread(rows["clicks"]),
        impressions=spread(rows["impressions"]),
        placed=spread(rows["impressions"] * rows["position"]),
        floor=floor,
        by_google=all(source.engine in (None, GOOGLE) for source in data.sources if table in source.tables),
        table=table,
    )


def _by_page(rows: pl.DataFrame) -> pl.DataFrame:
    """Each page's `name` is its shortest spelling, so that links to its sections count as it."""
    urls = rows.select(pl.col("url").unique()).sort(pl.col("url").str.len_bytes(), "url")
    return rows.join(urls.with_columns(name=pl.col("url").first().over(page_key(pl.col("url")))), on="url")
