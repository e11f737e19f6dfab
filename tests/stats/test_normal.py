import mpmath
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import integrate, stats
from scipy.special import log_ndtr

from queryworth.stats.normal import censored_mean, log_below, log_bivariate_cdf, log_both_below


def log_cdf(h, k, rho):
    return log_bivariate_cdf(np.array([float(h)]), np.array([float(k)]), rho)[0]


def exact_log_cdf(h, k, rho):
    """By another formula: the integral over x < h of the density of X times P(Y < k | x)."""
    spread = np.sqrt(1 - rho**2)
    grid = h - np.r_[0, np.geomspace(1e-6, 60, 4000)]
    heights = stats.norm.logpdf(grid) + log_ndtr((k - rho * grid) / spread)
    inside = np.flatnonzero(heights > heights.max() - 45)
    edges = np.linspace(grid[min(inside[-1] + 1, len(grid) - 1)], grid[max(inside[0] - 1, 0)], 9)
    edges = sorted([*edges, *(x for x in [k / rho] if edges[0] < x < edges[-1])])
    scale = mpmath.exp(-mpmath.mpf(heights.max()))
    area = mpmath.quad(
        lambda x: scale * mpmath.npdf(x) * mpmath.ncdf((k - rho * x) / spread), edges, method="gauss-legendre"
    )
    return float(mpmath.log(area)) + heights.max()


@pytest.mark.parametrize("rho", [-0.999, -0.9, -0.4, 0.2, 0.8, 0.93, 0.999])
@pytest.mark.parametrize(
    ("h", "k"), [(-2, -2), (0.3, -0.3), (1, 2), (-4.7, 5), (-8, -3), (-30, -31), (-12, 12.01), (-4, -2)]
)
def test_the_bivariate_normal_matches_high_precision_integration(h, k, rho):
    assert log_cdf(h, k, rho) == pytest.approx(exact_log_cdf(h, k, rho), abs=2e-9, rel=1e-10)


def test_a_tail_that_the_usual_twenty_nodes_get_wrong():
    assert log_cdf(-2, -2, -0.9) == pytest.approx(-47.0, abs=0.05)


@given(st.floats(-40, 40), st.floats(-40, 40), st.floats(-0.9999, 0.9999))
def test_two_quadrants_add_up_to_their_margin(h, k, rho):
    both = np.logaddexp(log_cdf(h, k, rho), log_cdf(h, -k, -rho))
    assert both == pytest.approx(log_ndtr(h), abs=1e-7)


@pytest.mark.parametrize("point", [(0.5, -1, 0.3), (-2, -2, -0.9), (-9, 3, 0.96), (-15, -14, 0.5)])
def test_bivariate_derivatives_match_differences(point):
    def at(h, k, rho):
        return log_both_below(np.array([h]), np.array([k]), rho)

    here, steps = at(*map(float, point)), 1e-6 * np.eye(3)
    for i, step in enumerate(steps):
        up, down = at(*(point + step)), at(*(point - step))
        assert here.first[i] == pytest.approx((up.value - down.value) / 2e-6, rel=1e-5, abs=1e-7)
        for j in range(i, 3):
            assert here.second[i, j] == pytest.approx((up.first[j] - down.first[j]) / 2e-6, rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("z", [-60.0, -8.0, 0.0, 9.0])
def test_univariate_derivatives_hold_in_the_tails(z):
    got = log_below(np.array([z]))
    with mpmath.workdps(50):
        exact = [float(mpmath.diff(lambda x: mpmath.log(mpmath.ncdf(x)), z, order)) for order in range(3)]
    assert [got.value[0], got.first[0][0], got.second[0, 0][0]] == pytest.approx(exact, rel=1e-8)


@pytest.mark.parametrize("mean", [-20.0, 3.0, 45.0])
def test_the_censored_mean_is_the_integral(mean):
    exact = integrate.quad(lambda y: np.clip(y, 1, 30) * stats.norm.pdf(y, mean, 9), -150, 200, points=[1, 30])[0]
    assert censored_mean(np.array([mean]), 9, 1, 30)[0] == pytest.approx(exact)
