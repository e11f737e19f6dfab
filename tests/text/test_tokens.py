import polars as pl
import pytest
import Stemmer
from hypothesis import given, settings, strategies as st

from queryworth import InputError
from queryworth.text.languages import languages
from queryworth.text.tokens import detect_language, specificity, terms, word_tokens, words

SEARCHES = {
    "english": ["best running shoes", "how to clean a coffee maker", "hotel de ville la jolla", "plumber near me"],
    "german": ["waschmaschine kaufen", "wohnung mieten berlin", "schuhe für damen"],
    "french": ["recette de gâteau au chocolat", "plombier pas cher", "l'hôtel à paris"],
    "spanish": ["mejores zapatillas para correr", "receta de paella", "alquiler de habitación"],
    "portuguese": ["melhor celular", "receita de pão", "aluguel em são paulo"],
    "italian": ["ricetta della pizza", "migliori scarpe da corsa", "offerte hotel roma"],
    "dutch": ["fiets kopen", "wat is een hypotheek", "goedkope vliegtickets"],
    "swedish": ["bästa mobilen", "hur mycket kostar en bil", "lägenhet till salu"],
    "finnish": ["paras puhelin", "sää helsinki", "myytävät asunnot"],
    "polish": ["najlepszy telefon", "przepis na naleśniki", "buty do biegania"],
    "turkish": ["en iyi telefon", "kiralık daire", "ayakkabı fiyatları"],
    "russian": ["купить квартиру", "iphone 15 цена", "ремонт стиральных машин"],
    "serbian": ["шта је хипотека", "најбољи телефон"],
    "arabic": ["أفضل مطاعم في دبي", "سعر الذهب اليوم"],
    "persian": ["قیمت گوشی", "بهترین رستوران تهران"],
    "hebrew": ["תיקון מכונת כביסה", "מקרר sharp", "lg שירות לקוחות"],
    "hindi": ["बच्चों के लिए किताबें", "दिल्ली में मौसम"],
    "greek": ["φθηνά ξενοδοχεία", "καιρός αθήνα"],
    "chinese": ["北京烤鸭", "iphone 价格"],
    "japanese": ["東京 ラーメン", "格安航空券 比較", "京都の観光"],
    "korean": ["서울 맛집", "아이폰 가격"],
    "thai": ["ร้านอาหารญี่ปุ่น", "โรงแรม ราคาถูก"],
}


def terms_of(text, language=None):
    return terms(pl.Series([text]), language).to_list()[0]


@pytest.mark.parametrize("language", SEARCHES)
def test_language_is_detected_from_a_few_searches(language):
    assert detect_language(pl.Series(SEARCHES[language])) == language


def test_without_evidence_the_language_is_english():
    assert detect_language(pl.Series([], dtype=pl.String)) == "english"
    assert detect_language(pl.Series(["nike", None, "123"])) == "english"


def test_every_snowball_language_has_function_words_that_go():
    assert set(Stemmer.algorithms()) - {"porter", "dutch_porter"} <= set(languages())
    for name, language in languages().items():
        listed = pl.Series([f"{word} 42" for word in language.function_words.split()])
        assert terms(listed, name).to_list() == [["42"]] * len(listed), name


def test_words_that_carry_intent_stay():
    assert terms_of("How to buy the best free IT courses near me") == ["buy", "best", "free", "it", "cours", "near"]


def test_a_text_of_function_words_alone_keeps_them():
    assert terms_of("The Who") == ["the", "who"]


def test_words_keep_numbers_and_marks_whole():
    texts = pl.Series(["Men's 5.11® 1/2-inch", "l’hôtel", "हिन्दी समाचार", "ＡＢＣ東京", None])
    expected = [["mens", "5.11", "1/2", "inch"], ["hôtel"], ["हिन्दी", "समाचार"], ["abc", "東京"], []]
    assert words(texts).to_list() == expected


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "cafés", "cafe"),
        ("de", "die Häuser", "Haus"),
        ("pt-BR", "os carros", "carro"),
        ("turkish", "İSTANBUL otelleri", "istanbul otel"),
        ("russian", "квартиры в москве", "квартира москва"),
        ("hindi", "लड़कों की किताबें", "लड़का किताब"),
        ("hebrew", "לַמְּקָרְרִים של sharp", "מקרר sharp"),
        ("hebrew", "מכונות", "מכונת"),
        ("korean", "서울에서 고양이가", "서울 고양이"),
        ("japanese", "東京のおすすめラーメン", "東京 おすすめ ラーメン"),
        ("chinese", "北京的烤鸭", "北京 烤鸭"),
        ("english", "fridges квартиры", "fridge квартира"),
    ],
)
def test_forms_of_one_search_have_the_same_terms(language, one, other):
    assert terms_of(one, language) == terms_of(other, language)


@pytest.mark.parametrize(("word", "text"), [("烤鸭", "北京烤鸭店"), ("อาหาร", "ร้านอาหารญี่ปุ่น")])
def test_a_word_is_found_inside_text_without_spaces(word, text):
    assert set(terms_of(word)) < set(terms_of(text))


def test_specificity_counts_words_in_any_script():
    keywords = pl.Series(["symptoms of type 1 diabetes in a child", "北京烤鸭", "東京のラーメン", "ร้านอาหารญี่ปุ่น", None])
    assert specificity(keywords, "english").to_list() == [5, 2, 2, 3, 0]


def test_an_unknown_language_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'klingon'.*english"):
        terms_of("ship", "klingon")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.none() | st.text(st.sampled_from("ab1.,' -é的東のカ서ร้ाיב\t😀"), max_size=12), max_size=6))
def test_any_text_has_terms_that_do_not_depend_on_its_neighbours(texts):
    texts = pl.Series(texts, dtype=pl.String)
    assert word_tokens(texts).lists().to_list() == words(texts).to_list()
    assert terms(texts, "english").to_list() == [
        terms(texts[i : i + 1], "english")[0].to_list() for i in range(len(texts))
    ]
