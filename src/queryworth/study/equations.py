"""`Equation`, and a frame checked and turned into the arrays that the joint estimator takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from numbers import Real

import numpy as np
import polars as pl
from numpy.typing import NDArray

from queryworth.arrays import Floats
from queryworth.errors import InputError
from queryworth.stats.censored_likelihood import Layout
from queryworth.stats.censored_system import AT_LOWER, AT_UPPER, SEEN, System, arrange

INTERCEPT = "intercept"
MOST_EQUATIONS = 12
# A column with less than this share of its variance left unexplained is a combination of the others.
_DEPENDENT = 1e-10


@dataclass(frozen=True)
class Equation:
    """`outcome` = intercept + regressors + a normal error, seen only between `lower` and `upper`.

    Parameters
    ----------
    outcome
        A column's name.
    regressors
        Columns' names, which may be other equations' outcomes. The term "intercept" is added.
    lower, upper
        Each a number, the name of a column of limits (null there means none), or None.

    Examples
    --------
    >>> qw.Equation("rank", ["relevance"], lower=1, upper="depth").columns
    ['rank', 'relevance', 'depth']
    """

    outcome: str
    regressors: Sequence[str] = ()
    lower: float | str | None = None
    upper: float | str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.regressors, str):
            raise InputError(f"The regressors of '{self.outcome}' must be a list of names: ['{self.regressors}'].")
        object.__setattr__(self, "regressors", tuple(self.regressors))
        if INTERCEPT in self.regressors:
            raise InputError(f"The '{self.outcome}' equation lists '{INTERCEPT}', which is always added. Remove it.")
        if self.outcome in self.regressors:
            raise InputError(f"'{self.outcome}' is among its own regressors. Remove it.")
        for limit in (self.lower, self.upper):
            if not (limit is None or isinstance(limit, str) or (isinstance(limit, Real) and limit == limit)):
                raise InputError(f"A limit of '{self.outcome}' is {limit!r}. Give a number, a column's name or None.")

    @property
    def columns(self) -> list[str]:
        """Every column that the equation reads."""
        return [self.outcome, *self.regressors, *(name for name in (self.lower, self.upper) if isinstance(name, str))]


def check_recursive(equations: Sequence[Equation]) -> None:
    """Refuse a system whose likelihood is not the one that is maximised."""
    if not 1 <= len(equations) <= MOST_EQUATIONS or not all(isinstance(each, Equation) for each in equations):
        raise InputError(f"Give a list of 1 to {MOST_EQUATIONS} queryworth.Equation objects.")
    outcomes = [equation.outcome for equation in equations]
    if repeated := [name for name in outcomes if outcomes.count(name) > 1]:
        raise InputError(f"'{repeated[0]}' is the outcome of two equations. Give each outcome one.")
    try:
        TopologicalSorter({equation.outcome: equation.regressors for equation in equations}).prepare()
    except CycleError as error:
        raise InputError(
            f"The equations are not recursive: {' -> '.join(error.args[1])}. "
            "Remove one of these outcomes from the other's regressors."
        ) from None


def build_system(
    frame: pl.DataFrame, equations: Sequence[Equation], uncorrelated: Sequence[str] = ()
) -> tuple[System, NDArray[np.uint8]]:
    """The system, and each row's state in each equation (equations, rows)."""
    held = tuple(index for index, equation in enumerate(equations) if equation.outcome in list(uncorrelated))
    if len(held) < len(set(uncorrelated)):
        raise InputError(f"`uncorrelated` takes a list of the equations' outcomes, not {uncorrelated!r}.")
    names = dict.fromkeys(name for equation in equations for name in equation.columns)
    numbers = {name: _numbers(frame[name]) for name in names}
    regressors = list(dict.fromkeys(name for equation in equations for name in equation.regressors))
    incomplete = {name for name in names if frame[name].has_nulls()}
    outcomes, each_state = zip(*(_censor(equation, numbers, incomplete) for equation in equations), strict=True)
    states = np.stack(each_state)
    _check_two_censored(states, equations)
    terms = [[0, *(1 + regressors.index(name) for name in equation.regressors)] for equation in equations]
    layout = Layout(
        outcomes=1 + len(regressors) + np.arange(len(equations)),
        equation=np.repeat(np.arange(len(equations)), [len(own) for own in terms]),
        column=np.concatenate(terms),
    )
    system = arrange([*(numbers[name] for name in regressors), *outcomes], layout, states, held)
    for equation, own, outcome, gram in zip(equations, terms, layout.outcomes, system.grams, strict=True):
        columns = np.array([*own, outcome])
        _check_independent(equation, gram[columns][:, columns], system.centres[columns])
    return system, states


def dependent_column(gram: Floats, centres: Floats) -> tuple[int, list[int]] | None:
    """The first column that earlier ones determine, and those; none of them if it is constant.

    `gram` holds the cross-products of the columns less their `centres`. Column 0 is the constant.
    """
    spread = (gram - np.outer(gram[0], gram[0]) / gram[0, 0])[1:, 1:]
    rounding = 1e-13 * gram.diagonal()[1:] + 1e-26 * gram[0, 0] * centres[1:] ** 2
    if (constant := spread.diagonal() <= rounding).any():
        return 1 + int(constant.argmax()), []
    size = np.sqrt(spread.diagonal())
    correlation = spread / size / size[:, None]
    left = correlation.copy()
    for column in range(len(left)):
        if left[column, column] < _DEPENDENT:
            weights = np.linalg.solve(correlation[:column, :column], correlation[:column, column])
            return 1 + column, (1 + np.flatnonzero(np.abs(weights) > 1e-4)).tolist()
        left -= np.outer(left[column], left[column]) / left[column, column]
    return None


def _numbers(column: pl.Series) -> Floats:
    if not (column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Null)):
        raise InputError(
            f"The column '{column.name}' holds {column.dtype}, not numbers. "
            "Convert it; a category needs a 0/1 column for each value but one."
        )
    return column.cast(pl.Float64).to_numpy()


def _censor(equation: Equation, numbers: dict[str, Floats], incomplete: set[str]) -> tuple[Floats, NDArray[np.uint8]]:
    """The outcome held within its limits, and each row's state."""
    outcome, used = numbers[equation.outcome], [equation.outcome, *equation.regressors]
    present = np.ones(len(outcome), bool)
    for name in used:
        values = numbers[name]
        if len(values) and max(np.fmax.reduce(values), -np.fmin.reduce(values)) > 1e100:
            row = int((np.abs(values) > 1e100).argmax())
            raise InputError(f"The column '{name}' holds {values[row]} in row {row + 1}. Correct it, or make it null.")
        if name in incomplete:
            present &= ~np.isnan(values)
    lower, upper = (
        np.asarray(numbers[limit] if isinstance(limit, str) else np.nan if limit is None else float(limit))
        for limit in (equation.lower, equation.upper)
    )
    if (crossed := present & (lower >= upper)).any():
        raise InputError(
            f"The lower limit of '{equation.outcome}' is not below its upper limit in row {crossed.argmax() + 1}."
        )
    state = np.full(len(outcome), SEEN, np.uint8)
    state += (outcome <= lower) * np.uint8(AT_LOWER - SEEN) + (outcome >= upper) * np.uint8(AT_UPPER - SEEN)
    state *= present
    rows, seen, needed = np.count_nonzero(present), np.count_nonzero(state == SEEN), len(equation.regressors) + 3
    if rows < needed:
        emptiest = max(used, key=lambda name: np.isnan(numbers[name]).sum())
        gaps = f" '{emptiest}' is missing most often." if emptiest in incomplete else ""
        raise InputError(
            f"Too few rows: the '{equation.outcome}' equation has {rows} complete rows and needs at least {needed}."
            f"{gaps} Add rows, or remove regressors."
        )
    if seen < 2:
        raise InputError(
            f"'{equation.outcome}' is at a limit in {rows - seen:,} of its {rows:,} rows, so its scale cannot be "
            "estimated. Check the limits, or leave the equation out."
        )
    return np.where(present, np.fmin(np.fmax(outcome, lower), upper), np.nan), state


def _check_two_censored(states: NDArray[np.uint8], equations: Sequence[Equation]) -> None:
    too_many = (states >= AT_LOWER).sum(axis=0, dtype=np.uint8) > 2
    if too_many.any():
        row = int(too_many.argmax())
        names = ", ".join(each.outcome for each, state in zip(equations, states[:, row], strict=True) if state > SEEN)
        raise InputError(
            f"At most two outcomes can be censored in one row, but row {row + 1} has {names} at their limits "
            f"({too_many.sum():,} such rows). Remove the limits of one equation, or fit it separately."
        )


def _check_independent(equation: Equation, gram: Floats, centres: Floats) -> None:
    if (found := dependent_column(gram, centres)) is None:
        return
    names = [INTERCEPT, *equation.regressors, equation.outcome]
    name, others = names[found[0]], ", ".join(f"'{names[index]}'" for index in found[1])
    if name == equation.outcome:
        cause = f"is an exact function of {others}" if others else "is the same in every row"
        raise InputError(f"The outcome '{name}' {cause}, which leaves no error to estimate. Leave its equation out.")
    cause = f"is collinear with {others}" if others else "is constant"
    raise InputError(f"In the rows of the '{equation.outcome}' equation, '{name}' {cause}. Remove it.")
