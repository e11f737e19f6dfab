from report.viewing import too_wide

from queryworth.report.figures import figures_beside_labels
from queryworth.report.html import environment

_PAGE = '{% extends "base.html" %}{% import "parts.html" as parts %}{% block body %}'
_PAIR = _PAGE + """<div class="pair"><div>{{ parts.grid(table) }}</div><div>A chart</div></div>{% endblock %}"""


def test_a_table_in_half_the_page_does_not_scroll_sideways_at_any_width(page):
    row = ["queryworth", "33.9", "-1,540%", "-1,641% to -1,452%", "59%"]
    table = figures_beside_labels(["Forecast", "Error", "Error removed", "95% interval", "80% ranges held"], [row])
    page.set_content(environment().from_string(_PAIR).render(table=table))
    for width in (390, 940, 950, 1000, 1090):
        page.set_viewport_size({"width": width, "height": 700})
        assert too_wide(page) == [], width


def test_rivals_names_do_not_make_a_table_wider_than_the_paper(page):
    table = figures_beside_labels(["Topic", *(f"kitchendepot{n}.example" for n in range(5))], [["tea", *["5%"] * 5]])
    page.set_content(environment().from_string(_PAGE + "{{ parts.grid(table) }}{% endblock %}").render(table=table))
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 700})
    assert too_wide(page) == []
