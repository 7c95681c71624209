"""The rules of one scoring, and the seconds that it counts. Plain Python, so stored tallies load quickly."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import fsum, inf
from typing import Any, NamedTuple

from .errors import InputError
from .vocabulary import Vocabulary, as_classes, in_order, meaning, name_classes

LabelSet = frozenset[str]
Pair = tuple[LabelSet, LabelSet]


@dataclass(frozen=True, init=False)
class Scoring:
    """`collar_s` is left out on each side of every reference boundary. `layers=None` scores every label.

    >>> Scoring(0.25, "music,speech")
    Scoring(collar_s=0.25, layers=('sp', 'mu'))
    """

    collar_s: float
    layers: tuple[str, ...] | None

    def __init__(self, collar_s: float = 1.0, layers: str | Sequence[str] | None = None) -> None:
        if not 0 <= collar_s < inf:
            raise InputError(f"the collar must be 0 or more seconds, not {collar_s}")
        object.__setattr__(self, "collar_s", float(collar_s))
        object.__setattr__(self, "layers", None if layers is None else name_classes(layers))

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.layers) if self.layers else Vocabulary()

    def scores(self, label: str) -> bool:
        return self.layers is None or label in self.layers

    def override(self, collar_s: float | None, layers: str | Sequence[str] | None) -> "Scoring":
        """This scoring with another collar, or with other layers. Those that were not labelled stay out."""
        wanted = Scoring(self.collar_s if collar_s is None else collar_s, layers or self.layers)
        if self.layers is None or wanted.layers is None:
            return wanted
        wider = {name for own in self.layers for name in meaning(own, wanted.layers)}
        kept = [name for name in wanted.layers if name in wider or set(meaning(name, self.layers)) & set(self.layers)]
        if not kept:
            raise InputError(f"Only {', '.join(self.layers)} can be scored here, and not {', '.join(wanted.layers)}")
        return Scoring(wanted.collar_s, kept)


def per_cent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


class ErrorTimes(NamedTuple):
    """The terms of SER in seconds. Two labels at once count twice."""

    reference: float
    miss: float
    false_alarm: float
    confusion: float

    @property
    def wrong(self) -> float:
        return self.miss + self.false_alarm + self.confusion


class LabelTimes(NamedTuple):
    """Seconds in which one label is on both sides, in the reference only, and in the system output only."""

    hit: float = 0.0
    miss: float = 0.0
    false_alarm: float = 0.0

    @property
    def reference(self) -> float:
        return self.hit + self.miss

    @property
    def system(self) -> float:
        return self.hit + self.false_alarm

    @property
    def error(self) -> float | None:
        return per_cent(self.miss + self.false_alarm, self.reference)

    @property
    def precision(self) -> float | None:
        return per_cent(self.hit, self.system)

    @property
    def recall(self) -> float | None:
        return per_cent(self.hit, self.reference)

    @property
    def f1(self) -> float | None:
        return per_cent(2 * self.hit, self.reference + self.system)


@dataclass(frozen=True)
class Tally:
    """Scored seconds for each pair (reference labels, system labels). Tallies add, and `Tally()` is zero.

    Iterating gives `(reference, system, seconds)`. `collar_seconds` is the time that collars kept out. `layers` are
    the labels that the scoring named, and `counted` any more that count as scored though they do not occur here.

    >>> speech, nothing = frozenset({"sp"}), frozenset()
    >>> counted = Tally({(speech, speech): 8.0}) + Tally({(speech, nothing): 2.0})
    >>> sum(seconds for reference, system, seconds in counted if reference != system)
    2.0
    """

    seconds: Mapping[Pair, float] = field(default_factory=dict)
    collar_seconds: float = 0.0
    layers: tuple[str, ...] | None = field(default=None, compare=False)
    counted: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def pool(cls, tallies: Iterable["Tally"]) -> "Tally":
        """Their sum, in one pass."""
        total: dict[Pair, float] = defaultdict(float)
        collar_seconds = 0.0
        layer_lists = set()
        for one in tallies:
            collar_seconds += one.collar_seconds
            layer_lists.add(one.layers or ())
            for pair, seconds in one.seconds.items():
                total[pair] += seconds
        layers = tuple(in_order({name for names in layer_lists for name in names}))
        return cls(dict(total), collar_seconds, layers or None)

    def __iter__(self) -> Iterator[tuple[LabelSet, LabelSet, float]]:
        return ((reference, system, seconds) for (reference, system), seconds in self.seconds.items())

    def __add__(self, other: "Tally") -> "Tally":
        return Tally.pool([self, other]) if isinstance(other, Tally) else NotImplemented

    def __radd__(self, other: int) -> "Tally":
        return self if other == 0 else NotImplemented

    @property
    def scored_seconds(self) -> float:
        return fsum(self.seconds.values())

    @property
    def scored_share(self) -> float | None:
        """The per cent of the region that the collars left to score."""
        return per_cent(self.scored_seconds, self.scored_seconds + self.collar_seconds)

    @cached_property
    def errors(self) -> ErrorTimes:
        total = missed = added = confused = 0.0
        for (reference, system), seconds in self.seconds.items():
            due, given = len(reference), len(system)
            total += seconds * due
            if due > given:
                missed += seconds * (due - given)
                confused += seconds * len(system - reference)
            else:
                added += seconds * (given - due)
                confused += seconds * len(reference - system)
        return ErrorTimes(total, missed, added, confused)

    @cached_property
    def labels(self) -> dict[str, LabelTimes]:
        """The times of each label that is on either side."""
        hit, missed, added = (defaultdict[str, float](float) for _ in range(3))
        for (reference, system), seconds in self.seconds.items():
            for label in reference:
                if label in system:
                    hit[label] += seconds
                else:
                    missed[label] += seconds
            for label in system - reference:
                added[label] += seconds
        names = in_order({*hit, *missed, *added})
        return {name: LabelTimes(hit[name], missed[name], added[name]) for name in names}

    @cached_property
    def classes(self) -> "Tally":
        """The same time in the classes of the 2010 evaluation: mu, sm, sp and sn."""
        total: dict[Pair, float] = defaultdict(float)
        for (reference, system), seconds in self.seconds.items():
            total[as_classes(reference), as_classes(system)] += seconds
        return Tally(dict(total), self.collar_seconds)

    def to_json(self) -> dict[str, Any]:
        rows = sorted((in_order(reference), in_order(system), seconds) for reference, system, seconds in self)
        return {"seconds": [list(row) for row in rows], "collar_seconds": self.collar_seconds}

    @classmethod
    def from_json(cls, value: Mapping[str, Any], layers: tuple[str, ...] | None = None) -> "Tally":
        seconds = {(_share_set(*due), _share_set(*given)): float(time) for due, given, time in value["seconds"]}
        return cls(seconds, value["collar_seconds"], layers)


@lru_cache(maxsize=1 << 17)
def _share_set(*labels: str) -> LabelSet:
    """One object for each set, since stored tallies repeat the same few very often."""
    return frozenset(map(sys.intern, labels))


def error_times(tally: Tally) -> ErrorTimes:
    """The seconds of reference, miss, false alarm and confusion.

    >>> error_times(Tally({(frozenset({"sp"}), frozenset({"mu"})): 3.0}))
    ErrorTimes(reference=3.0, miss=0.0, false_alarm=0.0, confusion=3.0)
    """
    return tally.errors


def label_times(tally: Tally) -> dict[str, LabelTimes]:
    """The times of each label on either side. Pass `tally.classes` for those of the 2010 classes.

    >>> label_times(Tally({(frozenset({"sp"}), frozenset()): 3.0}))["sp"].recall
    0.0
    """
    return dict(tally.labels)
