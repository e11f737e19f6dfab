"""Bytes to UTF-8."""

import codecs

from charset_normalizer import from_bytes

from queryworth.errors import InputError
from queryworth.sources.files import UnusableError

_USUAL = ["utf_8", "utf_16", "cp1252"]


def to_utf8(name: str, content: bytes, encoding: str | None) -> bytes:
    """`content` as UTF-8, without a byte-order mark."""
    try:
        if encoding is None:
            match = from_bytes(content, cp_isolation=_USUAL, preemptive_behaviour=False).best()
            text = match and (content if match.encoding == "utf_8" else match.output())
        else:
            text = content.decode(encoding).encode()
    except LookupError:
        raise InputError(f"There is no encoding named '{encoding}'. Examples: utf-8, cp1250, shift_jis.") from None
    except UnicodeError:
        text = None
    if not isinstance(text, bytes) or b"\0" in text[:10]:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise UnusableError(f"{name} is not text in {tried}. Save it as CSV UTF-8 or xlsx, or give its --encoding.")
    return text.removeprefix(codecs.BOM_UTF8)
