"""An ordinal (cumulative logit) model: a table's base rate, shifted by a learned score. Each table gets its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.ranks.calibration import Calibration, fit_calibration
from queryworth.ranks.design import Design, fit_design
from queryworth.ranks.learners import Examples, Stack, fit_stack
from queryworth.ranks.parameters import FOLDS, PRIOR_ROWS
from queryworth.ranks.positions import CUTS, chance_within
from queryworth.ranks.prior import assumed_chances


@dataclass(frozen=True, eq=False)
class OrdinalModel:
    """Shifts a base rate by what a page's features say."""

    design: Design
    stack: Stack
    calibration: Calibration
    by_site: bool

    def chances(self, rows: pl.DataFrame, base: Floats) -> Floats:
        """Cumulative chances (rows, CUTS) for described rows, with the same depth as `base`."""
        scores = self.stack.scores(self.design.matrix(rows), _sites(rows, self.by_site), rows["group"].to_numpy())
        return self.calibration.chances(base, scores)


def fit_ordinal(
    rows: pl.DataFrame, features: Sequence[str], base: Floats, rng: np.random.Generator, *, by_site: bool
) -> OrdinalModel | None:
    """Learn how far above its `base` rate each described row placed. None, where there is too little to learn from."""
    design, positions = fit_design(rows, features), rows["position"].to_numpy()
    if rows["group"].n_unique() < 2 * FOLDS or not design.columns:
        return None
    before = np.where(positions > 1, chance_within(base, positions - 1), 0)
    # The row's ridit, the share of the base rate that it beat, centred and scaled to unit variance.
    targets = np.sqrt(12) * (0.5 - (before + chance_within(base, positions)) / 2)
    weights = page_weights(rows) if by_site else np.ones(rows.height)
    examples = Examples(
        design.matrix(rows), design.signs, targets, weights, _sites(rows, by_site), rows["group"].to_numpy()
    )
    stack, held_out = fit_stack(examples, rng)
    return OrdinalModel(design, stack, fit_calibration(base, held_out, positions, weights), by_site)


def page_weights(ranked: pl.DataFrame) -> Floats:
    """A page's rows are alike, so a page with a hundred keywords counts as ten with one. They average 1."""
    weight = 1 / pl.len().over("group").sqrt()
    return ranked.select(weight / weight.mean()).to_series().to_numpy()


def base_rate(ranked: pl.DataFrame) -> Floats:
    """How the rankings are spread over the top 100: (CUTS,).

    A list that stops at 20 says nothing of how many pages are deeper. So each step, P(within a cut | within the
    next), is counted on the rows that were looked for that far, and is the assumed one where none was.
    """
    assumed = assumed_chances(ranked).mean(axis=0)
    positions, depths = (ranked[name].to_numpy()[:, None] for name in ("position", "depth"))
    at_risk = (positions <= CUTS[1:]) & (depths >= CUTS[1:])
    passed = at_risk & (positions <= CUTS[:-1])
    steps = (passed.sum(axis=0) + PRIOR_ROWS * assumed[:-1] / assumed[1:]) / (at_risk.sum(axis=0) + PRIOR_ROWS)
    return np.append(np.cumprod(steps[::-1])[::-1], 1)


def _sites(rows: pl.DataFrame, by_site: bool) -> np.ndarray:
    return rows["site"].hash().to_numpy() if by_site else np.zeros(rows.height, np.uint64)
