import doctest
import gzip
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import timedelta
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

import pytest
from services.own_site import OwnSite, page, sitemap

import queryworth as qw
from queryworth.cli.app import run
from queryworth.sources.services import crawl, visitor
from queryworth.sources.services.journal import open_journal


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(visitor, "LEAST_GAP", 0)
    monkeypatch.setattr(visitor, "BUSY_WAITS", (0.01, 0.02))
    with OwnSite() as server:
        yield server


def titles():
    return sorted(qw.read("out").pages["title"])


def reasons(pull, site):
    return {about.removeprefix(site.url): reason for _, about, reason in pull.unknown.rows()}


def test_the_example_runs(site):
    text = qw.pull_site.__doc__.replace("https://example.com", site.url)
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {"qw": qw}, "pull_site", None, 0))
    assert outcome.attempted and not outcome.failed


def test_what_is_fetched_is_read_back(site):
    latin = (200, {"Content-Type": "text/html; charset=ISO-8859-1"}, page("=Café, 1,200").encode("latin-1"))
    site.routes |= {
        "/": page("Home", "/old?utm_source=a", "/café", "/print", "/basket", "/private", "/list", "/a.png", "/app"),
        "/old": (301, {"Location": "/oak"}, ""),
        "/caf%C3%A9": latin,
        "/print": page("Print", head='<link rel=canonical href="/oak">'),
        "/basket": page("Basket", "/hidden", head="<meta name=robots content=none>"),
        "/private": (200, {"X-Robots-Tag": "googlebot: noindex"}, page("Private")),
        "/list": (200, {"Content-Type": "application/pdf"}, "%PDF"),
        "/app": "<title>App</title><div id=root></div><script src=a.js></script>",
    }
    steps = []
    pull = qw.pull_site(site.url, "out", progress=lambda step, done: steps.append(done))
    data = qw.read("out")
    assert pull.complete and steps == sorted(steps) and 0.5 < steps[-1] <= 1
    assert {url.removeprefix(site.url): title for url, title in data.pages.select("url", "title").rows()} == {
        "/": "Home",
        "/app": "App",
        "/ash": "Ash",
        "/caf%C3%A9": "=Café, 1,200",
        "/oak": "Oak",
    }
    assert data.pages["text"].to_list()[1:4] == [None, "Ash\nAll about Ash.", "=Café, 1,200\nAll about =Café, 1,200."]
    assert data.links.filter(target=f"{site.url}/oak")["anchor"].to_list() == ["to /old?utm_source=a", "to /print"]
    assert reasons(pull, site) == {"/app": "Only JavaScript would show it."}
    assert "JavaScript" in data.sources[-1].notes[0]
    assert len(site.asked) == len(set(site.asked)) and not {"/hidden", "/a.png"} & set(site.asked)
    assert {agent.partition(" ")[0] for agent in site.agents} == {f"queryworth/{qw.__version__}"}


def test_pages_with_most_impressions_come_first_then_sitemaps_then_links(site):
    site.routes |= {f"/{name}": page(name) for name in ("a", "b", "c", "listed", "plain", "fed", "?page=2")}
    site.routes |= {
        "/": page("Home", "?page=2", "/ash"),
        "/robots.txt": f"Sitemap: {site.url}/index.xml",
        "/index.xml": sitemap(*(f"{site.url}/{name}" for name in ("1.xml.gz", "2.txt", "3.rss", "index.xml")), index=1),
        "/1.xml.gz": gzip.compress(sitemap(f"{site.url}/listed").encode()),
        "/2.txt": f"{site.url}/plain\r\n",
        "/3.rss": f"<rss><channel><item><link>{site.url}/fed</link></item></channel></rss>",
    }
    data = qw.Data(
        pages={"url": [f"{site.url}/a"], "impressions": [50]},
        page_traffic={"url": ["/b", "/b"], "impressions": [40, 40]},
        traffic={"keyword": ["x", "y"], "url": [f"{site.url}/c", f"{site.url}/a"], "impressions": [60, 45]},
    )
    assert qw.pull_site(site.url, "out", data=data).unknown.is_empty()
    assert site.pages_asked == ["/b", "/c", "/a", "/", "/listed", "/plain", "/fed", "/ash", "/?page=2"]


def test_robots_txt_and_its_delay_are_obeyed_through_redirects(site):
    site.routes["/robots.txt"] = (
        "User-agent: *\nDisallow: /\n\nUser-agent: queryworth\nDisallow: /a*h$\nCrawl-delay: 0.1"
    )
    site.routes |= {"/": page("Home", "/ash", "/old"), "/old": (302, {"Location": "/ash"}, "")}
    pull = qw.pull_site(site.url, "out")
    assert "/ash" not in site.asked and min(b - a for a, b in pairwise(site.times)) >= 0.1
    assert pull.complete and reasons(pull, site) == dict.fromkeys(["/ash", "/old"], "robots.txt disallows it.")


@pytest.mark.parametrize("robots", [(500, {}, ""), (429, {}, ""), (503, {}, ""), "User-agent: *\nDisallow: /"])
def test_nothing_is_fetched_without_leave(site, robots):
    site.routes["/robots.txt"] = robots
    with pytest.raises(qw.InputError, match="Nothing was pulled"):
        qw.pull_site(site.url, "out")
    assert set(site.asked) == {"/robots.txt"}
    del site.routes["/robots.txt"]
    assert qw.pull_site(site.url, "out").complete


def test_no_other_host_is_asked(site):
    with OwnSite() as other:
        site.routes |= {
            "/": page("Home", f"{other.url}/", "/away", "/loop", "/odd"),
            "/away": (302, {"Location": f"{other.url}/oak"}, ""),
            "/loop": (302, {"Location": "/loop"}, ""),
            "/odd": (302, {"Location": "http://["}, ""),
            "/robots.txt": f"Sitemap: {other.url}/map.xml\nSitemap: {site.url}/map.xml",
            "/map.xml": sitemap(f"{other.url}/ash"),
        }
        data = qw.Data(pages={"url": [other.url], "impressions": [9]})
        unknown = reasons(qw.pull_site(site.url, "out", data=data), site)
        assert set(unknown) == {"/away", "/loop", "/odd", f"{other.url}/map.xml", f"{other.url}/ash"}
        site.routes["/robots.txt"] = (301, {"Location": f"{other.url}/robots.txt"}, "")
        with pytest.raises(qw.InputError, match=f"another site, {other.url}"):
            qw.pull_site(site.url, "out")
    assert not other.asked and titles() == ["Home"]


def test_a_site_is_its_host_with_or_without_www():
    ours = visitor.Visitor("https://bücher.example/", 0, 0, print).is_on_site
    assert ours("http://www.xn--bcher-kva.example/a")
    assert not any(ours(f"https://{host}/") for host in ("a.bücher.example", "bücher.example:81", "bücher.example.org"))


def test_a_preview_takes_the_live_sites_addresses(site):
    with OwnSite() as live:
        for path in site.routes:
            site.routes[path] += f'<link rel=canonical href="{live.url}{path}">'
        qw.pull_site(site.url, "out")
    assert set(qw.read("out").links["target"]) == {live.url + path for path in site.routes} and not live.asked


@pytest.mark.parametrize(("status", "as_date"), [(429, False), (503, True)])
def test_a_busy_site_is_waited_for(site, status, as_date):
    site.routes["/ash"] = [(status, {"Retry-After": formatdate(time.time() + 2, usegmt=True) if as_date else 1}, "")]
    site.routes["/ash"].append(page("Ash"))
    steps = []
    assert qw.pull_site(site.url, "out", progress=lambda step, done: steps.append(step)).complete
    assert site.times[-1] - site.times[-2] > 0.5 and any("busy" in step for step in steps)


@pytest.mark.parametrize("headers", [{"Retry-After": 86_400}, {"Retry-After": "soon"}])
def test_a_site_that_stays_busy_is_left(site, headers):
    site.routes |= {"/": page("Home", "/oak", "/ash"), "/oak": (429, headers, "")}
    pull = qw.pull_site(site.url, "out")
    assert not pull.complete and set(reasons(pull, site)) == {"/oak", "/ash"} and "/ash" not in site.asked


def test_a_failed_page_is_unknown_and_only_it_is_asked_for_again(site):
    cut = (200, {"Content-Length": 9999}, page("Elm"))
    site.routes |= {"/": page("Home", "/oak", "/elm", "/gone"), "/elm": [cut, page("Elm")]}
    site.routes["/ash"] = [(500, {}, ""), page("Ash")]
    pull = qw.pull_site(site.url, "out")
    assert not pull.complete and set(reasons(pull, site)) == {"/ash", "/elm", "/gone"} and titles() == ["Home", "Oak"]
    site.asked.clear()
    pull = qw.pull_site(site.url, "out")
    assert pull.complete and reasons(pull, site) == {"/gone": "The site answered HTTP 404."}
    assert site.asked == ["/robots.txt", "/elm", "/ash"]


def test_a_site_that_turns_every_request_away_is_left(site):
    paths = [f"/{number}" for number in range(30)]
    site.routes |= {"/": page("Home", *paths), **dict.fromkeys(paths, (403, {}, ""))}
    assert not qw.pull_site(site.url, "out").complete and len(site.pages_asked) == 11


def test_of_a_site_that_is_a_folder_only_that_is_fetched(site):
    site.routes |= {"/@fern": page("Fern", "/@fern/oak", "/@fernery", "/"), "/@fern/oak": page("Fern's oak")}
    assert qw.pull_site(f"{site.url}/@fern", "out").complete and site.pages_asked == ["/@fern", "/@fern/oak"]


def test_the_limit_on_pages_then_resuming_and_refreshing(site, monkeypatch):
    assert not qw.pull_site(site.url, "out", max_pages=2).complete and titles() == ["Home", "Oak"]
    assert qw.pull_site(site.url, "out", max_pages=2).complete and site.pages_asked == ["/", "/oak", "/ash"]
    site.routes["/oak"] = page("New oak")
    qw.pull_site(site.url, "out", refresh=True)
    assert titles() == ["Home", "New oak"]
    site.routes["/oak"] = page("Newer oak")
    monkeypatch.setattr(crawl, "KEPT_FOR", timedelta(0))
    qw.pull_site(site.url, "out")
    assert titles() == ["Home", "Newer oak"]


def test_the_limits_on_bytes_count_them_unpacked(site):
    packed = gzip.compress(b" " * 2**20) * 60
    site.routes |= {"/": page("Home", "/ash", "/oak"), "/ash": (200, {"Content-Encoding": "gzip"}, packed)}
    site.routes |= {"/robots.txt": f"Sitemap: {site.url}/map.gz", "/map.gz": packed}
    unknown = reasons(qw.pull_site(site.url, "out"), site)
    assert "limit of 5 MB" in unknown["/ash"] and "limit of 50 MB" in unknown["/map.gz"] and "Oak" in titles()
    del site.routes["/robots.txt"]
    unknown = reasons(qw.pull_site(site.url, "other", max_megabytes=1), site)
    assert unknown == dict.fromkeys(["/ash", "/oak"], "The limit on bytes was reached.")


def test_the_limit_on_time_holds_against_a_reply_that_never_ends(site):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\nX-Slow: ")
        for _ in range(100):
            handler.wfile.write(b"a")
            time.sleep(0.1)

    site.routes["/ash"], begun = drip, time.monotonic()
    pull = qw.pull_site(site.url, "out", max_minutes=1 / 60)
    assert reasons(pull, site) == {"/ash": "The limit on time was reached."} and time.monotonic() - begun < 5


@pytest.mark.parametrize("url", ["", "not a site", "ftp://127.0.0.1", "http://me:secret@127.0.0.1", "http://[", "a:b"])
def test_what_is_no_address_is_refused(url):
    with pytest.raises(qw.InputError, match="not a site's address"):
        qw.pull_site(url, "out")
    assert not Path("out").exists()


@pytest.mark.parametrize("limit", [{"max_pages": 0}, {"max_minutes": float("nan")}, {"max_megabytes": "1"}])
def test_a_limit_must_be_a_number_above_nothing(site, limit):
    with pytest.raises(qw.InputError, match="limit"):
        qw.pull_site(site.url, "out", **limit)


def test_a_folder_holds_one_site_and_one_version(site):
    qw.pull_site(site.url, "out")
    with OwnSite() as other, pytest.raises(qw.InputError, match="holds a pull whose site is"):
        qw.pull_site(other.url, "out")
    with closing(sqlite3.connect("out/site/.replies.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(qw.InputError, match="later queryworth"):
        qw.pull_site(site.url, "out")


def test_a_stored_pull_still_opens():
    with ZipFile(Path(__file__).parents[1] / "stored" / "site-pull-1.zip") as archive:
        archive.extractall("out")
    assert titles() == ["Ash", "Home", "Oak"] and qw.read("out").links.height == 3
    with open_journal(Path("out/site")) as journal:
        assert journal.values(crawl.VISITS, crawl.Visit)["/oak"].page.links == (("/", "to /"), ("ash", "to ash"))


def test_the_command(site, capsys):
    Path("Pages.csv").write_text(f"Top pages,Clicks,Impressions,CTR,Position\n{site.url}/ash,5,100,5%,3\n")
    with pytest.raises(SystemExit, match="1"):
        run(["pull", "site", site.url, "Pages.csv", "--max-pages", "1", "--out", "out"])
    assert titles() == ["Ash"] and "limit on pages" in capsys.readouterr().out
    assert run(["pull", "site", site.url, "--out", "out"]) == 0 and len(titles()) == 3


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_command_resumes(site, stop, status):
    reached, released = threading.Event(), threading.Event()
    site.routes["/ash"] = [lambda _: reached.set() or (released.wait(30) and None), page("Ash")]
    command = [sys.executable, "-m", "queryworth", "pull", "site", site.url, "--out", "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert reached.wait(60)
        process.send_signal(stop)
        assert process.wait(10) == status and b"Traceback" not in process.stderr.read()
    released.set()
    assert qw.pull_site(site.url, "out").complete and site.pages_asked == ["/", "/oak", "/ash", "/ash"]
