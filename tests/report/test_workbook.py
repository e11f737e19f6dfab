import io
import re
import zipfile

import polars as pl
import pytest
from planning.shops import url
from report.awkward import TYPED, awkward_plan
from report.viewing import pages_of, run
from xlsxwriter import Workbook

from queryworth.report.brief_words import worded_briefs
from queryworth.report.links import link
from queryworth.report.plan_workbook import plan_workbook
from queryworth.report.sheets import add_table


@pytest.fixture(scope="module")
def workbook():
    return plan_workbook(awkward_plan(), worded_briefs(awkward_plan()))


def parts(workbook):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def targets(workbook):
    return re.findall(r'Target="([^"]*)" TargetMode="External"', "".join(parts(workbook).values()))


def test_users_text_stays_text(workbook):
    sheets = pl.read_excel(workbook, sheet_id=0, raise_if_empty=False)
    assert {"Summary", "Pages", "Keywords", "Quick wins", "Ads", "Assumptions"} <= set(sheets)
    assert {"=1+1", "+1", "007", "<r><t>&</r>"} <= set(sheets["Keywords"]["Keyword"].str.strip_chars())
    assert sheets["Pages"]["Extra clicks"].sum() == pytest.approx(awkward_plan().everything.gain)
    assert [name for name, markup in parts(workbook).items() if "<f>" in markup] == ["xl/worksheets/sheet1.xml"]


def test_only_web_addresses_that_excel_can_hold_are_links(workbook):
    addresses = set(awkward_plan().pages["url"])
    assert set(targets(workbook)) == {each for each in addresses if each.startswith(url("")) and len(each) < 2080}
    assert addresses <= set(pl.read_excel(workbook, sheet_name="Pages")["Page"])


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("http://a.example", "http://a.example"),
        ("https://a.example:8080/b?c=d&e=%C3%BC#f", "https://a.example:8080/b?c=d&e=%C3%BC"),
        ('https://a.example/ü"100%', "https://a.example/%C3%BC%22100%25"),
        ("https://a.example/" + "ü" * 400, None),
        ("https://a.example/ is the home page", None),
        ("https://a.example@b.example/", None),
        ("https://[a", None),
        ("file:///notes.txt", None),
        ("/boots", None),
    ],
    ids=lambda text: str(text)[:30],
)
def test_a_link_is_a_whole_web_address(text, address):
    assert link(text) == address


def test_a_long_sheet_links_its_first_rows_and_keeps_every_address():
    rows = pl.DataFrame({"url": [url(number) for number in range(2_005)]})
    with Workbook(buffer := io.BytesIO()) as book:
        add_table(book, "Long", rows, {})
    assert len(targets(buffer.getvalue())) == 2_000
    assert pl.read_excel(buffer.getvalue())["Url"].equals(rows["url"])


def test_libreoffice_recalculates_the_progress_and_prints_legibly(workbook, tmp_path):
    plan, edited = awkward_plan(), parts(workbook)
    # The first page is marked done, and the formulas' stored values are dropped, so the program must work them out.
    status = "ABCDEFGH"[pl.read_excel(workbook, sheet_name="Pages", drop_empty_cols=False).columns.index("Status")]
    done = f'<c r="{status}2" t="inlineStr"><is><t>Done</t></is></c>'
    summary, pages = "xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"
    edited[pages] = re.sub(f'<c r="{status}2".*?</c>', done, edited[pages])
    edited[summary] = re.sub("</f><v>.*?</v>", "</f>", edited[summary])
    with zipfile.ZipFile(tmp_path / "plan.xlsx", "w") as archive:
        for name, markup in edited.items():
            archive.writestr(name, markup)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, tmp_path / "plan.xlsx")

    printed, first = pages_of(tmp_path / "plan.pdf"), plan.pages.row(0, named=True)
    left = plan.total.hours - first["hours"]
    assert (
        f"Pages done 1 Hours left {left:.0f} Extra clicks a month forecast for those done {first['gain']:,.0f}"
        in printed[0]
    )
    whole = " ".join(printed)
    assert "=1+1" in whole and not re.search("###|#NAME|#VALUE|#REF|Err:", whole)
    assert sum(text.count("To do") for text in printed if re.search(r"Pages \d+ of \d+$", text)) == plan.total.pages - 1
    for name in ("incrementality_at_5_to_10", "conversion_rate", "conversion_value"):
        assert float(re.search(rf"{name} (\S+)", whole)[1]) == float(TYPED[name].replace(",", ""))
    # A list prints the rows that are worth acting on.
    wins = " ".join(text for text in printed if re.search(r"Quick wins \d+ of \d+$", text))
    assert wins.count("assumed") == 12 < plan.views.quick_wins.height
    boxes = run("pdftotext", "-bbox", "-f", 2, "-l", 2, tmp_path / "plan.pdf", "-")
    top, bottom = re.search(r'yMin="(\S+)" xMax="\S+" yMax="(\S+)">Owner<', boxes).groups()
    assert float(bottom) - float(top) > 7
