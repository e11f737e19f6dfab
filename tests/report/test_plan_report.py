import csv
import io
import re
from dataclasses import replace
from urllib.parse import quote

import polars as pl
import pytest
from planning.shops import SITE, plan, table, traffic, url
from report.awkward import HOSTILE, TYPED, awkward_plan
from report.viewing import pages_of, too_wide

import queryworth as qw
from queryworth.report.figures import roughly
from queryworth.report.plan_report import plan_page
from queryworth.report.plan_terminal import show_plan
from queryworth.report.plan_workbook import plan_workbook


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plan")
    qw.write(awkward_plan(), folder)
    return awkward_plan(), folder


@pytest.fixture
def report(page, written):
    page.goto((written[1] / "report.html").as_uri())
    return page


def column(report, listing, name):
    return report.locator(f"#{listing} td.{name}").all_inner_texts()


def test_the_answer_and_its_chart_are_on_the_first_screen(report):
    assert "more clicks a month" in report.locator(".headline").inner_text()
    chart = report.locator(".answer img")
    assert chart.evaluate("image => image.naturalWidth > 0")
    assert chart.bounding_box()["y"] + chart.bounding_box()["height"] < report.viewport_size["height"]


def test_tables_sort_search_and_grow(report, written):
    report.locator("#keywords th.searches button").click()
    searches = [float(text.replace(",", "").lstrip("≥")) for text in column(report, "keywords", "searches")]
    assert searches == pytest.approx(written[0].keywords["searches"].top_k(10).sort(descending=True).to_list(), abs=0.5)
    report.locator("#keywords .more button").click()
    assert len(column(report, "keywords", "keyword")) == 60
    report.locator("#pages input").fill("Folding Kayaks")
    assert column(report, "pages", "page") == ["/kayaks"]


def test_users_text_stays_text_in_the_page(report):
    for text in HOSTILE[:5]:
        report.locator("#keywords input").fill(text)
        assert text in column(report, "keywords", "keyword")
    assert report.locator("a[href^=javascript], main img:not([src^=data])").count() == 0


def test_a_page_is_found_by_its_full_address(report):
    for typed, first in {
        url("maps"): "/maps",
        f"HTTP://www.{SITE}/maps/#top": "/maps",
        f"{SITE}/maps/old": "/maps/old",
        url(quote("карты")): "/карты",
        url(""): "/ (home page)",
    }.items():
        report.locator("#pages input").fill(typed)
        assert column(report, "pages", "page")[0] == first


def test_a_found_page_says_whether_it_is_in_the_plan(report, written):
    for chosen, said in ((True, "yes"), (False, "no")):
        rows = written[0].pages.filter(pl.col("url").str.starts_with(url("")), chosen=chosen)
        report.locator("#pages input").fill(rows["url"][0])
        assert column(report, "pages", "chosen")[0] == said
    report.locator("#pages input").fill("https://elsewhere.example/maps")
    assert report.locator("#pages .more span").inner_text() == "Nothing matches"


def test_a_pages_keywords_open_and_print_whole(report):
    report.set_viewport_size({"width": 360, "height": 740})
    report.locator("#pages input").fill(url("compasses"))
    keywords = report.locator("#pages summary")
    is_cut = "line => line.scrollWidth > line.clientWidth"
    assert keywords.evaluate(is_cut)
    report.emulate_media(media="print")
    assert not keywords.evaluate(is_cut)
    report.emulate_media(media="screen")
    keywords.click()
    assert not keywords.evaluate(is_cut)


def test_a_phone_cuts_no_table(report):
    report.set_viewport_size({"width": 360, "height": 740})
    assert too_wide(report) == []


def test_the_report_names_its_files_and_sections_at_the_top(report, written):
    assert all((written[1] / name).exists() for name in report.locator(".files code").all_inner_texts())
    assert "client.html" in report.locator(".files").inner_text()
    report.locator("#contents").get_by_text("What was assumed").click()
    assert report.locator(":target").inner_text() == "What was assumed"


def test_assumptions_are_shown_as_they_were_typed(report):
    shown = dict(row.split("\t")[:0:-1] for row in report.locator("tr:has([data-label=Assumption])").all_inner_texts())
    assert {name: shown[name] for name in TYPED} == TYPED


def test_a_list_shows_what_is_worth_acting_on_and_sums_up_the_rest(report, written):
    wins = written[0].views.quick_wins
    best = wins.unique("page", keep="first", maintain_order=True).head(12)
    assert column(report, "quick-wins", "keyword") == best["keyword"].to_list()
    rest = report.locator("#quick-wins + .rest").inner_text()
    assert f"{wins.height - 12} more keywords" in rest
    assert f"about {roughly(wins['gain'].sum() - best['gain'].sum())} clicks a month" in rest


def test_the_rest_of_a_list_never_counts_unknown_clicks_as_none():
    result = awkward_plan()
    pairs = table(
        "url other_url keywords keyword searches position_now other_position clicks_at_stake",
        *((url("a"), url(at), 3, "boots", 900, 5, 12, 20.0 - at if at < 14 else None) for at in range(15)),
    )
    declines = table("keyword page clicks_before clicks_now", ("boots", url("a"), 0.9, 0.2))
    result = replace(result, views=replace(result.views, competing=pairs, declines=declines))
    shown = plan_page(result, []).decode()
    assert "3 more pairs, with about 15 clicks a month at stake in all. That leaves out 1 with unknown" in shown
    assert "None is worth acting on alone: 1 keyword, which lost under one click a month." in shown
    assert (
        pl.read_excel(plan_workbook(result, []), sheet_name="Competing pages")["Keywords shared"].to_list() == [3] * 15
    )


def test_a_heading_prints_on_the_page_of_its_table(report, tmp_path):
    # Each heading and the first row after it get a word of their own.
    tables = report.evaluate("""() => {
        let heading, count = 0;
        for (const each of document.querySelectorAll("h2, h3, td")) {
            if (each.tagName !== "TD") heading = each;
            else if (heading) {
                heading.append(` head${++count}x`);
                each.append(` row${count}x`);
                heading = null;
            }
        }
        return count;
    }""")
    # Sheets of other heights bring other headings to their foot.
    for inches in (11, 9, 8, 6.5):
        report.pdf(path=tmp_path / "report.pdf", width="8.5in", height=f"{inches}in")
        printed = pages_of(tmp_path / "report.pdf")
        headings, rows = ([sorted(re.findall(rf"{word}(\d+)x", text)) for text in printed] for word in ("head", "row"))
        assert headings == rows and sum(map(len, rows)) == tables > 3


def test_print_shows_the_chosen_pages_without_controls(report, written):
    report.emulate_media(media="print")
    assert len(column(report, "pages", "page")) == written[0].total.pages
    assert report.locator("input:visible").count() == 0


def test_users_text_stays_text_in_the_csv(written):
    cells = {
        cell for row in csv.reader(io.StringIO((written[1] / "keywords.csv").read_text("utf-8-sig"))) for cell in row
    }
    assert {"'=1+1", "'+1", "007"} <= cells and "=1+1" not in cells


def test_users_text_stays_text_in_the_terminal(capsys):
    show_plan(plan(keywords=table("keyword volume", ("[bold]a[/bold]", 900), ("\x1b[2jwipe", 800))))
    shown = capsys.readouterr().out
    assert "[bold]a[/bold]" in shown and "\x1b" not in shown


def test_a_saved_plan_opens_whole(written):
    result, loaded = written[0], qw.load(written[1])
    assert loaded.keywords.equals(result.keywords) and loaded.pages.equals(result.pages)
    assert loaded.views.quick_wins.equals(result.views.quick_wins)
    assert (loaded.total, loaded.settings, loaded.checks, loaded.unit) == (
        result.total,
        result.settings,
        result.checks,
        result.unit,
    )


@pytest.mark.parametrize(
    ("tables", "settings", "headline"),
    [
        ({"keywords": table("keyword", ("wool socks",))}, {}, "best chances of ranking"),
        ({"keywords": table("keyword volume", ("acme", 10))}, {"brand": ["acme"]}, "no page where work"),
        ({"traffic": traffic()}, {"budget_hours": 2}, "No page fits"),
        (
            {"ads": table("keyword impressions clicks cost", ("wool socks", 900, 30, 20))},
            {},
            "in the export&#39;s period",
        ),
    ],
)
def test_a_thin_plan_says_what_it_can(tmp_path, tables, settings, headline):
    qw.write(plan(settings, **tables), tmp_path)
    assert headline in (tmp_path / "report.html").read_text("utf-8")


def test_the_report_shows_an_address_in_its_letters_and_the_tables_keep_it_as_exported(tmp_path):
    escaped = url(quote("палатки"))
    qw.write(plan(traffic=traffic().with_columns(url=pl.lit(escaped))), tmp_path)
    assert quote("палатки") not in re.sub('href="[^"]*"', "", (tmp_path / "report.html").read_text("utf-8"))
    assert pl.read_csv(tmp_path / "pages.csv")["page"].to_list() == [escaped]
