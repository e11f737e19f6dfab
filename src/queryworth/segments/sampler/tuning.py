"""Warm-up's estimates of step sizes and metrics."""

import numpy as np
from numpy.typing import NDArray

from queryworth.segments.evidence import Floats
from queryworth.segments.sampler.hamiltonian import Tuning
from queryworth.segments.sampler.hyperprior import Mask


def new_tuning(count: int, dimensions: int, step: float) -> Tuning:
    covariance, root = np.zeros((2, count, dimensions, dimensions))
    return Tuning(covariance, root, np.full(count, step), np.zeros(count), *np.zeros((2, count, dimensions)))


def adapt_step(tuning: Tuning, wanted_acceptance: float, sweeps_since_metric: int) -> None:
    """Robbins-Monro on the log step."""
    gain = 1.5 / (sweeps_since_metric + 4) ** 0.7
    tuning.step[:] = np.minimum(tuning.step * np.exp(gain * (tuning.acceptance - wanted_acceptance)), 2.0)


def set_covariance(tuning: Tuning, which: NDArray[np.intp], free: Mask, covariance: Floats) -> None:
    """Give some trajectories a covariance over their free dimensions."""
    block = np.ix_(which, np.flatnonzero(free), np.flatnonzero(free))
    tuning.covariance[block] = covariance
    tuning.root[block] = _power(covariance, 0.5)


def matched_covariance(positions: Floats, gradients: Floats) -> Floats:
    """The geometric mean of the positions' covariance and the inverse of the gradients', from (draws, N, D) of each.

    The first knows the widest directions and the second the tightest. For a normal density they are equal.
    """
    spread, tightness = _shrunk_covariance(positions), _shrunk_covariance(gradients)
    root, inverse_root = _power(tightness, 0.5), _power(tightness, -0.5)
    matched: Floats = inverse_root @ _power(root @ spread @ root, 0.5) @ inverse_root
    return matched


def inverse_curvature(hessian: Floats) -> Floats:
    """A covariance from a log density's second derivatives, which far from a mode may have either sign."""
    scale = 1 / np.sqrt(np.abs(np.diag(hessian)) + 1)
    values, vectors = np.linalg.eigh((hessian + hessian.T) / 2 * np.outer(scale, scale))
    covariance: Floats = (vectors / np.maximum(np.abs(values), 0.02)) @ vectors.T * np.outer(scale, scale)
    return covariance


def _shrunk_covariance(draws: Floats) -> Floats:
    centred = (draws - draws.mean(axis=0)).transpose(1, 0, 2)
    covariance = centred.transpose(0, 2, 1) @ centred / len(draws)
    identity = np.eye(draws.shape[-1])
    shrunk: Floats = covariance * (1 + identity * 0.5 / len(draws)) + 1e-8 * identity
    return shrunk


def _power(symmetric: Floats, power: float) -> Floats:
    values, vectors = np.linalg.eigh(symmetric)
    values = np.maximum(values, 1e-14 * values[..., -1:])
    raised: Floats = (vectors * values[..., None, :] ** power) @ np.swapaxes(vectors, -1, -2)
    return raised
