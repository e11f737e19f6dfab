"""What a plan would take from the files unless told otherwise, for a user to confirm first."""

from dataclasses import dataclass

from msgspec.structs import replace

from queryworth.data.periods import traffic_by_period
from queryworth.data.sites import choose_site
from queryworth.data.tables import Data
from queryworth.errors import InputError
from queryworth.keywords.candidates import gather_candidates
from queryworth.keywords.demand import Unit, choose_unit
from queryworth.settings import Settings


@dataclass(frozen=True)
class Proposal:
    """`site_problem` says why the site has to be given. `asks_days` is whether clicks cover an unstated period,
    and `needs_days` whether there can be no plan without its length.
    `brand_terms` has each proposed term, where it came from, and how many keywords have it.
    """

    site: str | None
    site_problem: str | None
    asks_days: bool
    needs_days: bool
    brand_terms: list[tuple[str, str, int]]


def propose(data: Data, site: str | None = None) -> Proposal:
    """Raises InputError where the files hold nothing to plan."""
    try:
        site, problem = choose_site(data, site), None
    except InputError as error:
        site, problem = None, str(error)
    traffic = traffic_by_period(data)
    try:
        unit, needs_days = choose_unit(data, traffic, Settings()), False
    except InputError:
        unit, needs_days = Unit("export period"), True
    terms = gather_candidates(data, site, traffic, unit, Settings()).brand_terms
    undated = traffic.latest.days is None if traffic.latest.keywords.height else data.ads["start"].has_nulls()
    return Proposal(site, problem, undated, needs_days, terms.select("term", "origin", "keywords").rows())


def confirmed(settings: Settings, offered: list[str], accepted: list[str]) -> Settings:
    """Once a proposed brand term is declined, proposing stops, and those accepted become given terms."""
    if set(offered) <= set(accepted):
        return replace(settings, propose_brand=True) if offered else settings
    return replace(settings, propose_brand=False, brand=tuple(dict.fromkeys([*settings.brand, *accepted])))
