"""A made-up plan with the text, addresses and settings that are hardest to show."""

from functools import cache
from urllib.parse import quote

from planning.shops import MARCH, plan, table, traffic, url, with_rows

HOSTILE = [
    "</script><script>alert(1)</script>",
    "=1+1",
    "+1",
    "[bold]socks[/bold]",
    "<r><t>&</r>",
    "\x1b[2jwipe",
    "007",
]
TYPED = {"incrementality_at_5_to_10": "0.96", "conversion_rate": "0.00000045", "conversion_value": "12,500.75"}
_PATHS = {"old maps": "maps/old", "russian maps": quote("карты"), "outdoor kit": "", "long way": "far" * 800}


@cache
def awkward_plan():
    rows = [(text, 90_000 - 9_000 * at, 2000, 8.0, f"javascript:alert({at})") for at, text in enumerate(HOSTILE)]
    rows += [(keyword, 20_000, 500, 8.0, url(path)) for keyword, path in _PATHS.items()]
    seen = with_rows(traffic(), "keyword impressions clicks position url", *rows).with_columns(**MARCH)
    titles = table("url title", (url("boots"), '"><img src=x onerror=alert(1)>'))
    return plan({name: float(value.replace(",", "")) for name, value in TYPED.items()}, traffic=seen, pages=titles)
