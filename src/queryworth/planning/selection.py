"""The best set of pages within a number of pages, a budget of hours, or both."""

import numpy as np
from numpy.typing import NDArray

DEFAULT_PAGES = 20


def choose(
    worth: NDArray[np.float64], hours: NDArray[np.float64], pages: int | None, budget: float | None
) -> NDArray[np.bool_]:
    """Which pages give the greatest total worth. A page worth nothing is never chosen."""
    chosen = np.zeros(len(worth), bool)
    best_first = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth > 0)]
    if budget is None:
        chosen[best_first[: pages or DEFAULT_PAGES]] = True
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
