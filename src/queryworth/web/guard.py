"""Lets in only the person who started the server, through its own page.

The token is the first part of every path. A cookie would not do: browsers send those of 127.0.0.1 to every port.
"""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from queryworth.web.rendering import environment

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NO_ENTRY_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    port: int
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self.app if self._admits(scope) else _no_entry()
        await answer(scope, receive, send_with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, given = headers.get("host"), scope["path"].removeprefix("/").partition("/")[0]
        return (
            host in (f"127.0.0.1:{self.port}", f"localhost:{self.port}")
            and headers.get("origin") in (None, f"http://{host}")
            and secrets.compare_digest(given.encode(), self.token.encode())
        )


def _no_entry() -> HTMLResponse:
    page = environment().get_template("no_entry.html").render()
    return HTMLResponse(page, 403, {"Content-Security-Policy": _NO_ENTRY_POLICY})
