"""Which of a user's cells may be a link."""

import re
from urllib.parse import quote

_WEB_ADDRESS = re.compile(r"(?i)(https?://[\w-]+(?:\.[\w-]+)*(?::\d{1,4})?)([/?][^\s#]*)?(?:#\S*)?")
# Excel's limit. Browsers take more.
_LONGEST = 2_079


def link(text: str | None) -> str | None:
    """The escaped address that `text` is, if it is a web page's. Any other scheme could open a program or a file."""
    if not (text and (found := _WEB_ADDRESS.fullmatch(text))):
        return None
    path = re.sub("%(?![0-9a-fA-F]{2})", "%25", found[2] or "")
    address = found[1] + quote(path, safe="%/?:@!$&'()*+,;=")
    return address if len(address) <= _LONGEST else None
