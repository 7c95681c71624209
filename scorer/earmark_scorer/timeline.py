"""Labelled stretches of one recording."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError, RecordError
from .vocabulary import mapped, meaning

Times = NDArray[np.float64]
Indices = NDArray[np.intp]
Key = TypeVar("Key", bound=Hashable)

LATEST_S = 10_000_000  # 115 days; a later time is in some other unit


def factorised(values: Iterable[Key]) -> tuple[list[Key], Indices]:
    """The distinct values in order of appearance, and the place of each value among them."""
    places: dict[Key, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, values), np.intp)
    return list(places), codes


def check_times(starts: Times, ends: Times) -> None:
    """Raise `RecordError` for the first pair that is not a stretch of a recording."""
    good = (starts >= 0) & (starts <= ends) & (ends <= LATEST_S)
    if good.all():
        return
    index = int(good.argmin())
    start, end = float(starts[index]), float(ends[index])
    if not np.isfinite([start, end]).all():
        cause = f"a time is not a finite number (start {start}, end {end})"
    elif start < 0:
        cause = f"the start, {start:.12g} s, is negative"
    elif end < start:
        cause = f"the end, {end:.12g} s, is before the start, {start:.12g} s"
    else:
        cause = f"the end, {end:.12g} s, is past the limit of {LATEST_S:,} s; times must be in seconds"
    raise RecordError(index, cause)


class Timeline:
    """Immutable `(start, end, label)` records, in seconds. They may overlap, and are kept as given.

    `starts` and `ends` are float64 arrays. `names` holds the distinct labels, and `codes` each record's place
    among them.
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
            names, codes = factorised(labels)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"a timeline takes numbers as times and text as labels: {error}") from None
        if not first.shape == last.shape == codes.shape:
            raise InputError("a timeline needs as many starts as ends and labels")
        for name in names:
            if not isinstance(name, str):
                raise InputError(f"a label must be text, such as 'sp', not {name!r}")
        check_times(first, last)
        return assembled(first, last, codes, [str(name) for name in names])

    @property
    def labels(self) -> NDArray[np.object_]:
        """Each record's label, as an array of `str` objects."""
        return np.array(self.names, object)[self.codes]

    @property
    def end(self) -> float:
        """Where the last record ends; 0 if there is none."""
        return float(self.ends.max(initial=0.0))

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


def assembled(starts: Times, ends: Times, codes: Indices, names: Sequence[str]) -> Timeline:
    """A timeline of arrays that are already checked, and that nothing else will change."""
    timeline = object.__new__(Timeline)
    timeline.__setstate__({"starts": starts, "ends": ends, "codes": codes, "names": tuple(names)})
    return timeline


def _replaced(timeline: Timeline, replacements: Sequence[Sequence[str]]) -> Timeline:
    """Each record once for each label in the replacement of its name."""
    if all(len(new) == 1 and new[0] == old for old, new in zip(timeline.names, replacements, strict=True)):
        return timeline
    names, flat = factorised(label for new in replacements for label in new)
    sizes = np.array([len(new) for new in replacements])
    copies = sizes[timeline.codes]
    source = np.repeat(np.arange(len(timeline)), copies)
    shift = sizes.cumsum()[timeline.codes] - copies.cumsum()
    codes = flat[np.arange(len(source)) + shift[source]]
    return assembled(timeline.starts[source], timeline.ends[source], codes, names)


def renamed(timeline: Timeline, mapping: Mapping[str, str] | None) -> Timeline:
    """The timeline with `mapping` applied to its labels, and nothing else."""
    return _replaced(timeline, [[mapped(name, mapping)] for name in timeline.names]) if mapping else timeline


def normalised(timeline: Timeline, mapping: Mapping[str, str] | None = None) -> Timeline:
    """The timeline in layers: `mapping` is applied, then the aliases.

    A record of two layers (`sp+mu`, `sm`) becomes two, and one of no layer (`silence`) is dropped. None is merged.
    """
    timeline = renamed(timeline, mapping)
    return _replaced(timeline, [meaning(name) for name in timeline.names])
