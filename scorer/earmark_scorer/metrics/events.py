"""F1 on segments, on events and on boundaries. None of them has a collar cut out.

A track is one label in one recording. All tracks are laid end to end, so that each step is one array operation for
a whole corpus.
"""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple, Self

import numpy as np

from ..cases import Cases
from ..errors import InputError
from ..tallies import per_cent
from ..timeline import Indices, Timeline, Times, factorise, spell_out_ranges
from .measure import Floats, Ratio, Ratios, add_ratios, divide_ratios

_MOST_PAIRS = 50_000_000


class Side(NamedTuple):
    """One side's records, in order of track and then of start."""

    tracks: Indices
    starts: Times
    ends: Times


class Tracks(NamedTuple):
    """Both sides of many recordings, and the recording and the label of each track. No track is `length_s` long."""

    reference: Side
    output: Side
    recordings: Indices
    labels: Indices
    names: list[str]
    length_s: float

    def add_up(self, tracks: Indices, weights: Floats | None = None) -> Floats:
        return np.bincount(tracks, weights, len(self.labels)).astype(np.float64)


def lay_out(cases: Cases) -> Tracks:
    if Tracks not in cases.memo:
        cases.memo[Tracks] = _lay_out([side for case in cases.cases for side in case.scored_sides()])
    tracks: Tracks = cases.memo[Tracks]
    return tracks


def _lay_out(timelines: list[Timeline]) -> Tracks:
    """`timelines` holds each recording's reference and then its output."""
    timelines = timelines or [Timeline()]
    names, codes = factorise(name for timeline in timelines for name in timeline.names)
    owners = np.repeat(np.arange(len(timelines)), [len(timeline) for timeline in timelines])
    first_codes = np.cumsum([0, *(len(timeline.names) for timeline in timelines)])
    labels = codes[np.concatenate([timeline.codes for timeline in timelines]) + first_codes[owners]]
    starts = np.concatenate([timeline.starts for timeline in timelines])
    ends = np.concatenate([timeline.ends for timeline in timelines])
    recordings, sides = np.divmod(owners, 2)
    used, tracks = np.unique(recordings * len(names) + labels, return_inverse=True)
    length_s = float(ends.max(initial=0)) + 1
    order = np.argsort(tracks * length_s + starts, kind="stable")
    reference, output = (order[sides[order] == side] for side in (0, 1))
    return Tracks(
        Side(tracks[reference], starts[reference], ends[reference]),
        Side(tracks[output], starts[output], ends[output]),
        *np.divmod(used, max(len(names), 1)),
        names,
        length_s,
    )


def join_overlaps(side: Side, length: float) -> Side:
    """Records of one track that overlap or touch become one. No record ends later than `length`."""
    if not len(side.tracks):
        return side
    order = np.argsort(side.tracks * length + side.ends, kind="stable")
    ends = side.ends[order]
    apart = (side.tracks[1:] != side.tracks[:-1]) | (side.starts[1:] > ends[:-1])
    first, last = np.append(True, apart), np.append(apart, True)
    return Side(side.tracks[first], side.starts[first], ends[last])


def find_neighbours(
    tracks: tuple[Indices, Indices], times: tuple[Times, Times], reach_s: float, length_s: float
) -> tuple[Indices, Indices]:
    """Every pair of a reference time and an output time in one track that are at most `reach_s` apart."""
    reach_s = min(reach_s, length_s)
    ours, theirs = (own * 3 * length_s + time for own, time in zip(tracks, times, strict=True))
    slack = reach_s + 4 * np.spacing(ours.max(initial=1))  # For rounding; the exact test follows.
    firsts, stops = np.searchsorted(theirs, ours - slack), np.searchsorted(theirs, ours + slack, "right")
    if (stops - firsts).sum() > _MOST_PAIRS:
        raise InputError(f"over {_MOST_PAIRS:,} pairs of records lie within {reach_s:g} s; join the short records")
    due, given = spell_out_ranges(firsts, stops)
    close = abs(times[0][due] - times[1][given]) <= reach_s
    return due[close], given[close]


def _is_contested(due: Indices, given: Indices) -> np.ndarray:
    """For each possible pair, whether either member has another."""
    return np.asarray((np.bincount(due)[due] > 1) | (np.bincount(given)[given] > 1))


def match_any(due: Indices, given: Indices) -> Indices:
    """The reference members of a largest one-to-one matching among these pairs."""
    contested = _is_contested(due, given)
    if not contested.any():
        return due
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import maximum_bipartite_matching

    graph = csr_matrix((np.ones(len(due), np.bool_), (due, given)))
    return np.flatnonzero(maximum_bipartite_matching(graph, perm_type="column") >= 0)


def match_in_order(due: Indices, given: Indices) -> Indices:
    """The same for points on a line, where it is best for each to take the first that is free."""
    contested = _is_contested(due, given)
    matched = []
    last_due = last_given = -1
    for one, other in zip(due[contested].tolist(), given[contested].tolist(), strict=True):
        if one > last_due and other > last_given:
            matched.append(one)
            last_due, last_given = one, other
    return np.concatenate([due[~contested], np.array(matched, np.intp)])


@dataclass(frozen=True)
class Matching(Ratio):
    """F1 from counts: twice the hits, over the number in the reference and the output together."""

    only: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "only" and not (isinstance(value, int | float) and 0 <= value < inf):
                raise InputError(f"{name} must be a number from 0 up, not {value!r}")

    @abstractmethod
    def count(self, tracks: Tracks) -> tuple[Floats, Floats]:
        """For each track, the hits, and the number on both sides together."""

    @property
    def higher_is_better(self) -> bool:
        return True

    def ratios(self, cases: Cases) -> Ratios:
        return add_ratios(self._class_ratios(cases), self.only)

    def by_class(self, cases: Cases) -> dict[str, float | None]:
        return divide_ratios(self._class_ratios(cases))

    def of_class(self, name: str) -> Self:
        return replace(self, only=name)

    def each(self, cases: Cases) -> list[float | None]:
        tracks = lay_out(cases)
        kept = np.array([self.only in (None, name) for name in tracks.names], np.bool_)[tracks.labels]
        hits, both = (np.bincount(tracks.recordings, own * kept, len(cases.cases)) for own in self._counts(cases))
        return list(map(per_cent, (2 * hits).tolist(), both.tolist()))

    def _class_ratios(self, cases: Cases) -> Ratios:
        tracks = lay_out(cases)
        hits, both = (np.bincount(tracks.labels, own, len(tracks.names)).tolist() for own in self._counts(cases))
        return {name: (2 * hits[code], both[code]) for code, name in enumerate(tracks.names)}

    def _counts(self, cases: Cases) -> tuple[Floats, Floats]:
        key = replace(self, only=None)
        if key not in cases.memo:
            cases.memo[key] = self.count(lay_out(cases))
        counts: tuple[Floats, Floats] = cases.memo[key]
        return counts


@dataclass(frozen=True)
class SegmentF1(Matching):
    """F1 on segments of fixed length, in which a label is on if it is on at all."""

    segment_s: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.segment_s < 0.001:
            raise InputError(f"segment_s must be at least 0.001, not {self.segment_s}")

    def count(self, tracks: Tracks) -> tuple[Floats, Floats]:
        length = np.ceil(tracks.length_s / self.segment_s) + 1
        sides = [
            Side(side.tracks, np.floor(side.starts / self.segment_s), np.ceil(side.ends / self.segment_s))
            for side in (tracks.reference, tracks.output)
        ]
        either = Side(*map(np.concatenate, zip(*sides, strict=True)))
        order = np.argsort(either.tracks * length + either.starts, kind="stable")
        either = Side(either.tracks[order], either.starts[order], either.ends[order])
        joined = [join_overlaps(side, length) for side in (*sides, either)]
        due, given, union = (tracks.add_up(side.tracks, side.ends - side.starts) for side in joined)
        return due + given - union, due + given


@dataclass(frozen=True)
class EventF1(Matching):
    """F1 on events, matched one to one by their starts and ends.

    Starts must agree within `tolerance_s`. Ends must agree within that, or within `length_share` of the reference
    event's length if that is more. With `ends=False`, only starts count.
    """

    tolerance_s: float = 0.2
    length_share: float = 0.5
    ends: bool = True

    def count(self, tracks: Tracks) -> tuple[Floats, Floats]:
        ours, theirs = tracks.reference, tracks.output
        due, given = find_neighbours(
            (ours.tracks, theirs.tracks), (ours.starts, theirs.starts), self.tolerance_s, tracks.length_s
        )
        if self.ends:
            allowed = np.maximum(self.tolerance_s, self.length_share * (ours.ends[due] - ours.starts[due]))
            close = abs(ours.ends[due] - theirs.ends[given]) <= allowed
            due, given = due[close], given[close]
        hits = tracks.add_up(ours.tracks[match_any(due, given)])
        return hits, tracks.add_up(ours.tracks) + tracks.add_up(theirs.tracks)


@dataclass(frozen=True)
class BoundaryF1(Matching):
    """F1 on each label's starts and ends, matched one to one within `tolerance_s`."""

    tolerance_s: float = 0.5

    def count(self, tracks: Tracks) -> tuple[Floats, Floats]:
        ours, theirs = (join_overlaps(side, tracks.length_s) for side in (tracks.reference, tracks.output))
        reach_s = self.tolerance_s + 1e-9  # So that 1.1 and 0.6 are half a second apart.
        hits = np.zeros(len(tracks.labels))
        for times in ((ours.starts, theirs.starts), (ours.ends, theirs.ends)):
            pairs = find_neighbours((ours.tracks, theirs.tracks), times, reach_s, tracks.length_s)
            hits += tracks.add_up(ours.tracks[match_in_order(*pairs)])
        return hits, 2 * (tracks.add_up(ours.tracks) + tracks.add_up(theirs.tracks))
