"""Maximum likelihood for a system of censored equations, on arrays.

Parameters are the coefficients, each error's ln(standard deviation), and each pair's atanh(correlation).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from queryworth.arrays import Flags, Floats, Indices
from queryworth.stats.censored_likelihood import Layout, Likelihood, Pattern
from queryworth.stats.newton import Derivatives, Optimum, maximise

# A row's state in an equation.
ABSENT, SEEN, AT_LOWER, AT_UPPER = range(4)
MOST_STEPS = 100
# A larger fit starts from a pilot fit to about this many rows.
_PILOT_ROWS = 40_000


@dataclass(frozen=True)
class System:
    """Rows grouped by censoring pattern. Columns are centred on `centres`, which keeps cross-products accurate.

    The errors of the equations in `uncorrelated` are held uncorrelated with all others.
    """

    layout: Layout
    patterns: list[Pattern]
    centres: Floats
    uncorrelated: tuple[int, ...] = ()

    @cached_property
    def rows(self) -> int:
        return sum(len(pattern.rows) for pattern in self.patterns)

    @cached_property
    def grams(self) -> Floats:
        """The columns' cross-products over each equation's rows (m, p, p)."""
        grams = np.zeros((len(self.layout.outcomes), len(self.centres), len(self.centres)))
        for pattern in self.patterns:
            grams[pattern.seen] += pattern.gram
            grams[pattern.censored] += pattern.gram
        return grams

    @cached_property
    def shared_rows(self) -> Floats:
        """How many rows inform each of the covariance's entries (q)."""
        together = np.zeros((len(self.layout.outcomes),) * 2)
        for pattern in self.patterns:
            present = np.concatenate([pattern.seen, pattern.censored])
            together[present[:, None], present] += len(pattern.rows)
        return together[self.layout.pairs]

    @cached_property
    def free(self) -> Flags:
        """Which of the covariance's entries are estimated (q). The others stay 0."""
        first, second = self.layout.pairs
        held = (first != second) & (np.isin(first, self.uncorrelated) | np.isin(second, self.uncorrelated))
        free: Flags = (self.shared_rows > 0) & ~held
        return free


class Solution(NamedTuple):
    """The search's end in centred columns, and its flattest direction, whose curvature is near 1 in a sound fit."""

    optimum: Optimum
    basis: Floats
    least_curvature: float
    flattest: Floats


def arrange(
    columns: Sequence[Floats], layout: Layout, states: NDArray[np.uint8], uncorrelated: tuple[int, ...]
) -> System:
    """Group the rows by `states` (m, rows). `columns` follow the constant, and may be NaN where they are not used."""
    codes = np.zeros(states.shape[1], np.min_scalar_type(4 ** len(states) - 1))
    for state in states:
        codes = codes * 4 + state
    order = np.argsort(codes, kind="stable")[np.count_nonzero(codes == 0) :]
    values, centres = np.ones((1 + len(columns), len(order))), np.zeros(1 + len(columns))
    for index, column in enumerate(columns, 1):
        taken = np.take(column, order, out=values[index], mode="clip")
        centres[index] = taken.mean()
        if np.isnan(centres[index]):
            unknown = np.isnan(taken)
            taken[unknown] = centres[index] = taken[~unknown].mean()
        taken -= centres[index]
    patterns = []
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(codes[order])) + 1), len(order)]):
        state = states[:, order[start]]
        censored = np.flatnonzero(state >= AT_LOWER)
        sides = np.where(state[censored] == AT_LOWER, 1.0, -1.0)
        patterns.append(
            Pattern(np.flatnonzero(state == SEEN), censored, sides, order[start:stop], values[:, start:stop])
        )
    return System(layout, patterns, centres, uncorrelated)


def log_likelihood(system: System, parameters: Floats) -> Derivatives | None:
    """With its gradient and Hessian; None where the covariance is not positive definite."""
    split = len(system.layout.column)
    with np.errstate(all="ignore"):
        try:
            parts, jacobian, second = _contributions(system, parameters)
        except np.linalg.LinAlgError:
            return None
        value, gradient, hessian = reduce(Derivatives.plus, (part.derivatives() for part in parts))
        hessian = jacobian.T @ hessian @ jacobian
        hessian[split:, split:] += second.T @ gradient[split:]
    return Derivatives(value, gradient @ jacobian, hessian) if np.isfinite(value + hessian.sum()) else None


def solve(system: System) -> Solution | None:
    """Newton's method from least squares. None if the likelihood cannot be computed even there."""
    start, basis = _least_squares(system)
    stride = system.rows // _PILOT_ROWS
    if stride > 2:
        thin = [replace(p, rows=p.rows[::stride], values=p.values[:, ::stride].copy()) for p in system.patterns]
        pilot = _maximised(replace(system, patterns=thin), start, basis * np.sqrt(stride), 25)
        # A rare regressor can be all but absent from the sample, and then its estimate there is wild.
        if pilot and pilot.optimum.converged and pilot.least_curvature > 1e-4:
            start = pilot.optimum.point
    return _maximised(system, start, basis, MOST_STEPS)


def variance(system: System, solution: Solution, robust: bool, clusters: Indices | None) -> Floats:
    """The inverse information, or the sandwich with Stata's factor g / (g - 1) for g rows or clusters."""
    basis, optimum = solution.basis, solution.optimum
    bread: Floats = basis @ np.linalg.solve(-basis.T @ optimum.at.hessian @ basis, basis.T)
    if not robust and clusters is None:
        return bread
    parts, jacobian, _ = _contributions(system, optimum.point)
    groups = system.rows if clusters is None else int(clusters.max()) + 1
    meat, sums = np.zeros_like(bread), np.zeros((0 if clusters is None else groups, len(bread)))
    for part in parts:
        for block in part.pattern.blocks():
            scores = part.scores(block)
            if clusters is None:
                meat += scores @ scores.T
            else:
                np.add.at(sums, clusters[part.pattern.rows[block]], scores.T)
    return groups / (groups - 1) * bread @ jacobian.T @ (meat + sums.T @ sums) @ jacobian @ bread


def uncentre(system: System, parameters: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """The parameters and their covariance, with intercepts for the columns as they were given."""
    layout, split = system.layout, len(system.layout.column)
    intercepts = np.flatnonzero(layout.column == 0)
    change = np.eye(len(parameters))
    change[intercepts[layout.equation], np.arange(split)] -= system.centres[layout.column]
    moved = change @ parameters
    moved[intercepts] += system.centres[layout.outcomes]
    return moved, change @ spread @ change.T


def _maximised(system: System, start: Floats, basis: Floats, most_steps: int) -> Solution | None:
    optimum = maximise(lambda parameters: log_likelihood(system, parameters), start, basis, most_steps)
    if optimum is None:
        return None
    curvature, axes = np.linalg.eigh(-basis.T @ optimum.at.hessian @ basis)
    return Solution(
        optimum, basis, float(curvature[0]), basis @ axes[:, 0] / np.linalg.norm(basis, axis=1).clip(1e-300)
    )


def _least_squares(system: System) -> tuple[Floats, Floats]:
    """Starting values, and directions of about one standard error each."""
    layout = system.layout
    coefficients, log_spreads, blocks = [], [], []
    for equation, (outcome, gram) in enumerate(zip(layout.outcomes, system.grams, strict=True)):
        own = layout.column[layout.equation == equation]
        size = np.sqrt(gram[own, own])
        whiten = np.linalg.inv(np.linalg.cholesky(gram[own][:, own] / size / size[:, None])).T / size[:, None]
        explained = gram[outcome, own] @ whiten
        spread = np.sqrt((gram[outcome, outcome] - explained @ explained) / gram[0, 0])
        coefficients.append(whiten @ explained)
        log_spreads.append(np.log(spread))
        blocks.append(whiten * spread)
    shared = system.shared_rows
    blocks.append(np.diag(1 / np.sqrt(shared.clip(1)))[:, system.free])
    return np.concatenate([*coefficients, log_spreads, np.zeros(len(shared) - len(log_spreads))]), block_diag(*blocks)


def _contributions(system: System, parameters: Floats) -> tuple[list[Likelihood], Floats, Floats]:
    """Each pattern's likelihood, the Jacobian of its parameters in ours, and the covariance's second derivatives."""
    layout, split, count = system.layout, len(system.layout.column), len(system.layout.outcomes)
    first, second = layout.pairs
    spreads, correlations = np.exp(parameters[split : split + count]), np.tanh(parameters[split + count :])
    scale = spreads[first] * spreads[second]
    entries = scale * np.concatenate([np.ones(count), correlations])
    # An entry is exp(powers . parameters) times its correlation.
    own = np.eye(len(entries))
    powers = own[first] + own[second]
    by_own = own * scale * np.concatenate([np.zeros(count), 1 - correlations**2])
    cross = powers[:, :, None] * by_own[:, None]
    curvature = entries[:, None, None] * powers[:, :, None] * powers[:, None] + cross + cross.swapaxes(1, 2)
    paired = np.arange(count, len(entries))
    curvature[paired, paired, paired] -= 2 * correlations * by_own[paired, paired]
    jacobian = np.eye(len(parameters))
    jacobian[split:, split:] = entries[:, None] * powers + by_own
    residual_map = layout.residual_map(parameters[:split], len(system.centres))
    covariance = layout.directions.T @ entries
    return [Likelihood(pattern, layout, residual_map, covariance) for pattern in system.patterns], jacobian, curvature
