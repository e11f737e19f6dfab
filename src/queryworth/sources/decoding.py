"""Bytes to UTF-8."""

import codecs

from charset_normalizer import from_bytes

from queryworth.errors import InputError
from queryworth.sources.files import UnusableError

_USUAL = ["utf_8", "utf_16", "cp1252"]


def to_utf8(name: str, content: bytes, encoding: str | None) -> bytes:
    """`content` as UTF-8, without a byte-order mark."""
    try:
        match = None if encoding else from_bytes(content, cp_isolation=_USUAL, preemptive_behaviour=False).best()
        text = content.decode(encoding) if encoding else str(match) if match else None
    except LookupError:
        raise InputError(f"There is no encoding named '{encoding}'. Examples: utf-8, cp1250, shift_jis.") from None
    except UnicodeError:
        text = None
    if text is None or "\0" in text[:10]:
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise UnusableError(f"{name} is not text in {tried}. Save it as CSV UTF-8 or xlsx, or give its --encoding.")
    return text.encode(errors="replace").removeprefix(codecs.BOM_UTF8)
