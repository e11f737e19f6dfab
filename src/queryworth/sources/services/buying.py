"""Carries out an order: results pages, then volumes, then the authority of what was found."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import urlsplit

from queryworth.errors import InputError
from queryworth.progress import Progress, stage
from queryworth.remedies import Remedy
from queryworth.sources.services import dataforseo_facts as facts, dataforseo_results as pages, serpapi
from queryworth.sources.services.bought import assemble
from queryworth.sources.services.cache import Cache
from queryworth.sources.services.connection import Stop, address
from queryworth.sources.services.dataforseo import DataForSeo
from queryworth.sources.services.journal import Journal
from queryworth.sources.services.order import AUTHORITY, OWN, RESULTS, TASKS, VOLUME, Order
from queryworth.sources.services.result import Cost, Download
from queryworth.sources.services.spending import Budget
from queryworth.sources.services.workers import for_each

_PAGES_STEP = "Pulling results pages"


def require_fitting(order: Order, journal: Journal) -> None:
    """A folder holds one market and one kind of results page, and never a sandbox's replies beside real ones."""
    kinds = (RESULTS, TASKS, VOLUME, AUTHORITY)
    journal.require_same({"market": order.market.code}, kinds)
    if order.depth:
        pages = {"service": order.service, "language": str(order.language), "device": order.device}
        journal.require_same(pages, (RESULTS, TASKS))
    if order.service == "dataforseo" or order.volumes or order.authority:
        journal.require_same({"DataForSEO address": str(urlsplit(address("DataForSEO")).hostname)}, kinds)


class Purchase:
    """One run. Making it asks for the keys that the run will need, so that nothing is spent before one is missed."""

    def __init__(self, order: Order, journal: Journal, cap: Cost) -> None:
        require_fitting(order, journal)
        self._order, self._journal = order, journal
        self._dollars, self._searches = Budget(journal, cap.dollars), Budget(journal, cap.searches)
        cache = Cache(order, journal)
        cost = cache.quote().cost
        if (cost.dollars and not cap.dollars) or (cost.searches and not cap.searches):
            option = "max_searches" if cost.searches and not cap.searches else "max_cost"
            raise InputError(f"This would cost up to {cost}, and nothing was spent.", Remedy("allow it", option))
        self._dataforseo = DataForSeo() if cost.dollars or cache.queued else None
        self._serpapi = serpapi.SerpApi() if cost.searches else None

    def run(self, progress: Progress) -> Download:
        stages = {
            RESULTS: (self._results, 0, 0.8),
            VOLUME: (self._volumes, 0.8, 0.85),
            AUTHORITY: (self._authority, 0.85, 1),
        }
        stops = {}
        for kind, (buy, start, end) in stages.items():
            try:
                buy(stage(progress, start, end))
            except Stop as stop:
                stops[kind] = str(stop)
        spent = Cost(abs(round(self._dollars.spent, 6)), round(self._searches.spent))
        return assemble(Cache(self._order, self._journal), stops, spent, max(self._dollars.markups.values(), default=1))

    def _results(self, progress: Progress) -> None:
        if self._serpapi:
            self._from_serpapi(self._serpapi, progress)
        elif self._dataforseo and self._order.depth and self._order.service == "dataforseo":
            self._from_dataforseo(self._dataforseo, progress)

    def _from_serpapi(self, api: serpapi.SerpApi, progress: Progress) -> None:
        cache = Cache(self._order, self._journal)

        def buy(keyword: str) -> None:
            api.buy(self._searches, self._order, keyword, cache.serps.get(keyword))

        with self._searches.share(cache.to_buy(RESULTS), cache.searches_for) as keywords:
            for_each(keywords, buy, api.connection, _PAGES_STEP, progress, serpapi.AT_ONCE)

    def _from_dataforseo(self, api: DataForSeo, progress: Progress) -> None:
        order, budget, journal, at_start = self._order, self._dollars, self._journal, stage(progress, 0, 0)
        pages.collect(api, journal, at_start)
        cache = Cache(order, journal)
        wanted = cache.to_buy(RESULTS)
        journal.forget(TASKS, wanted)
        with budget.share(wanted, lambda _: pages.price(order)) as keywords:
            if not order.queued:
                buy = partial(pages.buy_live, api, budget, order, cache.serps)
                for_each(keywords, buy, api.connection, _PAGES_STEP, progress, pages.AT_ONCE)
                return
            # One task goes first, to show the true price.
            posts = _batches(keywords[:1], 1) + _batches(keywords[1:], pages.TASKS_IN_A_POST)
            try:
                for_each(posts, partial(pages.buy_queued, api, budget, order), api.connection, _PAGES_STEP, at_start, 1)
            except Stop:
                pages.collect(api, journal, progress)
                raise
            pages.collect(api, journal, progress)

    def _volumes(self, progress: Progress) -> None:
        if api := self._dataforseo:
            buy = partial(facts.buy_volumes, api, self._dollars, self._order.market)
            for_each(self._in_thousands(VOLUME), buy, api.connection, "Pulling search volumes", progress, at_once=1)

    def _authority(self, progress: Progress) -> None:
        self._journal.record(OWN, dict.fromkeys(self._order.scored, True))
        if api := self._dataforseo:
            buy = partial(facts.buy_authority, api, self._dollars)
            for_each(self._in_thousands(AUTHORITY), buy, api.connection, "Pulling authority", progress, at_once=4)

    def _in_thousands(self, kind: str) -> list[Sequence[str]]:
        return _batches(Cache(self._order, self._journal).to_buy(kind), facts.BATCH)


def _batches(keys: Sequence[str], size: int) -> list[Sequence[str]]:
    return [keys[start : start + size] for start in range(0, len(keys), size)]
