"""The rules of one scoring, and the seconds that it counts. Plain Python, so stored tallies load quickly."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum, inf
from typing import Any

from .errors import InputError
from .vocabulary import as_classes, in_order, meaning

LabelSet = frozenset[str]
Pair = tuple[LabelSet, LabelSet]


@dataclass(frozen=True)
class Scoring:
    """`collar_s` is left out on each side of every reference boundary. `layers=None` scores every label."""

    collar_s: float = 1.0
    layers: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.collar_s < inf:
            raise InputError(f"the collar must be 0 or more seconds, not {self.collar_s}")
        object.__setattr__(self, "collar_s", float(self.collar_s))
        if self.layers is not None:
            names = self.layers.split(",") if isinstance(self.layers, str) else self.layers
            layers = tuple(in_order({layer for name in names for layer in meaning(name)}))
            if not layers:
                raise InputError("name at least one layer to score, such as sp,mu")
            object.__setattr__(self, "layers", layers)


@dataclass(frozen=True)
class Tally:
    """Scored seconds for each pair (reference labels, system labels). Tallies add, and `Tally()` is zero.

    Iterating gives `(reference, system, seconds)`. `collar_seconds` is the time that collars kept out.
    """

    seconds: Mapping[Pair, float] = field(default_factory=dict)
    collar_seconds: float = 0.0

    def __iter__(self) -> Iterator[tuple[LabelSet, LabelSet, float]]:
        return ((reference, system, seconds) for (reference, system), seconds in self.seconds.items())

    def __add__(self, other: "Tally") -> "Tally":
        if not isinstance(other, Tally):
            return NotImplemented
        total = dict(self.seconds)
        for pair, seconds in other.seconds.items():
            total[pair] = total.get(pair, 0.0) + seconds
        return Tally(total, self.collar_seconds + other.collar_seconds)

    def __radd__(self, other: int) -> "Tally":
        return self if other == 0 else NotImplemented

    @property
    def scored_seconds(self) -> float:
        return fsum(self.seconds.values())

    @property
    def scored_share(self) -> float | None:
        """The per cent of the region that the collars left to score."""
        whole = self.scored_seconds + self.collar_seconds
        return 100 * self.scored_seconds / whole if whole else None

    @cached_property
    def classes(self) -> "Tally":
        """The same time in the classes of the 2010 evaluation: mu, sm, sp and sn."""
        total: dict[Pair, float] = {}
        for (reference, system), seconds in self.seconds.items():
            pair = as_classes(reference), as_classes(system)
            total[pair] = total.get(pair, 0.0) + seconds
        return Tally(total, self.collar_seconds)

    def to_json(self) -> dict[str, Any]:
        rows = sorted((in_order(reference), in_order(system), seconds) for reference, system, seconds in self)
        return {"seconds": [list(row) for row in rows], "collar_seconds": self.collar_seconds}

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Tally":
        rows = value["seconds"]
        return cls({(frozenset(r), frozenset(s)): seconds for r, s, seconds in rows}, value["collar_seconds"])
