"""A market, in each service's spelling."""

from dataclasses import dataclass

import pycountry

from queryworth.errors import InputError
from queryworth.sources.fields import shown
from queryworth.sources.vocabulary import market_code


@dataclass(frozen=True)
class Country:
    """`code` has two letters and `letters` three. Google's `location` is 2000 plus the ISO 3166 number."""

    code: str
    letters: str
    location: int


def country(market: str) -> Country:
    for name in (market_code(market) or "", market.strip()):
        try:
            found = pycountry.countries.lookup(name)
        except LookupError:
            continue
        return Country(found.alpha_2.lower(), found.alpha_3.lower(), 2000 + int(found.numeric))
    raise InputError(f"'{shown(market)}' is not a country. Give its two letters, as in --market gb.")
