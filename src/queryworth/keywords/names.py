"""Searches for another company, school or site, from evidence in the files and in the language."""

import polars as pl

from queryworth.columns import gives, takes
from queryworth.keywords.domain_names import domain_mentions
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.intent import FOR_A_SHOP, FOR_A_SITE, intent
from queryworth.keywords.parameters import PAGE_ONE, PAGE_TWO, Names
from queryworth.keywords.topics import topics
from queryworth.keywords.vocabulary import WORD, word_uses
from queryworth.keywords.wording import wording
from queryworth.text import lexicon
from queryworth.text.languages import languages

_POSITION, _KIND, _USES = pl.col("position_now"), pl.col("kind"), pl.col("uses")
_WON = (pl.col("wins") & ~pl.col("passed_over")) | pl.col("subject")
# The site wins searches with the word, or has a page about it. Against a domain it takes more: sites review rivals.
_SERVED, _OWN_SUBJECT = _WON | (pl.col("titles") > 0), _WON | (pl.col("titles") >= Names.LEAST_TITLES)
_NAMED = ("row", "name")


@gives("other_name navigational")
@takes(
    wording["words"],
    described["volume asked"],
    measured["impressions"],
    standing["position_now"],
    intent["intent"],
    topics["fit"],
)
def naming_others(
    rows: pl.DataFrame, words: pl.DataFrame, rivals: pl.DataFrame, domains: list[str], language: str
) -> pl.DataFrame:
    """`other_name` is the name for which a keyword is doubted, if any. It is `navigational` where that is sure.

    `words` is the `vocabulary`, and `domains` are other sites'.
    """
    uses = word_uses(rows.select("words", "impressions", "volume", "position_now", "asked"))
    mentions = _distinctive(
        domain_mentions(rows, rivals, domains, language), words, rows.filter(intent="navigational")["keyword"]
    )
    doubted = _doubted_words(words, mentions, rows)
    # Jargon is as unknown to a dictionary as a name is. That Google shows the site for it tips the balance.
    shown = pl.col("impressions").is_not_null() & pl.col("volume").is_null()
    by_word = uses.join(doubted, on="word", maintain_order="left").filter(~(shown & pl.col("weak"))).select(_NAMED)
    found = [mentions.select(_NAMED), by_word, _tacked_on(uses, words, language), _shops(rows, words)]
    named = pl.concat(found).unique("row", keep="first")
    rows = rows.with_row_index("row").join(named, on="row", how="left", maintain_order="left")

    wants, has_page = pl.col("intent"), (pl.col("fit") >= Names.MOSTLY) & ~pl.col("words").str.contains(FOR_A_SITE)
    far = (_POSITION > PAGE_TWO).fill_null(True)
    labelled = (wants == "navigational") | (wants.str.contains("navigational") & far)
    # Vendors call any make or model navigational, though Google shows a dealer's page for it.
    sure = (labelled & ~has_page) | pl.col("row").is_in(mentions.filter("sure")["row"].implode())
    bare = pl.col("words").str.count_matches(" ") < Names.MOST_WORDS
    unsure = far & bare & wants.str.contains("navigational|branded")
    unsure |= pl.col("row").is_in(_left_to_their_owners(uses, words).implode()) & wants.is_null()
    # A site that is at the top for a name is where those searchers may well be going.
    elsewhere = (_POSITION > Names.DESTINATION).fill_null(True)
    name = pl.coalesce("name", pl.when(unsure).then("words"))
    return rows.select(other_name=pl.when(elsewhere).then(name), navigational=(sure & elsewhere).fill_null(False))


def _distinctive(mentions: pl.DataFrame, words: pl.DataFrame, labelled: pl.Series) -> pl.DataFrame:
    """The mentions of a domain that are not just words of the trade: each one's rarest `word`, and if it is `sure`."""
    parts = mentions.with_row_index("mention").with_columns(word=pl.col("spelt").str.split(" "))
    parts = parts.explode("word", empty_as_null=False).join(words, on="word", maintain_order="left")
    parts = parts.with_columns(
        served=_OWN_SUBJECT.all().over("mention") | pl.col("name").is_in(words.filter(_OWN_SUBJECT)["word"].implode())
    )
    rarest = parts.sort("uses", "zipf", maintain_order=True).unique("mention", keep="first").sort("mention")
    spelt = pl.col("spelt")
    coined = (_KIND == lexicon.COINED) & ~pl.col("place")
    mostly = pl.col("row").n_unique().over("spelt") >= Names.OFTEN * _USES
    several = spelt.str.contains(" ")
    # "snap tik" is snaptik, but "free test paper" is what anyone would call the thing.
    apart = several & mostly & (pl.col("listed") | (pl.len().over("spelt") > 1))
    unusual = ~several & (pl.col("zipf") < Names.UNUSUAL) & ~pl.col("place") & (pl.col("opens") >= Names.MOSTLY * _USES)
    topped = pl.col("tops").any().over("name")
    doubted = ~pl.col("served") & (coined | (~pl.col("common") & ((apart & (topped | ~pl.col("listed"))) | unusual)))
    # Ranking behind a site for its own name is no sign of serving that search. Only having pages about it is.
    covered = (
        (pl.col("titles") > 0) | pl.col("subject") | (pl.col("wins") & (pl.len().over("name") / Names.MOSTLY < _USES))
    )
    alone = pl.col("words") == pl.col("name")
    # One page that compares the site with a rival does not outweigh a vendor's label, or searchers' clicks.
    confirmed = ~pl.col("served") & (pl.col("passed_over") | pl.col("keyword").is_in(labelled.implode()))
    owned = pl.col("tops") & (alone | confirmed | (~pl.col("common") & ~covered))
    sure = owned | (doubted & coined & pl.col("listed") & ~several & ~pl.col("common"))
    return rarest.with_columns(sure=sure, spreads=doubted).filter(pl.col("sure") | pl.col("spreads"))


def _doubted_words(words: pl.DataFrame, mentions: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Each `word` that makes a keyword doubtful wherever it stands, with the `name` that it is taken for.

    The doubt is `weak` where it rests on the dictionary alone.
    """
    unserved = words.filter(~_SERVED, ~pl.col("place"), ~pl.col("written") | pl.col("passed_over"))
    unknown = (_KIND != lexicon.PLAIN) & (pl.col("zipf") < Names.HOUSEHOLD) & pl.col("meant").is_null()
    # A company named after a thing: "hammock pricing" and "hammock reviews", but never "a red hammock".
    company = (
        (pl.col("zipf") < Names.UNUSUAL)
        & (pl.col("opens") >= Names.OPENS * _USES)
        & (pl.col("asked") >= (Names.ASKED_SHARE * _USES).clip(Names.LEAST_ASKED))
    )
    # Initials pass for jargon, unless a vendor says that they alone are a search for a site.
    labelled = WORD.is_in(rows.filter(intent="navigational")["words"].implode()) & (pl.col("zipf") < Names.UNUSUAL)
    of_domains = mentions.filter("spreads").join(unserved, on="word", how="semi").select("word", "name", weak=False)
    weak = ~(company | labelled | pl.col("passed_over"))
    found = pl.concat(
        [of_domains, unserved.filter(unknown | company | labelled).select("word", name="word", weak=weak)]
    )
    found = found.unique("word", keep="first", maintain_order=True)
    misspelt = unserved.join(found, left_on="meant", right_on="word", maintain_order="left").select(found.columns)
    return pl.concat([found, misspelt]).unique("word", keep="first", maintain_order=True)


def _left_to_their_owners(uses: pl.DataFrame, words: pl.DataFrame) -> pl.Series:
    """Rows of a rankings export with a name that the site writes but never wins, if that is its lot with names.

    Google puts a school directory on page one for schools' names. A site that only mentions them stays behind.
    """
    lost = (pl.col("best") > PAGE_ONE).fill_null(True) & ~pl.col("subject")
    names = words.filter(
        (_KIND != lexicon.PLAIN) | (pl.col("zipf") < Names.SELDOM), WORD.str.contains(r"^\p{Latin}{3}")
    )
    flagged = uses.filter(~pl.col("asked"), pl.col("impressions").is_null()).join(
        names.select("word", lost=lost), on="word", how="left"
    )
    rows = flagged.group_by("row").agg(_POSITION.first(), pl.col("lost").any(), named=pl.col("lost").count() > 0)
    placed = rows.drop_nulls("position_now").with_columns(won=_POSITION <= PAGE_ONE)
    named, others = placed.filter("named")["won"], placed.filter(~pl.col("named"))["won"]
    enough = min(len(named), len(others)) >= Names.LEAST_RANKED
    behind = enough and named.to_numpy().mean() < Names.BEHIND * others.to_numpy().mean()
    return rows.filter("lost", pl.lit(behind))["row"]


def _shops(rows: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """A shop named with common words gives itself away: "jolly plants discount code", beside "jolly plants"."""
    said = rows.select("words", row=pl.row_index())
    names = said.select(name=pl.col("words").str.extract(FOR_A_SHOP)).drop_nulls().unique(maintain_order=True)
    names = names.filter(pl.col("name").is_in(said["words"].implode()))
    # Its first word is not one that the site wins with or writes, nor the list's subject, nor a place.
    unserved = words.filter(~_SERVED, ~pl.col("place"))["word"]
    names = names.filter(pl.col("name").str.extract(r"^(\S+) ").is_in(unserved.implode()))
    if names.is_empty():
        return pl.DataFrame(schema={"row": pl.UInt32, "name": pl.String})
    spaced = pl.format(" {} ", "words").str.extract_many([f" {name} " for name in names["name"]])
    return said.select("row", name=spaced.list.first().str.strip_chars()).drop_nulls()


def _tacked_on(uses: pl.DataFrame, words: pl.DataFrame, language: str) -> pl.DataFrame:
    """A household name sends a search to its site only when tacked on: "socks amazon", but not "sell on amazon"."""
    known = words.filter(~_SERVED, ~pl.col("place"), pl.col("zipf").is_between(Names.HOUSEHOLD, Names.EVERYDAY))
    known = known.filter(
        (_KIND != lexicon.PLAIN) | (lexicon.capitalised(known["word"], language) & (language != "german"))
    )
    if known.height:
        known = known.filter(lexicon.travels(known["word"], language))
    linking = f"{languages()[language].function_words} {languages()['english'].function_words} vs".split()
    ends = uses.filter("last", ~pl.col("before").is_in(linking).fill_null(False))
    # What is also a plain word must follow a search that is whole without it.
    whole = pl.col("words").str.replace(r" \S+$", "").is_in(uses["words"].unique().implode())
    ends = ends.join(known, on="word", maintain_order="left").filter((_KIND != lexicon.PLAIN) | whole)
    return ends.select("row", name="word")
