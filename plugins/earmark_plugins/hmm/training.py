"""Training a class HMM: a flat start, then mixture splitting, with realignment and re-estimation at each size."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar, overload

import numpy as np

from earmark import Audio, EarmarkWarning, Examples, Frames, cached_each, labels_at
from earmark_plugins.hmm.loop import CLASSES, ClassHmm, ClassLoop, Indices, chain, classes_of, observations, runs
from earmark_plugins.hmm.segmenters import HmmSettings
from earmark_plugins.mixtures.em import flat_start, split, spread_of, supported_size, variance_floor
from earmark_plugins.mixtures.gaussians import Gaussians, Matrix

Loop = TypeVar("Loop", bound=ClassLoop)
_EVERY_CLASS = range(len(CLASSES))


@dataclass(frozen=True)
class Observe:
    features: str

    def __call__(self, audio: Audio) -> Frames:
        return observations(audio, self.features)


@dataclass(frozen=True, eq=False)
class TrainClass:
    """One class's HMM, or None without data. `engine` is a loop with no HMMs in it yet."""

    label: int
    engine: ClassLoop
    gaussians: int
    states: int
    em_steps: int
    variance_floor: float
    seed: int

    def __call__(self, examples: Examples) -> ClassHmm | None:
        recordings = cached_each((Observe(self.engine.features), audio) for audio, _ in examples)
        floor = variance_floor([spread_of(frames.values) for frames in recordings], self.variance_floor)
        segments = [
            frames.values[run]
            for frames, (_, reference) in zip(recordings, examples, strict=True)
            for run in runs(classes_of(labels_at(reference, frames.times)) == self.label)
            if run.stop - run.start >= self.states
        ]
        return self.trained(segments, floor) if segments else None

    def trained(self, segments: Sequence[Matrix], floor: Matrix) -> ClassHmm:
        rng = np.random.default_rng([self.seed, self.label])
        values, lengths = np.concatenate(segments), [len(segment) for segment in segments]
        path = np.concatenate([np.arange(length) * self.states // length for length in lengths])
        states = [flat_start(values[path == state], floor) for state in range(self.states)]
        while True:
            path = self._aligned(states, values, lengths, path)
            own = [values[path == state] for state in range(self.states)]
            sizes = [supported_size(self.gaussians, len(frames)) for frames in own]
            grown = all(len(state) >= size for state, size in zip(states, sizes, strict=True))
            states = [split(state, size, rng) for state, size in zip(states, sizes, strict=True)]
            for _ in range(self.em_steps):
                states = [self.engine.reestimated(*pair, floor) for pair in zip(states, own, strict=True)]
            if grown:
                return ClassHmm(self.label, tuple(states), _stay(path, len(segments)))

    def _aligned(self, states: list[Gaussians], values: Matrix, lengths: list[int], path: Indices) -> Indices:
        """Each segment's best path from the first state to the last."""
        starts = np.where(np.arange(self.states) == 0, 0, -np.inf)
        topology = starts, chain(_stay(path, len(lengths))), starts[::-1].copy()
        segments = np.split(values, np.cumsum(lengths)[:-1])
        return np.concatenate([self.engine.best_path(states, segment, *topology) for segment in segments])


@overload
def trained_loop(settings: HmmSettings, examples: Examples, labels: Sequence[int] = ...) -> ClassLoop: ...
@overload
def trained_loop(settings: HmmSettings, examples: Examples, *, engine: type[Loop]) -> Loop: ...
def trained_loop(
    settings: HmmSettings, examples: Examples, labels: Sequence[int] = _EVERY_CLASS, engine: type[ClassLoop] = ClassLoop
) -> ClassLoop:
    """The loop of these classes. Each class is a step of its own, so systems and stages share them."""
    empty = engine(settings.features, (), 0.0)
    shape = settings.gaussians, settings.states, settings.em_steps, settings.variance_floor, settings.seed
    hmms = cached_each((TrainClass(label, empty, *shape), examples) for label in labels)
    for label, hmm in zip(labels, hmms, strict=True):
        if hmm is None:
            warnings.warn(f"No training data for {CLASSES[label]}; left out", EarmarkWarning, stacklevel=2)
    return replace(empty, hmms=tuple(filter(None, hmms)), insertion_penalty=settings.insertion_penalty)


def _stay(path: Indices, segments: int) -> np.ndarray:
    """Each segment leaves each state once. One more stay and one more exit keep both possible."""
    visits = np.bincount(path)
    return np.asarray((visits - segments + 1) / (visits + 2))
