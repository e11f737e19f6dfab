"""What a searcher wants: the export's word for it, or else a few rules on the wording."""

import polars as pl

from queryworth.columns import gives, takes
from queryworth.keywords.facts import described
from queryworth.keywords.wording import wording


def anywhere(phrases: str) -> str:
    """A pattern for any of the phrases, as whole words."""
    return f"(?:^| )(?:{phrases})(?: |$)"


# What follows a site's name when its own pages are wanted.
FOR_A_SITE = (
    r"(?:^| )(?:log ?in|sign ?in|my account|customer service|contact number|phone number"
    r"|opening (?:hours|times)|official (?:web)?site|anmelden|connexion|iniciar sesión|inloggen)$"
)
_CODES = "(?:discount|promo|voucher|coupon) codes?|gutscheincode|code promo|kortingscode"
_CODES_OR_RIVALS = f"{_CODES}|competitors|alternatives?"
# A shop's name, and what is asked only of a shop.
FOR_A_SHOP = rf"^(.+) (?:{_CODES})$"
# What people ask about a company, and seldom about a kind of thing. It takes several such searches to show a name.
ABOUT_A_COMPANY = f"{FOR_A_SITE}|" + anywhere(
    f"{_CODES_OR_RIVALS}|pricing|reviews|demo|free trial|erfahrungen|avis|opiniones|opinie"
)
# All that follows a name, where one search is enough to show it. A kind of thing has "reviews" and "prices" too.
AFTER_A_COMPANY = (
    f"^(?:{_CODES_OR_RIVALS}|coupons?|ltd|inc|llc|gmbh|plc|careers|headquarters|website|com|trustpilot"
    f"|returns?(?: policy)?)$|{FOR_A_SITE}"
)
# English, with the commonest words of German, French, Spanish, Italian and Dutch.
QUESTION = (
    "^(?:how|what|whats|why|when|who|which|is|are|does|should|wie|was|warum|comment|pourquoi"
    "|quest ce|cómo|como|qué|que es|perché|hoe|wat|waarom) "
    # These open a question only before a subject: not in "can opener", "do it yourself" or "will writing".
    r"|^(?:can|do|will) (?:i|you|u|we|they|he|she|a|an|the|my|your|all)(?: |$)"
    r"|^(?:can|will) it "
    r"|^(?:can|do|will) (?:\w+ ){1,3}(?:be|cause|help|make|get|have|go|eat|need|work|take)(?: |$)"
)
TRANSACTING = anywhere(
    "buy|order|book a|hire|rent|rental|lease|for sale|sale|prices?|pricing|cost|cheap|cheapest|deals?|discount"
    "|coupons?|quotes? for|near me|shop|store|kaufen|preis|günstig|acheter|prix|pas cher|comprar|precio|barato"
    "|prezzo|kopen|prijs"
)
COMPARING = anywhere(
    "best|top|reviews?|vs|versus|compare|comparison|alternatives?|beste[nrs]?|vergleich|meilleure?s?|avis"
    "|mejor(?:es)?|opiniones|miglior[ei]"
)
LEARNING = anywhere(
    "guide|tips|ideas|examples?|meaning|definition|explained|tutorial|checklist|symptoms|anleitung|guía|guida"
)
# The first that matches wins.
_RULES = [
    ("informational", QUESTION),
    ("navigational", f"{FOR_A_SITE}|^www | (?:com|co uk)$"),
    ("transactional", TRANSACTING),
    ("commercial", COMPARING),
    ("informational", LEARNING),
]


def worded_intent() -> pl.Expr:
    """What the `words` column alone says."""
    return pl.coalesce(pl.when(pl.col("words").str.contains(rule)).then(pl.lit(name)) for name, rule in _RULES)


@gives("intent")
@takes(described["stated_intent"], wording["words"])
def intent(rows: pl.DataFrame) -> pl.DataFrame:
    """Null where neither tells."""
    return rows.select(intent=pl.coalesce("stated_intent", worded_intent()))
