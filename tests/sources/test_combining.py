"""Several exports of search traffic count each click once, or ask."""

import os
import tempfile
import zipfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings, strategies as st
from polars.testing import assert_frame_equal
from sources import made_up
from sources.daily_site import KEYWORDS, SITE, day, export, planned, searches, sheet, summed

import queryworth as qw
from queryworth.cli.app import run
from queryworth.data.history import traffic_by_period
from queryworth.prose import short_names

ROWS, HALF_YEAR = searches(), searches(180)
CLICKS = ROWS["clicks"].sum()
ROAD, AGO = pl.col("query").str.starts_with("road"), pl.col("ago")
BULK_COLUMNS = "data_date,site_url,query,url,country,impressions,clicks,sum_position\n"


def latest(folder, **options):
    return traffic_by_period(qw.read(folder, **options)).latest


def clicks(folder, **options):
    return latest(folder, **options).keywords["clicks"].sum()


def notes(data):
    return " ".join(note for source in data.sources for note in source.notes)


@pytest.mark.parametrize(
    ("filters", "part"),
    [({"Page": "+/road/"}, ROAD), ({"Query": "+road"}, ROAD), ({"Device": "Mobile"}, pl.col("device") == "Mobile")],
)
def test_a_later_subset_never_replaces_the_whole(tmp_path, filters, part):
    export(whole := HALF_YEAR.filter(pl.col("ago").is_between(1, 90)), tmp_path / "site.zip")
    export(ROWS.filter(part), tmp_path / "part.zip", **filters)
    data = qw.read(tmp_path)
    assert {data.table(name)["clicks"].sum() for name in ("traffic", "pages", "totals")} == {whole["clicks"].sum()}
    assert "of those in site.zip" in notes(data)


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [("Device", "Desktop", "Mobile"), ("Country", "France", "Spain"), ("Page", "+/a/", "-/a/")],
)
def test_disjoint_parts_add_up_though_exported_a_day_apart(tmp_path, kind, one, other):
    first = ROWS.filter(device="Desktop")
    second = HALF_YEAR.filter(pl.col("ago").is_between(1, 90), device="Mobile")
    export(first, tmp_path / "a.zip", **{kind: one})
    export(second, tmp_path / "b.zip", **{kind: other})
    assert (clicks(tmp_path), latest(tmp_path).days) == (first["clicks"].sum() + second["clicks"].sum(), 90)
    assert qw.read(tmp_path).pages["clicks"].sum() == clicks(tmp_path)


def test_the_market_asked_for_wins_over_all_countries(tmp_path):
    export(ROWS, tmp_path / "all.zip")
    export(french := ROWS.filter(device="Mobile"), tmp_path / "fr.zip", Country="France")
    assert (clicks(tmp_path), clicks(tmp_path, market="fr")) == (CLICKS, french["clicks"].sum())


def test_both_devices_stand_for_the_whole_where_it_has_no_figures(tmp_path):
    export(HALF_YEAR.filter(pl.col("ago") >= 90), tmp_path / "spring.zip")
    for device in ("Desktop", "Mobile"):
        export(ROWS.filter(device=device), tmp_path / f"{device}.zip", Device=device)
    assert (clicks(tmp_path), latest(tmp_path).end) == (CLICKS, day(0))


def test_files_named_for_their_devices_add_up(tmp_path):
    for device in ("Desktop", "Mobile"):
        (tmp_path / f"queries {device}.csv").write_text(sheet(ROWS.filter(device=device)))
    assert clicks(tmp_path) == CLICKS


def test_image_search_is_not_added_to_the_web(tmp_path):
    export(ROWS, tmp_path / "web.zip", Search_type="Web (text-based)")
    export(searches(seed=1), tmp_path / "images.zip", Search_type="Image")
    assert clicks(tmp_path) == CLICKS


@pytest.mark.parametrize(
    ("rows", "filters", "cause"),
    [
        (ROWS.filter(ROAD), {"Page": "+/road/"}, "may overlap"),
        (HALF_YEAR.filter(pl.col("ago") >= 90, device="Mobile"), {"Device": "Mobile"}, "not of one period"),
        (
            ROWS.filter(device="Mobile").with_columns(pl.col("impressions") * 2),
            {"Device": "Desktop"},
            "different figures",
        ),
    ],
)
def test_what_cannot_be_told_is_asked_naming_the_files(tmp_path, rows, filters, cause):
    export(ROWS.filter(device="Desktop"), tmp_path / "one.zip", Device="Desktop")
    export(rows, tmp_path / "other.zip", **filters)
    with pytest.raises(qw.InputError, match=rf"{cause}.*one\.zip.*other\.zip"):
        qw.read(tmp_path)


def test_two_undated_files_are_a_question_unless_they_agree(tmp_path):
    (tmp_path / "Queries.csv").write_text(sheet(ROWS))
    (tmp_path / "Queries (1).csv").write_text(sheet(ROWS.filter(ROAD)))
    assert clicks(tmp_path) == CLICKS
    (tmp_path / "Queries (1).csv").write_text(sheet(ROWS.filter(pl.col("ago") < 60)))
    with pytest.raises(qw.InputError, match=r"Queries \(1\)\.csv, Queries\.csv"):
        qw.read(tmp_path)


def test_a_filtered_export_adds_what_was_cut_and_leaves_the_curve(tmp_path):
    rows = searches(28, keywords=[f"{keyword} {size}" for size in range(10) for keyword in KEYWORDS])
    ranked = summed(rows, "query").filter(pl.col("clicks") >= 3)["query"]
    export(rows.filter(pl.col("query").is_in(ranked.implode())), tmp_path / "top.zip")
    alone = planned(tmp_path)
    export(rows.filter(ROAD), tmp_path / "road.zip", Query="+road")
    both = planned(tmp_path)
    assert set(both.keywords["keyword"]) == {*ranked, *rows.filter(ROAD)["query"]} != set(ranked)
    assert both.curve.rates["site"].to_list() == pytest.approx(alone.curve.rates["site"].to_list(), rel=0.01)


@pytest.mark.parametrize(
    ("every", "name", "last"),
    [("1d", "%F", 90), ("1w", "%Y%m%d", 83), ("1mo", "%Y-%m", 30)],
    ids=["days", "weeks", "months"],
)
def test_files_named_for_their_periods_add_up(tmp_path, every, name, last):
    rows = {"1d": ROWS, "1w": searches(90).filter(pl.col("ago").is_between(6, 89)), "1mo": searches(91)}[every]
    for (start,), own in rows.group_by(pl.col("date").dt.truncate(every)):
        (tmp_path / f"Queries-{start:{name}}.csv").write_text(sheet(own))
    assert qw.read(tmp_path).traffic["clicks"].sum() == rows["clicks"].sum()
    assert latest(tmp_path).days in (last, last + 1)


@pytest.mark.parametrize("name", ["{0:%m}/Queries-{0}.csv", "{0}/Queries.csv"])
def test_sparse_days_in_several_folders_add_up_beside_one_file_of_dates(save, tmp_path, name):
    rows = ROWS.filter(AGO < 40, AGO % 3 != 1, AGO % 5 != 0)
    for (on,), own in rows.group_by("date"):
        save(sheet(own), name.format(on))
    save(sheet(rows, "date"), "Dates.csv")
    assert clicks(tmp_path) == rows["clicks"].sum()


@pytest.mark.parametrize(
    ("name", "keywords", "shift"),
    [("Queries-{}.csv", 8, 1), ("Queries-{}.csv", 40, 0), ("a.example-Performance-on-Search-{}.csv", 1, 1)],
)
def test_two_downloads_are_not_two_days(save, tmp_path, name, keywords, shift):
    rows = HALF_YEAR.filter(pl.col("index") < keywords)
    for ago in (0, 1):
        save(sheet(rows.filter(AGO.is_between(ago * shift, ago * shift + 89))), name.format(day(ago)))
    assert clicks(tmp_path) == rows.filter(AGO < 90)["clicks"].sum()


@pytest.mark.parametrize("names", [("one-{}", "other-{}"), ("{}", "{} - Copy"), ("{} may", "{} june")])
def test_loose_files_are_paired_by_what_their_names_share(save, tmp_path, names):
    for name, device in zip(names, ("Desktop", "Mobile"), strict=True):
        for kind, by in (("Queries", "query"), ("Pages", "page"), ("Dates", "date")):
            save(sheet(ROWS.filter(device=device), by), f"{name.format(kind)}.csv")
        save(f"Filter,Value\nDevice,{device}", f"{name.format('Filters')}.csv")
    assert (clicks(tmp_path), latest(tmp_path).days) == (CLICKS, 90)


def test_two_files_of_dates_for_one_of_queries_are_a_question(save, tmp_path):
    for name, rows, by in (("Queries", ROWS, "query"), ("Dates", ROWS, "date"), ("Chart", HALF_YEAR, "date")):
        save(sheet(rows, by), f"{name}.csv")
    with pytest.raises(qw.InputError, match=r"came with Queries\.csv: Chart\.csv, Dates\.csv"):
        qw.read(tmp_path)


def test_a_device_is_the_same_in_any_language(tmp_path):
    export(ROWS, tmp_path / "a.zip", Device="Mobile")
    export(ROWS, tmp_path / "b.zip", Gerät="Mobil")
    assert clicks(tmp_path) == CLICKS


def test_patterns_of_pages_are_not_taken_for_separate_folders(tmp_path):
    export(ROWS.filter(ROAD), tmp_path / "a.zip", Page="~road")
    export(ROWS, tmp_path / "b.zip", Page="~road|a")
    with pytest.raises(qw.InputError, match="may overlap"):
        qw.read(tmp_path)


def test_a_later_subset_that_states_no_filter_is_a_question(tmp_path):
    export(HALF_YEAR.filter(AGO.is_between(1, 90)), tmp_path / "site.zip")
    export(ROWS.filter(ROAD), tmp_path / "road.zip")
    with pytest.raises(qw.InputError, match=r"different clicks on the same days.*road\.zip, site\.zip"):
        qw.read(tmp_path)


def test_days_that_differ_are_a_question_unless_one_file_holds_the_other(read):
    desktop, mobile = (summed(ROWS.filter(device=each), "date", "query").write_csv() for each in ("Desktop", "Mobile"))
    assert read(mobile, summed(ROWS, "date", "query").write_csv()).traffic["clicks"].sum() == CLICKS
    with pytest.raises(qw.InputError, match="different figures"):
        read(desktop, mobile)


@pytest.mark.parametrize(("part", "days"), [(AGO < 60, 60), (AGO < 7, 180), (pl.col("index") == 30, 180)])
def test_recent_days_win_over_a_long_export_unless_they_are_few_or_of_few_queries(tmp_path, part, days):
    export(HALF_YEAR, tmp_path / "long.zip")
    summed(HALF_YEAR.filter(part), "date", "query").write_csv(tmp_path / "days.csv")
    assert (clicks(tmp_path), latest(tmp_path).days) == (HALF_YEAR.filter(days > AGO)["clicks"].sum(), days)


@pytest.mark.parametrize(
    "columns", [{"device": "MOBILE"}, {"country": "fra"}, {"market": "fr", "pulled_from": "Google"}]
)
def test_days_that_all_name_one_device_or_country_are_a_part_of_the_whole(tmp_path, columns):
    export(whole := HALF_YEAR.filter(AGO.is_between(1, 90)), tmp_path / "site.zip")
    days = summed(ROWS.filter(device="Mobile"), "date", "query")
    days.with_columns(pl.lit(value).alias(name) for name, value in columns.items()).write_csv(tmp_path / "days.csv")
    assert clicks(tmp_path) == whole["clicks"].sum()


MONDAYS = pl.col("date").dt.truncate("1w")


@pytest.mark.parametrize(
    ("header", "when", "by_file", "end"),
    [
        ("period", pl.col("date").dt.strftime("%b %Y"), False, day(30)),
        ("period", pl.col("date").dt.strftime("%Y%m"), False, day(30)),
        ("date", pl.col("date").dt.month_end(), False, day(30)),
        ("date", pl.col("date").dt.month_start(), True, day(30)),
        ("week", pl.col("date").dt.strftime("%G-W%V"), False, day(27)),
        ("week", MONDAYS, False, day(27)),
        ("date", MONDAYS, True, day(27)),
        ("date", MONDAYS.clip(day(179)), False, day(27)),
        ("date", pl.when(AGO.is_between(139, 145)).then(day(152)).otherwise(MONDAYS), False, day(27)),
    ],
)
def test_weeks_and_months_are_known_however_they_are_written(read, header, when, by_file, end):
    rows = summed(HALF_YEAR.filter(AGO >= 25).with_columns(when.alias(header)), header, "query")
    data = read(*(each.write_csv() for each in (rows.partition_by(header) if by_file else [rows])))
    period = traffic_by_period(data).latest
    assert (period.end, period.days) == (end, 31 if end == day(30) else 91)
    assert (
        period.keywords["clicks"].sum()
        == HALF_YEAR.filter(pl.col("date").is_between(period.start, end))["clicks"].sum()
    )


def test_rows_with_their_own_first_and_last_days_are_one_period(read):
    data = read("query,clicks,start,end\na,3,2026-01-01,2026-01-31\nb,4,2026-01-03,2026-01-09")
    assert data.traffic.select(pl.sum("clicks"), pl.col("start", "end").n_unique()).row(0) == (7, 1, 1)


def test_days_pasted_again_after_they_were_revised_count_once(read):
    early = ROWS.filter(AGO > 30, (AGO > 32) | (pl.col("device") == "Mobile"))
    pasted = pl.concat(summed(rows, "date", "query") for rows in (early, ROWS.filter(AGO < 60)))
    assert read(pasted.write_csv()).traffic["clicks"].sum() == CLICKS


def test_a_window_downloaded_each_day_is_not_added_up(tmp_path):
    for ago in range(4):
        window = HALF_YEAR.filter(pl.col("ago").is_between(ago, ago + 89))
        (tmp_path / f"Queries-{day(ago)}.csv").write_text(sheet(window))
    assert clicks(tmp_path) == HALF_YEAR.filter(pl.col("ago") < 90)["clicks"].sum()


@pytest.mark.parametrize("by", [("date", "query"), ("query",)])
def test_rows_pasted_twice_count_once(tmp_path, by):
    pl.concat([summed(ROWS, *by)] * 2).write_csv(tmp_path / "pasted.csv")
    assert clicks(tmp_path) == CLICKS


def test_equal_rows_of_a_file_split_by_something_unseen_add_up(tmp_path):
    ROWS.select("date", "query", "clicks", "impressions", "position").write_csv(tmp_path / "by device.csv")
    assert clicks(tmp_path) == CLICKS


def saved_in_turn(folder, *files):
    for minute, (name, text) in files:
        (folder / name).write_text(text)
        os.utime(folder / name, (1e9 + 60 * minute,) * 2)


@pytest.mark.parametrize(("minute", "dated"), [(30, 1), (29.9, 1), (0.1, 0)])
def test_a_lone_dates_file_goes_with_the_queries_saved_with_it(tmp_path, minute, dated):
    months = [ROWS.filter(pl.col("ago") // 30 == back) for back in (1, 0)]
    dates = sheet(months[dated].with_columns(pl.col("clicks") * 2), "date")
    files = [(0, ("Queries.csv", sheet(months[0]))), (30, ("Queries (2).csv", sheet(months[1])))]
    saved_in_turn(tmp_path, *files, (minute, ("Dates.csv", dates)))
    assert (clicks(tmp_path), latest(tmp_path).days) == (months[dated]["clicks"].sum(), 30)


def test_a_lone_dates_file_is_a_question_where_nothing_tells(tmp_path):
    dates = sheet(ROWS.with_columns(pl.col("clicks") * 2), "date")
    files = [("Queries.csv", sheet(ROWS)), ("Queries (2).csv", sheet(searches(seed=1))), ("Dates.csv", dates)]
    saved_in_turn(tmp_path, *((0, file) for file in files))
    with pytest.raises(qw.InputError, match=r"which of these Dates\.csv came with"):
        qw.read(tmp_path)


@pytest.mark.parametrize("own_is_lone", [False, True])
def test_another_sites_export_is_a_rivals(tmp_path, own_is_lone):
    (tmp_path / "Queries.csv").write_text(sheet(ROWS)) if own_is_lone else export(ROWS, tmp_path / "own.zip")
    theirs = searches(site="cogs.example", seed=5).with_columns(position=pl.col("position") / 4 + 1)
    export(theirs, tmp_path / "rival.zip")
    plan = planned(tmp_path, SITE, days=90)
    assert plan.keywords["clicks_observed"].sum() == CLICKS
    assert not plan.pages["page"].str.contains("cogs").any()
    assert "as a rival's" in notes(plan)
    assert planned(tmp_path, "cogs.example").keywords["clicks_observed"].sum() >= theirs["clicks"].sum()
    with pytest.raises(qw.InputError, match="several sites"):
        planned(tmp_path)


def test_a_subdomains_export_is_a_part_of_the_domains(tmp_path):
    rows = ROWS.with_columns(pl.when(ROAD).then(pl.col("page").str.replace("//", "//shop.")).otherwise("page"))
    export(rows, tmp_path / "domain.zip")
    export(rows.filter(ROAD, pl.col("ago") < 30), tmp_path / "shop.zip")
    assert clicks(tmp_path) == CLICKS


@pytest.mark.parametrize(("factor", "site"), [(1.1, "cogs.example"), (4, None)])
def test_rankings_are_the_sites_own_only_if_its_queries_agree(tmp_path, factor, site):
    (tmp_path / "Queries.csv").write_text(sheet(ROWS))
    places = summed(ROWS, "query").select("query", pl.col("position") * factor, url=pl.lit("https://cogs.example/a"))
    places.write_csv(tmp_path / "positions.csv")
    assert planned(tmp_path).site == site
    if site is None:
        assert not planned(tmp_path, SITE).keywords["url"].count()
    else:
        with pytest.raises(qw.InputError, match="not among"):
            planned(tmp_path, SITE)


def test_the_bulk_exports_two_tables_are_one_traffic(read):
    by_page = BULK_COLUMNS + "".join(
        f"2026-03-14,sc-domain:a.example,tea,https://a.example/{page},gbr,10,1,0\n" for page in "xy"
    )
    by_site = "data_date,site_url,query,impressions,clicks,sum_top_position\n2026-03-14,sc-domain:a.example,tea,10,2,0"
    data = read(by_page, by_site)
    assert data.totals.select("clicks", "impressions").rows() == [(2, 10)]
    assert (data.traffic["clicks"].sum(), data.page_traffic["clicks"].sum()) == (2, 2)
    longer = traffic_by_period(read(by_page, by_site + "\n2026-03-15,sc-domain:a.example,tea,20,3,0"))
    assert (longer.latest.keywords["clicks", "impressions"].rows(), longer.site_clicks) == ([(5, 30)], 5)


def test_each_countrys_own_page_is_shown_to_other_searchers(read):
    lines = (
        f"2026-03-14,sc-domain:a.example,tea,https://a.example/{at},{at},100,5,100\n" for at in ("gbr", "usa", "irl")
    )
    period = traffic_by_period(read(BULK_COLUMNS + "".join(lines))).latest
    assert period.keywords.select("clicks", "impressions", "position").rows() == [(15, 300, 2)]


def test_equal_rows_in_a_bulk_exports_files_add_up_but_a_repeated_day_does_not(read):
    def lines(keywords, on=14):
        return "".join(f"2026-03-{on},sc-domain:a.example,{each},https://a.example/,gbr,10,1,0\n" for each in keywords)

    assert read(BULK_COLUMNS + lines("aab"), BULK_COLUMNS + lines("ac")).traffic["clicks"].sum() == 5
    overlapping = (BULK_COLUMNS + lines("abcde", first) + lines("abcde", first + 1) for first in (14, 15))
    assert read(*overlapping).traffic["clicks"].sum() == 15


def test_bings_days_are_not_spliced_into_googles(read):
    bing = "Date,Clicks,Impressions,Avg. CTR\n3/29/2026 12:00:00 AM,1,14,7.14"
    assert read(made_up.DATES, bing).totals.height == 28
    assert read(bing).totals.height == 1
    assert read(made_up.DATES, "Date,Clicks\n2026-03-29,1").totals.height == 28


def test_a_page_and_its_sections_are_one_listing(read):
    rows = "/a,10,300,3\n/a#size,1,280,3\n/a#care,0,280,4\n"
    by_query = read("page,clicks,impressions,position,query\n" + rows.replace("\n", ",tea\n")).traffic
    for table in (by_query, read("page,clicks,impressions,position\n" + rows).pages):
        assert table.select("url", "clicks", "impressions", "position").rows() == [("/a", 11, 300, 3)]


def test_a_meaning_is_for_the_file_that_it_names(save, capsys):
    first, second = save("Term,Rank\ntea,90", "a.csv"), save("keyword,Rank\ncup,3", "b.csv")
    data = qw.read(first, second, columns={"a.csv": {"Term": "keyword", "Rank": "volume"}})
    assert (data.keywords["keyword", "volume"].rows(), data.rankings["keyword", "position"].rows()) == (
        [("tea", 90)],
        [("cup", 3)],
    )
    assert run(["inspect", str(first), "--column", "a.csv:Term=keyword", "--table", "rankings"]) == 0
    assert ",tea,90" in capsys.readouterr().out
    with pytest.raises(qw.InputError, match=r"No file named 'b\.csv' has a column named 'Term'"):
        qw.read(second, columns={"b.csv": {"Term": "keyword"}})


def test_a_meaning_for_a_table_of_ones_own_leaves_vendors_exports_alone(read):
    data = read("keyword,Impressions\ncup,900", made_up.QUERIES, columns={"Impressions": "volume"})
    assert (data.keywords["volume"].to_list(), data.traffic["impressions"].max()) == ([900], 34000)
    assert read(made_up.MAGIC, columns={"Keyword Difficulty": "ignore"}).keywords["difficulty"].count() == 0


def test_a_plan_says_what_each_export_was_used_for_and_leaks_nothing_else(tmp_path, capsys):
    (folder := tmp_path / "confidential-client").mkdir()
    export(ROWS, folder / "site.zip")
    export(ROWS.filter(ROAD), folder / "road.zip", Page="+/road/")
    (folder / "wages-zebedee.csv").write_text("Zebedee Smith,51000\n")
    assert run(["inspect", str(folder)]) == 0
    assert f"Used for clicks by query ({day(89)} to {day(0)})" in capsys.readouterr().out

    files = qw.write(planned(folder), tmp_path / "out")
    with zipfile.ZipFile(tmp_path / "out" / "plan.xlsx") as book:
        written = b"".join([*(file.read_bytes() for file in files), *map(book.read, book.namelist())]).lower()
    assert b"zebedee" not in written and b"confidential" not in written
    for said in (b"1 file of another kind was passed over", b"being a part (page +/road/) of those in site.zip"):
        assert said in written


DAILY = summed(ROWS, "date", "query", "page")


@pytest.fixture(scope="module")
def whole_plans(tmp_path_factory):
    DAILY.write_csv((daily := tmp_path_factory.mktemp("daily")) / "days.csv")
    export(ROWS, (zipped := tmp_path_factory.mktemp("zipped")) / "site.zip")
    return planned(daily), planned(zipped)


def assert_same_plan(one, other, tolerance):
    for name, key in (("keywords", "keyword"), ("pages", "page")):
        assert_frame_equal(
            getattr(one, name).sort(key), getattr(other, name).sort(key), rel_tol=tolerance, abs_tol=tolerance
        )


NAMES = st.lists(
    st.text("abcxyz _-", min_size=1, max_size=6).map(lambda name: f"x{name}x"), min_size=4, max_size=4, unique=True
)


@settings(max_examples=6)
@given(NAMES, st.sampled_from(["date", "query", "page"]), st.integers(0, 99), st.booleans())
def test_splitting_repeating_reordering_or_renaming_days_does_not_change_the_plan(whole_plans, names, by, seed, repeat):
    pieces = DAILY.sample(fraction=1, shuffle=True, seed=seed).with_columns(piece=pl.col(by).hash(seed) % 3)
    pieces = pieces.partition_by("piece", include_key=False)
    with tempfile.TemporaryDirectory() as folder:
        for name, piece in zip(names, pieces + [DAILY.head(500)] * repeat, strict=False):
            piece.write_csv(Path(folder, f"{name}.csv"))
        assert_same_plan(planned(folder), whole_plans[0], 1e-4)


@settings(max_examples=6)
@given(NAMES, st.booleans(), st.booleans(), st.sampled_from([None, "Page", "Query", "Country"]))
def test_splitting_or_repeating_an_export_or_adding_a_subset_does_not_change_the_plan(
    whole_plans, names, split, repeat, subset
):
    files = [(ROWS.filter(device=each), {"Device": each}) for each in ("Desktop", "Mobile")] if split else [(ROWS, {})]
    files += files[:1] * repeat
    if subset:
        files.append((files[0][0].filter(ROAD), files[0][1] | {subset: "Spain" if subset == "Country" else "+road"}))
    with tempfile.TemporaryDirectory() as folder:
        for name, (rows, filters) in zip(names, files, strict=False):
            export(rows, Path(folder, f"{name}.zip"), **filters)
        assert_same_plan(planned(folder), whole_plans[1], 1e-4)


def test_a_file_is_named_with_no_more_folders_than_tell_it_apart():
    paths = ["/home/me/a.csv", "/home/me/old/a.csv", "/home/me/b.zip/in/a.csv", "/x/y/2025/c.csv", "/z/2026/c.csv"]
    assert list(map(short_names(paths).get, paths)) == [
        "a.csv",
        "old/a.csv",
        "b.zip/in/a.csv",
        "2025/c.csv",
        "2026/c.csv",
    ]


@pytest.mark.parametrize("name", ["Deutschland", "ドイツ"])
def test_one_country_named_in_two_languages_counts_once(tmp_path, name):
    export(ROWS, tmp_path / "a.zip", Country="Germany")
    export(ROWS, tmp_path / "b.zip", Country=name)
    assert clicks(tmp_path) == CLICKS
