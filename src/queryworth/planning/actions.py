"""The work to do on each page, and how far it should move each keyword."""

from dataclasses import replace

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.gains.simulation import Prospects, assumed_factors, typical_clicks
from queryworth.keywords.wording import YEAR, is_home
from queryworth.ranks.forecast import TOPS
from queryworth.settings import Settings

CREATE, IMPROVE, RETITLE, MERGE, KEEP = ACTIONS = ("create", "improve", "retitle", "merge", "keep")

# A page is kept as it is when work would add less than this share to its clicks.
_WORTH_WORK = 0.03
# A title is an hour's work, so it is advised alone when it brings this share of what all the work would.
_TITLE_SUFFICES = 0.5
_ENTRY_POSITION = 10.0
_CAN_CLIMB = (pl.col("position_now") >= 1.5).fill_null(True) & ~pl.col("unplaced")


def choose_work(
    rows: pl.DataFrame, prospects: Prospects, curve: ClickCurve, settings: Settings
) -> tuple[pl.DataFrame, Prospects]:
    """`rows` with action, is_target (it names its page), promise (a rough gain) and lift; and the new prospects.

    `rows` brings title_lift, and authority_lift, which is null where the data does not show what links are worth.
    """
    now = typical_clicks(prospects, prospects.position, curve)
    can_climb = rows.select(_CAN_CLIMB).to_series().to_numpy()

    # A fall costs more near the top than a rise brings, so the assumed movement is averaged over its outcomes.
    assumed = assumed_factors(settings).reshape(16, -1).mean(1)
    if_assumed = np.mean([typical_clicks(prospects, prospects.position * factor, curve) for factor in assumed], axis=0)
    entered = typical_clicks(prospects, np.fmin(prospects.position, _ENTRY_POSITION), curve)
    entry_chance = settings.chance_new_page_ranks * prospects.cumulative[:, TOPS["p_top10"]]

    def gain_of(lift: Floats) -> pl.Series:
        moved = np.where(np.isnan(lift), if_assumed, typical_clicks(prospects, prospects.position / lift, curve))
        gain = np.where(prospects.enters, entry_chance * (entered - now), moved - now)
        return pl.Series(gain * can_climb)

    rows = rows.with_columns(now=now, enters=prospects.enters, promise=gain_of(np.full(rows.height, np.nan)))
    rows = rows.with_columns(is_target=_is_target()).pipe(_with_title_work)
    rows = rows.with_columns(all_lift=pl.col("retitle_lift") * pl.col("authority_lift"))
    rows = rows.with_columns(
        promise=gain_of(rows["all_lift"].to_numpy()),
        title_promise=pl.when("enters").then(0.0).otherwise(gain_of(rows["retitle_lift"].to_numpy())),
    )
    rows = rows.with_columns(action=pl.when(pl.col("group").is_not_null()).then(_action()))
    action = pl.col("action")
    idle = action.is_null() | (action == KEEP) | ~_CAN_CLIMB | (pl.col("promise") < 0)
    rows = rows.with_columns(
        lift=pl.when(idle).then(1.0).when(action == RETITLE).then("retitle_lift").otherwise("all_lift"),
        enters=pl.col("enters") & ~idle & (action != RETITLE),
        promise=pl.when(idle).then(0.0).when(action == RETITLE).then("title_promise").otherwise("promise"),
        worked=~idle,
    )
    return rows, replace(prospects, lift=rows["lift"].to_numpy(), enters=rows["enters"].to_numpy())


def _is_target() -> pl.Expr:
    """A page's large and promising keyword. One that reads well in a title is preferred, and one that it ranks for."""
    awkward = (
        pl.col("keyword").str.contains(YEAR) | pl.col("words").str.contains(r"(?:^| )[b-z](?: |$)") | pl.col("odd")
    )
    size = pl.col("searches").fill_null(1).sqrt()
    preference = pl.when(awkward).then(0.02).otherwise(1.0) * pl.when("enters").then(0.3).otherwise(1.0)
    appeal = pl.col("promise") * size * preference
    order = pl.struct(appeal.round_sig_figs(9), "searches", -pl.col("terms").list.len().cast(pl.Int64))
    return (order.rank("ordinal", descending=True).over("group") == 1) & pl.col("group").is_not_null()


def _with_title_work(rows: pl.DataFrame) -> pl.DataFrame:
    """A page has one title. It helps a keyword as far as the target's words are those that the keyword misses there."""
    rows = rows.with_columns(missing=pl.col("terms").list.set_difference("title_terms"))
    added = rows.filter("is_target").select("group", added="missing")
    rows = rows.join(added, on="group", how="left", maintain_order="left")
    supplied = pl.col("missing").list.set_intersection("added").list.len() / pl.col("missing").list.len()
    retitled = pl.col("title").is_not_null() & ~is_home(pl.col("page_url"))
    share = pl.when(retitled).then(supplied).fill_nan(0).fill_null(0)
    return rows.with_columns(retitle_lift=pl.col("title_lift").fill_null(1.0) ** share)


def _action() -> pl.Expr:
    now, promise, title_promise = (pl.col(name).sum().over("group") for name in ("now", "promise", "title_promise"))
    was_shown = pl.col("position_before").is_not_null() & pl.col("url").is_null()
    exists = pl.col("page_url").is_not_null() | (~pl.col("enters") | was_shown).any().over("group")
    return (
        pl.when(~exists)
        .then(pl.lit(CREATE))
        .when(promise <= _WORTH_WORK * now)
        .then(pl.lit(KEEP))
        .when(pl.col("merge_from").is_not_null())
        .then(pl.lit(MERGE))
        .when(title_promise >= _TITLE_SUFFICES * promise)
        .then(pl.lit(RETITLE))
        .otherwise(pl.lit(IMPROVE))
    )
