"""Estimates of step sizes and metrics."""

import numpy as np

from queryworth.arrays import Flags, Floats, Indices
from queryworth.segments.sampler.hamiltonian import Tuning

DRAWS_AT_ONCE = 32  # a product of matrices is far quicker than as many outer products


def new_tuning(count: int, dimensions: int, step: float) -> Tuning:
    covariance, root = np.zeros((2, count, dimensions, dimensions))
    return Tuning(covariance, root, np.full(count, step), np.zeros(count), *np.zeros((2, count, dimensions)))


def adapt_step(tuning: Tuning, wanted_acceptance: float, sweeps_since_metric: int) -> None:
    """Robbins-Monro on the log step."""
    gain = 1.5 / (sweeps_since_metric + 4) ** 0.7
    tuning.step[:] = np.minimum(tuning.step * np.exp(gain * (tuning.acceptance - wanted_acceptance)), 2.0)


def set_metric(tuning: Tuning, which: Indices, free: Flags, root: Floats) -> None:
    """Give some trajectories the covariance root.T @ root over their free dimensions."""
    block = np.ix_(which, np.flatnonzero(free), np.flatnonzero(free))
    tuning.root[block], tuning.covariance[block] = root, root.mT @ root


class RunningCovariance:
    """The running covariance of N vectors, each of D numbers."""

    def __init__(self, count: int, dimensions: int) -> None:
        self._draws, self._mean = 0, np.zeros((count, 1, dimensions))
        self._squares = np.zeros((count, dimensions, dimensions))
        self._waiting: list[Floats] = []

    def add(self, vectors: Floats) -> None:
        if len(self._waiting) == DRAWS_AT_ONCE:
            self._absorb()
        self._waiting.append(vectors)

    def covariance(self) -> Floats:
        """Drawn a little toward its diagonal, so that few draws still give an inverse."""
        if self._waiting:
            self._absorb()
        identity = np.eye(self._mean.shape[-1])
        return self._squares / self._draws * (1 + identity * 0.5 / self._draws) + 1e-8 * identity

    def _absorb(self) -> None:
        batch, self._waiting = np.stack(self._waiting, axis=1), []
        self._draws += batch.shape[1]
        gaps = batch - self._mean
        self._mean += gaps.sum(axis=1, keepdims=True) / self._draws
        self._squares += gaps.mT @ (batch - self._mean)


def matched_root(positions: RunningCovariance, gradients: RunningCovariance) -> Floats:
    """A root of the geometric mean of the positions' covariance and the inverse of the gradients'.

    The first knows the widest directions and the second the tightest. For a normal density they are equal.
    """
    lower = np.linalg.cholesky(gradients.covariance())
    values, vectors = np.linalg.eigh(lower.mT @ positions.covariance() @ lower)
    values = np.maximum(values, 1e-14 * values[..., -1:])
    root: Floats = np.linalg.solve(lower.mT, vectors * values[..., None, :] ** 0.25).mT
    return root


def curvature_root(hessian: Floats) -> Floats:
    """A root of a covariance, from a log density's second derivatives, which far from a mode may have either sign."""
    scale = 1 / np.sqrt(np.abs(np.diag(hessian)) + 1)
    values, vectors = np.linalg.eigh((hessian + hessian.T) / 2 * np.outer(scale, scale))
    root: Floats = (vectors / np.sqrt(np.maximum(np.abs(values), 0.02))).T * scale
    return root
