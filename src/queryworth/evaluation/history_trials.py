"""The forecast with nothing done, tried on the site's own past, beside carrying the last period forward."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.special import xlogy

from queryworth.arrays import Floats
from queryworth.clicks.parameters import BUSY_CLICKS
from queryworth.clicks.ranges import whole_range
from queryworth.data.monthly import Monthly
from queryworth.evaluation.result import KEYWORDS_AHEAD, LAST_MONTH, OURS, PAGES_AHEAD, SITE_AHEAD
from queryworth.evaluation.scores import Attempt, Trial
from queryworth.forecasting.past import Table, past_of, read_tables
from queryworth.forecasting.projection import project_rows, project_site, volume_seasons
from queryworth.preparation import Preparation

_FEWEST_ROWS, _FEWEST_CLICKS, _FEWEST_DATES = 20, 30, 4
# Clicks added to the last period's, so that a row with none is not ruled out. The baseline gets its best.
_ADDED = (0.02, 0.1, 0.2, 0.5)
_ROW_TESTS: dict[Table, str] = {"pages": PAGES_AHEAD, "keywords": KEYWORDS_AHEAD}
_REMEDY = "The last month is as good a guide here. A longer history would help."


def history_trials(prepared: Preparation, dates: int, most_rows: int, seed: int) -> list[Trial]:
    """Forecasts are made from each of the latest `dates`, for the next period and the third."""
    tables = read_tables(prepared)
    trials = [_of_site(tables[past_of(tables).site.source], prepared)] if tables else []
    for name, table in tables.items():
        if name in _ROW_TESTS:
            sample = np.random.default_rng(seed).permutation(len(table.keys)) < most_rows
            trials.append(_of_rows(name, table.only(sample), prepared, dates))
    return [trial for trial in trials if trial]


def _origins(table: Monthly, dates: int) -> Iterator[tuple[Monthly, list[int], Floats]]:
    """The table as it stood, the later periods, and their spans from then."""
    count = len(table.total)
    for known in range(max(1, count - dates), count):
        later = [at for at in (known, known + 2) if at < count]
        yield table.until(known), later, table.spans[later] - table.spans[known - 1, 1]


def _known_seasons(prepared: Preparation, before: Monthly) -> pl.DataFrame:
    """Later search volumes would give the answer away."""
    seasons = prepared.data.seasons
    return seasons.filter(pl.col("month").dt.month_end() <= before.end) if before.end else seasons.clear()


def _of_site(table: Monthly, prepared: Preparation) -> Trial | None:
    if len(table.total) <= _FEWEST_DATES or table.total.sum() < _FEWEST_CLICKS:
        return None
    parts = []
    for date, (before, later, ahead) in enumerate(_origins(table, len(table.total))):
        past = past_of({"totals": before})
        trend = project_site(past, ahead, volume_seasons(_known_seasons(prepared, before), past))
        said, carried = (rate * table.months[later] for rate in (trend.clicks, before.total[-1] / before.months[-1]))
        parts.append([np.full(len(later), date), table.total[later], said, carried, *whole_range(said, 0, trend.drift)])
    dates, actual, said, carried, low, high = np.hstack(parts)
    ours, theirs = (np.abs(np.log((actual + 1) / (clicks + 1))) for clicks in (said, carried))
    attempts = {
        OURS: Attempt(ours, None, 1.0 * ((low <= actual) & (actual <= high))),
        LAST_MONTH: Attempt(theirs, None),
    }
    return Trial(SITE_AHEAD, "forecasts of the site's clicks", LAST_MONTH, _REMEDY, pl.Series(dates), actual, attempts)


def _of_rows(name: Table, table: Monthly, prepared: Preparation, dates: int) -> Trial | None:
    """Errors are of how the clicks were shared among the rows, since the site's own error is common to them all."""
    keys, parts = [], []
    for before, later, ahead in _origins(table, dates):
        seen = before.seen
        last, actual = before.clicks[seen, -1:], table.clicks[seen][:, later]
        if len(last) < _FEWEST_ROWS or min(last.sum(), actual.sum()) < _FEWEST_CLICKS:
            continue
        past = past_of({name: before.only(seen)})
        volumes = volume_seasons(_known_seasons(prepared, before), past)
        rows = project_rows(past, name, ahead, project_site(past, ahead, volumes), prepared.brand, volumes)
        low, high = rows.ranges(table.months[later])
        held = np.where(last >= BUSY_CLICKS, (low <= actual) & (actual <= high), np.nan)
        errors = [_deviance(actual, said) for said in (rows.clicks, *(last + added for added in _ADDED))]
        parts.append([figure.ravel() for figure in (actual, held, *errors)])
        keys.append(rows.keys.gather(np.arange(len(last)).repeat(len(later))))
    if not parts:
        return None
    actual, held, ours, *carried = np.hstack(parts)
    attempts = {OURS: Attempt(ours, None, held), LAST_MONTH: Attempt(min(carried, key=np.sum), None)}
    # From one period there is no history to weigh, and one date is too few for a verdict.
    subject = f"forecasts of the {name}' later clicks" if len(table.total) > 2 else ""
    return Trial(_ROW_TESTS[name], subject, LAST_MONTH, _REMEDY, pl.concat(keys), actual, attempts, dates=len(parts))


def _deviance(actual: Floats, said: Floats) -> Floats:
    """Poisson deviance, once each period's forecasts are scaled to its actual total."""
    said = np.maximum(said, 1e-3)
    said = said * np.maximum(actual.sum(0), 1e-9) / said.sum(0)
    return np.asarray(2 * (xlogy(actual, actual / said) - actual + said))
