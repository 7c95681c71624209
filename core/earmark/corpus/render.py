"""Turning a programme's scenes into sound, with fades and ducking."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from earmark.audio.blocks import SAMPLE_RATE, Samples
from earmark.corpus.scenes import Scene
from earmark.running.audio import Audio
from earmark_scorer import InputError

Groups = Sequence[Sequence[Path]]

_LONGEST_SOURCE_S = 300.0
_FRAME = SAMPLE_RATE // 50
_PAUSE_FRAMES = 25  # a pause is cut down to this, so that a labelled layer is really there
_PAUSE_DB = -35.0
_JOIN_SAMPLES = SAMPLE_RATE // 100
_FADE_S = {"sp": (0.01, 0.03), "mu": (0.1, 0.8), "no": (0.05, 0.5)}
_FLOOR_DB = -75.0  # faint hiss, as on any real channel


def load_levelled(path: Path) -> Samples:
    """A source's first minutes at unit RMS, with its long pauses shortened."""
    samples = Audio(path, keep=[(0, _LONGEST_SOURCE_S)]).samples()
    frames = np.pad(samples, (0, -len(samples) % _FRAME)).reshape(-1, _FRAME)
    power = np.square(frames).mean(1)
    if not power.any():
        raise InputError(f"{path}: the source is silent")
    heard = power > power.mean() * 10 ** (_PAUSE_DB / 10)
    near = np.convolve(heard, np.ones(_PAUSE_FRAMES))[_PAUSE_FRAMES // 2 :][: len(heard)] > 0
    return np.asarray(frames[near].ravel() / np.sqrt(power[near].mean()), np.float32)


class _Tape:
    """One layer's endless sound: a random group's files, joined without clicks."""

    def __init__(self, groups: Groups, load: Callable[[Path], Samples], rng: np.random.Generator) -> None:
        self._groups, self._load, self._rng = groups, load, rng
        self._held = np.zeros(0, np.float32)
        self._files: Sequence[Path] = ()

    def cue(self) -> None:
        """Start afresh, somewhere in another group."""
        self._files = self._groups[int(self._rng.integers(len(self._groups)))]
        piece = self._next_piece()
        self._held = piece[self._rng.integers(len(piece) * 3 // 4) :]

    def play(self, count: int) -> Samples:
        pieces = [self._held]
        while sum(map(len, pieces)) < count:
            pieces.append(self._next_piece())
        joined = np.concatenate(pieces)
        self._held = joined[count:]
        return joined[:count]

    def _next_piece(self) -> Samples:
        piece = self._load(self._files[int(self._rng.integers(len(self._files)))]).copy()
        ramp = np.linspace(0, 1, _JOIN_SAMPLES, dtype=np.float32)
        piece[:_JOIN_SAMPLES] *= ramp
        piece[-_JOIN_SAMPLES:] *= ramp[::-1]
        return piece


def render(
    scenes: list[Scene], groups: Mapping[str, Groups], load: Callable[[Path], Samples], rng: np.random.Generator
) -> Iterator[Samples]:
    """The programme, scene by scene. A layer that goes on glides to its new level: that is the ducking."""
    tapes = {layer: _Tape(own, load, rng) for layer, own in groups.items()}
    nothing = Scene(0, {})
    for before, scene, after in zip([nothing, *scenes], scenes, [*scenes[1:], nothing], strict=False):
        mix = rng.standard_normal(scene.samples, np.float32) * np.float32(_gain(_FLOOR_DB))
        for layer, level_db in scene.levels_db.items():
            if layer not in before.levels_db:
                tapes[layer].cue()
            sound = tapes[layer].play(scene.samples)
            gains = np.full(scene.samples, _gain(level_db), np.float32)
            rise, fall = np.minimum(rng.uniform(*_FADE_S[layer], 2) * SAMPLE_RATE, scene.samples / 4).astype(int)
            gains[:rise] = np.linspace(_gain(before.levels_db.get(layer, -np.inf)), gains[0], rise)
            if layer not in after.levels_db:
                gains[-fall:] *= np.linspace(1, 0, fall, dtype=np.float32)
            mix += sound * gains
        yield mix.clip(-1, 1 - 2**-15)


def _gain(db: float) -> float:
    return float(10 ** (db / 20))
