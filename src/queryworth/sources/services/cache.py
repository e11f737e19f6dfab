"""An order beside the journal: what is already there, what is left to buy, and what that would cost."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import polars as pl

from queryworth.data.sites import registered_domain
from queryworth.data.tables import tidy_text
from queryworth.sources.services import dataforseo_facts as facts, dataforseo_results
from queryworth.sources.services.journal import Gap, Journal
from queryworth.sources.services.order import AUTHORITY, PAGE_LENGTH, RESULTS, TASKS, VOLUME, Order, Serp, unsearchable
from queryworth.sources.services.result import Cost, Quote
from queryworth.text.punycode import ascii_host
from queryworth.text.urls import host, untracked, whole_address


class Cache:
    """The journal as it stands when first asked. Make another after buying."""

    def __init__(self, order: Order, journal: Journal) -> None:
        self.order, self.journal = order, journal

    @cached_property
    def serps(self) -> dict[str, Serp]:
        return self.journal.values(RESULTS, Serp)

    @cached_property
    def queued(self) -> set[str]:
        return self.journal.keys(TASKS)

    @cached_property
    def results(self) -> pl.DataFrame:
        """keyword, position, url, title, date, and the domain whose authority goes with the url."""
        rows = [
            (keyword, position, link.url or None, link.title, serp.day)
            for keyword, serp in self.serps.items()
            for position, link in enumerate(serp.links, 1)
        ]
        schema = {"keyword": pl.String, "position": pl.Int64, "url": pl.String, "title": pl.String, "date": pl.Date}
        results = pl.DataFrame(rows, schema, orient="row").with_columns(
            untracked(pl.col("url")), tidy_text(pl.col("title")), host=host(pl.col("url"))
        )
        domains = {name: ascii_host(registered_domain(name)) for name in results["host"].drop_nulls().unique()}
        domain = pl.col("host").replace_strict(domains, default=None, return_dtype=pl.String)
        return results.with_columns(domain=domain).drop("host")

    def wanted(self, kind: str) -> Sequence[str]:
        order = self.order
        if kind != AUTHORITY:
            return order.keywords if (order.depth if kind == RESULTS else order.volumes) else ()
        if not order.authority:
            return ()
        asked = pl.DataFrame({"keyword": order.keywords}).join(self.results, on="keyword", maintain_order="left_right")
        pages = asked.select(whole_address(pl.col("url"))).to_series()
        return list(dict.fromkeys([*order.scored, *asked["domain"].drop_nulls(), *pages.drop_nulls()]))

    def lacking(self, kind: str) -> dict[str, Gap | None]:
        """What is wanted and not there, with the reason if one is known. What cannot be asked for is final."""
        held = self.journal.keys(kind)
        gaps = self.journal.gaps(kind)
        if kind == RESULTS:
            held = {keyword for keyword, serp in self.serps.items() if serp.reaches(self.order.pages)}
            gaps |= {key: gap for key, gap in self.journal.gaps(TASKS).items() if gap.final or key not in gaps}
            gaps = {key: gap for key, gap in gaps.items() if key not in self.queued}
        missing = [key for key in self.wanted(kind) if key not in held]
        gaps |= {key: Gap(reason, final=True) for key in missing if (reason := _refusal(kind, key))}
        return {key: gaps.get(key) for key in missing}

    def to_buy(self, kind: str) -> list[str]:
        return [
            key
            for key, gap in self.lacking(kind).items()
            if (self.order.retry or not (gap and gap.final))
            and not _refusal(kind, key)
            and not (kind == RESULTS and key in self.queued)
        ]

    def searches_for(self, keyword: str) -> int:
        return self.order.pages - (self.serps[keyword].pages if keyword in self.serps else 0)

    def quote(self) -> Quote:
        order = self.order
        buying = {kind: self.to_buy(kind) for kind in (RESULTS, VOLUME, AUTHORITY)}
        counts = {kind: len(keys) for kind, keys in buying.items()}
        wanted = {kind: len(self.wanted(kind)) for kind in buying}
        if order.authority:
            # At most a page and a domain for each result that is still to come.
            unseen = {*buying[RESULTS], *self.queued}
            coming = 2 * PAGE_LENGTH * order.pages * len(unseen.intersection(order.keywords))
            counts[AUTHORITY], wanted[AUTHORITY] = counts[AUTHORITY] + coming, wanted[AUTHORITY] + coming
        by_serpapi = order.service == "serpapi"
        batches = {kind: math.ceil(count / facts.BATCH) for kind, count in counts.items()}
        dollars: Mapping[str, float] = {
            RESULTS: 0 if by_serpapi else counts[RESULTS] * dataforseo_results.price(order),
            VOLUME: batches[VOLUME] * facts.VOLUME_REQUEST,
            AUTHORITY: batches[AUTHORITY] * facts.AUTHORITY_REQUEST + counts[AUTHORITY] * facts.AUTHORITY_ROW,
        }
        searches = sum(map(self.searches_for, buying[RESULTS])) if by_serpapi else 0
        lines = [
            (kind, wanted[kind], counts[kind], float(round(dollars[kind], 6)), searches if kind == RESULTS else 0)
            for kind in buying
            if wanted[kind]
        ]
        table = pl.DataFrame(lines, ["item", "wanted", "to_buy", "dollars", "searches"], orient="row")
        return Quote(Cost(round(sum(dollars.values()), 6), searches), table)


def _refusal(kind: str, key: str) -> str | None:
    """Why this cannot be asked for, if it cannot."""
    if kind == RESULTS:
        return unsearchable(key)
    return facts.refused_by_ads(key) if kind == VOLUME else None
