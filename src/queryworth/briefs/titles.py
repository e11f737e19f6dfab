"""`compare_titles`: what each of several titles would do for a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import numpy as np
import polars as pl

from queryworth.briefs.title_choices import GIVE_TITLES, offered_titles, placed, places, titles_to_compare
from queryworth.briefs.title_terms import missing_terms, topic_words
from queryworth.briefs.title_verdicts import VERDICTS, verdicts
from queryworth.checks import Basis, Check
from queryworth.clicks.curve import ClickCurve
from queryworth.columns import takes
from queryworth.data.files import file_names
from queryworth.data.listings import rival_listings
from queryworth.data.tables import Data
from queryworth.errors import InputError
from queryworth.gains.prospects import forecast_ranks, prospects_of, serving
from queryworth.gains.simulation import Prospects, simulate
from queryworth.gains.strength import usual_page
from queryworth.keywords.demand import demand
from queryworth.keywords.facts import standing
from queryworth.preparation import prepare
from queryworth.progress import Progress, silent
from queryworth.ranks.forecast import RankForecast
from queryworth.ranks.model import RankModel
from queryworth.ranks.parameters import GOOD_QUANTILE, MOST_LIFT
from queryworth.ranks.positions import lifted, position_at
from queryworth.remedies import Remedy
from queryworth.settings import Settings
from queryworth.text.stuffing import STUFFED_BELOW
from queryworth.text.width import title_width

COLUMNS = [
    *("keyword", "title", "current", "relevance", "rival_relevance", "good_relevance", "position_now", "position"),
    *("p_top3", "p_top10", "searches", "clicks", "gain", "gain_low", "gain_high", "retitle_gain"),
    *("missing_terms", "url", "page_basis", "width", "stuffed"),
]
_VERDICTS_SHOWN = 3


@dataclass(frozen=True, eq=False, repr=False)
class TitleComparison:
    """`titles` has a row for each keyword and title, best first, and `rivals` the top ten's titles and scores.

    `position` is the median with that title; for a page that does not rank yet, given that it comes to. `gain` is
    against today's clicks, per `unit`. `retitle_gain` is what a title of `good_relevance` would gain over a
    `current` one. `basis` says what the gains rest on. `verdicts` has each keyword's best `title`, whether the gap to
    the next `matters`, and the `verdict` in words. See `compare_titles` for an example.
    """

    titles: pl.DataFrame
    rivals: pl.DataFrame
    files: tuple[str, ...] = field(default=(), kw_only=True)
    unit: str
    basis: Basis
    checks: tuple[Check, ...]
    verdicts: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=VERDICTS))

    def _brief(self) -> pl.DataFrame:
        return self.titles.select("keyword", "title", "relevance", "position", "clicks", "missing_terms")

    def __repr__(self) -> str:
        heading = f"Titles compared (their gains are {self.basis})"
        return "\n".join([heading, *self.verdicts["verdict"].head(_VERDICTS_SHOWN), str(self._brief())])

    def _repr_html_(self) -> str:
        said = [*self.verdicts["verdict"].head(_VERDICTS_SHOWN), *(check.finding for check in self.checks)]
        return self._brief()._repr_html_() + "".join(f"<p>{escape(words)}</p>" for words in said)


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
    """Score titles for a keyword beside its rivals', and forecast each one's rank and clicks.

    With neither `keyword` nor `pairs`, each page's present title is scored for its main keyword.

    Parameters
    ----------
    data
        The site's tables. Without them, titles are scored and their worth is assumed.
    keyword
        The keyword to compare titles for.
    titles
        The titles to try. With none, the site's nearest titles are compared.
    url
        The page that they are for. By default, the one that ranks or that a plan would choose.
    pairs
        A frame of keyword and title, in place of `keyword` and `titles`.
    site, settings, progress
        As for `plan`.

    Returns
    -------
    TitleComparison
        `titles`, the best first, their `rivals`, and `verdicts` in words.

    Examples
    --------
    >>> compared = qw.compare_titles(keyword="wool socks", titles=["Our range", "Wool socks for hiking"])
    >>> compared.titles["title"][0]
    'Wool socks for hiking'
    """
    data = Data() if data is None else data
    if not isinstance(data, Data):
        raise InputError(f"compare_titles takes a Data, not {type(data).__name__}. Give a frame of titles as pairs=.")
    if url is not None and keyword is None:
        raise InputError("A page's address goes with a keyword.", Remedy("give one too", "keyword"))
    offered = offered_titles(keyword, titles, pairs)
    progress("Finding each keyword's page", 0.05)
    prepared = prepare(data, site, settings, offered["keyword"])
    if prepared.keywords.is_empty():
        raise InputError("There is no keyword to score titles for.", *GIVE_TITLES, Remedy("add a file of keywords"))
    candidates = prepared.candidates()
    chosen = places(candidates, offered["keyword"], url)
    rows = titles_to_compare(chosen, offered, candidates.pages)
    progress("Fitting the models", 0.3)
    curve, model = prepared.click_curve(), prepared.rank_model(rows)
    progress("Forecasting", 0.8)
    forecast = forecast_ranks(chosen, model, prepared)
    prospects = prospects_of(chosen, forecast, curve, prepared, usual_page(candidates.rows, curve, prepared))
    listed = rival_listings(data, prepared.site).filter(~pl.col("tracked")).drop("tracked").drop_nulls("title")
    rows, rivals = _scored(rows, listed.join(chosen, on="keyword", how="semi", maintain_order="left"), model)
    rows = _best_first(_outcomes(chosen, rows, rivals, forecast, prospects, curve, prepared.settings))
    # Settings say whether a page comes to rank, and what features cost a keyword with no record.
    scaled = (rows["enters"] & ~rows["current"]).any() or (prospects.appeal.kept_share != 1).any()
    basis: Basis = "fitted" if "title" in model.learned and not scaled else "assumed"
    return TitleComparison(
        titles=rows.select(COLUMNS),
        rivals=rivals.sort("keyword", "position", maintain_order=True),
        files=file_names(data.sources),
        unit=prepared.unit.name,
        basis=basis,
        checks=_checks(rows, rivals, model, prepared.settings),
        verdicts=verdicts(rows, prepared.unit.name, assumed=basis == "assumed"),
    )


def _scored(rows: pl.DataFrame, rivals: pl.DataFrame, model: RankModel) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Both with `relevance`, which counts the very words that `missing_terms` asks for."""
    language = model.forecaster.language
    pairs = pl.concat(table.select("keyword", "title") for table in (rows, rivals))
    pairs = pairs.join(topic_words(rows["keyword"], rivals, language), on="keyword", how="left", maintain_order="left")
    scores = model.forecaster.title_scores(pairs["keyword"], pairs["title"], pairs["topic"])
    stuffed = pl.col("variety") < STUFFED_BELOW if "variety" in scores.columns else pl.lit(None, pl.Boolean)
    rows = rows.hstack(scores.head(rows.height)).with_columns(
        missing_terms=missing_terms(rows, rivals, language),
        width=pl.Series([round(title_width(title)) for title in rows["title"]], dtype=pl.Int64),
        stuffed=stuffed,
    )
    return rows, rivals.with_columns(scores["relevance"].slice(rows.height))


@takes(standing["position_now"], demand["searches"], serving["page_url newcomer"], placed.gives)
def _outcomes(
    chosen: pl.DataFrame,
    rows: pl.DataFrame,
    rivals: pl.DataFrame,
    forecast: RankForecast,
    of_pages: Prospects,
    curve: ClickCurve,
    settings: Settings,
) -> pl.DataFrame:
    """A title moves its page from where today's title has it, by what their difference in relevance is worth."""
    pages = chosen.rename({"page_url": "url", "newcomer": "enters"}).with_columns(
        forecast.pages.select("rival_relevance", "good_relevance", "title_slope", "usual_relevance")
    )
    score = pl.col("relevance")
    # The forecast's own figures know no topic words, so those of the titles shown replace them.
    top_ten = rivals.group_by("keyword").agg(
        rival_relevance=score.mean(), good_relevance=score.quantile(GOOD_QUANTILE, "linear")
    )
    rows = rows.join(pages.update(top_ten, on="keyword").with_row_index("page"), on="keyword", maintain_order="left")
    rows = rows.with_columns(today=score.filter("current").first().over("keyword"))
    page, every = rows["page"].to_numpy(), np.zeros(rows.height, np.int64)
    prospects = of_pages.take(page)

    def lift(relevance: pl.Expr) -> np.ndarray:
        fall = pl.col("title_slope") * (relevance - pl.coalesce("today", "usual_relevance"))
        return rows.select(fall.exp().clip(1 / MOST_LIFT, MOST_LIFT)).to_series().to_numpy()

    # A page that does not rank with today's title stays unranked with any that is no better.
    improves = (rows["relevance"] > rows["today"]).fill_null(True).to_numpy()
    enters, stays = prospects.enters & improves, np.zeros(rows.height, bool)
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
        "Likely page": (
            (rows["page_basis"] == "likely").any(),
            "No file says which page serves some of these keywords, so today's title is that of a likely one.",
            "Add rankings with addresses, or name the page.",
        ),
        "Today's title": (
            proposed.filter(~pl.col("enters"), pl.col("today").is_null()).height > 0,
            "A page ranks with a title that the files do not give, which is taken to be of usual relevance.",
            "Add a crawl.",
        ),
        "New pages": (
            proposed["enters"].any(),
            f"A page that does not rank yet is assumed to do so with a chance of {settings.chance_new_page_ranks:.0%}, "
            "with any title better than today's. Its position is given that it does.",
            "",
        ),
        "Searches": (
            rows["searches"].has_nulls(),
            "Clicks are unknown for keywords with no search volume or impressions.",
            "Add a keyword list or a Search Console export.",
        ),
    }
    return tuple(Check(name, "review", what, how) for name, (holds, what, how) in caveats.items() if holds)
