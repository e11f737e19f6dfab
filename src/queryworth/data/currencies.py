"""Currencies, as people write them."""

from collections.abc import Iterable

# What each sign most often stands for, in capitals.
SYMBOLS = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "R$": "BRL", "ZŁ": "PLN"}
SYMBOLS |= {"C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD"}
_NAMES = {"DOLLAR": "$", "USDOLLAR": "US$", "EURO": "€", "POUND": "£", "STERLING": "£", "YEN": "¥"}
_SHARED = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "ARS", "CLP", "COP"),
    "¥": ("JPY", "CNY"),
    "KR": ("SEK", "NOK", "DKK", "ISK"),
}


def typed_currency(typed: str, stated: Iterable[str | None]) -> str:
    """`USD` for `$`, `usd` or `dollars`. A sign that currencies share means the first of them that is `stated`."""
    sign = "".join(typed.upper().replace(".", "").split())
    sign = _NAMES.get(sign.removesuffix("S"), sign)
    return next((code for code in stated if code and code in _SHARED.get(sign, ())), SYMBOLS.get(sign, sign))
