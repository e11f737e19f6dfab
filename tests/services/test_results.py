import logging
import ssl
import subprocess
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from services.servers import API_KEY, HANG_UP, LOGIN, PASSWORD, SITE, envelope, task

import queryworth as qw
from queryworth.data.listings import site_rankings
from queryworth.sources.services.connection import require_private
from queryworth.sources.services.journal import open_journal

MANY = [f"yarn {number}" for number in range(24)]
RANK_120, RANK_450 = pytest.approx(18.738, abs=0.001), pytest.approx(64.945, abs=0.001)


def order(keywords, **options):
    return qw.order_results(keywords, **{"market": "us", "depth": 20} | options)


def pull(keywords, max_cost=5, max_searches=500, **options):
    return qw.pull_results(order(keywords, **options), "data", max_cost=max_cost, max_searches=max_searches)


def price(keywords, **options):
    return qw.price_results(order(keywords, **options), "data").cost


def places():
    """The site's (position, depth) by keyword. A keyword that is unknown has no entry."""
    rows = site_rankings(qw.read("data"), SITE).select("keyword", "position", "depth").rows()
    return {keyword: (position, depth) for keyword, position, depth in rows}


def about(keyword):
    return lambda request: keyword in str(request.body) or keyword == request.query.get("q")


def test_results_volumes_and_authority_read_back(dataforseo):
    keywords = ["Wool  Socks", "wool socks", "c++ 100% absent", "rare yarn"]
    quoted = price(keywords, volumes=True, authority=True, site=SITE)
    assert not Path("data").exists() and not dataforseo.requests
    result, data = pull(keywords, volumes=True, authority=True, site=SITE, max_cost=quoted.dollars), qw.read("data")
    assert (
        result.complete
        and result.spent.dollars == pytest.approx(dataforseo.billed)
        and dataforseo.billed <= quoted.dollars
    )
    assert places() == {"wool socks": (4, 20), "c++ 100% absent": (None, 20), "rare yarn": (4, 20)}
    assert dataforseo.bought == {"wool socks": 1, "c++ 100% absent": 1, "rare yarn": 1}
    assert data.results.filter(keyword="wool socks").head(2).select(
        "url", "page_authority", "domain_authority"
    ).rows() == [
        ("https://www.rival1.example/wool-socks", RANK_120, RANK_450),
        ("https://www.rival2.example/wool-socks", None, None),
    ]
    assert data.keywords.select("volume", "cpc").rows() == [(1000, 1.25), (None, None), (None, None)]
    assert data.keywords["features"][0] == "ads top, people also ask" and data.seasons.height == 12
    assert data.domains.filter(domain=SITE)["domain_authority"].item() == RANK_450
    for fact, value in {"market": "us", "currency": "USD", "authority_vendor": "DataForSEO"}.items():
        assert {getattr(source, fact) for source in data.sources} - {None} == {value}
    assert set(result.unknown.filter(missing="volume")["about"]) == {"c++ 100% absent", "rare yarn"}


def test_text_that_looks_like_a_formula_is_safe_in_the_file_and_exact_when_read_back(dataforseo):
    titles = ["=1+1", "+44 codes", "-40% off", "@woolly", "'@' explained", "''=x", "'Tis the season", "a - b"]
    keywords = ["=1+1", '="007"', "'-x", "'tis"]
    dataforseo.links = lambda keyword, depth: [
        (f"https://a.example/{place}", title) for place, title in enumerate([*titles, "\t=2"])
    ]
    pull(keywords)
    written = pl.read_csv("data/results/results.csv")
    assert not pl.concat([written["keyword"], written["title"]]).str.contains(r"^\s*[=+@-]").any()
    read = qw.read("data").results.select("keyword", "title").rows()
    assert sorted(read) == sorted((keyword, title) for keyword in keywords for title in [*titles, "=2"])


def test_a_results_page_that_one_site_fills_does_not_name_the_site_to_plan_for(dataforseo):
    dataforseo.links = lambda keyword, depth: [(f"https://rival.example/{page}", "Rival") for page in "abc"]
    pull(["rival"])
    assert (qw.read("data").rankings.height, places()) == (0, {"rival": (None, 3)})


def test_the_quote_is_the_list_price():
    keywords = [f"yarn {number}" for number in range(1000)]
    assert (price(keywords, depth=30).dollars, price(keywords, depth=30, queued=True).dollars) == (5, 1.5)
    assert price(keywords, depth=25, service="serpapi").searches == 3000


@pytest.mark.parametrize("options", [{}, {"queued": True}, {"service": "serpapi"}])
def test_a_cap_stops_the_pull_and_nothing_is_bought_twice(dataforseo, serpapi, options):
    whole = price(MANY, **options)
    first = pull(MANY, max_cost=whole.dollars * 0.3, max_searches=15, **options)
    assert not first.complete and set(places()) == set(MANY[:7])
    assert dataforseo.billed <= whole.dollars * 0.3 and serpapi.bought.total() <= 15
    assert first.unknown["reason"].to_list() == ["The spending cap was reached."] * 17
    assert pull(MANY, **options).complete and len(places()) == 24
    assert set((dataforseo.bought + serpapi.bought).values()) == {1}
    assert (dataforseo.billed, serpapi.bought.total()) == (pytest.approx(whole.dollars), whole.searches)
    again = pull(MANY, max_cost=0, max_searches=0, **options)
    assert again.complete and not again.spent and not price(MANY, **options)


def test_the_cap_holds_when_prices_have_risen(dataforseo):
    dataforseo.markup = 3
    result = pull(MANY, max_cost=0.05)
    assert 0.04 < dataforseo.billed <= 0.05 and "price" in [check.name for check in result.checks]


def test_the_cap_holds_in_the_queue_too(dataforseo):
    dataforseo.markup = 3
    assert not pull(MANY, max_cost=0.03, queued=True).complete and 0 < dataforseo.billed <= 0.03 and places()


def test_nothing_is_spent_without_a_cap_or_a_key(dataforseo, serpapi, monkeypatch):
    with pytest.raises(qw.InputError, match=r"up to \$0.0840.*`max_cost`"):
        qw.pull_results(order(MANY), "data")
    monkeypatch.delenv("DATAFORSEO_PASSWORD")
    with pytest.raises(qw.InputError, match="DATAFORSEO_PASSWORD"):
        pull(MANY, service="serpapi", volumes=True)
    assert not dataforseo.requests and not serpapi.requests


def organic(url):
    return [{"items": [{"type": "organic", "rank_group": 1, "url": url}]}]


@pytest.mark.parametrize(
    "reply",
    [
        envelope(task(40101, "Internal SE Server Error.", 0.0035)),
        envelope(task(40102, "No Search Results.", 0.002)),
        envelope(task(40106, "Task completed with partial results.", 0.002, result=[{"items": []}])),
        envelope(task(20000, cost=0.002)),
        envelope(task(20000, cost=0.002, result=[{"items": None}])),
        envelope(task(20000, cost=0.002, result=[{"items": 7}])),
        envelope(task(20000, cost=0.002, result=organic(None))),
        (200, b'{"status_code": 200'),
        (504, b"<html>"),
        HANG_UP,
    ],
)
def test_a_charged_failure_is_unknown_and_bought_again_only_on_request(dataforseo, reply):
    dataforseo.fail(reply, about("odd"))
    result = pull(["socks", "odd"])
    assert len(dataforseo.requests) == 2 and result.spent.dollars > 0.0035
    assert result.unknown["about"].to_list() == ["odd"] and places() == {"socks": (4, 20)}
    assert "odd" in qw.read("data").keywords["keyword"]
    dataforseo.mend()
    assert pull(["socks", "odd"]).unknown.height == 1 and not dataforseo.requests
    assert pull(["socks", "odd"], retry=True).unknown.is_empty() and len(dataforseo.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [envelope(code=40202, message="Rate limit."), envelope(task(40209, "Too many.")), envelope(code=50000), (500, b"")],
)
def test_a_free_failure_is_tried_again(dataforseo, waits, reply):
    dataforseo.fail(reply, about("odd"), times=2)
    assert pull(["odd"]).complete and len(waits) == 2
    dataforseo.fail(reply, about("odder"))
    assert not pull(["odder"]).complete and "odder" not in places()
    dataforseo.mend()
    assert pull(["odder"]).complete and places().keys() == {"odd", "odder"}


@pytest.mark.parametrize("reply", [envelope(task(40200, "Payment Required.")), (402, b"")])
def test_an_empty_account_stops_the_pull(dataforseo, reply):
    dataforseo.fail(reply, lambda request: len(dataforseo.requests) > 3)
    result = pull(MANY)
    assert not result.complete and len(places()) == 3 and len(dataforseo.requests) < 16
    dataforseo.mend()
    assert pull(MANY).complete and dataforseo.bought.total() == 24


def test_an_outage_that_is_charged_for_does_not_eat_the_budget(dataforseo):
    dataforseo.fail(envelope(task(40101, "Internal SE Server Error.", 0.0035)))
    assert not pull(MANY).complete and len(dataforseo.requests) == 10


def test_a_service_that_is_down_costs_nothing(dataforseo):
    dataforseo.shutdown()
    dataforseo.server_close()
    with pytest.raises(qw.InputError, match="cannot be reached"):
        pull(MANY)
    assert price(MANY).dollars == 0.084


@pytest.mark.parametrize(("fault", "tries"), [(ssl.SSLError, 1), (ssl.SSLCertVerificationError, 4)])
def test_a_request_is_repeated_after_a_tls_error_only_if_it_cannot_have_been_paid(
    dataforseo, monkeypatch, fault, tries
):
    attempts = []

    def fail(*_, **__):
        attempts.append(fault)
        raise fault

    monkeypatch.setattr("urllib3.connectionpool.HTTPConnectionPool._make_request", fail)
    with suppress(qw.InputError):
        pull(MANY[:1])
    assert len(attempts) == tries


def test_cancelling_keeps_every_reply_under_way(dataforseo):
    def cancel(step, done):
        if done > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        qw.pull_results(order(MANY), "data", max_cost=1, progress=cancel)
    assert 0 < dataforseo.bought.total() < 24
    assert pull(MANY).unknown.is_empty() and dataforseo.bought.total() == 24


def test_a_killed_pull_does_not_pay_twice(dataforseo):
    def bill_and_kill(request):
        dataforseo.answer(request)
        child.kill()
        return HANG_UP

    dataforseo.fail(bill_and_kill, lambda request: len(dataforseo.requests) > 5)
    code = (
        f"import queryworth as qw; qw.pull_results(qw.order_results({MANY}, market='us', depth=20), 'data', max_cost=1)"
    )
    child = subprocess.Popen([sys.executable, "-c", code])
    assert child.wait() != 0 and dataforseo.bought
    dataforseo.mend()
    result = pull(MANY)
    assert max(dataforseo.bought.values()) == 1 and 0 < result.unknown.height == 24 - len(places())


def test_queued_tasks_are_collected_by_a_later_run(dataforseo):
    dataforseo.polls = 10**6
    result = pull(MANY[:2], queued=True)
    assert not result.complete and "paid for" in result.unknown["reason"][0]
    dataforseo.polls = 0
    del dataforseo.queue["task-1"]
    later = pull(MANY[:2], max_cost=0)
    assert places().keys() == {MANY[0]} and "40401" in later.unknown["reason"].item() and dataforseo.bought.total() == 2


def test_one_refused_task_does_not_spoil_its_post(dataforseo):
    usual = dataforseo.posted
    dataforseo.posted = lambda data: task(40501, "Invalid Field.") if data["keyword"] == "odd" else usual(data)
    assert pull(["socks", "odd", "yarn"], queued=True).unknown["about"].to_list() == ["odd"]
    assert places().keys() == {"socks", "yarn"}


def test_a_failure_to_look_deeper_keeps_the_earlier_look(dataforseo):
    pull(["socks"], depth=10)
    dataforseo.fail(HANG_UP)
    assert pull(["socks"], depth=30).unknown.height == 1 and places() == {"socks": (4, 10)}


def test_operators_are_not_searched(dataforseo):
    ordinary = ["covid: symptoms", "website: cost", "madrid:hotels"]
    operators = ["site:woolly.example", "socks -site:a.example", "definition: yarn", "(intitle:socks)"]
    assert pull(ordinary + operators, retry=True).unknown["about"].to_list() == operators
    assert sorted(dataforseo.bought) == sorted(ordinary)


def test_a_plus_in_a_keyword_keeps_its_volume(dataforseo):
    assert pull(["c++ socks"], depth=0, volumes=True).unknown.is_empty()
    assert qw.read("data").keywords.select("keyword", "volume").rows() == [("c++ socks", 900)]


def partial_reply(dataforseo, depth):
    page = dataforseo.page({"keyword": "socks", "depth": depth})
    return envelope(task(40106, "Task completed with partial results.", 0.002, result=page))


@pytest.mark.parametrize("queued", [False, True])
def test_the_pages_of_a_partial_result_are_kept_and_not_bought_again_unasked(dataforseo, queued):
    dataforseo.fail(partial_reply(dataforseo, 10), lambda request: "task_post" not in request.route)
    result = pull(["socks"], depth=30, queued=queued)
    assert places() == {"socks": (4, 10)} and "40106" in result.unknown["reason"].item()
    assert result.complete and "not as deep as asked" in repr(result)
    dataforseo.mend()
    assert not pull(["socks"], depth=30, queued=queued).spent and not dataforseo.requests
    assert pull(["socks"], depth=30, queued=queued, retry=True).unknown.is_empty() and places() == {"socks": (4, 30)}


def test_a_partial_result_does_not_replace_a_deeper_look(dataforseo):
    pull(["socks"], depth=20)
    dataforseo.fail(partial_reply(dataforseo, 10))
    assert pull(["socks"], depth=30).unknown.height == 1 and places() == {"socks": (4, 20)}


@pytest.mark.parametrize("service", ["dataforseo", "serpapi"])
@pytest.mark.parametrize("again", [False, True])
def test_the_sites_featured_snippet_is_its_first_place(dataforseo, serpapi, service, again):
    own, rival = f"https://{SITE}/socks", "https://rival.example/"
    box, below = {"title": "Socks", "url": f"{own}#:~:text=wool"}, [{"url": url} for url in [rival, *[own] * again]]
    items = [box | {"type": "featured_snippet"}, *(item | {"type": "organic"} for item in below)]
    dataforseo.fail(envelope(task(20000, cost=0.002, result=[{"items": items}])))
    box, *below = ({"link": item["url"]} for item in items)
    serpapi.fail((200, SUCCESS | {"answer_box": box | {"type": "organic_result"}, "organic_results": below}))
    pull(["socks"], service=service)
    assert qw.read("data").results.select("position", "url").rows() == [(1, own), (2, rival)]


def test_a_page_of_redirects_is_kept_and_no_unknown_address_is_scored(dataforseo, serpapi):
    shown = ["https://rival.example › socks", f"{SITE} › wool", "4 likes · 1 year ago"]
    results = [{"link": "/goto?url=CAES", "displayed_link": each, "title": "Socks"} for each in shown]
    serpapi.fail((200, SUCCESS | {"organic_results": results}))
    assert pull(["socks"], service="serpapi", authority=True).unknown.is_empty()
    assert places() == {"socks": (2, 2)} and qw.read("data").results.height == 3
    assert dataforseo.requests[0].body[0]["targets"] == ["rival.example", SITE]


def test_authority_is_asked_for_in_the_spelling_of_links(dataforseo):
    dataforseo.links = lambda keyword, depth: [("https://www.xn--mbel-5qa.example/a", "A")]
    pull(["socks"], authority=True, site="Möbel.example/shop")
    assert dataforseo.requests[-1].body[0]["targets"] == ["xn--mbel-5qa.example", "https://www.xn--mbel-5qa.example/a"]
    assert qw.read("data").results["domain_authority"].item() == RANK_450


def test_volumes_come_in_thousands_without_the_keywords_that_ads_refuses(dataforseo):
    odd = ["why wool?", "c# socks", "long " * 10 + "socks"]
    result = pull([*odd, *(f"yarn {number}" for number in range(1200))], depth=0, volumes=True)
    assert result.complete and set(result.unknown["about"]) == set(odd) and dataforseo.billed == pytest.approx(0.18)
    assert qw.read("data").keywords["volume"].null_count() == 3


def test_authority_without_a_subscription_leaves_the_results(dataforseo):
    dataforseo.fail(envelope(task(40204, "Access denied.")), lambda request: "backlinks" in request.route)
    assert not pull(["socks"], authority=True).complete
    assert qw.read("data").results["domain_authority"].null_count() == 20


def test_serpapi_counts_places_across_pages_and_deepens(serpapi):
    pull(["c++ socks", "short absent"], service="serpapi")
    assert places() == {"c++ socks": (4, 18), "short absent": (None, 9)}
    assert pull(["c++ socks", "short absent"], service="serpapi", depth=30).spent.searches == 1
    results = qw.read("data").results.filter(keyword="c++ socks")
    assert results.select("position", "title").rows() == [(place, f"c++ socks {place}") for place in range(1, 28)]


SUCCESS = {"search_metadata": {"status": "Success"}}


@pytest.mark.parametrize(
    "reply",
    [
        (200, SUCCESS | {"error": "Google hasn't returned any results for this query."}),
        (200, SUCCESS | {"organic_results": [{"position": 1, "link": "https://www.google.com/goto?url=abc"}]}),
        (200, {"search_metadata": {"status": "Processing"}}),
        (503, {"search_metadata": {"status": "Error"}, "error": "We couldn't get valid results."}),
        (429, {"error": "Your account has run out of searches."}),
        (429, {"error": "Hourly throughput limit."}),
        (400, {"error": "Unsupported parameter."}),
        HANG_UP,
    ],
)
def test_a_missing_page_at_serpapi_leaves_those_before_it(serpapi, reply):
    serpapi.fail(reply, lambda request: request.query["start"] == "10")
    assert pull(["absent"], service="serpapi").unknown.height == 1 and places() == {"absent": (None, 9)}
    serpapi.mend()
    assert pull(["absent"], service="serpapi", depth=10).complete and places() == {"absent": (None, 9)}
    assert pull(["absent"], service="serpapi", retry=True).spent.searches == 1 and places() == {"absent": (None, 18)}


@pytest.mark.parametrize("service", ["dataforseo", "serpapi"])
def test_keys_reach_no_file_log_or_error(dataforseo, serpapi, caplog, monkeypatch, service):
    caplog.set_level(logging.DEBUG)
    serpapi.fail(lambda request: (400, {"error": f"Bad request: {request.path} {API_KEY}"}), about("odd"))
    dataforseo.fail(
        lambda request: envelope(task(40501, f"{request.headers['Authorization']} {LOGIN} {PASSWORD}")), about("odd")
    )
    seen = repr(pull(["socks", "odd"], service=service))
    encoded = [request.headers["Authorization"].split()[1] for request in dataforseo.requests]
    monkeypatch.setenv("SERPAPI_API_KEY", "made-up-wrong")
    monkeypatch.setenv("DATAFORSEO_PASSWORD", "made-up-wrong")
    with pytest.raises(qw.InputError, match="refused") as caught:
        qw.pull_results(order(["socks"], service=service), "other", max_cost=1, max_searches=9)
    seen += "".join(traceback.format_exception(caught.value)) + caplog.text
    seen += "".join(file.read_text("latin-1") for file in Path("data").rglob("*") if file.is_file())
    assert " says: " in seen and not any(secret in seen for secret in ["made-up", LOGIN, *encoded])


def test_keys_do_not_travel_unencrypted():
    with pytest.raises(qw.InputError, match="https"):
        require_private("http://service.invalid", "The address")


def test_a_folder_is_never_spoiled(dataforseo):
    pull(["socks"])
    for change in ({"market": "gb"}, {"device": "mobile"}, {"service": "serpapi"}):
        with pytest.raises(qw.InputError, match="another folder"):
            pull(["yarn"], **change)
    with open_journal(Path("data/results")), pytest.raises(qw.InputError, match="Another pull"):
        pull(["yarn"])
    Path("data/results/domains.csv").write_text("mine")
    with pytest.raises(qw.InputError, match="not written by queryworth"):
        pull(["yarn"])
    Path("data/results/domains.csv").replace("data/results/results.csv")
    with pytest.raises(qw.InputError, match="edited"):
        pull(["yarn"])
    assert Path("data/results/results.csv").read_text() == "mine" and dataforseo.bought == {"socks": 1}
    Path("data/results/results.csv").replace("data/results/.replies.sqlite")
    with pytest.raises(qw.InputError, match="Cannot use"):
        pull(["yarn"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"market": None}, "market='us'"),
        ({"market": "Narnia"}, "not a country"),
        ({"market": "de"}, "language='de'"),
        ({"language": "German"}, "not a language"),
        ({"depth": 0}, "depth must"),
        ({"depth": 101}, "depth must"),
        ({"top": 0}, "top must"),
        ({"service": "serpapi", "queued": True}, "queue"),
        ({"max_cost": float("nan")}, "caps on cost"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(qw.InputError, match=message):
        pull(["socks"], **options)


def test_any_country_can_be_asked_for(dataforseo):
    pull(["socks"], market="Kenya", language="sw")
    assert dataforseo.requests[0].body[0]["location_code"] == 2404 and qw.read("data").sources[0].market == "ke"


def test_a_frame_gives_its_keywords_and_a_path_is_refused():
    assert order(pd.DataFrame({"keyword": ["Socks", "yarn"], "volume": [1, 2]})).keywords == ("yarn", "socks")
    with pytest.raises(qw.InputError, match="Read a file"):
        order(Path("list.csv"))
