"""Who is let in, and what an upload may do."""

import json
import socket
import stat
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import pytest
from web.serving import serving

from queryworth.cli.app import run

posix = pytest.mark.skipif(sys.platform == "win32", reason="File modes and signals are POSIX's")


@pytest.mark.parametrize("path", ["/", "/projects", "/wrong/", "/docs", "/openapi.json", "/%C3%A9/page.js"])
def test_nothing_is_served_without_the_token(served, path):
    response = served.ask("GET", path)
    assert response.status == 403
    assert served.link.split("/")[-2] not in response.text


@pytest.mark.parametrize(
    "headers",
    [{"Host": "shop.example"}, {"Origin": "https://shop.example"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1"}],
)
def test_another_host_or_origin_is_refused_even_with_the_token(served, headers):
    before = set(served.root.iterdir())
    assert served.ask("GET", **headers).status == served.ask("POST", "projects", **headers).status == 403
    assert set(served.root.iterdir()) == before


def test_the_page_sets_no_cookie_and_cannot_be_framed(served):
    response = served.ask("GET", Origin=f"http://127.0.0.1:{served.port}")
    assert response.status == 200
    assert "Set-Cookie" not in response.headers
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert response.headers["Referrer-Policy"] == "same-origin"


@posix
def test_other_users_cannot_read_a_project(served):
    for folder in (served.root, served.root / served.new_project()):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_a_name_stays_in_its_folder_and_never_replaces_another_file(served):
    name = served.new_project()
    for given, content in (("../../a.csv", "1"), ("C:\\x\\a.csv", "2"), ("a.csv", "1"), ("../queryworth.toml", "3")):
        assert served.ask("PUT", f"projects/{name}/shelves/files?file={quote(given)}", content).status == 200
    stored = {file.name: file.read_text() for file in (served.root / name / "files").iterdir()}
    assert stored == {"a.csv": "1", "a (2).csv": "2", "queryworth.toml": "3"}
    for path in ("shelves/..?file=a.csv", "shelves/%2E%2E?file=a.csv"):
        assert served.ask("PUT", f"projects/{name}/{path}", "x").status == 404
    assert served.ask("POST", f"projects/{name}/shelves/files/..%2Fqueryworth.toml/remove").status == 404
    assert served.ask("GET", f"projects/{name}/runs/../queryworth.toml").status == 404
    assert served.ask("POST", "projects/../delete").status == 404


@pytest.mark.parametrize("announced", [True, False])
def test_an_upload_past_the_limit_leaves_nothing(served, announced):
    name, content = served.new_project(), b"x" * (3 * 2**20 + 1)
    response = served.ask("PUT", f"projects/{name}/shelves/files?file=a.csv", content if announced else iter([content]))
    assert response.status == 413
    assert "a.csv is past the limit of 3 MB" in json.loads(response.text)["error"]
    assert [file.name for file in (served.root / name).rglob("*") if file.stat().st_size > 2**20] == []


def test_a_refused_setting_is_named_and_nothing_is_saved(served):
    name = served.new_project()
    before = (served.root / name / "queryworth.toml").read_bytes()
    for body, label in (("pages=3&shared_error=7", "Shared error"), ("segments=/elsewhere", "Segments")):
        response = served.ask("POST", f"projects/{name}/assumptions", body)
        assert response.status == 400
        assert label in json.loads(response.text)["error"]
    assert (served.root / name / "queryworth.toml").read_bytes() == before


def test_a_damaged_project_is_reported_and_hides_no_other(served):
    damaged, whole = served.new_project(), served.new_project()
    (served.root / damaged / "queryworth.toml").write_text("pages = = 3")
    assert "is not TOML" in served.ask("GET", f"projects/{damaged}/files").text
    assert f"/projects/{whole}" in served.ask("GET").text
    assert served.ask("POST", f"projects/{damaged}/delete").status == 200


@posix
def test_the_browser_is_opened_without_the_token_on_its_command_line(tab, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "opened $1"\n')
    browser.chmod(0o700)
    with serving(tmp_path / "projects", BROWSER=str(browser)) as server:
        address = next(line for line in server.process.stdout if line.startswith("opened")).split()[1]
        launcher = Path(url2pathname(urlsplit(address).path))
        assert server.link.split("/")[-2] not in address
        assert server.link in launcher.read_text()
        assert stat.S_IMODE(launcher.stat().st_mode) == 0o600
        tab.goto(address, wait_until="commit")
        tab.get_by_role("button", name="Run the demo").wait_for()
    assert server.process.returncode == 0
    assert not launcher.exists()


def test_a_port_in_use_is_bad_input(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert run(["serve", "--port", str(taken.getsockname()[1]), "--projects", str(tmp_path)]) == 2
    assert "Give another with --port" in capsys.readouterr().err
