"""The title and heading to give each page, and why."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import polars as pl

from queryworth.briefs.drafts import drafts, shortened, timeless
from queryworth.briefs.parameters import Titles
from queryworth.briefs.style import Title, is_cut
from queryworth.briefs.subject import Proposal, Search, Site, Subject
from queryworth.prose import quoted
from queryworth.text.width import WIDEST_TITLE, title_width


def fits(title: str) -> bool:
    return title_width(title) <= WIDEST_TITLE and len(title) <= Titles.LONGEST


def proposals(subjects: list[Subject], site: Site) -> list[Proposal]:
    """No title is proposed that matches its page's target less well than the present one."""
    judges = [_Judge(subject, site) for subject in subjects if subject not in site.proposed]
    offered = {judge: list(judge.better_titles()) for judge in judges}
    pairs = [
        (judge.subject.target, title)
        for judge, titles in offered.items()
        for title in (judge.subject.title, *map(str, titles))
        if titles
    ]
    frame = pl.DataFrame(pairs, {"keyword": pl.String, "title": pl.String}, orient="row")
    scores = dict(zip(pairs, site.scorer.score(*frame)["relevance"], strict=True)) if pairs else {}
    for judge, titles in offered.items():
        target, now = judge.subject.target, judge.subject.title
        sound = (title for title in titles if scores[target, str(title)] > scores[target, now] + Titles.CLEARLY)
        site.proposed[judge.subject] = judge.proposal(next(sound, None))
    return [site.proposed[subject] for subject in subjects]


class _Judge:
    """Weighs titles for one page by the share of its searches whose words they show in a result."""

    def __init__(self, subject: Subject, site: Site) -> None:
        self.subject, self._site = subject, site
        self._searches = subject.searches[: Titles.WEIGHED]
        weights = np.array([search.weight for search in self._searches])
        self._weights = weights / (weights.sum() or 1)
        self._shares: dict[str, tuple[float, float]] = {}

    def share(self, title: str) -> float:
        return float(self._covered(_shown(title))[0])

    def _covered(self, text: str) -> tuple[float, float]:
        """The share of the searches that it has whole, and of their words."""
        if text not in self._shares:
            said = self._site.reader.said(text)
            lacking = np.array([len(said.lacks(each.keyword)) / len(each.keyword.split()) for each in self._searches])
            self._shares[text] = (round(self._weights @ (lacking == 0), 9), round(1 - self._weights @ lacking, 9))
        return self._shares[text]

    def better_titles(self) -> Iterator[Title]:
        """The best first."""
        subject, site = self.subject, self._site
        if not (subject.title and subject.target) or subject.is_home or is_cut(site.style.parted(subject.title).head):
            return
        now, written = site.style.parted(subject.title), (subject.text or "").lower() + site.style.written
        aims = [search.keyword for search in self._searches if self._may_aim_at(search, subject.title)]
        aims = sorted(aims, key=lambda aim: aim != subject.target)[: Titles.DRAFTED]
        # A title whose searched words are cut off needs only to be shorter.
        tried = [(now, subject.target), *((draft, aim) for aim in aims for draft in drafts(now, aim, site, written))]
        gains = dict[Title, float]()
        for draft, aim in tried:
            # A lesser search may add a word to the page's name. It may not rename it, or take a clause's place.
            for_target, extends = aim == subject.target, draft.head != now.head and self._keeps(now.head, draft.head)
            title = self._fitted(draft, now.head) if for_target or extends else None
            if title and self._shows(str(title), aim) and not self._shows(subject.title, aim):
                gain = self.share(str(title)) - self.share(subject.title) - Titles.BETTER * (not for_target)
                gains[title] = max(gain, gains.get(title, 0))
        yield from sorted((title for title, gain in gains.items() if gain > 1e-9), key=lambda title: -gains[title])

    def _may_aim_at(self, search: Search, title: str) -> bool:
        """But for its target, a title promises only what the page is known to say."""
        site, subject = self._site, self.subject
        lacking = site.reader.said(title).lacks(search.keyword)
        if not lacking or site.is_apart(search, title, subject.url):
            return False
        return search.keyword == subject.target or not site.reader.said(subject.text or "").lacks(" ".join(lacking))

    def _shows(self, title: str, search: str) -> bool:
        return not self._site.reader.said(_shown(title)).lacks(timeless(search))

    def _keeps(self, head: str, text: str) -> bool:
        return not self._site.reader.said(text).lacks(head)

    def _fitted(self, title: Title, old_head: str) -> Title | None:
        """With the clauses that fit, the most searched first. The site's name goes only if it crowds those out."""
        every = range(len(title.clauses))

        def cut(frame: Title, kept: Collection[int]) -> Title:
            return shortened(frame, kept, self._site)

        fitted = []
        for frame in dict.fromkeys([title, title.unbranded]):
            kept = set[int]()
            while room := [at for at in every if at not in kept and self._is_tidy(cut(frame, {*kept, at}))]:
                kept.add(max(room, key=lambda at: self._covered(str(cut(frame, {*kept, at})))))
            fitted += [cut(frame, kept)] * self._is_tidy(cut(frame, kept))
        return max(fitted, key=lambda each: (self._keeps(old_head, str(each)), self.share(str(each))), default=None)

    def _is_tidy(self, title: Title) -> bool:
        """It fits, and is not stuffed: one word may come twice, and none three times."""
        reader = self._site.reader

        def uses(text: str) -> Counter[str]:
            return Counter(term for word in text.split() for term in reader.terms(word))

        now, own = uses(self.subject.title or ""), uses(str(title.unbranded))
        doubled = [term for term, count in own.items() if count > max(now[term], 1)]
        return fits(str(title)) and len(doubled) <= 1 and max(uses(str(title)).values(), default=0) <= 2

    def proposal(self, better: Title | None) -> Proposal:
        subject, style = self.subject, self._site.style
        if subject.is_new and subject.target:
            heading = style.cased(timeless(subject.target))
            branded = str(replace(style.frame, head=heading))
            reason = "It is the main search, in the searchers' own words"
            patterned = ", with the site's name as on its other pages" * (branded != heading and fits(branded))
            return Proposal(branded if fits(branded) else heading, heading, f"{reason}{patterned}.")
        if not subject.title:
            return Proposal(None, None, self._why_in_doubt())
        if better is None:
            return Proposal(subject.title, subject.heading, self._why_kept(subject.title))
        return Proposal(str(better), self._heading(better), self._why_changed(subject.title, str(better)))

    def _gained(self, now: str, title: str) -> tuple[str, list[str]]:
        """The largest search that only `title` shows whole, and the words of it that `now` does not."""
        before, after = (self._site.reader.said(_shown(text)) for text in (now, title))
        keywords = (search.keyword for search in self._searches)
        return next(
            (keyword, lacks) for keyword in keywords if (lacks := before.lacks(keyword)) and not after.lacks(keyword)
        )

    def _heading(self, title: Title) -> str | None:
        """It follows a title whose head now names the page's main search."""
        heading, target, site = self.subject.heading, self.subject.target or "", self._site
        old = site.style.parted(self.subject.title or "").head
        if title.head == old or site.reader.said(title.head).lacks(target):
            return heading
        if heading is None:
            return title.head
        now = site.style.parted(heading)
        return str(next((draft for draft in drafts(now, target, site, "") if draft.head != now.head), heading))

    def _why_changed(self, now: str, title: str) -> str:
        search, words = self._gained(now, title)
        lacking = self._site.reader.said(now).lacks(search)
        fault = f"lacks {quoted(lacking)}" if lacking else f"is cut off in a result before {quoted(words)}"
        shares = f"{self.share(title):.0%} of the page's {self._counted}, against {self.share(now):.0%} now"
        cut = " The files give only the start of the present one: keep the site's name at its end." * is_cut(now)
        return f"The present title {fault}, as in “{search}”. This one shows every word of {shares}.{cut}"

    def _why_in_doubt(self) -> str | None:
        """A title that is unknown is worth a look if the address lacks words of the target."""
        subject, site = self.subject, self._site
        if not (subject.url and subject.target) or subject.is_home:
            return None
        lacking = site.reader.said(unquote(subject.url)).lacks(timeless(subject.target))
        if not (lacking := [word for word in lacking if site.reader.is_topic(word, site.subject)]):
            return None
        return f"The title and heading should say {quoted(lacking)}, as in “{subject.target}”. The address does not."

    def _why_kept(self, title: str) -> str:
        subject = self.subject
        if subject.is_home:
            return "Keep it: a home page's title is for the site as a whole."
        if not subject.target:
            return "No file says which searches lead to the page, so its title cannot be judged."
        if is_cut(self._site.style.parted(title).head):
            return "The files give only the start of its title, as a result showed it."
        if lacking := self._site.reader.said(title).lacks(subject.target):
            if self._site.belongs_elsewhere(subject.target, subject.url):
                return f"Keep it. It lacks {quoted(lacking)}, but another page of the site is named for that."
            return f"It lacks {quoted(lacking)}, as in “{subject.target}”. Work that in, if it is true of the page."
        cut = " Its end may be cut off in a result." * (title_width(title) > WIDEST_TITLE)
        share = self.share(title)
        most = f", and every word of {share:.0%} of the page's {self._counted}" * (Titles.MOST <= share < 1)
        return f"It is good: it has the words of “{subject.target}”{most}.{cut}"

    @property
    def _counted(self) -> str:
        return "searches" if any(search.searches is not None for search in self._searches) else "keywords"


def _shown(title: str) -> str:
    """What a result shows of it."""
    while title_width(title) > WIDEST_TITLE:
        title = title.rpartition(" ")[0] or title[:-1]
    return title
