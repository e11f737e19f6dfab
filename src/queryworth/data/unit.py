"""What figures are per: a month where the files' period is known, and otherwise that period."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import polars as pl

from queryworth.data.history import Period
from queryworth.data.spans import DAYS_IN_MONTH, days_in
from queryworth.data.tables import Data


@dataclass(frozen=True)
class Unit:
    """What figures are per. `days`, `start` and `end` are those of the measured period, where known."""

    name: Literal["month", "export period"]
    days: int | None = None
    start: date | None = None
    end: date | None = None

    @property
    def scale(self) -> float:
        """Turns the period's counts into the unit."""
        return DAYS_IN_MONTH / self.days if self.days else 1.0

    @property
    def per(self) -> str:
        """What follows a figure in a sentence."""
        return "a month" if self.name == "month" else "in the export's period"


def choose_unit(data: Data, latest: Period, days: int | None) -> Unit:
    """`days` is the user's word for a period that the files do not state."""
    if latest.keywords.height:
        return Unit("month" if latest.days or days else "export period", latest.days or days, latest.start, latest.end)
    return Unit("export period" if data.ads.height and not has_volumes(data) and not ad_days(data, days) else "month")


def has_volumes(data: Data) -> bool:
    return bool(data.keywords.select(pl.coalesce("volume", "volume_high").count()).item())


def ad_days(data: Data, days: int | None) -> int | None:
    """The user's `days` are the ads' only where there is no traffic for them to be about."""
    start, end = data.ads.select(pl.col("start").min(), pl.col("end").max()).row(0)
    return days_in(start, end) if start and end else days if data.traffic.is_empty() else None
