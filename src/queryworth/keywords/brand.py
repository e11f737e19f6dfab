"""The site's own names: those given, and those that its domain, its clicks and its searchers' typing suggest."""

import re
from collections.abc import Iterable

import polars as pl

from queryworth.columns import gives, takes
from queryworth.data.sites import registered_domain
from queryworth.keywords.facts import described, measured, standing
from queryworth.keywords.parameters import Brand
from queryworth.keywords.wording import spaced, wording
from queryworth.settings import Settings
from queryworth.text.tokens import UNSPACED

# Korean has spaces, but writes particles onto a name.
_JOINED_ON = rf"[{UNSPACED}\p{{Hangul}}]"
_NEAR_TOP = pl.col("position_now") <= Brand.NEAR_TOP


def domain_name(site: str) -> str:
    """`myshop` for store.my-shop.co.uk."""
    return re.sub(r"[\W_]", "", registered_domain(site).partition(".")[0])


def names_brand(terms: Iterable[str]) -> pl.Expr:
    """Whether the `words` column holds one of the terms as whole words, written apart or together."""
    typed = spaced(pl.Series(list(terms), dtype=pl.String))
    patterns = [
        pattern if unspaced else f"(?:^| ){pattern}s?(?: |$)"
        for term, unspaced in zip(typed, typed.str.contains(_JOINED_ON), strict=True)
        if (pattern := " ?".join(map(pl.escape_regex, term.split())))
    ]
    return pl.col("words").str.contains("|".join(patterns)) if patterns else pl.repeat(False, pl.len())


@gives("brand")
@takes(wording["words"], described["stated_brand"])
def branding(rows: pl.DataFrame, terms: Iterable[str]) -> pl.DataFrame:
    """Whether a keyword holds one of the terms, or a file says that it is the site's brand."""
    return rows.select(brand=pl.col("stated_brand").fill_null(False) | names_brand(terms))


@takes(wording["words terms"], standing["position_now url"], measured["impressions clicks_observed"])
def brand_terms(rows: pl.DataFrame, site: str | None, settings: Settings) -> pl.DataFrame:
    """Each term, where it came from, and how many keywords have it."""
    found = dict.fromkeys(settings.brand, "given")
    if settings.propose_brand:
        if site:
            found |= {term: "the domain" for term in _from_domain(rows, site) if term not in found}
        found |= dict.fromkeys(_from_clicks(rows.filter(~names_brand(found))), "the click pattern")
        found |= dict.fromkeys(_spelt_out(rows, list(found)), "its initials")
        found |= dict.fromkeys(_misspellings(rows, list(found)), "a likely misspelling")
    table = [(term, origin, rows.filter(names_brand([term])).height) for term, origin in found.items()]
    frame = pl.DataFrame(table, {"term": pl.String, "origin": pl.String, "keywords": pl.Int64}, orient="row")
    return frame.filter((pl.col("keywords") > 0) | (pl.col("origin") == "given"))


def _from_domain(rows: pl.DataFrame, site: str) -> list[str]:
    """The domain's name as searchers space it, unless that is what anyone would call the trade ("free test paper")."""
    name = domain_name(site)
    spelt = rows["words"].str.extract(f"(?:^| )({' ?'.join(name)})s?(?: |$)")
    others = rows.filter(spelt.is_null())["words"].str.split(" ").explode(empty_as_null=False)
    terms = []
    for spelling in spelt.drop_nulls().unique(maintain_order=True):
        uses = rows.filter(spelt == spelling)
        parts, share, topped = spelling.split(), uses.height / rows.height, uses.select(_NEAR_TOP.mean()).item()
        wins = len(parts) == 1 and share < Brand.LISTED_SHARE if topped is None else topped >= Brand.TOPPED_SHARE
        everyday = len(parts) > 1 and all((others == part).sum() >= Brand.EVERYDAY_USES for part in parts)
        if (wins or share < Brand.RARE_SHARE) and not everyday:
            terms.append(spelling)
    # Words written apart also match when written together.
    return [term for term in terms if " " in term] or terms or [site]


def _spelt_out(rows: pl.DataFrame, terms: list[str]) -> list[str]:
    """Searches whose initials are a name, and for which the site is near the top."""
    initials = pl.col("terms").list.eval(pl.element().str.head(1)).list.join("")
    names = [term.lower() for term in terms if len(term) >= Brand.SHORTEST_INITIALS]
    full = rows.filter(_NEAR_TOP, initials.is_in(names), ~names_brand(terms))
    # The end of a long name is searched on its own too.
    ends = full.filter(initials.str.len_chars() >= Brand.SHORTEST_NAME)["words"].str.extract(r"(\S+ \S+ \S+)$")
    searched = rows.filter(_NEAR_TOP, pl.col("words").is_in(ends.implode()))["words"]
    shortest_first = sorted({*full["words"], *searched}, key=lambda name: (len(name), name))
    return [name for at, name in enumerate(shortest_first) if not any(part in name for part in shortest_first[:at])]


def _from_clicks(rows: pl.DataFrame) -> list[str]:
    """Searched names that the site tops whatever is added to them, and that are clicked far more than its others."""
    seen = rows.filter(pl.col("impressions") > 0, pl.col("clicks_observed").is_not_null())
    seen = seen.with_columns(rate=pl.col("clicks_observed") / pl.col("impressions"))
    busiest = seen.filter(_NEAR_TOP).sort("clicks_observed", "keyword", descending=True).head(Brand.NAMES_TRIED)
    least_clicks, terms = max(Brand.LEAST_CLICK_SHARE * float(seen["clicks_observed"].sum()), Brand.LEAST_CLICKS), []
    for name in sorted(busiest["words"], key=len):
        named = seen.select(names_brand([name])).to_series()
        uses, others = seen.filter(named), seen.filter(~named)
        # One page's subject can be topped too, but a name is searched with many pages' subjects.
        one_subject = 0 < uses["url"].drop_nulls().n_unique() < Brand.LEAST_PAGES
        few = uses.height < Brand.LEAST_KEYWORDS or others.height < Brand.LEAST_OTHERS
        if one_subject or few or uses["clicks_observed"].sum() < least_clicks:
            continue
        typical = {"rate": pl.col("rate").median(), "position": pl.col("position_now").median()}
        own, rest = uses.select(**typical).row(0, named=True), others.select(**typical).row(0, named=True)
        high = own["position"] <= min(Brand.TYPICAL_POSITION, rest["position"] / Brand.POSITION_RATIO)
        if high and own["rate"] >= Brand.CLICK_RATIO * rest["rate"]:
            terms.append(name)
            seen = others
    return terms


def _misspellings(rows: pl.DataFrame, terms: list[str]) -> list[str]:
    """Rare words one slip away from a name, for which the site is always near the top."""
    names = {term.replace(" ", ""): rows.filter(names_brand([term])).height for term in terms}
    used = rows.filter(~names_brand(terms)).select(_NEAR_TOP, word=pl.col("words").str.split(" "))
    counts = used.explode("word", empty_as_null=False).group_by("word", maintain_order=True)
    counted = counts.agg(pl.len(), top=pl.col("position_now").fill_null(False).mean())
    topped = counted.filter(
        pl.col("top") >= Brand.MISSPELLING_TOPPED, pl.col("word").str.len_chars() >= Brand.SHORTEST_NAME
    )
    return [
        word
        for name, uses in names.items()
        if len(name) >= Brand.SHORTEST_NAME and name.isalpha()
        for word in topped.filter(pl.col("len") <= uses / Brand.MISSPELLING_RARITY)["word"]
        if _slips(word) & _slips(name)
    ]


def _slips(word: str) -> set[str]:
    return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))}
