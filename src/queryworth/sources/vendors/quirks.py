"""Quirks that several vendors share."""

import polars as pl

from queryworth.data.sites import sites_of
from queryworth.sources.cells import one_row_per_label
from queryworth.sources.dates import parse_date
from queryworth.sources.fields import LABEL_MARK, header_key
from queryworth.sources.numbers import NOT_SET
from queryworth.sources.part import Part
from queryworth.sources.vocabulary import feature_names, renamed

_CURRENCIES = ("USD", "EUR", "GBP", "AUD", "CAD", "CHF", "INR", "JPY", "BRL", "PLN", "SEK", "DKK", "NOK", "NZD", "MXN")


def in_currencies(header: str) -> str:
    """The header alone, or with a currency after it."""
    return "|".join([header, *(f"{header} ({currency})" for currency in _CURRENCIES)])


CPC_HEADERS = in_currencies("CPC")


def currency_from_header(part: Part) -> None:
    for name in ("cpc", "cost", "revenue"):
        if (stated := header_key(part.headers.get(name, "")).upper()[-3:]) in _CURRENCIES:
            part.currency = stated


def not_set(part: Part) -> None:
    for name in [name for name in ("keyword", "url") if part.has(name)][:1]:
        part.drop("(not set) or (other)", pl.col(name).is_in(NOT_SET))


def monthly_searches(part: Part) -> None:
    part.span = None  # The dates above the header are those of the averages.
    if months := [name for name in part.rows.columns if LABEL_MARK in name]:
        shared = [name for name in ("row", "keyword", "market") if part.has(name)]
        rows = one_row_per_label(part.rows.select(*shared, *months), "month").rename({"searches": "volume"})
        month = renamed(rows["month"], lambda label: str(parse_date(label, True)))
        part.tables["seasons"] = rows.with_columns(month.str.to_date("%F", strict=False)).drop_nulls(
            ["keyword", "month", "volume"]
        )


def features_are_not_ranks(part: Part) -> None:
    """Where `kind` names a feature, the position is that feature's. The row keeps its keyword, and the feature."""
    if not part.has("kind"):
        return
    features = renamed(part.rows["kind"], _feature)
    part.rows = part.rows.with_columns(held_features=features)
    is_feature = pl.col("held_features").is_not_null()
    ranks = [name for name in ("position", "previous_position") if part.has(name)]
    part.set(**{name: pl.when(~is_feature).then(name) for name in ranks})
    if count := features.count():
        part.note(f"{count:,} rows are places in a feature such as an AI overview: kept as features, not as ranks.")


def _feature(kind: str) -> str | None:
    return None if "organic" in map(header_key, kind.split(",")) else feature_names(kind)


def zero_cpc_is_unknown(part: Part) -> None:
    if part.has("cpc"):
        part.set(cpc=pl.when(pl.col("cpc") > 0).then("cpc"))


def links_within_site(part: Part) -> None:
    """A bare path is on the site. Of links between sites, such as backlinks, neither end is taken for it."""
    if not part.has("source", "target"):
        return
    source, target = pl.col("source"), pl.col("target")
    is_address = pl.col("source", "target").str.contains(r"(?i)^(?:https?://|/|[\w-]+(?:\.[\w-]+)+(?:/|$))")
    part.drop("not a link between two addresses", ~pl.all_horizontal(is_address.fill_null(False)))
    rows = part.rows.height
    sites = sites_of(pl.concat([part.rows["source"], part.rows["target"]]))
    # Where sources are bare paths, the targets' commonest site need not be theirs.
    own = sites.head(rows).fill_null(next(iter(sites.head(rows).drop_nulls().mode().sort()), ""))
    part.drop("a link to or from another site", pl.lit((own != sites.tail(rows)) & (own != "")))
    part.drop("a link within one page", source == target.str.replace("#.*", ""))
