"""The script of a mixed programme: which layers play when, and how loud."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from earmark.audio.blocks import SAMPLE_RATE
from earmark_scorer import LAYERS, Timeline

_DECK = {"sp": 4, "sp+mu": 3, "sp+no": 3, "mu": 2, "no": 1, "mu+no": 1, "sp+mu+no": 1, "": 1}
_SCENE_S = 6.0, 36.0
_SILENCE_S = 3.0, 6.0
_FOREGROUND_DB = -28.0, -20.0
_TICK = SAMPLE_RATE // 100  # scenes change on a 10 ms grid, which label files hold exactly


@dataclass(frozen=True)
class Scene:
    """A stretch with one set of layers, each at an RMS level in dB below full scale."""

    samples: int
    levels_db: dict[str, float]


def write_scripts(
    count: int, seconds: float, under_db: dict[str, tuple[float, float]], rng: np.random.Generator
) -> list[list[Scene]]:
    """`count` programmes. They open with all eight combinations, and short ones get shorter scenes to fit them."""
    combinations, scale = _combinations(rng), min(1.0, count * seconds / (len(_DECK) * _SCENE_S[1]))
    programmes: list[list[Scene]] = [[] for _ in range(count)]
    for scenes in programmes:
        left = round(seconds * 100) * _TICK
        while left:
            layers = next(combinations)
            samples = round(100 * scale * rng.uniform(*(_SCENE_S if layers else _SILENCE_S))) * _TICK
            samples = left if left - samples < scale * _SILENCE_S[0] * SAMPLE_RATE else samples
            front_db = rng.uniform(*_FOREGROUND_DB)
            levels = {layer: front_db - rng.uniform(*under_db.get(layer, (0, 0))) for layer in layers}
            if layers:
                levels[layers[0]] = front_db
            scenes.append(Scene(samples, levels))
            left -= samples
    return programmes


def reference_of(scenes: list[Scene]) -> Timeline:
    """One record for each unbroken run of a layer, fades included."""
    records = []
    for layer in LAYERS:
        at = 0
        for on, run in groupby(scenes, lambda scene: layer in scene.levels_db):  # noqa: B023
            start, at = at, at + sum(scene.samples for scene in run)
            if on:
                records.append((start / SAMPLE_RATE, at / SAMPLE_RATE, layer))
    return Timeline(sorted(records))


def _combinations(rng: np.random.Generator) -> Iterator[list[str]]:
    deck = list(_DECK)
    while True:
        for name in rng.permutation(deck):
            yield str(name).split("+") if name else []
        deck = [name for name, copies in _DECK.items() for _ in range(copies)]
