"""Markets: one code for a country however a file or a user wrote it, and each service's spelling of it."""

import gettext
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from queryworth.errors import InputError
from queryworth.prose import shown
from queryworth.remedies import Remedy
from queryworth.sources.fields import header_key
from queryworth.sources.numbers import UNKNOWN

# Google numbers a country with this plus its ISO 3166 number, which is under 1,000.
FIRST_LOCATION = 2000
_USUAL_NAMES = {"uk": "gb", "turkey": "tr", "russia": "ru"}


@dataclass(frozen=True)
class Country:
    """`code` has two letters and `letters` three. `location` is Google's number."""

    code: str
    letters: str
    location: int


def market_code(said: str) -> str | None:
    """A country's two letters, or else the market as it was written, simplified."""
    key = _key(said)
    if not key.isalnum() or said.strip().lower() in UNKNOWN:
        return None
    return key if len(key) == 2 or key not in _countries() else _countries()[key].code


def is_country(said: str) -> bool:
    return _key(said) in _countries()


def country(market: str) -> Country:
    if not is_country(market):
        raise InputError(f"'{shown(market)}' is not a country.", Remedy("give its two letters", "market", "gb"))
    return _countries()[_key(market)]


def _key(said: str) -> str:
    key = header_key(said.lower().removeprefix("mobile-"))
    key = _USUAL_NAMES.get(key, key)
    return key if (key.isascii() and len(key) <= 3) or key in _countries() else _translated().get(key, key)


@cache
def _translated() -> dict[str, str]:
    """Two letters by the key of each country's name in other languages, as Search Console's filters give it."""
    import pycountry

    codes: dict[str, str] = {}
    for folder in sorted(Path(pycountry.LOCALES_DIR).iterdir()):
        names = gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [folder.name], fallback=True)
        for entry in pycountry.countries:
            for name in {entry.name, getattr(entry, "common_name", entry.name)}:
                codes.setdefault(header_key(names.gettext(name)), entry.alpha_2.lower())
    return codes


@cache
def _countries() -> dict[str, Country]:
    """By the key of each code and English name."""
    import pycountry

    countries: dict[str, Country] = {}
    for entry in pycountry.countries:
        known = Country(entry.alpha_2.lower(), entry.alpha_3.lower(), FIRST_LOCATION + int(entry.numeric))
        names = [getattr(entry, kind, entry.name) for kind in ("name", "common_name", "official_name")]
        countries |= {header_key(said): known for said in (known.code, known.letters, str(known.location), *names)}
    return countries
