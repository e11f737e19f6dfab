"""Gain: clicks with the work done less clicks with nothing done, from paired draws. Arrays only."""

from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np
from scipy.special import expit, ndtr, ndtri

from queryworth.arrays import Flags, Floats, Indices
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.generic import seen_share
from queryworth.gains.parameters import DRAWS, DRIFT, LONG_SHOT_BOUND, LUCKY_SHARE, PAGES_DRAWN, RANGE, WORLDS
from queryworth.parallel import each, slices
from queryworth.ranks.parameters import MOST_LIFT
from queryworth.ranks.positions import position_at
from queryworth.settings import Settings

_KEYWORDS_AT_ONCE = 512
_UNRANKED = 1000.0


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
class Prospects:
    """One entry per keyword; NaN is unknown. `cumulative` is (keywords, cuts), the rest are (keywords,)."""

    position: Floats
    searches_low: Floats
    searches_high: Floats
    impressions: Floats
    clicks: Floats
    effect: Floats  # on the log odds of a click
    effect_spread: Floats
    kept_share: Floats  # of clicks, after the results page's features
    lift: Floats  # work divides the position by this; NaN where the movement is assumed
    enters: Flags  # a page that does not rank yet is to be made to
    cumulative: Floats  # such a page's rank distribution, if it ranks
    within_reach: Floats  # the share of that page's chance which the site's own record leaves

    def take(self, rows: slice | Indices) -> "Prospects":
        return Prospects(*(getattr(self, field.name)[rows] for field in fields(self)))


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
    clicks_now, mean, low, high, position, p_top3, p_top10 = np.hstack([figures for figures, _, _ in parts])
    return Gains(clicks_now, mean, low, high, position, p_top3, p_top10, page_draws)


def _outcomes(prospects: Prospects, curve: ClickCurve, lift_spread: float, settings: Settings) -> tuple[Floats, Floats]:
    """The keywords' figures in the order of `Gains`, and their (keywords, DRAWS) gains."""
    moved, enters = _positions(prospects, lift_spread, settings), prospects.enters
    clicks_now, gain = _clicks(prospects, moved, curve)
    # A share scales the outcomes, because a chance of a few in a thousand would fall between the draws.
    share = np.where(enters, prospects.within_reach, 1)
    gain[enters] = share[enters, None] * _without_windfalls(gain[enters], settings.chance_new_page_ranks)
    gain *= settings.gain_factor
    wandering = moved * np.where(enters[:, None], 1, np.exp(DRIFT * _WANDER))
    unknown = np.where(np.isnan(prospects.position) & ~enters, np.nan, 0)
    today = _today(prospects)[:, 0]
    middle = (DRAWS // 2 / np.maximum(share, 1 / DRAWS)).astype(int)
    median = np.where(middle < DRAWS, moved[np.arange(len(moved)), np.minimum(middle, DRAWS - 1)], today)
    figures = [
        clicks_now,
        gain.mean(1),
        *np.quantile(gain, RANGE, axis=1),
        np.where(median < _UNRANKED, median, np.nan),
        *(share * (wandering < cut).mean(1) + (1 - share) * (today < cut) + unknown for cut in (3.5, 10.5)),
    ]
    return np.array(figures), gain


def _today(prospects: Prospects) -> Floats:
    return np.nan_to_num(prospects.position, nan=_UNRANKED)[:, None]


def _positions(prospects: Prospects, lift_spread: float, settings: Settings) -> Floats:
    """(keywords, DRAWS) positions with the work done, best first. They start from today's, so no work moves nothing."""
    today, lift = _today(prospects), prospects.lift[:, None]
    response = np.maximum(0, 1 - np.hypot(lift_spread, settings.fitted_effect_spread) * ndtri(_SETBACK))
    fitted = np.maximum(lift ** -(response / response.mean()), 1 / np.maximum(lift, MOST_LIFT))
    factor = np.where(np.isnan(lift), assumed_factors(settings), fitted)
    stays = prospects.enters | np.isnan(prospects.position)
    moved = np.where(stays[:, None], today, np.maximum(1, today * factor))
    ranks = _SETBACK[settings.chance_new_page_ranks > _SETBACK] / (settings.chance_new_page_ranks or 1)
    if len(ranks) and (enters := prospects.enters).any():
        reached = position_at(prospects.cumulative[enters], np.tile(ranks, (enters.sum(), 1)))
        moved[enters, : len(ranks)] = np.minimum(today[enters], reached)
    return moved


def _clicks(prospects: Prospects, moved: Floats, curve: ClickCurve) -> tuple[Floats, Floats]:
    """Today's clicks, estimated where they were not measured, and (keywords, DRAWS) gains."""
    today, low, high = _today(prospects), prospects.searches_low[:, None], prospects.searches_high[:, None]
    searches = low if np.array_equal(low, high, equal_nan=True) else (low + 1) * ((high + 1) / (low + 1)) ** _VOLUME - 1
    # A keyword's own record already makes up for the curve's error where it stands.
    recorded = np.where(np.isnan(prospects.impressions[:, None]), 0, curve.log_odds_error(today))
    own = prospects.effect[:, None] + prospects.effect_spread[:, None] * _EFFECT_ERROR

    def clicks_at(position: Floats) -> Floats:
        error = np.abs(curve.log_odds_error(position) - recorded) * _CURVE_ERROR
        return _clicks_at(prospects, position, searches, curve.log_odds(position) + error + own)

    without = clicks_at(today)
    now = np.where(np.isnan(prospects.clicks), without.mean(1), prospects.clicks)
    change = clicks_at(moved) - without
    # The curve's error differs by position, which must not turn a climb into a loss.
    change = np.where(moved <= today, np.maximum(change, 0), np.minimum(change, 0))
    return now, np.clip(change, -now[:, None], np.maximum(searches - now[:, None], 0))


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
    searches = np.nan_to_num(np.sqrt((prospects.searches_low + 1) * (prospects.searches_high + 1)) - 1, nan=1)
    position = np.nan_to_num(np.maximum(position, 1), nan=_UNRANKED)
    log_odds = curve.log_odds(position) + prospects.effect
    return _clicks_at(prospects, position[:, None], searches[:, None], log_odds[:, None])[:, 0]


def _clicks_at(prospects: Prospects, position: Floats, searches: Floats, log_odds: Floats) -> Floats:
    # Where impressions were measured, a better position adds only those that its page of results brings.
    measured = prospects.impressions[:, None] / seen_share(_today(prospects))
    shown = np.minimum(searches, np.where(np.isnan(measured), searches, measured) * seen_share(position))
    clicks: Floats = shown * (position < _UNRANKED) * expit(log_odds) * prospects.kept_share[:, None]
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
