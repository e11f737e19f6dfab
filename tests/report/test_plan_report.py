import csv
import io
import zipfile
from urllib.parse import quote

import polars as pl
import pytest
from planning.shops import MARCH, plan, table, traffic, url, with_rows

import queryworth as qw
from queryworth.report.plan_terminal import show_plan

HOSTILE = [
    "</script><script>alert(1)</script>",
    "=1+1",
    "+1",
    "[bold]socks[/bold]",
    "<r><t>&</r>",
    "\x1b[2jwipe",
    "007",
]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    rows = [(text, 90_000 - 9_000 * at, 2000, 8.0, f"javascript:alert({at})") for at, text in enumerate(HOSTILE)]
    seen = with_rows(traffic(), "keyword impressions clicks position url", *rows).with_columns(**MARCH)
    titles = table("url title", (url("boots"), '"><img src=x onerror=alert(1)>'))
    result = plan({"conversion_rate": 0.02, "conversion_value": 50}, traffic=seen, pages=titles)
    folder = tmp_path_factory.mktemp("plan")
    qw.write(result, folder)
    return result, folder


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


def test_a_phone_needs_no_sideways_scrolling(report):
    report.set_viewport_size({"width": 360, "height": 740})
    assert report.evaluate("document.documentElement.scrollWidth") <= 360


def test_print_shows_the_chosen_pages_without_controls(report, written):
    report.emulate_media(media="print")
    assert len(column(report, "pages", "page")) == written[0].total.pages
    assert report.locator("input:visible").count() == 0


def test_users_text_stays_text_in_the_workbook(written):
    workbook = written[1] / "plan.xlsx"
    sheets = pl.read_excel(workbook, sheet_id=0, raise_if_empty=False)
    assert {"Summary", "Pages", "Keywords", "Quick wins", "Ads", "Assumptions"} <= set(sheets)
    assert {"=1+1", "+1", "007", "<r><t>&</r>"} <= set(sheets["Keywords"]["Keyword"].str.strip_chars())
    assert sheets["Pages"]["Extra clicks"].sum() == pytest.approx(written[0].everything.gain)
    with zipfile.ZipFile(workbook) as parts:
        markup = "".join(parts.read(name).decode() for name in parts.namelist() if "worksheets/sheet" in name)
    assert "<f>" not in markup and "<hyperlink" not in markup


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
        ({"ads": table("keyword impressions clicks cost", ("wool socks", 900, 30, 20))}, {}, "per export period"),
    ],
)
def test_a_thin_plan_says_what_it_can(tmp_path, tables, settings, headline):
    qw.write(plan(settings, **tables), tmp_path)
    assert headline in (tmp_path / "report.html").read_text("utf-8")


def test_the_report_shows_an_address_in_its_letters_and_the_tables_keep_it_as_exported(tmp_path):
    escaped = url(quote("палатки"))
    qw.write(plan(traffic=traffic().with_columns(url=pl.lit(escaped))), tmp_path)
    assert quote("палатки") not in (tmp_path / "report.html").read_text("utf-8")
    assert pl.read_csv(tmp_path / "pages.csv")["page"].to_list() == [escaped]
