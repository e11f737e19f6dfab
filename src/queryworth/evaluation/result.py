"""`Backtest`, and the names in its tables. Apart from the models, so that opening a saved plan does not load them."""

from dataclasses import dataclass
from html import escape

import polars as pl

from queryworth.checks import Check

# The tests, and the forecasters that they set side by side.
NEW_PAGES, AMONG_RIVALS, TRACKED_PAGES = "new pages", "among rivals", "tracked pages"
NEW_KEYWORDS, NEXT_PERIOD = "new keywords", "next period"
SITE_AHEAD, PAGES_AHEAD, KEYWORDS_AHEAD = "site ahead", "pages ahead", "keywords ahead"
LAST_MONTH = "the last month carried forward"
OURS, PAPER = "queryworth", "the paper's model"
BASE_RATE, GENERIC_CURVE, NO_CHANGE = "the base rate", "the generic curve", "no change"


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """`scores` has a row for each test and forecast, and `calibration` their forecasts beside what happened.

    `error` is the mean Brier score of ranks, the deviance of clicks, or the error of the site's log clicks.
    `skill` is the share of the `baseline`'s error that is removed, with its 95% interval.
    `coverage` is how often the 80% `ranges` held.
    See `backtest` for an example.
    """

    scores: pl.DataFrame
    calibration: pl.DataFrame
    checks: tuple[Check, ...]
    quick: bool

    def __repr__(self) -> str:
        shown = self.scores.select("test", "forecast", "rows", "error", "skill", "coverage")
        with pl.Config(tbl_rows=-1):
            return "\n".join([str(shown), *(f"{check.status}: {check.finding}" for check in self.checks)])

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(check.finding)}</p>" for check in self.checks) + self.scores._repr_html_()
