import fastexcel
import pytest
from briefs.shop import PAGES, SEARCHES, planned, shop
from markdown_it import MarkdownIt

import queryworth as qw

HOSTILE = "<b>x</b> [a](http://e.example) *y* `z` &amp; ![i](u)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pages = PAGES | {"/stoves": (f"Camping Stoves {HOSTILE}", PAGES["/stoves"][1])}
    searches = [*SEARCHES, ("# camping stoves", "/stoves", 90, 9)]
    qw.write(planned(shop(pages, searches)), out := tmp_path_factory.mktemp("briefs"))
    return out


def test_each_brief_is_in_the_reports_the_workbook_and_a_file(folder):
    assert [file.name for file in sorted(folder.glob("briefs/*"))] == ["01-hiking-boots.md", "02-camping-stoves.md"]
    for name in ("report.html", "client.html", "briefs.html", "briefs/01-hiking-boots.md"):
        assert "The page never says “waterproof”" in (folder / name).read_text("utf-8")
    sheet = fastexcel.read_excel(folder / "plan.xlsx").load_sheet("Briefs").to_polars()
    assert "Change to: Hiking Boots | Trailkit" in sheet.filter(Status="To do")["Brief"]


def test_a_short_brief_names_the_file_that_would_fill_it_but_not_to_the_client(folder):
    assert "Results pages for the main keywords" in (folder / "briefs/01-hiking-boots.md").read_text("utf-8")
    assert "Results pages for the main keywords" not in (folder / "client.html").read_text("utf-8")


def test_fetched_text_stays_text(folder):
    tokens = MarkdownIt().parse((folder / "briefs/02-camping-stoves.md").read_text("utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close", "link_open", "link_close"}
    assert HOSTILE in "".join(child.content for child in inline)
    assert all("trailkit" in child.attrs["href"] for child in inline if child.type == "link_open")
    assert [token.tag for token in tokens if token.type == "heading_open"].count("h1") == 1
    assert "<b>x" not in (folder / "briefs.html").read_text("utf-8")


def test_another_plan_replaces_the_briefs_but_not_one_that_was_edited(tmp_path):
    qw.write(planned(), tmp_path)
    (tmp_path / "briefs/notes.md").write_text("mine")
    qw.write(plan := planned(pages=1), tmp_path)
    assert sorted(file.name for file in tmp_path.glob("briefs/*")) == ["01-hiking-boots.md", "notes.md"]
    (tmp_path / "briefs/01-hiking-boots.md").write_text("half done")
    with pytest.raises(qw.InputError, match="has been edited"):
        qw.write(plan, tmp_path)


def test_briefs_are_stored_whole(folder):
    assert qw.load(folder).subtopics["phrase"][0] == "waterproof hiking boots"
