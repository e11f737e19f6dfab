"""Which keywords are opportunities at all."""

import re

import polars as pl

from queryworth.columns import gives, takes
from queryworth.frames import first_true
from queryworth.keywords.brand import branding, domain_name
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.intent import intent
from queryworth.keywords.parameters import PAGE_ONE, PAGE_TWO, Names
from queryworth.keywords.site_pages import fixed
from queryworth.keywords.topics import topics
from queryworth.keywords.variants import garbling, variants
from queryworth.keywords.wording import like_any, topic_terms, wording
from queryworth.settings import Settings

# Why a keyword gains nothing, in the order in which they are tried.
REASONS = ("excluded", "own brand", "navigational", "garbled", "off topic", "close variant", "no longer searched")
EXCLUDED, BRAND, NAVIGATIONAL, GARBLED, OFF_TOPIC, VARIANT, LAPSED = REASONS
_POSITION = pl.col("position_now")
# Names that send a search to one site, which a bare keyword list cannot show. A platform's name does so only when
# it is tacked on ("socks amazon", but not "sell on amazon" or "amazon seller").
_SHOPS = (
    "aldi|aliexpress|argos|asda|asos|best buy|costco|decathlon|home depot|ikea|jd sports|john lewis|lidl|lowes"
    "|marks (?:and |& )?spencers?|m s|matalan|primark|sainsburys?|shein|sports direct|temu|tesco|walmart|zalando"
)
_INSTITUTIONS = (
    "academy|airport|cathedral|church|college|convent|hospital|jc|library|mall|museum|polytechnic|primary|sch|school"
    "|sec|secondary|station|university"
)
_PLATFORMS = (
    "amazon|ebay|etsy|facebook|gmail|google|instagram|linkedin|netflix|pinterest|quora|reddit|tiktok|twitter|whatsapp"
    "|wikipedia|youtube"
)
_PREPOSITIONS = (
    "on|for|to|with|in|of|from|vs|and|de|del|en|para|con|do|da|no|di|su|sur|pour|von|auf|bei|für|op|van|z|na"
)
_WELL_KNOWN = pl.col("words").str.contains(f"(?:^| )(?:{_SHOPS})(?: |$)") | (
    pl.col("words").str.contains(f"(?:^| )(?:{_PLATFORMS})$")
    & ~pl.col("words").str.contains(f" (?:{_PREPOSITIONS}) (?:{_PLATFORMS})$")
    # A list that is full of one platform's name is about it.
    & (
        pl.len().over(pl.col("words").str.extract(f"({_PLATFORMS})"))
        <= (Names.COMMON_SHARE * pl.len()).clip(Names.COMMON_COUNT)
    )
)


@gives("set_aside")
@takes(
    wording["words"]
    + described["asked"]
    + measured["impressions lapsed"]
    + standing["position_now url"]
    + branding["brand"],
    intent["intent"]
    + fixed["fixed_page"]
    + topics["fit covered off_topic"]
    + garbling["garbled"]
    + variants["variant_of"],
)
def eligibility(rows: pl.DataFrame, rivals: pl.DataFrame, language: str, settings: Settings) -> pl.DataFrame:
    """Each keyword's reason from REASONS, or null where it is an opportunity."""
    wants, far = pl.col("intent"), (_POSITION > PAGE_TWO).fill_null(True)
    labelled = (wants == "navigational") | (wants.str.contains("navigational") & far)
    named = _WELL_KNOWN | pl.col("keyword").is_in(_naming_a_rival(rows, rivals, language).implode())
    # A site that is at the top for a name, or writes about it, is where those searchers may well be going.
    elsewhere = (_POSITION > Names.DESTINATION).fill_null(True)
    navigational = (labelled | (named & (pl.col("covered") < 1)) | _names_a_place(rows)) & elsewhere
    doubted = ~like_any(pl.col("keyword"), settings.include) & pl.col("fixed_page").is_null()
    tests = {
        EXCLUDED: like_any(pl.col("keyword"), settings.exclude).any().over(pl.coalesce("variant_of", "keyword")),
        BRAND: pl.col("brand"),
        LAPSED: doubted & pl.col("lapsed"),
        NAVIGATIONAL: doubted & navigational,
        GARBLED: doubted & pl.col("garbled") & pl.col("variant_of").is_null(),
        OFF_TOPIC: doubted & pl.col("off_topic"),
        VARIANT: pl.col("variant_of").is_not_null() & pl.col("impressions").is_null(),
    }
    return rows.select(set_aside=first_true(tests))


def _names_a_place(rows: pl.DataFrame) -> pl.Expr:
    """A rare word and a kind of institution ("anderson secondary"), found in rankings, that no page is devoted to."""
    first_word = pl.col("words").str.extract(r"^(\S+) ")
    uses = rows["words"].str.split(" ").explode(empty_as_null=False).value_counts()
    common = uses.filter(pl.col("count") > max(Names.COMMON_COUNT, Names.COMMON_SHARE * rows.height))["words"]
    unserved = _POSITION.is_null() | (pl.col("url").is_not_null() & (pl.col("fit") < 0.999) & (_POSITION > PAGE_ONE))
    kind = pl.col("words").str.contains(f" (?:{_INSTITUTIONS})$") & pl.col("intent").is_null()
    return kind & ~first_word.is_in(common.implode()) & unserved & ~pl.col("asked")


def _naming_a_rival(rows: pl.DataFrame, rivals: pl.DataFrame, language: str) -> pl.Series:
    """Keywords that hold the name of a site which tops them, unless other sites' titles use it as a common phrase."""
    top = rivals.filter(pl.col("position") <= Names.DESTINATION).select("keyword", "site").unique(maintain_order=True)
    names = {site: domain_name(site) for site in top["site"].unique()}
    top = top.with_columns(name=pl.col("site").replace_strict(names, return_dtype=pl.String))
    held = pl.col("words").str.replace_all(" ", "").str.contains(pl.col("name"), literal=True)
    top = top.join(rows["keyword", "words"], on="keyword").filter(
        held, pl.col("name").str.len_chars() >= Names.SHORTEST
    )
    found = [re.search(f"(?:^| )({' ?'.join(name)})(?: |$)", words) for name, words in top["name", "words"].rows()]
    top = top.with_columns(spelt=pl.Series([match and match[1] for match in found], dtype=pl.String)).drop_nulls()

    others = top.join(rivals.select("keyword", "title", other="site"), on="keyword").drop_nulls()
    others = others.with_columns(topic_terms(others[name], language) for name in ("spelt", "title"))
    uses = others.filter(
        pl.col("spelt").list.set_difference("title").list.len() == 0, pl.col("other") != pl.col("site")
    )
    users = pl.col("other").n_unique().over("keyword", "site")
    common = uses.filter(users >= Names.COMMON_IN_TITLES, pl.col("words") != pl.col("name"))
    return top.join(common, on=["keyword", "site"], how="anti")["keyword"]
