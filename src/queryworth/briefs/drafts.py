"""Ways of working a search's words into a title, which change as little of it as they can."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import dropwhile

from queryworth.briefs.reading import is_unspaced, squeezed
from queryworth.briefs.style import Title
from queryworth.briefs.subject import Site
from queryworth.keywords.wording import YEAR

# Searchers type these, and a title that repeats them reads as spam.
_TYPED_ONLY = re.compile(r" (?:near me|nearby|in der nähe|près de moi|cerca de m[ií]|vicino a me|in de buurt)\b")
_ASIDE = re.compile(r"\s*[(\[（【].*[)\]）】]$")


def timeless(search: str) -> str:
    """A search without its year, or what only a searcher would write."""
    return " ".join(re.sub(YEAR, "", _TYPED_ONLY.sub("", search)).split()) or search


def drafts(title: Title, search: str, site: Site, written: str) -> Iterator[Title]:
    """Titles that have the words of `search`, the least changed first.

    A part of the search stands alone only if people have `written` it so, in that lower-case text.
    """
    reader, present = site.reader, site.reader.said(str(title))
    said = timeless(search).split()
    # What all the site's titles say stays where this one has it.
    own = [at for at, word in enumerate(said) if site.own_terms(word) or (reader.terms(word) and not present.has(word))]
    core = said[own[0] : own[-1] + 1] if own else []
    if not (lacking := present.lacks(" ".join(core))):
        return
    in_head = reader.said(title.head)
    if inserted := _inserted(title.head, [w for w in core if w in lacking or in_head.has(w)], lacking, site):
        yield replace(title, head=inserted)

    def is_claim(word: str) -> bool:
        return reader.is_filler(word) and bool(reader.terms(word))

    aside = found[0] if (found := _ASIDE.search(title.head)) else ""
    head, whole = title.head.removesuffix(aside), site.style.cased(" ".join(dropwhile(is_claim, said)))
    if not reader.said(whole).lacks(head) and not reader.terms(head) & site.everywhere - reader.terms(" ".join(core)):
        yield replace(title, head=whole + aside)
    elif len(in_head.lacks(search)) == len(reader.telling(search)):
        yield _followed(replace(title, head=whole), title.head, site)
    elif phrase := _phrase(core, lacking, site, written):
        yield _followed(title, site.style.cased(phrase), site)


def _span(said: list[str], lacking: list[str]) -> tuple[int, int]:
    places = [at for at, word in enumerate(said) if word in lacking]
    return places[0], places[-1]


def _inserted(head: str, said: list[str], lacking: list[str], site: Site) -> str | None:
    """The lacking words between the same neighbours as in the search: "Burr Grinders" to "Burr Coffee Grinders"."""
    reader, words, (first, last) = site.reader, head.split(), _span(said, lacking)
    start = next((at for at in range(first - 1, -1, -1) if reader.terms(said[at])), None)
    end = next((at for at in range(last + 1, len(said)) if reader.terms(said[at])), None)
    added = said[0 if start is None else start + 1 : end]
    # "for agencies" reads well only at the end, and "worksheets for" nowhere but in its own search.
    is_joined = not all(map(reader.terms, added))
    if (
        (start, end) == (None, None)
        or (is_joined and end is not None)
        or set(reader.telling(" ".join(added))) - set(lacking)
    ):
        return None

    # The head must still be about the same thing: its last word, or that and one more.
    about = reader.telling(head)[-1:]
    is_phrase = all(reader.terms(word) for word in words)
    if not (
        is_joined or (len(added) == 1 and is_phrase)
        if end is None
        else not reader.said(" ".join(said)).lacks(" ".join(about))
    ):
        return None

    def is_at(at: int, neighbour: int) -> bool:
        return 0 <= at < len(words) and reader.terms(words[at]) == reader.terms(said[neighbour])

    for at in range(len(words) + 1):
        before, after = " ".join(words[:at]), " ".join(words[at:])
        follows = not site.own_terms(before) if start is None else is_at(at - 1, start)
        closes = not _ASIDE.sub("", after) or not (is_joined or reader.telling(after))
        # In sentence case the word that opened would lose its capital, unless it is a name.
        can_open = squeezed(before[-1]) if at else site.style.is_title_case
        if follows and can_open and (closes if end is None else is_at(at, end)):
            return " ".join(filter(None, [before, site.style.cased(" ".join(added), opens=at == 0), after]))
    return None


def _phrase(said: list[str], lacking: list[str], site: Site, written: str) -> str | None:
    """The lacking words, with the neighbours that make them a thing: "mythic equipment", and not "mythic"."""
    first, last = _span(said, lacking)
    runs = [said[start : end + 1] for start in range(first + 1) for end in range(last, len(said))]
    # A word that comes before another describes it, and cannot end the phrase.
    whole = [run for run in runs if len(run) > 1 and run[-1] == said[-1] and not site.reader.is_filler(run[0])]
    phrases = (" ".join(run) for run in sorted(whole, key=lambda run: (run[0] != said[max(first - 1, 0)], len(run))))
    return next((phrase for phrase in phrases if phrase in written or phrase == " ".join(said)), None)


def _followed(title: Title, clause: str, site: Site) -> Title:
    """With `clause` straight after the head, and without those that it repeats."""
    said = site.reader.said(f"{title.head} {clause}")
    if not (clauses := [(mark, words) for mark, words in title.clauses if said.lacks(words)]):
        mark = title.clauses[0][0] if title.clauses else site.style.separator
        return replace(title, clauses=((" " if title.head.endswith(("?", "!")) else mark, clause),))
    (_, words), *rest = clauses
    mark = title.clauses[0][0]
    return replace(
        title,
        clauses=(
            (mark, clause),
            (mark if set(mark) & set("|｜") else "、" if is_unspaced(words) else ", ", words),
            *rest,
        ),
    )


def shortened(title: Title, kept: Collection[int], site: Site) -> Title:
    """With only those clauses. A list that is cut keeps the separator that opened it, and loses its "and"."""
    clauses, opening = list[tuple[str, str]](), None
    for at, (mark, words) in enumerate(title.clauses):
        if "," not in mark and "、" not in mark:
            opening = mark
        first, _, rest = words.partition(" ")
        is_joined = "," in mark and rest and not site.reader.terms(first) and len(kept) < len(title.clauses)
        if at in kept:
            clauses.append(
                (mark if opening is None else opening, rest if is_joined and first == first.lower() else words)
            )
            opening = None
    return replace(title, clauses=tuple(clauses))
