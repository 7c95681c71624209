"""The step from scores to a timeline, which is the host's for every system that gives scores."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf, isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark_scorer import LAYERS, Frames, InputError, Timeline
from earmark_scorer.vocabulary import meaning

DECISION_NAMES = ("threshold", "smooth_s", "least_length_s", "least_gap_s", "pad_s")
_LONGEST_S = 3600
_LARGEST_SCORE = 1e9
_SLACK_S = 1e-6

Record = tuple[float, float, str]


@dataclass(frozen=True)
class Decision:
    """A class is on where its score, averaged over `smooth_s`, is above `threshold`.

    Then gaps under `least_gap_s` are filled, segments under `least_length_s` are dropped, and `pad_s` is added at
    both ends. `classes` holds other values for single classes. With `probabilities`, a threshold must lie in 0 to 1.

    >>> scores = Frames([0.9, 0.2, 0.9, 0.1, 0.1, 0.6], hop_s=1.0, names=("sp",))
    >>> Decision(least_gap_s=1.5, least_length_s=2).apply(scores, duration=6)
    Timeline([(0.0, 3.0, 'sp')])
    """

    threshold: float = 0.5
    smooth_s: float = 0.0
    least_length_s: float = 0.0
    least_gap_s: float = 0.0
    pad_s: float = 0.0
    classes: Mapping[str, Mapping[str, float]] = field(default_factory=dict, hash=False)
    probabilities: bool = False

    def __post_init__(self) -> None:
        for key, value in self.to_settings(every=True).items():
            if not key.startswith("threshold"):
                if not 0 <= value <= _LONGEST_S:
                    raise InputError(f"{key} must be from 0 to {_LONGEST_S}, not {value}")
            elif not isfinite(value):
                raise InputError(f"{key} must be a finite number, not {value}")
            elif self.probabilities and not 0 < value < 1:
                raise InputError(f"{key} must lie between 0 and 1, not {value}")

    def to_settings(self, *, every: bool = False) -> dict[str, float]:
        """Keys such as `threshold` and `threshold.no`. A step that is off is left out, unless `every` is wanted."""
        general = {name: getattr(self, name) for name in DECISION_NAMES}
        shown = {name: value for name, value in general.items() if every or value or name in DECISION_NAMES[:2]}
        return shown | {f"{name}.{label}": value for label, own in self.classes.items() for name, value in own.items()}

    def change(self, settings: Mapping[str, float]) -> "Decision":
        """With these settings. One for all classes also replaces what single classes had."""
        general: dict[str, Any] = {name: value for name, value in settings.items() if name in DECISION_NAMES}
        classes = {
            label: {name: value for name, value in own.items() if name not in general}
            for label, own in self.classes.items()
        }
        for key, value in settings.items():
            name, _, label = key.partition(".")
            if label:
                classes.setdefault(label, {})[name] = value
        return replace(self, **general, classes=classes)

    def apply(self, scores: Frames, duration: float, *, first: int = 0) -> Timeline:
        """`first` is the number of frames that came before these."""
        records = []
        for label, own, column in zip(scores.names, self.for_each(scores.names), scores.values.T, strict=True):
            spans = own._find_spans(column, scores.hop_s, duration, first)
            records += [(start, end, label) for start, end in spans.tolist()]
        return Timeline(sorted(records))

    def for_each(self, names: Sequence[str]) -> list["Decision"]:
        """The decision for each of these classes."""
        values: dict[str, dict[str, Any]] = {name: {} for name in names}
        for label, own in self.classes.items():
            meant = [name for name in names if meaning(name, (label,)) == (label,) or name == label]
            meant = meant or [name for name in names if meaning(label, tuple(names)) == (name,)]
            if not meant and own:
                raise InputError(f"{next(iter(own))}.{label}: there are scores only for {', '.join(names)}")
            for name in meant:
                values[name] |= own
        return [replace(self, classes={}, **values[name]) if self.classes else self for name in names]

    @property
    def reach_s(self) -> float:
        """No score further away than this changes the labels at an instant."""
        return self.smooth_s / 2 + self.least_gap_s + self.least_length_s + self.pad_s

    def _find_spans(self, scores: NDArray[np.float32], hop_s: float, duration: float, first: int) -> NDArray[Any]:
        on = _average(scores, int(self.smooth_s / hop_s / 2)) > self.threshold
        edges = np.flatnonzero(np.diff(on, prepend=False, append=False))
        seconds = np.minimum(np.round((edges + first) * hop_s, 6), duration)
        if len(edges) and edges[-1] == len(on) and seconds[-1] + hop_s > duration:
            seconds[-1] = duration  # Less than a frame is left over.
        spans = seconds.reshape(-1, 2)
        spans = spans[spans[:, 1] > spans[:, 0]]
        if self.least_gap_s:
            spans = _bridge(spans, self.least_gap_s - _SLACK_S)
        if self.least_length_s:
            spans = spans[spans[:, 1] - spans[:, 0] >= self.least_length_s - _SLACK_S]
        if self.pad_s:
            spans = _bridge(np.round(spans + np.array([-self.pad_s, self.pad_s]), 6).clip(0, duration), _SLACK_S)
        return spans


def _bridge(spans: NDArray[Any], gap_s: float) -> NDArray[Any]:
    """Join the spans that are less than `gap_s` apart."""
    if not len(spans):
        return spans
    apart = spans[1:, 0] - spans[:-1, 1] >= gap_s
    return np.column_stack([spans[np.append(True, apart), 0], spans[np.append(apart, True), 1]])


def _average(scores: NDArray[np.float32], reach: int) -> NDArray[np.floating[Any]]:
    if reach == 0:
        return scores
    sums = np.concatenate([[0.0], np.cumsum(scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE), dtype=np.float64)])
    frame = np.arange(len(scores))
    first, stop = np.maximum(frame - reach, 0), np.minimum(frame + reach + 1, len(scores))
    return np.asarray((sums[stop] - sums[first]) / (stop - first))


def to_timeline(frames: Frames, duration: float, *, layers: Sequence[str] | None = None, **settings: float) -> Timeline:
    """Decisions or scores as a timeline. `settings` are those of a `Decision`, such as `threshold` and `smooth_s`.

    The columns are `layers`; by default they are the frames' own names, or else speech, music and noise.

    >>> to_timeline(Frames([0.1, 0.8, 0.7], hop_s=0.5), duration=1.5, layers=["mu"], threshold=0.6)
    Timeline([(0.5, 1.5, 'mu')])
    """
    names = tuple(layers or frames.names or LAYERS)
    if frames.values.shape[1] != len(names):
        raise InputError(f"to_timeline got {frames.values.shape[1]} column(s) for the layers {', '.join(names)}")
    if np.isnan(frames.values).any():
        raise InputError("to_timeline got scores that are NaN")
    if unknown := [key for key in settings if not is_decision_key(key)]:
        raise TypeError(f"to_timeline has no setting {unknown[0]!r}")
    return Decision().change(settings).apply(replace(frames, names=names), duration)


def is_decision_key(key: str) -> bool:
    return key.partition(".")[0] in DECISION_NAMES


def decide_live(decision: Decision, pieces: Iterable[Frames], duration: Callable[[], float]) -> Iterator[Record]:
    """The records of `decision.apply` on all the pieces, each as soon as it is final, in constant memory.

    `duration` is called when the pieces have ended.
    """
    held: Frames | None = None
    first, settled_s = 0, 0.0
    opened: dict[str, float] = {}
    for piece in pieces:
        held = piece if held is None else replace(piece, values=np.concatenate([held.values, piece.values]))
        margin = int(max(own.reach_s for own in decision.for_each(held.names)) / held.hop_s) + 2
        if len(held) <= 2 * margin:
            continue
        until_s = round((first + len(held) - margin) * held.hop_s, 6)
        yield from _settle(decision.apply(held, inf, first=first), settled_s, until_s, opened)
        dropped = len(held) - 2 * margin
        held, first, settled_s = replace(held, values=held.values[dropped:]), first + dropped, until_s
    if held is not None:
        yield from _settle(decision.apply(held, duration(), first=first), settled_s, inf, opened)


def _settle(timeline: Timeline, from_s: float, until_s: float, opened: dict[str, float]) -> Iterator[Record]:
    """The records that end from `from_s` to before `until_s`. `opened` keeps the starts of those that go on."""
    closed = []
    for start, end, label in timeline:
        if end >= from_s and start < until_s:
            opened.setdefault(label, start)
            if end < until_s:
                closed.append((opened.pop(label), end, label))
    yield from sorted(closed, key=lambda record: record[1])
