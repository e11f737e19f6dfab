"""Results pages from SerpApi. Each page of ten is one search, and is kept as it comes."""

from datetime import date
from functools import partial
from typing import Any

import msgspec

from queryworth.sources.services.connection import Busy, Connection, Failure, Stop, secret
from queryworth.sources.services.journal import Gap
from queryworth.sources.services.order import NO_ADDRESSES, PAGE_LENGTH, RESULTS, Order, Serp, followed_by, links_of
from queryworth.sources.services.spending import Budget, Receipt
from queryworth.sources.vendors.listings import answer_boxes
from queryworth.sources.vocabulary import feature_sections

AT_ONCE = 4
_HOURLY_WAITS = (5, 60)


class _Page(msgspec.Struct):
    search_metadata: dict[str, Any] = {}
    organic_results: list[dict[str, Any]] = []
    serpapi_pagination: dict[str, Any] = {}
    error: str = ""


class SerpApi:
    def __init__(self) -> None:
        self._key = secret("SERPAPI_API_KEY", "serpapi.com/manage-api-key")
        self.connection = Connection("SerpApi", [self._key])

    def buy(self, budget: Budget, order: Order, keyword: str, serp: Serp | None) -> None:
        """The pages after those of `serp`."""
        so_far: Any = serp or Serp(date.today())
        while so_far and not so_far.reaches(order.pages) and not self.connection.halted.is_set():
            request = partial(self.connection.patiently, partial(self._next_page, order, keyword, so_far))
            so_far = budget.buy(RESULTS, [keyword], 1, request).found.get(keyword)

    def _next_page(self, order: Order, keyword: str, serp: Serp) -> Receipt:
        query = {"engine": "google", "q": keyword, "gl": order.market.code, "hl": str(order.language).lower()}
        query |= {"device": order.device, "start": str(serp.pages * PAGE_LENGTH), "api_key": self._key}
        response = self.connection.send("/search.json", query=query)
        try:
            page = self.connection.decode(response, _Page)
        except Failure:
            if response.status_code in (200, 502, 504):
                raise
            page = _Page()
        said = self.connection.quoting(response.status_code, page.error)
        _require_success(response.status_code, page, said)

        links = links_of(page.organic_results)
        if not links:
            # A next page can be offered though there is none. But Google also gives empty pages amid its results.
            reason = f"Page {serp.pages + 1} holds no organic result{', so there may be no more' * bool(serp.pages)}."
            return Receipt(1, gaps={keyword: Gap(reason, final=True)})
        if not any(link.url for link in links):
            raise Failure(NO_ADDRESSES, paid=1)
        above, features = serp.links, serp.features
        if not serp.pages:
            sections = self.connection.decode(response, dict[str, Any])
            above, features = tuple(links_of(answer_boxes(sections))), tuple(feature_sections(sections))
        # Places are counted here, since `position` may start again on each page.
        ended = not page.serpapi_pagination.get("next")
        return Receipt(1, {keyword: Serp(serp.day, serp.pages + 1, followed_by(above, links), features, ended)})


def _require_success(status: int, page: _Page, said: str) -> None:
    """Only a search that succeeded, or is still being processed, is counted."""
    state = page.search_metadata.get("status")
    if status == 200 and state == "Success":
        return
    if status == 401:
        raise Stop("SerpApi refused the key in SERPAPI_API_KEY. Check it at serpapi.com/manage-api-key.")
    if "run out" in page.error or "exhausted" in page.error:
        raise Stop(said)
    if status == 429:
        raise Busy(Stop(f"{said} Go on in an hour."), _HOURLY_WAITS)
    if status >= 500 or state == "Error":
        raise Busy(Failure(said))
    if status in (200, 400):
        raise Failure(said, paid=None if status == 200 else 0)
    raise Stop(said)
