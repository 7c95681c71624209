"""Training: a mixture for each class, pooled into the KBM (§3.1), and each class's cumulative vector (§3.2)."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark import LAYERS, Audio, EarmarkWarning, Examples, InputError, Timeline, cached_each, labels_at
from earmark_plugins.binary_key.model import COMBINATIONS, BinaryKeyModel, Ranking, TopGaussians
from earmark_plugins.binary_key.segmenter import BinaryKey
from earmark_plugins.mixtures.em import Spread, spread_of, trained_mixture, variance_floor
from earmark_plugins.mixtures.gaussians import Gaussians, Matrix, pooled

_LEAST_CLASS_S = 1.0  # less is a sliver between two labels that were meant to meet, and no class


@dataclass(frozen=True)
class FeatureSpread:
    features: str

    def __call__(self, audio: Audio) -> Spread:
        return spread_of(audio.features(self.features).values)


@dataclass(frozen=True, eq=False)
class ClassMixture:
    """The mixture of all frames whose layer combination is one of `combinations`; None if there are none."""

    combinations: tuple[int, ...]
    features: str
    gaussians: int
    em_steps: int
    floor: Matrix
    seed: int

    def __call__(self, examples: Examples) -> Gaussians | None:
        own, seconds = [], 0.0
        for audio, reference in examples:
            frames = audio.features(self.features)
            own.append(frames.values[np.isin(_combinations(reference, frames.times), self.combinations)])
            seconds += len(own[-1]) * frames.hop_s
        if seconds < _LEAST_CLASS_S:
            return None
        values, own = np.concatenate(own), []
        rng = np.random.default_rng([self.seed, *self.combinations])
        return trained_mixture(values, self.gaussians, self.floor, self.em_steps, rng)


def fitted(settings: BinaryKey, examples: Examples) -> BinaryKeyModel:
    classes = _kbm_classes(settings.pooling)
    spreads = cached_each((FeatureSpread(settings.features), audio) for audio, _ in examples)
    floor = variance_floor(spreads, settings.variance_floor)
    shape = settings.features, settings.gaussians, settings.em_steps, floor, settings.seed
    trained = cached_each((ClassMixture(combinations, *shape), examples) for combinations in classes.values())
    mixtures = {name: mixture for name, mixture in zip(classes, trained, strict=True) if mixture is not None}
    if not mixtures:
        raise InputError(f"The training references label no {', '.join(LAYERS)} to learn from")
    kbm = pooled(list(mixtures.values()))

    rankings = cached_each((TopGaussians(kbm, settings.features, settings.top), audio) for audio, _ in examples)
    counts = sum(
        _counts(ranking, reference, len(kbm)) for ranking, (_, reference) in zip(rankings, examples, strict=True)
    )
    seconds = np.sum(counts, 1) / rankings[0].best.shape[1] * rankings[0].hop_s
    present = seconds >= _LEAST_CLASS_S
    if missing := [_name(c) for c in range(1, len(COMBINATIONS)) if not present[c]]:
        warnings.warn(f"No training data for {', '.join(missing)}; left out", EarmarkWarning, stacklevel=2)
    present[0] &= settings.silence
    summary = {"components": len(kbm), "gaussians": {name: len(mixture) for name, mixture in mixtures.items()}}
    return BinaryKeyModel(settings, kbm, np.flatnonzero(present), np.asarray(counts)[present], summary)


def _kbm_classes(pooling: str) -> dict[str, tuple[int, ...]]:
    if pooling == "layers":
        return {layer: tuple(np.flatnonzero(on).tolist()) for layer, on in zip(LAYERS, COMBINATIONS.T, strict=True)}
    return {_name(combination): (combination,) for combination in range(1, len(COMBINATIONS))}


def _name(combination: int) -> str:
    return "+".join(layer for layer, on in zip(LAYERS, COMBINATIONS[combination], strict=True) if on)


def _combinations(reference: Timeline, times: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.asarray(labels_at(reference, times) @ (1 << np.arange(len(LAYERS))))


def _counts(ranking: Ranking, reference: Timeline, size: int) -> NDArray[np.int64]:
    """One recording's cumulative vectors: combinations × Gaussians."""
    times = (np.arange(len(ranking.best)) + 0.5) * ranking.hop_s
    cells = _combinations(reference, times)[:, None] * size + ranking.best
    return np.bincount(cells.ravel(), minlength=len(COMBINATIONS) * size).reshape(-1, size)
