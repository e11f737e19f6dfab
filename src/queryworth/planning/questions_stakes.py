"""The gain that is at stake with each keyword."""

import numpy as np
import polars as pl

from queryworth.clicks.curve import ClickCurve
from queryworth.columns import gives, takes
from queryworth.gains.prospects import lifts
from queryworth.gains.simulation import Prospects, simulate
from queryworth.keywords.eligibility import BRAND, DOUBTFUL_NAME, OFF_TOPIC, eligibility
from queryworth.keywords.facts import measured, standing
from queryworth.keywords.garbling import garbling
from queryworth.keywords.topics import topics
from queryworth.keywords.variants import variants
from queryworth.planning.outcomes import outcomes, with_work
from queryworth.planning.parameters import Work
from queryworth.settings import Settings


@gives("stake")
@takes(
    measured["impressions lapsed"] + standing["position_now unplaced"] + topics["stray"] + garbling["garbled"],
    variants["variant_of"] + eligibility["set_aside"] + lifts["authority_lift"] + outcomes["gain"],
)
def stakes(
    rows: pl.DataFrame, prospects: Prospects, curve: ClickCurve, lift_spread: float, settings: Settings
) -> pl.DataFrame:
    """A planned keyword's gain. For one that an answer could bring back, that of improving or creating its page."""
    counted = ~(
        pl.col("lapsed") | pl.col("garbled") | (pl.col("variant_of").is_not_null() & pl.col("impressions").is_null())
    )
    rows = rows.with_columns(
        returns=pl.col("set_aside").is_in([BRAND, OFF_TOPIC, DOUBTFUL_NAME]) & counted,
        enters=pl.col("position_now").is_null() | pl.col("stray"),
    )
    climbs = pl.col("returns") & ~pl.col("unplaced") & (pl.col("position_now") >= Work.FIRST).fill_null(True)
    at = rows.select(climbs.fill_null(False)).to_series().arg_true().to_numpy().astype(np.int64)
    gains = np.zeros(rows.height)
    if len(at):
        work = rows.with_columns(lift="authority_lift", reworked=~pl.col("enters"))
        planned = with_work(work, prospects).take(at)
        gains[at] = simulate(planned, np.zeros(len(at), np.int64), curve, lift_spread, settings).mean
    if_planned = pl.when("returns", ~pl.col("unplaced")).then(pl.Series(gains, nan_to_null=True).clip(0))
    return rows.select(stake=pl.when(pl.col("set_aside").is_null()).then("gain").otherwise(if_planned))
