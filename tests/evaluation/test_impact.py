from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from evaluation.daily_pages import CHANGED, export, guides, simulate, url

import queryworth as qw
from queryworth.cli.app import run
from queryworth.sources.changes import as_changes, typed_changes

GUIDES = {"folder": ["/guides/"], "date": [CHANGED]}
FEBRUARY, APRIL = (date(2024, 2, 1), date(2024, 2, 29)), (date(2024, 4, 1), date(2024, 4, 21))


def measured(rows, changes=GUIDES, **options):
    return qw.impact(qw.Data(page_traffic=rows), changes, **options)


def group(result):
    return result.groups.row(0, named=True)


def checks(result):
    return {check.name: check.status for check in result.checks}


@pytest.mark.parametrize(("factor", "verdict"), [(1.5, "won"), (0.6, "lost"), (1, "inconclusive")])
def test_the_true_lift_is_found_beside_the_sites_growth(factor, verdict):
    result = measured(simulate(lifts=guides(factor)))
    found, after = group(result), result.timeline.filter(pl.col("start") >= CHANGED)
    assert (found["verdict"], found["rows"], found["days"]) == (verdict, 10, 28)
    assert found["lift_low"] < factor - 1 < found["lift_high"]
    assert found["extra_low"] < found["extra_clicks"] == pytest.approx(found["clicks"] - found["expected"])
    assert after.select(pl.sum("clicks", "expected")).row(0) == pytest.approx((found["clicks"], found["expected"]))


def test_pages_picked_after_a_bad_month_are_not_credited_with_recovering():
    rng, wrong = np.random.default_rng(0), 0
    for _ in range(30):
        usual, spans = np.exp(rng.normal(4, 0.7, 200)), [(date(2024, m, 1), date(2024, m, 28)) for m in (1, 2, 3)]
        clicks = rng.poisson(usual * np.exp(rng.normal(0, 0.3, (3, 200))))
        urls = pl.DataFrame({"url": map(url, range(200))})
        rows = pl.concat(urls.with_columns(clicks=c, start=a, end=b) for c, (a, b) in zip(clicks, spans, strict=True))
        fallen = urls[np.argsort(clicks[1] / (clicks[0] + 1))[:10]].with_columns(date=date(2024, 3, 1))
        wrong += group(measured(rows, fallen))["verdict"] != "inconclusive"
    assert wrong <= 6


def test_each_page_is_measured_from_its_own_date_and_no_changed_page_is_a_control():
    dates = [CHANGED - timedelta(3 * page) for page in range(10)]
    rows = simulate(lifts={page: (day, 1.6) for page, day in enumerate(dates)} | {20: (CHANGED, 50)})
    changes = {"url": [*map(url, range(10)), "/shop/20"], "date": [*dates, CHANGED], "group": ["a"] * 10 + ["b"]}
    found = group(result := measured(rows, changes))
    assert found["lift_low"] < 0.6 < found["lift_high"] and found["controls"] <= 69
    assert result.groups["verdict"].to_list() == ["won", "won"]


def test_two_exports_are_enough_even_without_dates():
    rows = simulate(lifts=guides(1.8))
    before, after = export(rows, *FEBRUARY), export(rows, *APRIL)
    assert group(measured(pl.concat([before, after])))["verdict"] == "won"
    sides = [after.with_columns(period=pl.lit("Last")), before.with_columns(period=pl.lit("Previous"))]
    queries = pl.concat(sides).drop("start", "end").with_columns(keyword=pl.col("url").str.slice(27))
    result = qw.impact(qw.Data(traffic=queries), {"keyword": ["Guides/*"]})
    assert group(result)["verdict"] == "won" and checks(result)["Dates"] == "review"


def test_a_period_counts_unless_the_change_is_well_inside_it():
    rows = pl.concat(export(simulate(), *days) for days in (FEBRUARY, APRIL))
    on_last_day, inside = (measured(rows, GUIDES | {"date": [date(2024, 2, day)]}) for day in (29, 15))
    assert group(on_last_day)["before_end"] == FEBRUARY[1]
    assert group(inside)["lift"] is None and "Nothing before" in checks(inside)


def test_a_verdict_that_rests_on_one_page_says_so():
    result = measured(simulate(lifts=guides(0.8) | {3: (CHANGED, 9)}))
    assert group(result)["verdict"] == "won" and "One row" in checks(result)


def test_a_pages_new_queries_and_sections_count():
    rows = simulate().with_columns(keyword="url")
    new = rows.filter(pl.col("url").str.contains("guides"), pl.col("start") >= CHANGED)
    new = new.with_columns(keyword="new " + pl.col("url"), url=pl.col("url") + "#more")
    result = qw.impact(qw.Data(traffic=pl.concat([rows, new])), GUIDES)
    assert group(result)["lift_low"] < 1 < group(result)["lift_high"] and "Hidden queries" in checks(result)


def test_new_pages_have_extra_clicks_and_no_lift():
    rows = simulate().filter(pl.col("url").str.contains("shop") | (pl.col("start") >= CHANGED))
    found = group(measured(rows))
    assert (found["verdict"], found["expected"], found["lift"]) == ("won", 0, None)
    assert found["extra_clicks"] == rows.filter(pl.col("url").str.contains("guides"))["clicks"].sum()


def test_a_row_that_fell_out_of_a_cut_export_is_not_zero():
    rows = simulate()
    before, after = export(rows, *FEBRUARY), export(rows, *APRIL).filter(pl.col("clicks") >= 80)
    gone = before.join(after, on="url", how="anti").select("url", date=CHANGED)
    cut = qw.Source("Pages.csv", "Search Console", ("page_traffic",), top_rows_only=True)
    result = qw.impact(qw.Data(page_traffic=pl.concat([before, after]), sources=(cut,)), gone)
    assert set(result.rows["clicks"]) == {after["clicks"].min() / 2}
    assert group(result)["verdict"] == "inconclusive" and "Cut export" in checks(result)


def test_pages_that_never_had_a_click_have_lost_nothing():
    rows = simulate().with_columns(pl.col("clicks") * pl.col("url").str.contains("shop"))
    quiet = rows.with_columns(pl.col("clicks") * ~pl.col("url").str.contains(r"/[123]\d$"))
    assert (group(measured(quiet))["verdict"], group(measured(quiet))["lift"]) == ("inconclusive", None)


def test_with_no_fit_controls_it_says_so():
    result = measured(simulate(lifts=guides(3)), {"url": ["/*"], "date": [CHANGED]})
    assert (group(result)["verdict"], group(result)["lift"], group(result)["expected"]) == ("inconclusive", None, None)
    assert checks(result)["Controls"] == "fail"


def test_across_a_change_in_googles_counting_only_clicks_matter():
    rows, changes = simulate(first=date(2025, 7, 1)), {"folder": ["guides"], "date": [date(2025, 9, 20)]}
    one, other = (
        measured(rows, changes),
        measured(rows.with_columns(pl.col("impressions", "position").reverse()), changes),
    )
    assert one.groups.equals(other.groups) and "Google's counting" in checks(one)


def test_it_says_how_long_to_wait():
    rows = simulate(lifts=guides(1.2))
    early, late = (group(measured(rows, days=days)) for days in (1, 28))
    assert early["detectable"] > late["detectable"]
    waits = [group(measured(simulate(seed, lifts=guides(1.2)), days=1)) for seed in range(6)]
    assert any(each["wait_days"] for each in waits)
    assert all((each["wait_days"] == 0) == (each["verdict"] != "inconclusive") for each in waits)
    to_come = group(measured(rows, {"folder": ["/guides"], "date": [date(2024, 5, 1)]}))
    assert (to_come["clicks"], to_come["wait_days"]) == (None, 9 + 28)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"url": ["/nowhere"], "date": [CHANGED]}, "none of these: /nowhere"),
        ({"url": ["https://other.example/guides/1"], "date": [CHANGED]}, "none of these"),
        ({"url": ["/guides/1"]}, "have no date"),
        ({"url": ["/guides/1"], "date": ["03/04/2024"]}, "day or the month first"),
        ({"url": ["/guides/1", None], "date": [CHANGED] * 2}, "row 2 names no page"),
        ({"url": ["/guides/1", None], "keyword": [None, "maps"], "date": [CHANGED] * 2}, "count twice"),
        ({"keyword": ["maps"], "date": [CHANGED]}, "no clicks by query"),
        ({"title": ["Maps"]}, "column named url"),
    ],
)
def test_changes_that_cannot_be_measured_are_refused(changes, cause):
    with pytest.raises(qw.InputError, match=cause):
        measured(simulate(pages=12), changes)


def test_changes_are_read_as_spreadsheets_save_them_and_as_people_type_them(tmp_path):
    meant = as_changes({"url": ["/café", "/blog/*"], "date": [CHANGED] * 2, "group": ["Titles", None]})
    text = "Our log\r\nPage;Changed on;Group\r\n/café;25.03.2024;Titles\r\n;;\r\nblog/*;25.03.2024;\r\n```"
    for encoding in ("cp1252", "utf-16", "utf-8-sig"):
        (file := tmp_path / "log.csv").write_bytes(text.encode(encoding))
        assert as_changes(file).equals(meant)
    assert typed_changes("Form", ["url\tdate\tgroup", "/café\t2024-03-25\tTitles", "/blog/*"], CHANGED).equals(meant)
    assert typed_changes("Form", ["/a", "Wool Socks"])["keyword", "group"].rows() == [
        (None, "pages"),
        ("wool socks", "keywords"),
    ]


def test_a_designed_test_is_balanced_and_finds_the_lift_that_it_promised():
    found, gaps = 0, []
    for seed in range(20):
        past = qw.Data(page_traffic=simulate(seed).filter(pl.col("start") < CHANGED))
        design = qw.design_test(past, {"folder": ["/shop"]}, seed=seed)
        test, control = design.balance["clicks"]
        assert design.balance["rows"].to_list() == [35, 35]
        gaps.append(abs(test / control - 1))
        numbers = design.changes.filter(group="test")["url"].str.extract(r"(\d+)$").cast(int)
        rows = simulate(seed, lifts=dict.fromkeys(numbers, (CHANGED, 1 + design.detectable)))
        result = measured(rows, design.changes.with_columns(date=CHANGED))
        assert result.groups["group"].to_list() == ["test"] and group(result)["controls"] <= 35
        found += group(result)["verdict"] == "won"
    assert 13 <= found <= 19 and np.median(gaps) < 0.03
    again, other = (qw.design_test(past, {"folder": ["/shop"]}, seed=each).changes for each in (seed, 0))
    assert again.equals(design.changes) and not other.equals(again)


def test_the_commands_write_reports_that_hold_no_path_and_keep_text_as_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    simulate(lifts=guides(1.5)).write_csv(pages := tmp_path / "pages.csv")
    (tmp_path / "log.csv").write_text("folder,date,group\n/guides,2024-03-25,=<b>[red]titles\n/lost,2024-03-25,x\n")
    assert run(["impact", str(pages), "--changes", "log.csv"]) == 0
    assert "Won: a lift of" in (printed := capsys.readouterr().out) and "/lost" in printed
    assert run(["design", str(pages), "--candidates", "log.csv"]) == 0
    assert qw.load("queryworth-design").changes.height == 10
    written = {file.name: file.read_text("utf-8") for file in (tmp_path / "queryworth-impact").iterdir()}
    assert str(tmp_path) not in "".join(written.values())
    assert "<b>[red]" not in written["report.html"] and "'=<b>" in written["groups.csv"]


def test_search_consoles_own_exports_are_measured_and_a_lone_one_is_split(tmp_path):
    rows = simulate(lifts=guides(1.8))
    for name, (start, end) in {"before": FEBRUARY, "after": APRIL}.items():
        (tmp_path / name).mkdir()
        figures = {"Clicks": "clicks", "Impressions": "impressions", "CTR": pl.lit("3%"), "Position": "position"}
        export(rows, start, end).select(**{"Top pages": "url"}, **figures).write_csv(tmp_path / name / "Pages.csv")
        days = rows.filter(pl.col("start").is_between(start, end)).group_by("start")
        days = days.agg(pl.sum("clicks", "impressions"), pl.mean("position"))
        days.select(Date="start", **figures).write_csv(tmp_path / name / "Dates.csv")
    result = qw.impact(qw.read(tmp_path), GUIDES)
    assert group(result)["verdict"] == "won" and set(result.files) == {"before/Pages.csv", "after/Pages.csv"}
    lone = qw.read(tmp_path / "after" / "Pages.csv")
    design = qw.design_test(lone, {"folder": ["/shop"]})
    assert (design.basis, design.files) == ("assumed", ("Pages.csv",))
    with pytest.raises(qw.InputError, match="dates file"):
        qw.impact(lone, GUIDES)
