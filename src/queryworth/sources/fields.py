"""What a column can mean, and how headers are compared."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from itertools import islice

from queryworth.tables import SCHEMAS

COUNTS = {"volume", "volume_low", "volume_high", "clicks", "impressions", "depth", "searches", "status_code"}
COUNTS |= {"organic_clicks", "organic_impressions", "position_sum"}
AUTHORITIES = ("page_authority", "domain_authority", "rival_page_authority", "rival_domain_authority")
DECIMALS = {"cpc", "cost", "conversions", "difficulty", "position", "previous_position", "bid_low", "bid_high"}
DECIMALS |= set(AUTHORITIES)
DATES = {"date", "start", "end", "month"}
FLAGS = ("retailer", "brand")

# What `columns=` may map a header to.
MEANINGS = (*dict.fromkeys(name for schema in SCHEMAS.values() for name in schema), "market", "currency")
IGNORE = "ignore"
_MOST_LISTED = 12

# Between a field and its label, in the name of a column that is one of several: "position\texample.com".
LABEL_MARK = "\t"


def field_of(column: str) -> str:
    return column.partition(LABEL_MARK)[0]


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """Equal for headers that differ only in case, accents, spacing, punctuation or a sort order."""
    letters = unicodedata.normalize("NFKD", header).casefold()
    return re.sub(r"\((?:desc|asc)\)|[\W_]", "", letters)


def shown(text: object, length: int = 40) -> str:
    """A user's cell or header, short and safe enough for a message."""
    printable = "".join(letter if letter.isprintable() else " " for letter in str(text)[: length + 1])
    return printable if len(printable) <= length else printable[:length] + "…"


def listed(items: Collection[object]) -> str:
    """The first few of a user's cells or headers, for a message."""
    rest = len(items) - _MOST_LISTED
    return ", ".join(map(shown, islice(items, _MOST_LISTED))) + (f" and {rest:,} more" if rest > 0 else "")
