"""From what the files say of each keyword to whether it is an opportunity, and which page would serve it."""

from dataclasses import dataclass

import polars as pl

from queryworth.data.history import Traffic
from queryworth.data.listings import own_listings, rival_listings
from queryworth.data.tables import Data
from queryworth.data.unit import Unit
from queryworth.keywords.demand import demand
from queryworth.keywords.domain_names import other_domains
from queryworth.keywords.eligibility import eligibility
from queryworth.keywords.facts import best_rival
from queryworth.keywords.following import spelt_out
from queryworth.keywords.garbling import garbling
from queryworth.keywords.grouping import grouping
from queryworth.keywords.intent import intent
from queryworth.keywords.matching import matching
from queryworth.keywords.names import naming_others
from queryworth.keywords.phrasing import phrasing
from queryworth.keywords.site_pages import fixed, site_pages
from queryworth.keywords.topics import topics
from queryworth.keywords.variants import variants
from queryworth.keywords.vocabulary import vocabulary
from queryworth.keywords.wording import term_weights
from queryworth.settings import Settings


@dataclass(frozen=True)
class Candidates:
    """`rows` has every keyword; those with a `group` are opportunities.

    `own` is every listing of the site's, and `rivals` the other sites' on page one.
    """

    rows: pl.DataFrame
    pages: pl.DataFrame
    own: pl.DataFrame
    rivals: pl.DataFrame


def gather_candidates(
    rows: pl.DataFrame, data: Data, traffic: Traffic, unit: Unit, site: str | None, language: str, settings: Settings
) -> Candidates:
    """`rows` are a preparation's keywords."""
    own, rivals, weights = own_listings(data, site), rival_listings(data, site), term_weights(rows)
    pages = site_pages(data, traffic, site, own, language)
    rows = best_rival(rows, rivals)
    rows = fixed(rows, settings.groups, pages["url"])
    rows = topics(rows, pages, rivals, weights, language)
    rows = demand(variants(intent(rows)))
    words = vocabulary(rows, pages, language)
    rows = naming_others(garbling(rows, words), words, rivals, other_domains(data, site), language)

    def placed(rows: pl.DataFrame) -> pl.DataFrame:
        return grouping(
            matching(eligibility(rows, settings), pages, language, unit.scale), pages, rivals, settings.apart
        )

    # Which keywords are like another is known only once they are grouped.
    grouped = placed(rows)
    if (whole := spelt_out(grouped, settings.groups)) != settings.groups:
        grouped = placed(fixed(rows.drop(fixed.gives), whole, pages["url"]))
    return Candidates(phrasing(grouped, pages, sized=grouped["searches"].count() > 0), pages, own, rivals)
