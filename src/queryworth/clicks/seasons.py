"""Rises and falls that come each year. A span is a start and an end, in months after the data ends."""

from datetime import date
from typing import NamedTuple

import numpy as np

from queryworth.arrays import Floats
from queryworth.clicks import parameters
from queryworth.data.spans import DAYS_IN_MONTH

_YEAR = 12
# A longer period blurs the months that it holds.
_LONGEST_PERIOD = 1.5


class Years(NamedTuple):
    """In logs: `seasons` (rows, spans) against the latest period, and the last year's `growth` (rows,) a month."""

    seasons: Floats
    growth: Floats


def overlaps(spans: Floats, asked: Floats) -> Floats:
    """(spans, asked): the months that each pair shares."""
    shared: Floats = np.minimum(spans[:, 1:], asked[:, 1]) - np.maximum(spans[:, :1], asked[:, 0])
    return shared.clip(0)


def rates_during(rates: Floats, spans: Floats, asked: Floats) -> Floats:
    """The mean of `rates` (..., spans) during each span `asked`. NaN where too little of that is known."""
    shared = overlaps(spans, asked)
    known = shared.sum(0) >= parameters.KNOWN_SHARE * (asked[:, 1] - asked[:, 0])
    return np.asarray(rates @ shared / np.where(known, shared.sum(0), np.nan))


def earlier_years(rates: Floats, spans: Floats, ahead: Floats) -> Years | None:
    """What `rates` (rows, spans) did at this time of earlier years, less their growth. None without a whole year."""
    short = spans[:, 1] - spans[:, 0] <= _LONGEST_PERIOD
    if not short[-1]:
        return None
    since = (ahead.mean(1) - spans[-1].mean()) % _YEAR
    asked = np.vstack([spans[-1], spans[-1] + _YEAR, spans[-1] + since[:, None]])
    years = []
    for back in range(_YEAR, round(spans[-1, 1] - spans[0, 0]) + 1, _YEAR):
        logs = np.log(rates_during(rates[:, short], spans[short], asked - back) + parameters.FEW_CLICKS)
        if np.isnan(logs).any():
            break
        growth = logs[:, 1:2] - logs[:, :1]
        trust = 1 / (1 + (growth / parameters.SEASON_GROWTH) ** 2)
        years.append(
            Years(trust * (logs[:, 2:] - logs[:, :1] - growth * since / _YEAR), (trust * growth)[:, 0] / _YEAR)
        )
    return Years(np.mean([year.seasons for year in years], axis=0), years[0].growth) if years else None


def calendar_shares(spans: Floats, end: date) -> Floats:
    """(12, spans): the share of each span that falls in each calendar month, from January."""
    shares = np.zeros((_YEAR, len(spans)))
    for at, (first, last) in enumerate(np.round(spans * DAYS_IN_MONTH).astype(int)):
        months = (np.datetime64(end) + np.arange(first + 1, last + 1)).astype("datetime64[M]").astype(int) % _YEAR
        shares[:, at] = np.bincount(months, minlength=_YEAR) / len(months)
    return shares
