"""The best set of pages within a number of pages, a budget of hours, or both."""

import numpy as np

from queryworth.arrays import Flags, Floats
from queryworth.planning.parameters import Selection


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
