"""The simulated shop's topics, spelled out: every keyword, and every page that competes for it."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl

from queryworth.arrays import Floats

BRAND, AUTHORITY = "Emberbean", 41
# Pages that compete for a topic. The first is the shop's own.
CONTENDERS = 41
_SMALL_WORDS = {"a", "an", "and", "at", "for", "in", "of", "the", "to", "vs", "with"}
_STRAY_SITES = [
    f"{name} {trade}"
    for name in ("Maple", "Urban", "Velvet", "Harbor", "Linen", "Nova", "Birch", "Atlas")
    for trade in ("Living", "Style", "Interiors", "Outlet", "Studio")
]
_BUYING = re.compile(r"\b(buy|sale|cheap)\b")


@dataclass(frozen=True)
class Catalogue:
    """`contenders` has CONTENDERS rows for each topic. `overlap` (keywords, CONTENDERS) is each title's fit, 0 to 1."""

    keywords: pl.DataFrame
    contenders: pl.DataFrame
    overlap: Floats
    other_pages: dict[str, str]


def domain_of(name: str) -> str:
    return name.lower().replace(" ", "") + ".example"


def catalogue(rng: np.random.Generator) -> Catalogue:
    book = tomllib.loads(files("queryworth.demo").joinpath("site_topics.toml").read_text("utf-8"))
    keywords, contenders, overlap = [], [], []
    for number, topic in enumerate(book["topics"]):
        kind = book["kinds"][topic["kind"]]
        patterned = [pattern.format(topic["subject"].lower()) for pattern in kind["keywords"]]
        # After the head come the topic's own keywords, which are searched more than the patterned ones.
        phrases = list(dict.fromkeys([*patterned[:2], *topic["keywords"], *patterned[2:]]))
        pages = _contenders(topic, kind, phrases, book["sites"], rng)
        titles = [_stems(page["title"]) for page in pages]
        overlap += [[len(wanted & title) / len(wanted) for title in titles] for wanted in map(_stems, phrases)]
        contenders += [{"topic": number, **page} for page in pages]
        keywords += [_keyword(number, topic, kind, phrase, order) for order, phrase in enumerate(phrases)]
    return Catalogue(pl.DataFrame(keywords), pl.DataFrame(contenders), np.array(overlap), book["pages"])


def _keyword(number: int, topic: dict[str, Any], kind: dict[str, Any], phrase: str, order: int) -> dict[str, Any]:
    return {
        "topic": number,
        "keyword": phrase,
        "kind": "brand" if topic.get("owner") == BRAND else topic["kind"],
        "intent": "Transactional" if _BUYING.search(phrase) else kind["intent"],
        "words": len(_stems(phrase)),
        "head": order == 0,
        "volume": topic["volume"] / (1 + order) ** 1.55,
        "topic_volume": topic["volume"],
        "cpc": float(topic.get("cpc", kind["cpc"])),
        "peak": topic.get("peak", 1),
        "swing": topic.get("swing", 0.3 if "peak" in topic else 0.08),
        "declining": topic.get("declining", False),
        "answered": topic.get("answered", False),
    }


def _contenders(
    topic: dict[str, Any], kind: dict[str, Any], phrases: list[str], sites: dict[str, Any], rng: np.random.Generator
) -> list[dict[str, Any]]:
    """`edge` is a page's standing apart from its title and authority; minus infinity where there is no page."""
    path, title = topic.get("page", ("", ""))
    owner, authorities = topic.get("owner", ""), sites["shops"] | sites["publishers"]
    edge = 8.0 if owner == BRAND else 0.55 + topic.get("edge", 0.0) if path else -np.inf
    pages = [_page(BRAND, path, title, AUTHORITY, edge)]
    if topic["kind"] == "stray":
        authorities = {name: int(rng.integers(25, 90)) for name in _STRAY_SITES}
    if owner in authorities:
        pages.append(_page(owner, "/", f"{owner} | Coffee, Espresso and Brewing Equipment", authorities[owner], 8.0))
    names = [name for name in authorities if name != owner]
    for name in rng.permutation(names)[: CONTENDERS - len(pages)].tolist():
        # A publisher reviews what a shop sells.
        reviews = topic["kind"] == "shop" and name in sites["publishers"]
        wording, style = kind["reviewed"] if reviews else kind, rng.random()
        if style < 0.5:
            aims = [phrase for phrase in phrases if not (reviews and _BUYING.search(phrase))]
            about = _headline(aims[int(len(aims) * rng.random() ** 1.2)])
            title = about + rng.choice(wording["endings"]).format(site=name)
        else:
            title = rng.choice(wording["titles" if style < 0.88 else "broad"]).format(topic["subject"], site=name)
            about = re.split(r" [|(-]|[:,]", title)[0]
        slug = "-".join(re.findall(r"[a-z0-9]+", about.replace("'", "").lower()))
        suited = (name in sites["shops"]) == (topic["kind"] == "shop")
        pages.append(_page(name, f"/{slug}", title, authorities[name], 0.4 * suited - 0.2))
    return pages


def _page(name: str, path: str, title: str, authority: int, edge: float) -> dict[str, Any]:
    return {"site": domain_of(name), "path": path, "title": title, "domain_authority": authority, "edge": edge}


def _headline(phrase: str) -> str:
    first, *rest = phrase.split()
    return " ".join([first.capitalize(), *(word if word in _SMALL_WORDS else word.capitalize() for word in rest)])


def _stems(text: str) -> set[str]:
    """Cruder than the library's terms on purpose: the truth should not be the model's own measure."""
    return {word.removesuffix("s")[:6] for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in _SMALL_WORDS}
