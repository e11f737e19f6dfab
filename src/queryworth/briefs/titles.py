"""`compare_titles`: what each of several titles would do for a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np
import polars as pl

from queryworth.briefs.title_choices import offered_titles, places, titles_to_compare
from queryworth.briefs.title_terms import missing_terms
from queryworth.checks import Basis, Check
from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.fitting import fit_click_curve
from queryworth.data.listings import rival_listings
from queryworth.data.periods import traffic_by_period
from queryworth.data.sites import choose_site
from queryworth.data.tables import Data
from queryworth.errors import InputError
from queryworth.gains.prospects import Assessment, assess
from queryworth.gains.simulation import simulate
from queryworth.keywords.candidates import gather_candidates
from queryworth.keywords.demand import choose_unit
from queryworth.progress import Progress, silent
from queryworth.ranks.fitting import learn_ranks
from queryworth.ranks.forecast import MOST_LIFT
from queryworth.ranks.model import RankModel
from queryworth.ranks.positions import lifted, position_at
from queryworth.settings import Settings, checked

COLUMNS = [
    *("keyword", "title", "current", "relevance", "rival_relevance", "good_relevance", "position_now", "position"),
    *("p_top3", "p_top10", "searches", "clicks", "gain", "gain_low", "gain_high", "retitle_gain"),
    *("missing_terms", "url"),
]


@dataclass(frozen=True, eq=False, repr=False)
class TitleComparison:
    """`titles` has a row for each keyword and title, best first, and `rivals` the top ten's titles and scores.

    `position` is the median with that title; for a page that does not rank yet, given that it comes to. `gain` is
    against today's clicks, per `unit`. `retitle_gain` is what a title of `good_relevance` would gain over a
    `current` one. `basis` says what a title's worth rests on.
    """

    titles: pl.DataFrame
    rivals: pl.DataFrame
    unit: str
    basis: Basis
    checks: tuple[Check, ...]

    def _brief(self) -> pl.DataFrame:
        return self.titles.select("keyword", "title", "relevance", "position", "clicks", "missing_terms")

    def __repr__(self) -> str:
        return f"Titles compared (their worth is {self.basis})\n{self._brief()}"

    def _repr_html_(self) -> str:
        return self._brief()._repr_html_() + "".join(f"<p>{escape(check.finding)}</p>" for check in self.checks)


def compare_titles(
    data: Data | None = None,
    *,
    keyword: str | None = None,
    titles: Sequence[str] = (),
    url: str | None = None,
    pairs: Any = None,
    site: str | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
) -> TitleComparison:
    """Score `titles` for a `keyword`, or a frame of keyword-title `pairs`, and forecast each one's rank and clicks.

    With neither, each page in `data` is scored for its main keyword. `url` is the page that the titles are for; by
    default, the one that ranks or that the plan would choose.
    """
    data = Data() if data is None else data
    if not isinstance(data, Data):
        raise InputError(f"compare_titles takes a Data, not {type(data).__name__}. Give a frame of titles as pairs=.")
    if url is not None and keyword is None:
        raise InputError("A page's address goes with a keyword. Give --keyword too.")
    settings, offered = checked(settings or Settings()), offered_titles(keyword, titles, pairs)
    new = (
        offered.select("keyword")
        .unique(maintain_order=True)
        .join(data.keywords, on="keyword", how="anti", maintain_order="left")
    )
    data = data.replace(keywords=pl.concat([data.keywords, new], how="diagonal"))
    if not any(table.height for table in (data.keywords, data.rankings, data.results, data.traffic, data.ads)):
        raise InputError("There is no keyword to score titles for. Give --keyword, --pairs or a file of keywords.")
    site, traffic = choose_site(data, site or settings.site), traffic_by_period(data)
    unit = choose_unit(data, traffic, settings)

    progress("Finding each keyword's page", 0.05)
    candidates = gather_candidates(data, site, traffic, unit, settings)
    chosen = places(candidates, offered["keyword"], url)
    rows = titles_to_compare(offered, chosen, candidates.pages)
    progress("Fitting the models", 0.3)
    curve = fit_click_curve(data.replace(keywords=candidates.rows.select("keyword", "brand")))
    model = learn_ranks(data, settings.rank_method, titles=rows)
    progress("Forecasting", 0.8)
    # Every keyword here is to be pursued, whatever the plan would make of it.
    assessment = assess(chosen.with_columns(group=0), data, site, model, curve, unit, settings)
    rows = _forecast(_scored(rows, model), assessment, curve, settings)
    asked = data.results.filter(pl.col("keyword").is_in(chosen["keyword"].implode()))
    rivals = _scored(rival_listings(Data(results=asked), site).drop_nulls("title").drop("tracked"), model)
    return TitleComparison(
        titles=_best_first(rows.with_columns(missing_terms=missing_terms(rows, rivals)).select(COLUMNS)),
        rivals=rivals.sort("keyword", "position", maintain_order=True),
        unit=unit.name,
        basis="fitted" if "title" in model.learned else "assumed",
        checks=_checks(rows, rivals, model, settings),
    )


def _scored(rows: pl.DataFrame, model: RankModel) -> pl.DataFrame:
    return rows.with_columns(relevance=model.forecaster.relevance(rows["keyword"], rows["title"]))


def _forecast(rows: pl.DataFrame, assessment: Assessment, curve: ClickCurve, settings: Settings) -> pl.DataFrame:
    """A title moves its page from where today's title has it, by what their difference in relevance is worth."""
    forecast = assessment.forecast
    pages = assessment.rows.select("keyword", "position_now", "searches", "enters", url="page_url").with_columns(
        forecast.pages.select("rival_relevance", "good_relevance", "title_slope", "usual_relevance", today="relevance")
    )
    rows = rows.join(pages.with_row_index("page"), on="keyword", maintain_order="left")
    page, every = rows["page"].to_numpy(), np.zeros(rows.height, np.int64)
    prospects = assessment.prospects.take(page)

    def lift(relevance: pl.Expr) -> np.ndarray:
        fall = pl.col("title_slope") * (relevance - pl.coalesce("today", "usual_relevance"))
        return rows.select(fall.exp().clip(1 / MOST_LIFT, MOST_LIFT)).to_series().to_numpy()

    # Today's title is no work, so a page that does not rank with it stays unranked.
    enters, stays = prospects.enters & ~rows["current"].to_numpy(), np.zeros(rows.height, bool)
    own, good = lift(pl.col("relevance")), lift(pl.max_horizontal("relevance", "good_relevance"))
    chances = lifted(forecast.chances[page], own)
    gains, retitled = (
        simulate(
            replace(prospects, lift=by, enters=new, cumulative=chances), every, curve, forecast.lift_spread, settings
        )
        for by, new in ((own, enters), (good, stays))
    )
    figures = {
        "position": np.where(enters, position_at(chances, np.full(rows.height, 0.5)), gains.position),
        "p_top3": gains.p_top3,
        "p_top10": gains.p_top10,
        "clicks": gains.clicks_now + gains.mean,
        "gain": gains.mean,
        "gain_low": gains.low,
        "gain_high": gains.high,
        "retitle_gain": np.where(rows["current"].to_numpy() & ~prospects.enters, retitled.mean, np.nan),
    }
    return rows.with_columns(pl.DataFrame(figures, nan_to_null=True))


def _best_first(rows: pl.DataFrame) -> pl.DataFrame:
    """Keywords with the most to gain first, and each one's titles by their score."""
    most = pl.max_horizontal("gain", "retitle_gain").max().over("keyword")
    return rows.sort(most, "keyword", "relevance", descending=[True, False, True], nulls_last=True, maintain_order=True)


def _checks(rows: pl.DataFrame, rivals: pl.DataFrame, model: RankModel, settings: Settings) -> tuple[Check, ...]:
    proposed = rows.filter(~pl.col("current"))
    caveats = {
        "Worth of a title": (
            "title" not in model.learned,
            "The files do not show what a title is worth, so the differences in rank and clicks are assumed.",
            "Add results pages or rankings with titles.",
        ),
        "Rivals": (
            rivals.is_empty(),
            "No rival's title is known, so the missing words are only the keyword's own.",
            "Add the keyword's results page.",
        ),
        "Today's title": (
            proposed.filter(~pl.col("enters"), pl.col("today").is_null()).height > 0,
            "A page ranks with a title that the files do not give, which is taken to be of usual relevance.",
            "Add a crawl.",
        ),
        "New pages": (
            proposed["enters"].any(),
            f"A page that does not rank yet is assumed to do so with a chance of {settings.chance_new_page_ranks:.0%}, "
            "whatever its title. Its position is given that it does.",
            "",
        ),
        "Searches": (
            rows["searches"].has_nulls(),
            "Clicks are unknown for keywords with no search volume or impressions.",
            "Add a keyword list or a Search Console export.",
        ),
    }
    return tuple(Check(name, "review", what, how) for name, (holds, what, how) in caveats.items() if holds)
