"""What a review suggests for the next plan's settings."""

import numpy as np
import polars as pl

from queryworth.evaluation.impact.comparison import Estimate
from queryworth.evaluation.impact.parameters import Z
from queryworth.planning.actions import CREATE
from queryworth.planning.parameters import Reviewing
from queryworth.planning.result import Plan

_COLUMNS = {
    "setting": pl.String,
    "used": pl.Float64,
    "observed": pl.Float64,
    "pages": pl.Int64,
    "suggested": pl.Float64,
}
_Row = tuple[str, float, float, int, float]


def suggestions(
    done: pl.DataFrame, others: pl.DataFrame, gained: Estimate | None, plan: Plan, cut: bool
) -> pl.DataFrame:
    """setting, used, observed, pages and suggested. `gained` is the `done` pages' total, if it could be measured."""
    rows = _movement(done.filter(pl.col("ramped") >= 1), others, plan, cut)
    if gained and (explained := _forecast_with({row[0]: row[-1] for row in rows}, done, plan)) > 0:
        # Only what the other suggestions leave unexplained, or a shortfall would count twice.
        used, error = plan.settings.gain_factor, (gained.high - gained.low) / (2 * Z) / explained
        weight = 1 / (1 + (error / Reviewing.FACTOR_SPREAD) ** 2)
        observed = used * gained.value / explained
        suggested = np.clip(used + weight * (observed - used), *Reviewing.FACTORS)
        rows.append(("gain_factor", used, observed, done.height, round(float(suggested), 2)))
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def _movement(done: pl.DataFrame, others: pl.DataFrame, plan: Plan, cut: bool) -> list[_Row]:
    usual = others.select(pl.col("log_factor").median()).item() or 0.0
    factors = (done.filter(pl.col("action") != CREATE)["log_factor"].drop_nulls() - usual).exp()
    moved, created = factors.filter(factors < Reviewing.MOVED), done.filter(action=CREATE)["shown"].drop_nulls()
    evidence = {
        "chance_of_no_movement": ((factors >= Reviewing.MOVED).to_frame().mean().item(), len(factors)),
        "position_factor": (moved.to_frame().median().item(), len(moved)),
        # A cut export lists only the new pages that succeeded.
        "chance_new_page_ranks": (created.to_frame().mean().item(), 0 if cut else len(created)),
    }
    rows = []
    for name, (seen, pages) in evidence.items():
        if pages:
            used, weight = getattr(plan.settings, name), pages / (Reviewing.PRIOR_PAGES + pages)
            rows.append((name, used, seen, pages, round(used + weight * (seen - used), 2)))
    return rows


def _forecast_with(suggested: dict[str, float], done: pl.DataFrame, plan: Plan) -> float:
    """Roughly the gain that was due, had the plan had these settings. Clicks go as one over the position."""
    used = {name: getattr(plan.settings, name) for name in ("chance_of_no_movement", "position_factor")}
    used["chance_new_page_ranks"] = plan.settings.chance_new_page_ranks
    new = used | {name: value for name, value in suggested.items() if name in plan.assumptions["setting"]}

    def scales(values: dict[str, float]) -> tuple[float, float]:
        climb = (1 - values["chance_of_no_movement"]) * (1 / values["position_factor"] - 1)
        return values["chance_new_page_ranks"], climb

    enters, climbs = (after / before if before else 1 for before, after in zip(scales(used), scales(new), strict=True))
    scale = pl.when(action=CREATE).then(enters).when(basis="assumed").then(climbs).otherwise(1)
    return float(done.select((pl.col("gain") * scale).sum()).item())
