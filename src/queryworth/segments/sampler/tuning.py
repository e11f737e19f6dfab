"""Warm-up's estimates of step sizes and metrics."""

import numpy as np

from queryworth.arrays import Flags, Floats, Indices
from queryworth.segments.sampler.hamiltonian import Tuning


def new_tuning(count: int, dimensions: int, step: float) -> Tuning:
    covariance, root = np.zeros((2, count, dimensions, dimensions))
    return Tuning(covariance, root, np.full(count, step), np.zeros(count), *np.zeros((2, count, dimensions)))


def adapt_step(tuning: Tuning, wanted_acceptance: float, sweeps_since_metric: int) -> None:
    """Robbins-Monro on the log step."""
    gain = 1.5 / (sweeps_since_metric + 4) ** 0.7
    tuning.step[:] = np.minimum(tuning.step * np.exp(gain * (tuning.acceptance - wanted_acceptance)), 2.0)


def set_covariance(tuning: Tuning, which: Indices, free: Flags, covariance: Floats) -> None:
    """Give some trajectories a covariance over their free dimensions."""
    block = np.ix_(which, np.flatnonzero(free), np.flatnonzero(free))
    tuning.covariance[block] = covariance
    tuning.root[block] = _power(covariance, 0.5)


class RunningCovariance:
    """The running covariance of N vectors, each of D numbers."""

    def __init__(self, count: int, dimensions: int) -> None:
        self._draws, self._mean = 0, np.zeros((count, dimensions))
        self._squares = np.zeros((count, dimensions, dimensions))

    def add(self, vectors: Floats) -> None:
        self._draws += 1
        gap = vectors - self._mean
        self._mean += gap / self._draws
        self._squares += gap[:, :, None] * (vectors - self._mean)[:, None, :]

    def covariance(self) -> Floats:
        """Drawn a little toward its diagonal, so that few draws still give an inverse."""
        identity = np.eye(self._mean.shape[1])
        return self._squares / self._draws * (1 + identity * 0.5 / self._draws) + 1e-8 * identity


def matched_covariance(positions: RunningCovariance, gradients: RunningCovariance) -> Floats:
    """The geometric mean of the positions' covariance and the inverse of the gradients'.

    The first knows the widest directions and the second the tightest. For a normal density they are equal.
    """
    covariance, precision = positions.covariance(), gradients.covariance()
    root, inverse_root = _power(precision, 0.5), _power(precision, -0.5)
    return inverse_root @ _power(root @ covariance @ root, 0.5) @ inverse_root


def inverse_curvature(hessian: Floats) -> Floats:
    """A covariance from a log density's second derivatives, which far from a mode may have either sign."""
    scale = 1 / np.sqrt(np.abs(np.diag(hessian)) + 1)
    values, vectors = np.linalg.eigh((hessian + hessian.T) / 2 * np.outer(scale, scale))
    covariance: Floats = (vectors / np.maximum(np.abs(values), 0.02)) @ vectors.T * np.outer(scale, scale)
    return covariance


def _power(symmetric: Floats, power: float) -> Floats:
    values, vectors = np.linalg.eigh(symmetric)
    values = np.maximum(values, 1e-14 * values[..., -1:])
    raised: Floats = (vectors * values[..., None, :] ** power) @ np.swapaxes(vectors, -1, -2)
    return raised
