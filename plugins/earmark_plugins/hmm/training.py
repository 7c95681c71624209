"""Training a class HMM: a flat start, then mixture splitting, with realignment and re-estimation at each size."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark import LAYERS, Audio, EarmarkWarning, Examples, Frames, cached_each
from earmark_plugins.combinations import encode, list_codes
from earmark_plugins.hmm.loop import CLASSES_2010, ClassHmm, ClassLoop, Indices, chain, find_runs, observe
from earmark_plugins.hmm.segmenters import HmmSettings
from earmark_plugins.mixtures.em import flat_start, split, spread_of, supported_size, variance_floor
from earmark_plugins.mixtures.gaussians import Gaussians, Matrix


@dataclass(frozen=True)
class Observe:
    features: str

    def __call__(self, audio: Audio) -> Frames:
        return observe(audio, self.features)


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
            for run in find_runs(
                np.isin(encode(reference, frames.times, self.engine.layers), self.engine.classes[self.label])
            )
            if run.stop - run.start >= self.states
        ]
        return self.train(segments, floor) if segments else None

    def train(self, segments: Sequence[Matrix], floor: Matrix) -> ClassHmm:
        rng = np.random.default_rng([self.seed, self.label])
        values, lengths = np.concatenate(segments), [len(segment) for segment in segments]
        path = np.concatenate([np.arange(length) * self.states // length for length in lengths])
        states = [flat_start(values[path == state], floor) for state in range(self.states)]
        while True:
            path = self._align(states, values, lengths, path)
            own = [values[path == state] for state in range(self.states)]
            sizes = [supported_size(self.gaussians, len(frames)) for frames in own]
            grown = all(len(state) >= size for state, size in zip(states, sizes, strict=True))
            states = [split(state, size, rng) for state, size in zip(states, sizes, strict=True)]
            for _ in range(self.em_steps):
                states = [self.engine.reestimate(*pair, floor) for pair in zip(states, own, strict=True)]
            if grown:
                return ClassHmm(self.label, tuple(states), _stay(path, len(segments)))

    def _align(self, states: list[Gaussians], values: Matrix, lengths: list[int], path: Indices) -> Indices:
        """Each segment's best path from the first state to the last."""
        starts = np.where(np.arange(self.states) == 0, 0, -np.inf)
        topology = starts, chain(_stay(path, len(lengths))), starts[::-1].copy()
        segments = np.split(values, np.cumsum(lengths)[:-1])
        return np.concatenate([self.engine.best_path(states, segment, *topology) for segment in segments])


def train_loop(
    settings: HmmSettings,
    examples: Examples,
    layers: tuple[str, ...] = LAYERS,
    *,
    only: Sequence[int] = (),
    engine: type[ClassLoop] = ClassLoop,
) -> ClassLoop:
    """The loop of the 2010 classes, or of the combinations of other layers.

    Each class is a step of its own, so systems and stages share them.
    """
    classes = CLASSES_2010 if layers == LAYERS else tuple((code,) for code in reversed(list_codes(examples, layers)))
    empty, labels = engine(settings.features, (), 0.0, classes, layers), only or range(len(classes))
    shape = settings.gaussians, settings.states, settings.em_steps, settings.variance_floor, settings.seed
    hmms = cached_each((TrainClass(label, empty, *shape), examples) for label in labels)
    for label, hmm in zip(labels, hmms, strict=True):
        if hmm is None:
            warnings.warn(f"No training data for {empty.name_class(label)}; left out", EarmarkWarning, stacklevel=2)
    return replace(empty, hmms=tuple(filter(None, hmms)), insertion_penalty=settings.insertion_penalty)


def _stay(path: Indices, segments: int) -> np.ndarray:
    """Each segment leaves each state once. One more stay and one more exit keep both possible."""
    visits = np.bincount(path)
    return np.asarray((visits - segments + 1) / (visits + 2))
