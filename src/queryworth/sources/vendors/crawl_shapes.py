"""Screaming Frog's exports in any language, known by their values and put into English."""

import re
from statistics import median

from queryworth.sources.fields import header_key
from queryworth.sources.parameters import TITLE_LETTERS
from queryworth.sources.samples import Sample, as_count, is_number, is_url, mostly
from queryworth.sources.vendors.crawls import index_stem

_CONTENT_TYPE = r"(?:text|image|application|font|video|audio)/[\w.+-]+(?:;|$)"
_STATUS_CODE = r"(?:[1-5]\d\d|0)(?:\.0)?$"
_LANGUAGE = r"[a-z]{2}(?:[-_][A-Za-z]{2})?$"


def crawl_in_english(sample: Sample) -> dict[int, str]:
    """The English header of each column that is read, or nothing if it is no crawl of pages."""
    if len(sample.named) < 3 or {"url", "keyword"} & set(sample.known.values()):
        return {}
    # Canonical links are addresses too, but numbered.
    addresses = [column for column in _filled(sample) if sample.holds(column, is_url) and not _is_first(sample, column)]
    if not addresses:
        return {}
    signs = _indexability(sample) | _texts(sample) | _first(sample, _CONTENT_TYPE, "Content Type")
    signs |= _first(sample, _STATUS_CODE, "Status Code", but=_lengths(sample))
    if len(signs) + any(header_key(cell) == "h11" for cell in sample.header) < 2:
        return {}
    if not {"Indexability", "Title 1"} & set(signs.values()):
        return {}
    return _first(sample, _LANGUAGE, "Language", but=set(signs)) | signs | {addresses[0]: "Address"}


def inlinks_in_english(sample: Sample) -> dict[int, str]:
    """A kind, two addresses, and later the alternative text and the anchor, a status code, and whether to follow."""
    if len(sample.named) < 7 or "keyword" in sample.known.values():
        return {}
    kind, source, target, *rest = sample.named
    if not (sample.holds(source, is_url) and sample.holds(target, is_url)) or sample.holds(kind, is_number):
        return {}
    codes = [at for at, column in enumerate(rest) if at >= 2 and _matches(sample, column, _STATUS_CODE)]
    if not codes or not any(_matches(sample, column, "(?i)(?:true|false)$") for column in rest[codes[0] :]):
        return {}
    columns = (kind, source, target, *rest[codes[0] - 2 : codes[0] + 1])
    return dict(zip(columns, ("Type", "Source", "Destination", "Alt Text", "Anchor", "Status Code"), strict=True))


def _filled(sample: Sample) -> list[int]:
    return [column for column in sample.named if len(sample.cells(column)) == len(sample.rows)]


def _matches(sample: Sample, column: int, pattern: str) -> bool:
    return sample.holds(column, re.compile(pattern).match)


def _first(sample: Sample, pattern: str, name: str, but: set[int] | None = None) -> dict[int, str]:
    """The first column of such cells, `but` for some."""
    found = (column for column in sample.named if column not in (but or ()) and _matches(sample, column, pattern))
    return next(({column: name} for column in found), {})


def _is_first(sample: Sample, column: int) -> bool:
    """What a page may have several of is numbered: Title 1, Title 2."""
    return bool(re.search(r"(?<![\d-])1\s*$", sample.header[column]))


def _lengths(sample: Sample) -> set[int]:
    """Columns of numbers that cannot be status codes, whatever they hold."""
    return {column for column in sample.named if "1" in sample.header[column] or set(sample.counts(column)) == {0}}


def _indexability(sample: Sample) -> dict[int, str]:
    """Its two values have the stem of its header, which the column of reasons has too."""
    for column in _filled(sample):
        stem, values = index_stem(sample.header[column]), set(map(header_key, sample.cells(column)))
        is_verdict = len(values) <= 2 and all(stem in value for value in values) and not sample.holds(column, is_url)
        if stem and is_verdict:
            reasons = [other for other in sample.named if other != column and stem in header_key(sample.header[other])]
            return {column: "Indexability"} | dict.fromkeys(reasons[:1], "Indexability Status")
    return {}


def _texts(sample: Sample) -> dict[int, str]:
    """Of the numbered texts, only the title and the description have their length and width beside them."""
    numbered = [column for column in sample.named if _is_first(sample, column)]
    texts = [column for column in numbered if not (sample.holds(column, is_number) or sample.holds(column, is_url))]
    measured = [column for column in texts if _is_measured(sample, column)] or texts[:1]
    found: dict[str, int] = {}
    for column in measured:
        is_long = median([len(cell) for cell in sample.cells(column)] or [0]) > TITLE_LETTERS
        is_meta = "meta" in header_key(sample.header[column]) or (is_long and len(measured) == 1)
        found.setdefault("Meta Description 1" if is_meta or "Title 1" in found else "Title 1", column)
    return {column: name for name, column in found.items()}


def _is_measured(sample: Sample, column: int) -> bool:
    """By the two columns that follow it or, where they were moved, by any that has its cells' lengths."""
    sizes = [other for other in sample.named if "1" in sample.header[other] and sample.counts(other)]
    said = [row for row in sample.rows if row[column]]
    return {column + 1, column + 2} <= set(sizes) or any(
        mostly([as_count(row[other]) == len(row[column]) for row in said]) for other in sizes
    )
