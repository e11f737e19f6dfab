"""The few topics into which a site's searches fall, each named in its searchers' words."""

import numpy as np
import polars as pl

from queryworth.arrays import Flags, Floats
from queryworth.columns import beside, gives, takes
from queryworth.keywords.demand import demand
from queryworth.keywords.grouping import grouping
from queryworth.keywords.lexicon import lexicon
from queryworth.keywords.wording import wording
from queryworth.planning.parameters import Themes
from queryworth.text.stems import word_terms

OTHER = "other searches"
_WEIGHT = pl.col("weight")


@gives("theme")
@takes(wording["words"] + demand["searches"] + grouping["group"])
def themes(rows: pl.DataFrame, language: str) -> pl.DataFrame:
    """The topic of each opportunity: a phrase that it holds, or else that of most of its page, or else OTHER."""
    wanted = rows.drop_nulls("group").sort(-pl.col("searches"), "keyword", nulls_last=True).with_row_index("row")
    # Between searches and keywords, so that neither one huge search nor a swarm of tiny ones makes a topic.
    wanted = wanted.with_columns(weight=pl.col("searches").fill_null(1).clip(1).sqrt())
    said = _phrases(_terms(wanted, language))
    step = 1 if wanted["searches"].count() else wanted.height // Themes.KEYWORDS + 1
    names = _topics(said, wanted.gather_every(step).head(Themes.KEYWORDS))
    held = said.join(names.with_row_index("order"), on="phrase").sort("order")
    wanted = beside(wanted, held.select("row", "theme", "general"), "row")

    # A topic that mostly lies on another's pages is another word for it.
    elsewhere = (_WEIGHT * (pl.col("of_page") != pl.col("theme"))).sum() > Themes.MOST_OF_PAGE * _WEIGHT.sum()
    main = pl.col("of_page").filter(pl.col("of_page") != pl.col("theme")).first()
    own = pl.when(~pl.col("general")).then(
        pl.when(elsewhere).then(main).otherwise(pl.col("theme").first()).over("theme")
    )
    leads = wanted.with_columns(page_weight=_WEIGHT.sum().over("group")).filter(~pl.col("general"))
    leads = leads.group_by("group", "theme").agg(share=_WEIGHT.sum() / pl.col("page_weight").first())
    leads = leads.filter(pl.col("share").round(9) > Themes.MOST_OF_PAGE).select("group", of_page="theme")
    theme = pl.coalesce(own, "of_page", "theme", pl.lit(OTHER))
    return beside(rows, beside(wanted, leads, "group").select("keyword", theme=theme))


def _topics(said: pl.DataFrame, keywords: pl.DataFrame) -> pl.DataFrame:
    """Each topic's phrase and name (`theme`). The `general` ones are last, and take what the others leave."""
    keywords = keywords.select("row", "group", weight=_WEIGHT / _WEIGHT.sum(), at=pl.int_range(pl.len()))
    said = said.join(keywords.with_columns(page_weight=_WEIGHT.sum().over("group")), on="row", maintain_order="left")
    phrases = _candidates(said).head(Themes.PHRASES)
    pairs = said.join(phrases.select("phrase").with_row_index("column"), on="phrase")
    holds, weights = np.zeros((keywords.height, phrases.height)), keywords["weight"].to_numpy()
    holds[pairs["at"], pairs["column"]] = 1
    chosen = _choose(holds, weights, phrases["cohesion"].to_numpy())
    general, names = pl.int_range(pl.len()) >= len(chosen), [phrases["name"][at] for at in chosen]
    for _ in range(Themes.MOST_GENERAL):
        left = ((weights * ~holds[:, chosen].any(1)) @ holds).round(9)
        if left.max(initial=0) >= Themes.GENERAL:
            chosen.append(at := int(left.argmax()))
            name, shared = phrases["name"][at], left[at] < Themes.BOUND * phrases["weight"][at]
            names.append(f"other “{name}” searches" if shared else name)
    return phrases[chosen].select("phrase", theme=pl.Series(names, dtype=pl.String), general=general)


def _terms(rows: pl.DataFrame, language: str) -> pl.DataFrame:
    """Each keyword's words in order: row, word, term, and whether it is `plain`, and so can name no topic."""
    flat = rows.select("row", word=pl.col("words").str.split(" ")).explode("word", empty_as_null=False)
    words, known, term = flat["word"].unique(maintain_order=True), lexicon(language), pl.col("term")
    stems, functional, _ = word_terms(words, language)
    vocabulary = pl.DataFrame({"word": words, "term": stems.list.join(""), "functional": functional})
    vocabulary = vocabulary.with_columns(term.replace(known.synonyms)).with_columns(
        plain=pl.col("functional")
        | term.is_in([*known.neutral, *known.vague, *known.markets])
        | ~term.str.contains(r"\p{L}.|.\p{L}")
    )
    return beside(flat, vocabulary, "word")


def _phrases(terms: pl.DataFrame) -> pl.DataFrame:
    """Each keyword's terms and pairs of neighbouring terms: row, phrase, its `name` as typed.

    A term has the word `after` it, and a pair its `first` and `second` terms.
    """
    continues = (pl.col("row").shift(-1) == pl.col("row")) & ~pl.col("functional").shift(-1)
    terms = terms.with_columns(
        second=pl.col("term").shift(-1),
        after=pl.when(continues).then(pl.col("word").shift(-1)),
        follows=continues & ~pl.col("plain").shift(-1),
    ).filter(~pl.col("plain"))
    singles = terms.select("row", "after", phrase="term", name="word")
    # Without a space, so that a name is the same typed as one word or two.
    pairs = terms.filter("follows").select(
        "row",
        phrase=pl.col("term") + pl.col("second"),
        name=pl.format("{} {}", "word", "after"),
        first="term",
        second="second",
    )
    return pl.concat([singles, pairs], how="diagonal").unique(["row", "phrase"], keep="first", maintain_order=True)


def _candidates(said: pl.DataFrame) -> pl.DataFrame:
    """The phrases that could be topics: phrase, name, weight, and `cohesion`, which is how far it fills its pages."""
    on_pages = said.group_by("phrase", "group", maintain_order=True).agg(
        _WEIGHT.sum(), pl.len(), pl.col("page_weight", "first", "second").first()
    )
    phrases = on_pages.group_by("phrase", maintain_order=True).agg(
        _WEIGHT.sum(),
        pl.col("len").sum(),
        pl.col("first", "second").first(),
        cohesion=(_WEIGHT**2 / pl.col("page_weight")).sum() / _WEIGHT.sum(),
    )
    # "royce" is only ever part of a name, and "rover" of two.
    in_pairs = pl.concat(
        phrases.drop_nulls(side).group_by(phrase=side).agg(bound=_WEIGHT.top_k(Themes.PARTNERS).sum())
        for side in ("first", "second")
    )
    phrases = beside(phrases, in_pairs.sort("bound", descending=True), "phrase")
    free = (pl.col("bound") < Themes.BOUND * _WEIGHT).fill_null(True)
    phrases = phrases.filter(free, pl.col("len") >= Themes.LEAST_KEYWORDS, _WEIGHT >= Themes.LEAST_SHARE)
    often = _WEIGHT.sum().over("phrase", "after") >= Themes.FOLLOWED * _WEIGHT.sum().over("phrase")
    name = pl.concat_str("name", pl.when(often).then("after"), separator=" ", ignore_nulls=True)
    names = said.join(phrases, on="phrase", how="semi").with_columns(name=name)
    names = names.group_by("phrase", "name").agg(_WEIGHT.sum().round(9))
    names = names.sort("weight", "name", descending=[True, False]).drop("weight")
    return beside(phrases, names, "phrase").sort(-_WEIGHT.round(9), "phrase")


def _choose(holds: Floats, weights: Floats, cohesion: Floats) -> list[int]:
    """The phrases, as columns of `holds` (keywords, phrases), that best part the keywords. The best comes first.

    A keyword counts for a topic only if it holds no other, and a large topic counts less than two of half its size.
    So a word that goes with everything the site does is no topic.
    """

    sizes = weights @ holds

    def merit(own: Floats, of: list[int] | slice) -> Floats:
        found: Floats = np.maximum(own, 0) ** Themes.EVENNESS * cohesion[of]
        return found

    def alone(chosen: list[int]) -> Floats:
        found: Floats = holds[:, chosen] * (weights * (holds[:, chosen].sum(1) == 1))[:, None]
        return found

    def worth(chosen: list[int]) -> float:
        return float(merit(alone(chosen).sum(0), chosen).sum())

    def with_best(chosen: list[int], allowed: Flags) -> list[int]:
        own, added = alone(chosen), (weights * ~holds[:, chosen].any(1)) @ holds
        total = merit(added, slice(None)) + merit(own.sum(0) - holds.T @ own, chosen).sum(1)
        total = np.where(allowed & (added >= Themes.LEAST_SHARE), total, 0).round(9)
        return [*chosen, int(total.argmax())] if total.max(initial=0) > worth(chosen) else chosen

    def search(allowed: Flags) -> list[int]:
        chosen: list[int] = []
        for _ in range(Themes.ROUNDS):
            for _ in range(Themes.MOST - len(chosen)):
                chosen = with_best(chosen, allowed)
            # An early choice may be a poor one beside the later ones.
            for phrase in list(chosen):
                chosen = with_best([other for other in chosen if other != phrase], allowed)
        return chosen

    # A large phrase keeps out the many that it overlaps, so the search is also made without the largest.
    chosen = max((search(sizes <= most) for most in Themes.LARGEST), key=worth)
    return [chosen[at] for at in np.argsort(-merit(alone(chosen).sum(0), chosen), kind="stable")]
