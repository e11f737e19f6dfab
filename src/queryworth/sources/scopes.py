"""Which exports count, by their engines and filters: disjoint parts add, and a subset never replaces the whole."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from itertools import combinations, pairwise

import polars as pl

from queryworth.data.history import latest_period
from queryworth.data.parameters import FRESH_DAYS
from queryworth.data.tables import GOOGLE, TRAFFIC_TABLES
from queryworth.errors import InputError
from queryworth.prose import listed, shown
from queryworth.remedies import Remedy
from queryworth.sources.countries import market_code
from queryworth.sources.exports import Export
from queryworth.sources.pairing import KEEP_APART
from queryworth.sources.vendors.plain import PLAIN
from queryworth.sources.vendors.search_console import BULK, DATES, DESKTOP, MOBILE

# Judged: so many rows, none of them without a click, were chosen by their clicks.
_ROWS_TO_SHOW_A_CUT = 200
# Judged: the same days are of different traffic if their clicks differ by this share, and by so many.
_DIFFERENT_SHARE, _DIFFERENT_CLICKS = 0.1, 10
_KINDS = ("query", "page", "search type", "search appearance")
_WHAT = {"traffic": "queries", "page_traffic": "pages' figures", "totals": "daily totals"}
_WHAT["summed_page_traffic"] = _WHAT["traffic"]


def choose_scopes(exports: list[Export], market: str | None) -> None:
    """Leave out the exports that others contain. Those that stay are of one scope, or of disjoint ones."""
    for number, export in enumerate(exports):
        # A query has the same figures in every export that lists it, so repeats are found by the row.
        scope = "; ".join(sorted(f"{kind} {value}" for kind, value in export.filters.items() if kind != "query"))
        for part in export.parts:
            part.export, part.scope = number, scope
    by_site: defaultdict[str | None, list[Export]] = defaultdict(list)
    for export in exports:
        if any(part.tables[name].height for part in export.parts for name in part.tables.keys() & TRAFFIC_TABLES):
            by_site[export.site].append(export)
    for own in by_site.values():
        for table in TRAFFIC_TABLES:
            holding = [each for each in own if any(part.gives(table) for part in each.parts)]
            holding = _preferred(holding, table, market and market_code(market))
            if table == "traffic":
                _mark_cuts(holding)
            _require_disjoint(_without_subsets(holding, table))
        _require_same_days([export for export in own if export.parts[0].gives("traffic")])


def _preferred(exports: list[Export], table: str, market: str | None) -> list[Export]:
    """Other engines, other kinds of search and other markets are never added to the wanted one."""
    wanted: dict[str, Callable[[Export], bool]] = {
        "another file has better figures": lambda export: not _stands_in(export, table, exports),
        "another search engine's": lambda export: export.engine == GOOGLE,
        "not a web search": lambda export: "search type" not in export.filters,
        "not only the market asked for": lambda export: bool(market) and export.parts[0].market == market,
    }
    for reason, is_wanted in wanted.items():
        if (kept := list(filter(is_wanted, exports))) and len(kept) < len(exports):
            for export in set(exports).difference(kept):
                _leave_out(export, table, reason, f"Its {_WHAT[table]} are not used beside those of {kept[0].name}.")
            exports = kept
    return exports


def _stands_in(export: Export, table: str, others: list[Export]) -> bool:
    """The bulk export's two tables are two views of one traffic. That by site has the true totals, and no pages."""
    lead = export.parts[0]
    if lead.format is BULK:
        better = (
            other for other in others if other.parts[0].format is BULK and other.parts[0].has("url") != lead.has("url")
        )
        return lead.has("url") == (table == "totals") and any(_covers(other, export, table) for other in better)
    if table == "totals" and lead.format is PLAIN:
        # A plain table of days may be another engine's, or the ads'.
        return any(other.parts[0].is_search_console for other in others)
    is_crawl = table == "page_traffic" and lead.format.tables is not None and not lead.is_search_console
    return table in lead.format.stands_in or is_crawl


def _covers(export: Export, other: Export, table: str) -> bool:
    (start, end), (first, last) = _span(export, table), _span(other, table)
    return not (start and first) or (start <= first and last <= end)


def _leave_out(export: Export, table: str, reason: str, note: str) -> None:
    for part in export.parts:
        if part.gives(table):
            part.leave_out(table, reason, note)


def _mark_cuts(exports: list[Export]) -> None:
    """A whole list always has queries that nobody clicked. A list that was split in several files is judged whole."""
    alike: defaultdict[str, list[Export]] = defaultdict(list)
    for export in exports:
        alike[export.scope].append(export)
    for group in alike.values():
        parts = [part for export in group for part in export.parts if part.gives("traffic")]
        columns = pl.selectors.by_name("period", "start", "clicks", require_all=False)
        rows = pl.concat((part.tables["traffic"].select(columns) for part in parts), how="diagonal")
        if "clicks" in rows.columns and rows.width > 1:
            periods = rows.group_by(pl.exclude("clicks")).agg(pl.len(), pl.col("clicks").min())
            if periods.filter(pl.col("len") >= _ROWS_TO_SHOW_A_CUT, pl.col("clicks") > 0).height > periods.height / 3:
                for part in parts:
                    part.top_rows_only = True


def _without_subsets(exports: list[Export], table: str) -> list[Export]:
    scopes = {export.scope: export for export in exports}
    kept = []
    for export in exports:
        wider = {scope for scope, other in scopes.items() if _contains(other.filters, export.filters)}
        wholes = [other for other in exports if other.scope in wider] if wider else []
        if not wholes or _is_later_whole(export, exports, wholes, table):
            kept.append(export)
        elif not (table == "traffic" and _completes(export, wholes)):
            part = "; ".join(f"{kind} {shown(value, 80)}" for kind, value in export.filters.items())
            note = f"Its {_WHAT[table]} are not used, being a part ({part}) of those in {wholes[0].name}."
            _leave_out(export, table, "a part of another export", note)
    return [export for export in kept if not any(_contains(other.filters, export.filters) for other in kept)]


def _contains(whole: dict[str, str], part: dict[str, str]) -> bool:
    """Whether every filter of the one is also, at least as narrowly, the other's."""
    return whole != part and all(kind in part and _within(part[kind], value) for kind, value in whole.items())


def _within(narrow: str, wide: str) -> bool:
    """Search Console writes "contains" as +text."""
    return narrow == wide or (wide.startswith("+") and not narrow.startswith("-") and wide[1:] in narrow)


def _span(export: Export, table: str) -> tuple[date, date]:
    first, last = ("date", "date") if table == "totals" else ("start", "end")
    dated = (rows for part in export.parts if first in (rows := part.tables.get(table, pl.DataFrame())).columns)
    spans = [rows.select(first=pl.min(first), last=pl.max(last)) for rows in dated]
    none = pl.DataFrame(schema={"first": pl.Date, "last": pl.Date})
    span: tuple[date, date] = pl.concat([none, *spans]).select(pl.min("first"), pl.max("last")).row(0)
    return span


def _is_later_whole(export: Export, exports: list[Export], wholes: list[Export], table: str) -> bool:
    """Desktop and mobile are nearly all searches, and so stand for the whole where it has no figures."""
    if export.filters.keys() - wholes[0].filters.keys() != {"device"}:
        return False
    rest = export.filters.keys() - {"device"}
    others = [each for each in exports if all(each.filters.get(kind) == export.filters[kind] for kind in rest)]
    devices = {other.filters.get("device") for other in others}
    (start, end), spans = _span(export, table), [_span(whole, table) for whole in wholes]
    apart = start and all(first and (last < start or end < first) for first, last in spans)
    return bool(apart) and devices >= {DESKTOP, MOBILE}


def _completes(export: Export, wholes: list[Export]) -> bool:
    """Filtering by query or page is how analysts get past the cut. It adds the queries that the cut left out."""
    own, lead = latest_period(export.rows("traffic")), export.parts[0]
    for whole in wholes:
        same_rest = export.filters.keys() - whole.filters.keys() <= {"query", "page"}
        theirs = latest_period(whole.rows("traffic")) if same_rest and whole.parts[0].top_rows_only else None
        if theirs and (own.start, own.end, own.days) == (theirs.start, theirs.end, theirs.days):
            listed_already = pl.col("keyword").is_in(theirs.keywords["keyword"].implode())
            lead.left_out = rows = lead.tables["traffic"]
            lead.count("also in another file", rows.filter(listed_already)["row"].n_unique())
            lead.tables["traffic"], lead.top_rows_only = rows.filter(~listed_already), False
            lead.note(f"It adds the queries that were cut from {whole.name}.")
            lead.scope = whole.parts[0].scope
            return True
    return False


def _require_disjoint(exports: list[Export]) -> None:
    scopes = {export.scope: export for export in exports}
    for one, other in combinations(scopes.values(), 2):
        differing = {kind for kind, _ in one.filters.items() ^ other.filters.items()}
        if differing != {"query"} and not any(_apart(kind, one.filters, other.filters) for kind in differing):
            raise InputError(
                f"These exports are filtered in ways that may overlap: {listed([one.name, other.name], 200)}.",
                Remedy("add an export with no filter"),
                Remedy("leave one out"),
            )
    for export in exports if len(scopes) > 1 else ():
        export.parts[0].note("It is added to the exports with other filters.")


def _require_same_days(exports: list[Export]) -> None:
    """An export that came without its filters, or without its site's name, still shows itself in its daily totals."""
    dated = [(export, part.rows) for export in exports for part in export.parts if part.format is DATES]
    # The last days may since have been revised.
    settled = [(export, days.sort("date").head(-FRESH_DAYS)) for export, days in dated if days.height > FRESH_DAYS]
    settled.sort(key=lambda each: (each[0].scope, each[1]["date"].max(), each[0].name))
    for (one, first), (other, second) in pairwise(settled):
        if one.scope != other.scope:
            continue
        clicks, theirs = pl.col("clicks"), pl.col("clicks_right")
        gap, whole = (
            first.join(second, on="date")
            .select(gap=(clicks - theirs).abs().sum(), whole=pl.max_horizontal(clicks, theirs).sum())
            .row(0)
        )
        if gap > max(_DIFFERENT_SHARE * whole, _DIFFERENT_CLICKS) and not _comparable(one, other):
            names = listed(sorted([one.name, other.name]), 200)
            problem = (
                f"These exports have different clicks on the same days, and nothing says how they differ: {names}."
            )
            raise InputError(problem, Remedy("leave one out"), KEEP_APART)


def _comparable(one: Export, other: Export) -> bool:
    """Whether they have rows of the same queries and period, which tell more."""
    keywords, theirs = (export.rows("traffic")["keyword"] for export in (one, other))
    return one.parts[0].span == other.parts[0].span and bool(keywords.is_in(theirs.implode()).any())


def _apart(kind: str, one: dict[str, str], other: dict[str, str]) -> bool:
    if kind not in one or kind not in other:
        return False
    first, second = sorted((one[kind], other[kind]), key=lambda text: not text.startswith("-"))
    if first.startswith("-"):
        return not second.startswith("-") and first[1:] in second
    # Two folders do not overlap, where two words or patterns in an address may.
    folders = all(re.fullmatch(r"\+?(/|http)[^|*(\[]*", text) for text in (first, second))
    # In another language, a device's filter is known only by its value being a name.
    are_names = kind not in _KINDS and all(text[:1].isalpha() for text in (first, second))
    return are_names or kind in ("device", "country", "subdomain") or (kind == "page" and folders)
