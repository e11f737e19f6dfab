"""`prepare`: settles the site, the period, the brand and the models, alike for every job and every front end."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from queryworth.clicks.curve import ClickCurve
from queryworth.clicks.fitting import fit_curve
from queryworth.data.history import Traffic, traffic_by_period
from queryworth.data.owner import choose_site, own_part, without_addresses
from queryworth.data.tables import SCHEMAS, Data
from queryworth.data.unit import Unit, choose_unit, has_volumes
from queryworth.errors import InputError
from queryworth.keywords import facts
from queryworth.keywords.brand import brand_terms, branding
from queryworth.keywords.candidates import Candidates, gather_candidates
from queryworth.keywords.wording import wording
from queryworth.ranks.fitting import learn_ranks
from queryworth.ranks.model import RankModel
from queryworth.remedies import Remedy
from queryworth.settings import Settings
from queryworth.text.tokens import detect_language


@dataclass(frozen=True, eq=False)
class Preparation:
    """`data` has the site's own traffic alone. `keywords` has each one's facts, wording and whether it is `brand`.

    `site_problem` says why the site could not be told. Only some jobs need it, or need the period's length.
    """

    data: Data
    settings: Settings
    site: str | None
    site_problem: InputError | None
    traffic: Traffic
    unit: Unit
    language: str
    keywords: pl.DataFrame
    brand_terms: pl.DataFrame

    @property
    def brand(self) -> pl.Series:
        """The searches for the site's own name."""
        return self.keywords.filter("brand")["keyword"]

    @property
    def needs_days(self) -> bool:
        """Counts of an unknown period cannot stand beside monthly volumes."""
        return self.unit.name != "month" and has_volumes(self.data)

    def require_keywords(self) -> None:
        if self.keywords.is_empty():
            held = ", ".join(name for name in SCHEMAS if self.data.table(name).height) or "nothing"
            files = ", ".join(dict.fromkeys(source.file for source in self.data.sources)) or "The data"
            raise InputError(
                f"{files}: no keywords here, only: {held}. A plan also needs a file of keywords, such as Search "
                "Console's Queries.csv, a rankings export or a keyword list."
            )

    def candidates(self) -> Candidates:
        """Which keywords are opportunities, and their pages. That takes a site and a period that are not in doubt."""
        self.require_keywords()
        if self.site_problem:
            raise self.site_problem
        if self.needs_days:
            raise InputError(
                "The clicks cover a period that the files do not state, and search volumes are monthly.",
                Remedy("give the period's length", "days", 90),
                Remedy("add the export's dates file (Dates.csv or Chart.csv)"),
            )
        return gather_candidates(
            self.keywords, self.data, self.traffic, self.unit, self.site, self.language, self.settings
        )

    def click_curve(self) -> ClickCurve:
        return fit_curve(self.traffic.searches, self.brand, cut=self.data.traffic_is_cut, cut_to=self.data.cut_to)

    def rank_model(self, titles: pl.DataFrame | None = None) -> RankModel:
        """`titles` are any pairs of keyword and title that it will be asked to score."""
        texts = self.keywords.select("keyword") if titles is None else titles
        return learn_ranks(self.data, self.settings.rank_method, titles=texts)


def prepare(
    data: Data, site: str | None = None, settings: Settings | None = None, more: Iterable[str] = ()
) -> Preparation:
    """`site` overrides that of the settings. `more` are keywords that the user asks about, beside the files'."""
    settings, problem = settings or Settings(), None
    if not isinstance(settings, Settings):
        raise InputError(f"settings takes a qw.Settings, not {type(settings).__name__}.")
    try:
        site = choose_site(data, site or settings.site)
    except InputError as error:
        site, problem = None, error
    traffic = traffic_by_period(data := own_part(data, site))
    data = without_addresses(data, traffic.retired)
    unit = choose_unit(data, traffic.latest, settings.days)

    rows = facts.described(facts.all_keywords(data, traffic.latest, more), data)
    rows = facts.standing(facts.measured(rows, traffic, unit, data), data, site)
    rows = facts.advertised(facts.earlier(rows, traffic, unit), data, unit, settings.days)
    rows = wording(rows, language := detect_language(rows["keyword"]))
    terms = brand_terms(rows, site, language, settings)
    rows = branding(rows, terms["term"], language)
    return Preparation(data, settings, site, problem, traffic, unit, language, rows, terms)
