"""Bytes to UTF-8."""

import codecs
import math

from charset_normalizer import from_bytes

from queryworth.errors import InputError
from queryworth.sources.files import UnusableError


def to_utf8(name: str, content: bytes, encoding: str | None) -> bytes:
    """`content` as UTF-8, without a byte-order mark. `encoding` is for text that is neither UTF-8 nor marked UTF-16."""
    try:
        other = codecs.lookup(encoding or "cp1252").name.replace("-", "_")
    except LookupError:
        raise InputError(f"There is no encoding named '{encoding}'. Examples: cp1250, shift_jis.") from None
    allowed = [other] if other.startswith(("utf_16", "utf_32")) else ["utf_8", "utf_16", other]
    # No threshold: a table of numbers and symbols looks like a mess in any encoding.
    matches = from_bytes(content, cp_isolation=allowed, preemptive_behaviour=False, threshold=math.inf)
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    text = None if match is None else content if match.encoding == "utf_8" else match.output()
    if text is None or b"\0" in text[:10]:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise UnusableError(f"{name} is not text in {tried}. Save it as CSV UTF-8 or xlsx, or give its --encoding.")
    return text.removeprefix(codecs.BOM_UTF8)
