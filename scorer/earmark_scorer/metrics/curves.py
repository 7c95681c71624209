"""What scores say at every threshold: AUC, the equal error rate, and the DET and precision-recall curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..cases import Case, Cases
from ..frames import Frames
from ..optional import make_dataframe
from ..sweep import reference_time_before
from ..vocabulary import meaning
from .measure import Floats, Measure

_BINS = 128
"""The bootstrap puts the scores into so many bins. The values themselves use every threshold."""
_SLIVER_S = 1e-9


@dataclass(frozen=True, eq=False)
class Curve:
    """One class's scored seconds at each score, from the highest down: where the reference has it, and where not.

    >>> curve = Curve(np.array([0.9, 0.4, 0.1]), on=np.array([6.0, 2, 0]), off=np.array([0.0, 2, 6]))
    >>> curve.recall.tolist(), curve.false_alarm_rate.tolist()
    ([75.0, 100.0, 100.0], [0.0, 25.0, 100.0])
    """

    thresholds: Floats
    on: Floats
    off: Floats

    @property
    def recall(self) -> Floats:
        """Per cent, when all scores from each threshold up count as on. The miss rate is 100 less this."""
        return 100 * _accumulate(self.on)[1:]

    @property
    def false_alarm_rate(self) -> Floats:
        return 100 * _accumulate(self.off)[1:]

    @property
    def precision(self) -> Floats:
        return np.asarray(100 * self.on.cumsum() / (self.on + self.off).cumsum())

    def to_dataframe(self) -> Any:
        names = ("precision", "recall", "false_alarm_rate")
        return make_dataframe({"threshold": self.thresholds, **{name: getattr(self, name) for name in names}})


def curves_of(cases: Cases) -> dict[str, Curve]:
    """A curve for each scored layer. There are none unless every recording has scores."""
    if Curve not in cases.memo:
        has_scores = cases.cases and all(case.output.scores is not None for case in cases.cases)
        cases.memo[Curve] = _trace_curves(cases) if has_scores else {}
    curves: dict[str, Curve] = cases.memo[Curve]
    return curves


def _trace_curves(cases: Cases) -> dict[str, Curve]:
    pieces: dict[str, list[tuple[Floats, Floats, Floats]]] = {layer: [] for layer in cases.layers}
    for case in cases.cases:
        for layer, piece in _weigh_frames(case, list(filter(case.scoring.scores, cases.layers))).items():
            pieces[layer].append(piece)
    return {layer: _sort_scores(*map(np.concatenate, zip(*own, strict=True))) for layer, own in pieces.items() if own}


def _weigh_frames(case: Case, layers: Sequence[str]) -> dict[str, tuple[Any, Floats, Floats]]:
    """For each layer, each frame's score and its scored seconds with the layer on and off.

    The last frame stands for up to one more hop. Time after that has the lowest score.
    """
    frames = case.output.scores
    assert frames is not None
    edges = np.append(np.arange(len(frames)) * frames.hop_s, [(len(frames) + 1) * frames.hop_s, np.inf])
    edges[0] = 0
    scored, on = reference_time_before(case.truth.reference, case.scoring, case.region, layers, edges)
    pieces = {}
    for layer in layers:
        scores = np.append(class_scores(frames, layer, case.scoring.layers), np.float32(-np.inf))
        pieces[layer] = scores, np.diff(on[layer]), np.diff(scored - on[layer])
    return pieces


def class_scores(frames: Frames, layer: str, layers: tuple[str, ...] | None) -> np.ndarray:
    """The highest of the columns that mean this layer. A system that has none never says so."""
    columns = [place for place, name in enumerate(frames.names) if layer in meaning(name, layers)]
    return np.asarray(frames.values[:, columns].max(axis=1, initial=-np.inf))


def _sort_scores(scores: np.ndarray, on: Floats, off: Floats) -> Curve:
    counted = on + off > _SLIVER_S
    levels, places = np.unique(-scores[counted], return_inverse=True)
    seconds = [np.bincount(places, np.where(own > _SLIVER_S, own, 0)[counted], len(levels)) for own in (on, off)]
    return Curve(-levels.astype(np.float64), *np.array(seconds, np.float64))


def _accumulate(seconds: Floats) -> Floats:
    """The share that lies above each threshold, from 0 to 1 along the last axis. NaN if there is no time."""
    sums = np.cumsum(np.insert(seconds, 0, 0, axis=-1), axis=-1)
    with np.errstate(invalid="ignore"):
        return np.asarray(sums / sums[..., -1:])


def area_under_roc(found: Floats, false: Floats) -> Floats:
    """The area under the ROC curve, from scores. It is the mean over the classes."""
    return np.asarray((np.diff(false) * (found[:, 1:] + found[:, :-1]) / 2).sum(axis=1))


def equal_error_rate(found: Floats, false: Floats) -> Floats:
    """The error where the miss rate equals the false alarm rate, from scores. It is the mean over the classes."""
    excess = false - (1 - found)
    rows, after = np.arange(len(found)), np.argmax(excess >= 0, axis=1)
    before = after - 1
    share = excess[rows, before] / (excess[rows, before] - excess[rows, after])
    return np.asarray(false[rows, before] + share * (false[rows, after] - false[rows, before]))


@dataclass(frozen=True)
class CurveMeasure(Measure):
    """`read` takes the shares of on time and off time above each threshold, a row for each draw."""

    read: Callable[[Floats, Floats], Floats]
    rising: bool
    only: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "__doc__", self.read.__doc__)

    @property
    def higher_is_better(self) -> bool:
        return self.rising

    def of_class(self, name: str) -> "CurveMeasure":
        return replace(self, only=name)

    def by_class(self, cases: Cases) -> dict[str, float | None]:
        return {
            name: float(self._read(curve.on[None], curve.off[None])[0]) if curve.on.any() and curve.off.any() else None
            for name, curve in curves_of(cases).items()
            if self.only in (None, name)
        }

    def pool(self, cases: Cases) -> float | None:
        values = [value for value in self.by_class(cases).values() if value is not None]
        return sum(values) / len(values) if values else None

    def draw(self, units: Sequence[Cases], weights: Floats) -> Floats:
        curves = [curves_of(unit) for unit in units]
        names = {name for own in curves for name in own if self.only in (None, name)}
        values = np.full((len(names), len(weights)), np.nan)
        for row, name in enumerate(sorted(names)):
            on, off = _bin_scores([own.get(name, Curve(*np.zeros((3, 0)))) for own in curves])
            values[row] = self._read(weights @ on, weights @ off)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0))

    def _read(self, on: Floats, off: Floats) -> Floats:
        return 100 * self.read(_accumulate(on), _accumulate(off))


def _bin_scores(curves: Sequence[Curve]) -> tuple[Floats, Floats]:
    """Units × bins, from the highest scores down. Each bin holds about as many distinct scores."""
    levels = np.sort(np.concatenate([-curve.thresholds for curve in curves]))
    edges = levels[:: len(levels) // _BINS + 1]
    on, off = np.zeros((2, len(curves), len(edges) + 1))
    for row, curve in enumerate(curves):
        bins = np.searchsorted(edges, -curve.thresholds)
        on[row] = np.bincount(bins, curve.on, len(edges) + 1)
        off[row] = np.bincount(bins, curve.off, len(edges) + 1)
    return on, off
