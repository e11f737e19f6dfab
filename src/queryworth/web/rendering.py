"""The page's templates, which stand on the reports' own."""

from datetime import datetime
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from queryworth.prose import counted
from queryworth.report import html
from queryworth.report.figures import number
from queryworth.web.steps import RESEARCH, SEQUENCE


@cache
def environment() -> Environment:
    loaders = [PackageLoader("queryworth.web"), PackageLoader("queryworth.report")]
    templates = html.environment().overlay(loader=ChoiceLoader(loaders))
    templates.filters = templates.filters | {"when": when, "size": _size, "run_name": run_name}
    templates.globals = {**templates.globals, "SEQUENCE": SEQUENCE, "RESEARCH": RESEARCH, "counted": counted}
    return templates


def when(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"


def run_name(folder: str) -> str:
    """`Plan 3` for plan-3."""
    return folder.replace("-", " ").capitalize()


def _size(count: int) -> str:
    amount, unit = (number(count / 2**20), "MB") if count >= 2**20 else (-(-count // 2**10), "KB")
    return f"{amount}\N{NO-BREAK SPACE}{unit}"
