"""The log-likelihood of jointly normal, censored equations, and its exact derivatives.

There are m equations over p columns, of which the first is 1. A row's residuals are e = B'w, where B (p, m) holds
1 at each outcome and minus each coefficient. Parameters are the coefficients and then the q = m (m + 1) / 2 distinct
entries of the errors' covariance S.

A row contributes the density of its uncensored residuals, which needs only their cross-products, times the
probability of its one or two censored residuals given those. With P the inverse of S's uncensored block (zero
elsewhere), censored residual j given the others is u'e with u = (I - P S)[:, j], and its variance is u'S u.
Along a direction D of S, dP = -P D P and du = -P D u, from which everything below follows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from queryworth.arrays import Floats, Indices
from queryworth.parallel import slices
from queryworth.stats.newton import Derivatives
from queryworth.stats.normal import LOG_TWO_PI, LogProbability, log_below, log_both_below

# Rows at a time, so that a block stays in the processor's cache.
_BLOCK = 4096


@dataclass(frozen=True)
class Layout:
    """Where things are: each equation's outcome column (m), and each coefficient's equation and column."""

    outcomes: Indices
    equation: Indices
    column: Indices

    @cached_property
    def pairs(self) -> tuple[Indices, Indices]:
        """The covariance's distinct entries: the variances, then the covariances row by row."""
        own = np.arange(len(self.outcomes))
        first, second = np.triu_indices(len(own), 1)
        return np.r_[own, first], np.r_[own, second]

    @cached_property
    def directions(self) -> Floats:
        """The covariance's derivative in each of its distinct entries (q, m, m)."""
        first, second = self.pairs
        entries = np.arange(len(first))
        directions = np.zeros((len(first), len(self.outcomes), len(self.outcomes)))
        directions[entries, first, second] = directions[entries, second, first] = 1
        return directions

    def residual_map(self, coefficients: Floats, columns: int) -> Floats:
        """B (p, m)."""
        weights = np.zeros((columns, len(self.outcomes)))
        weights[self.outcomes, np.arange(len(self.outcomes))] = 1
        weights[self.column, self.equation] = -coefficients
        return weights


@dataclass(frozen=True)
class Pattern:
    """The rows that are censored alike. `values` is (p, rows); `sides` is +1 at a lower limit and -1 at an upper."""

    seen: Indices
    censored: Indices
    sides: Floats
    rows: Indices
    values: Floats

    @cached_property
    def gram(self) -> Floats:
        """The columns' cross-products (p, p)."""
        return self.values @ self.values.T

    def blocks(self) -> list[slice]:
        return slices(len(self.rows), _BLOCK)


class _Jet(NamedTuple):
    """A function of the covariance, with derivatives in its entries on the last one and two axes."""

    value: Floats
    first: Floats
    second: Floats

    def times(self, scalar: "_Jet") -> "_Jet":
        cross = self.first[..., None] * scalar.first
        return _Jet(
            self.value * scalar.value,
            self.first * scalar.value + self.value[..., None] * scalar.first,
            self.second * scalar.value + cross + cross.swapaxes(-1, -2) + self.value[..., None, None] * scalar.second,
        )

    def inverse_root(self, sign: float) -> "_Jet":
        """sign / sqrt(self), for a scalar."""
        value, relative = sign / np.sqrt(self.value), self.first / self.value
        second = 0.75 * relative[:, None] * relative - 0.5 * self.second / self.value
        return _Jet(value, -0.5 * value * relative, value * second)


class Likelihood:
    """One pattern's contribution at given parameters. Raises `LinAlgError` if its covariance is not positive."""

    def __init__(self, pattern: Pattern, layout: Layout, residual_map: Floats, covariance: Floats) -> None:
        self.pattern, self.layout, self.residual_map = pattern, layout, residual_map
        present = np.concatenate([pattern.seen, pattern.censored])
        factor = np.linalg.cholesky(covariance[present[:, None], present])
        self.log_determinant = 2 * np.log(factor.diagonal()[: len(pattern.seen)]).sum()
        seen = pattern.seen[:, None], pattern.seen
        self.precision = np.zeros_like(covariance)
        self.precision[seen] = np.linalg.inv(covariance[seen])
        self.turns = self.precision @ layout.directions
        self.loadings, self.correlation = self._standardise(covariance)
        if self.correlation is not None and not abs(self.correlation.value) < 1:
            raise np.linalg.LinAlgError("The covariance is singular to working precision.")

    def derivatives(self) -> Derivatives:
        """The sum over rows, with its gradient and Hessian."""
        return self._density().plus(self._limits()) if self.loadings else self._density()

    def scores(self, block: slice) -> Floats:
        """Each row's gradient (parameters, rows)."""
        values, layout = self.pattern.values[:, block], self.layout
        weighted = self.precision @ self.residual_map.T @ values
        traces = self.turns.trace(axis1=1, axis2=2)[:, None]
        by_covariance = ((layout.directions @ weighted) * weighted).sum(axis=1) - traces
        scores: Floats = np.vstack([values[layout.column] * weighted[layout.equation], by_covariance / 2])
        if self.loadings:
            for jacobian, slope in zip(self._jacobians(), self._probability(values).first, strict=True):
                scores += jacobian.T @ (values[: len(jacobian)] * slope)
        return scores

    def _standardise(self, covariance: Floats) -> tuple[list[_Jet], _Jet | None]:
        """Each censored residual's weights (m) that give its conditional z-score, and two such scores' correlation."""
        if not len(self.pattern.censored):
            return [], None
        u = (np.eye(len(covariance)) - self.precision @ covariance)[:, self.pattern.censored]
        pushed = self.layout.directions @ u
        du = -self.precision @ pushed
        ddu = -self.turns[:, None] @ du
        ddu = ddu + ddu.swapaxes(0, 1)
        rest, d_rest = u.T @ covariance @ u, u.T @ pushed
        dd_rest = pushed.swapaxes(1, 2)[:, None] @ du
        dd_rest = dd_rest + dd_rest.swapaxes(0, 1)

        def conditional(i: int, j: int) -> _Jet:
            return _Jet(rest[i, j, ...], d_rest[:, i, j], dd_rest[:, :, i, j])

        scales = [conditional(j, j).inverse_root(side) for j, side in enumerate(self.pattern.sides)]
        loadings = [_Jet(u[:, j], du[:, :, j].T, ddu[..., j].T).times(scale) for j, scale in enumerate(scales)]
        return loadings, conditional(0, 1).times(scales[0]).times(scales[1]) if len(scales) == 2 else None

    def _density(self) -> Derivatives:
        rows, column, equation = len(self.pattern.rows), self.layout.column, self.layout.equation
        moments = self.pattern.gram @ self.residual_map
        squares = self.precision @ self.residual_map.T @ moments
        value = -0.5 * (rows * (len(self.pattern.seen) * LOG_TWO_PI + self.log_determinant) + squares.trace())
        excess = squares - rows * np.eye(len(squares))
        by_covariance = 0.5 * (self.turns * excess.T).sum(axis=(1, 2))
        split = len(column)
        gradient = np.concatenate([(moments @ self.precision)[column, equation], by_covariance])
        hessian = np.empty((len(gradient), len(gradient)))
        hessian[:split, :split] = -self.pattern.gram[column][:, column] * self.precision[equation][:, equation]
        hessian[split:, :split] = -(moments @ self.turns @ self.precision)[:, column, equation]
        hessian[:split, split:] = hessian[split:, :split].T
        hessian[split:, split:] = -np.einsum("aij,bji->ab", self.turns, self.turns @ (excess + squares)) / 2
        return Derivatives(float(value), gradient, hessian)

    def _probability(self, values: Floats) -> LogProbability:
        z = [self.residual_map @ loading.value @ values for loading in self.loadings]
        return (
            log_below(z[0]) if self.correlation is None else log_both_below(z[0], z[1], float(self.correlation.value))
        )

    def _jacobians(self) -> list[Floats]:
        """Each argument of the probability is c'w. These are the derivatives of c; the correlation's has one row."""
        column, split = self.layout.column, len(self.layout.column)
        jacobians = []
        for loading in self.loadings:
            jacobian = np.zeros((len(self.residual_map), split + len(self.turns)))
            jacobian[column, np.arange(split)] = -loading.value[self.layout.equation]
            jacobian[:, split:] = self.residual_map @ loading.first
            jacobians.append(jacobian)
        if self.correlation is not None:
            jacobians.append(np.concatenate([np.zeros(split), self.correlation.first])[None])
        return jacobians

    def _limits(self) -> Derivatives:
        jacobians, split = self._jacobians(), len(self.layout.column)
        widths = [len(jacobian) for jacobian in jacobians]
        value, slopes = 0.0, [np.zeros(width) for width in widths]
        curvatures: dict[tuple[int, int], Floats] = {}
        for block in self.pattern.blocks():
            values = self.pattern.values[:, block]
            probability = self._probability(values)
            value += probability.value.sum()
            for slope, first in zip(slopes, probability.first, strict=True):
                slope += values[: len(slope)] @ first
            for (i, j), second in probability.second.items():
                curvatures[i, j] = curvatures.get((i, j), 0.0) + values[: widths[i]] @ (values[: widths[j]] * second).T
        gradient = np.concatenate(slopes) @ np.vstack(jacobians)
        # Half of the Hessian: it is added to its transpose.
        half = np.zeros((len(gradient), len(gradient)))
        for (i, j), curvature in curvatures.items():
            half += jacobians[i].T @ (curvature / 2 if i == j else curvature) @ jacobians[j]
        for loading, slope in zip(self.loadings, slopes, strict=False):
            half[:split, split:] -= slope[self.layout.column, None] * loading.first[self.layout.equation]
            half[split:, split:] += loading.second.T @ (slope @ self.residual_map) / 2
        if self.correlation is not None:
            half[split:, split:] += slopes[2] * self.correlation.second / 2
        return Derivatives(float(value), gradient, half + half.T)
