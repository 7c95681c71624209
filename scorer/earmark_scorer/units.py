"""What the bootstrap draws: recordings, blocks of time where there are few recordings, or whole groups."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

import numpy as np

from .cases import Case, Cases, Truth, group_by_tag
from .metrics.measure import Floats
from .regions import intersect
from .sweep import block_tallies

LEAST_RECORDINGS = 12
_BLOCKS, _SHORTEST_BLOCK_S = 24, 20.0
_MOST_UNITS = 1000


def block_edges(spans: Mapping[str, tuple[float, float]]) -> dict[str, Floats] | None:
    """Where to cut each recording, given its first and last second. None if whole recordings will do."""
    if len(spans) >= LEAST_RECORDINGS:
        return None
    block_s = max(sum(end - start for start, end in spans.values()) / _BLOCKS, _SHORTEST_BLOCK_S)
    counts = {id_: max(1, round((end - start) / block_s)) for id_, (start, end) in spans.items()}
    if max(counts.values(), default=1) == 1:
        return None
    return {id_: np.r_[0, np.linspace(*spans[id_], count + 1)[1:-1], inf] for id_, count in counts.items()}


@dataclass(frozen=True)
class Units:
    """One way to divide some recordings, for all systems alike. `kind` is "recordings", "blocks" or a tag.

    `groups` holds the places of the recordings in each unit, unless `edges` says where each recording is cut.
    """

    kind: str
    groups: list[list[int]]
    edges: list[Floats] | None = None

    @classmethod
    def of(cls, truths: list[Truth], tag: str | None = None) -> "Units":
        if tag is not None:
            return cls(tag, list(group_by_tag(truths, tag).values()))
        groups = [[place] for place in range(len(truths))]
        if edges := block_edges({str(place): truth.span for place, truth in enumerate(truths)}):
            return cls("blocks", groups, list(edges.values()))
        return cls("recordings", groups)

    @property
    def count(self) -> int:
        return sum(len(edges) - 1 for edges in self.edges) if self.edges else len(self.groups)

    @property
    def drawn(self) -> int:
        """Very many units are drawn in random bundles, which have the same variance and cost far less."""
        return min(self.count, _MOST_UNITS)

    def divide(self, cases: Cases) -> list[Cases]:
        if self.edges:
            blocks = (block for pair in zip(cases.cases, self.edges, strict=True) for block in _cut(*pair))
            return [cases.part([block]) for block in blocks]
        groups = self.groups
        if len(groups) > _MOST_UNITS:
            bundles = np.array_split(np.random.default_rng(0).permutation(len(groups)), _MOST_UNITS)
            groups = [[place for index in bundle for place in self.groups[index]] for bundle in bundles]
        return [cases.part(cases.cases[place] for place in group) for group in groups]


def _cut(case: Case, edges: Floats) -> Iterator[Case]:
    tallies = block_tallies(case.truth.reference, case.output.timeline, case.scoring, case.truth.region, edges)
    region = case.region
    for span, counted in zip(pairwise(edges.tolist()), tallies, strict=True):
        yield Case(replace(case.truth, region=intersect(region, [span])), case.output, case.scoring, counted)
