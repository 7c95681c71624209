"""Parts of a recording, such as the part to score."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

Region = Sequence[tuple[float, float]]


def merge(region: Region) -> list[tuple[float, float]]:
    """The same time as spans in order that neither touch nor are empty."""
    spans: list[tuple[float, float]] = []
    for start, end in sorted((start, end) for start, end in region if end > start):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], end))
        else:
            spans.append((start, end))
    return spans


def without(region: Region, holes: Region) -> Region:
    """The time in `region` that is in none of `holes`.

    >>> without([(0, 10)], [(2, 3)])
    [(0, 2), (3, 10)]
    """
    edges = [-inf, *(edge for span in merge(region) for edge in span), inf]
    outside = merge([*zip(edges[::2], edges[1::2], strict=True), *holes])
    return [(before[1], after[0]) for before, after in pairwise(outside)]


def intersect(one: Region, other: Region) -> Region:
    return without(one, without(one, other))
