"""`review`: a saved plan against what then happened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from scipy.special import ndtri

from queryworth.arrays import Floats
from queryworth.checks import Check
from queryworth.data.history import Period
from queryworth.data.periods import crosses_break
from queryworth.data.spans import DAYS_IN_MONTH
from queryworth.data.tables import Data, require_data
from queryworth.errors import InputError
from queryworth.frames import known_sum
from queryworth.gains.parameters import RANGE
from queryworth.keywords.site_pages import known_urls
from queryworth.planning.actions import CREATE
from queryworth.planning.parameters import Reviewing
from queryworth.planning.result import Plan
from queryworth.planning.timeline import ramp
from queryworth.preparation import prepare
from queryworth.remedies import Remedy

_BEFORE, _ACTUAL, _WORKED = pl.col("clicks_before"), pl.col("clicks_actual"), pl.col("worked")


@dataclass(frozen=True, eq=False)
class Review:
    """Figures are in the plan's unit.

    `pages` has the pages worked on: gain_forecast with its range, and gain_actual, which is their clicks less what
    the other pages' `trend` would have made of them. `groups` sets them beside the others, and `suggestions`
    has setting, used, observed, pages and suggested. See `review` for an example.
    """

    site: str | None
    unit: str
    trend: float
    gain_forecast: float | None
    gain_actual: float
    ranges_held: float | None
    pages: pl.DataFrame
    groups: pl.DataFrame
    suggestions: pl.DataFrame
    checks: tuple[Check, ...]


def review(plan: Plan, later: Data, *, worked: Sequence[str] | None = None, days: int | None = None) -> Review:
    """Set a plan's forecasts against a later Search Console export.

    Parameters
    ----------
    plan
        The earlier plan, from `plan` or `load`.
    later
        The same site's traffic, some months after the work.
    worked
        The pages that were done, each by its URL, path or target keyword. By default, all that the plan chose.
    days
        The length of the later period, where the files do not state it.

    Returns
    -------
    Review
        Each page's forecast and actual gain, and the settings that the outcome suggests.

    Examples
    --------
    >>> data = qw.read("exports/")
    >>> plan = qw.plan(data, settings=qw.Settings(pages=5))
    >>> half_a_year_on = data.traffic.with_columns(pl.col("start", "end").dt.offset_by("26w"), pl.col("clicks") * 2)
    >>> review = qw.review(plan, qw.Data(traffic=half_a_year_on))
    >>> review.pages.height, round(review.trend)
    (5, 2)
    """
    require_data(later, "review")
    prepared = prepare(later, plan.site, plan.settings)
    period = prepared.traffic.latest
    _require_later(plan, period)
    scale = _scale(plan, period, days)
    cut, alike = prepared.data.traffic_is_cut, not crosses_break(plan.unit.start, period.end)
    pages = _pages(plan, period, scale, cut, alike).with_columns(
        worked=pl.col("page").is_in(_worked_pages(plan, worked))
    )
    done, others = pages.filter(_WORKED), pages.filter(~_WORKED, pl.col("clicks_basis") == "measured")
    if done.is_empty():
        raise InputError("None of the pages worked on has a keyword in the later export. Is it the same site's?")

    has_trend = others["clicks_before"].sum() >= Reviewing.CLICKS_FOR_TREND
    trend = others.select(_ACTUAL.sum() / _BEFORE.sum()).item() if has_trend else 1.0
    ramped = ramp(np.array(_months_elapsed(plan, period)), done, plan.settings)
    if not ramped.any():
        raise InputError("No page's gain was due yet in the export's period. Give a later one, or wait.")
    due = done["seen_share"].to_numpy() * ramped
    done = done.with_columns(pl.col("gain") * due, gain_actual=_ACTUAL - trend * _BEFORE, ramped=ramped)
    done = _with_ranges(done, plan.outcomes[done["row"].to_numpy()] * due[:, None], others, trend, scale)
    groups = pl.concat([done.select(others.columns), others]).group_by("worked", maintain_order=True)
    held: float | None = done.select(pl.col("held").mean()).item()
    return Review(
        site=plan.site,
        unit=plan.unit.name,
        trend=trend,
        gain_forecast=done.select(known_sum("gain")).item(),
        gain_actual=float(done["gain_actual"].sum()),
        ranges_held=held,
        pages=done.rename({"gain": "gain_forecast"}).select(
            *("page", "action", "basis", "clicks_before", "clicks_actual", "gain_forecast", "gain_low", "gain_high"),
            *("gain_actual", "held", "page_basis"),
        ),
        groups=groups.agg(pl.len().cast(pl.Int64).alias("pages"), _BEFORE.sum(), _ACTUAL.sum()).with_columns(
            change=pl.when(_BEFORE > 0).then(_ACTUAL / _BEFORE - 1)
        ),
        suggestions=_suggestions(done.filter(pl.col("ramped") >= 1), others, plan, cut),
        checks=tuple(_checks(plan, period, done, has_trend=has_trend, cut=cut, named=worked is not None)),
    )


def _require_later(plan: Plan, period: Period) -> None:
    if not period.keywords["clicks"].count():
        raise InputError("A review needs clicks by keyword. Give a later export of Search Console's queries.")
    if period.end and plan.unit.end and period.end <= plan.unit.end:
        raise InputError(
            f"The export ends on {period.end}, no later than the plan's data ({plan.unit.end}). Give a later one."
        )
    both = plan.keywords.join(period.keywords, on="keyword")
    if both.height < Reviewing.LEAST_OVERLAP * min(
        plan.keywords["clicks_observed"].count() or 1, period.keywords.height
    ):
        raise InputError(f"Only {both.height:,} of the export's keywords are in the plan. Give the same site's export.")
    if both["clicks"].sum() and both["clicks"].equals(both["clicks_observed"]):
        raise InputError("The export has the very clicks that the plan was made from. Give a later one.")


def _scale(plan: Plan, period: Period, days: int | None) -> float:
    if plan.unit.name != "month":
        return 1.0
    if not (length := period.days or days) or length < 1:
        problem = "The plan is per month, and the export does not state its period."
        raise InputError(problem, Remedy("give its length", "days"))
    return DAYS_IN_MONTH / length


def _worked_pages(plan: Plan, worked: Sequence[str] | None) -> list[str]:
    if worked is None:
        return plan.pages.filter("chosen")["page"].to_list()
    pages = []
    for name, url in zip(worked, known_urls(pl.Series(list(worked), dtype=pl.String), plan.pages["url"]), strict=True):
        named = pl.any_horizontal(pl.col("page", "target").str.to_lowercase() == name.strip().lower())
        if (found := plan.pages.filter(named | (pl.col("url") == pl.lit(url, pl.String)))).is_empty():
            raise InputError(
                f"The plan has no page '{name}'. Give its URL, its path or its target keyword from pages.csv."
            )
        pages.append(found["page"][0])
    return pages


def _pages(plan: Plan, period: Period, scale: float, cut: bool, alike: bool) -> pl.DataFrame:
    """Each page's clicks before and after, over the keywords whose later clicks are known."""
    after = period.keywords.select("keyword", clicks_actual=pl.col("clicks") * scale, position_actual="position")
    rows = plan.keywords.drop_nulls("page").join(after, on="keyword", how="left")
    # A keyword missing from a cut export may have had any number of clicks below the cut.
    rows = rows.with_columns(whole_gain=pl.col("gain").sum().over("page"))
    rows = rows.drop_nulls("clicks_actual") if cut else rows.with_columns(_ACTUAL.fill_null(0))
    change = pl.when(alike).then((pl.col("position_actual") / pl.col("position_now")).log())
    has_room = pl.col("position_now") > Reviewing.NO_ROOM
    weight = pl.when(change.is_not_null(), has_room).then(pl.col("searches").fill_null(1).log1p())
    seen = (
        rows.sort("keyword")
        .group_by("page")
        .agg(
            _ACTUAL.sum(),
            clicks_before=pl.col("clicks_now").sum(),
            seen_share=(pl.col("gain").sum() / pl.col("whole_gain").first()).fill_nan(1.0),
            log_factor=((change * weight).sum() / weight.sum()).fill_nan(None),
            shown=pl.col("position_actual").count() > 0,
        )
    )
    planned = plan.pages.select("page", "page_basis", "action", "basis", "clicks_basis", "start_month", "gain")
    return planned.with_row_index("row").join(seen, on="page", maintain_order="left")


def _months_elapsed(plan: Plan, period: Period) -> float:
    """Counted as the plan's months are, in which the middle of the first is 1. Unknown dates mean full effect."""
    start = plan.months["date"].first() if plan.months.height else None
    if not (isinstance(start, date) and period.start and period.end):
        return np.inf
    middle = period.start + (period.end - period.start) / 2
    return (middle - start).days / DAYS_IN_MONTH + 0.5


def _with_ranges(
    done: pl.DataFrame, outcomes: Floats, others: pl.DataFrame, trend: float, scale: float
) -> pl.DataFrame:
    """Adds to each page's outcomes the chance in its counts, and the way that untouched pages vary."""
    expected = trend * _BEFORE
    excess = ((_ACTUAL - expected) ** 2 - scale * (trend * expected + _ACTUAL)) / expected**2
    busy = others.filter(expected >= Reviewing.CLICKS_FOR_WANDER * scale)
    wander = busy.select(excess.clip(upper_bound=Reviewing.MOST_WANDER).mean().clip(0)).item() or 0
    unworked = trend * done["clicks_before"].to_numpy()[:, None]
    noise = np.sqrt(scale * ((1 + trend) * unworked + outcomes.clip(0)) + wander * unworked**2)
    seen = outcomes[..., None] + noise[..., None] * ndtri((np.arange(50) + 0.5) / 50)
    low, high = np.quantile(seen, RANGE, axis=(1, 2))
    known = pl.col("gain").is_not_null()
    done = done.with_columns(
        gain_low=pl.when(known).then(pl.Series(low)), gain_high=pl.when(known).then(pl.Series(high))
    )
    return done.with_columns(
        held=pl.when(pl.col("ramped") > 0).then(pl.col("gain_actual").is_between("gain_low", "gain_high"))
    )


def _suggestions(done: pl.DataFrame, others: pl.DataFrame, plan: Plan, cut: bool) -> pl.DataFrame:
    usual = others.select(pl.col("log_factor").median()).item() or 0.0
    factors = (done.filter(pl.col("action") != CREATE)["log_factor"].drop_nulls() - usual).exp()
    moved, created = factors.filter(factors < Reviewing.MOVED), done.filter(pl.col("action") == CREATE)["shown"]
    evidence = {
        "chance_of_no_movement": ((factors >= Reviewing.MOVED).mean(), len(factors)),
        "position_factor": (moved.median(), len(moved)),
        # A cut export lists only the new pages that succeeded.
        "chance_new_page_ranks": (created.mean(), 0 if cut else len(created)),
    }
    rows = [(name, getattr(plan.settings, name), seen, count) for name, (seen, count) in evidence.items() if count]
    table = pl.DataFrame(
        rows, {"setting": pl.String, "used": pl.Float64, "observed": pl.Float64, "pages": pl.Int64}, orient="row"
    )
    weight = pl.col("pages") / (Reviewing.PRIOR_PAGES + pl.col("pages"))
    return table.with_columns(suggested=((1 - weight) * pl.col("used") + weight * pl.col("observed")).round(2))


def _checks(
    plan: Plan, period: Period, done: pl.DataFrame, *, has_trend: bool, cut: bool, named: bool
) -> Iterator[Check]:
    if not named:
        finding = "Every page that the plan chose is taken to have been worked on."
        yield Check("Pages", "review", finding, remedies=(Remedy("if only some were, name them", "worked"),))
    if not has_trend:
        finding = "The other pages have too few measured clicks to show the site's trend, so none is allowed for."
        yield Check("Trend", "review", finding, "Part of the change may be season or demand.")
    if plan.unit.name != "month":
        finding = "The plan is per export period, so the later export is taken to be as long as the first."
        yield Check("Period", "review", finding, "Export the same number of days.")
    if np.isinf(_months_elapsed(plan, period)):
        finding = "The dates are not known, so the work is taken to have had its full effect."
        yield Check("Ramp-up", "review", finding, "Add the exports' dates files.")
    if crosses_break(plan.unit.start, period.end):
        finding = "Google changed how it counts positions between the two periods, so only clicks are compared."
        yield Check("Google's counting", "review", finding, "The movement settings get no suggestion.")
    if cut:
        finding = "The later export lists only its top rows. Other keywords are left out, which flatters the result."
        yield Check("Cut export", "review", finding, "Export every row.")
    if estimated := done.filter(pl.col("clicks_basis").ne_missing("measured"), pl.col("action") != CREATE).height:
        finding = (
            f"The earlier clicks of {estimated:,} pages were estimated or unknown, so their actual gain is uncertain."
        )
        yield Check("Starting point", "review", finding, "Make the next plan with a Search Console export.")
