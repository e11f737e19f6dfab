"""What a plan would take from the files unless told otherwise, for a user to confirm first."""

from dataclasses import dataclass

from msgspec.structs import replace

from queryworth.data.owner import possible_sites
from queryworth.data.tables import Data
from queryworth.errors import InputError
from queryworth.preparation import prepare
from queryworth.settings import Settings


@dataclass(frozen=True)
class Proposal:
    """`site_problem` says why the site has to be given. `asks_days` is whether clicks cover an unstated period,
    and `needs_days` whether there can be no plan without its length.
    `brand_terms` has each proposed term, where it came from, and how many keywords have it. `sites` are those that the
    site must be among, if the files settle that.
    """

    site: str | None
    site_problem: InputError | None
    asks_days: bool
    needs_days: bool
    brand_terms: list[tuple[str, str, int]]
    sites: list[str]


def propose(data: Data, site: str | None = None) -> Proposal:
    """Raises InputError where the files hold nothing to plan."""
    prepared = prepare(data, site)
    prepared.require_keywords()
    latest = prepared.traffic.latest
    undated = latest.days is None if latest.keywords.height else data.ads["start"].has_nulls()
    terms = prepared.brand_terms.rows()
    return Proposal(prepared.site, prepared.site_problem, undated, prepared.needs_days, terms, possible_sites(data))


def confirmed(settings: Settings, offered: list[str], accepted: list[str]) -> Settings:
    """Once a proposed brand term is declined, proposing stops, and those accepted become given terms."""
    if set(offered) <= set(accepted):
        return replace(settings, propose_brand=True) if offered else settings
    return replace(settings, propose_brand=False, brand=tuple(dict.fromkeys([*settings.brand, *accepted])))
