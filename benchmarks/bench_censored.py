"""`fit_censored` beside a JAX baseline on the study's three equations, in CPU seconds and peak memory.

The baseline is what one would write by hand: rows grouped by censoring pattern, whitened regressors, a compiled
gradient, BFGS, and standard errors from differenced gradients. It is timed warm, with compilation left out.
Needs the `bench` dependency group. Usage: python benchmarks/bench_censored.py [ROWS ...]
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

import queryworth as qw

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from simulated_paper import COEFFICIENTS, draw_outcomes

LIMITS = {"competition": (0, np.inf), "rank": (1, 30), "share": (-np.inf, np.inf)}
SITES = ["second_site", "third_site"]
TERMS = {outcome: [*list(terms)[1:], *SITES] for outcome, terms in COEFFICIENTS.items()}


def simulate(rows: int) -> pl.DataFrame:
    """Regressors with the means and spreads of the paper's Table 5."""
    rng = np.random.default_rng(0)
    moments = {
        "popularity": (3.574, 2.66),
        "relevance_mean": (0.558, 0.142),
        "authority_mean": (-0.145, 0.407),
        "relevance": (-0.021, 0.142),
        "authority": (-0.145, 0.407),
    }
    site = rng.integers(3, size=rows)
    frame = pl.DataFrame({name: rng.normal(*moment, rows) for name, moment in moments.items()}).with_columns(
        specificity=1.0 + rng.poisson(1.6, rows), second_site=1.0 * (site == 1), third_site=1.0 * (site == 2)
    )
    return draw_outcomes(frame, rng)


def ours(frame: pl.DataFrame):
    equations = [qw.Equation(outcome, TERMS[outcome], *limits) for outcome, limits in LIMITS.items()]
    return lambda: qw.fit_censored(frame, equations).log_likelihood


def baseline(frame: pl.DataFrame):
    import jax
    import jax.numpy as jnp
    from jax.scipy.special import log_ndtr, ndtr
    from scipy.optimize import minimize

    jax.config.update("jax_enable_x64", True)
    nodes, weights = np.polynomial.legendre.leggauss(20)
    splits = np.cumsum([1 + len(terms) for terms in TERMS.values()])

    def pattern_likelihood(residuals, covariance, sides):
        seen, censored = np.flatnonzero(np.equal(sides, 0)), np.flatnonzero(sides)
        precision = jnp.linalg.inv(covariance[np.ix_(seen, seen)])
        total = len(residuals) * jnp.linalg.slogdet(precision / (2 * np.pi))[1] / 2
        total -= jnp.sum(residuals[:, seen] @ precision * residuals[:, seen]) / 2
        if not len(censored):
            return total
        slopes = precision @ covariance[np.ix_(seen, censored)]
        rest = covariance[np.ix_(censored, censored)] - covariance[np.ix_(censored, seen)] @ slopes
        scales = np.take(sides, censored) / jnp.sqrt(jnp.diag(rest))
        z = (residuals[:, censored] - residuals[:, seen] @ slopes) * scales
        if len(censored) == 1:
            return total + log_ndtr(z).sum()
        angle = jnp.arcsin(rest[0, 1] * scales.prod()) / 2
        sine = jnp.sin(angle * (nodes + 1))
        heights = jnp.exp((z.prod(axis=1)[:, None] * sine - (z**2).sum(axis=1)[:, None] / 2) / (1 - sine**2))
        return total + jnp.log((ndtr(z).prod(axis=1) + angle / (2 * np.pi) * heights @ weights).clip(1e-300)).sum()

    @jax.jit
    @jax.value_and_grad
    def loss(parameters, groups):
        *coefficients, rest = jnp.split(parameters, splits)
        spreads, (a, b, c) = jnp.exp(rest[:3]), jnp.tanh(rest[3:])
        covariance = jnp.array([[1, a, b], [a, 1, c], [b, c, 1]]) * jnp.outer(spreads, spreads)
        total = 0.0
        for sides, (outcomes, designs) in groups.items():
            fitted = jnp.column_stack([design @ own for design, own in zip(designs, coefficients, strict=True)])
            total += pattern_likelihood(outcomes - fitted, covariance, sides)
        return -total / frame.height

    def fit() -> float:
        outcomes, designs, start, spreads = frame.select(list(TERMS)).to_numpy(), [], [], []
        for outcome, terms in zip(outcomes.T, TERMS.values(), strict=True):
            design = frame.select(pl.lit(1.0), *terms).to_numpy()
            design = design @ np.linalg.inv(np.linalg.cholesky(design.T @ design / len(design))).T * outcome.std()
            designs.append(design)
            start.append(np.linalg.solve(design.T @ design, design.T @ outcome))
            spreads.append((outcome - design @ start[-1]).std())
        lower, upper = np.array(list(LIMITS.values())).T
        sides = (outcomes <= lower).astype(int) - (outcomes >= upper)
        codes, groups = sides @ [9, 3, 1], {}
        for code in np.unique(codes):
            rows = np.flatnonzero(codes == code)
            groups[tuple(sides[rows[0]].tolist())] = (
                jnp.asarray(outcomes[rows]),
                [jnp.asarray(x[rows]) for x in designs],
            )

        def evaluate(parameters):
            value, gradient = loss(parameters, groups)
            return (float(value), np.asarray(gradient)) if np.isfinite(value) else (1e10, np.zeros_like(parameters))

        best = minimize(evaluate, np.concatenate([*start, np.log(spreads), np.zeros(3)]), jac=True, tol=1e-7)
        np.linalg.inv([evaluate(best.x + step)[1] - best.jac for step in 1e-6 * np.eye(len(best.x))])
        return -best.fun * frame.height

    return fit


def measure(prepare, rows: int) -> tuple[float, float, float]:
    """The best warm time, the process's peak memory in MB (data included), and the log-likelihood."""
    fit, seconds = prepare(simulate(rows)), []
    for _ in range(2 if rows > 50_000 else 8):
        began = time.process_time()
        log_likelihood = fit()
        seconds.append(time.process_time() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return min(seconds[1:]), peak, log_likelihood


def main() -> None:
    print(f"{'rows':>9} {'ours, s':>9} {'JAX, s':>9} {'ratio':>7} {'ours, MB':>9} {'JAX, MB':>9}  same optimum")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as apart:
        for rows in map(int, sys.argv[1:] or (2_685, 100_000, 1_000_000)):
            (seconds, memory, found), (their_seconds, their_memory, theirs) = apart.map(
                measure, (ours, baseline), [rows] * 2
            )
            ratio, same = their_seconds / seconds, abs(found / theirs - 1) < 1e-6
            print(
                f"{rows:9,} {seconds:9.3f} {their_seconds:9.3f} {ratio:6.1f}x {memory:9.0f} {their_memory:9.0f}  {same}"
            )


if __name__ == "__main__":
    main()
