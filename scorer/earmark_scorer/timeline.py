"""Labelled stretches of one recording."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError, RecordError
from .optional import make_dataframe
from .regions import Region, merge
from .vocabulary import map_label, meaning

Times = NDArray[np.float64]
Indices = NDArray[np.intp]
Key = TypeVar("Key", bound=Hashable)

LATEST_S = 10_000_000  # 115 days; a later time is in some other unit


def factorise(values: Iterable[Key]) -> tuple[list[Key], Indices]:
    """The distinct values in order of appearance, and the place of each value among them."""
    places: dict[Key, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, values), np.intp)
    return list(places), codes


def cut_at_zero(starts: Times) -> Times:
    """A start before 0 is read as 0. One that is not finite is left to be refused."""
    return np.where(np.isfinite(starts), np.maximum(starts, 0), starts)


def check_times(starts: Times, ends: Times) -> None:
    """Raise `RecordError` for the first pair that is not a stretch of a recording."""
    good = (starts >= 0) & (starts <= ends) & (ends <= LATEST_S)
    if good.all():
        return
    index = int(good.argmin())
    start, end = float(starts[index]), float(ends[index])
    if not np.isfinite([start, end]).all():
        cause = f"a time is not a finite number (start {start}, end {end})"
    elif min(start, end) < 0:
        cause = f"the time {min(start, end):.12g} s is before the recording starts"
    elif end < start:
        cause = f"the end, {end:.12g} s, is before the start, {start:.12g} s"
    else:
        cause = f"the end, {end:.12g} s, is past the limit of {LATEST_S:,} s; times must be in seconds"
    raise RecordError(index, cause)


class Timeline:
    """Immutable `(start, end, label)` records, in seconds. They may overlap, and are kept as given.

    `starts` and `ends` are float64 arrays. `names` holds the distinct labels, and `codes` each record's place
    among them.

    >>> timeline = Timeline([(0, 12.5, "sp"), (10, 30, "mu")])
    >>> timeline.end, timeline.names
    (30.0, ('sp', 'mu'))
    """

    __slots__ = ("codes", "ends", "names", "starts")
    starts: Times
    ends: Times
    codes: Indices
    names: tuple[str, ...]

    def __init__(self, records: Iterable[tuple[float, float, str]] = ()) -> None:
        rows = list(records)
        try:
            starts, ends, labels = zip(*rows, strict=True) if rows else ((), (), ())
        except (TypeError, ValueError):
            raise InputError("each record of a timeline must be (start, end, label)") from None
        self.__setstate__(self.from_arrays(starts, ends, labels).__getstate__())

    @classmethod
    def from_arrays(cls, starts: ArrayLike, ends: ArrayLike, labels: Iterable[str]) -> "Timeline":
        try:
            first, last = np.array(starts, np.float64), np.array(ends, np.float64)
            names, codes = factorise(labels)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"a timeline takes numbers as times and text as labels: {error}") from None
        if not first.shape == last.shape == codes.shape:
            raise InputError("a timeline needs as many starts as ends and labels")
        for name in names:
            if not isinstance(name, str):
                raise InputError(f"a label must be text, such as 'sp', not {name!r}")
        first = cut_at_zero(first)
        check_times(first, last)
        return assemble(first, last, codes, [str(name) for name in names])

    @property
    def labels(self) -> NDArray[np.object_]:
        """Each record's label, as an array of `str` objects."""
        return np.array(self.names, object)[self.codes]

    @property
    def end(self) -> float:
        """Where the last record ends; 0 if there is none."""
        return float(self.ends.max(initial=0.0))

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with the columns start, end and label."""
        return make_dataframe({"start": self.starts, "end": self.ends, "label": self.labels})

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[tuple[float, float, str]]:
        return zip(self.starts.tolist(), self.ends.tolist(), self.labels.tolist(), strict=True)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Timeline) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"Timeline({list(self)})" if len(self) <= 20 else f"<Timeline of {len(self)} records>"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Timeline cannot be changed; make a new one")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Timeline.__slots__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)
            object.__setattr__(self, name, value)


def assemble(starts: Times, ends: Times, codes: Indices, names: Sequence[str]) -> Timeline:
    """A timeline of arrays that are already checked, and that nothing else will change."""
    timeline = object.__new__(Timeline)
    timeline.__setstate__({"starts": starts, "ends": ends, "codes": codes, "names": tuple(names)})
    return timeline


def _replace(timeline: Timeline, replacements: Sequence[Sequence[str]]) -> Timeline:
    """Each record once for each label in the replacement of its name."""
    if all(len(new) == 1 and new[0] == old for old, new in zip(timeline.names, replacements, strict=True)):
        return timeline
    names, flat = factorise(label for new in replacements for label in new)
    bounds = np.cumsum([0, *map(len, replacements)])
    records, places = spell_out_ranges(bounds[timeline.codes], bounds[timeline.codes + 1])
    return assemble(timeline.starts[records], timeline.ends[records], flat[places], names)


def rename(timeline: Timeline, mapping: Mapping[str, str] | None) -> Timeline:
    """The timeline with `mapping` applied to its labels, and nothing else."""
    if not mapping:
        return timeline
    return _replace(timeline, [[map_label(name, mapping)] for name in timeline.names])


def normalised(
    timeline: Timeline, mapping: Mapping[str, str] | None = None, *, layers: Sequence[str] | None = None
) -> Timeline:
    """The timeline in layers: `mapping` is applied, then the aliases. A name in `layers` means itself.

    A record of two layers (`sp+mu`, `sm`) becomes two, and one of no layer (`silence`) is dropped. None is merged.

    >>> normalised(Timeline([(0, 4, "sm"), (4, 6, "silence")]))
    Timeline([(0.0, 4.0, 'sp'), (0.0, 4.0, 'mu')])
    """
    timeline = rename(timeline, mapping)
    classes = None if layers is None else tuple(layers)
    return _replace(timeline, [meaning(name, classes) for name in timeline.names])


def keep_labels(timeline: Timeline, labels: Collection[str]) -> Timeline:
    return _replace(timeline, [[name] if name in labels else [] for name in timeline.names])


def clip(timeline: Timeline, region: Region) -> Timeline:
    """The parts of the records that lie in the region. A record that crosses a hole in it becomes two."""
    firsts, lasts = np.array(merge(region), np.float64).reshape(-1, 2).T
    if len(firsts) == 1 and firsts[0] <= timeline.starts.min(initial=np.inf) and timeline.end <= lasts[0]:
        return timeline
    lowest = np.searchsorted(lasts, timeline.starts, "right")
    records, spans = spell_out_ranges(lowest, np.searchsorted(firsts, timeline.ends))
    starts = np.maximum(timeline.starts[records], firsts[spans])
    ends = np.minimum(timeline.ends[records], lasts[spans])
    used, codes = np.unique(timeline.codes[records], return_inverse=True)
    return assemble(starts, ends, codes, [timeline.names[code] for code in used])


def shift(timeline: Timeline, seconds: float) -> Timeline:
    starts, ends = (timeline.starts + seconds).round(6), (timeline.ends + seconds).round(6)
    return assemble(starts, ends, timeline.codes, timeline.names)


def spell_out_ranges(firsts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every pair (i, j) with firsts[i] ≤ j < stops[i], as two arrays."""
    counts = np.maximum(stops - firsts, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    within = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    return owners, firsts[owners] + within
