"""Descriptors of one spectrum: energy, chroma, entropy, flux, centroid and band energies."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from earmark import InputError
from earmark_plugins.features.spectra import POWER_FLOOR, Matrix, Spectral

_CHROMA_HZ = 130.0, 4200.0  # below, a 50 ms frame spans many semitones; above, there is little pitch
_C4_HZ = 440 * 2 ** (-9 / 12)


@dataclass(frozen=True)
class Energy(Spectral):
    """The log of the windowed frame's sum of squares, by Parseval's theorem."""

    @cached_property
    def _weights(self) -> Matrix:
        window = self.framing[0]
        twins = np.full((window // 2 + 1, 1), 2, np.float32)  # Most bins stand for their mirror images too.
        twins[0] = 1
        if window % 2 == 0:
            twins[-1] = 1
        return np.asarray(twins / window, np.float32)

    def of_power(self, power: Matrix, before: Matrix) -> Matrix:
        return np.asarray(np.log(power @ self._weights + POWER_FLOOR))


@dataclass(frozen=True)
class _Slow(Spectral):
    window_s: float = 0.05
    hop_s: float = 0.05


@dataclass(frozen=True)
class Chroma(_Slow):
    """The share of magnitude in each of the 12 semitones, C first, relative to what a flat spectrum gives."""

    @cached_property
    def _weights(self) -> Matrix:
        hz = self.bins_hz[:, None]
        semitones = 12 * np.log2(np.maximum(hz, 1) / _C4_HZ) - np.arange(12)
        weights = np.maximum(0, 1 - np.abs((semitones + 6) % 12 - 6)) * (hz >= _CHROMA_HZ[0]) * (hz <= _CHROMA_HZ[1])
        return np.asarray(weights / np.maximum(weights.sum(0), 1e-9), np.float32)

    def of_power(self, power: Matrix, before: Matrix) -> Matrix:
        return _shares(np.sqrt(power) @ self._weights)


@dataclass(frozen=True)
class Entropy(_Slow):
    """The entropy of the power spectrum, in bits."""

    def of_power(self, power: Matrix, before: Matrix) -> Matrix:
        shares = _shares(power)
        return np.asarray(-(shares * np.log2(shares)).sum(1, keepdims=True))


@dataclass(frozen=True)
class Flux(_Slow):
    """The distance between this magnitude spectrum and the last, both scaled to unit length."""

    def of_power(self, power: Matrix, before: Matrix) -> Matrix:
        magnitudes = np.sqrt(_shares(np.concatenate([before, power])))
        return np.asarray(np.linalg.norm(np.diff(magnitudes, axis=0), axis=1, keepdims=True))


@dataclass(frozen=True)
class Centroid(_Slow):
    """The power spectrum's centre of mass, in hertz."""

    def of_power(self, power: Matrix, before: Matrix) -> Matrix:
        return _shares(power) @ self.bins_hz[:, None].astype(np.float32)


@dataclass(frozen=True)
class Bands(_Slow):
    """The log of the power between each edge and the next."""

    edges_hz: tuple[float, ...] = (0, 250, 650, 1000, 4000, 8000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.edges_hz) < 2 or not all(low < high for low, high in pairwise(self.edges_hz)):
            raise InputError(f"edges_hz needs two or more rising values, not {self.edges_hz}")

    def of_power(self, power: Matrix, before: Matrix) -> Matrix:
        inside = [(self.bins_hz >= low) & (self.bins_hz < high) for low, high in pairwise(self.edges_hz)]
        return np.asarray(np.log(power @ np.stack(inside, 1).astype(np.float32) + POWER_FLOOR))


def _shares(values: Matrix) -> Matrix:
    values = values + POWER_FLOOR
    return np.asarray(values / values.sum(1, keepdims=True))
