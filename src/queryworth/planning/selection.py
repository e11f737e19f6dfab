"""The best set of pages within a number of pages, a budget of hours, or both."""

import numpy as np

from queryworth.arrays import Flags, Floats
from queryworth.planning.parameters import Selection

_HALVINGS = 30


def choose(worth: Floats, hours: Floats, pages: int | None, budget: float | None, least: float = 0) -> Flags:
    """Which pages give the greatest total worth. With no limit given, none is worth under `least`.

    Nor is a page far behind the best then chosen if it brings little for its hours.
    """
    chosen = np.zeros(len(worth), bool)
    best_first = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth > 0)]
    if budget is None:
        best = worth.max(initial=0)
        for_effort = np.minimum(least * hours / Selection.HOURS_A_CLICK, Selection.FAR_BEHIND * best)
        floor = np.maximum(for_effort, max(least, Selection.TRIFLE * best)) * (not pages)
        chosen[best_first[(worth >= floor)[best_first]][: pages or Selection.PAGES]] = True
        return chosen

    from scipy.optimize import Bounds, LinearConstraint, milp

    # Among pages of equal effort only the best few can fit, which keeps the problem small.
    alike = [(best_first[hours[best_first] == effort], effort) for effort in np.unique(hours)]
    fitting = [members[: int(budget / effort + 1e-9) if effort else None][:pages] for members, effort in alike]
    candidates = np.concatenate([best_first[:0], *fitting])
    if len(candidates):
        limits = LinearConstraint(
            np.vstack([hours[candidates], np.ones(len(candidates))]), ub=[budget, pages or np.inf]
        )
        solved = milp(
            -worth[candidates],
            constraints=limits,
            integrality=np.ones(len(candidates), int),
            bounds=Bounds(0, 1),
            options={"presolve": False},
        )
        assert solved.x is not None  # choosing nothing is always feasible
        chosen[candidates[solved.x > 0.5]] = True
    return chosen


def choose_by_money(money: Floats, clicks: Floats, hours: Floats, pages: int | None, budget: float | None) -> Flags:
    """Which pages earn the most for their hours. Within a budget, that is the set that earns the most.

    Money per hour alone would fill a number of pages with trifling titles, and drop the largest page for its length.
    So the pages that earn the most give way to quicker ones only while little of the money is lost.
    """
    # A page is too small if it earns less than a usual click would, as long as a page with a click remains.
    usual = money.clip(0).sum() / max(clicks[money > 0].sum(), 1e-12)
    least = min(Selection.LEAST_CLICKS * usual, money[clicks >= Selection.LEAST_CLICKS].max(initial=0) or np.inf)
    largest = choose(money, hours, pages, budget, least)
    if budget is not None or not largest.any():
        return largest
    count, enough = np.count_nonzero(largest), Selection.KEPT_MONEY * money[largest].sum()
    open_to = np.flatnonzero(money >= max(Selection.TOO_SMALL * money[largest].min(), 0 if pages else least))

    # The dearer an hour is taken to be, the quicker and the poorer is the set with the most left over. At the highest
    # price that all its pages can pay, it is that of the most money per hour.
    best, low, high = np.flatnonzero(largest), 0.0, money.max() / hours[hours > 0].min(initial=np.inf)
    for _ in range(_HALVINGS):
        price = (low + high) / 2
        members = open_to[np.argsort(price * hours[open_to] - money[open_to], kind="stable")[:count]]
        if money[members].sum() >= enough and (money[members] >= price * hours[members]).all():
            best, low = members, price
        else:
            high = price
    return np.isin(np.arange(len(money)), best)
