"""Results pages from DataForSEO: at once, or more cheaply through its queue."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any
from urllib.parse import quote

import msgspec

from queryworth.progress import Progress, stage
from queryworth.sources.services.connection import Failure, Stop
from queryworth.sources.services.dataforseo import CREATED, OK, PARTIAL, DataForSeo, Task, escaped
from queryworth.sources.services.journal import Gap, Journal
from queryworth.sources.services.order import (
    NO_ADDRESSES,
    PAGE_LENGTH,
    RESULTS,
    TASKS,
    Order,
    Serp,
    followed_by,
    links_of,
)
from queryworth.sources.services.spending import Budget, Receipt
from queryworth.sources.services.workers import for_each
from queryworth.sources.vendors.listings import SNIPPET, is_snippet_of_page

TASKS_IN_A_POST = 100
AT_ONCE = 10
_PATH = "serp/google/organic"
# Dollars for the first page. Each later page costs three quarters of that.
_LIVE, _QUEUED, _LATER_PAGE = 0.002, 0.0006, 0.75
_NO_RESULTS, _STILL_QUEUED = 40102, (40601, 40602)
# Seconds between rounds of collection: 47 minutes in all, where DataForSEO promises 45.
_ROUNDS = (0, *[15] * 8, *[60] * 45)


class Queued(msgspec.Struct, frozen=True):
    """A task that is paid for and not yet collected."""

    id: str
    pages: int
    day: date


class _Page(msgspec.Struct):
    items: list[dict[str, Any]] | None = None
    item_types: list[str] | None = None


def price(order: Order) -> float:
    """Of one keyword."""
    return (_QUEUED if order.queued else _LIVE) * (1 + _LATER_PAGE * (order.pages - 1))


def buy_live(api: DataForSeo, budget: Budget, order: Order, held: Mapping[str, Serp], keyword: str) -> None:
    def request() -> Receipt:
        task = api.tasks(f"{_PATH}/live/advanced", [_request(order, keyword)])[0]
        return _receipt(api, task, keyword, order.pages, date.today(), held.get(keyword))

    budget.buy(RESULTS, [keyword], price(order), request)


def buy_queued(api: DataForSeo, budget: Budget, order: Order, keywords: Sequence[str]) -> None:
    def request() -> Receipt:
        posted = [_request(order, keyword) | {"tag": str(number)} for number, keyword in enumerate(keywords)]
        tasks = api.tasks(f"{_PATH}/task_post", posted)
        by_tag = {str((task.data or {}).get("tag")): task for task in tasks}
        answered = {keyword: by_tag[str(number)] for number, keyword in enumerate(keywords) if str(number) in by_tag}
        created = {keyword: task for keyword, task in answered.items() if task.status_code == CREATED and task.id}
        return Receipt(
            sum(task.cost for task in tasks),
            {keyword: Queued(task.id, order.pages, date.today()) for keyword, task in created.items()},
            {
                keyword: Gap(api.said(task), task.cost > 0)
                for keyword, task in answered.items()
                if keyword not in created
            },
        )

    budget.buy(TASKS, keywords, price(order) * len(keywords), request)


def collect(api: DataForSeo, journal: Journal, progress: Progress) -> None:
    """Fetch every queued task, this run's or an earlier one's. That is free, so a failure to fetch is only a delay."""

    def fetch(entry: tuple[str, Queued]) -> None:
        keyword, queued = entry
        task = api.tasks(f"{_PATH}/task_get/advanced/{quote(queued.id, safe='')}")[0]
        if task.status_code in _STILL_QUEUED:
            return
        try:
            receipt = _receipt(api, task, keyword, queued.pages, queued.day, held.get(keyword))
        except Failure as failure:
            receipt = Receipt(0, gaps={keyword: Gap(str(failure), final=True)})
        journal.record(RESULTS, receipt.found, receipt.gaps)
        journal.forget(TASKS, [keyword])

    waiting = journal.values(TASKS, Queued)
    held = journal.values(RESULTS, Serp) if waiting else {}
    total, connection = len(waiting), api.connection
    for seconds in _ROUNDS:
        if not waiting:
            return
        step, done = f"Results pages in DataForSEO's queue: {len(waiting):,}", 1 - len(waiting) / total
        steady = stage(progress, done, done)
        for_each([seconds], lambda wait: connection.pause(wait, "In the queue"), connection, step, steady, 1)
        for_each(list(waiting.items()), fetch, connection, step, steady, AT_ONCE)
        waiting = journal.values(TASKS, Queued)
    if waiting:
        raise Stop("It is paid for, and still in DataForSEO's queue.")


def _request(order: Order, keyword: str) -> dict[str, Any]:
    return {
        "keyword": escaped(keyword),
        "location_code": order.market.location,
        "language_code": order.language,
        "device": order.device,
        "depth": order.pages * PAGE_LENGTH,
        # Pages often hold under ten results, and each further page is charged.
        "max_crawl_pages": order.pages,
    }


def _receipt(api: DataForSeo, task: Task, keyword: str, pages: int, day: date, held: Serp | None) -> Receipt:
    """A partial result is charged. Its pages are kept, unless the earlier look that is `held` went deeper."""
    page = _Page() if task.status_code == _NO_RESULTS else next(iter(api.result(task, list[_Page])), _Page())
    items = page.items or []
    organic = links_of(item for item in items if item.get("type") == "organic")
    gaps = {keyword: Gap("The reply holds no organic result." if task.status_code == OK else api.said(task), True)}
    if not organic:
        return Receipt(task.cost, gaps=gaps)
    if not any(link.url for link in organic):
        raise Failure(NO_ADDRESSES, task.cost)
    snippets = links_of(item for item in items if item.get("type") == SNIPPET and is_snippet_of_page(item))
    links, features = followed_by(snippets, organic), tuple(page.item_types or ())
    if task.status_code != PARTIAL:
        return Receipt(task.cost, {keyword: Serp(day, pages, links, features)})
    if held and len(held.links) > len(links):
        return Receipt(task.cost, gaps=gaps)
    arrived = min(math.ceil(len(organic) / PAGE_LENGTH), pages - 1)
    return Receipt(task.cost, {keyword: Serp(day, arrived, links, features)}, gaps)
