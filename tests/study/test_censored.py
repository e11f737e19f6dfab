import numpy as np
import pandas
import polars as pl
import pytest
from scipy import stats

import queryworth as qw
from queryworth.stats import censored_system
from queryworth.study.equations import build_system

TRUTH = {
    "a": {"intercept": 0.3, "z": 0.8, "x": -0.4},
    "b": {"intercept": 1.0, "a": 0.7, "x": 0.5, "w": 0.9},
    "c": {"intercept": -1.0, "b": -0.3, "x": 0.2},
}
SIGMA, RHO = np.array([1.0, 1.5, 0.6]), np.array([[1, -0.5, 0.2], [-0.5, 1, 0.4], [0.2, 0.4, 1]])
SYSTEM = [
    qw.Equation("a", ["z", "x"], lower=0),
    qw.Equation("b", ["a", "x", "w"], lower=0, upper="top"),
    qw.Equation("c", ["b", "x"]),
]


def simulate(rows, seed=0):
    rng = np.random.default_rng(seed)
    columns = dict(zip("zxw", rng.standard_normal((3, rows)), strict=True)) | {"top": rng.choice([2.5, 4.0], rows)}
    errors = rng.multivariate_normal(np.zeros(3), RHO * np.outer(SIGMA, SIGMA), rows, method="cholesky")
    limits = [(0, np.inf), (0, columns["top"]), (-np.inf, np.inf)]
    for (outcome, terms), error, (lower, upper) in zip(TRUTH.items(), errors.T, limits, strict=True):
        columns[outcome] = np.clip(
            sum(value * columns.get(term, 1) for term, value in terms.items()) + error, lower, upper
        )
    return pl.DataFrame(columns).with_row_index("row")


def with_gaps(frame):
    row = pl.col("row")
    return frame.with_columns(
        z=pl.when(row % 7 > 0).then("z"), w=pl.when(row % 5 > 0).then("w"), c=pl.when(row % 3 > 0).then("c")
    )


def assert_same_fit(one, other, tolerance=1e-5):
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(one.coefficients[column], other.coefficients[column], rtol=tolerance, atol=1e-6)


def test_the_gradient_and_hessian_match_differences():
    system, _ = build_system(with_gaps(simulate(300)), SYSTEM)
    point = np.random.default_rng(1).normal(0, 0.3, 16)
    here = censored_system.log_likelihood(system, point)
    for index, step in enumerate(1e-5 * np.eye(16)):
        up, down = (censored_system.log_likelihood(system, point + sign * step) for sign in (1, -1))
        assert here.gradient[index] == pytest.approx((up.value - down.value) / 2e-5, rel=1e-6, abs=1e-5)
        np.testing.assert_allclose(here.hessian[index], (up.gradient - down.gradient) / 2e-5, rtol=1e-5, atol=1e-4)


def test_the_likelihood_matches_a_row_by_row_calculation():
    frame = with_gaps(simulate(120))
    fit = qw.fit_censored(frame, SYSTEM)
    sigma, (ab, ac, bc) = np.split(fit.errors["estimate"].to_numpy(), 2)
    covariance = np.array([[1, ab, ac], [ab, 1, bc], [ac, bc, 1]]) * np.outer(sigma, sigma)
    estimates, total = {outcome: fit.estimates(outcome) for outcome in TRUTH}, 0.0
    for row in frame.fill_null(np.nan).iter_rows(named=True):
        errors = np.array([row[y] - sum(b * row.get(x, 1) for x, b in terms.items()) for y, terms in estimates.items()])
        sides = np.array([row["a"] == 0, (row["b"] == 0) - (row["b"] == row["top"]), 0])
        seen, hidden = (np.flatnonzero(~np.isnan(errors) & kind) for kind in (sides == 0, sides != 0))
        slope = covariance[np.ix_(hidden, seen)] @ np.linalg.inv(covariance[np.ix_(seen, seen)])
        rest = (covariance[np.ix_(hidden, hidden)] - slope @ covariance[np.ix_(seen, hidden)]) * np.outer(
            *[sides[hidden]] * 2
        )
        if len(seen):
            total += stats.multivariate_normal.logpdf(errors[seen], cov=covariance[np.ix_(seen, seen)])
        if len(hidden):
            total += stats.multivariate_normal.logcdf(sides[hidden] * (errors[hidden] - slope @ errors[seen]), cov=rest)
    assert fit.log_likelihood == pytest.approx(total, abs=1e-6)


def test_known_parameters_are_recovered_from_many_rows():
    fit = qw.fit_censored(simulate(130_000), SYSTEM)
    truth = [value for terms in TRUTH.values() for value in terms.values()] + [*SIGMA, -0.5, 0.2, 0.4]
    table = pl.concat(part.select("estimate", "std_error") for part in (fit.coefficients, fit.errors))
    assert ((table["estimate"] - pl.Series(truth)).abs() / table["std_error"]).max() < 3.5
    assert table["std_error"].max() < 0.02


def test_intervals_cover_the_truth():
    truth = pl.Series([value for terms in TRUTH.values() for value in terms.values()])
    tables = (qw.fit_censored(simulate(600, seed), SYSTEM).coefficients for seed in range(50))
    assert 0.92 < np.mean([((table["low"] < truth) & (truth < table["high"])).mean() for table in tables]) < 0.98


def test_one_uncensored_equation_is_least_squares_with_its_sandwiches():
    frame = simulate(200).with_columns(group=(pl.col("row") % 40).cast(pl.String))
    x, y = np.column_stack([np.ones(200), frame["b"], frame["x"]]), frame["c"].to_numpy()
    bread = np.linalg.inv(x.T @ x)
    residuals = y - x @ bread @ x.T @ y
    scores = x * residuals[:, None]
    sums = scores.reshape(5, 40, 3).sum(axis=0)
    for options, covariance in (
        ({}, bread * np.mean(residuals**2)),
        ({"robust": True}, bread @ scores.T @ scores @ bread * 200 / 199),
        ({"cluster": "group"}, bread @ sums.T @ sums @ bread * 40 / 39),
    ):
        table = qw.fit_censored(frame, SYSTEM[2:], **options).coefficients
        np.testing.assert_allclose(table["estimate"], bread @ x.T @ y)
        np.testing.assert_allclose(table["std_error"], np.sqrt(covariance.diagonal()))


def test_sandwich_errors_of_a_true_model_are_near_the_ordinary_ones():
    frame = simulate(20_000).with_columns(c=pl.when(pl.col("row") % 3 > 0).then("c"))
    ordinary, robust = (qw.fit_censored(frame, SYSTEM, robust=flag) for flag in (False, True))
    np.testing.assert_allclose(robust.covariance.diagonal(), ordinary.covariance.diagonal(), rtol=0.08)
    assert_same_fit(robust, qw.fit_censored(frame, SYSTEM, cluster="row"))


def test_copies_of_a_row_in_one_cluster_add_nothing():
    frame = simulate(400)
    assert_same_fit(
        qw.fit_censored(frame, SYSTEM, robust=True), qw.fit_censored(pl.concat([frame] * 3), SYSTEM, cluster="row")
    )


def test_an_upper_limit_mirrors_a_lower_one():
    frame = simulate(300)
    lower = qw.fit_censored(frame, SYSTEM[:1])
    upper = qw.fit_censored(frame.with_columns(-pl.col("a")), [qw.Equation("a", ["z", "x"], upper=0)])
    np.testing.assert_allclose(upper.coefficients["estimate"], -lower.coefficients["estimate"])


def test_neither_order_nor_units_nor_the_kind_of_frame_matter():
    frame = with_gaps(simulate(500))
    fit = qw.fit_censored(frame, SYSTEM)
    rescaled = qw.fit_censored(frame.reverse().with_columns(x=1e9 + 1e5 * pl.col("x")), SYSTEM[::-1])
    assert rescaled.log_likelihood == pytest.approx(fit.log_likelihood, abs=1e-6)
    assert rescaled.estimates("b")["x"] == pytest.approx(fit.estimates("b")["x"] / 1e5, rel=1e-5)
    assert_same_fit(fit, qw.fit_censored(pandas.DataFrame(frame.to_dict(as_series=False)), SYSTEM))


def test_values_past_a_limit_count_as_at_it_and_a_null_limit_is_none():
    frame = simulate(300)
    beyond = frame.with_columns(a=pl.when(pl.col("a") > 0).then("a").otherwise(-5), top=None)
    assert_same_fit(
        qw.fit_censored(frame, SYSTEM[:1]), qw.fit_censored(beyond, [qw.Equation("a", ["z", "x"], 0, "top")])
    )


def test_uncorrelated_errors_give_the_separate_fits():
    frame = simulate(400)
    joint = qw.fit_censored(frame, SYSTEM, uncorrelated=["c"])
    apart = [qw.fit_censored(frame, part) for part in (SYSTEM[:2], SYSTEM[2:])]
    assert joint.log_likelihood == pytest.approx(sum(fit.log_likelihood for fit in apart))
    assert joint.errors.filter(other="c").select("estimate", "std_error").rows() == [(0, None)] * 2


def test_equations_that_share_no_row_have_an_unknown_correlation():
    odd = pl.col("row") % 2 == 1
    fit = qw.fit_censored(simulate(400).with_columns(a=pl.when(odd).then("a"), c=pl.when(~odd).then("c")), SYSTEM[::2])
    assert fit.errors.filter(term="rho")["estimate"].to_list() == [None]
    assert fit.samples["rows"].to_list() == [200, 200]
    assert any("share no row" in check.finding for check in fit.checks)


def test_an_outlier_far_past_the_limits_does_not_break_the_fit():
    frame = simulate(3000).with_columns(z=pl.when(pl.col("row") == 0).then(25).otherwise("z"))
    frame = frame.with_columns(pl.when(pl.col("row") > 0).then(pl.col("a", "b")).otherwise(0).name.keep())
    assert qw.fit_censored(frame, SYSTEM).estimates("a")["z"] == pytest.approx(0.7, abs=0.15)


def test_checks_name_unpaired_rows_and_few_clusters():
    fit = qw.fit_censored(with_gaps(simulate(400)), SYSTEM, cluster="top")
    assert {"Endogeneity", "Clusters", "Rows left out"} <= {
        check.name for check in fit.checks if check.status == "review"
    }
    assert "clustered standard errors" in repr(fit)
    assert "<table" in fit._repr_html_()


E = qw.Equation


@pytest.mark.parametrize(
    ("change", "equations", "message"),
    [
        ({}, [], "1 to 12"),
        ({}, [E("a", ["nothing"])], "no column named 'nothing'"),
        ({}, [E("a", ["x"]), E("a", ["z"])], "two equations"),
        ({}, [E("a", ["b"]), E("b", ["a"])], "not recursive"),
        ({"x": pl.lit("text")}, SYSTEM, "'x' holds String"),
        ({"x": 1 / (pl.col("row") - 4.0)}, SYSTEM, "'x' holds inf in row 5"),
        ({"x": 0.1}, SYSTEM, "'x' is constant"),
        ({"w": 2 * pl.col("x") - pl.col("a") + 3}, SYSTEM, "'w' is collinear with 'a', 'x'"),
        ({}, [E("a", ["x", "x"])], "'x' is collinear with 'x'"),
        ({"c": pl.col("x") * 2}, SYSTEM, "'c' is an exact function of 'x'"),
        ({"z": pl.when(pl.col("row") < 3).then("z")}, SYSTEM, "Too few rows.*3 complete rows.*'z' is missing"),
        ({"z": None}, SYSTEM, "Too few rows"),
        ({"a": 0}, SYSTEM, "'a' is at a limit in 300 of its 300"),
        ({"top": 0}, SYSTEM, "not below its upper limit in row 1"),
        ({}, [*SYSTEM[:2], E("c", ["x"], upper=-1)], "At most two outcomes.*a, b, c"),
        ({"w": (pl.col("a") == 0) & (pl.col("row") < 60)}, [E("a", ["z", "w"], lower=0)], "'w' picks out rows"),
        ({}, [E("z", ["x"]), E("c", ["z", "x"])], "'z' on 'c' cannot be told.*instrument"),
        ({"c": pl.col("z") + pl.col("x")}, [E("z", ["x"]), E("c", ["x"])], "perfect correlation"),
        ({"a": (pl.col("x") - 1).clip(0)}, [E("a", ["x"], lower=0)], "did not converge"),
    ],
)
def test_bad_input_names_its_cause(change, equations, message):
    with pytest.raises(qw.InputError, match=message):
        qw.fit_censored(simulate(300).with_columns(**change), equations)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda frame: qw.fit_censored(frame.clear(), SYSTEM), "Too few rows"),
        (lambda frame: qw.fit_censored([1, 2], SYSTEM), "Expected a Polars or pandas frame"),
        (lambda frame: qw.fit_censored(with_gaps(frame), SYSTEM, cluster="w"), "'w' is empty in row"),
        (lambda frame: qw.fit_censored(frame.with_columns(one=1), SYSTEM, cluster="one"), "has one value"),
        (lambda frame: qw.fit_censored(frame, SYSTEM, uncorrelated=["x"]), "equations' outcomes"),
        (lambda frame: E("a", "x"), "list of names"),
        (lambda frame: E("a", ["a"]), "its own regressors"),
        (lambda frame: E("a", ["intercept"]), "always added"),
        (lambda frame: E("a", ["x"], lower=float("nan")), "A limit of 'a'"),
    ],
)
def test_bad_arguments_name_their_cause(call, message):
    with pytest.raises(qw.InputError, match=message):
        call(simulate(100))


@pytest.mark.parametrize("seed", range(8))
def test_a_tiny_sample_gives_finite_numbers_or_a_reason(seed):
    try:
        fit = qw.fit_censored(simulate(12, seed), SYSTEM)
    except qw.InputError as error:
        assert str(error).startswith(("The fit did not converge", "'a' is at a limit", "'b' is at a limit"))
    else:
        assert np.isfinite(fit.covariance).all() and (fit.coefficients["std_error"] > 0).all()
