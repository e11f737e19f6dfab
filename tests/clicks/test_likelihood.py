import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, gammaln

from queryworth.clicks.likelihood import (
    centre_for,
    click_quantile,
    marginal_likelihood,
    mean_rate,
    selection_chance,
    thresholds,
)
from queryworth.clicks.regression import Counts

CLICKS, SHOWN = np.array([0.0, 1, 3, 0, 40, 1, 900]), np.array([1.0, 1, 20, 5000, 300, 2e6, 1000])
CENTRE, SPREAD = np.array([-2.0, -1, -3, -4, -2.5, -5, -1]), 0.9
GRID = np.linspace(-14, 14, 40_001)


def over_the_normal(values):
    return np.trapezoid(values * stats.norm.pdf(GRID)[:, None], GRID, axis=0)


def rates():
    return expit(CENTRE + SPREAD * GRID[:, None])


def test_evidence_equals_a_fine_integral():
    ways = gammaln(SHOWN + 1) - gammaln(CLICKS + 1) - gammaln(SHOWN - CLICKS + 1)
    expected = np.log(over_the_normal(stats.binom.pmf(CLICKS, SHOWN, rates())))
    assert marginal_likelihood(CLICKS, SHOWN, CENTRE, SPREAD).log + ways == pytest.approx(expected, abs=1e-3)


def test_the_chance_of_being_listed_equals_a_fine_integral():
    least = np.array([1.0, 1, 3, 200, 25, 2, 800])
    expected = np.log(over_the_normal(stats.binom.sf(least - 1, SHOWN, rates())))
    assert selection_chance(thresholds(least, SHOWN), CENTRE, SPREAD).log == pytest.approx(expected, abs=1e-3)


def test_derivatives_equal_numerical_ones():
    counts, step = Counts.of(CLICKS, SHOWN, np.minimum(CLICKS, 2)), 1e-2

    def at(centre, log_spread):
        return counts.log_likelihood(CENTRE + centre * step, SPREAD * np.exp(log_spread * step))[0]

    first = [(at(1, 0) - at(-1, 0)) / (2 * step), (at(0, 1) - at(0, -1)) / (2 * step)]
    second = [at(1, 0) + at(-1, 0) - 2 * at(0, 0), (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1)) / 4]
    second.append(at(0, 1) + at(0, -1) - 2 * at(0, 0))
    exact = counts.log_likelihood(CENTRE, SPREAD)[1].sum(axis=1)
    assert exact == pytest.approx([*first, *np.array(second) / step**2], rel=0.02)


def test_the_mean_rate_integrates_and_inverts():
    assert mean_rate(CENTRE, SPREAD) == pytest.approx(over_the_normal(rates()), rel=1e-5)
    assert centre_for(mean_rate(CENTRE, SPREAD), SPREAD) == pytest.approx(CENTRE, abs=1e-5)


@pytest.mark.parametrize("chance", [0.1, 0.9])
def test_click_quantiles_hold_their_chance(chance):
    found = click_quantile(chance, SHOWN, CENTRE, np.full(len(SHOWN), SPREAD))
    assert np.all(over_the_normal(stats.binom.cdf(found, SHOWN, rates())) > chance - 0.01)
    assert np.all(over_the_normal(stats.binom.cdf(found - 1, SHOWN, rates())) < chance + 0.01)
