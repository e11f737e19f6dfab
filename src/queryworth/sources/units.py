"""Markets, currencies and vendors' authority scores, none of which may be pooled."""

from collections import Counter
from collections.abc import Mapping, Sequence

import polars as pl

from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.sources.countries import market_code
from queryworth.sources.fields import AUTHORITIES
from queryworth.sources.part import Part
from queryworth.sources.vocabulary import renamed


def keep_one_market(parts: Sequence[Part], wanted: str | None) -> None:
    """Drop the rows of other markets. Files that are mainly about different markets need `wanted`."""
    for part in parts:
        if part.has("market") and part.rows["market"].count():
            part.market = _commonest(part.rows["market"])
    found = {part.market: part.name for part in parts if part.market}
    if wanted is None and len(found) > 1:
        problem = f"The files are about different markets: {_with_files(found)}. One plan is for one market."
        raise InputError(problem, Remedy("choose it", "market", shown(next(iter(found)))))
    market = market_code(wanted) if wanted else next(iter(found), None)
    for part in parts:
        if part.has("country"):
            _countries(part, market if wanted else None)
        if part.market and market:
            _narrow(part, pl.col("market") if part.has("market") else pl.lit(part.market), market)
    if wanted and found and not any(part.market == market for part in parts):
        raise InputError(f"No file is about the market '{shown(wanted)}'. They are about: {listed(found)}.")


def _countries(part: Part, market: str | None) -> None:
    """A site's traffic is all countries' together, as Search Console shows it, unless one is asked for."""
    part.rows = part.rows.with_columns(renamed(part.rows["country"], market_code))
    if market:
        for name, rows in part.tables.items():
            part.tables[name] = rows.with_columns(renamed(rows["country"], market_code))
        _narrow(part, pl.col("country"), market)
    elif (countries := part.rows["country"].n_unique()) > 1:
        note = f"Traffic is from {countries} countries together, as in Search Console."
        part.note(note, Remedy("to keep one, name it", "market"))


def _narrow(part: Part, of_row: pl.Expr, market: str) -> None:
    before = part.rows.height
    part.drop("another market", of_row != market)
    part.tables = {name: rows.filter((of_row == market).fill_null(True)) for name, rows in part.tables.items()}
    if part.rows.height:
        part.market = market
    if part.rows.height < before:
        part.note(f"Only the market '{shown(market)}' was kept.", Remedy("for another, name it", "market"))


def keep_one_currency(parts: Sequence[Part]) -> None:
    """CPC, cost and revenue each stay in the currency that most of their rows are in. Other amounts are unknown."""
    for table, column in (("keywords", "cpc"), ("ads", "cost"), ("pages", "revenue")):
        priced = [part for part in parts if table in part.tables and column in part.tables[table].columns]
        priced = [part for part in priced if part.tables[table][column].count()]
        counts: Counter[str] = Counter()
        for part in priced:
            rows = part.tables[table]
            if part.has("currency"):
                amounts = rows.lazy().drop_nulls(["currency", column]).group_by("currency").len()
                counts.update(dict(amounts.sort("currency").collect().rows()))
            elif part.currency:
                counts[part.currency] += rows[column].count()
        for main, _ in counts.most_common(1):
            for part in priced:
                _keep_currency(part, table, column, main)


def _keep_currency(part: Part, table: str, column: str, main: str) -> None:
    rows = part.tables[table]
    stated = pl.col("currency") if part.has("currency") else pl.lit(part.currency, pl.String)
    foreign = rows.with_columns(foreign=stated != main)["foreign"]
    if foreign.any():
        part.tables[table] = rows.with_columns(pl.when(~foreign.fill_null(False)).then(column).alias(column))
        part.note(f"Its {column} is left unknown in {foreign.sum():,} rows that are not in {shown(main)}.")
    part.currency = main if (~foreign).any() else None


def keep_one_authority_vendor(parts: Sequence[Part]) -> None:
    """The vendor with the most scores stays. Scores of no named vendor are taken to be on its scale."""
    scores = {
        part: sum(rows[name].count() for rows in part.tables.values() for name in AUTHORITIES if name in rows.columns)
        for part in parts
    }
    counts: Counter[str] = Counter()
    for part, count in scores.items():
        if not count:
            part.authority_vendor = None
        elif part.authority_vendor:
            counts[part.authority_vendor] += count
    for main, _ in counts.most_common(1):
        for part in (part for part, count in scores.items() if count and part.authority_vendor != main):
            if part.authority_vendor is None:
                part.note(f"Its authority scores name no vendor, and are taken to be {main}'s, as in the other files.")
                continue
            part.note(f"Its authority scores are {part.authority_vendor}'s, and were not used beside {main}'s.")
            for name in {"domains", "page_scores"}.intersection(part.tables):
                if name == next(iter(part.tables)):
                    part.count("another vendor's scores", part.tables[name].height)
                part.tables[name] = part.tables[name].clear()
            part.tables = {name: rows.drop(AUTHORITIES, strict=False) for name, rows in part.tables.items()}
            part.authority_vendor = None


def _with_files(files: Mapping[str, str]) -> str:
    return ", ".join(f"{shown(value)} ({name})" for value, name in list(files.items())[:8])


def _commonest(column: pl.Series) -> str:
    return str(column.drop_nulls().value_counts().sort("count", column.name, descending=[True, False]).item(0, 0))
