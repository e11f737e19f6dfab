"""`read`: files, folders and zips in, `Data` out."""

import os
from collections.abc import Mapping

from queryworth.data.tables import Data
from queryworth.errors import InputError
from queryworth.progress import Progress, silent
from queryworth.prose import shown
from queryworth.remedies import Remedy
from queryworth.sources.companions import apply_companions, date_traffic
from queryworth.sources.fields import IGNORE, MEANINGS, header_key
from queryworth.sources.layout import lay_out
from queryworth.sources.merging import merge
from queryworth.sources.opening import Opener
from queryworth.sources.part import Part
from queryworth.sources.parts import read_parts, require_readable, unread_remedies, why_empty
from queryworth.sources.spelling import unify_urls
from queryworth.sources.units import keep_one_authority_vendor, keep_one_currency, keep_one_market, require_one_site


def read(
    *paths: str | os.PathLike[str],
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    market: str | None = None,
    progress: Progress = silent,
) -> Data:
    """Read exports and plain tables, each recognised by its headers.

    Parameters
    ----------
    *paths
        Files, folders and zips.
    columns
        What headers of your own mean, as in {"Term": "keyword"}.
    encoding
        For text that is not UTF-8, UTF-16 or Windows-1252, such as "shift_jis".
    market
        The country to keep, such as "gb", where the files cover several.
    progress
        Called with each step's name and the share of the work that is done.

    Returns
    -------
    Data
        Its `sources` tell what each file gave, and count every row that was left out.

    Examples
    --------
    >>> data = qw.read("exports/")
    >>> data.traffic.is_empty()
    False
    >>> pl.DataFrame({"Term": ["Wool Socks"], "Hits": [880]}).write_csv("terms.csv")
    >>> data = qw.read("terms.csv", columns={"Term": "keyword", "Hits": "volume"})
    >>> data.keywords.select("keyword", "volume").rows()
    [('wool socks', 880.0)]
    """
    parts = list(read_parts(paths, Opener(_meanings(columns or {}), encoding), progress))
    require_readable(", ".join(map(str, paths[:3])), parts)
    _require_headers_seen(columns or {}, parts)

    progress("Joining the files", 0.8)
    apply_companions(parts)
    keep_one_market(parts, market)
    for part in parts:
        lay_out(part)
        date_traffic(part)
    require_one_site(parts)
    keep_one_currency(parts)
    keep_one_authority_vendor(parts)
    unify_urls(parts)
    tables = merge(parts)
    if not any(rows.height for rows in tables.values()) and not any(part.may_be_empty for part in parts):
        raise InputError("\n".join(map(why_empty, parts[:5])), *unread_remedies(parts[:5]))
    progress("Joining the files", 1.0)
    return Data.from_conforming(tables, tuple(part.source() for part in parts))


def _meanings(columns: Mapping[str, str]) -> dict[str, str]:
    known = {header_key(meaning): meaning for meaning in (*MEANINGS, IGNORE)}
    for meaning in columns.values():
        if header_key(meaning) not in known:
            raise InputError(f"A column cannot mean '{shown(meaning)}'. It can mean: {', '.join(known.values())}.")
    return {header_key(header): known[header_key(meaning)] for header, meaning in columns.items()}


def _require_headers_seen(columns: Mapping[str, str], parts: list[Part]) -> None:
    seen = {header_key(header) for part in parts for header in part.headers.values()}
    for header, meaning in columns.items():
        if header_key(header) not in seen and header_key(meaning) != IGNORE:
            raise InputError(f"No file has a column named '{shown(header)}'.", Remedy("check its spelling", "columns"))
