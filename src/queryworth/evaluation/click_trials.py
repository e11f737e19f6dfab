"""The click curve tried on keywords, and on a period, that it has not seen."""

from contextlib import suppress

import numpy as np
import polars as pl
from scipy.special import xlogy

from queryworth.arrays import Floats
from queryworth.clicks.fitting import fit_curve
from queryworth.clicks.generic import generic_rate
from queryworth.clicks.traffic import usable
from queryworth.data.history import Traffic
from queryworth.data.tables import conform
from queryworth.errors import InputError
from queryworth.evaluation.result import GENERIC_CURVE, NEW_KEYWORDS, NEXT_PERIOD, NO_CHANGE, OURS, PAPER
from queryworth.evaluation.scores import FOLDS, Attempt, Trial, deal
from queryworth.memory import remembered
from queryworth.progress import Progress

_FEWEST_KEYWORDS = 30
# Deeper than this, impressions are few of them people's.
_DEEPEST = 30
# A range around fewer expected clicks than this is mostly 0 to 1, and holds whatever the model.
_BUSY = 10
# No keyword counts for more impressions than this quantile has, so that one freak row cannot decide a score.
_HEAVIEST = 0.99


@remembered
def click_trials(
    traffic: Traffic, brand: pl.Series, folds: int, most_keywords: int, seed: int, progress: Progress
) -> list[Trial]:
    """The site's own brand is left out: it is easy to forecast, and no plan rests on it."""
    latest = usable(traffic.latest.keywords).filter(~pl.col("keyword").is_in(brand.implode()))
    latest = latest[np.sort(np.random.default_rng(seed).permutation(latest.height)[:most_keywords])]
    near = pl.col("position") <= _DEEPEST
    if latest.filter(near).height < _FEWEST_KEYWORDS:
        return []
    latest, parts = latest.with_columns(fold=deal(latest["keyword"], FOLDS, seed)), []
    for fold in range(folds):
        progress("Testing the click curve", fold / (folds + 1))
        parts.append(_forecast(latest.filter(pl.col("fold") != fold), latest.filter(near, fold=fold)))
    remedy = "Trust the totals over any one keyword's clicks. A longer period, or more keywords, would help."
    trials = [
        _trial(
            NEW_KEYWORDS, "click forecasts for new keywords", GENERIC_CURVE, remedy, pl.concat(parts, how="diagonal")
        )
    ]
    if traffic.previous and traffic.comparable:
        progress("Testing the click curve", folds / (folds + 1))
        before = usable(traffic.previous.keywords).join(latest, on="keyword", how="semi", maintain_order="left")
        # Half a click more, at the generic curve's rate, keeps a keyword with no clicks from being ruled out.
        pseudo = 0.5 / pl.Series(generic_rate(before["position"].to_numpy()))
        rates = before.select("keyword", ((pl.col("clicks") + 0.5) / (pl.col("impressions") + pseudo)).alias(NO_CHANGE))
        again = latest.filter(near).join(rates, on="keyword", maintain_order="left")
        if again.height >= _FEWEST_KEYWORDS:
            remedy = "For a keyword that keeps its position, its last click rate is as good a guide."
            trials.append(
                _trial(NEXT_PERIOD, "click forecasts for the next period", NO_CHANGE, remedy, _forecast(before, again))
            )
    return trials


def _forecast(known: pl.DataFrame, asked: pl.DataFrame) -> pl.DataFrame:
    """`asked` with a column of click rates for each forecaster, and our range.

    Both sides come from one export, so its cut to the top rows needs no correction.
    """
    known, questions = conform("traffic", known), asked.select("keyword", "position", "impressions")
    ours = fit_curve(known).predict(questions)
    rates = {OURS: ours["click_rate"], GENERIC_CURVE: pl.Series(generic_rate(asked["position"].to_numpy()))}
    with suppress(InputError):  # The paper's equation needs more rows than ours.
        rates[PAPER] = fit_curve(known, method="paper").predict(questions)["click_rate"]
    return asked.with_columns(ours["clicks_low"], ours["clicks_high"], **rates)


def _trial(name: str, subject: str, baseline: str, remedy: str, rows: pl.DataFrame) -> Trial:
    clicks, shown = rows["clicks"].to_numpy(), rows["impressions"].to_numpy()
    weights = np.minimum(shown, np.quantile(shown, _HEAVIEST, method="lower"))
    held = pl.when(pl.col(OURS) * pl.col("impressions") >= _BUSY).then(
        pl.col("clicks").is_between("clicks_low", "clicks_high")
    )
    covered, attempts = rows.select(held.cast(pl.Float64)).to_series().to_numpy(), {}
    for who in (OURS, PAPER, GENERIC_CURVE, NO_CHANGE):
        if who in rows.columns and not rows[who].has_nulls():
            rate = rows[who].to_numpy()
            attempts[who] = Attempt(weights * _deviance(clicks / shown, rate), rate, covered if who == OURS else None)
    return Trial(name, subject, baseline, remedy, rows["keyword"], clicks / shown, attempts)


def _deviance(observed: Floats, rate: Floats) -> Floats:
    """Binomial deviance per impression."""
    rate = np.clip(rate, 1e-4, 0.999)
    return 2 * (xlogy(observed, observed / rate) + xlogy(1 - observed, (1 - observed) / (1 - rate)))
