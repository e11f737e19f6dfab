import polars as pl
import pytest
from planning.shops import KINDS, MARCH, PRODUCTS, SITE, keyword, plan, table, traffic, url, with_rows

import queryworth as qw
from queryworth.preparation import prepare

SEEN = "keyword impressions clicks position"
GOODS = [f"{kind} {product}" for kind in KINDS for product in PRODUCTS]


def listed(*names, beside=GOODS):
    return table("keyword volume", *((name, 100 + at) for at, name in enumerate([*beside, *names])))


def candidates(site=None, settings=None, **tables):
    return prepare(qw.Data(**tables), site, qw.Settings(days=30, **settings or {})).candidates().rows


def aside(site=None, settings=None, **tables):
    return dict(candidates(site, settings, **tables).drop_nulls("set_aside")["keyword", "set_aside"].rows())


def brand(site=None, settings=None, **tables):
    return set(candidates(site, settings, **tables).filter("brand")["keyword"])


@pytest.mark.parametrize(
    ("term", "spellings", "others"),
    [
        ("7.12", ["7 12", "7:12", "7-12 boots", "712", "seven twelve", "7.12outdoor"], ["7.125 rope", "17 12", "7"]),
        ("712", ["7.12 boots", "seven twelve", "seven one two"], ["7120"]),
        ("Nine Peaks", ["9 peaks", "ninepeaks", "9peaks tents"], ["19 peaks"]),
        ("Fell & Dale", ["fell and dale", "fell&dale", "fell n dale"], ["fell running"]),
        ("Café Névé", ["cafe neve", "café névé"], ["cafe"]),
        ("TrailForge", ["trail forge boots"], ["forge a trail"]),
        ("4m", ["4m tape"], ["4 m rope"]),
    ],
)
def test_a_brand_term_covers_its_spellings(term, spellings, others):
    settings = {"brand": [term], "propose_brand": False}
    assert brand(None, settings, keywords=listed(*spellings, *others)) == set(spellings)


def test_a_comma_parts_two_terms():
    assert qw.Settings(brand=["acme, zubo", "acme", "1,000 trails", " "]).brand == ("acme", "zubo", "1,000 trails")


def test_a_name_shorter_than_the_domain_is_proposed_but_not_its_trade():
    own = [("quenlow", 9000, 900, 2.5), ("quenlow lisbon", 900, 90, 2.8), ("quenlo hostel", 90, 30, 1.3)]
    rows = with_rows(traffic().drop("url"), SEEN, *own, ("hostel", 9000, 300, 2.9))
    assert brand("quenlowhostel.example", traffic=rows) == {row[0] for row in own}


def test_a_former_name_leads_to_the_site_itself_and_a_product_does_not():
    former = [(f"zubrin {rest}", 300, 9, 2.0) for rest in ("boots", "tents", "login")]
    product = [(f"vexlite {rest}", 300, 9, 2.0) for rest in ("boots", "tents", "maps")]
    assert brand(SITE, traffic=with_rows(traffic(), SEEN, *former, *product)) == {row[0] for row in former}


def test_a_name_in_another_script_is_found_by_its_clicks():
    own = [("треилфордж", 9000, 4000, 1.5, url("")), ("треилфордж телефон", 900, 400, 1.5, url(""))]
    more = [(f"{name} sale", 500, 30, 3.0, url("sale")) for name in PRODUCTS]
    assert brand(SITE, traffic=with_rows(traffic(), f"{SEEN} url", *own, *more)) == {row[0] for row in own}


def test_an_ordinary_word_is_no_misspelling_of_the_brand():
    own = [(f"brange {product}", 400, 160, 1.4) for product in PRODUCTS[:8]]
    rows = with_rows(traffic().drop("url"), SEEN, *own, ("range finder", 400, 40, 2.0))
    assert "range finder" not in brand("brange.example", traffic=rows)


def test_an_unknown_word_is_doubted_until_the_user_answers():
    keywords = listed("zentrako boots", "zentrako tents")
    rows = candidates(keywords=keywords).drop_nulls("set_aside")
    assert rows["set_aside", "other_name"].rows() == [("doubtful name", "zentrako")] * 2
    for setting, reasons in {"include": set(), "exclude": {"excluded"}, "brand": {"own brand"}}.items():
        assert set(aside(None, {setting: ["zentrako"]}, keywords=keywords).values()) == reasons


@pytest.mark.parametrize(
    "names",
    [
        ["best buy to let mortgage", "m/s to km/h", "m.s. in data science", "primary school"],
        ["psle papers", "crm for hikers", "db11 wheels", "mens multipack", "grippy socks", "perimenopause hiking"],
        ["boots reigate", "learn tagalog", "sell on amazon", "descargar mapas", "how to pack a zentrako", "登山靴"],
        ["plumber leeds", "plumber york", "plumber grassendale"],
    ],
)
def test_jargon_models_places_and_foreign_words_are_kept(names):
    assert aside(keywords=listed(*names)) == {}


def test_german_compounds_are_words():
    names = ["zaunbau in der nähe", "treppengelaender für außen", "was kostet ein rolltor", "der zaun und das tor"]
    assert aside(keywords=listed(*names, "zentrako tor", beside=[])) == {"zentrako tor": "doubtful name"}


@pytest.mark.parametrize("column", ["title", "heading", "text"])
def test_the_sites_own_words_vouch_for_a_name(column):
    pages = pl.DataFrame({"url": [url("p")], column: ["Zentrako boots in stock"]})
    assert aside(SITE, keywords=listed("zentrako boots"), pages=pages) == {}


def test_a_name_that_searchers_pass_the_site_over_for_is_doubted():
    rows = with_rows(traffic(), SEEN, ("zentrako boots", 9000, 1, 4.0), ("vexlite boots", 9000, 400, 4.0))
    assert aside(SITE, traffic=rows) == {"zentrako boots": "doubtful name"}


def test_a_plain_word_is_a_name_where_it_is_searched_as_one():
    company = ["walrus pricing", "walrus reviews", "walrus maps"]
    typed = ["map juice", "map juice download", "mapjuice.com"]
    assert set(aside(keywords=listed(*company, *typed, "light boots amazon"))) == {
        *company,
        *typed,
        "light boots amazon",
    }


def test_a_rivals_coined_domain_is_sure_wherever_it_ranks():
    domains = table("domain domain_authority", ("zentrako.example", 40), ("lightboots.example", 30))
    assert aside(SITE, keywords=listed("zentrako tents"), domains=domains) == {"zentrako tents": "navigational"}


def test_a_vendors_label_yields_to_a_page_for_the_model():
    ranked = table(
        "site keyword position url",
        (SITE, "zentrako z11", 8, url("zentrako/z11")),
        (SITE, "zentrako", 40, url("zentrako")),
        (SITE, "peak mart", 15, url("")),
    )
    keywords = ranked.select("keyword", volume=900, intent=pl.lit("navigational"))
    assert aside(SITE, rankings=ranked, keywords=keywords) == {"zentrako": "doubtful name", "peak mart": "navigational"}


@pytest.mark.parametrize(("position", "doubted"), [(6, 0), (25, 25)])
def test_a_directory_keeps_the_names_that_another_site_only_mentions(position, doubted):
    names = [
        f"{start}{end} school"
        for start in ("zor", "quv", "xan", "vek", "jub")
        for end in ("ika", "olo", "uvu", "emba", "athi")
    ]
    rows = [(name, position) for name in names] + [(name, 5) for name in GOODS]
    ranked = table("site keyword position url", *((SITE, name, at, url(name.replace(" ", "-"))) for name, at in rows))
    assert list(aside(SITE, rankings=ranked).values()) == ["doubtful name"] * doubted


def test_phantom_volumes_slips_and_spam_carry_no_page():
    rows = [(name, 1000 + at, 0.5, url(name.split()[1])) for at, name in enumerate(GOODS)]
    rows += [(f"{colour} {kind} boots", 20, 0.5, url("boots")) for colour in ("red", "tan", "grey") for kind in KINDS]
    rows += [("boots light tents", 5000, 0.5, url("tents"))]
    rows += [("boots forever", 6600, None, url("boots")), ("boots cleaning", 6500, 0.4, url("boots"))]
    rows += [
        (name, 50, None, url("tents"))
        for name in ("t", "light lantrens", "tents site:shop.example", "tents 18005550100")
    ]
    frame = table("keyword volume cpc url", *rows)
    found = aside(SITE, keywords=frame.drop("url"), rankings=frame.select("keyword", "url", position=6))
    assert found == dict.fromkeys(["boots light tents", "boots forever", *frame["keyword"][-4:]], "garbled")


def test_a_can_opener_is_no_question():
    expected = dict.fromkeys(["can opener", "can opener for camping", "do it yourself tent"])
    expected |= dict.fromkeys(["can i wash boots", "can dogs eat grapes", "do tents need pegs"], "informational")
    assert dict(candidates(keywords=listed(*expected, beside=[]))["keyword", "intent"].rows()) == expected


def test_a_new_page_follows_the_sites_strength():
    wanted = table("keyword volume", ("yellow tents", 90000), ("purple boots", 900))
    strong = traffic(**MARCH).drop("url")
    weak = strong.with_columns(impressions=3.0, clicks=0, position=pl.col("position") * 4 + 1)
    bare, large, small = (plan(keywords=wanted, **tables) for tables in ({}, {"traffic": strong}, {"traffic": weak}))
    within, beyond = (
        [keyword(result, name)["p_top10"] for result in (bare, large, small)] for name in wanted["keyword"][::-1]
    )
    assert within[1] == pytest.approx(within[0], rel=0.1)
    assert min(beyond[:2]) > 10 * beyond[2] > 0
    tents, boots = (keyword(small, name) for name in wanted["keyword"])
    assert 0 < boots["gain"] < tents["gain"] < min(tents["gain_high"], 10)
    sure = plan({"chance_new_page_ranks": 1}, keywords=wanted, traffic=weak)
    assert keyword(sure, "yellow tents")["gain"] == pytest.approx(2 * tents["gain"], rel=0.15)


def test_a_language_without_a_dictionary_is_not_taken_for_names():
    words = [
        f"{start}{end}"
        for start in ("zor", "quv", "xan", "vek", "jub")
        for end in ("ika", "olo", "uvu", "emba", "athi")
    ]
    assert aside(keywords=listed(*words, beside=[])) == {}


def test_an_included_name_is_not_reported_as_a_typo():
    result = plan({"include": ["zentrako"]}, keywords=listed("zentrako boots"))
    assert keyword(result, "zentrako boots")["gain"] > 0
    assert "Settings" not in [check.name for check in result.checks]


def test_ranking_behind_a_rival_for_its_name_does_not_serve_it():
    results = table("keyword position url title", ("boot barn", 1, "https://bootbarn.example/", "Boot Barn"))
    rows = with_rows(traffic(), SEEN, ("boot barn", 300, 2, 8.0))
    assert aside(SITE, traffic=rows, results=results) == {"boot barn": "navigational"}


def test_a_page_that_compares_the_site_with_a_rival_does_not_make_its_name_a_subject():
    places = ["https://bootbarn.example/", "https://a.example/", "https://b.example/", url("compare/boot-barn")]
    results = table(
        "keyword position url title", *(("boot barn", at + 1, place, "Boot Barn") for at, place in enumerate(places))
    )
    rows = with_rows(traffic(), SEEN, ("boot barn", 9000, 2, 4.0))
    assert aside(SITE, traffic=rows, results=results) == {"boot barn": "navigational"}
