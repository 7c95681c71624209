"""Single-class recordings as spectra in memory, each in several versions: other speeds, rooms and codecs."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from earmark import SAMPLE_RATE, Audio
from earmark_plugins.neural.spectra import HOP, band_edges_hz, spectra_of
from earmark_plugins.neural.training.acoustics import Samples, at_speed, in_room, transmitted

SINGING = "singing"
WARP_SEMITONES = {"sp": 1.5, "mu": 5.0, "no": 7.0, SINGING: 2.5}
_PIECE_S, _WARPED_SHARE = 30, 0.6


@dataclass(frozen=True)
class Variety:
    """The number of altered versions, their greatest change of speed, and the chance of each effect."""

    versions: int
    semitones: float
    room: float
    channel: float


_VARIETY = {
    "sp": Variety(5, 3.0, 0.45, 0.3),
    "mu": Variety(2, 5.0, 0.15, 0.03),
    "no": Variety(4, 7.0, 0.3, 0.05),
    SINGING: Variety(2, 2.5, 0.2, 0.15),
}


def versions_of(path: Path, kind: str, seed: int, cache: Path) -> list[Tensor]:
    """The spectra (frames × bands, bfloat16) of each piece of a file, as it is and altered."""
    audio = Audio(path)
    key = hashlib.sha256(f"{audio.digest} {_VARIETY[kind]} {seed}".encode()).hexdigest()[:32]
    saved = cache / f"{key}.pt"
    if not saved.exists():
        rng, samples = np.random.default_rng(int(key, 16)), audio.samples()
        pieces = np.array_split(samples, len(samples) // (_PIECE_S * SAMPLE_RATE) + 1)
        pieces = [piece for piece in pieces if len(piece) >= 4 * HOP and piece.any()]
        pieces += [_altered(piece, _VARIETY[kind], rng) for piece in pieces * _VARIETY[kind].versions]
        spectra = [spectra_of([piece / np.sqrt(np.mean(piece**2))])[: len(piece) // HOP] for piece in pieces]
        torch.save([torch.from_numpy(piece).bfloat16() for piece in spectra], saved.with_suffix(".part"))
        saved.with_suffix(".part").replace(saved)
    return list(torch.load(saved))


def _altered(samples: Samples, variety: Variety, rng: np.random.Generator) -> Samples:
    samples = at_speed(samples, 2 ** (rng.uniform(-1, 1) * variety.semitones / 12))
    if rng.random() < variety.room:
        samples = in_room(samples, rng, decay_s=np.exp(rng.uniform(-1.8, 0.5)), direct_db=rng.uniform(-4, 18))
    return transmitted(samples, rng) if rng.random() < variety.channel else samples


class Bank:
    """The clips of one kind, by group. A group is drawn in proportion to the square root of its length."""

    def __init__(self, groups: Sequence[Sequence[Tensor]], warp_semitones: float = 0.0) -> None:
        self._groups, self._warp_semitones = groups, warp_semitones
        self._ends = [np.cumsum([len(clip) for clip in clips]) for clips in groups]
        self._shares = np.cumsum([np.sqrt(ends[-1]) for ends in self._ends])

    def stretch(self, frames: int, rng: np.random.Generator, *, pause_frames: float, change: float) -> Tensor:
        """Clips joined by pauses of this mean length; after each, the group changes with chance `change`."""
        if not self._warp_semitones or rng.random() > _WARPED_SHARE:
            return self._joined(frames, rng, pause_frames, change)
        # A fresh pitch and tempo each time, so that no recording can be learnt by heart.
        pitch, tempo = 2 ** (rng.uniform(-1, 1, 2) * self._warp_semitones / 12)
        hz = band_edges_hz()[1:-1]
        bands = np.interp(hz / pitch, hz, np.arange(len(hz))).round().astype(int)
        times = (np.arange(frames) * tempo).astype(int)
        sound = self._joined(int(times[-1]) + 1, rng, pause_frames, change)
        return torch.from_numpy(sound.numpy().take(times, axis=0).take(bands, axis=1))

    def _joined(self, frames: int, rng: np.random.Generator, pause_frames: float, change: float) -> Tensor:
        parts, filled, group = list[Tensor](), 0, None
        while filled < frames:
            if group is None or rng.random() < change:
                group = int(np.searchsorted(self._shares, rng.random() * self._shares[-1]))
            ends = self._ends[group]
            clip = self._groups[group][int(np.searchsorted(ends, rng.random() * ends[-1]))]
            if not parts:
                clip = clip[rng.integers(max(len(clip) - frames, len(clip) // 2)) :]
            pause = int(min(rng.exponential(pause_frames), 3 * pause_frames))
            parts += [clip[: frames - filled], clip.new_zeros(pause, clip.shape[1])]
            filled += len(clip) + pause
        return torch.cat(parts)[:frames].float()
