"""Remedies in the words of the page."""

from queryworth.remedies import Remedy
from queryworth.settings import Settings
from queryworth.web.forms import fields_of
from queryworth.web.options import Options

_FORMS = (Settings(), *(kind() for kind in Options.__subclasses__()))
# By option. The Files tab has two controls of its own.
LABELS = {name: field.label for form in _FORMS for name, field in fields_of(form).items()}
LABELS |= {"brand": "Brand terms", "columns": "Columns"}
TABS = {"count_searches": "Segments", "read": "Files", "review": "Review"}


def on_page(remedy: Remedy) -> str | None:
    if remedy.option in TABS:
        return f"{remedy.action} in the {TABS[remedy.option]} tab"
    return f"{remedy.action} under “{LABELS[remedy.option]}”" if remedy.option in LABELS else None
