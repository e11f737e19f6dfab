"""The page's templates, which stand on the reports' own."""

from datetime import datetime
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from queryworth.report import html
from queryworth.report.advice import without_options
from queryworth.report.figures import number

_TABS = {"`queryworth segments`": "the Segments tab", "`queryworth review`": "the Review tab"}


@cache
def environment() -> Environment:
    loaders = [PackageLoader("queryworth.web"), PackageLoader("queryworth.report")]
    templates = html.environment().overlay(loader=ChoiceLoader(loaders))
    templates.filters = templates.filters | {"in_page_terms": in_page_terms, "when": when, "size": _size}
    return templates


def in_page_terms(message: str) -> str:
    """A message of the library's, pointing to the page's tabs and controls instead of commands and options."""
    for command, tab in _TABS.items():
        message = message.replace(command, tab)
    return without_options(message)


def when(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def _size(count: int) -> str:
    return (
        f"{number(count / 2**20)}\N{NO-BREAK SPACE}MB"
        if count >= 2**20
        else f"{-(-count // 2**10)}\N{NO-BREAK SPACE}KB"
    )
