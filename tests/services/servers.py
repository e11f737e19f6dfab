"""Loopback servers that answer as the services' documentation says, with made-up data."""

import base64
import json
import math
import threading
from collections import Counter
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from google.auth import jwt

SITE, PROPERTY = "woolly.example", "sc-domain:woolly.example"
LOGIN, PASSWORD, API_KEY = "buyer@woolly.example", "made-up-password", "made-up+serpapi/key"
REFRESH_TOKEN, CLIENT_SECRET = "made-up-refresh-token", "made-up-client-secret"
SCOPE = "https://www.googleapis.com/auth/webmasters.readonly"
LAST_DAY = date.today() - timedelta(3)
HANG_UP = object()


class Server(ThreadingHTTPServer):
    """`fault(request)` may return a reply in place of the usual one: (status, body), or HANG_UP."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.requests, self.lock = f"http://127.0.0.1:{self.server_port}", [], threading.RLock()
        self.fault = lambda request: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def fail(self, reply, when=lambda request: True, times=math.inf):
        left = Counter(times=times)

        def fault(request):
            if left["times"] > 0 and when(request):
                left["times"] -= 1
                return reply(request) if callable(reply) else reply
            return None

        self.fault = fault

    def mend(self):
        self.fault = lambda request: None
        self.requests.clear()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts, raw = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.route, self.query = parts.path, dict(parse_qsl(parts.query))
        self.body = json.loads(raw) if raw.startswith(("{", "[")) else dict(parse_qsl(raw))
        with self.server.lock:
            self.server.requests.append(self)
            reply = self.server.fault(self) or self.server.answer(self)
        if reply is not HANG_UP:
            status, body = reply
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


def google_error(status, message, reason):
    return status, {"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}


class Google(Server):
    """`searches` has (date, query, page, country, clicks, impressions, position). A query of None is hidden."""

    def __init__(self, public_key):
        super().__init__()
        self.public_key, self.tokens, self.issued = public_key, set(), 0
        self.properties = {PROPERTY: "siteFullUser"}
        self.searches = [
            (LAST_DAY - timedelta(ago), query, f"https://{SITE}{page}", country, clicks, impressions, position)
            for ago in range(20)
            for query, page, country, clicks, impressions, position in [
                ("wool socks", "/socks", "usa", 6, 100, 4.0),
                ("wool socks", "/blog/socks", "usa", 1, 40, 9.0),
                ("wool socks", "/socks", "gbr", 2, 30, 4.0),
                ("=1+1", "/sums", "usa", 0, 5, 30.0),
                ('毛糸, "靴下"', "/ja", "jpn", 1, 9, 2.0),
                (None, "/socks", "usa", 3, 50, 12.0),
            ]
        ]

    def answer(self, request):
        if request.route == "/token":
            return self.token(request.body)
        if request.headers.get("Authorization", "").removeprefix("Bearer ") not in self.tokens:
            return google_error(401, "Request had invalid authentication credentials.", "authError")
        if request.route == "/webmasters/v3/sites":
            entries = [{"siteUrl": site, "permissionLevel": level} for site, level in self.properties.items()]
            return 200, {"siteEntry": entries} if entries else {}
        site = request.route.removeprefix("/webmasters/v3/sites/").removesuffix("/searchAnalytics/query")
        if "/" in site or unquote(site) not in self.properties:
            return google_error(403, "User does not have sufficient permission for site.", "forbidden")
        return self.query(request.body)

    def token(self, form):
        if "assertion" in form:
            allowed = jwt.decode(form["assertion"], certs=self.public_key)["scope"] == SCOPE
        elif "code" in form:
            allowed = form["code"] == "made-up-code" and "code_verifier" in form
        else:
            allowed = (form["refresh_token"], form["client_secret"], form["scope"]) == (
                REFRESH_TOKEN,
                CLIENT_SECRET,
                SCOPE,
            )
        if not allowed:
            return 400, {"error": "invalid_grant", "error_description": "Token has been expired or revoked."}
        self.issued += 1
        self.tokens.add(token := f"made-up-access-token-{self.issued}")
        return 200, {"access_token": token, "expires_in": 3599, "token_type": "Bearer", "scope": SCOPE}

    def query(self, body):
        by, first, last = body["dimensions"], date.fromisoformat(body["startDate"]), date.fromisoformat(body["endDate"])
        if body["rowLimit"] > 25_000 or ("page" in by and body["aggregationType"] == "byProperty"):
            return google_error(400, "Invalid argument.", "badRequest")
        countries = [each["expression"] for group in body.get("dimensionFilterGroups", []) for each in group["filters"]]
        seen = {}
        for day, query, page, country, *figures in self.searches:
            if first <= day <= last and (query or "query" not in by) and country in (countries or [country]):
                keys = tuple({"date": str(day), "query": query, "page": page}[name] for name in by)
                seen.setdefault(keys, {}).setdefault((day, query, country), []).append(figures)
        rows = []
        for keys, searches in seen.items():
            # By property, a search that shows two pages is one impression, at the better position.
            clicks = sum(page[0] for pages in searches.values() for page in pages)
            best = [min(pages, key=lambda page: page[2]) for pages in searches.values()]
            shown = sum(page[1] for page in best)
            position = sum(page[1] * page[2] for page in best) / shown
            rows.append(
                {"keys": keys, "clicks": clicks, "impressions": shown, "ctr": clicks / shown, "position": position}
            )
        rows = sorted(rows, key=lambda row: -row["clicks"])[body["startRow"] :][: body["rowLimit"]]
        return 200, {"responseAggregationType": "byProperty"} | ({"rows": rows} if rows else {})


def links(keyword, count):
    """The site is fourth, unless the keyword says "absent"."""
    slug = "-".join(keyword.split())
    hosts = [
        SITE if place == 4 and "absent" not in keyword else f"www.rival{place}.example" for place in range(1, count + 1)
    ]
    return [(f"https://{host}/{slug}", f"{keyword} {place}") for place, host in enumerate(hosts, 1)]


def task(code, message="Ok.", cost=0, **more):
    return {"id": "0", "status_code": code, "status_message": message, "cost": cost, "result": None} | more


def envelope(*tasks, code=20000, message="Ok."):
    cost = sum(each["cost"] for each in tasks)
    return 200, {"status_code": code, "status_message": message, "cost": cost, "tasks_error": 0, "tasks": tasks or None}


class DataForSeo(Server):
    """`billed` is the account's true spending. A queued task is ready after `polls` requests for it."""

    def __init__(self):
        super().__init__()
        self.billed, self.markup, self.polls, self.queue, self.bought = 0, 1, 1, {}, Counter()
        self.links, self.volume = links, lambda keyword: None if "rare" in keyword else 100 * len(keyword)

    def answer(self, request):
        if request.headers["Authorization"] != "Basic " + base64.b64encode(f"{LOGIN}:{PASSWORD}".encode()).decode():
            return 401, envelope(code=40100, message="You are not authorized to access this resource.")[1]
        route = request.route.removeprefix("/v3/")
        if route.startswith("serp/google/organic/task_get/advanced/"):
            return envelope(self.collected(route.rpartition("/")[2]))
        if len(request.body) > (100 if route.endswith("task_post") else 1):
            return envelope(task(40000, "You can set only one task at a time."))
        how = {
            "serp/google/organic/live/advanced": self.live,
            "serp/google/organic/task_post": self.posted,
            "keywords_data/google_ads/search_volume/live": self.volumes,
            "backlinks/bulk_ranks/live": self.ranks,
        }[route]
        return envelope(*(how(data) | {"data": data} for data in request.body))

    def charge(self, dollars):
        self.billed += dollars * self.markup
        return dollars * self.markup

    def charge_pages(self, data, first_page):
        self.bought[unquote_plus(data["keyword"])] += 1
        # Pages are a little short, so a depth can take one page more than its tens.
        pages = min(math.ceil(data["depth"] / 9), data.get("max_crawl_pages", 100))
        return self.charge(first_page * (1 + 0.75 * (pages - 1)))

    def page(self, data):
        items = [{"type": "paid", "rank_group": 1, "url": "https://ads.example/"}, {"type": "people_also_ask"}]
        items += [
            {
                "type": "organic",
                "rank_group": place,
                "rank_absolute": place + 2,
                "position": "left",
                "url": f"{url}?srsltid=1",
                "title": title,
            }
            for place, (url, title) in enumerate(self.links(unquote_plus(data["keyword"]), data["depth"]), 1)
        ]
        return [{"keyword": data["keyword"], "item_types": ["paid", "people_also_ask", "organic"], "items": items}]

    def live(self, data):
        return task(20000, cost=self.charge_pages(data, 0.002), result=self.page(data))

    def posted(self, data):
        self.queue[name := f"task-{len(self.queue)}"] = [data, 0]
        return task(20100, "Task Created.", self.charge_pages(data, 0.0006), id=name)

    def collected(self, name):
        if name not in self.queue:
            return task(40401, "Task Not Found.")
        self.queue[name][1] += 1
        data, polls = self.queue[name]
        return task(20000, result=self.page(data)) if polls > self.polls else task(40602, "Task In Queue.")

    def volumes(self, data):
        assert len(data["keywords"]) <= 1000
        if bad := next(
            (
                keyword
                for keyword in map(unquote_plus, data["keywords"])
                if set(keyword) & set("?!,#") or len(keyword) > 80
            ),
            None,
        ):
            return task(40501, f"Invalid Field: 'keywords'. Keyword text has invalid characters or symbols: '{bad}'.")
        rows = []
        for keyword in map(unquote_plus, data["keywords"]):
            volume = self.volume(keyword)
            months = volume and [
                {"year": 2025, "month": month, "search_volume": volume + month} for month in range(1, 13)
            ]
            rows.append(
                {"keyword": keyword, "search_volume": volume, "cpc": volume and 1.25, "monthly_searches": months}
            )
        return task(20000, cost=self.charge(0.09), result=rows)

    def ranks(self, data):
        assert len(data["targets"]) <= 1000 and data["rank_scale"] == "one_thousand"
        items = [
            {"target": target, "rank": None if "rival2." in target else 120 if "/" in target else 450}
            for target in data["targets"]
        ]
        return task(20000, cost=self.charge(0.024 + 0.000036 * len(items)), result=[{"items": items}])


class SerpApi(Server):
    """Nine results to a page, numbered from 1 on each. A keyword that says "short" has one page."""

    def __init__(self):
        super().__init__()
        self.bought = Counter()

    def answer(self, request):
        query = request.query
        if query.get("api_key") != API_KEY:
            return 401, {"error": "Invalid API key."}
        keyword, page = query["q"], int(query["start"]) // 10
        self.bought[keyword, page] += 1
        found = links(keyword, 9 * page + 9)[-9:]
        return 200, {
            "search_metadata": {"status": "Success"},
            "search_parameters": query,
            "related_questions": [{"question": "Why?"}],
            "organic_results": [
                {"position": n, "link": url, "title": title} for n, (url, title) in enumerate(found, 1)
            ],
        } | ({} if "short" in keyword else {"serpapi_pagination": {"next": f"{self.url}/search.json?start=next"}})
