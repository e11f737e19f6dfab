"""Carries out an order: results pages, then volumes, then the authority of what was found."""

from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import urlsplit

from msgspec.structs import replace

from queryworth.errors import InputError
from queryworth.progress import Progress
from queryworth.sources.services import dataforseo_facts as facts
from queryworth.sources.services import dataforseo_results as pages
from queryworth.sources.services import serpapi
from queryworth.sources.services.bought import harvest
from queryworth.sources.services.connection import Connection, Stop, address
from queryworth.sources.services.dataforseo import DataForSeo
from queryworth.sources.services.holdings import Holdings
from queryworth.sources.services.journal import Journal
from queryworth.sources.services.order import AUTHORITY, OWN, RESULTS, TASKS, VOLUME, Order
from queryworth.sources.services.result import Cost, Harvest
from queryworth.sources.services.spending import CAP_REACHED, Budget
from queryworth.sources.services.workers import for_each, part_of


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
        holdings = Holdings(order, journal)
        cost = holdings.quote().cost
        if (cost.dollars and not cap.dollars) or (cost.searches and not cap.searches):
            option = "--max-searches" if cost.searches and not cap.searches else "--max-cost"
            raise InputError(f"This would cost up to {cost}, and nothing was spent. Allow it with {option}.")
        self._dataforseo = DataForSeo() if cost.dollars or holdings.queued else None
        self._serpapi = serpapi.SerpApi() if cost.searches else None

    def run(self, progress: Progress) -> Harvest:
        stages = {
            RESULTS: (self._results, 0, 0.8),
            VOLUME: (self._volumes, 0.8, 0.85),
            AUTHORITY: (self._authority, 0.85, 1),
        }
        stops = {}
        for kind, (stage, start, end) in stages.items():
            try:
                stage(part_of(progress, start, end))
            except Stop as stop:
                stops[kind] = str(stop)
        spent = Cost(abs(round(self._dollars.spent, 6)), round(self._searches.spent))
        return harvest(
            Holdings(self._order, self._journal), stops, spent, max(self._dollars.markups.values(), default=1)
        )

    def _results(self, progress: Progress) -> None:
        order, journal = self._order, self._journal
        try:
            if self._serpapi:
                self._from_serpapi(self._serpapi, progress)
            elif self._dataforseo and order.service == "dataforseo":
                self._from_dataforseo(self._dataforseo, progress)
        finally:
            reached = Holdings(order, journal).newly_whole()
            journal.record(RESULTS, {key: replace(look, whole=len(look.links)) for key, look in reached.items()})

    def _from_serpapi(self, api: serpapi.SerpApi, progress: Progress) -> None:
        holdings = Holdings(self._order, self._journal)

        def buy(batch: Sequence[str]) -> None:
            api.buy(self._searches, self._order, batch[0], holdings.looks.get(batch[0]))

        keywords = holdings.to_buy(RESULTS)
        affordable = self._searches.affordable(keywords, holdings.searches_for)
        _buy(keywords, affordable, 1, buy, api.connection, "Pulling results pages", progress, serpapi.AT_ONCE)

    def _from_dataforseo(self, api: DataForSeo, progress: Progress) -> None:
        order, budget, step = self._order, self._dollars, "Pulling results pages"
        pages.collect(api, self._journal, part_of(progress, 0, 0))
        keywords = Holdings(order, self._journal).to_buy(RESULTS)
        self._journal.forget(TASKS, keywords)
        affordable = budget.affordable(keywords, lambda _: pages.price(order))
        buy = partial(pages.buy_queued if order.queued else pages.buy_live, api, budget, order)
        if not order.queued:
            _buy(keywords, affordable, 1, buy, api.connection, step, progress, pages.AT_ONCE)
            return
        try:
            _buy(keywords, affordable, pages.TASKS_IN_A_POST, buy, api.connection, step, part_of(progress, 0, 0), 1)
        except Stop:
            pages.collect(api, self._journal, progress)
            raise
        pages.collect(api, self._journal, progress)

    def _volumes(self, progress: Progress) -> None:
        self._facts(VOLUME, facts.buy_volumes, "Pulling search volumes", progress, at_once=1)

    def _authority(self, progress: Progress) -> None:
        self._journal.record(OWN, dict.fromkeys(self._order.scored, True))
        self._facts(AUTHORITY, facts.buy_authority, "Pulling authority", progress, at_once=4)

    def _facts(
        self,
        kind: str,
        buy: Callable[[DataForSeo, Budget, Order, Sequence[str]], None],
        step: str,
        progress: Progress,
        at_once: int,
    ) -> None:
        if api := self._dataforseo:
            keys = Holdings(self._order, self._journal).to_buy(kind)
            _buy(
                keys,
                keys,
                facts.BATCH,
                partial(buy, api, self._dollars, self._order),
                api.connection,
                step,
                progress,
                at_once,
            )


def _buy(
    keys: Sequence[str],
    affordable: Sequence[str],
    size: int,
    buy: Callable[[Sequence[str]], None],
    connection: Connection,
    step: str,
    progress: Progress,
    at_once: int,
) -> None:
    batches = [affordable[start : start + size] for start in range(0, len(affordable), size)]
    for_each(batches, buy, connection, step, progress, at_once)
    if len(affordable) < len(keys):
        raise Stop(CAP_REACHED)
