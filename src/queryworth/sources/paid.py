"""Reports on ads that no format declares, whose clicks must not pass for organic ones."""

from collections.abc import Mapping
from dataclasses import replace

from queryworth.prose import shown
from queryworth.remedies import Remedy
from queryworth.sources.fields import IGNORE, header_key
from queryworth.sources.files import UnusableError
from queryworth.sources.formats import Match
from queryworth.sources.header_words import names_a_price
from queryworth.sources.samples import Sample
from queryworth.sources.vendors.plain import PLAIN, is_table
from queryworth.sources.vendors.search_console import DATES

_FIGURES = {"clicks", "impressions"}
_TYPED = {header_key(name) for name in ("search term", "search terms", "search query", "query")}


def with_typed_searches(match: Match, sample: Sample, meanings: Mapping[str, str]) -> Match:
    """Beside what people typed, "Keyword" is what was bid on. In a list with no clicks, it may be a seed."""
    keys = {at: key for at, cell in enumerate(match.header) if (key := header_key(cell)) not in meanings}
    bid = match.columns.get("keyword", -1)
    typed = next((at for at, key in keys.items() if key in _TYPED and sample.cells(at)), None)
    if match.format is not PLAIN or typed is None or keys.get(bid) not in ("keyword", "keywords"):
        return match
    if _FIGURES & match.columns.keys():
        bid_on = {} if "position" in match.columns else {"bid_keyword": bid}
        return replace(match, columns=match.columns | {"keyword": typed} | bid_on)
    repeats_less = len(set(sample.cells(typed))) > len(set(sample.cells(bid)))
    return replace(match, columns=match.columns | {"keyword": typed}) if repeats_less else match


def without_paid_figures(name: str, match: Match, meanings: Mapping[str, str]) -> Match:
    """Only a search's paid clicks have a table. Those of a page or a day are left out."""
    columns = match.columns
    if match.format not in (PLAIN, DATES) or "keyword" in columns or not _FIGURES & columns.keys():
        return match
    prices = [match.header[columns[field]] for field in ("cost", "cpc") if field in columns]
    prices += [cell for cell in match.header if names_a_price(cell) and header_key(cell) not in meanings]
    if not prices:
        return match
    rest = {field: at for field, at in columns.items() if field not in (*_FIGURES, "position")}
    if not is_table(set(rest)):
        raise UnusableError(
            f"{name} has the column '{shown(prices[0])}', so its clicks seem to be paid, and it has no search terms.",
            Remedy("export the search terms report"),
            Remedy("if they are organic, leave that column out", "columns", {shown(prices[0]): IGNORE}),
        )
    return replace(match, columns=rest)
