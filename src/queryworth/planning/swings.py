"""How far each assumed setting moves the gain of the chosen pages."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl
from msgspec import structs

from queryworth.clicks.curve import ClickCurve
from queryworth.columns import takes
from queryworth.gains.simulation import Prospects, simulate
from queryworth.planning.actions import work
from queryworth.planning.outcomes import naming, outcomes, with_work
from queryworth.planning.parameters import Swings
from queryworth.planning.result import SWINGS
from queryworth.ranks.forecast import RankForecast
from queryworth.ranks.work import Work
from queryworth.settings import Settings

# Each setting's value if its effect were so many times as large.
_SCALED: dict[str, Callable[[float, float], float]] = {
    "position_factor": lambda value, times: max(value**times, 0.01),
    "chance_of_no_movement": lambda value, times: min(value / times, 1),
    "added_page_authority": lambda value, times: min(value * times, 100),
    "chance_new_page_ranks": lambda value, times: min(value * times, 1),
}


@takes(with_work.takes, work["worked retitle_lift"], naming["page"], outcomes["gain"])
def swings(
    rows: pl.DataFrame,
    pages: pl.DataFrame,
    prospects: Prospects,
    forecast: RankForecast,
    curve: ClickCurve,
    settings: Settings,
) -> pl.DataFrame:
    """SWINGS for the same `pages` and work, widest first. Only their keywords are drawn again, and of many a sample."""
    planned = rows.with_row_index().filter("worked", pl.col("page").is_in(pages.drop_nulls("gain")["page"].implode()))
    ordered = planned.drop_nulls("gain").sort("gain", descending=True, maintain_order=True)
    largest, rest = ordered.head(Swings.KEYWORDS), ordered.slice(Swings.KEYWORDS)
    sample = rest.gather_every(rest.height // Swings.KEYWORDS + 1)
    drawn = pl.concat([largest, sample])
    weight = np.repeat([1, rest.height / max(sample.height, 1)], [largest.height, sample.height])
    chosen = with_work(rows, prospects).take(index := drawn["index"].to_numpy().astype(np.int64))
    by_links, total = chosen.reworked & ~np.isnan(chosen.lift), float(ordered["gain"].sum())
    assumed = np.isnan(chosen.lift) & ~chosen.enters
    applies = {
        **dict.fromkeys(["position_factor", "chance_of_no_movement"], assumed),
        "added_page_authority": by_links,
        "chance_new_page_ranks": chosen.enters | (chosen.reworked & (chosen.listed_share > 0)),
    }

    def gain_with(name: str, value: float) -> float:
        other, moved = structs.replace(settings, **{name: value}), np.flatnonzero(applies[name])
        links = forecast.lift(Work(page_authority=other.added_page_authority))[index]
        changed = replace(chosen, lift=np.where(by_links, drawn["retitle_lift"].to_numpy() * links, chosen.lift))
        gains = simulate(changed.take(moved), np.zeros(len(moved), np.int64), curve, forecast.lift_spread, other)
        return total + float(weight[moved] @ (gains.mean - drawn["gain"].to_numpy()[moved]))

    found = []
    for name, scaled in _SCALED.items():
        if applies[name].any():
            value = getattr(settings, name)
            less, more = (round(scaled(value, times), 2) for times in Swings.TIMES)
            found.append((name, value, less, gain_with(name, less), more, gain_with(name, more)))
    width = (pl.col("gain_if_more") - pl.col("gain_if_less")).abs()
    table = pl.DataFrame(found, SWINGS, orient="row").filter(width > Swings.TRIFLE * abs(total))
    return table.sort(width, descending=True, maintain_order=True)
