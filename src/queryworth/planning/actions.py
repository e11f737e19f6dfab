"""The work to do on each page, and how far it should move each keyword."""

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.columns import gives, takes
from queryworth.frames import first_true
from queryworth.gains.parameters import ROUGH_DRAWS
from queryworth.gains.prospects import lifts, serving
from queryworth.gains.simulation import Prospects, assumed_factors, typical_clicks, typical_entry
from queryworth.keywords.demand import demand
from queryworth.keywords.facts import earlier, standing
from queryworth.keywords.grouping import for_the_need, grouping
from queryworth.keywords.matching import matching
from queryworth.keywords.parameters import Naming
from queryworth.keywords.phrasing import phrasing
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.wording import wording
from queryworth.planning.competing import merging
from queryworth.planning.parameters import Work
from queryworth.planning.retitling import Retitler
from queryworth.settings import Settings

CREATE, IMPROVE, RETITLE, MERGE, CHECK, KEEP = ACTIONS = ("create", "improve", "retitle", "merge", "check", "keep")
_CAN_CLIMB = (pl.col("position_now") >= Work.FIRST).fill_null(True) & ~pl.col("unplaced")


@gives("action is_target missing new_title retitle_lift worked enters reworked lift promise")
@takes(
    wording["terms"] + standing["position_now url unplaced"] + earlier["position_before"] + phrasing["aptness"],
    demand["searches"] + grouping["group"] + serving["page_url title title_terms newcomer"],
    lifts["title_slope authority_lift"]
    + merging["merge_from"]
    + fixed["fixed_page"]
    + matching["no_page_chance pages_listed"],
)
def work(
    rows: pl.DataFrame, prospects: Prospects, curve: ClickCurve, retitler: Retitler, settings: Settings
) -> pl.DataFrame:
    """Each page's `action`, and the keyword that `is_target`. Its `new_title` is worth `retitle_lift`.

    A keyword that is `worked` on `enters` the rankings, or has its position divided by `lift`, which is null where
    the movement is assumed. One that is `reworked` also gets what it lacks of a new page's clicks. `promise` is its
    rough gain, per search where the searches are unknown.
    """
    now = typical_clicks(prospects, prospects.position, curve)
    can_climb = rows.select(_CAN_CLIMB).to_series().to_numpy()

    # A fall costs more near the top than a rise brings, so the assumed movement is averaged over its outcomes.
    assumed = assumed_factors(settings).reshape(ROUGH_DRAWS, -1).mean(1)
    if_assumed = np.mean([typical_clicks(prospects, prospects.position * factor, curve) for factor in assumed], axis=0)
    entered, chance = typical_entry(prospects, curve), settings.chance_new_page_ranks * prospects.within_reach
    as_new = chance * prospects.listed_share * entered.mean(1)
    on_entry = chance * np.maximum(entered - now[:, None], 0).mean(1)

    def gain_of(lift: Floats, afresh: float) -> pl.Series:
        """`afresh` is how much it counts to rank as a new page would."""
        moved = np.where(np.isnan(lift), if_assumed, typical_clicks(prospects, prospects.position / lift, curve))
        climbed = moved - now + afresh * np.maximum(as_new - moved, 0)
        return pl.Series(np.where(prospects.enters, afresh * on_entry, climbed) * can_climb)

    rows = rows.with_columns(target_gain=gain_of(np.full(rows.height, np.nan), Work.UNRANKED_TARGET))
    rows = retitler(
        rows.with_columns(is_target=_is_target(), missing=pl.col("terms").list.set_difference("title_terms"))
    )
    all_lift = rows["retitle_lift"] * rows["authority_lift"]
    rows = rows.with_columns(
        now=now,
        all_gain=gain_of(all_lift.to_numpy(), 1),
        title_gain=gain_of(rows["retitle_lift"].to_numpy(), 0),
    )
    rows = rows.with_columns(action=pl.when(pl.col("group").is_not_null()).then(_action()))
    action = pl.col("action")
    idle = action.is_null() | (action == KEEP) | ~_CAN_CLIMB | (pl.col("all_gain") < 0)
    return rows.with_columns(
        lift=pl.when(idle).then(1.0).when(action == RETITLE).then("retitle_lift").otherwise(all_lift),
        enters=pl.col("newcomer") & ~idle & (action != RETITLE),
        reworked=~pl.col("newcomer") & ~idle & (action != RETITLE),
        promise=pl.when(idle).then(0.0).when(action == RETITLE).then("title_gain").otherwise("all_gain"),
        worked=~idle,
    )


def _is_target() -> pl.Expr:
    """A page's large and promising keyword. One that reads well in a title is preferred, and one that it ranks for."""
    appeal = pl.col("target_gain") * pl.col("searches").fill_null(1).sqrt() * pl.col("aptness")
    order = pl.struct(appeal.round_sig_figs(9), "searches", -pl.col("terms").list.len().cast(pl.Int64))
    return (order.rank("ordinal", descending=True).over("group") == 1) & pl.col("group").is_not_null()


def _action() -> pl.Expr:
    now, all_gain = (pl.col(name).sum().over("group") for name in ("now", "all_gain"))
    searches = pl.col("searches").fill_null(1)
    by_title, by_all = ((searches * pl.col(name)).sum().over("group") for name in ("title_gain", "all_gain"))
    was_shown = pl.col("position_before").is_not_null() & pl.col("url").is_null()
    unnamed = pl.col("page_url").is_null()
    no_page = for_the_need(pl.col("no_page_chance"), pl.col("is_target")).over("group")
    # With no page known there is none to check, and a page that the user named is theirs to know.
    in_doubt = unnamed & no_page.is_not_null() & pl.col("fixed_page").is_null().all().over("group")
    unseen = (pl.col("newcomer") & ~was_shown).all().over("group")
    # A site that ranks for a need has covered it somewhere, and rankings alone do not list all its pages.
    may_be_unlisted = (pl.col("position_now").is_not_null().any().over("group")) & ~pl.col("pages_listed")
    tests = {
        CREATE: unnamed & unseen & (~in_doubt | ((no_page >= Naming.NO_PAGE) & ~may_be_unlisted)),
        KEEP: all_gain <= Work.WORTH_WORK * now,
        CHECK: in_doubt,
        MERGE: pl.col("merge_from").is_not_null(),
        RETITLE: (by_title > 0) & (by_title >= Work.TITLE_SUFFICES * by_all),
    }
    return first_true(tests).fill_null(IMPROVE)
