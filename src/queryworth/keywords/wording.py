"""What keywords and pages are about: their terms, and how much each term tells."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from queryworth.columns import gives, takes
from queryworth.data.sites import registered_domain
from queryworth.data.tables import normal_keywords
from queryworth.keywords.parameters import Topics
from queryworth.text.languages import languages
from queryworth.text.tokens import terms, words
from queryworth.text.urls import ACCOUNT, path, split_site

# A page outlives the year in a search for it.
YEAR = r"\b20[0-4]\d\b"
_TITLE_PARTS = r"\s+[|–—·•»:-]+\s+.*$"
# The codes by which sites name their editions, where they are no language's.
_COUNTRIES = "ae at au be br ca ch cl cn co cz dk eu gb gr hk ie il in jp kr mx my nz ph sa se sg tw ua uk us vn za"


def spaced(texts: pl.Series) -> pl.Series:
    """Each text as its words with one space between them."""
    return words(texts).list.join(" ")


def topic_terms(texts: pl.Series, language: str) -> pl.Series:
    """Each text's different terms, years aside."""
    return terms(texts.str.replace_all(YEAR, " "), language).list.unique(maintain_order=True)


@gives("words terms")
@takes()
def wording(rows: pl.DataFrame, language: str) -> pl.DataFrame:
    """`words` is the keyword with single spaces and no signs, and `terms` its different stems."""
    return pl.DataFrame({"words": spaced(rows["keyword"]), "terms": topic_terms(rows["keyword"], language)})


def domain_name(site: str) -> str:
    """`myshop` for store.my-shop.co.uk, and for medium.com/@my-shop."""
    _, folder = split_site(site)
    name = folder.split("/")[1] if re.match(ACCOUNT, folder) else registered_domain(site).partition(".")[0]
    return re.sub(r"[\W_]", "", name)


def is_home(url: pl.Expr) -> pl.Expr:
    """The site's root, or that of one language or country. /tv and /pc are pages."""
    codes = "|".join(sorted({language.code for language in languages().values()} | set(_COUNTRIES.split())))
    return path(url).str.contains(rf"^(?:/(?:{codes}|[a-z]{{2}}[-_][a-z]{{2}}))?(?:(?:/index)?\.(?:html?|php|aspx?))?$")


def headline(title: pl.Expr) -> pl.Expr:
    """A title without the site's name or slogan that follows it."""
    return title.str.replace(_TITLE_PARTS, "")


@dataclass(frozen=True)
class TermWeights:
    """Rarer terms say more about a keyword: `table` has each term of the keywords, and its weight."""

    table: pl.DataFrame

    def covered(self, term_lists: pl.Series, known: pl.DataFrame, owners: pl.Series | None = None) -> pl.Series:
        """The share of each list's weight that is in `known`: its column term, and per row of `owners` its owner."""
        rows = term_lists.to_frame("term").with_row_index("row").with_columns(owner=owners)
        keys = ["term"] if owners is None else ["owner", "term"]
        flat = rows.explode("term", empty_as_null=False).join(self.table, on="term", maintain_order="left")
        flat = flat.join(
            known.select(keys).unique().with_columns(held=True), on=keys, how="left", maintain_order="left"
        )
        row, weight = flat["row"].to_numpy(), flat["weight"].to_numpy()
        whole = np.bincount(row, weight, len(term_lists))
        held = np.bincount(row, weight * flat["held"].is_not_null().to_numpy(), len(term_lists))
        return pl.Series(np.divide(held, whole, out=np.zeros(len(whole)), where=whole > 0))


@takes(wording["terms"])
def term_weights(rows: pl.DataFrame) -> TermWeights:
    size = rows.height + Topics.PRIOR_KEYWORDS
    counts = rows["terms"].explode(empty_as_null=False).rename("term").value_counts()
    return TermWeights(counts.select("term", weight=(size / (1 + pl.col("count"))).log1p()))


def literal(keyword: str) -> str:
    """The pattern that `like_any` takes for this keyword alone."""
    return keyword.replace("*", r"\*")


def like_any(keyword: pl.Expr, patterns: tuple[str, ...]) -> pl.Expr:
    """Whether a keyword is one of the user's, in which * stands for any text, and \\* for itself."""
    typed = normal_keywords(pl.Series("pattern", patterns, pl.String))
    parts = (re.split(r"(?<!\\)\*", pattern) for pattern in typed if "*" in pattern)
    wild = [".*".join(pl.escape_regex(part.replace(r"\*", "*")) for part in pattern) for pattern in parts]
    exact = keyword.is_in(typed.implode())
    return exact | keyword.str.contains(f"^(?:{'|'.join(wild)})$") if wild else exact


def spelt_in(keyword: pl.Expr, patterns: tuple[str, ...]) -> pl.Expr:
    """`like_any`, for those of the patterns that stand for one keyword."""
    return like_any(keyword, tuple(pattern for pattern in patterns if "*" not in pattern.replace(r"\*", "")))
