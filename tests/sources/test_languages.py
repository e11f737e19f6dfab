"""Search Console and Screaming Frog are known by their values, even in a language that is made up."""

from datetime import date

import pytest
from sources import made_up
from sources.test_formats import CONSOLE, as_workbook, as_zip, values

import queryworth as qw
from queryworth.data.history import traffic_by_period

FIGURES = "Tappa,Siktir,TG,Stad"
CASELESS = "クリック数,表示回数,CTR,掲載順位"


def rows(english):
    return english.partition("\n")[2]


def export(*filters, queries=made_up.QUERIES, kind="Nät"):
    return {
        "a": f"Dag,{FIGURES}\n{rows(made_up.DATES)}",
        "b": f"Mest sokta,{FIGURES}\n{rows(queries)}",
        "c": f"Mest lasta,{FIGURES}\n{rows(made_up.PAGES)}",
        "d": f"Rike,{FIGURES}\nSverige,2000,50000,4%,11\nNorge,800,20000,4%,12\n",
        "e": f"Don,{FIGURES}\nFickdon,2000,50000,4%,11\nBordsdon,800,20000,4%,12\n",
        "f": f"Utseende,{FIGURES}\nVarukort,80,2000,4%,3\n",
        "g": "\n".join(["Sil,Vad", f"Slag,{kind}", "Tid,Sista 28 dygn", *filters]),
    }


@pytest.mark.parametrize("pack", [as_zip, as_workbook])
def test_a_whole_export_reads_as_in_english(read, pack):
    data, english = read(pack(export())), read(pack(CONSOLE))
    assert all(data.table(name).equals(english.table(name)) for name in ("traffic", "pages", "totals"))
    assert all(source.was_read and not source.filters for source in data.sources)


@pytest.mark.parametrize(
    "text",
    [
        "Популярные запросы,Kлики,Показы,CTR,Позиция\nчай,12,400,3%,4.5",
        "En çok yapılan sorgular,Tıklamalar,Gösterimler,TO,Pozisyon\nçay,12,400,%3,4.5",
        'Top consultas;Cliques;Impressões;CTR;Posição\nchá;12;400;"3,0 %";4,5',
        "أهم طلبات البحث,النقرات,مرات الظهور,نسبة النقر,الموضع\nشاي,12,400,0.03,4.5",
        "Mest sokta,Tappa,Siktir,TG,Stad,Min anteckning\nte,12,400,3%,４．５,kollad",
        "Stad,TG,Siktir,Tappa,Mest sokta\n4.5,3%,400,12,te",
    ],
    ids=range(6),
)
def test_one_row_is_enough(read, text):
    assert values(read(text).traffic, "clicks", "impressions", "position") == [(12, 400, 4.5)]


def test_an_export_with_no_clicks_keeps_the_order_of_its_columns(read):
    traffic = read(f"Mest sokta,{FIGURES}\nte,0,3,0%,41\nkopp,0,1,0%,7\n").traffic
    assert values(traffic, "impressions", "position") == [(3, 41), (1, 7)]


def test_with_no_rate_the_order_of_the_rows_tells(read):
    lines = [f"te {n},{20 - n},{900 + n}\n" for n in range(12)]
    assert read("Mest sokta,Tappa,Siktir\n" + "".join(lines)).traffic["clicks"].sum() == 174
    with pytest.raises(qw.InputError, match="'Mest sokta': 'keyword'"):
        read("Mest sokta,Tappa,Siktir\n" + "".join(reversed(lines)))


@pytest.mark.parametrize(
    "text",
    [
        f"Mest sokta,{FIGURES}\nte,12,400,9%,4.5",
        "Campaign,Clicks,Impressions,CTR,Position\ntea,12,400,3%,4.5",
        "Kampanj,Tappa,Siktir,TG,CPC\nte,12,400,3%,4.5",
        "Sokord,Tappa,Siktir,TG,Kostnad\nte,12,400,3%,4.5\nkopp,0,90,0%,0",
        "Sokord,Kampanj,Tappa,Siktir,TG,Kostnad\nte,Våren,12,400,3%,4.5",
    ],
    ids=["no rate", "English", "a known header", "a cost", "a campaign"],
)
def test_a_like_table_is_not_taken_for_one(read, text):
    with pytest.raises(qw.InputError, match="not a known export"):
        read(text)


def test_impressions_before_clicks_are_bings(read):
    assert read("Sokord,Siktir,Tappa,TG,Stad\nte,400,12,3%,4.5").sources[0].engine == "Bing"


def test_a_comparison_whose_periods_have_one_name(read):
    traffic = traffic_by_period(read(made_up.KOREAN_COMPARISON))
    assert (traffic.latest.days, traffic.previous.days) == (28, 28)
    assert values(traffic.latest.keywords, "clicks", "impressions", "position") == [(50, 1000, 2.5), (3, 70, 8.25)]
    assert values(traffic.previous.keywords, "clicks", "position") == [(40, 3.1), (0, None)]


def test_a_comparison_of_dates_that_follow_the_figures_names(read):
    spans = ("2026/01/01 - 2026/01/31", "2026/02/01 - 2026/02/28")
    header = ",".join(f"{name} ({span})" for name in FIGURES.split(",") for span in spans)
    latest = traffic_by_period(read(f"Mest sokta,{header}\nte,1,4,10,20,10%,20%,3,2")).latest
    assert (latest.start, latest.keywords["clicks"][0]) == (date(2026, 2, 1), 4)


def test_in_a_script_with_no_capitals_only_one_sheet_holds_queries(read):
    sheets = {
        "a": f"日付,{CASELESS}\n2026-03-01,30,1000,3%,5\n",
        "b": f"上位のクエリ,{CASELESS}\n緑茶,9,300,3%,5\n抹茶,3,100,3%,5\n",
        "c": f"端末,{CASELESS}\n携帯,15,500,3%,5\n卓上,12,400,3%,5\n板,3,100,3%,5\n",
        "d": f"国,{CASELESS}\n日本,27,900,3%,5\nフランス,3,100,3%,5\n",
        "e": f"検索での見え方,{CASELESS}\n商品スニペット,6,200,3%,5\n",
    }
    assert read(as_zip(sheets)).traffic["keyword"].to_list() == ["緑茶", "抹茶"]


def test_filters_are_known_by_their_values(read):
    data = read(as_zip(export("Rike,Sverige", "Sida,https://tea.example/green")))
    source = next(source for source in data.sources if "traffic" in source.tables)
    assert (source.market, source.filters) == ("se", {"country": "SE", "page": "https://tea.example/green"})


def test_two_devices_add_up_whatever_they_are_called(read):
    assert read(as_zip(export("Don,Fickdon")), as_zip(export("Don,Bordsdon"))).traffic["clicks"].sum() == 2 * 1238


def test_two_kinds_of_search_are_a_question_unless_one_says_web(read):
    pictures = as_zip(export(kind="Bild", queries="\nte,3,100,3%,5"))
    assert read(pictures, as_zip(export(kind="Web"))).traffic["clicks"].sum() == 1238
    with pytest.raises(qw.InputError, match="may overlap"):
        read(pictures, as_zip(export()))


@pytest.mark.parametrize(
    ("kind", "filters"), [("Web (text-based)", {}), ("Web (multimodal)", {"search type": "Web (multimodal)"})]
)
def test_text_based_web_search_is_no_filter(read, kind, filters):
    assert read(made_up.QUERIES, made_up.FILTERS.replace("Web", kind)).sources[0].filters == filters


def test_a_crawl_keeps_its_indexable_pages(read):
    data = read(made_up.ITALIAN_CRAWL)
    assert values(data.pages, "url", "title", "description", "heading", "language") == [
        ("https://tea.example/verde", "Tè verde", "In foglie.", "Verde", "it")
    ]
    assert data.sources[0].dropped == {"a redirect or an error": 1, "not indexable": 1, "not a web page": 1}


def test_a_crawl_whose_negation_comes_last(read):
    header = "アドレス,タイトル 1,タイトル 1 の長さ,インデックス可能性,インデックス可能性ステータス"
    lines = "https://tea.example/,緑茶,2,インデックス可能,\nhttps://tea.example/cart,カート,3,インデックス不可,noindex"
    assert read(f"{header}\n{lines}").pages["title"].to_list() == ["緑茶"]


def test_a_list_of_descriptions_gives_no_titles(read):
    header = "Adresse,Meta Description 1,Longueur 1,Largeur 1,Indexabilité"
    pages = read(f"{header}\nhttps://tea.example/,En vrac.,8,50,Indexable").pages
    assert values(pages, "title", "description") == [(None, "En vrac.")]


def test_inlinks(read):
    links = read("""Slag,Ifran,Till,Storlek,Alt,Ankare,Kod,Folj
Länk,https://tea.example/,https://tea.example/green,9,,Grönt te,200,true
Länk,https://tea.example/green,https://tea.example/,9,Hem,,200,true
Bild,https://tea.example/,https://tea.example/photo,9,Kopp,,200,true
""").links
    assert links["anchor"].to_list() == ["Grönt te", "Hem"]


def test_a_comparison_of_like_named_periods_is_refused_once_its_columns_are_moved(read):
    rows = made_up.KOREAN_COMPARISON.splitlines()
    with pytest.raises(qw.InputError, match="nothing tells which period is the later"):
        read("\n".join(",".join(row.split(",")[::-1]) for row in rows))


def test_one_spoilt_cell_of_a_short_sheet_is_named(read):
    with pytest.raises(qw.InputError, match="row 2, column 'Позиция': 'about 4' is not a number"):
        read("Запросы,Клики,Показы,CTR,Позиция\nстол,12,400,3%,about 4\nстул,1,50,2%,9.5\n")
