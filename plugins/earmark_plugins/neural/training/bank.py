"""Single-class recordings as spectra, each in several versions: other speeds, rooms and codecs."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from earmark import SAMPLE_RATE, Audio
from earmark_plugins.neural.spectra import HOP
from earmark_plugins.neural.training.acoustics import Samples, change_speed, convolve, play_in_room, transmit
from earmark_plugins.neural.training.columns import compute_columns, shift_pitch

SINGING = "singing"
_PIECE_S, _WARPED_SHARE = 15, 0.4

Listener = Callable[[Tensor], tuple[float, float]]
"""Gives the probabilities of speech and of music in a clip."""


@dataclass(frozen=True)
class Variety:
    """The number of altered versions, their greatest change of speed, and the chance of each effect.

    `warp_semitones` bounds the change of pitch and tempo that is drawn afresh for each example.
    """

    versions: int
    semitones: float
    room: float
    channel: float
    warp_semitones: float


_VARIETY = {
    "sp": Variety(3, 3.0, 0.5, 0.3, 1.5),
    "mu": Variety(1, 4.0, 0.45, 0.12, 4.0),
    "no": Variety(4, 7.0, 0.4, 0.08, 6.0),
    SINGING: Variety(2, 2.5, 0.45, 0.15, 2.5),
}


def split_into_pieces(samples: Samples) -> list[Samples]:
    pieces = np.array_split(samples, len(samples) // (_PIECE_S * SAMPLE_RATE) + 1)
    return [piece for piece in pieces if len(piece) >= 8 * HOP and piece.any()]


def to_clip(samples: Samples) -> Tensor:
    """Frames × columns, at unit power."""
    return torch.from_numpy(compute_columns(samples / np.sqrt(np.mean(samples**2)))).bfloat16()


def load_versions(
    path: Path, kind: str, *, seed: int, cache: Path, rooms: Sequence[Samples], listen: Listener | None
) -> list[Tensor]:
    """The clips of each piece of a file, as it is and altered, less those that `listen` finds mislabelled."""
    audio = Audio(path)
    settings = f"{audio.digest} {_VARIETY[kind]} {seed} {len(rooms)} {listen is None}"
    key = hashlib.sha256(settings.encode()).hexdigest()[:32]
    saved = cache / f"{key}.pt"
    if not saved.exists():
        rng = np.random.default_rng(int(key, 16))
        clips = []
        for piece in split_into_pieces(audio.samples()):
            clip = to_clip(piece)
            if listen is None or _is_of_kind(kind, *listen(clip)):
                clips.append(clip)
                clips += [to_clip(_alter(piece, _VARIETY[kind], rooms, rng)) for _ in range(_VARIETY[kind].versions)]
        torch.save(clips, saved.with_suffix(".part"))
        saved.with_suffix(".part").replace(saved)
    return list(torch.load(saved, mmap=True))


def _is_of_kind(kind: str, speech: float, music: float) -> bool:
    """Game music holds drones and wind, and folders of effects hold jingles and voices."""
    if kind == "sp":
        return speech > 0.1 and music < 0.25
    if kind == "mu":
        return music > 0.45 and speech < 0.15
    if kind == "no":
        return speech < 0.35 and music < 0.45
    return speech < 0.7


def _alter(samples: Samples, variety: Variety, rooms: Sequence[Samples], rng: Generator) -> Samples:
    samples = change_speed(samples, 2 ** (rng.uniform(-1, 1) * variety.semitones / 12))
    if rng.random() < variety.room:
        if rooms and rng.random() < 0.5:
            samples = convolve(samples, change_speed(rooms[int(rng.integers(len(rooms)))], rng.uniform(0.8, 1.25)))
        else:
            samples = play_in_room(samples, rng, decay_s=np.exp(rng.uniform(-1.8, 0.5)), direct_db=rng.uniform(-4, 18))
    if rng.random() < variety.channel:
        samples = transmit(samples, rng)
    return samples


class Bank:
    """The clips of one kind, by group. A group is drawn in proportion to the square root of its length."""

    def __init__(self, kind: str, groups: Sequence[Sequence[Tensor]]) -> None:
        self._groups = groups
        self._warp_semitones = _VARIETY[kind].warp_semitones
        self._ends = [np.cumsum([len(clip) for clip in clips]) for clips in groups]
        self._shares = np.cumsum([np.sqrt(ends[-1]) for ends in self._ends])

    def draw(self, frames: int, rng: Generator, *, pause_frames: float, change: float) -> Tensor:
        """Clips joined by pauses of this mean length. After each, the group changes with chance `change`."""
        if rng.random() > _WARPED_SHARE:
            return self._join(frames, rng, pause_frames, change).float()
        # A fresh pitch and tempo each time, so that no recording can be learnt by heart.
        pitch, tempo = 2 ** (rng.uniform(-1, 1, 2) * self._warp_semitones / 12)
        times = (np.arange(frames) * tempo).astype(int)
        sound = self._join(int(times[-1]) + 1, rng, pause_frames, change).view(torch.int16).numpy()
        warped = sound.take(times, axis=0).take(shift_pitch(pitch), axis=1)
        return torch.from_numpy(warped).view(torch.bfloat16).float()

    def _join(self, frames: int, rng: Generator, pause_frames: float, change: float) -> Tensor:
        parts = list[Tensor]()
        filled, group = 0, None
        while filled < frames:
            if group is None or rng.random() < change:
                group = int(np.searchsorted(self._shares, rng.random() * self._shares[-1]))
            ends = self._ends[group]
            clip = self._groups[group][int(np.searchsorted(ends, rng.random() * ends[-1]))]
            if not parts:
                clip = clip[rng.integers(max(len(clip) - frames, len(clip) // 3)) :]
            pause = int(min(rng.exponential(pause_frames), 3 * pause_frames))
            parts += [clip[: frames - filled], clip.new_zeros(pause, clip.shape[1])]
            filled += len(clip) + pause
        return torch.cat(parts)[:frames]
