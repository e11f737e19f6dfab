"""Made-up shopping keywords. The brands and retailers are invented."""

import polars as pl
from numpy.random import Generator

_PRODUCTS = """kettle; hammock; tent; blender; mattress; rucksack; doorbell; trampoline; binoculars; sofa; wetsuit;
kayak; air fryer; office chair; garden shed; rain jacket; baby monitor; standing lamp; sleeping bag; sewing machine;
bird feeder; pressure washer; record player; espresso grinder; electric toothbrush; cast iron pan; fountain pen; drill;
duvet; scooter"""
_BRANDS = ["quillon", "varnik", "ostrelle", "brumfen", "tessaly", "norvane", "pellam", "zindle"]
_RETAILERS = ["cartwick", "bargainloft", "homequay", "shelfridge"]
_BEFORE = ["best", "small", "refurbished", "folding", "kids", "lightweight", "vintage", "large", "quiet"]
_AFTER = ["reviews", "sale", "price", "repair", "near me", "spare parts", "for beginners", "next day delivery"]


def invent_keywords(count: int, rng: Generator) -> pl.DataFrame:
    """keyword, retailer, brand: `count` different keywords."""
    products = [" ".join(product.split()) for product in _PRODUCTS.split(";")]
    found: dict[str, tuple[bool, bool]] = {}
    while len(found) < count:
        luck, picks = rng.random(4), rng.integers(10**6, size=6)
        retailer, brand = bool(luck[0] < 0.1), bool(luck[1] < 0.3)
        pieces = [
            _BEFORE[picks[0] % len(_BEFORE)] * bool(luck[2] < 0.3),
            _BRANDS[picks[1] % len(_BRANDS)] * brand,
            products[picks[2] % len(products)],
            _AFTER[picks[3] % len(_AFTER)] * bool(luck[3] < 0.3),
            _RETAILERS[picks[4] % len(_RETAILERS)] * retailer,
        ]
        keyword = " ".join(filter(None, pieces))
        # Past the first few hundred, a model number tells alike keywords apart.
        found.setdefault(f"{keyword} x{picks[5]}" if keyword in found and count > 500 else keyword, (retailer, brand))
    return pl.DataFrame(
        [(keyword, *flags) for keyword, flags in found.items()], ["keyword", "retailer", "brand"], orient="row"
    )
