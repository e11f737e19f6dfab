"""Runs chains on threads until they agree, and gathers their draws."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from queryworth.arrays import Floats, Indices
from queryworth.progress import Progress
from queryworth.segments.draws import Draws
from queryworth.segments.evidence import Evidence
from queryworth.segments.sampler.chain import Chain, keep_tuning, warm_up
from queryworth.segments.sampler.latent import Volumes, VolumeSampler
from queryworth.segments.sampler.model import Model, Row, build_model, new_population, parts
from queryworth.segments.sampler.start import starting_state
from queryworth.segments.settings import Sampling, Specification
from queryworth.segments.threads import CancelCheck, in_parallel

# The fewest draws kept over all chains, once there are that many: of the population, and of every keyword.
POPULATION_DRAWS, KEYWORD_DRAWS = 2400, 320
FIRST_ROUND, ROUND_GROWTH = 200, 1.2
VOLUME_EVERY = 4

# Given the draws so far, how near they are to converged: 1 or more when they are.
Convergence = Callable[[Draws], float]
# The volume model of all keywords, and which of them are being fitted.
Latent = tuple[Volumes, Indices] | None


@dataclass(frozen=True, eq=False)
class Posterior:
    """`draws` is for the parameters. Of everything there are N draws, fewer. Segments ascend by click rate."""

    draws: Draws
    sweeps: int  # per chain, after warm-up
    model: Model
    populations: Floats  # (N, D), chain after chain
    components: NDArray[np.float32]  # (N, K, 3, S)


@dataclass
class _Thinned:
    """Evenly spaced draws from a run of unknown length: between `least` and twice as many."""

    least: int
    every: int = 1
    kept: list[Any] = field(default_factory=list)

    def offer(self, number: int, draw: Callable[[], Any]) -> None:
        if number % self.every == 0:
            self.kept.append(draw())
            if len(self.kept) == 2 * self.least:
                self.kept, self.every = self.kept[1::2], 2 * self.every


class _Run:
    """One chain and what is kept of it."""

    def __init__(self, evidence: Evidence, model: Model, chains: int, rng: Generator, latent: Latent) -> None:
        self.model, self.rng = model._replace(covariates=model.covariates.copy()), rng
        self.state = starting_state(evidence, model, rng)
        self.volume = VolumeSampler(latent[0], rng, (self.model, self.state, latent[1])) if latent else None
        self.parameters, self.states = _Thinned(POPULATION_DRAWS // chains + 1), _Thinned(KEYWORD_DRAWS // chains + 1)
        self.warmed = self.sweeps = 0

    def warm_up(self, sweeps: int, check_cancelled: CancelCheck) -> None:
        def after_sweep() -> None:
            self.warmed += 1
            self._finish_sweep(check_cancelled)

        self.chain = Chain(self.model, self.state, self.rng)
        warm_up(self.chain, sweeps, after_sweep)

    def run_to(self, sweeps: int, check_cancelled: CancelCheck) -> None:
        while self.sweeps < sweeps:
            self.chain.sweep()
            self.sweeps += 1
            keep_tuning(self.chain, self.sweeps)
            self._finish_sweep(check_cancelled)
            self.parameters.offer(self.sweeps, self._parameters)
            self.states.offer(self.sweeps, self._everything)

    def _finish_sweep(self, check_cancelled: CancelCheck) -> None:
        if self.volume and (self.warmed + self.sweeps) % VOLUME_EVERY == 0:
            self.volume.sweep()
        check_cancelled()

    def _parameters(self) -> Floats:
        volume = [*self.volume.coefficients, self.volume.variance] if self.volume else []
        return np.append(self.state.population, volume)

    def _everything(self) -> tuple[Floats, NDArray[np.float32]]:
        return self.state.population.copy(), self.state.components[..., : self.model.segments].astype(np.float32)


def sample_posterior(
    evidence: Evidence,
    specification: Specification,
    sampling: Sampling,
    convergence: Convergence,
    progress: Progress,
    latent: Latent = None,
) -> Posterior:
    model = model_of(evidence, specification)
    rngs = np.random.default_rng([specification.seed, specification.segments]).spawn(sampling.chains)
    runs = [_Run(evidence, model, sampling.chains, rng, latent) for rng in rngs]
    # With one segment there are no modes to find, and the posterior is near normal.
    warmup = sampling.warmup if model.segments > 1 else min(sampling.warmup, 100)
    wanted, nearness = min(FIRST_ROUND, sampling.max_sweeps), 0.0

    def report_warm_up() -> None:
        warmed = sum(run.warmed for run in runs) / len(runs)
        progress(
            "Warming up" if warmed else "Loading the sampler (compiled on first use)", 0.1 * min(warmed / warmup, 1)
        )

    def report_sampling() -> None:
        sweeps = sum(run.sweeps for run in runs) // len(runs)
        progress(f"Sampling: {sweeps:,} sweeps", 0.1 + 0.9 * min(max(nearness, sweeps / sampling.max_sweeps), 1))

    in_parallel([partial(run.warm_up, warmup) for run in runs], report_warm_up)
    while True:
        in_parallel([partial(run.run_to, wanted) for run in runs], report_sampling)
        draws = as_draws(model, np.array([run.parameters.kept for run in runs]))
        latest = convergence(draws)
        if latest >= 1 or wanted == sampling.max_sweeps:
            break
        nearness = max(nearness, latest)
        wanted = min(int(wanted * (2 if latest < 0.3 else ROUND_GROWTH)), sampling.max_sweeps)
    kept = [draw for run in runs for draw in run.states.kept]
    populations = np.array([population for population, _ in kept])
    orders = _sort_segments(model, populations)
    components = np.array([own[..., order] for (_, own), order in zip(kept, orders, strict=True)])
    return Posterior(draws, wanted, model, populations, components)


def model_of(evidence: Evidence, specification: Specification) -> Model:
    corrected = specification.method == "auto"
    return build_model(evidence, int(specification.segments), has_ads=specification.has_ads, corrected=corrected)


def as_draws(model: Model, vectors: Floats) -> Draws:
    """From population vectors with any leading axes, each followed by the volume model's parameters if there is one."""
    population, volume = np.split(vectors.copy(), [len(new_population(model))], axis=-1)
    _sort_segments(model, population)
    view = parts(model, population)
    rows = view.rows[..., : model.segments]
    return Draws(
        mean=rows[..., [Row.RATE_MEAN, Row.ODDS_MEAN], :],
        variance=np.exp(rows[..., [Row.RATE_LOG_VARIANCE, Row.ODDS_LOG_VARIANCE], :]),
        share_level=rows[..., Row.SHARE_LEVEL, :],
        share_slope=rows[..., Row.SHARE_SLOPE, :],
        zero_factor=np.exp(view.log_zero_factor[..., 0]),
        keyword_effects=view.keyword_effects,
        search_effects=view.search_effects,
        volume=volume,
    )


def _sort_segments(model: Model, population: Floats) -> Indices:
    """Put the segments of population vectors in order of click rate, in place. Returns that order."""
    rows = parts(model, population).rows[..., : model.segments]
    order = np.argsort(rows[..., Row.RATE_MEAN, :], axis=-1)
    rows[...] = np.take_along_axis(rows, order[..., None, :], axis=-1)
    return order
