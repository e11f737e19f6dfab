"""One group of changes, measured."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from queryworth.arrays import Flags, Floats, Indices
from queryworth.evaluation.impact import comparison, parameters
from queryworth.evaluation.impact.comparison import Comparison, Expectation
from queryworth.evaluation.impact.naming import Named
from queryworth.evaluation.impact.panel import Panel, Window
from queryworth.evaluation.impact.parameters import MONTH
from queryworth.sources.changes import CONTROL

# What became of a changed row.
COMPARED, NEW, UNDER_CUT, NO_BEFORE, NO_AFTER = "compared", "new", "under the cut before", "no days before", "too early"
_NUMBERS = ["clicks", "expected", "lift", "lift_low", "lift_high"]
_MORE_NUMBERS = ["extra_clicks", "extra_low", "extra_high", "new_clicks", "detectable"]
GROUPS = {
    **{"group": pl.String, **dict.fromkeys(_NUMBERS, pl.Float64), "verdict": pl.String},
    **{
        **dict.fromkeys(_MORE_NUMBERS, pl.Float64),
        **dict.fromkeys(["wait_days", "days", "rows", "controls"], pl.Int64),
    },
    **{"kind": pl.String, **dict.fromkeys(["date", "before_start", "before_end", "after_start", "after_end"], pl.Date)},
}


@dataclass(frozen=True)
class Measured:
    """`figures` is its row of `Impact.groups`. `fit` is whether every date had controls fit to compare with.

    `rests_on` names the one row without which the lift would have the other sign.
    """

    figures: dict[str, Any]
    rows: pl.DataFrame
    timeline: pl.DataFrame
    fit: bool
    crosses_break: bool
    rests_on: str | None


@dataclass(frozen=True)
class _Batch:
    """The rows changed on one day. `compared` are those with a past, and `found` is for them."""

    window: Window
    rows: pl.DataFrame
    compared: Indices
    found: Comparison | None


def measure(named: Named, group: str, most_days: int) -> Measured:
    panel, own = named.panel, named.changed.filter(group=group)
    batches = [_batch(named, rows, most_days) for rows in own.partition_by("date", maintain_order=True)]
    rows = pl.concat(batch.rows for batch in batches)
    found = [batch.found for batch in batches if batch.found]
    before = np.any([batch.window.before for batch in batches], axis=0)
    after = np.any([batch.window.after for batch in batches], axis=0)
    days, fit = int(max(panel.days @ batch.window.after for batch in batches)), all(each.fit for each in found)
    compared, new = rows.filter(status=COMPARED), rows.filter(status=NEW)["clicks"]
    figures: dict[str, Any] = {
        "group": group,
        "verdict": "inconclusive",
        "new_clicks": new.sum() if len(new) else None,
        "days": days if panel.slots[-1].days else None,
        "rows": rows.height,
        "controls": int(np.count_nonzero(sum(each.controls for each in found))),
        "kind": panel.kind,
        "date": own["date"].min(),
    }
    figures["before_start"], figures["before_end"] = panel.span(before)
    figures["after_start"], figures["after_end"] = panel.span(after)
    rests_on = None
    if found:
        expected = Expectation.joined([each.expected for each in found])
        figures |= _effect(compared, expected, float(new.sum()), days, fit)
        shares = expected.weights * (compared["clicks"].to_numpy() - expected.clicks) * np.sign(figures.get("lift", 0))
        if figures["verdict"] != "inconclusive" and len(shares) > 1 and shares.max() >= shares.sum():
            rests_on = compared["name"][int(shares.argmax())]
    elif len(new):
        figures |= {"clicks": new.sum(), "expected": 0, "extra_clicks": new.sum()}
        figures |= {"verdict": "won"} if new.sum() >= parameters.NEW_CLICKS else {}
    elif NO_AFTER in rows["status"]:
        figures["wait_days"] = _days_to_first_answer(panel, own["date"].min())
    crosses = any(panel.crosses_break(batch.window) for batch in batches if batch.found)
    return Measured(figures, rows, _timeline(panel, group, batches, before, after), fit, crosses, rests_on)


def _effect(rows: pl.DataFrame, expected: Expectation, new: float, days: int, fit: bool) -> dict[str, Any]:
    clicks, doubt = rows["clicks"].to_numpy(), rows["doubt"].to_numpy()
    seen, unaided = float(clicks.sum()), float(expected.clicks.sum())
    figures: dict[str, Any] = {"clicks": seen, "expected": unaided}
    if not fit:
        # A plain before and after would be taken for the work's effect.
        return figures | {"expected": None}
    if max(seen, unaided) < 1:
        # No click where none was due is not a loss of 100%.
        return figures
    lift, extra = comparison.lift(clicks, doubt, expected), comparison.extra(clicks, doubt, expected)
    figures |= {"lift": lift.value, "lift_low": lift.low, "lift_high": lift.high, "verdict": lift.verdict}
    figures |= {"extra_clicks": extra.value + new, "extra_low": extra.low + new, "extra_high": extra.high + new}
    figures["detectable"] = comparison.detectable(expected)
    figures["wait_days"] = (
        comparison.days_to_verdict(lift.value, expected, days) if lift.verdict == "inconclusive" else 0
    )
    return {name: None if value == np.inf else value for name, value in figures.items()}


def _days_to_first_answer(panel: Panel, day: Any) -> int | None:
    last = panel.slots[-1].end
    return MONTH - min((last - day).days + 1, 0) if last and isinstance(day, date) else None


def _batch(named: Named, changed: pl.DataFrame, most_days: int) -> _Batch:
    panel, rows = named.panel, changed["row"].to_numpy().astype(np.int64)
    window = panel.window(changed["date"][0], most_days)
    after, seen = window.after.astype(np.float64), panel.seen(window.before)
    clicks, found = panel.total(after), None
    status = np.where(seen[rows], COMPARED, UNDER_CUT if panel.floor[window.before].any() else NEW)
    if not window.after.any():
        status = np.full(len(rows), NO_AFTER)
    elif not window.before.any():
        status = np.full(len(rows), NO_BEFORE)
    compared, expected = rows[status == COMPARED], np.where(status == NEW, 0, np.nan)
    if len(compared):
        months = float(panel.days @ after) / MONTH
        found = comparison.compare(panel.past(window), clicks, compared, _untouched(named, window, seen, rows), months)
        expected[status == COMPARED] = found.expected.clicks if found.fit else np.nan
    table = changed.select("group", name=panel.names.gather(rows), date="date").with_columns(
        clicks=pl.when(bool(window.after.any())).then(pl.Series(clicks[rows])),
        expected=pl.Series(expected).fill_nan(None),
        doubt=panel.doubt(after)[rows],
        status=pl.Series(status),
    )
    return _Batch(window, table, compared, found)


def _untouched(named: Named, window: Window, seen: Flags, own: Indices) -> Indices:
    """Rows with no change in the days compared. If a test held enough of them out, those alone."""
    start, end = named.panel.span(window.before | window.after)
    held_out = named.changed.filter(group=CONTROL)["row"].to_numpy()
    during = pl.col("date").is_between(start, end) if start else pl.lit(True)
    free = seen.copy()
    free[named.touched.filter(during.fill_null(True))["row"].to_numpy()] = False
    free[held_out] = seen[held_out]
    free[named.changed.filter(pl.col("group") != CONTROL, during.fill_null(True))["row"].to_numpy()] = False
    free[own] = False
    held_out = held_out[free[held_out]]
    return (held_out if len(held_out) >= parameters.ENOUGH_CONTROLS else np.flatnonzero(free)).astype(np.int64)


def _timeline(panel: Panel, group: str, batches: list[_Batch], before: Flags, after: Flags) -> pl.DataFrame:
    """The expected clicks follow the controls' from period to period: at the group's own level before the change."""
    clicks, expected = np.zeros(len(panel.slots)), np.zeros(len(panel.slots))
    has_past = any(batch.found for batch in batches)
    for batch in batches:
        names = batch.rows.filter(status=COMPARED if has_past else NEW)["name"]
        clicks += (own := panel.path(panel.names.is_in(names.implode()).to_numpy().astype(np.float64)))
        if batch.found:
            shape, later = panel.path(batch.found.controls), np.cumsum(batch.window.after) > 0
            scaled = (
                _scaled(shape, batch.window.after, float(batch.found.expected.clicks.sum()), panel.days),
                _scaled(shape, batch.window.before, float(own @ batch.window.before), panel.days),
            )
            expected += np.where(later, *scaled) if batch.found.fit else np.nan
    used = np.flatnonzero(before | after)
    is_drawn = has_past or any(NEW in batch.rows["status"] for batch in batches)
    shown = np.arange(used[0], used[-1] + 1) if is_drawn else used[:0]
    periods = [(group, slot.label, slot.start, slot.end, slot.days) for slot in (panel.slots[at] for at in shown)]
    types = {"group": pl.String, "period": pl.String, "start": pl.Date, "end": pl.Date, "days": pl.Int64}
    return pl.DataFrame(periods, types, orient="row").with_columns(
        clicks=clicks[shown], expected=pl.Series(expected[shown]).fill_nan(None)
    )


def _scaled(shape: Floats, slots: Flags, total: float, days: Floats) -> Floats:
    shape = shape if shape @ slots else days
    return np.asarray(shape * total / (shape @ slots))
