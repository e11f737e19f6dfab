"""Where a link leads."""

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

from queryworth.errors import InputError

_NO_PAGE = re.compile(
    r"(?i)\.(?:jpe?g|png|gif|webp|avif|svg|ico|css|m?js|json|xml|rss|txt|csv|pdf|docx?|xlsx?|pptx?|zip|gz|dmg|exe|apk"
    r"|mp[34]|webm|mov|wav|woff2?|ttf|ics)$"
)


def typed_address(typed: str) -> str:
    """A site's address as a user would type it, made whole. A refusal omits it, as it may hold a password."""
    text = str(typed).strip().removeprefix("sc-domain:")
    url = followed("", text if "://" in text else f"https://{text}")
    if url is None or not re.fullmatch(r"(?:\w[\w.-]*|\[[\da-f:]+\])(?::\d+)?", host_of(url)):
        raise InputError("That is not a site's address. Give one such as https://example.com, with no password in it.")
    return url


def followed(base: str, href: str) -> str | None:
    """The whole address, without its fragment. None unless it is a well-formed one on the web."""
    # A site's pages share most of their links, which are worked out once if the rest of the base is left off.
    if href.startswith(("/", "http://", "https://")):
        base = origin_of(base)
    return _joined(base, href)


@lru_cache(maxsize=2**16)
def _joined(base: str, href: str) -> str | None:
    try:
        parts = urlsplit(urljoin(base, href.replace("\\", "/")))
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username is not None:
            return None
        usual_port = parts.port == (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None
    place = parts.netloc.lower().rpartition(":")[0] if usual_port else parts.netloc.lower()
    return parts._replace(netloc=place, path=parts.path or "/", fragment="").geturl()


def origin_of(url: str) -> str:
    """Such as `https://example.com`, of a whole address."""
    return "/".join(url.split("/", 3)[:3])


def path_of(url: str) -> str:
    """With its query, of a whole address."""
    return url.removeprefix(origin_of(url))


def host_of(url: str) -> str:
    """Without `www.`, of a whole address. A port is part of it."""
    return url.split("/", 3)[2].removeprefix("www.")


def may_be_page(url: str) -> bool:
    """False for images, downloads and the like."""
    return not _NO_PAGE.search(url.partition("?")[0])
