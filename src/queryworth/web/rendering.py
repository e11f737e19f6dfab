"""The page's templates, which stand on the reports' own."""

import re
from datetime import datetime
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from queryworth.report import html
from queryworth.report.figures import number

# The command's options, as the library's messages name them, and the controls that stand for them here.
_CONTROLS = {
    "column": "Columns",
    "days": "Days",
    "site": "Site",
    "brand": "Brand terms",
    "market": "Market",
    "encoding": "Text encoding",
    "worked": "Pages worked on",
    "one-per": "One search per",
    "sponsored-when": "Sponsored when",
    "keyword": "Keyword",
    "url": "Page",
    "title": "Titles to try",
}
_OPTION = rf"(?<!\S)--({'|'.join(_CONTROLS)})\b"


@cache
def environment() -> Environment:
    loaders = [PackageLoader("queryworth.web"), PackageLoader("queryworth.report")]
    templates = html.environment().overlay(loader=ChoiceLoader(loaders))
    templates.filters = templates.filters | {"in_page_terms": in_page_terms, "when": when, "size": _size}
    return templates


def in_page_terms(message: str) -> str:
    """A message of the library's, pointing to the page's controls instead of the command's options."""
    example = rf'(?:,? as in|:| with| as) {_OPTION}(?: "[^"]*"| [\w.-]+(?=[,.](?:\s|$)))?'
    message = re.sub(example, lambda found: f" under “{_CONTROLS[found[1]]}”", message)
    message = message.replace("`queryworth segments`", "the Segments tab")
    return re.sub(_OPTION, lambda found: f"“{_CONTROLS[found[1]]}”", message)


def when(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def _size(count: int) -> str:
    return (
        f"{number(count / 2**20)}\N{NO-BREAK SPACE}MB"
        if count >= 2**20
        else f"{-(-count // 2**10)}\N{NO-BREAK SPACE}KB"
    )
