"""Training: a mixture for each class, pooled into the KBM (§3.1), and each class's cumulative vector (§3.2)."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark import Audio, EarmarkWarning, Examples, InputError, Timeline, cached_each
from earmark_plugins.binary_key.model import BinaryKeyModel, Ranking, TopGaussians
from earmark_plugins.binary_key.segmenter import BinaryKey
from earmark_plugins.combinations import decode, encode, find_layers, list_codes, name_code
from earmark_plugins.mixtures.em import Spread, spread_of, train_mixture, variance_floor
from earmark_plugins.mixtures.gaussians import Gaussians, Matrix, pool

_LEAST_CLASS_S = 1.0  # less is a sliver between two labels that were meant to meet, and no class
_MOST_POOLED = 2**16


@dataclass(frozen=True)
class FeatureSpread:
    features: str

    def __call__(self, audio: Audio) -> Spread:
        return spread_of(audio.features(self.features).values)


@dataclass(frozen=True, eq=False)
class ClassMixture:
    """The mixture of all frames whose layer combination is one of `combinations`; None if there are none."""

    combinations: tuple[int, ...]
    layers: tuple[str, ...]
    features: str
    gaussians: int
    em_steps: int
    floor: Matrix
    seed: int

    def __call__(self, examples: Examples) -> Gaussians | None:
        own, seconds = [], 0.0
        for audio, reference in examples:
            frames = audio.features(self.features)
            own.append(frames.values[np.isin(encode(reference, frames.times, self.layers), self.combinations)])
            seconds += len(own[-1]) * frames.hop_s
        if seconds < _LEAST_CLASS_S:
            return None
        values, own = np.concatenate(own), []
        rng = np.random.default_rng([self.seed, *self.combinations])
        return train_mixture(values, self.gaussians, self.floor, self.em_steps, rng)


def train_binary_key(settings: BinaryKey, examples: Examples) -> BinaryKeyModel:
    layers = find_layers(examples)
    codes = list_codes(examples, layers)
    mixtures = _train_mixtures(settings, examples, codes, layers)
    kbm = pool(list(mixtures.values()))
    rankings = cached_each((TopGaussians(kbm, settings.features, settings.top), audio) for audio, _ in examples)
    counts = np.zeros((len(codes), len(kbm)), np.int64)
    for ranking, (_, reference) in zip(rankings, examples, strict=True):
        counts += _count_gaussians(ranking, reference, codes, layers, len(kbm))
    seconds = counts.sum(axis=1) / rankings[0].best.shape[1] * rankings[0].hop_s
    present = seconds >= _LEAST_CLASS_S
    if missing := [name_code(code, layers) for code, found in zip(codes, present, strict=True) if code and not found]:
        warnings.warn(f"No training data for {', '.join(missing)}; left out", EarmarkWarning, stacklevel=2)
    if not settings.silence:
        present[0] = False
    summary = {"components": len(kbm), "gaussians": {name: len(mixture) for name, mixture in mixtures.items()}}
    return BinaryKeyModel(settings, kbm, np.array(codes)[present], counts[present], summary, layers)


def _train_mixtures(
    settings: BinaryKey, examples: Examples, codes: list[int], layers: tuple[str, ...]
) -> dict[str, Gaussians]:
    if settings.pooling == "layers":
        columns = zip(layers, decode(codes, layers).T, strict=True)
        classes = {layer: tuple(np.array(codes)[on].tolist()) for layer, on in columns}
    else:
        classes = {name_code(code, layers): (code,) for code in codes if code}
    if len(classes) * settings.gaussians > _MOST_POOLED:
        raise InputError(f"With {len(classes)} classes, gaussians can be at most {_MOST_POOLED // len(classes)}")
    spreads = cached_each((FeatureSpread(settings.features), audio) for audio, _ in examples)
    floor = variance_floor(spreads, settings.variance_floor)
    shape = layers, settings.features, settings.gaussians, settings.em_steps, floor, settings.seed
    trained = cached_each((ClassMixture(combinations, *shape), examples) for combinations in classes.values())
    mixtures = {name: mixture for name, mixture in zip(classes, trained, strict=True) if mixture is not None}
    if not mixtures:
        raise InputError(f"The training references label no {', '.join(layers)} to learn from")
    return mixtures


def _count_gaussians(
    ranking: Ranking, reference: Timeline, codes: list[int], layers: tuple[str, ...], size: int
) -> NDArray[np.int64]:
    """One recording's cumulative vectors: combinations × Gaussians."""
    found = encode(reference, (np.arange(len(ranking.best)) + 0.5) * ranking.hop_s, layers)
    return np.array([np.bincount(ranking.best[found == code].ravel(), minlength=size) for code in codes])
