import json
import logging
import threading
import webbrowser
from datetime import timedelta
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import polars as pl
import pytest
import requests
from services.servers import CLIENT_SECRET, HANG_UP, LAST_DAY, PROPERTY, REFRESH_TOKEN, SCOPE, SITE, google_error

import queryworth as qw
from queryworth.data.history import traffic_by_period
from queryworth.sources.services import search_console, search_console_api

QUOTA = google_error(403, "Search Analytics load quota exceeded.", "quotaExceeded")


def pull(days=7, **options):
    return qw.pull_search_console("data", days=days, **options)


def traffic():
    return traffic_by_period(qw.read("data"))


def socks(period):
    return period.keywords.filter(keyword="wool socks").row(0, named=True)


def ago(days):
    return str(LAST_DAY - timedelta(days))


def of_day(*days):
    return lambda request: request.body.get("startDate") in map(ago, days) and "query" in request.body["dimensions"]


def days_asked(google):
    return {request.body["startDate"] for request in google.requests if "query" in request.body.get("dimensions", [])}


def test_the_files_read_back_as_search_console_counts():
    result, data = pull(), qw.read("data")
    read = traffic_by_period(data)
    assert result.complete and result.unknown.is_empty()
    assert (read.latest.end, read.latest.days, read.previous) == (LAST_DAY, 7, None)
    # Two pages were shown for one search: its impressions count once, and its clicks are not doubled.
    assert socks(read.latest) == {
        "keyword": "wool socks",
        "url": f"https://{SITE}/socks",
        "clicks": 63,
        "impressions": 910,
        "position": 4,
    }
    assert set(read.latest.keywords["keyword"]) == {"wool socks", "=1+1", '毛糸, "靴下"'}
    assert (read.site_clicks, read.coverage) == (91, pytest.approx(70 / 91))
    assert data.totals.height == 20 and data.pages["clicks"].sum() == 91
    assert data.traffic.drop_nulls("url")["start"].n_unique() == 7
    assert not any(source.notes or source.dropped for source in data.sources)
    assert "\n'=1+1," in Path("data/search-console/queries.csv").read_text("utf-8")


def test_every_page_of_rows_is_fetched(google, monkeypatch):
    monkeypatch.setattr(search_console_api, "PAGE_ROWS", 10)
    monkeypatch.setattr(search_console, "DAILY_CEILING", 30)
    google.searches += [(LAST_DAY, f"yarn {n}", f"https://{SITE}/yarn", "usa", 1, 2, 3.0) for n in range(27)]
    result = pull(days=2)
    assert traffic().latest.keywords.height == 30
    assert [check.status for check in result.checks if check.name == "ceiling"] == ["review"]


def test_a_market_and_a_comparison():
    pull(days=5, market="United Kingdom", compare=True, end=LAST_DAY - timedelta(2))
    read = traffic()
    assert [(str(period.end), period.days, socks(period)["clicks"]) for period in (read.latest, read.previous)] == [
        (ago(2), 5, 10),
        (ago(7), 5, 10),
    ]
    assert {source.market for source in qw.read("data").sources} == {"gb"}
    with pytest.raises(qw.InputError, match="market is gb, not us"):
        pull(market="us")


def test_a_small_site_keeps_its_whole_period(google):
    google.searches = [row for row in google.searches if row[1] is None or str(row[0]) == ago(3)]
    pull(days=18)
    latest = traffic().latest
    assert (latest.days, socks(latest)["clicks"], socks(latest)["url"]) == (18, 9, f"https://{SITE}/socks")


def test_a_site_whose_queries_are_all_hidden(google):
    google.searches = [row for row in google.searches if row[1] is None]
    assert set(pull(days=2).rows) == {"pages.csv", "totals.csv"} and qw.read("data").traffic.is_empty()


def test_long_files_are_written_in_slices(monkeypatch):
    monkeypatch.setattr("queryworth.pulling._ROWS_AT_A_TIME", 4)
    assert pull().rows["queries.csv"] == pl.read_csv("data/search-console/queries.csv").height == 21


def test_days_before_the_property_existed_are_not_zero():
    result = pull(days=90, compare=True)
    assert traffic().latest.days == 20 and result.checks[0].status == "review"


def test_a_later_run_asks_only_for_new_days(google):
    pull(days=3)
    google.mend()
    pull(days=5)
    assert days_asked(google) == {ago(3), ago(4)} and traffic().latest.days == 5


@pytest.mark.parametrize("refusal", [QUOTA, google_error(429, "Rate Limit Exceeded", "rateLimitExceeded")])
def test_a_quota_is_waited_out(google, waits, refusal):
    google.fail(refusal, of_day(2), times=3)
    assert pull().complete and socks(traffic().latest)["clicks"] == 63
    assert 5 in waits and 60 in waits


def test_a_spent_quota_keeps_the_days_so_far_and_resumes(google, waits):
    google.fail(QUOTA, of_day(*range(4, 20)))
    result = pull(days=12)
    assert not result.complete and 900 in waits
    assert result.unknown.filter(missing="day").height == 12 - traffic().latest.days >= 8
    google.mend()
    assert pull(days=12).complete and ago(0) not in days_asked(google)
    assert traffic().latest.days == 12 and not Path("data/search-console/unknown.csv").exists()


@pytest.mark.parametrize(
    "reply",
    [
        google_error(500, "Backend Error", "backendError"),
        (502, b"<html>Bad gateway"),
        (200, b'{"rows": [{"keys": ["wool'),
        (200, {"error": {"message": "Odd"}}),
        (200, {"rows": [{"keys": ["a", "b", "c"], "clicks": 1, "impressions": 1}]}),
        (200, {"rows": [{"keys": ["a"], "clicks": -1, "impressions": 1}]}),
        HANG_UP,
    ],
)
def test_a_failed_day_is_never_a_day_without_clicks(google, reply):
    google.fail(reply, lambda request: of_day(2)(request) and request.body["startRow"] > 0)
    result = pull()
    latest = traffic().latest
    assert result.unknown["about"].to_list() == [ago(2)] and not result.complete
    assert (str(latest.start), str(latest.end), socks(latest)["clicks"] / latest.days) == (ago(6), ago(3), 9)
    assert any("left 1 unknown: day" in note for source in qw.read("data").sources for note in source.notes)


def test_an_empty_day_on_a_busy_site_is_unknown(google):
    google.searches.append((LAST_DAY, "yarn", f"https://{SITE}/yarn", "usa", 500, 900, 1.0))
    google.fail((200, {}), of_day(0))
    assert pull().unknown["about"].to_list() == [ago(0)]
    assert traffic().latest.days == 6 and str(qw.read("data").totals["date"].max()) == ago(1)


def test_nothing_pulled_leaves_earlier_files_whole(google):
    pull(days=2)
    before = {file: file.read_bytes() for file in Path("data/search-console").glob("*.csv")}
    google.fail(QUOTA, lambda request: "query" in request.body.get("dimensions", []))
    with pytest.raises(qw.InputError, match=r"No day could be pulled.*quota"):
        pull(days=2, end=LAST_DAY - timedelta(5))
    google.mend()
    google.searches = []
    with pytest.raises(qw.InputError, match="unknown, not zero"):
        pull()
    assert before == {file: file.read_bytes() for file in Path("data/search-console").glob("*.csv")}


def test_the_property_is_found_from_a_domain(google):
    google.properties |= {
        f"https://{SITE}/": "siteOwner",
        f"https://{SITE}/blog/": "siteOwner",
        "sc-domain:other.example": "siteUnverifiedUser",
    }
    for number, (typed, meant) in enumerate(
        [(f"www.{SITE}", PROPERTY), *((f"{start}{SITE}/blog", f"https://{SITE}/blog/") for start in ("https://", ""))]
    ):
        qw.pull_search_console(f"data{number}", site=typed, days=1)
        assert pl.read_csv(f"data{number}/search-console/queries.csv")["site"][0] == meant
    with pytest.raises(qw.InputError, match="Say which to pull"):
        pull()
    with pytest.raises(qw.InputError, match=r"other\.example is not shared with reader@project\.example"):
        pull(site="other.example")


def test_a_token_that_dies_in_mid_pull_is_renewed(google):
    google.fail(lambda request: google.tokens.clear(), of_day(3), times=1)
    assert pull().complete and google.issued == 2


def user_file(google, **changes):
    user = {
        "type": "authorized_user",
        "client_id": "id",
        "client_secret": CLIENT_SECRET,
        "refresh_token": REFRESH_TOKEN,
    }
    Path("user.json").write_text(json.dumps(user | {"token_uri": f"{google.url}/token"} | changes))
    return "user.json"


def test_an_authorised_user(google):
    assert pull(days=1, credentials=user_file(google)).complete
    with pytest.raises(qw.InputError, match="invalid_grant"):
        pull(credentials=user_file(google, refresh_token="revoked-token"))


@pytest.mark.parametrize(
    "reply",
    [(400, {"error": "invalid_grant", "error_description": REFRESH_TOKEN}), (200, {}), (200, b"<html>"), HANG_UP],
)
def test_a_failed_sign_in_is_a_message_without_secrets(google, reply):
    google.fail(reply)
    with pytest.raises(qw.InputError, match="Nothing was pulled") as caught:
        pull(credentials=user_file(google))
    assert REFRESH_TOKEN not in str(caught.value) and not Path("data").exists()


@pytest.mark.parametrize("answer", [{"code": "made-up-code"}, {"error": "access_denied"}])
def test_consent_in_the_browser_stores_no_token(google, monkeypatch, caplog, answer):
    class Browser:
        def open(self, url, **options):
            asked = dict(parse_qsl(urlsplit(url).query))
            assert asked["scope"] == SCOPE
            threading.Thread(
                target=requests.get, args=[asked["redirect_uri"], answer | {"state": asked["state"]}]
            ).start()

    client = {
        "client_id": "id",
        "client_secret": CLIENT_SECRET,
        "auth_uri": f"{google.url}/auth",
        "token_uri": f"{google.url}/token",
    }
    Path("client.json").write_text(json.dumps({"installed": client}))
    monkeypatch.setattr(webbrowser, "get", lambda name: Browser())
    monkeypatch.setenv("OAUTHLIB_INSECURE_TRANSPORT", "1")
    caplog.set_level(logging.DEBUG)
    if "error" in answer:
        with pytest.raises(qw.InputError, match="refused"):
            pull(credentials="client.json")
        return
    assert pull(days=1, credentials="client.json").complete
    written = b"".join(file.read_bytes() for file in Path("data").rglob("*") if file.is_file())
    assert b"made-up" not in written and "made-up" not in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        "{}",
        '{"type": "external_account"}',
        '{"type": "service_account", "private_key": "x"}',
        '{"installed": 1}',
    ],
)
def test_other_credentials_are_refused_before_any_request(google, content):
    Path("odd.json").write_text(content)
    with pytest.raises(qw.InputError, match="credentials file is not"):
        pull(credentials="odd.json")
    assert not google.requests


def test_credentials_are_never_discovered(google, monkeypatch):
    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS")
    with pytest.raises(qw.InputError, match="`credentials`"):
        pull()
    assert not google.requests
