"""The work to do on each page, and how far it should move each keyword."""

import numpy as np
import polars as pl

from queryworth.arrays import Floats
from queryworth.clicks.curve import ClickCurve
from queryworth.columns import beside, gives, takes
from queryworth.frames import first_true
from queryworth.gains.prospects import lifts, serving
from queryworth.gains.simulation import Prospects, assumed_factors, typical_clicks
from queryworth.keywords.demand import demand
from queryworth.keywords.facts import earlier, standing
from queryworth.keywords.grouping import for_the_need, grouping
from queryworth.keywords.matching import matching
from queryworth.keywords.parameters import PAGE_ONE, Naming
from queryworth.keywords.phrasing import phrasing
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.wording import is_home, wording
from queryworth.planning.competing import merging
from queryworth.planning.parameters import Work
from queryworth.ranks.forecast import TOPS
from queryworth.settings import Settings

CREATE, IMPROVE, RETITLE, MERGE, CHECK, KEEP = ACTIONS = ("create", "improve", "retitle", "merge", "check", "keep")
_CAN_CLIMB = (pl.col("position_now") >= Work.FIRST).fill_null(True) & ~pl.col("unplaced")


@gives("action is_target missing retitle_lift worked enters lift promise")
@takes(
    wording["terms"] + standing["position_now url unplaced"] + earlier["position_before"] + phrasing["aptness"],
    demand["searches"] + grouping["group"] + serving["page_url title title_terms newcomer"],
    lifts["title_lift authority_lift"]
    + merging["merge_from"]
    + fixed["fixed_page"]
    + matching["no_page_chance pages_listed"],
)
def work(rows: pl.DataFrame, prospects: Prospects, curve: ClickCurve, settings: Settings) -> pl.DataFrame:
    """Each page's `action`, and the keyword that `is_target`. A title's `missing` terms are worth `retitle_lift`.

    A keyword that is `worked` on `enters` the rankings, or has its position divided by `lift`, which is null where
    the movement is assumed. `promise` is its rough gain, per search where the searches are unknown.
    """
    now = typical_clicks(prospects, prospects.position, curve)
    can_climb = rows.select(_CAN_CLIMB).to_series().to_numpy()

    # A fall costs more near the top than a rise brings, so the assumed movement is averaged over its outcomes.
    assumed = assumed_factors(settings).reshape(16, -1).mean(1)
    if_assumed = np.mean([typical_clicks(prospects, prospects.position * factor, curve) for factor in assumed], axis=0)
    entered = typical_clicks(prospects, np.fmin(prospects.position, PAGE_ONE), curve)
    entry_chance = settings.chance_new_page_ranks * prospects.within_reach * prospects.cumulative[:, TOPS["p_top10"]]

    def gain_of(lift: Floats) -> pl.Series:
        moved = np.where(np.isnan(lift), if_assumed, typical_clicks(prospects, prospects.position / lift, curve))
        gain = np.where(prospects.enters, entry_chance * (entered - now), moved - now)
        return pl.Series(gain * can_climb)

    rows = rows.with_columns(assumed_gain=gain_of(np.full(rows.height, np.nan)))
    rows = _with_title_work(rows.with_columns(is_target=_is_target()))
    all_lift = rows["retitle_lift"] * rows["authority_lift"]
    rows = rows.with_columns(
        now=now,
        all_gain=gain_of(all_lift.to_numpy()),
        title_gain=pl.when("newcomer").then(0.0).otherwise(gain_of(rows["retitle_lift"].to_numpy())),
    )
    rows = rows.with_columns(action=pl.when(pl.col("group").is_not_null()).then(_action()))
    action = pl.col("action")
    idle = action.is_null() | (action == KEEP) | ~_CAN_CLIMB | (pl.col("all_gain") < 0)
    return rows.with_columns(
        lift=pl.when(idle).then(1.0).when(action == RETITLE).then("retitle_lift").otherwise(all_lift),
        enters=pl.col("newcomer") & ~idle & (action != RETITLE),
        promise=pl.when(idle).then(0.0).when(action == RETITLE).then("title_gain").otherwise("all_gain"),
        worked=~idle,
    )


def _is_target() -> pl.Expr:
    """A page's large and promising keyword. One that reads well in a title is preferred, and one that it ranks for."""
    preference = pl.col("aptness") * pl.when("newcomer").then(Work.UNRANKED_TARGET).otherwise(1.0)
    appeal = pl.col("assumed_gain") * pl.col("searches").fill_null(1).sqrt() * preference
    order = pl.struct(appeal.round_sig_figs(9), "searches", -pl.col("terms").list.len().cast(pl.Int64))
    return (order.rank("ordinal", descending=True).over("group") == 1) & pl.col("group").is_not_null()


def _with_title_work(rows: pl.DataFrame) -> pl.DataFrame:
    """A page has one title. It helps a keyword as far as the target's words are those that the keyword misses there."""
    rows = rows.with_columns(missing=pl.col("terms").list.set_difference("title_terms"))
    rows = beside(rows, rows.filter("is_target").select("group", added="missing"), "group")
    supplied = pl.col("missing").list.set_intersection("added").list.len() / pl.col("missing").list.len()
    retitled = pl.col("title").is_not_null() & ~is_home(pl.col("page_url"))
    share = pl.when(retitled).then(supplied).fill_nan(0).fill_null(0)
    return rows.with_columns(retitle_lift=pl.col("title_lift").fill_null(1.0) ** share)


def _action() -> pl.Expr:
    now, all_gain, title_gain = (pl.col(name).sum().over("group") for name in ("now", "all_gain", "title_gain"))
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
        RETITLE: title_gain >= Work.TITLE_SUFFICES * all_gain,
    }
    return first_true(tests).fill_null(IMPROVE)
