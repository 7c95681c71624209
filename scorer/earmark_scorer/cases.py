"""What a metric is given: for each recording, the reference, a system's output and the region to score."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

from .errors import InputError, quote, some
from .frames import Frames
from .regions import Region
from .sweep import Stretch, stretches, tally
from .tallies import Scoring, Tally
from .timeline import Timeline, clip, keep_labels, normalised
from .vocabulary import in_order


@dataclass(frozen=True, slots=True)
class Truth:
    """One recording's reference. With no `region`, time runs from 0 to the last end on either side."""

    id: str
    reference: Timeline
    region: Region | None = None
    tags: Mapping[str, str] = field(default_factory=dict)

    @property
    def span(self) -> tuple[float, float]:
        """The first and the last second that count, whatever the output."""
        if self.region:
            return min(start for start, _ in self.region), max(end for _, end in self.region)
        return 0.0, self.reference.end


class Output(Protocol):
    """What a system gave for one recording. A stored one reads each part only when it is asked for."""

    @property
    def timeline(self) -> Timeline: ...

    @property
    def scores(self) -> Frames | None: ...


@dataclass(frozen=True, slots=True)
class Given:
    timeline: Timeline
    scores: Frames | None = None


class Case:
    """One recording under one scoring. `counted` is its tally, where that is known already."""

    __slots__ = ("_tally", "output", "scoring", "truth")

    def __init__(self, truth: Truth, output: Output, scoring: Scoring, counted: Tally | None = None) -> None:
        self.truth, self.output, self.scoring, self._tally = truth, output, scoring, counted

    @property
    def tally(self) -> Tally:
        if self._tally is None:
            self._tally = tally(self.truth.reference, self.output.timeline, self.scoring, region=self.truth.region)
        return self._tally

    @property
    def region(self) -> Region:
        if self.truth.region is not None:
            return self.truth.region
        return [(0.0, max(self.truth.reference.end, self.output.timeline.end))]

    def scored_sides(self) -> tuple[Timeline, Timeline]:
        """The reference and the output, in the scored layers and cut to the region. Collars are not cut out."""
        return self._restrict(self.truth.reference), self._restrict(self.output.timeline)

    def stretches(self) -> list[Stretch]:
        return stretches(self.truth.reference, self.output.timeline, self.scoring, region=self.truth.region)

    def _restrict(self, timeline: Timeline) -> Timeline:
        layers = self.scoring.layers
        timeline = normalised(timeline, layers=layers)
        if layers is not None:
            timeline = keep_labels(timeline, layers)
        return timeline if self.truth.region is None else clip(timeline, self.truth.region)


class Cases:
    """Recordings that are scored together. A part of them keeps the whole's `layers`."""

    def __init__(self, cases: Iterable[Case], whole: "Cases | None" = None) -> None:
        self.cases = list(cases)
        self._whole = whole
        self.memo: dict[object, Any] = {}
        """Work that several metrics share."""

    @cached_property
    def layers(self) -> tuple[str, ...]:
        """The scored layers: those that were named, or else all that occur on either side."""
        if self._whole is not None:
            return self._whole.layers
        return tuple(in_order({*(self._pooled.layers or ()), *self._pooled.labels}))

    @cached_property
    def total(self) -> Tally:
        return replace(self._pooled, counted=self.layers)

    @cached_property
    def _pooled(self) -> Tally:
        return Tally.pool(case.tally for case in self.cases)

    def part(self, cases: Iterable[Case]) -> "Cases":
        return Cases(cases, self)

    def by(self, tag: str) -> dict[str, "Cases"]:
        """The recordings that have each value of a tag."""
        groups = group_by_tag([case.truth for case in self.cases], tag)
        return {value: self.part(self.cases[place] for place in places) for value, places in groups.items()}


def fold(text: str) -> str:
    """The same for texts that differ only in letter case, or in how their letters are composed."""
    return unicodedata.normalize("NFKC", text).casefold()


def find_tag(truths: Iterable[Truth], wanted: str) -> str:
    """The tag of this name, in any letter case."""
    known = list(dict.fromkeys(name for truth in truths for name in truth.tags))
    if found := [name for name in known if name == wanted] or [name for name in known if fold(name) == fold(wanted)]:
        return found[0]
    choice = f"Choose from: {', '.join(known)}" if known else "Name a table of them as `tags` in corpus.toml"
    raise InputError(f"The recordings have no tag {quote(wanted)}. {choice}")


def group_by_tag(truths: list[Truth], tag: str) -> dict[str, list[int]]:
    """The places of the recordings with each value. Those that lack the tag have the empty value."""
    tag, groups = find_tag(truths, tag), defaultdict(list)
    for place, truth in enumerate(truths):
        groups[truth.tags.get(tag, "")].append(place)
    return dict(sorted(groups.items()))


Where = Mapping[str, str | Iterable[str]]
"""For each tag, the value or the values to keep."""


def select_by_tags(truths: list[Truth], where: Where) -> list[int]:
    """The places of the recordings that have one of the given values of every given tag."""
    kept = set(range(len(truths)))
    for tag, wanted in where.items():
        groups = group_by_tag(truths, tag)
        values = [fold(str(value)) for value in ([wanted] if isinstance(wanted, str | int) else wanted)]
        if unknown := sorted(set(values) - set(map(fold, groups))):
            raise InputError(f"No recording has {tag}={unknown[0]}. Its values are {some(groups, 12)}")
        kept &= {place for value, places in groups.items() if fold(value) in values for place in places}
    if not kept:
        raise InputError(f"No recording has all the given values of {' and '.join(where)}")
    return sorted(kept)


def parse_where(conditions: Iterable[str]) -> dict[str, list[str]]:
    """`TAG=VALUE` texts. Several values of one tag mean any of them."""
    where: dict[str, list[str]] = {}
    for condition in conditions:
        tag, equals, value = (part.strip() for part in condition.partition("="))
        if not equals:
            raise InputError(f"--where takes TAG=VALUE, such as genre=news, not {quote(condition)}")
        where.setdefault(tag, []).append(value)
    return where
