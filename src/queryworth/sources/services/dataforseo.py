"""DataForSEO's envelope. Errors come inside an HTTP 200, for the whole request or for any one task."""

import base64
from typing import Annotated, Any, TypeVar

import msgspec

from queryworth.sources.services.connection import Busy, Connection, Failure, Stop, secret

T = TypeVar("T")

OK, CREATED, PARTIAL = 20000, 20100, 40106
_RATE_LIMITS = (40202, 40209, 50301)
_RATE_WAITS = (5, 20, 60, 60)
# The login, the balance, a cost limit or a subscription.
_ACCOUNT = (40100, 40104, 40200, 40201, 40203, 40204, 40207, 40208, 40210)
_KEYS_PAGE = "app.dataforseo.com/api-access"
_Dollars = Annotated[float, msgspec.Meta(ge=0)]


class _Status(msgspec.Struct):
    status_code: int
    status_message: str = ""


class Task(_Status):
    id: str = ""
    cost: _Dollars = 0
    data: dict[str, Any] | None = None
    result: Any = None


class _Envelope(_Status):
    cost: _Dollars | None = None
    tasks: list[Task] | None = None


def escaped(keyword: str) -> str:
    """DataForSEO decodes escapes in a keyword, and reads + as a space."""
    return keyword.replace("%", "%25").replace("+", "%2B")


class DataForSeo:
    def __init__(self) -> None:
        login, password = secret("DATAFORSEO_LOGIN", _KEYS_PAGE), secret("DATAFORSEO_PASSWORD", _KEYS_PAGE)
        self._encoded = base64.b64encode(f"{login}:{password}".encode(errors="replace")).decode()
        self.connection = Connection("DataForSEO", [self._encoded, password, login])

    def tasks(self, path: str, requests: list[dict[str, Any]] | None = None) -> list[Task]:
        """At least one task, each with a status of its own. A request that was charged is never repeated."""
        return self.connection.patiently(lambda: self._attempt(path, requests))

    def said(self, status: _Status) -> str:
        return self.connection.quoting(status.status_code, status.status_message)

    def result(self, task: Task, shape: type[T]) -> T:
        if task.status_code not in (OK, PARTIAL):
            raise Failure(self.said(task), task.cost)
        try:
            return msgspec.convert(task.result or [], shape, strict=False)
        except msgspec.ValidationError:
            raise Failure("DataForSEO sent a result that cannot be understood.", task.cost) from None

    def _attempt(self, path: str, requests: list[dict[str, Any]] | None) -> list[Task]:
        response = self.connection.send(f"/v3/{path}", body=requests, authorization=f"Basic {self._encoded}")
        status = response.status_code
        if status == 401:
            raise Stop(f"DataForSEO refused DATAFORSEO_LOGIN and DATAFORSEO_PASSWORD. Check them at {_KEYS_PAGE}.")
        if status == 402:
            raise Stop("DataForSEO could not bill the account. Check its balance.")
        if status in (429, 500, 503):
            raise Busy(Failure(f"DataForSEO is not working (HTTP {status})."))
        if 300 <= status < 500:
            raise Stop(f"DataForSEO refused the request (HTTP {status}).")
        envelope = self.connection.decode(response, _Envelope)
        tasks = envelope.tasks or []
        paid = max(envelope.cost or 0, sum(task.cost for task in tasks))
        if not paid and not any(task.status_code in (OK, CREATED, PARTIAL) for task in tasks):
            self._require_working(tasks[0] if tasks and envelope.status_code == OK else envelope)
        if not tasks:
            reason = self.said(envelope) if envelope.status_code != OK else "DataForSEO's reply holds no task."
            raise Failure(reason, envelope.cost)
        return tasks

    def _require_working(self, status: _Status) -> None:
        if status.status_code in _ACCOUNT:
            raise Stop(self.said(status))
        if status.status_code in _RATE_LIMITS:
            raise Busy(Stop(self.said(status)), _RATE_WAITS)
        if status.status_code >= 50000:
            raise Busy(Failure(self.said(status)))
