"""Renders the templates. Everything is escaped, and a page loads nothing from outside itself."""

from functools import cache, partial
from importlib import import_module
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from queryworth.report import figures
from queryworth.report.sources import as_given
from queryworth.report.wording import in_report


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("queryworth.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    spellers = {"number": figures.number, "percent": figures.percent, "text": figures.text, "exact": figures.exact}
    templates.filters.update(spellers, as_given=as_given)
    templates.globals.update(
        spellers,
        fixed=figures.fixed,
        spelled=figures.spelled,
        known=figures.known,
        roughly=figures.roughly,
        in_report=in_report,
    )
    # A call, so that reports of other kinds do not load the planner.
    templates.globals["plan_money"] = partial(import_module, "queryworth.report.plan_money")
    return templates


def render(template: str, **context: Any) -> bytes:
    return environment().get_template(template).render(context).encode()
