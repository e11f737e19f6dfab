"""Headers that are unknown, odd or missing: nothing is lost silently, and the advice works."""

import pytest
from sources import made_up
from sources.test_formats import as_workbook, values

import queryworth as qw
from queryworth.sources.preview import preview


def refusal(read, *contents, **options):
    with pytest.raises(qw.InputError) as raised:
        read(*contents, **options)
    return raised.value


def test_an_unknown_vendors_figures_are_used(read):
    data = read(
        "Keyword,Mo. Searches,Volume trend,googleRank,Previous rank,Rank change,Found URL,Est. clicks,Acme difficulty\n"
        "tea,880,12,4,9,5,https://tea.example/,40,31\n"
    )
    assert values(data.keywords, "volume", "difficulty") == [(880, 31)]
    assert values(data.rankings, "position", "url", "vendor_clicks") == [(4, "https://tea.example/", 40)]
    assert "'Mo. Searches' as volume" in data.sources[0].notes[0]
    traffic = read("Query,GSC Clicks,Total impressions,Avg pos\ntea,3,90,4.5\n").traffic
    assert values(traffic, "clicks", "impressions", "position") == [(3, 90, 4.5)]


def test_volumes_are_known_by_googles_steps(read):
    assert read("keyword,需要\na,5400\nb,880\nc,30\nd,14800\n").keywords["volume"].sum() == 21110


def test_positions_added_to_a_vendors_list_are_used(read):
    data = read("Keyword,Avg. monthly searches,Our rank,Our URL\ntea,880,4,https://tea.example/\n")
    assert (values(data.rankings, "position", "site"), data.keywords["volume"][0]) == ([(4, "tea.example")], 880)


@pytest.mark.parametrize(
    ("text", "table", "field", "value"),
    [
        ("Keyword,Desktop rank,Mobile rank\ntea,4,6\n", "rankings", "position", 4),
        ("Keyword,Global volume\ntea,880\n", "keywords", "volume", 880),
        ("Keyword,Спрос\ntea,4123\ncup,57\n", "keywords", "volume", 4123),
        ("Keyword,URL,Sija\ntea,https://tea.example/,14\ncup,https://tea.example/c,3\n", "rankings", "position", 14),
        ("Keyword,2026-03-01,2026-03-08\ntea,4,6\ncup,-,14\n", "rankings", "position", 6),
        ("Keyword,Volume,tea.example,rival.example\ntea,880,4,6\n", "rankings", "position", 4),
        ("tea,4123\ncup,57\n", "keywords", "volume", 4123),
        (",Volume\ntea,4123\ncup,57\n", "keywords", "volume", 4123),
        ("#,Term,Volume\n1,tea,4123\n2,cup,57\n", "keywords", "keyword", "tea"),
        ("Link to,Hits,Term\nhttps://tea.example/,5,tea\n", "keywords", "keyword", "tea"),
    ],
)
def test_a_doubtful_column_is_asked_about_and_the_advice_works(read, text, table, field, value):
    advice = refusal(read, text).remedies[0]
    assert read(text, columns=advice.example).table(table)[field][0] == value


def test_a_doubtful_column_can_be_left_out(read):
    assert read("Keyword,Global volume\ntea,880\n", columns={"Global volume": "ignore"}).keywords["volume"][0] is None


def test_other_numbers_are_no_question(read):
    assert read("No,Keyword,Priority,Word count,Year\n101,tea,1,1500,2026\n102,cup,3,800,2026\n").keywords.height == 2


@pytest.mark.parametrize(
    "text", ["Where,Hits\nhttps://tea.example/a,5\n", "Day no,Hits\n1,5\n2,9\n", "Where\n/a\n/b\n"]
)
def test_numbers_and_addresses_are_never_suggested_as_keywords(read, text):
    assert all("keyword" not in (remedy.example or {}).values() for remedy in refusal(read, text).remedies)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("green tea\noolong\nquery\n", None),
        ("green tea\n\noolong\nquery", {"green tea": "keyword"}),
        ("Green tea\r\nOolong\r\nQuery\r\n", {"column 1": "keyword"}),
        ("My list\n\ngreen tea\noolong\nquery\n", {"column 1": "keyword"}),
        ("1,green tea\n2,oolong\n3,query\n", None),
    ],
)
def test_a_list_with_no_header_keeps_its_first_keyword(read, text, columns):
    assert read(text, columns=columns).keywords["keyword"].to_list() == ["green tea", "oolong", "query"]


def test_a_table_with_no_header_keeps_its_first_row(read):
    text = '"tea, green",5400\noolong,880\ncup,140\n'
    for columns in (None, {"column 2": "volume"}, {"tea, green": "keyword", "5400": "volume"}):
        data = read(text, columns=columns)
        assert values(data.keywords, "keyword", "volume") == [("tea, green", 5400), ("oolong", 880), ("cup", 140)]
        assert data.sources[0].rows == 3


def test_a_list_with_no_header_may_hold_commas(read):
    assert read("tea, green\noolong\ncup\n").keywords["keyword"].to_list() == ["tea, green", "oolong", "cup"]


def test_an_unknown_header_is_no_keyword(read):
    advice, otherwise = refusal(read, "Term\ntea\ncup\n").remedies
    assert read("Term\ntea\ncup\n", columns=otherwise.example).keywords.height == 3
    assert read("Term\ntea\ncup\n", columns=advice.example).keywords["keyword"].to_list() == ["tea", "cup"]


def test_in_a_folder_a_list_with_no_header_counts_only_by_its_name(save):
    for name in ("keywords.txt", "negative keywords.txt", "todo.txt"):
        folder = save(f"{name[:-4]} one\n{name[:-4]} two\n", f"in/{name}").parent
    save("Ann Lee,51000\nBo Chen,48250\n", "in/wages.csv")
    assert qw.read(folder).keywords["keyword"].to_list() == ["keywords one", "keywords two"]


def test_headers_of_signs_and_empty_ones_can_be_named(read, save):
    text = ",#,$,%\ntea,880,0.5,7\ncup,57,0.25,9\n"
    for first in ("column 1", ""):
        data = read(text, columns={first: "keyword", "#": "volume", "$": "cpc"})
        assert values(data.keywords, "keyword", "volume", "cpc") == [("tea", 880, 0.5), ("cup", 57, 0.25)]
    assert list(preview(save(text))) == ["column 1", "#", "$", "%"]
    assert preview(save("green tea\noolong\n")) == {"column 1": ["green tea", "oolong"]}


@pytest.mark.parametrize(
    "error", ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#N/A", "#NV", "#ДЕЛ/0!", "#¡DIV/0!", "Err:502"]
)
def test_a_failed_formula_is_unknown(read, error):
    data = read(f"keyword,volume,cpc,brand\n#metoo!,{error},0.5,{error}\n{error},5,1,no\n")
    assert values(data.keywords, "keyword", "volume", "cpc", "brand") == [("#metoo!", None, 0.5, None)]


def test_too_many_title_rows_name_the_limit(read):
    assert read("my notes\n" * 50 + made_up.QUERIES).traffic.height == 6
    for title in ("my notes\n", "\n"):
        assert "row 52, past the limit of 50 title rows" in str(refusal(read, title * 51 + made_up.QUERIES))


def test_a_meaning_for_a_sheet_that_is_not_read_passes_it_over(save):
    book = save(as_workbook({"Queries": made_up.QUERIES, "Budget": "Item,Amount\nrent,900\n"}), "book.xlsx")
    for columns in ({"Amount": "volume"}, {"book.xlsx": {"Amount": "volume"}}):
        data = qw.read(book, columns=columns)
        assert (data.traffic.height, [source.was_read for source in data.sources]) == (6, [True, False])
    with pytest.raises(qw.InputError, match="No file has a column named 'Amunt'"):
        qw.read(book, columns={"Amunt": "volume"})
