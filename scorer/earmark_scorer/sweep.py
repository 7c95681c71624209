"""Cuts a recording into stretches in which nothing changes, and counts them.

The scored region, the collars and each label of each side are tracks. A stretch's state has one bit a track:

    bit 0  region    ######################
    bit 1  collars      ####        ####
    bit 2  ref sp         ############
    bit 3  sys sp             ###########

Time is counted in whole ticks, so 0.1 + 0.2 ends where 0.3 starts and leaves no sliver of a third class.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .regions import Region
from .tallies import LabelSet, Pair, Scoring, Tally
from .timeline import LATEST_S, Timeline, check_times, normalised

TICKS_PER_S = 100_000_000
MOST_LABELS = 4000  # in one recording; keeps track * _TRACK_TICKS within int64
_TRACK_TICKS = LATEST_S * TICKS_PER_S + 1
_REGION, _COLLAR = 1, 2
_DEFAULT = Scoring()

Ticks = NDArray[np.int64]


class Stretch(NamedTuple):
    """Scored time in which neither side's labels change.

    >>> Stretch(8.0, 10.0, frozenset({"sp"}), frozenset()).system
    frozenset()
    """

    start: float
    end: float
    reference: LabelSet
    system: LabelSet


def _tracks(timeline: Timeline, names: tuple[str, ...], first: int) -> tuple[NDArray[Any], Ticks]:
    """The (2, n) starts and ends of the records whose label is in `names`, and the track of each."""
    track_of = {name: first + place for place, name in enumerate(names)}
    tracks = np.array([track_of.get(name, -1) for name in timeline.names], np.int64)[timeline.codes]
    scored = tracks >= 0
    return np.array([timeline.starts[scored], timeline.ends[scored]]), tracks[scored]


def _toggles(spans: NDArray[Any], tracks: Ticks) -> tuple[Ticks, Ticks]:
    """The track and the tick of every switch on or off. Spans of one track that overlap are joined first."""
    ticks = np.rint(spans.clip(0, LATEST_S) * TICKS_PER_S).astype(np.int64)
    starts, ends = np.sort(ticks + tracks * _TRACK_TICKS)  # tracks laid end to end, so one sort serves all
    gap = starts[1:] > ends[:-1]
    return np.divmod(np.concatenate([starts[:1], starts[1:][gap], ends[:-1][gap], ends[-1:]]), _TRACK_TICKS)


def _sweep(
    reference: Timeline, system: Timeline, scoring: Scoring, region: Region | None
) -> tuple[Ticks, Ticks, NDArray[Any], tuple[str, ...]]:
    """The start, length and state of each stretch of the region, and the labels that the bits stand for."""
    whole = [(0.0, max(reference.end, system.end))]
    bounds = np.array(whole if region is None else region, np.float64).reshape(-1, 2).T
    check_times(*bounds)
    reference, system = (normalised(side, layers=scoring.layers) for side in (reference, system))
    names = tuple(sorted(filter(scoring.scores, {*reference.names, *system.names})))
    if len(names) > MOST_LABELS:
        raise InputError(
            f"a recording has {len(names):,} different labels and the limit is {MOST_LABELS:,}; "
            "choose some with --layers"
        )
    truth, truth_tracks = _tracks(reference, names, 2)
    guess, guess_tracks = _tracks(system, names, 2 + len(names))
    collars = truth.ravel() + np.array([[-scoring.collar_s], [scoring.collar_s]])
    tracks, ticks = _toggles(
        np.concatenate([bounds, collars, truth, guess], axis=1),
        np.concatenate([np.repeat([0, 1], [bounds.shape[1], collars.shape[1]]), truth_tracks, guess_tracks]),
    )
    order = ticks.argsort()
    bits = np.array([1 << track for track in range(2 + 2 * len(names))], np.int64 if len(names) <= 30 else object)
    states = np.bitwise_xor.accumulate(bits[tracks[order]])[:-1]
    ticks = ticks[order]
    lengths = ticks[1:] - ticks[:-1]
    inside = (lengths > 0) & (states & _REGION > 0)
    return ticks[:-1][inside], lengths[inside], states[inside], names


@lru_cache(maxsize=4096)
def _pair(state: int, names: tuple[str, ...]) -> Pair:
    sides: tuple[list[str], list[str]] = [], []
    state >>= 2
    while state:
        bit = state.bit_length() - 1
        sides[bit // len(names)].append(names[bit % len(names)])
        state ^= 1 << bit
    return frozenset(sides[0]), frozenset(sides[1])


def tally(reference: Timeline, system: Timeline, scoring: Scoring = _DEFAULT, *, region: Region | None = None) -> Tally:
    """Count one recording. With no `region`, time runs from 0 to the last end on either side.

    >>> counted = tally(Timeline([(0, 10, "speech")]), Timeline([(0, 8, "sp")]), Scoring(collar_s=0))
    >>> counted.errors.miss
    2.0
    """
    _, lengths, states, names = _sweep(reference, system, scoring, region)
    scored = states & _COLLAR == 0
    distinct, places = np.unique(states[scored], return_inverse=True)
    seconds = np.bincount(places, lengths[scored]) / TICKS_PER_S
    pairs = [_pair(state, names) for state in distinct.tolist()]
    collar_seconds = int(lengths[~scored].sum()) / TICKS_PER_S
    return Tally(dict(zip(pairs, seconds.tolist(), strict=True)), collar_seconds, scoring.layers)


def block_tallies(
    reference: Timeline, system: Timeline, scoring: Scoring, region: Region | None, edges_s: NDArray[np.float64]
) -> list[Tally]:
    """The tally of the time between each edge and the next."""
    starts, lengths, states, names = _sweep(reference, system, scoring, region)
    distinct, places = np.unique(np.where(states & _COLLAR, 0, states), return_inverse=True)
    pairs = [_pair(state, names) if state else None for state in distinct.tolist()]
    before = (np.rint(edges_s * TICKS_PER_S)[:, None] - starts).clip(0, lengths)
    tallies = []
    for inside in before[1:] - before[:-1]:
        seconds = (np.bincount(places, inside) / TICKS_PER_S).tolist()
        scored = {pair: time for pair, time in zip(pairs, seconds, strict=True) if time and pair}
        collar_seconds = seconds[pairs.index(None)] if None in pairs else 0.0
        tallies.append(Tally(scored, collar_seconds, scoring.layers))
    return tallies


def stretches(
    reference: Timeline, system: Timeline, scoring: Scoring = _DEFAULT, *, region: Region | None = None
) -> list[Stretch]:
    """The stretches that `tally` counts, in time order, each as long as it can be.

    >>> found = stretches(Timeline([(0, 10, "sp")]), Timeline([(0, 8, "sp")]), Scoring(collar_s=0))
    >>> [(one.start, one.end) for one in found if one.reference != one.system]
    [(8.0, 10.0)]
    """
    starts, lengths, states, names = _sweep(reference, system, scoring, region)
    return [
        Stretch(start / TICKS_PER_S, (start + length) / TICKS_PER_S, *_pair(state, names))
        for start, length, state in zip(starts.tolist(), lengths.tolist(), states.tolist(), strict=True)
        if not state & _COLLAR
    ]


def reference_time_before(
    reference: Timeline, scoring: Scoring, region: Region, labels: Iterable[str], times_s: NDArray[np.float64]
) -> tuple[NDArray[np.float64], dict[str, NDArray[np.float64]]]:
    """The scored seconds before each time: all of them, and those in which the reference has each label."""
    starts, lengths, states, names = _sweep(reference, Timeline(), scoring, region)
    edges = np.append(0, np.column_stack([starts, starts + lengths]).ravel()) / TICKS_PER_S

    def accumulate(counted: NDArray[np.bool_]) -> NDArray[np.float64]:
        totals = np.append(0, np.cumsum(lengths * counted))
        return np.asarray(np.interp(times_s, edges, np.repeat(totals, 2)[:-1] / TICKS_PER_S))

    scored = (states & _COLLAR) == 0
    bits = {name: 1 << track for track, name in enumerate(names, 2)}
    return accumulate(scored), {label: accumulate(scored & ((states & bits.get(label, 0)) != 0)) for label in labels}
