"""The joint fit, with a guard against the degenerate maxima that real data gives it.

Real shares are far from normal: near 0 and all alike below page one. The likelihood can exploit that by making the
share's error a copy of the rank's, with a correlation near -1 and shares that rise as rank worsens. A weak instrument
does the like for competition.
"""

from collections.abc import Sequence

from queryworth.errors import InputError
from queryworth.study.censored import CensoredFit, fit_censored
from queryworth.study.system import Specification

DEGENERATE = 0.9
# Whose errors to hold uncorrelated, from the paper's model to separate fits.
_RESTRICTIONS = ((), ("share",), ("competition",), ("competition", "share"))


def fit_guarded(
    specification: Specification, robust: bool = False, cluster: str | None = None, held: Sequence[str] = ()
) -> tuple[CensoredFit, list[str]]:
    """The fit with the fewest errors held uncorrelated that is a proper one, and that change in words."""
    sample, equations = specification.sample, specification.equations
    present = {equation.outcome for equation in equations}
    *joint, separate = (names for names in _RESTRICTIONS if set(held) <= set(names) <= present)
    trouble = ""
    for names in joint:
        try:
            fit = fit_censored(sample, equations, robust=robust, cluster=cluster, uncorrelated=names)
        except InputError:
            trouble = trouble or "the fit did not converge"
            continue
        extreme = [row for row in fit.errors.filter(term="rho").iter_rows() if abs(row[3] or 0) > DEGENERATE]
        if not extreme:
            return fit, _named(names, trouble)
        _, first, second, rho, *_ = extreme[0]
        sign = f"those of {first} and {second} had a correlation of {rho:.2f}, a sign of a spurious maximum"
        trouble = trouble or sign
    fit = fit_censored(sample, equations, robust=robust, cluster=cluster, uncorrelated=separate)
    return fit, _named(separate, trouble)


def _named(outcomes: tuple[str, ...], trouble: str) -> list[str]:
    held = f"The error of {' and of '.join(outcomes)} is held uncorrelated instead."
    return [f"With all errors correlated, {trouble}. {held}"] if trouble else []
