"""Files as people save or type them give the same tables as a clean one, or a message that names the cause."""

import csv
import gzip
import io
import unicodedata

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from sources import made_up

import queryworth as qw
from queryworth.data.spans import days_named
from queryworth.data.tables import SCHEMAS, normal_keyword, normal_keywords, tidy_text
from queryworth.sources.dates import parse_date, parse_span
from queryworth.sources.decoding import decode
from queryworth.sources.fields import header_key

with_files = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])


def rewritten(text, change=lambda rows: rows, **dialect):
    written = io.StringIO()
    csv.writer(written, **dialect).writerows(change(list(csv.reader(io.StringIO(text)))))
    return written.getvalue()


def as_frame(text):
    return pl.read_csv(text.encode())


def written_by(method, text):
    buffer = io.BytesIO()
    getattr(as_frame(text), method)(buffer)
    return buffer.getvalue()


def decimal_commas(rows):
    return [
        [cell.replace(".", ",") if n and cell[:1].isdigit() else cell for n, cell in enumerate(row)] for row in rows
    ]


SAVINGS = {
    "tabs in UTF-16": lambda text: rewritten(text, delimiter="\t", quoting=csv.QUOTE_ALL).encode("utf-16"),
    "German Excel": lambda text: rewritten(text, decimal_commas, delimiter=";").encode("cp1252"),
    "mark and Mac line ends": lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "title rows": lambda text: "sep=,\nKeywords\nExported, by me\n\n" + text,
    "empty rows and columns": lambda text: rewritten(
        text, lambda rows: [r for row in rows for r in (["", *row, ""], [])]
    ),
    "spaces": lambda text: rewritten(text, lambda rows: [[f" {cell} " for cell in row] for row in rows]),
    "capitals": lambda text: rewritten(text, lambda rows: [[cell.upper() for cell in rows[0]], *rows[1:]]),
    "columns reversed": lambda text: rewritten(text, lambda rows: [row[::-1] for row in rows]),
    "line breaks": lambda text: rewritten(
        text, lambda rows: [[cell.replace("n t", "n \nt") for cell in row] for row in rows]
    ),
    "header again": lambda text: text + text.splitlines()[0],
    "code fence": lambda text: f"```csv\n{text}```\n",
    "gzip": lambda text: gzip.compress(text.encode()),
    "xlsx": lambda text: written_by("write_excel", text),
    "Parquet": lambda text: written_by("write_parquet", text),
    "JSON Lines": lambda text: written_by("write_ndjson", text),
}


@pytest.mark.parametrize("text", [made_up.QUERIES, made_up.PLAIN_RANKINGS], ids=["queries", "rankings"])
@pytest.mark.parametrize("saved", SAVINGS.values(), ids=SAVINGS)
def test_same_tables(read, text, saved):
    clean, other = read(text), read(saved(text))
    assert all(other.table(name).equals(clean.table(name)) for name in SCHEMAS)


def test_long_json_lines_with_late_keys_and_mixed_types(read):
    lines = [f'{{"keyword": "k{n}", "volume": {n}}}' for n in range(200)]
    keywords = read("\n".join([*lines, '{"keyword": 5.11, "volume": "1,200", "cpc": 0.5}'])).keywords
    assert keywords.select("keyword", "volume", "cpc").rows()[-2:] == [("k199", 199, None), ("5.11", 1200, 0.5)]


def test_every_row_is_accounted_for(read):
    data = read("My list\nkeyword,volume\ntea,1\n\n,5\nTea ,1\nkeyword,volume\ncup,2\nTotal,9\n")
    source = data.sources[0]
    assert source.dropped == {"above the header": 1, "empty": 1, "the header again": 1, "a total": 1, "no keyword": 1}
    assert source.rows == data.keywords.height + source.merged + sum(source.dropped.values()) == 8


def test_total_can_be_a_keyword(read):
    assert read("keyword,volume\nshell,900\nbp,800\ntotal,5000\n").keywords.height == 3


def test_quotes_as_letters(read):
    keywords = read('keyword,volume\n32" tv,1\n"best" tea,2\n "a, b" ,3\n="007",4\n').keywords
    assert keywords.select("keyword", "volume").rows() == [('32" tv', 1), ('"best" tea', 2), ("a, b", 3), ("007", 4)]


def test_a_bare_list_may_hold_commas(read):
    assert read("Keyword\ntea, green\ncup; red\n").keywords["keyword"].to_list() == ["tea, green", "cup; red"]


def test_short_rows_are_named(read):
    assert "fewer cells than the header: 3." in read('keyword,volume,cpc\n"a,b",1,2\nc,5\n\n').sources[0].notes[0]


def test_volumes_as_written(read):
    cells = ['"3,505"', "1K – 10K", "<10", " --", "", "1.2K", "１２", "1 200"]
    keywords = read("keyword,volume\n" + "".join(f"k{n},{cell}\n" for n, cell in enumerate(cells))).keywords
    assert keywords["volume"].to_list() == [3505, 5000, 5, None, None, 1200, 12, 1200]
    assert keywords.drop_nulls("volume_low").select("volume_low", "volume_high").rows() == [(1000, 10000), (0, 10)]


def test_not_in_the_top_100(read):
    rankings = read("keyword,position\na,>100\nb,-\nc,#4\n").rankings
    assert rankings.select("position", "depth").rows() == [(None, 100), (None, None), (4, None)]


def test_other_columns_settle_a_doubtful_number(read):
    assert read("keyword;cpc;difficulty\na;1.234;5,5\n").keywords["cpc"][0] == 1234
    assert read("keyword;cpc;difficulty\na;1,234;5,5\n").keywords["cpc"][0] == 1.234
    assert read("keyword;cpc;volume\na;1,234;2,500\nb;1;1\n".replace("1,234", "1.234")).keywords["volume"][0] == 2500


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("keyword,volume\n", "no rows"),
        ("Term,Hits\ntea,5", "columns={'Term': 'keyword'}"),
        (b"\0\0\0\rtea\x81\x8d", "not text"),
        (b"\xd0\xcf\x11\xe0 old", "old Excel"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "damaged"),
        (gzip.compress(made_up.QUERIES.encode(), mtime=0)[:40], "damaged"),
        ("Top queries,Clicks,CTR\ntea,1,5%", "no column for impressions"),
        ("keyword,volume\ntea,1\n\ncup,many", "row 4, column 'volume': 'many' is not a number"),
        ("keyword,volume\ntea,inf", "not a number"),
        ("keyword,volume\ntea,-5", "row 2.*impossible"),
        ("keyword,position\ntea,0.5", "impossible"),
        ("keyword,volume\ntea,2.206\ncup,7.0", "thousands or decimals"),
        ("keyword,volume\ntea,2.206E+00", "thousands or decimals"),
        ("keyword;cpc\ntea;1,234", "thousands or decimals"),
        ("keyword,volume\ntea, green,5", "row 2 has more cells"),
        ("Top queries,Clicks,Impressions,CTR,Position\ntea,90,4.4%,3", "'4.4%' is not a number"),
        ('keyword,volume\n"32 inch,1\ncup,2\ntv 40",3', "row 2 opens a quote"),
        ("keyword,volume,Volume\ntea,1,2", "two columns named"),
        ("date,clicks\n01/02/2026,1", "day or the month first"),
        ("date,clicks\n2026-02-30,1", "not a date"),
        ("keyword,start,end,clicks\ntea,2026-02-01,2026-01-01,1", "after the period's end"),
        ("site,keyword,clicks\na.example,tea,1\nb.example,tea,2", "several sites"),
        (made_up.FILTERS, "Give the queries file"),
        ("keyword,organic_clicks\ntea,1", "`count_searches`"),
        ('{"index": {}}\n{"user_query": "tea", "query_id": 1}', "`count_searches`"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, text, message):
    with pytest.raises(qw.InputError, match=message) as refusal:
        read(text)
    assert "file-a.csv" in str(refusal.value)


def test_columns_of_your_own(read):
    data = read("Term,Hits,Rank\ntea,5,1", columns={"term": "keyword", "Hits": "Volume", "Rank": "ignore"})
    assert (data.keywords.row(0)[:2], data.rankings.height) == (("tea", 5), 0)
    assert read(made_up.EXPLORER, columns={"Global volume": "volume"}).keywords["volume"][0] == 90000
    with pytest.raises(qw.InputError, match="cannot mean 'word'"):
        read("Term\ntea", columns={"Term": "word"})
    with pytest.raises(qw.InputError, match="No file has a column named 'Hits'"):
        read("keyword\ntea", columns={"Hits": "volume"})


def test_an_encoding_leaves_unicode_files_alone(read):
    files = [
        f"keyword\n{word}\n".encode(code) for word, code in [("緑茶", "sjis"), ("抹茶", "utf-8"), ("茶", "utf-16")]
    ]
    assert read(*files, encoding="Shift-JIS").keywords["keyword"].to_list() == ["緑茶", "抹茶", "茶"]
    assert read("keyword\ntea".encode("utf-16-le"), encoding="utf-16-le").keywords.height == 1
    with pytest.raises(qw.InputError, match="no encoding named"):
        read("keyword\ntea", encoding="klingon")


@given(st.lists(st.sampled_from(["чай", "شاي أخضر", "🍵 ✅", "– ™ €5", "$$$ #!", "thé", "tea,12,3.5%"]), min_size=1))
def test_utf8_is_never_taken_for_something_else(words):
    text = "\n".join(["keyword", *words]).encode()
    assert decode("file", text) == (text, "utf_8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "€;™;–\n1;2;3", '"#","%"\n"½","§"', "keyword\n" + "tea\n" * 3000 + "thé"])
def test_text_comes_back_however_short_or_full_of_symbols(text, encoding):
    assert decode("file", text.encode(encoding)).text == text.encode()


def test_only_a_file_read_as_windows_1252_says_so(read):
    files = ["keyword\nthé".encode(encoding) for encoding in ("cp1252", "utf-8", "utf-16")]
    assert [any("1252" in note for note in source.notes) for source in read(*files).sources] == [True, False, False]


@given(st.lists(st.text(max_size=8), max_size=20))
def test_the_quick_way_to_normalise_keywords_is_the_same(keywords):
    column = pl.Series("keyword", keywords, pl.String)
    assert normal_keywords(column).equals(column.to_frame().select(normal_keyword(pl.first())).to_series())


def test_every_letter_taken_as_plain_is_normal():
    letters = pl.Series("keyword", [f"a{chr(code)}" for code in range(0xD800)])
    assert normal_keywords(letters).equals(letters.to_frame().select(normal_keyword(pl.first())).to_series())


def test_every_letter_in_a_title_is_tidied(read):
    titles = pl.Series("title", [f"a{chr(code)}b" for code in range(1, 0x3100)])
    pages = titles.to_frame().with_row_index("url").with_columns(url=pl.format("https://a.example/{}", "url"))
    pages.write_parquet(saved := io.BytesIO())
    assert read(saved.getvalue()).pages["title"].equals(pages.select(tidy_text(pl.col("title"))).to_series())


def test_another_tools_title_keeps_its_apostrophe(read):
    assert read("url,title\nhttps://a.example/,'@' and its history").pages["title"].item() == "'@' and its history"


@given(st.sampled_from(["Avg. monthly searches", "Posición", "Top queries", "page_authority"]), st.data())
def test_headers_match_through_case_spacing_and_punctuation(header, data):
    gaps, cases = st.sampled_from(["", " ", "_", "\xa0", "\n", "-"]), st.sampled_from([str.upper, str.lower])
    typed = "".join(data.draw(cases)(letter) if letter.isalpha() else data.draw(gaps) for letter in header)
    assert header_key(data.draw(gaps) + typed + data.draw(st.sampled_from(["", " (desc)"]))) == header_key(header)


@with_files
@given(
    rows=st.lists(st.tuples(st.integers(0, 10**9), st.integers(0, 10**7)), min_size=1, max_size=5),
    marks=st.sampled_from([(",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", "."), ("", ","), ("", ".")]),
)
def test_numbers_in_any_locale(save, rows, marks):
    local = str.maketrans(dict(zip(",.", marks, strict=True)))
    lines = [f"k{n};{volume:,};{cents / 100:,.2f}".translate(local) for n, (volume, cents) in enumerate(rows)]
    keywords = qw.read(save("\n".join(["keyword;volume;cpc", *lines]), "numbers.csv")).keywords
    assert keywords.select("volume", "cpc").rows() == [(volume, cents / 100) for volume, cents in rows]


@with_files
@given(
    body=st.text('a1.,;"\n \t%-<K\0é', max_size=40), header=st.sampled_from(["keyword,volume", "keyword;position;cpc"])
)
def test_any_text_is_read_or_refused(save, header, body):
    try:
        data = qw.read(save(f"{header}\n{body}", "any.csv"))
    except qw.InputError as refusal:
        assert "any.csv" in str(refusal)
    else:
        assert data.keywords["keyword"].is_unique().all()
        assert not data.keywords["keyword"].has_nulls()


@given(
    day=st.dates(parse_date("2000-01-01", True), parse_date("2060-01-01", True)),
    style=st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%a, %b %d, %Y", "%Y%m%d", "%Y年%m月%d日"]),
)
def test_dates_in_any_style(day, style):
    assert parse_date(day.strftime(style), day_first=True) == day


def test_periods_by_name():
    assert [days_named(label) for label in ("Last 3 months", "28 derniers jours", "Letzte 7 Tage", "Web")] == [
        91,
        28,
        7,
        None,
    ]
    assert parse_span("1/2/26 - 3/4/26") is None
    assert [day.month for day in parse_span("8. März 2026 - 6. Mai 2026")] == [3, 5]


def test_a_fenced_table_with_old_mac_line_endings(read):
    assert read("```csv\rkeyword,volume\roak,90\r```\r").keywords["keyword", "volume"].rows() == [("oak", 90)]
