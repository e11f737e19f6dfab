"""What a searcher wants: the export's word for it, or else a few rules on the wording."""

import polars as pl

from queryworth.columns import gives, takes
from queryworth.keywords.facts import described
from queryworth.keywords.wording import wording


def _anywhere(phrases: str) -> str:
    return f"(?:^| )(?:{phrases})(?: |$)"


# The first that matches wins. English, with the commonest words of German, French, Spanish, Italian and Dutch.
_RULES = [
    (
        "informational",
        "^(?:how|what|whats|why|when|who|which|is|are|can|do|does|should|wie|was|warum|comment|pourquoi"
        "|quest ce|cómo|como|qué|que es|perché|hoe|wat|waarom) ",
    ),
    (
        "navigational",
        r"(?:^| )(?:log ?in|sign ?in|my account|customer service|contact number|phone number"
        r"|opening (?:hours|times)|official (?:web)?site|anmelden|connexion|iniciar sesión|inloggen)$"
        r"|^www | (?:com|co uk)$",
    ),
    (
        "transactional",
        _anywhere(
            "buy|order|book a|hire|rent|rental|lease|for sale|sale|prices?|pricing|cost|cheap|cheapest|deals?|discount"
            "|coupons?|quotes? for|near me|shop|store|kaufen|preis|günstig|acheter|prix|pas cher|comprar|precio|barato"
            "|prezzo|kopen|prijs"
        ),
    ),
    (
        "commercial",
        _anywhere(
            "best|top|reviews?|vs|versus|compare|comparison|alternatives?|beste[nrs]?|vergleich|meilleure?s?|avis"
            "|mejor(?:es)?|opiniones|miglior[ei]"
        ),
    ),
    (
        "informational",
        _anywhere(
            "guide|tips|ideas|examples?|meaning|definition|explained|tutorial|checklist|symptoms|anleitung|guía|guida"
        ),
    ),
]


@gives("intent")
@takes(described["stated_intent"], wording["words"])
def intent(rows: pl.DataFrame) -> pl.DataFrame:
    """Null where neither tells."""
    by_rule = (pl.when(pl.col("words").str.contains(rule)).then(pl.lit(name)) for name, rule in _RULES)
    return rows.select(intent=pl.coalesce("stated_intent", *by_rule))
