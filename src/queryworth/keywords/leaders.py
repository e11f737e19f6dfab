"""Groups sets of features around leaders, in time linear in their number."""

from collections import defaultdict

import numpy as np

from queryworth.arrays import Floats, Indices
from queryworth.keywords.parameters import Grouping
from queryworth.text.tokens import Tokens


def follow_leaders(sets: Tokens, weights: Floats, least_likeness: float, founders: int = 0) -> Indices:
    """Each set's leader: the likest by weighted cosine. A set leads when no earlier leader is like it.

    Every member is like its leader, so a group cannot drift along a chain. The first `founders` sets all lead.
    """
    squares = weights**2
    norms = np.sqrt(np.bincount(sets.owners, squares[sets.codes], len(sets.lengths))).tolist()
    square, codes, starts = squares.tolist(), sets.codes.tolist(), sets.starts.tolist()
    found_by: defaultdict[int, list[int]] = defaultdict(list)
    held: dict[int, frozenset[int]] = {}

    def features_of(number: int) -> frozenset[int]:
        return frozenset(codes[starts[number] : starts[number + 1]])

    def likest(number: int) -> int:
        features, best, chosen = features_of(number), least_likeness * norms[number] - 1e-9, number
        for leader in sorted({leader for feature in features for leader in found_by[feature]}):
            likeness = sum([square[feature] for feature in features & held[leader]]) / norms[leader]
            if likeness > best:
                best, chosen = likeness, leader
        return chosen

    for number in range(len(norms)):
        if number < founders or likest(number) == number:
            held[number] = features_of(number)
            for feature in held[number]:
                if len(found_by[feature]) < Grouping.LEADERS_PER_FEATURE:
                    found_by[feature].append(number)
    # Only now are all the leaders known.
    leaders = [number if number in held else likest(number) for number in range(len(norms))]
    return np.array(leaders, np.int64)
