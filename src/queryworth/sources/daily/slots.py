"""Which days are summed together: only those that no window of a plan or a forecast would set apart."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import pairwise

import polars as pl

from queryworth.data.monthly import dated_periods
from queryworth.data.parameters import FRESH_DAYS, LEAST_DAYS, LONGEST_QUIET_SPELL
from queryworth.data.periods import UNFINISHED, Slot, Stretch, count_unfinished, next_period
from queryworth.sources.daily.parameters import PRESENT_DAYS, PRESENT_WEIGHT, PREVIOUS_DAYS

_GOLDEN = (5**0.5 - 1) / 2


def lay_slots(shown: pl.DataFrame, spans: Iterable[tuple[date, date]]) -> pl.DataFrame:
    """For each `date` of those `shown` with their impressions: its slot, and that slot's start, end and period.

    No slot lies partly in one of the `spans`, so that exports which overlap can be compared. Days are best sampled in
    order of their `turn`, which spreads any number of them evenly.
    """
    shown = shown.sort("date", descending=True)
    days = [Slot(at, None, day, day, seen) for at, (day, seen) in enumerate(shown["date", "impressions"].rows())]
    unfinished = count_unfinished(days, None)
    latest = next_period(days[unfinished:])
    past = unfinished + len(latest.slots)
    previous = next_period(days[past:], latest.days or 1)

    def after(first: int, length: int) -> int:
        return first + len(Stretch(tuple(days[first : first + length])).latest(length).slots)

    # Each cut is the number of a slot's latest day.
    ends = {past, past + len(previous.slots)}
    cuts = {*range(unfinished + 1), after(unfinished, FRESH_DAYS), *ends, after(past, LEAST_DAYS)}
    month = unfinished
    while month < len(days):
        step = PRESENT_DAYS if month < past else PREVIOUS_DAYS if month < max(ends) else LEAST_DAYS
        within = (after(month, length) for length in range(step, LEAST_DAYS, step))
        # A sliver would cost as many rows as a week.
        cuts.update(cut for cut in within if cut < max(ends) and min(abs(cut - end) for end in ends) > FRESH_DAYS)
        cuts.add(month := after(month, LEAST_DAYS))
    # A forecast's months are the same, unless days are missing.
    cuts.update(period.slots[-1] + 1 for period in dated_periods(days[unfinished:], days[unfinished].end or date.max))
    edges = [edge for first, last in spans for edge in (first, last + timedelta(1))]
    for at, (later, earlier) in enumerate(pairwise(shown["date"]), 1):
        if (later - earlier).days - 1 > LONGEST_QUIET_SPELL or any(earlier < edge <= later for edge in edges):
            cuts.add(at)
    number = pl.int_range(pl.len())
    slots = shown.select(
        "date",
        slot=number.is_in(cuts).cum_sum().cast(pl.Int32),
        period=pl.when(number < unfinished).then(pl.lit(UNFINISHED)),
        turn=((number + 1) * _GOLDEN % 1) * pl.when(number < past).then(1).otherwise(PRESENT_WEIGHT),
    )
    return slots.with_columns(start=pl.min("date").over("slot"), end=pl.max("date").over("slot"))
