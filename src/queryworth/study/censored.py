"""`fit_censored`: recursive linear and censored equations with correlated errors, by maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from queryworth.arrays import Floats, Indices
from queryworth.checks import Check
from queryworth.errors import InputError
from queryworth.frames import as_frame
from queryworth.stats.censored_system import AT_LOWER, AT_UPPER, Solution, System, solve, uncentre, variance
from queryworth.study.censored_checks import fit_checks
from queryworth.study.equations import INTERCEPT, Equation, build_system, check_recursive

Z_95 = float(ndtri(0.975))
ESTIMATE = dict.fromkeys(["estimate", "std_error", "low", "high"], pl.Float64)
# Curvature, against about 1 in a sound fit, below which the data do not settle a direction.
_FLAT = 1e-8


@dataclass(frozen=True, eq=False, repr=False)
class CensoredFit:
    """A fitted system of equations. `fit_censored` makes one. Intervals are 95%.

    Attributes
    ----------
    equations
        Those that were fitted.
    coefficients
        equation, term, estimate, std_error, z, p_value, low, high.
    errors
        Each error's standard deviation (term "sigma") and each pair's correlation ("rho", with `other`), with estimate,
        std_error, low and high. A pair that shares no row has nulls; one held uncorrelated has only its 0.
    samples
        Each equation's rows, at_lower and at_upper.
    covariance
        Of the coefficients in order, then of ln(sigma) and atanh(rho) in the order of `errors`.
    log_likelihood, rows, iterations
        The maximum, the rows in any equation, and the Newton steps taken.
    standard_errors
        "ordinary", "robust" or "clustered".
    checks
        How far the fit can be trusted.

    Examples
    --------
    >>> rows = {"x": range(40), "y": [max(x - 10 + x % 3, 0) for x in range(40)]}
    >>> fit = qw.fit_censored(rows, [qw.Equation("y", ["x"], lower=0)])
    >>> fit.coefficients["term"].to_list()
    ['intercept', 'x']
    >>> at_20, std_error = fit.combine("y", {"intercept": 1, "x": 20})
    >>> round(at_20)
    11
    """

    equations: tuple[Equation, ...]
    coefficients: pl.DataFrame
    errors: pl.DataFrame
    samples: pl.DataFrame
    covariance: Floats
    log_likelihood: float
    rows: int
    iterations: int
    standard_errors: str
    checks: tuple[Check, ...]

    def estimates(self, outcome: str) -> dict[str, float]:
        """One equation's coefficients, by term."""
        return dict(self.coefficients.filter(equation=outcome).select("term", "estimate").iter_rows())

    def combine(self, outcome: str, weights: dict[str, float]) -> tuple[float, float]:
        """A weighted sum of one equation's coefficients.

        Parameters
        ----------
        outcome
            The equation's outcome.
        weights
            By term. A term that the equation lacks counts as 0.

        Returns
        -------
        tuple of float
            The sum, and its standard error.
        """
        terms = self.coefficients.select("equation", "term").iter_rows()
        vector = np.array([weights.get(term, 0.0) if equation == outcome else 0.0 for equation, term in terms])
        spread = vector @ self.covariance[: len(vector), : len(vector)] @ vector
        return float(vector @ self.coefficients["estimate"].to_numpy()), float(np.sqrt(spread))

    def _headline(self) -> str:
        return f"{self.rows:,} rows, log-likelihood {self.log_likelihood:,.3f}, {self.standard_errors} standard errors"

    def __repr__(self) -> str:
        with _whole_tables():
            return f"CensoredFit: {self._headline()}\n{self.coefficients}\n{self.errors}"

    def _repr_html_(self) -> str:
        with _whole_tables():
            return f"<p>{self._headline()}</p>{self.coefficients._repr_html_()}{self.errors._repr_html_()}"


def _whole_tables() -> pl.Config:
    return pl.Config(
        tbl_rows=-1,
        tbl_width_chars=160,
        fmt_str_lengths=60,
        tbl_hide_dataframe_shape=True,
        tbl_hide_column_data_types=True,
        float_precision=4,
    )


def fit_censored(
    frame: Any,
    equations: Sequence[Equation],
    *,
    robust: bool = False,
    cluster: str | None = None,
    uncorrelated: Sequence[str] = (),
) -> CensoredFit:
    """Fit recursive linear and censored equations jointly, by maximum likelihood, as Stata's `cmp` does.

    Parameters
    ----------
    frame
        A frame, or a mapping of columns. A row takes part in each equation whose outcome and regressors it has.
    equations
        An outcome may be a regressor of another equation, where it enters as observed.
    robust
        Whether standard errors are the sandwich's, with Stata's small-sample factor.
    cluster
        A column within whose groups the errors may be dependent.
    uncorrelated
        Outcomes whose errors are held uncorrelated with all others.

    Returns
    -------
    CensoredFit
        The estimates, with 95% intervals.

    Examples
    --------
    >>> rows = {"x": range(40), "y": [max(x - 10 + x % 3, 0) for x in range(40)]}
    >>> qw.fit_censored(rows, [qw.Equation("y", ["x"], lower=0)]).samples.row(0)
    ('y', 40, 10, 0)
    """
    equations = (equations,) if isinstance(equations, Equation) else tuple(equations)
    check_recursive(equations)
    names = [name for equation in equations for name in equation.columns] + ([cluster] if cluster else [])
    rows = _select(frame, list(dict.fromkeys(names)))
    system, states = build_system(rows, equations, uncorrelated)
    clusters = _clusters(rows[cluster], states) if cluster else None
    terms = [(equation.outcome, term) for equation in equations for term in (INTERCEPT, *equation.regressors)]
    solution = _settled(solve(system), system, equations, terms)
    estimates, covariance = uncentre(system, solution.optimum.point, variance(system, solution, robust, clusters))
    std_errors, split = np.sqrt(covariance.diagonal().clip(0)), len(terms)
    errors = _error_table(system, equations, estimates[split:], std_errors[split:])
    counts = np.count_nonzero([states, states == AT_LOWER, states == AT_UPPER], axis=2)
    outcomes = [equation.outcome for equation in equations]
    samples = pl.DataFrame([outcomes, *counts], ["equation", "rows", "at_lower", "at_upper"], orient="col")
    return CensoredFit(
        equations=equations,
        coefficients=_coefficient_table(terms, estimates[:split], std_errors[:split]),
        errors=errors,
        samples=samples,
        covariance=covariance,
        log_likelihood=solution.optimum.at.value,
        rows=system.rows,
        iterations=solution.optimum.steps,
        standard_errors="clustered" if cluster else "robust" if robust else "ordinary",
        checks=tuple(fit_checks(equations, states, errors, clusters, uncorrelated)),
    )


def _select(frame: Any, names: list[str]) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame) or hasattr(frame, "iloc"):
        # Only the columns in use are converted.
        frame = frame[names] if set(names) <= set(frame.columns) else frame.head(0)
    rows = as_frame(frame)
    if missing := [name for name in names if name not in rows.columns]:
        raise InputError(f"There is no column named '{missing[0]}'. The columns are: {', '.join(rows.columns)}.")
    return rows


def _clusters(column: pl.Series, states: NDArray[np.uint8]) -> Indices:
    """Each row's cluster, numbered from 0 among the rows in use."""
    used = pl.Series(states.max(axis=0) > 0)
    if (unknown := column.is_null() & used).any():
        raise InputError(f"The cluster column '{column.name}' is empty in row {unknown.arg_true()[0] + 1}. Fill it in.")
    clusters = np.zeros(len(column), np.intp)
    clusters[used.to_numpy()] = column.filter(used).rank("dense").to_numpy() - 1
    if not clusters.any():
        raise InputError(f"The cluster column '{column.name}' has one value. Clustered errors need many groups.")
    return clusters


def _settled(
    solution: Solution | None, system: System, equations: Sequence[Equation], terms: list[tuple[str, str]]
) -> Solution:
    """The solution, if it is a proper maximum; otherwise an error that names the cause."""
    failed = "The fit did not converge"
    if solution is None:
        raise InputError(f"{failed}: the likelihood cannot be computed. Look for extreme values in the outcomes.")
    split, count, converged = len(terms), len(equations), solution.optimum.converged
    correlations = np.abs(np.tanh(solution.optimum.point[split + count :]))
    if converged and solution.least_curvature > _FLAT and correlations.max(initial=0) < 1 - 1e-6:
        return solution
    if correlations.max(initial=0) > 0.995:
        first, second = (equations[side[count + int(correlations.argmax())]].outcome for side in system.layout.pairs)
        raise InputError(
            f"{failed}: the errors of '{first}' and '{second}' tend to a perfect correlation. The two may measure "
            "one thing, or share too few rows, or an instrument may be too weak. Fit them separately, or add rows."
        )
    # The flattest direction shows what the data cannot settle.
    slopes, spreads = np.split(np.abs(solution.flattest), [split])
    slopes[system.layout.column == 0] = 0
    outcome, term = terms[int(slopes.argmax())]
    if converged and spreads.max() < 1e-3 * slopes.max():
        raise InputError(
            f"{failed}: '{term}' picks out rows where '{outcome}' is always at a limit, so its coefficient has no "
            "finite estimate. Remove that regressor, or those rows."
        )
    endogenous = slopes * np.isin([term for _, term in terms], [equation.outcome for equation in equations])
    if converged and endogenous.max() > 0.05 * slopes.max():
        outcome, term = terms[int(endogenous.argmax())]
        raise InputError(
            f"{failed}: the effect of '{term}' on '{outcome}' cannot be told from the correlation of the errors. An "
            "outcome used as a regressor needs an instrument: a regressor of its own that the later equation lacks."
        )
    raise InputError(
        f"{failed} in {solution.optimum.steps} steps: the likelihood keeps rising as an error's variance, given the "
        "others, tends to 0. There are too few uncensored rows for so many regressors. Remove some, or add rows."
    )


def _coefficient_table(terms: list[tuple[str, str]], estimates: Floats, std_errors: Floats) -> pl.DataFrame:
    z = estimates / std_errors.clip(1e-300)
    low, high = estimates - Z_95 * std_errors, estimates + Z_95 * std_errors
    names = pl.DataFrame(terms, ["equation", "term"], orient="row")
    p_value = 2 * ndtr(-np.abs(z))
    return names.with_columns(estimate=estimates, std_error=std_errors, z=z, p_value=p_value, low=low, high=high)


def _error_table(system: System, equations: Sequence[Equation], estimates: Floats, std_errors: Floats) -> pl.DataFrame:
    """Standard errors by the delta method; intervals from the scale on which the parameters are fitted."""
    rows: list[tuple[str | float | None, ...]] = []
    for first, second, shared, free, value, error in zip(
        *system.layout.pairs, system.shared_rows, system.free, estimates, std_errors, strict=True
    ):
        ends = np.array([value, value - Z_95 * error, value + Z_95 * error])
        if first == second:
            sigma, low, high = np.exp(ends.clip(max=700))
            rows.append(("sigma", equations[first].outcome, None, sigma, sigma * error, low, high))
        else:
            rho, low, high = np.tanh(ends)
            figures = (rho, (1 - rho**2) * error, low, high) if free else (0.0 if shared else None, None, None, None)
            rows.append(("rho", equations[first].outcome, equations[second].outcome, *figures))
    return pl.DataFrame(rows, dict.fromkeys(["term", "equation", "other"], pl.String) | ESTIMATE, orient="row")
