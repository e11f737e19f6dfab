"""What changed rows would have got, from what untouched rows like them did. Arrays only.

The mathematics is in docs/mathematics/impact.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np

from queryworth.arrays import Floats, Indices
from queryworth.evaluation.impact import parameters
from queryworth.evaluation.impact.parameters import DRIFT, NOISE, PRIOR_ROWS, SOME_CLICKS, Z

Verdict = Literal["won", "lost", "inconclusive"]
_TERMS, _STEPS = 5, 9


@dataclass(frozen=True)
class Past:
    """Each row before the change, per month. `clicks` favours the latest months, and `lately` is the last alone.

    NaN is unknown.
    """

    clicks: Floats
    lately: Floats
    impressions: Floats
    position: Floats

    def by_clicks_alone(self) -> "Past":
        unknown = np.full(len(self.clicks), np.nan)
        return replace(self, impressions=unknown, position=unknown)

    def traits(self) -> Floats:
        """(rows, 4) logarithms: size, click rate, position and recent trend."""
        size = np.log(self.clicks + SOME_CLICKS)
        rate = size - np.log(self.impressions + parameters.SOME_IMPRESSIONS)
        return np.column_stack([size, rate, np.log(self.position), np.log(self.lately + SOME_CLICKS) - size])


@dataclass(frozen=True)
class Expectation:
    """Rows' clicks with nothing done. A row's variance is noise x clicks + drift x clicks squared.

    `error` is (rows, terms): how each row's figure moves with the model's independent errors.
    """

    clicks: Floats
    noise: Floats
    drift: Floats
    error: Floats

    @classmethod
    def joined(cls, parts: Sequence["Expectation"]) -> "Expectation":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @classmethod
    def assumed(cls, clicks: Floats) -> "Expectation":
        """Of rows that nothing can be compared with, which stray as those of other sites do."""
        return cls(clicks, np.full(len(clicks), NOISE), np.full(len(clicks), DRIFT), np.zeros((len(clicks), _TERMS)))

    def take(self, rows: Indices) -> "Expectation":
        return Expectation(*(getattr(self, field.name)[rows] for field in fields(self)))

    def times(self, longer: float) -> "Expectation":
        return replace(self, clicks=self.clicks * longer, error=self.error * longer)

    @property
    def weights(self) -> Floats:
        """What a click of each row says about a lift that all share. A large row's says less, for it drifts."""
        return 1 / (self.noise + self.drift * self.clicks)

    @property
    def variance(self) -> Floats:
        return np.asarray(self.noise * self.clicks + self.drift * self.clicks**2 + (self.error**2).sum(1))

    def sums(self, weights: Floats) -> tuple[float, float, float]:
        """A weighted sum's mean, and the parts of its variance that grow with the clicks and with their square."""
        mean = float(weights @ self.clicks)
        relative = weights**2 @ (self.drift * self.clicks**2) + ((weights @ self.error) ** 2).sum()
        return mean, float(weights**2 @ (self.noise * self.clicks)), float(relative + (parameters.SHARED * mean) ** 2)


@dataclass(frozen=True)
class Comparison:
    """`controls` has the weight of each row of the site among the controls. Unless they `fit`, no verdict is due."""

    expected: Expectation
    controls: Floats
    fit: bool


@dataclass(frozen=True)
class Estimate:
    """With its 90% interval, whose top may be infinite."""

    value: float
    low: float
    high: float

    @property
    def verdict(self) -> Verdict:
        return "won" if self.low > 0 else "lost" if self.high < 0 else "inconclusive"


def compare(
    past: Past, after: Floats, changed: Indices, untouched: Indices, months: float, *, for_total: bool = False
) -> Comparison:
    """`after` has every row's clicks over so many `months`. Those of the `changed` rows are not looked at.

    The controls must be like the rows that decide: the lift, or with `for_total` the sum of the clicks.
    """
    weights, own, others = np.zeros(len(after)), past.clicks[changed], past.clicks[untouched]
    say = own if for_total else own / (NOISE + DRIFT * own)
    typical = np.quantile(own, 0.5, weights=say + 1e-9, method="inverted_cdf")
    alike = (others >= parameters.LEAST_SIZE * typical).sum()
    if alike < parameters.LEAST_CONTROLS or others.sum() < parameters.LEAST_CLICKS:
        return Comparison(Expectation.assumed(own * months), weights, fit=False)
    traits, bands = past.traits(), np.digitize(own, parameters.SIZE_BANDS)
    parts = []
    for band in np.unique(bands):
        rows = changed[bands == band]
        top = np.inf if band == len(parameters.SIZE_BANDS) else traits[rows, 0].max()
        distance = np.maximum(traits[rows, 0].min() - traits[untouched, 0], traits[untouched, 0] - top)
        furthest = max(parameters.REACH, np.sort(distance)[: parameters.ENOUGH_CONTROLS][-1])
        controls = untouched[distance <= furthest]
        expected, of_controls = _regress(traits[rows], traits[controls], after[controls])
        weights[controls] += of_controls.weights * expected.clicks.sum() / (of_controls.weights @ of_controls.clicks)
        parts.append(expected)
    return Comparison(Expectation.joined(parts).take(bands.argsort(kind="stable").argsort()), weights, fit=True)


def _regress(changed: Floats, controls: Floats, clicks: Floats) -> tuple[Expectation, Expectation]:
    """Log clicks are the row's size, plus small effects of its traits: a ridge quasi-likelihood fit to the controls."""
    both = np.vstack([changed, controls])
    known = ~np.isnan(both)
    middle = np.where(known, both, 0).sum(0) / np.maximum(known.sum(0), 1)
    terms = np.column_stack([np.ones(len(both)), np.where(known, both - middle, 0)])
    size, fitted = controls[:, 0], terms[len(changed) :]
    # Half a click more, so that controls without any still have a finite level.
    clicks = clicks + SOME_CLICKS / len(clicks)
    prior = np.diag([0, *[parameters.EFFECT_SPREAD**-2] * (_TERMS - 1)])
    effects, noise, drift = np.zeros(_TERMS), NOISE, DRIFT
    effects[0] = np.log(clicks.sum() / np.exp(size).sum())
    for step in range(_STEPS):
        mean = np.exp(size + fitted @ effects)
        information = mean / (noise + drift * mean)
        covariance = np.linalg.inv(fitted.T @ (fitted * information[:, None]) + prior)
        effects += np.clip(covariance @ (fitted.T @ (information * (clicks / mean - 1)) - prior @ effects), -1, 1)
        if step in (2, 4, 6):
            leverage = ((fitted @ covariance) * fitted).sum(1) * information
            noise, drift = _straying(clicks, np.exp(size + fitted @ effects), leverage, noise, drift)
    mean = np.exp(both[:, 0] + terms @ effects)
    error = mean[:, None] * (terms @ np.linalg.cholesky(covariance))
    rows = Expectation(mean, np.full(len(mean), noise), np.full(len(mean), drift), error)
    return rows.take(np.arange(len(changed))), rows.take(np.arange(len(changed), len(both)))


def _straying(clicks: Floats, mean: Floats, leverage: Floats, noise: float, drift: float) -> tuple[float, float]:
    """Each control is a placebo: the noise and drift that best explain how far they strayed with nothing done."""
    most = parameters.FURTHEST**2 * (noise * mean + drift * mean**2)
    squares = np.minimum((clicks - mean) ** 2 / np.maximum(1 - leverage, 1e-6), most)
    drifts = np.geomspace(*parameters.DRIFTS, 24)
    variances, rows = NOISE * mean + drifts[:, None] * mean**2, len(mean) + PRIOR_ROWS
    scales = ((squares / variances).sum(1) + PRIOR_ROWS) / rows
    best = np.argmin(rows * np.log(scales) + np.log(variances).sum(1) + np.log(drifts / DRIFT) ** 2)
    # Counts never vary by less than Poisson's do.
    return max(NOISE * scales[best], 1), drifts[best] * scales[best]


def lift(clicks: Floats, doubt: Floats, expected: Expectation) -> Estimate:
    """The share by which the rows beat what was expected. Each one's `clicks` may be wrong by its `doubt`."""
    weights = expected.weights
    mean, noise, relative = expected.sums(weights)
    seen, unsure = float(weights @ clicks), float(weights @ doubt)

    def ends(total: float) -> tuple[float, float]:
        """The factors k for which (total - k mean)^2 = Z^2 (k noise + k^2 relative)."""
        square, linear = mean**2 - Z**2 * relative, total * mean + Z**2 * noise / 2
        root = linear + np.sqrt(max(linear**2 - square * total**2, 0))
        return float(total**2 / root), float(root / square) if square > 0 else np.inf

    return Estimate(seen / mean - 1, ends(max(seen - unsure, 0))[0] - 1, ends(seen + unsure)[1] - 1)


def extra(clicks: Floats, doubt: Floats, expected: Expectation) -> Estimate:
    """All the rows' clicks less all that were expected, which is what is uncertain."""
    mean, noise, relative = expected.sums(np.ones(len(clicks)))
    seen, unsure = float(clicks.sum()), float(doubt.sum())
    # Clicks stray further up than down, so the interval is even in their square root.
    spread = Z * np.sqrt((noise + relative) / mean) / 2 if mean else 0
    least, most = max(np.sqrt(mean) - spread, 0) ** 2, (np.sqrt(mean) + spread) ** 2
    return Estimate(seen - mean, float(seen - unsure - most), float(seen + unsure - least))


def detectable(expected: Expectation) -> float:
    """The smallest lift that would be called a win 8 times in 10. Infinite if none would."""
    mean, noise, relative = expected.sums(expected.weights)
    factors = 1 + np.geomspace(0.005, 20, 800)
    needed = mean + Z * np.sqrt(noise + relative)
    found = factors * mean - parameters.Z_POWER * np.sqrt(factors * noise + factors**2 * relative) >= needed
    return float(factors[found][0] - 1) if found.any() else np.inf


def days_to_verdict(seen_lift: float, expected: Expectation, days: int) -> int | None:
    """The further days, in whole weeks, until a lift of this size would be told from none. None if too many."""
    for more in range(7, parameters.LONGEST_WAIT + 1, 7):
        longer = expected.times(1 + more / days)
        mean, noise, relative = longer.sums(longer.weights)
        if abs(seen_lift) * mean > Z * np.sqrt(noise + relative):
            return more
    return None
