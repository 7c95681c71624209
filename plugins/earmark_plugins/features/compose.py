"""Features made from other features: side by side, with deltas, and as long-term statistics."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import ClassVar, Literal, get_args

import numpy as np

from earmark import Audio, Feature, Frames, InputError, cached
from earmark_plugins.features.cepstra import Mfcc
from earmark_plugins.features.descriptors import Energy
from earmark_plugins.features.spectra import SharedSpectra, Spectral
from earmark_plugins.limits import require_within

Statistic = Literal["mean", "var", "std", "skew", "kurt"]


@dataclass(frozen=True)
class Stack:
    """Features side by side, at the shortest hop among them. `a+b` in an expression."""

    parts: tuple[Feature, ...] = (Mfcc(), Energy())
    joins: ClassVar[bool] = True

    def pieces(self, audio: Audio) -> list[Frames]:
        """The parts' frames, each at its own hop. Neighbours with one framing come as one piece."""
        pieces = []
        for framing, run in groupby(self.parts, lambda part: isinstance(part, Spectral) and part.framing):
            parts = list(run)
            if framing:
                pieces.append(cached(SharedSpectra(tuple(p for p in parts if isinstance(p, Spectral))), audio))
            else:
                pieces += [_frames_of(part, audio) for part in parts]
        return pieces

    def __call__(self, audio: Audio) -> Frames:
        return _side_by_side(self.pieces(audio))


@dataclass(frozen=True)
class Deltas:
    """A feature followed by its deltas and double deltas: regression slopes over ±`reach` frames."""

    source: Feature = field(default_factory=Stack)
    order: int = 2
    reach: int = 2

    def __post_init__(self) -> None:
        require_within(self, order=(1, 3), reach=(1, 50))

    def __call__(self, audio: Audio) -> Frames:
        from earmark_plugins.features.kernels import append_deltas

        frames = _frames_of(self.source, audio)
        return Frames(append_deltas(np.ascontiguousarray(frames.values), self.order, self.reach), frames.hop_s)


@dataclass(frozen=True)
class Stats:
    """Statistics of a feature over long windows. `kurt` is the excess kurtosis."""

    source: Feature = field(default_factory=Deltas)
    of: tuple[Statistic, ...] = ("mean", "std")
    window_s: float = 1.0
    hop_s: float = 0.5

    def __post_init__(self) -> None:
        require_within(self, window_s=(0.02, 60), hop_s=(self.window_s / 100, self.window_s))
        if not self.of:
            raise InputError(f"of needs at least one of {', '.join(get_args(Statistic))}")

    def __call__(self, audio: Audio) -> Frames:
        # Piece by piece, so that slow frames are never repeated out to the fast ones' rate.
        pieces = self.source.pieces(audio) if isinstance(self.source, Stack) else [_frames_of(self.source, audio)]
        return _side_by_side([self.of_frames(piece) for piece in pieces])

    def of_frames(self, frames: Frames) -> Frames:
        from earmark_plugins.features.kernels import window_statistics

        centres_s = (np.arange(np.ceil(round(len(frames) * frames.hop_s / self.hop_s, 6))) + 0.5) * self.hop_s
        edges = np.rint((centres_s[:, None] + [-self.window_s / 2, self.window_s / 2]) / frames.hop_s).astype(np.int64)
        firsts = edges[:, 0].clip(0, len(frames) - 1)
        stops = edges[:, 1].clip(firsts + 1, len(frames))
        wanted = np.array([get_args(Statistic).index(name) for name in self.of])
        return Frames(window_statistics(np.ascontiguousarray(frames.values), firsts, stops, wanted), self.hop_s)


def _frames_of(feature: Feature, audio: Audio) -> Frames:
    """Stacking and deltas cost less to redo than to store; everything else is cached."""
    frames = feature(audio) if isinstance(feature, Stack | Deltas) else cached(feature, audio)
    if not isinstance(frames, Frames):
        raise InputError(f"{type(feature).__name__} must return Frames(values, hop_s), not {type(frames).__name__}")
    return frames


def _side_by_side(pieces: list[Frames]) -> Frames:
    finest = min(pieces, key=lambda piece: (len(piece) > 0, piece.hop_s))
    if len(pieces) == 1:
        return finest
    return Frames(np.hstack([p.values if p is finest else p.at(finest.times) for p in pieces]), finest.hop_s)
