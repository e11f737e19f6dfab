"""`Plan`: what `plan` returns, and `plan.json` stores."""

from dataclasses import dataclass, field
from html import escape

import polars as pl

from queryworth.arrays import Floats
from queryworth.briefs.tables import BRIEFS, LINKS, SUBTOPICS
from queryworth.checks import Basis, Check
from queryworth.data.tables import Source
from queryworth.data.unit import Unit
from queryworth.evaluation.result import Backtest
from queryworth.planning.ads.result import AdAccount
from queryworth.settings import Settings

# Whether a file or the user puts a keyword on its page's address, or that is a guess.
KNOWN, LIKELY = "known", "likely"
# What a click's value comes from: analytics' revenue, its conversions at a stated value, or one rate for all pages.
REVENUE, CONVERSIONS, ONE_RATE = "revenue", "conversions", "one rate"
PAYBACK = pl.Schema({"case": pl.String, "monthly": pl.Float64, "first_year": pl.Float64, "month": pl.Int64})
_MATCHES = {"keyword": pl.String, "url": pl.String, "chance": pl.Float64}
QUESTIONS = pl.Schema(
    dict.fromkeys(("kind", "subject", "question"), pl.String())
    | {"examples": pl.List(pl.String), "keywords": pl.Int64(), "gain": pl.Float64(), "in_plan": pl.Boolean()}
    | dict.fromkeys(("answers", "lines"), pl.List(pl.String))
)
SWINGS = {"setting": pl.String} | dict.fromkeys(["value", "less", "gain_if_less", "more", "gain_if_more"], pl.Float64)
# The columns that a plan stored by an earlier release lacks. They are unknown in it.
_GUESS = {"page_basis": pl.String, "likely_url": pl.String, "url_chance": pl.Float64}
_OWN = "page_clicks page_impressions page_position hidden_clicks hidden_gain hidden_gain_low hidden_gain_high"
_ADDED = {
    "keywords": _GUESS | {"no_page_chance": pl.Float64, "click_value": pl.Float64, "topic": pl.String},
    "pages": _GUESS
    | {"likeliest_pages": pl.String}
    | dict.fromkeys(_OWN.split(), pl.Float64)
    | dict.fromkeys(("duplicates", "merge_from", "proposed_title", "value_from"), pl.String)
    | dict.fromkeys(["click_value", "revenue_per_hour", "ad_value", "hidden_revenue", "priced_gain"], pl.Float64),
}


@dataclass(frozen=True)
class Money:
    """The one currency that the plan's amounts are in. Prices in another are left out, never converted.

    `values_from` is REVENUE, CONVERSIONS or ONE_RATE, or None where a click's value is unknown.
    """

    currency: str | None
    conversion_rate: float | None
    conversion_value: float | None
    left_out: tuple[str, ...]
    values_from: str | None = None


@dataclass(frozen=True)
class Payback:
    """The `cost` of the chosen pages, against the profit, revenue or ad costs (`returns`) of their extra clicks.

    `cases` has a low, middle and high `case`: its `monthly` return at full effect, that of the `first_year`, and the
    `month` by which the cost is covered, which is null if that is not within `months`.
    """

    cost: float
    returns: str
    months: int
    cases: pl.DataFrame


@dataclass(frozen=True)
class Total:
    """A set of pages once all its work has taken effect. The range is 80%; None is unknown.

    `gain` is that of their keywords. `hidden_gain`, from searches that the export does not list, is no part of it.
    So for `revenue` and `hidden_revenue`. `ad_value` is the price as ads of the `priced_gain`, which has known CPCs.
    """

    pages: int
    hours: float
    clicks_now: float | None
    clicks_basis: Basis | None
    gain: float | None
    gain_low: float | None
    gain_high: float | None
    revenue: float | None
    basis: Basis
    hidden_gain: float | None = None
    hidden_revenue: float | None = None
    ad_value: float | None = None
    priced_gain: float | None = None


@dataclass(frozen=True)
class Views:
    """Short lists that answer one question each, most important row first."""

    quick_wins: pl.DataFrame
    underclicked: pl.DataFrame
    competing: pl.DataFrame
    declines: pl.DataFrame
    gaps: pl.DataFrame
    ads: pl.DataFrame
    breadth: pl.DataFrame

    def __post_init__(self) -> None:
        added = {"keywords": pl.Int64, "clicks_at_stake": pl.Float64}
        lacking = {name: pl.lit(None, kind) for name, kind in added.items() if name not in self.competing.columns}
        object.__setattr__(self, "competing", self.competing.with_columns(**lacking))


@dataclass(frozen=True)
class Curve:
    """`rates` has position, site and generic; `observed` the site's traffic in bands of position."""

    basis: Basis
    rates: pl.DataFrame
    observed: pl.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """Which pages to work on, and what that should bring. Figures are per `unit`. See `plan` for an example.

    Attributes
    ----------
    keywords, pages, views
        A row for every keyword read and for every page, the best first; and short lists that answer one question each.
    total, months, everything
        The sums of the chosen pages, and their path month by month; and the sums of every page with work to do.
    briefs, links, subtopics
        For the chosen pages: the title, rival and faults of each; the links to add (source, target, anchor); and what
        their searchers ask that they do not cover (page, phrase, searches).
    matches
        The few likeliest pages (keyword, url, chance) of each keyword whose page no file gives.
    questions
        Up to ten things that the user could settle, by the `gain` at stake, each with its `answers` and their `lines`
        for the settings file.
    payback
        When the work should have paid for itself, if the settings give it a price.
    topics, topic_rivals
        The searches, the site's share and the gain of each of a few topics; and the leading rivals' shares of them.
    ad_account
        The ads that run today: their wasted spend, its negative keywords, and what is paid where the site is first.
    past
        The measured clicks of the chosen pages' keywords in earlier periods.
    outcomes
        For each row of `pages`, equally likely values of its keywords' gain.
    curve, accuracy, checks
        The click curve, its and the rank model's scores on held-out rows, and what to know before relying on the plan.
    site, unit, money, brand_terms, settings, sources
        What the plan was made for, and from.
    assumptions, next_file
        The settings that it rests on (setting, value, meaning), and the file that would improve it most.
    swings
        The total gain if an assumed setting had half or twice its effect, the one that moves it most first.
    """

    site: str | None
    unit: Unit
    money: Money
    total: Total
    everything: Total
    keywords: pl.DataFrame
    pages: pl.DataFrame
    outcomes: Floats
    months: pl.DataFrame
    views: Views
    curve: Curve
    accuracy: Backtest
    brand_terms: pl.DataFrame
    assumptions: pl.DataFrame
    next_file: str | None
    checks: tuple[Check, ...]
    sources: tuple[Source, ...]
    settings: Settings
    matches: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=_MATCHES))
    questions: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=QUESTIONS))
    swings: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=SWINGS))
    briefs: pl.DataFrame = field(default_factory=BRIEFS.to_frame)
    links: pl.DataFrame = field(default_factory=LINKS.to_frame)
    subtopics: pl.DataFrame = field(default_factory=SUBTOPICS.to_frame)
    past: pl.DataFrame = field(default_factory=pl.DataFrame)
    payback: Payback | None = None
    topics: pl.DataFrame = field(default_factory=pl.DataFrame)
    topic_rivals: pl.DataFrame = field(default_factory=pl.DataFrame)
    ad_account: AdAccount | None = None

    def __post_init__(self) -> None:
        for name, added in _ADDED.items():
            table = getattr(self, name)
            lacking = {column: pl.lit(None, kind) for column, kind in added.items() if column not in table.columns}
            object.__setattr__(self, name, table.with_columns(**lacking))

    def _headline(self) -> str:
        total, pages = self.total, f"Plan for {self.site or 'the site'}: {self.total.pages:,} pages"
        if total.gain is None and total.hidden_gain:
            return f"{pages} gain roughly {total.hidden_gain:,.0f} clicks per {self.unit.name} from unlisted searches"
        if total.gain is None:
            return f"{pages}; their gain is unknown without search volumes"
        likely = f"{total.gain_low:,.0f} to {total.gain_high:,.0f}"
        rests = f", resting most on {self.swings['setting'][0]}" if self.swings.height else ""
        return f"{pages} gain {total.gain:,.0f} clicks per {self.unit.name} ({likely}){rests}"

    def _best(self) -> pl.DataFrame:
        return self.pages.head(10).select("page", "page_basis", "action", "gain", "gain_low", "gain_high", "basis")

    def __repr__(self) -> str:
        return f"{self._headline()}\n{self._best()}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self._headline())}</p>{self._best()._repr_html_()}"
