"""The name in a domain: `example` in shop.example.co.uk."""

from functools import cache

from tldextract import TLDExtract

# The bundled suffix list only: nothing is fetched or cached on disk.
_split = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@cache
def domain_name(host: str) -> str:
    parts = _split(host)
    unlisted_suffix = not parts.suffix and parts.subdomain
    return parts.subdomain.rpartition(".")[2] if unlisted_suffix else parts.domain
