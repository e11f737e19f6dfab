"""One step of Hamiltonian Monte Carlo with a dense metric, for any density."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from queryworth.arrays import Floats
from queryworth.segments.sampler.compiling import inlined, template
from queryworth.segments.sampler.lanes import Width, fill, load, store, total
from queryworth.segments.sampler.likelihood import add_to, copy_to

# density(context, position, gradient, wanted) writes the gradient, and returns the log density if it is wanted.
Density = Callable[[Any, Floats, Floats, bool], float]


class Tuning(NamedTuple):
    """The settings of N separate trajectories in D dimensions, and what each last met. D is whole lanes."""

    covariance: Floats  # (N, D, D): the inverse metric. A dimension whose row is 0 does not move
    root: Floats  # (N, D, D): root.T @ root is the covariance
    step: Floats  # (N,)
    acceptance: Floats  # (N,)
    position: Floats  # (N, D): where the trajectory began
    gradient: Floats  # (N, D): there


class Trajectory(NamedTuple):
    position: Floats
    velocity: Floats
    gradient: Floats
    acceleration: Floats


def new_trajectory(dimensions: int) -> Trajectory:
    return Trajectory(*np.zeros((4, dimensions)))


@inlined
def _multiply(vector: Floats, matrix: Floats, product: Floats, width: Width) -> None:
    rows = len(vector) // len(width)
    for row in range(rows):
        even = odd = fill(0.0, width)
        for index in range(0, len(vector), 2):
            even += load(matrix, index * rows + row, width) * vector[index]
            odd += load(matrix, (index + 1) * rows + row, width) * vector[index + 1]
        store(product, row, even + odd)


@inlined
def _kick(path: Trajectory, covariance: Floats, time: float, width: Width) -> float:
    """Accelerate along the gradient, and return the kinetic energy gained."""
    _multiply(path.gradient, covariance, path.acceleration, width)
    gained = fill(0.0, width)
    for row in range(len(path.acceleration) // len(width)):
        change = load(path.acceleration, row, width) * time
        gained += load(path.gradient, row, width) * (load(path.velocity, row, width) + 0.5 * change)
        add_to(path.velocity, row, change, width)
    return time * total(gained)


@template
def hamiltonian_step(
    density: Density,
    context: Any,
    path: Trajectory,
    tuning: Tuning,
    which: int,
    leapfrogs: int,
    width: Width,
    rng: Generator,
) -> bool:
    """Follow a trajectory from `path.position`, and say whether its end, left there, is accepted."""
    for index in range(len(path.acceleration)):
        path.acceleration[index] = rng.standard_normal()
    _multiply(path.acceleration, tuning.root[which], path.velocity, width)
    # Curvature varies from place to place, and some steps must be short enough for the tightest.
    step = tuning.step[which] * (0.3 + 1.4 * rng.random())
    covariance = tuning.covariance[which]
    log_ratio = 0.0
    for leapfrog in range(leapfrogs + 1):
        at_end = leapfrog == 0 or leapfrog == leapfrogs
        log_density = density(context, path.position, path.gradient, at_end)
        log_ratio -= _kick(path, covariance, 0.5 * step if at_end else step, width)
        if leapfrog == 0:
            log_ratio -= log_density
            copy_to(tuning.position[which], path.position)
            copy_to(tuning.gradient[which], path.gradient)
        if leapfrog == leapfrogs:
            log_ratio += log_density
        else:
            for row in range(len(path.position) // len(width)):
                add_to(path.position, row, load(path.velocity, row, width) * step, width)
    tuning.acceptance[which] = math.exp(min(log_ratio, 0.0)) if math.isfinite(log_ratio) else 0.0
    return bool(rng.random() < tuning.acceptance[which])
