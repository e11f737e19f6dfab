import gzip
import json
import re
from datetime import UTC, datetime, timedelta

import duckdb
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

import queryworth as qw
from queryworth.demo.log import simulate_log
from queryworth.segments.log import files

CLEAN = """keyword,organic_clicks,sponsored_clicks,sponsored_shown,time
red kettle,1,0,3,2026-02-14 10:00:00
red kettle,1,0,3,2026-02-15 23:59:00
red kettle,0,0,2,2026-02-16 00:00:00
007,2,1,3,2026-02-17 08:30:00
café chair,0,1,2,2026-02-18 12:00:00
null,1,0,0,2026-02-21 09:00:00
"""
CELLS = [
    ("007", 3, False, 2, 1, 1),
    ("café chair", 2, False, 0, 1, 1),
    ("null", 0, True, 1, 0, 1),
    ("red kettle", 2, False, 0, 0, 1),
    ("red kettle", 3, True, 1, 0, 2),
]
FRAME = pl.read_csv(CLEAN.encode(), schema_overrides={"keyword": pl.String}, try_parse_dates=True)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="log.csv"):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    """Large text files are streamed by another reader."""
    if request.param == "large":
        monkeypatch.setattr(files, "SMALL_BYTES", 215)
    return request.param


@pytest.fixture(scope="module")
def simulated():
    return simulate_log(6000, 40, seed=1).searches.with_columns(pl.col("user") % 1500)


SPELLINGS = {
    "clean": CLEAN,
    "semicolons and CRLF": CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "headers in words": CLEAN.replace("keyword,organic_clicks", " Query ,Organic Clicks"),
    "keywords in other cases": CLEAN.replace("red kettle,0", "Red  KETTLE ,0"),
    "decimals": CLEAN.replace(",1,0,3", ',1.0,0,"3,0"'),
    "day first": re.sub(r"2026-02-(\d\d)", r"\1/02/2026", CLEAN),
    "zones": CLEAN.replace(" 23:59:00", "T23:59:00-08:00"),
    "unix times": CLEAN.replace("2026-02-14 10:00:00", "1771063200").replace("2026-02-16 00:00:00", "1771200000000"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON Lines": FRAME.write_ndjson(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_log_however_saved_gives_the_same_cells(spelling, saved, size):
    counts = qw.count_searches(saved(SPELLINGS[spelling]))
    assert counts.cells.rows() == CELLS
    assert counts.set_aside == {}


def test_frames_parquet_zstd_and_workbooks_give_the_same_cells(tmp_path):
    FRAME.write_parquet(tmp_path / "it's [a].parquet")
    duckdb.sql(f"COPY (FROM read_parquet('{tmp_path}/*.parquet')) TO '{tmp_path}/log.csv.zst'")
    with xlsxwriter.Workbook(tmp_path / "log.xlsx") as workbook:
        FRAME.write_excel(workbook)
    in_zone = FRAME.with_columns(pl.col("time").dt.replace_time_zone("America/Los_Angeles"))
    for log in (FRAME, in_zone.lazy(), pd.DataFrame(FRAME.to_dict(as_series=False)), *tmp_path.iterdir()):
        assert qw.count_searches(log).cells.rows() == CELLS, log


def test_patterns_folders_and_copies(saved, tmp_path):
    lines = CLEAN.splitlines(keepends=True)
    first = saved("".join(lines[:3]), "a.csv")
    FRAME[2:].write_parquet(tmp_path / "b.parquet")
    assert qw.count_searches(f"{tmp_path}/*").cells.rows() == CELLS
    saved(first.read_bytes(), "a (1).csv")
    saved("", "_SUCCESS")
    counts = qw.count_searches(tmp_path)
    assert counts.cells.rows() == CELLS
    assert counts.set_aside == {"files that are copies of another": 1}


def test_aggregated_rows_equal_their_searches(simulated):
    by_search = qw.count_searches(simulated)
    assert by_search.cells["searches"].sum() == simulated.height
    assert_frame_equal(qw.count_searches(by_search.cells).cells, by_search.cells)
    in_thousands = pl.DataFrame({"keyword": ["a", "a"], "organic_clicks": [0, 1], "searches": ["2.206", "3"]})
    assert qw.count_searches(in_thousands).cells["searches"].to_list() == [2206, 3]


def test_every_row_set_aside_is_counted(saved, size):
    header = CLEAN.splitlines()[0]
    extra = f",,,,\n ,1,0,1,2026-02-14\n{header}\nbot,700,2,1,2026-02-14\nbot,1e30,0,1,2026-02-14\n"
    counts = qw.count_searches(saved(f"February\n{CLEAN}{extra}"))
    assert counts.cells.rows() == CELLS
    assert counts.set_aside == {
        "rows above the header": 1,
        "empty rows": 1,
        "rows with no keyword": 1,
        "repeats of the header": 1,
        "searches with more clicks than a person makes": 2,
    }
    assert counts.checks[0].status == "review"
    assert qw.count_searches(saved(CLEAN + "Total,5,2,13,\n")).set_aside == {"rows of totals": 1}


def test_overlapping_exports_count_a_search_once(simulated):
    counts = qw.count_searches(pl.concat([simulated, simulated.head(100)]))
    assert (counts.cells["searches"].sum(), counts.set_aside) == (6000, {"repeats of a search": 100})
    by_keyword = simulated.drop("search_id").with_columns(query_id=pl.col("keyword").rank("dense"))
    assert qw.count_searches(by_keyword).set_aside == {}
    assert qw.count_searches(simulated.with_columns(search_id=None)).cells["searches"].sum() == 6000


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("007,2,1", "007,-2,1", r"'organic_clicks' that is .*, '-2' \(row 5\)"),
        ("007,2,1", "007,2,1.5", r"'sponsored_clicks' that is not a count, '1.5' \(row 5\)"),
        ("007,2,1", "007,,1", r"no value for 'organic_clicks' \(row 5\). Write 0"),
        ("007,2,1", "007,two,1", r"'organic_clicks' that is not a number, 'two' \(row 5\)"),
        ("2026-02-18 12:00:00", "soon", r"'time' that is not a date, 'soon' \(row 6\)"),
        ("2026-02-18 12:00:00", "2026-02-31", r"'time' that is not a date, '2026-02-31' \(row 6\)"),
        ("2026-02-18 12:00:00", "", r"no value for 'time' \(row 6\)"),
        ("2026-02-18 12:00:00", "03/02/2026", r"'time' that could have the day or the month first.*\(row 6\)"),
        ("café chair,", "café, chair,", r"more or fewer cells than the header \(row 6\)"),
        ("organic_clicks", "clicks", "no column for organic_clicks.*columns=.*Their header.*organic_clicks"),
        ("sponsored_shown", "Organic clicks", "two columns named"),
        (CLEAN.partition("\n")[2], "", "has no searches"),
        (CLEAN, "", "is empty"),
    ],
)
def test_bad_input_names_the_file_and_row(right, wrong, message, saved, size):
    with pytest.raises(qw.InputError, match=rf"log\.csv.*{message}"):
        qw.count_searches(
            [saved(CLEAN.replace("007", "008"), "fine.csv")] * ("row" in message) + [saved(CLEAN.replace(right, wrong))]
        )


def test_bad_frames_and_requests(saved):
    refused = {
        "The frame has 1 bad row.*'organic_clicks'.*row 4": {
            "log": FRAME.with_columns(organic_clicks=pl.Series([1.0, 1, 0, 0.5, 0, 1]))
        },
        "no value for 'sponsored_clicks' .row 2": {
            "log": FRAME.with_columns(sponsored_clicks=pl.Series([0, None, 0, 1, 1, 0]))
        },
        "has no searches": {"log": FRAME.clear()},
        "Cannot open nowhere": {"log": "nowhere/*.csv"},
        "damaged": {"log": saved(b"PAR1 and no more", "cut.parquet")},
        "cut.json.*broken JSON record .row 6": {"log": saved(FRAME.write_ndjson()[:-9], "cut.json")},
        "no column for user": {"log": FRAME, "one_per": "user"},
        "no column named 'device'": {"log": FRAME, "search_covariates": ["device"]},
        "already one": {"log": FRAME, "search_covariates": ["weekend"]},
        "fraction": {"log": FRAME, "fraction": 0},
        "already aggregated": {"log": FRAME.with_columns(searches=2, user=1), "one_per": "user"},
        "not a log of events": {"log": FRAME, "sponsored_when": "ad"},
        "two values of brand": {"log": FRAME, "keywords": {"keyword": ["007", "007 "], "brand": [True, False]}},
        "No keyword of the log": {"log": FRAME, "keywords": {"keyword": ["other"], "brand": [True]}},
    }
    for message, arguments in refused.items():
        with pytest.raises(qw.InputError, match=message):
            qw.count_searches(**arguments)


def test_one_search_per_user_is_fair_and_seeded():
    # Each user has nine searches alike and one that differs: choosing by contents would give it half the time.
    log = pl.DataFrame(
        {"keyword": "a", "organic_clicks": ([0] * 9 + [1]) * 2000, "ip": [f"10.0.{n // 10}" for n in range(20_000)]}
    )
    log = pl.concat([log, pl.DataFrame({"keyword": "b", "organic_clicks": [1] * 5, "ip": [None, None, "", " ", None]})])
    first, again, other = (qw.count_searches(log, one_per="ip", seed=seed) for seed in (0, 0, 1))
    assert first.keywords.select("searches", "logged_searches").rows() == [(2000, 20_000), (5, 5)]
    assert first.cells["searches"][1] == pytest.approx(200, abs=45)
    assert first.cells.equals(again.cells) and not first.cells.equals(other.cells)
    assert "10.0" not in str(vars(first))


def test_the_papers_preparations(simulated):
    whole = qw.count_searches(simulated)
    keywords_first = qw.count_searches(simulated, one_per="user", sample_keywords=10)
    users_first = qw.count_searches(simulated, one_per="user", sample_keywords=10, order="users_first")
    neither = qw.count_searches(simulated, sample_keywords=10, fraction=0.5)
    theirs = simulated.filter(pl.col("keyword").is_in(keywords_first.keywords["keyword"].implode()))
    assert keywords_first.cells["searches"].sum() == theirs["user"].n_unique() > users_first.cells["searches"].sum()
    assert neither.before_fraction["searches"].sum() == theirs.height
    assert neither.cells["searches"].sum() == pytest.approx(theirs.height / 2, rel=0.1)
    for counts in (keywords_first, users_first, neither):
        ranked = counts.keywords.join(whole.keywords, on="keyword")
        assert ranked.height == 10 and ranked["popularity_rank"].equals(
            ranked["popularity_rank_right"], check_names=False
        )
    shuffled = qw.count_searches(simulated.reverse(), one_per="user", sample_keywords=10)
    assert_frame_equal(shuffled.cells, keywords_first.cells)


def test_keyword_characteristics(saved):
    log = pl.DataFrame(
        {
            "keyword": ["Acme kettle", "acme kettle", "acmex", "kettle at cartwick.com", "电热水壶价格"],
            "organic_clicks": 1,
        }
    )
    counts = qw.count_searches(log, brands=["ACME"], retailers="cartwick")
    assert counts.keywords.select("popularity_rank", "retailer", "brand", "length").rows() == [
        (1, False, True, 2),
        (3, False, False, 1),
        (3, True, False, 3),
        (3, False, False, 3),
    ]
    table = saved("Keyword;Brand;Retailer;Price\nacme kettle;yes;no;19,5\nACMEX;no;no;3\n", "table.csv")
    counts = qw.count_searches(log, table, keyword_covariates=["price"])
    assert counts.keyword_covariates == ("brand", "length", "price")
    assert counts.keywords["price"].to_list() == [19.5, 3, None, None]
    assert any("price is unknown for 2 of 4" in check.finding for check in counts.checks)


@pytest.mark.parametrize("as_file", [False, True])
def test_a_keyword_tables_columns_are_used_or_named(as_file, saved):
    def count(names, **options):
        table = pl.DataFrame(dict(zip(names, (["007", "null"], [True, False], [False, True]), strict=True)))
        return qw.count_searches(FRAME, saved(table.write_csv(), "table.csv") if as_file else table, **options)

    assert count(["Query", "is_brand", "Has retailer"]).keyword_covariates == ("retailer", "brand", "length")
    unread = count(["keyword", "Ours?", "shop"])
    (check,) = (check for check in unread.checks if check.name == "keyword table")
    assert check.status == "review" and "changes nothing" in check.finding and "Ours?, shop" in check.finding
    mapped = count(["Term", "Ours?", "brand"], columns={"Term": "keyword", "Ours?": "brand", "brand": "ignore"})
    assert mapped.keywords.filter("brand")["keyword"].to_list() == ["007"]
    assert "keyword table" not in [check.name for check in mapped.checks]
    with pytest.raises(qw.InputError, match="keyword table has no column named 'Theirs'"):
        count(["keyword", "Ours?", "shop"], columns={"Theirs": "brand"})


def test_search_covariates_of_the_users_own():
    log = FRAME.with_columns(pl.Series('on "phone"', ["yes", "no"] * 3), sponsored_shown=3).rename({"keyword": "Term"})
    counts = qw.count_searches(log, search_covariates=['on "phone"'], columns={"Term": "keyword"})
    assert counts.search_covariates == ("weekend", 'on "phone"')
    assert counts.cells.filter('on "phone"')["searches"].sum() == 3


def _events():
    def query(number, text):
        return {"query_id": f"q{number}", "client_id": f"c{number % 2}", "user_query": text, "timestamp": when(number)}

    def event(action, number, slot, item):
        attributes = {"object": {"object_id": item, "slot": slot}}
        return {
            "action_name": action,
            "query_id": f"q{number}",
            "timestamp": when(number),
            "event_attributes": attributes,
        }

    def when(number):
        return (datetime(2026, 2, 13, 20, tzinfo=UTC) + timedelta(number)).isoformat()

    queries = [query(0, "Kettle"), query(1, "kettle"), query(2, "tent"), query(2, "tent")]
    clicks = [event("click", 0, "free", 1), event("click", 0, "free", 2), event("click", 0, "paid", 3)]
    others = [clicks[0], event("click", 9, "free", 1), event("impression", 0, "paid", 3), event("hover", 1, "free", 1)]
    return ["".join('{"index": {}}\n' + json.dumps(row) + "\n" for row in rows) for rows in (queries, clicks + others)]


def test_a_log_of_events(saved, size):
    queries, events = _events()
    for log in (saved(queries + events, "all.ndjson"), [saved(queries, "q.ndjson"), saved(events, "e.ndjson")]):
        counts = qw.count_searches(log, sponsored_when="event_attributes.object.slot=paid")
        assert counts.cells.rows() == [
            ("kettle", 0, True, 0, 0, 1),
            ("kettle", 1, False, 2, 1, 1),
            ("tent", 0, True, 0, 0, 1),
        ]
        assert counts.set_aside == {
            "repeats of a query": 1,
            "clicks whose query is not in the log": 1,
            "repeats of a click": 1,
            "events other than queries and clicks": 1,
        }
    assert qw.count_searches(log).cells["organic_clicks"].max() == 3
    assert qw.count_searches(log, one_per="user").cells["searches"].sum() == 2
    with pytest.raises(qw.InputError, match="No event has the attribute"):
        qw.count_searches(log, sponsored_when="event_attributes.slot")


@pytest.mark.parametrize("wrapping", ["none", "hits", "response"])
def test_a_log_of_events_as_opensearch_exports_it(saved, wrapping):
    records = [json.loads(line) for line in "".join(_events()).splitlines() if "index" not in line]
    records = [record | {"query": '{"match_all": {}}'} if "user_query" in record else record for record in records]
    hits = [{"_index": "ubi", "_id": str(number), "_source": record} for number, record in enumerate(records)]
    documents = {"none": records, "hits": hits, "response": [{"took": 1, "hits": {"total": 11, "hits": hits}}]}
    log = saved("\n".join(map(json.dumps, documents[wrapping])), "ubi.json")
    counts = qw.count_searches(log, sponsored_when="event_attributes.object.slot=paid")
    assert counts.cells.rows() == [
        ("kettle", 0, True, 0, 0, 1),
        ("kettle", 1, False, 2, 1, 1),
        ("tent", 0, True, 0, 0, 1),
    ]
    assert qw.count_searches(log, one_per="user").cells["searches"].sum() == 2
    with pytest.raises(qw.InputError, match="count_searches"):
        qw.read(log)


@pytest.mark.parametrize("path", ["timestamp", "_source.timestamp"])
def test_a_field_inside_source_can_be_ignored(saved, path):
    records = [{"query_id": 1, "user_query": "kettle", "timestamp": "soon"}, {"query_id": 1, "action_name": "click"}]
    log = saved("\n".join(json.dumps({"_id": "a", "_source": record}) for record in records), "ubi.json")
    with pytest.raises(qw.InputError, match="soon") as refusal:
        qw.count_searches(log)
    for columns in ({path: "ignore"}, refusal.value.remedies[-1].example):
        assert qw.count_searches(log, columns=columns).cells.rows() == [("kettle", 1, 0, 1)]


def test_a_log_of_events_flattened_to_a_table(saved):
    queries = saved("_source.query_id,_source.query,_source.user_query\n1,{},kettle\n2,{},tent\n", "queries.csv")
    events = saved("_source.query_id,_source.action_name\n1,click\n", "events.csv")
    cells = qw.count_searches([queries, events]).cells
    assert cells.select("keyword", "organic_clicks").rows() == [("kettle", 1), ("tent", 0)]


def test_exploration_of_a_log_counted_by_hand():
    found = qw.explore_searches(qw.count_searches(FRAME))
    assert found.clicks["share"].to_list() == pytest.approx([1 / 6, 4 / 6, 0, 1 / 6, 0, 0, 0, 0])
    assert found.dual_clicks.filter(pl.col("share") > 0).with_columns(pl.col("share").round(9)).rows() == [
        ("0", "1", 0.2),
        ("1", "0", 0.6),
        ("2", "1", 0.2),
    ]
    assert found.statistics.row(2)[:3] == (
        "organic_clicks",
        pytest.approx(5 / 6),
        pytest.approx(FRAME["organic_clicks"].std()),
    )
    assert found.sponsored_share == pytest.approx(2 / 7)
    assert found.sponsored_quartiles["sponsored_share"].to_list() == pytest.approx([1, 1 / 3, 0, 0])
    rates = pl.DataFrame({"organic": [2.0, 0, 1, 2 / 3], "sponsored": [1, 1, 0, 0]})
    assert found.correlations["correlation"][0] == pytest.approx(rates.select(pl.corr("organic", "sponsored")).item())
