"""What label files and UEM files hold, by recording id."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from .ids import Channel, match_ids
from .regions import Region
from .timeline import Timeline, rename

ANONYMOUS = "audio"
"""The id of a timeline that came with none."""
Value = TypeVar("Value")


@dataclass(frozen=True)
class Labels:
    """Timelines, and the spans marked not to be scored. `named` is false for a single file that carries no id.

    `channels` holds the recording and channel behind each id, and `ends` how far each was labelled, where the format
    says so.

    >>> Labels({"a": Timeline([(0, 1, "sp")])}).ids
    ['a']
    """

    timelines: dict[str, Timeline]
    unscored: dict[str, Region] = field(default_factory=dict)
    named: bool = True
    channels: dict[str, Channel] = field(default_factory=dict)
    ends: dict[str, float] = field(default_factory=dict)

    @property
    def ids(self) -> list[str]:
        return list(self.timelines)

    @property
    def is_blank(self) -> bool:
        """An empty file says nothing of which recordings it is about."""
        return not self.named and not any(map(len, self.timelines.values()))

    @property
    def is_anonymous(self) -> bool:
        return not self.named and self.ids == [ANONYMOUS]

    def whole_timeline(self, id_: str) -> Timeline:
        """A recording's records, of which the last reaches as far as it was labelled. Empty for an unknown id."""
        timeline = self.timelines[id_] if id_ in self.timelines else Timeline()
        return extend(timeline, self.ends.get(id_, 0.0))

    def with_ids(self, new: Mapping[str, str]) -> "Labels":
        return Labels(
            _rekey(self.timelines, new),
            _rekey(self.unscored, new),
            self.named,
            _rekey(self.channels, new),
            _rekey(self.ends, new),
        )

    def with_mapping(self, mapping: Mapping[str, str] | None) -> "Labels":
        return replace(self, timelines={id_: rename(one, mapping) for id_, one in self.timelines.items()})

    def include(self, other: "Labels") -> None:
        self.timelines.update(other.timelines)
        self.unscored.update(other.unscored)
        self.channels.update(other.channels)
        self.ends.update(other.ends)


@dataclass(frozen=True)
class Uem:
    """The region to score in each recording. `source` names the file in messages."""

    regions: dict[str, Region]
    channels: dict[str, Channel] = field(default_factory=dict)
    source: str = ""

    @property
    def ids(self) -> list[str]:
        return list(self.regions)

    def with_ids(self, new: Mapping[str, str]) -> "Uem":
        return Uem(_rekey(self.regions, new), _rekey(self.channels, new), self.source)

    def named_like(self, known: Collection[str]) -> "Uem":
        """As in md-eval, `audio/a.sph` names the recording `a`. The ids themselves change with `align_channels`."""
        channels = {id_: self.channels.get(id_, (id_, "")) for id_ in self.regions}
        names = match_ids({name for name, _ in channels.values()}, known, any_suffix=True)
        return replace(self, channels={id_: (names[name], channel) for id_, (name, channel) in channels.items()})


def extend(timeline: Timeline, end_s: float) -> Timeline:
    """The timeline with a record of no layer that reaches `end_s`, if it stops before that."""
    return Timeline([*timeline, (timeline.end, end_s, "")]) if end_s > timeline.end else timeline


def _rekey(values: Mapping[str, Value], new: Mapping[str, str]) -> dict[str, Value]:
    return {new.get(id_, id_): value for id_, value in values.items()}
