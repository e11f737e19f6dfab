"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import queryworth as qw
from queryworth.cli.app import app
from queryworth.demo.site import write_site

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_site(tmp_path / "exports", keywords=120)
    names = {}
    for block in blocks(page, "python"):
        code = compile(block, str(page), "exec")
        # A pull would call a live service, and a format's declaration is a fragment.
        if "pull_" not in block and not block.startswith("Format("):
            exec(code, names)
    assert "qw" in names or page.name == "pull.md"


@pages_with("sh")
def test_commands_are_ones_that_exist(page):
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    for words in (shlex.split(line, comments=True) for line in lines if line.startswith("queryworth ")):
        arguments = words[1 : words.index(">") if ">" in words else None]
        command, _, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        assert command.__module__.startswith("queryworth.cli"), words


@pages_with("toml")
def test_settings_examples_are_read(page, tmp_path):
    for block in blocks(page, "toml"):
        (file := tmp_path / "queryworth.toml").write_text(block, "utf-8")
        assert qw.read_settings(file) != qw.Settings()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
