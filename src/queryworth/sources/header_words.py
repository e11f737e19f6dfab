"""Which figure a header names, by its words, where no format declares that header."""

import re

from queryworth.data.spans import plain_text

FIGURES = {
    "volume": r"volum|\bvol\b|\bsearches\b|\b[am]?sv\b|частот|検索数|搜索量",
    "position": r"\bpos\b|\bpo[sz]i[tcz]|\b(?:rank(?:ing|ings)?|rang|platz(?:ierung)?|classement)\b|позици|順位|排名",
    "vendor_clicks": r"\best(?:imated)? (?:\w+ )?(?:clicks|visits|traffic)\b|^(?:organic )?traffic$",
    "clicks": r"^(?!.*\best(?:imated)?\b).*\b(?:clicks|clics?|klicks|cliques)\b",
    "impressions": r"\bimpr(?:essi\w+|esi\w+|s)?\b",
    "cost": r"\b(?:cost[eo]?|spend|spent|custo|kosten|kostnad|koszt|cout|maliyet|расходы?|стоимость)\b|費用|费用",
    "difficulty": r"difficulty|\bkd\b",
    "cpc": r"\bcpc\b",
    "url": r"\b(?:url|page|link)\b",
}
ANOTHER_THING = (
    r"%|\b(?:change|diff|difference|delta|trend|growth|share|rate|ratio|percent|score|index|potential|forecast|value"
    r"|previous|prev|prior|old|initial|start|starting|target|goal|parent|domain|alexa|type|date|id|per(?! month))\b"
    r"|\b(?:traffic cost|page rank|paid difficulty|ppc difficulty|cost conv|cost click)\b"
)


def words_of(header: str) -> str:
    """In lower case with single spaces, from AvgPosition or avg_position too."""
    return " ".join(re.findall(r"[^\W_]+|%", plain_text(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200]))))


def names(header: str, figure: str) -> bool:
    words = words_of(header)
    return bool(re.search(FIGURES[figure], words)) and not re.search(ANOTHER_THING, words)


def names_a_price(header: str) -> bool:
    """Organic clicks have none."""
    return names(header, "cost") or names(header, "cpc")
