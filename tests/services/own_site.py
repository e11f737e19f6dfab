"""A small site on this machine, which records what it is asked."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def page(title, *hrefs, head=""):
    links = " ".join(f'<a href="{href}">to {href}</a>' for href in hrefs)
    return f"<html lang=en><title>{title}</title>{head}<main><h1>{title}</h1><p>All about {title}.</p>{links}</main>"


def sitemap(*urls, index=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{inner}><loc> {url} </loc></{inner}>" for url in urls)
    return f'\n<?xml version="1.0"?><{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{outer}>'


class OwnSite(ThreadingHTTPServer):
    """`routes` has for a path its body, or (status, headers, body), a function, or a list of those in turn."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes = {"/": page("Home", "/oak"), "/oak": page("Oak", "/", "ash"), "/ash": page("Ash")}
        self.asked, self.times, self.agents = [], [], set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    @property
    def pages_asked(self):
        return [path for path in self.asked if "." not in path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.times.append(time.monotonic())
        self.server.agents.add(self.headers["User-Agent"])
        reply = self.server.routes.get(self.path, (404, {}, ""))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        with suppress(OSError):
            if callable(reply) and (reply := reply(self)) is None:
                return
            status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
