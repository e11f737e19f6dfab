"""Gain: clicks with the work done less clicks with nothing done, from paired draws. Arrays only."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import expit, ndtr, ndtri

from queryworth.arrays import Flags, Floats, Indices
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.generic import opened_share, seen_share
from queryworth.gains.parameters import (
    DRAWS,
    DRIFT,
    LONG_SHOT_BOUND,
    LUCKY_SHARE,
    PAGES_DRAWN,
    RANGE,
    ROUGH_DRAWS,
    WORLDS,
)
from queryworth.gains.response import Response
from queryworth.parallel import each, slices
from queryworth.ranks.parameters import MOST_LIFT
from queryworth.ranks.positions import position_at
from queryworth.settings import Settings

_KEYWORDS_AT_ONCE = 512
_UNRANKED = 1000.0
_TOPS = (3.5, 10.5)


def _even_points(dimensions: int) -> Floats:
    """(dimensions, DRAWS) points that fill the unit cube evenly; the first dimension ascends.

    Every keyword uses the same ones, so its forecast does not move when another keyword is added or left out.
    """
    steps = np.sqrt([2, 3, 5, 7, 11, 13][: dimensions - 1])
    scattered = np.outer(steps, np.arange(1, DRAWS + 1)) % 1
    points: Floats = (np.vstack([np.arange(DRAWS), scattered.argsort().argsort()]) + 0.5) / DRAWS
    return points


_SETBACK, _VOLUME, *_REST = _even_points(5)
_CURVE_ERROR, _EFFECT_ERROR, _WANDER = ndtri(_REST)


@dataclass(frozen=True)
class Appeal:
    """How each keyword is clicked, beside the curve's typical one."""

    effect: Floats  # on the log odds of a click
    spread: Floats  # of that effect
    kept_share: Floats  # of clicks, after the results page's features

    def __getitem__(self, rows: slice | Indices) -> "Appeal":
        return Appeal(self.effect[rows], self.spread[rows], self.kept_share[rows])


@dataclass(frozen=True)
class Prospects:
    """One entry per keyword; NaN is unknown. `cumulative` is (keywords, cuts), and the last two are the site's."""

    position: Floats
    searches_low: Floats
    searches_high: Floats
    impressions: Floats
    clicks: Floats  # as measured, or as a vendor estimates them
    appeal: Appeal  # where it stands
    fresh_appeal: Appeal  # with a page that comes to rank
    lift: Floats  # work divides the position by this; NaN where the movement is assumed
    enters: Flags  # a page that does not rank yet is to be made to
    reworked: Flags  # a page that ranks gets more than a title, so it does no worse than a new one would
    listed_share: Floats  # of the searches, those that would be known if the site did not rank
    cumulative: Floats  # a new page's rank distribution, if it ranks
    within_reach: Floats  # the share of that page's chance which the site's own record leaves
    response: Response
    usual_page: float | None = None  # the clicks behind `within_reach`

    def take(self, rows: slice | Indices) -> "Prospects":
        of_keywords = {name: values for name, values in vars(self).items() if isinstance(values, np.ndarray | Appeal)}
        taken: dict[str, Any] = {name: values[rows] for name, values in of_keywords.items()}
        return replace(self, **taken)


@dataclass(frozen=True)
class Gains:
    """Per keyword, but `page_draws`, which is (pages, DRAWS)."""

    clicks_now: Floats
    mean: Floats
    low: Floats
    high: Floats
    position: Floats  # the median with the work; NaN if it more likely than not stays unranked
    p_top3: Floats
    p_top10: Floats
    afresh: Floats  # the part of the mean that rests on ranking as a new page would
    page_draws: Floats


def assumed_factors(settings: Settings) -> Floats:
    """What work multiplies a position by in each draw, where the data cannot tell."""
    moves = 1 - settings.chance_of_no_movement
    moved = moves > _SETBACK
    factors = np.ones(DRAWS)
    factors[moved] = settings.position_factor * np.exp(settings.position_factor_spread * ndtri(_SETBACK[moved] / moves))
    return np.sort(factors)


def simulate(prospects: Prospects, pages: Indices, curve: ClickCurve, lift_spread: float, settings: Settings) -> Gains:
    """`pages` numbers each keyword's page from 0. A page's keywords rise and fall together."""
    page_draws = np.zeros((pages.max(initial=-1) + 1, DRAWS))

    def part(rows: slice) -> tuple[Floats, Indices, Floats]:
        figures, gain = _outcomes(prospects.take(rows), curve, lift_spread, settings)
        numbers, members = np.unique(pages[rows], return_inverse=True)
        sums = np.zeros((len(numbers), DRAWS))
        np.add.at(sums, members, np.nan_to_num(gain))
        return figures, numbers, sums

    parts = each(part, slices(len(pages), _KEYWORDS_AT_ONCE))
    for _, numbers, sums in parts:
        page_draws[numbers] += sums
    now, mean, low, high, position, p_top3, p_top10, afresh = np.hstack([figures for figures, _, _ in parts])
    return Gains(now, mean, low, high, position, p_top3, p_top10, afresh, page_draws)


def _outcomes(prospects: Prospects, curve: ClickCurve, lift_spread: float, settings: Settings) -> tuple[Floats, Floats]:
    """The keywords' figures in the order of `Gains`, and their (keywords, DRAWS) gains."""
    today, enters = _today(prospects), prospects.enters
    searches, known = _searches(prospects, _VOLUME), ~np.isnan(prospects.searches_low + prospects.searches_high)
    without = _drawn_clicks(prospects, today, searches, curve)
    now = np.where(np.isnan(prospects.clicks), without.mean(1), prospects.clicks)[:, None]
    bounds = 0 - now, np.maximum(searches - now, 0)

    def gain_at(position: Floats) -> Floats:
        change = _drawn_clicks(prospects, position, searches, curve) - without
        # The curve's error differs by position, which must not turn a climb into a loss.
        return np.clip(np.where(position <= today, np.maximum(change, 0), np.minimum(change, 0)), *bounds)

    moved = _moved(prospects, np.hypot(lift_spread, settings.fitted_effect_spread), settings)
    gain = gain_at(moved)
    # A fitted gain is that of its lift. How much pages differ is assumed, so that sets only the range.
    spread_out = (prospects.lift != 1) & ~np.isnan(prospects.lift)
    mean = gain_at(_moved(prospects, 0, settings)).mean(1) if spread_out.any() else gain.mean(1)
    gain[spread_out] = _with_mean(gain[spread_out], mean[spread_out])
    wandering = moved * np.where(enters[:, None], 1, np.exp(DRIFT * _WANDER))
    odds = np.array([(wandering < cut).mean(1) for cut in _TOPS])
    median, afresh = moved[:, DRAWS // 2].copy(), np.zeros(len(mean))

    if len(rows := np.flatnonzero(enters | (prospects.reworked & (prospects.listed_share > 0)))):
        reached, share, won = _entry(
            prospects.take(rows), searches[rows], now[rows] + mean[rows, None], curve, settings
        )
        gain[rows], afresh[rows] = gain[rows] + won, won.mean(1)
        odds[:, rows] += (1 - odds[:, rows]) * share * np.array([(reached < cut).mean(1) for cut in _TOPS])
        middle = (DRAWS // 2 / np.maximum(share, 1 / DRAWS)).astype(int)
        likely = reached[np.arange(len(rows)), np.minimum(middle, DRAWS - 1)]
        median[rows] = np.minimum(median[rows], np.where(middle < DRAWS, likely, _UNRANKED))

    gain, mean, afresh = (settings.gain_factor * values for values in (gain, mean, afresh))
    gain = np.where(known[:, None], np.clip(gain, *bounds), np.nan)
    figures = [
        np.where(known, now[:, 0], prospects.clicks),
        np.where(known, np.minimum(mean + afresh, bounds[1].mean(1)), np.nan),
        *np.quantile(gain, RANGE, axis=1),
        np.where(median < _UNRANKED, median, np.nan),
        *np.where(np.isnan(prospects.position) & ~enters, np.nan, odds),
        afresh,
    ]
    return np.array(figures), gain


def _today(prospects: Prospects) -> Floats:
    return np.nan_to_num(prospects.position, nan=_UNRANKED)[:, None]


def _searches(prospects: Prospects, shares: Floats | float = 0.5) -> Floats:
    """So far through each keyword's range, on a log scale. Unknown searches count as one."""
    low, high = (np.nan_to_num(end, nan=1)[:, None] for end in (prospects.searches_low, prospects.searches_high))
    return low if np.array_equal(low, high) else (low + 1) * ((high + 1) / (low + 1)) ** shares - 1


def _moved(prospects: Prospects, spread: float, settings: Settings) -> Floats:
    """(keywords, DRAWS) positions with the work done, best first. They start from today's, so no work moves nothing."""
    today, lift = _today(prospects), prospects.lift[:, None]
    most = np.fmax(np.fmax(lift, 1 / lift), MOST_LIFT)
    fitted = np.clip(lift ** -(1 - spread * ndtri(_SETBACK)), 1 / most, most)
    factor = np.where(np.isnan(lift), assumed_factors(settings), fitted)
    stays = prospects.enters | np.isnan(prospects.position)
    return np.where(stays[:, None], today, np.maximum(1, today * factor))


def _with_mean(gain: Floats, mean: Floats) -> Floats:
    """Scales each row's gains, or its losses if the `mean` is one, until they average that."""
    leading = np.where(gain * mean[:, None] > 0, gain, 0)
    size, lacking = leading.mean(1), mean - gain.mean(1)
    scaled: Floats = gain + leading * np.divide(lacking, size, out=np.zeros_like(size), where=size != 0)[:, None]
    return scaled


def _entry(
    prospects: Prospects, searches: Floats, otherwise: Floats, curve: ClickCurve, settings: Settings
) -> tuple[Floats, Floats, Floats]:
    """Ranking as a new page would: (keywords, DRAWS) positions, the share of their chance that counts, and the gains.

    A page that ranks already gets only the part that the clicks which it would have `otherwise` lack. So ranking badly
    is never worth less than not ranking at all.
    """
    chance, fresh = settings.chance_new_page_ranks, prospects.fresh_appeal
    ranks, reached = _SETBACK[chance > _SETBACK] / (chance or 1), np.full((len(searches), DRAWS), _UNRANKED)
    if len(ranks):
        reached[:, : len(ranks)] = position_at(prospects.cumulative, np.tile(ranks, (len(searches), 1)))
    error = curve.log_odds_error(reached) * _CURVE_ERROR + fresh.spread[:, None] * _EFFECT_ERROR
    clicks = _without_windfalls(np.minimum(_fresh_clicks(fresh, reached, searches, curve, error), searches), chance)
    # A share scales the outcomes, because a chance of a few in a thousand would fall between the draws.
    worth = prospects.within_reach * prospects.listed_share * clicks.mean(1)
    had = np.divide(otherwise[:, 0], worth, out=np.ones_like(worth), where=worth > np.abs(otherwise[:, 0]))
    share = prospects.within_reach * np.where(prospects.enters, 1, prospects.listed_share * (1 - had))
    return (
        reached,
        share,
        share[:, None] * np.where(prospects.enters[:, None], np.maximum(clicks - otherwise, 0), clicks),
    )


def _drawn_clicks(prospects: Prospects, position: Floats, searches: Floats, curve: ClickCurve) -> Floats:
    # A keyword's own record already makes up for the curve's error where it stands.
    recorded = np.where(np.isnan(prospects.impressions[:, None]), 0, curve.log_odds_error(_today(prospects)))
    of_curve = np.abs(curve.log_odds_error(position) - recorded) * _CURVE_ERROR
    return _moved_clicks(
        prospects, position, searches, curve, of_curve + prospects.appeal.spread[:, None] * _EFFECT_ERROR
    )


def _without_windfalls(gain: Floats, chance: float) -> Floats:
    """Shrinks a long shot's luckiest draws until its mean is at most two thirds of the top of its range.

    Otherwise a 1% chance of topping a huge keyword, which no backtest can confirm, would lead the plan. The bound is
    stated for an even chance of ranking at all, and scales with that chance. An ordinary prospect is left as it is.
    """
    top = np.quantile(gain, max(RANGE[1], 1 - LUCKY_SHARE * chance), axis=1, keepdims=True)
    ordinary = np.minimum(gain, top)
    room = np.maximum(min(1, LONG_SHOT_BOUND * chance) * top - ordinary.mean(1, keepdims=True), 0)
    luck = (gain - ordinary).mean(1, keepdims=True)
    tamed: Floats = ordinary + (gain - ordinary) * np.divide(room, luck, out=np.ones_like(luck), where=luck > room)
    return tamed


def typical_clicks(prospects: Prospects, position: Floats, curve: ClickCurve) -> Floats:
    """Clicks at one position each, with no draws: enough to compare kinds of work. Unknown searches count as one."""
    searches, there = _searches(prospects), np.nan_to_num(np.maximum(position, 1), nan=_UNRANKED)[:, None]
    moved = _moved_clicks(prospects, there, searches, curve)[:, 0]
    fresh = _fresh_clicks(prospects.fresh_appeal, there, searches, curve)[:, 0]
    return np.where(np.isnan(prospects.position), fresh, moved)


def typical_entry(prospects: Prospects, curve: ClickCurve) -> Floats:
    """(keywords, ROUGH_DRAWS) equally likely clicks of a new page that ranks, before the site's record is counted."""
    ranks = np.tile((np.arange(ROUGH_DRAWS) + 0.5) / ROUGH_DRAWS, (len(prospects.position), 1))
    return _fresh_clicks(prospects.fresh_appeal, position_at(prospects.cumulative, ranks), _searches(prospects), curve)


def _moved_clicks(
    prospects: Prospects, position: Floats, searches: Floats, curve: ClickCurve, error: Floats | float = 0
) -> Floats:
    """Today's impressions and click rate, each changed as a move from today's position changes it."""
    today, appeal, measured = _today(prospects), prospects.appeal, prospects.impressions[:, None]
    shown = np.where(np.isnan(measured), searches * opened_share(today), measured) * (today < _UNRANKED)
    log_odds = curve.log_odds(today) + appeal.effect[:, None] + prospects.response.rise(curve, today, position)
    clicks: Floats = shown / seen_share(today) * seen_share(position) * expit(log_odds + error)
    return clicks * appeal.kept_share[:, None]


def _fresh_clicks(
    appeal: Appeal, position: Floats, searches: Floats, curve: ClickCurve, error: Floats | float = 0
) -> Floats:
    rate = expit(curve.log_odds(position) + appeal.effect[:, None] + error) * appeal.kept_share[:, None]
    clicks: Floats = searches * opened_share(position) * (position < _UNRANKED) * rate
    return clicks


def total_range(page_draws: Floats, shared_error: float) -> tuple[float, float]:
    """The range of a sum of pages whose outcomes are correlated (a Gaussian copula with one common factor)."""
    # The many small pages' own luck averages out; only the largest need theirs drawn.
    ordered = np.sort(page_draws[np.argsort(-page_draws.std(1), kind="stable")], axis=1)
    large, small = ordered[:PAGES_DRAWN], ordered[PAGES_DRAWN:]
    drawn, averaged = _luck(shared_error)
    total = np.take_along_axis(large, drawn[: len(large)], axis=1).sum(0) + small.sum(0)[averaged].mean(1)
    low, high = np.quantile(total, RANGE)
    return float(low), float(high)


@lru_cache(maxsize=1)
def _luck(shared_error: float) -> tuple[Indices, Indices]:
    """Which of its ordered draws a page has in each world: (pages, worlds), and (worlds, evenly spread own luck)."""
    rng, common = np.random.default_rng(0), ndtri((np.arange(WORLDS) + 0.5) / WORLDS)

    def draw(shared: Floats, own: Floats) -> Indices:
        share = ndtr(np.sqrt(shared_error) * shared + np.sqrt(1 - shared_error) * own)
        return np.asarray(np.minimum(share * DRAWS, DRAWS - 1), np.int64)

    own = np.array([rng.permutation(common) for _ in range(PAGES_DRAWN)])
    return draw(common, own), draw(common[:, None], ndtri((np.arange(32) + 0.5) / 32))
