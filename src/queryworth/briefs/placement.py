"""Where in the site a new page belongs."""

import math
import re
from collections import Counter
from urllib.parse import urlsplit

from queryworth.briefs.drafts import timeless
from queryworth.briefs.parameters import Rivals
from queryworth.briefs.subject import Site


def placement(target: str, site: Site) -> tuple[str | None, str | None]:
    """The page that is named for most of its words, and an address beside that one."""
    rarity = {
        term: math.log1p(len(site.named_for) / (1 + len(site.pages_with.get(term, ()))))
        for term in sorted(site.own_terms(target))
    }
    shared = Counter[str]()
    for term, weight in rarity.items():
        shared.update(dict.fromkeys(site.pages_with.get(term, ()), weight))
    # A filtered view or a numbered page shows no pattern of addresses.
    near = [url for url, weight in shared.items() if weight >= Rivals.NEAR * sum(rarity.values()) and "?" not in url]
    if not near:
        return None, None
    nearest = min(near, key=lambda url: (-round(shared[url], 9), len(site.named_for[url]), len(url), url))
    folder, _, leaf = urlsplit(nearest).path.removesuffix("/").rpartition("/")
    ending = "/" if nearest.endswith("/") else found[0] if (found := re.search(r"\.[a-z]{3,4}$", leaf)) else ""
    slug = "-".join(re.findall(r"\w+", re.sub("['’]", "", timeless(target))))
    # A dated folder is the old article's own.
    return nearest, None if re.search(r"/\d+(?:/|$)", folder) else f"{folder}/{slug}{ending}"
