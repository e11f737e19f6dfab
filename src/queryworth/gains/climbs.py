"""What a site's own keywords got when they climbed, beside those that stayed put."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.optimize import least_squares

from queryworth.arrays import Floats, Indices
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.generic import seen_share
from queryworth.clicks.parameters import PAGE_ONE, SPREAD
from queryworth.data.parameters import LEAST_DAYS
from queryworth.data.periods import Slot, Stretch, crosses_break, in_slots
from queryworth.data.searches import added_up, searches_of
from queryworth.gains.parameters import Climbing
from queryworth.gains.response import Response, steps
from queryworth.preparation import Preparation

_MOVE, _LATER = pl.col("position_later") / pl.col("position"), pl.col("clicks_later")
_STAYED = _MOVE.is_between(*Climbing.STAYED)


def own_response(prepared: Preparation, curve: ClickCurve) -> Response:
    """The measured default, moved toward the site's own history as far as that is sure."""
    if prepared.traffic.previous is None:
        return Response()
    return fit_response(past_moves(prepared, curve), curve, Response())


def past_moves(prepared: Preparation, curve: ClickCurve) -> pl.DataFrame:
    """Keywords that climbed or stayed put between two months, with the clicks `expected` later had they stayed."""
    rows, slots = in_slots(prepared.data.traffic)
    months = list(_months(slots[len(prepared.traffic.unfinished.slots) :]))
    numbers = {slot.number: at for at, month in enumerate(months) for slot in month.slots}
    rows = searches_of(rows.filter(pl.col("slot").is_in(numbers), ~pl.col("keyword").is_in(prepared.brand.implode())))
    month = pl.col("slot").replace_strict(numbers, return_dtype=pl.Int64).alias("month")
    sums = rows.group_by("keyword", month).agg(added_up()).drop_nulls().sort("keyword", "month")
    alike = [
        (earlier, later)
        for later in range(len(months))
        for earlier in range(later + 1, min(later + 1 + Climbing.MONTHS_APART, len(months)))
        if not crosses_break(months[earlier].start, months[later].end)
    ]
    pairs = pl.DataFrame(alike, {"month": pl.Int64, "later": pl.Int64}, orient="row")
    moves = (
        sums.filter(pl.col("impressions") >= Climbing.LEAST_IMPRESSIONS)
        .join(pairs, on="month", maintain_order="left_right")
        .join(sums.rename({"month": "later"}), on=["keyword", "later"], suffix="_later", maintain_order="left")
        .filter(_STAYED | _MOVE.is_between(*Climbing.CLIMBED))
    )
    # A lucky month is not repeated, so clicks are shrunk toward the curve's (a gamma prior with the usual spread).
    usual, shape = pl.col("impressions") * pl.Series(curve.rate(moves["position"].to_numpy())), SPREAD**-2
    moves = moves.with_columns(expected=(pl.col("clicks") + shape) / (1 + shape / usual))
    later, expected = (column.filter(_STAYED).sum().over("month", "later") for column in (_LATER, pl.col("expected")))
    # A few large keywords may decide the trend.
    drift = (pl.col("expected") ** 2).filter(_STAYED).sum().over("month", "later") * (Climbing.DRIFT / expected) ** 2
    return moves.filter(later >= Climbing.LEAST_CLICKS).with_columns(
        pl.col("expected") * later / expected, trend_error=(drift + 1 / later).sqrt()
    )


def _months(slots: list[Slot]) -> Iterator[Stretch]:
    """The latest first. A longer period, or one of unknown length, stands for a month."""
    for _ in range(Climbing.MONTHS):
        if not slots:
            return
        # Each slot has a day at least.
        month = Stretch(tuple(slots[: LEAST_DAYS if slots[0].start else 1])).latest(LEAST_DAYS)
        if (month.days or LEAST_DAYS) >= LEAST_DAYS:
            yield month
        slots = slots[len(month.slots) :]


def fit_response(moves: pl.DataFrame, curve: ClickCurve, prior: Response) -> Response:
    """The weights under which the climbers from page one, and those from further down, get the clicks that they got.

    Sums are matched, as a plan adds gains up. Their errors are by keyword, since one keyword is in many pairs.
    """
    climbs = moves.filter(~_STAYED)
    if (climbers := climbs["keyword"].n_unique()) < Climbing.LEAST_KEYWORDS:
        return prior
    start, end = climbs["position"].to_numpy(), climbs["position_later"].to_numpy()
    parts, centre = np.column_stack(steps(curve, start, end)), np.array([prior.in_top, prior.below])
    unmoved = climbs["expected"].to_numpy() * seen_share(end) / seen_share(start)
    got, keyword = climbs["clicks_later"].to_numpy(), climbs["keyword"].rle_id().to_numpy()
    pair = climbs["month"].to_numpy() * Climbing.MONTHS + climbs["later"].to_numpy()
    zones = np.array([start <= PAGE_ONE, start > PAGE_ONE])

    def forecast(weights: Floats) -> Floats:
        return np.asarray(unmoved * np.exp(parts @ weights), np.float64)

    first = forecast(centre)
    totals = zones @ first
    # About each zone's own level, so that being far from the prior does not count as noise.
    levels = (zones @ got + 1) / (totals + 1)
    drift = [
        _variance(keyword[zone], got[zone] - level * first[zone], max(level, 1) * first[zone])
        for zone, level in zip(zones, levels, strict=True)
    ]
    of_trend = np.square([np.bincount(pair, zone * first * climbs["trend_error"].to_numpy()) for zone in zones]).sum(1)
    error = np.sqrt(drift + of_trend + totals + 1)

    def misfit(weights: Floats) -> Floats:
        return np.append(zones @ (got - forecast(weights)) / error, (weights - centre) / Climbing.SITE_SD)

    in_top, below = least_squares(misfit, centre, bounds=(0, np.inf)).x
    return Response(float(in_top), float(below), climbers)


def _variance(keyword: Indices, missed: Floats, expected: Floats) -> float:
    """Of a sum of clicks. One large keyword sets the level that it is measured from, so the usual drift is a floor."""
    misses, sizes = np.bincount(keyword, missed), np.bincount(keyword, expected)
    return float(max(misses @ misses, Climbing.DRIFT**2 * sizes @ sizes))
