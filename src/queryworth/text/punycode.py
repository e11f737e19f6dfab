"""A host with letters outside ASCII has two spellings: möbel.de, and xn--mbel-5qa.de in most links.

Python's `idna` codec is not used, since its rules of 2003 turn straße.de into another site, strasse.de.
"""

import unicodedata
from contextlib import suppress

import polars as pl

PREFIX = "xn--"
_LONGEST_LABEL = 63


def unicode_hosts(hosts: pl.Series) -> pl.Series:
    """Lower-case hosts, in their own letters."""
    odd = hosts.filter(hosts.str.contains(rf"{PREFIX}|[^\x00-\x7f]")).unique()
    if odd.is_empty():
        return hosts
    return hosts.replace(odd, pl.Series([".".join(map(_decoded, name.split("."))) for name in odd]))


def ascii_host(name: str) -> str:
    """As DNS and the services spell it."""
    labels = unicodedata.normalize("NFC", name).split(".")
    return ".".join(label if label.isascii() else PREFIX + label.encode("punycode").decode() for label in labels)


def _decoded(label: str) -> str:
    if label.startswith(PREFIX) and len(label) <= _LONGEST_LABEL:
        with suppress(UnicodeError):
            letters = label.removeprefix(PREFIX).encode().decode("punycode")
            # No site is named xn--example-, which would otherwise pass for `example`.
            if letters.isprintable() and not letters.isascii():
                return letters
    return unicodedata.normalize("NFC", label)
