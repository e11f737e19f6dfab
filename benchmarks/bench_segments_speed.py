"""Effective draws per CPU second, beside NumPyro's NUTS on the same model and the same simulated log.

Both fit the paper's model with four segments to a fifth of the paper's searches. Both are charged for warm-up, and
neither for compiling. NumPyro is given every help that needs no sampler of its own: counted cells, segments and
labels summed out, search covariates centred within keyword, and queryworth's starting point.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import time
from itertools import permutations

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import distributions
from numpyro.infer import NUTS, init_to_value

import queryworth as qw
from queryworth.demo.log import DEMO_SEARCHES, simulate_log
from queryworth.segments.design import arrange
from queryworth.segments.draws import diagnose
from queryworth.segments.sampler.model import build_model
from queryworth.segments.sampler.start import starting_state

SEGMENTS = 4
PEER_CHAINS, PEER_WARMUP, PEER_DRAWS, PEER_DEPTH = 2, 250, 300, 8


def peer_model(evidence, average_search):
    starts = evidence.group_starts()
    keyword = evidence.keyword[starts]
    group = np.searchsorted(starts, np.arange(len(evidence.keyword)), side="right") - 1
    within = evidence.patterns[evidence.pattern[starts]] - average_search[keyword]
    design = np.hstack([evidence.covariates, average_search])
    orders = np.eye(SEGMENTS)[list(permutations(range(SEGMENTS)))]
    clicks, sponsored = (evidence.organic + evidence.sponsored)[:, None], evidence.sponsored[:, None]

    def model():
        mean = numpyro.sample("mean", distributions.Normal(0, 5).expand([2, SEGMENTS]))
        variance = numpyro.sample("variance", distributions.InverseGamma(2, 0.5).expand([2, SEGMENTS]))
        effects = numpyro.sample("effects", distributions.Normal(0, 5).expand([design.shape[1], 2]))
        components = numpyro.sample("components", distributions.Normal().expand([len(design), 2, SEGMENTS]).mask(False))
        shares = numpyro.sample("shares", distributions.Dirichlet(jnp.ones((len(design), SEGMENTS))))
        gaps = (components - (design @ effects)[:, :, None])[..., None]
        affinity = distributions.Normal(mean[:, None], jnp.sqrt(variance)[:, None]).log_prob(gaps).sum(axis=1)
        numpyro.factor("prior", jax.nn.logsumexp(jnp.einsum("kjs,ojs->ko", affinity, orders), axis=1).sum())
        own = components[keyword] + (within @ effects[-within.shape[1] :])[:, :, None]
        rate, odds = own[:, 0], own[:, 1]
        per_group = jnp.stack([jnp.log(shares)[keyword] - jnp.exp(rate), rate - jax.nn.softplus(odds), odds], axis=1)
        terms = per_group[group]
        joint = terms[:, 0] + clicks * terms[:, 1] + sponsored * terms[:, 2]
        numpyro.factor("clicks", evidence.searches @ jax.nn.logsumexp(joint, axis=1))

    return model


def run_peer(counts):
    """CPU seconds, and the smallest ESS and largest R-hat of the same 28 parameters."""
    numpyro.enable_x64()
    evidence = arrange(counts)[1]
    ours = build_model(evidence, SEGMENTS, has_ads=True, corrected=False)
    model, seconds, chains, step = peer_model(evidence, ours.average_search), 0.0, [], None
    for chain in range(PEER_CHAINS):
        components = starting_state(evidence, ours, np.random.default_rng(chain)).components
        start = {"components": components[:, :2], "shares": np.exp(components[:, 2]), "effects": np.zeros((6, 2))}
        start |= {"mean": components[:, :2].mean(axis=0), "variance": components[:, :2].var(axis=0) + 0.2}
        kernel = NUTS(model, max_tree_depth=PEER_DEPTH, init_strategy=init_to_value(values=start))
        state = kernel.init(jax.random.PRNGKey(chain), PEER_WARMUP, model_args=(), model_kwargs={})
        step = step or jax.jit(lambda state, kernel=kernel: kernel.sample(state, (), {})).lower(state).compile()
        began, draws = time.process_time(), []
        for _ in range(PEER_WARMUP + PEER_DRAWS):
            state = step(state)
            mean, variance, effects = (np.asarray(state.z[name]) for name in ("mean", "variance", "effects"))
            order = np.argsort(mean[0])
            draws.append(np.concatenate([mean[:, order], variance[:, order], effects], axis=None))
        seconds += time.process_time() - began
        chains.append(draws[PEER_WARMUP:])
    ess, r_hat = diagnose(np.moveaxis(np.array(chains), -1, 0))
    return seconds, ess.min(), r_hat.max()


def run_ours(counts):
    qw.fit_segments(counts, SEGMENTS, "paper", sampling=qw.Sampling(chains=2, warmup=50, max_sweeps=50))
    began = time.process_time()
    parameters = qw.fit_segments(counts, SEGMENTS, "paper").parameters
    return time.process_time() - began, parameters["ess"].min(), parameters["r_hat"].max()


def main():
    log = simulate_log(DEMO_SEARCHES)
    counts = qw.count_searches(log.searches, log.keywords)
    print(counts)
    rates = []
    for name, run in {"queryworth": run_ours, "NumPyro": run_peer}.items():
        seconds, ess, r_hat = run(counts)
        rates.append(ess / seconds)
        print(
            f"{name}: {seconds:.0f} CPU s, smallest ESS {ess:.0f}, largest R-hat {r_hat:.3f}, {rates[-1]:.3f} a second"
        )
    print(f"{rates[0] / rates[1]:.0f}x NumPyro")


if __name__ == "__main__":
    main()
