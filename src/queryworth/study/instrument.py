"""How strongly popularity predicts competition, on which the effect of competition on rank rests."""

from dataclasses import dataclass

from queryworth.checks import Check
from queryworth.study.censored import fit_censored
from queryworth.study.system import Specification

# Staiger and Stock's rule of thumb for a first-stage F statistic.
WEAK = 10


@dataclass(frozen=True)
class Instrument:
    """Popularity's coefficient in Equation 5 fitted alone, and its Wald F, robust and clustered by keyword."""

    estimate: float
    std_error: float
    f_statistic: float

    @property
    def is_strong(self) -> bool:
        return self.f_statistic >= WEAK

    def check(self) -> Check:
        finding = f"Popularity, the instrument for competition, has a first-stage F of {self.f_statistic:,.1f}"
        if self.is_strong:
            return Check("Instrument", "pass", f"{finding}, above the usual floor of {WEAK}.")
        advice = "Do not rely on the effect of competition on rank, nor on its standard error."
        return Check("Instrument", "review", f"{finding}, below the usual floor of {WEAK}.", advice)


def instrument_strength(specification: Specification) -> Instrument | None:
    """None without the competition equation."""
    first = specification.equations[0]
    if first.outcome != "competition":
        return None
    estimate, std_error = fit_censored(specification.sample, [first], cluster="keyword").combine(
        "competition", {"popularity": 1}
    )
    return Instrument(estimate, std_error, (estimate / std_error) ** 2 if std_error else 0.0)
