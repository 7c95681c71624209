"""Cepstra without c0: LFCC, MFCC and PLP."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark_plugins.features.spectra import POWER_FLOOR, Matrix, Spectral
from earmark_plugins.limits import require_within


@dataclass(frozen=True)
class Lfcc(Spectral):
    """The cosine transform of log energies in triangular bands that are evenly spaced in hertz."""

    window_s: float = 0.02
    count: int = 12
    bands: int = 24

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, bands=(2, 256), count=(1, self.bands - 1))

    def edges_hz(self) -> NDArray[np.floating]:
        return np.linspace(0, self.bins_hz[-1], self.bands + 2)

    @cached_property
    def _matrices(self) -> tuple[Matrix, Matrix]:
        edges = self.edges_hz()
        triangles = [np.interp(self.bins_hz, edges[band : band + 3], [0, 1, 0]) for band in range(self.bands)]
        angles = np.outer(np.arange(self.bands) + 0.5, np.arange(1, self.count + 1)) * np.pi / self.bands
        return np.stack(triangles, 1).astype(np.float32), (np.sqrt(2 / self.bands) * np.cos(angles)).astype(np.float32)

    def of_power(self, power: Matrix, before: Matrix) -> Matrix:
        triangles, cosines = self._matrices
        return np.asarray(np.log(power @ triangles + POWER_FLOOR) @ cosines)


@dataclass(frozen=True)
class Mfcc(Lfcc):
    """The same, with the bands evenly spaced on HTK's mel scale."""

    window_s: float = 0.025
    count: int = 15
    bands: int = 26

    def edges_hz(self) -> NDArray[np.floating]:
        return np.asarray(700 * np.expm1(np.linspace(0, np.log1p(self.bins_hz[-1] / 700), self.bands + 2)))


@dataclass(frozen=True)
class Plp(Spectral):
    """Perceptual linear prediction: Bark bands, equal loudness, a cube root, an all-pole fit, its cepstrum."""

    count: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, count=(1, 20))

    @cached_property
    def _matrices(self) -> tuple[Matrix, NDArray[np.floating]]:
        bins_bark = 6 * np.arcsinh(self.bins_hz / 600)
        centres = np.linspace(0, bins_bark[-1], int(np.ceil(bins_bark[-1])) + 1)
        centres[[0, -1]] = centres[[1, -2]]  # the end bands lie half outside the spectrum, so they copy
        distance = bins_bark[:, None] - centres
        masking = 10 ** np.minimum(0, np.minimum(distance + 0.5, -2.5 * (distance - 0.5)))
        omega2 = (2 * np.pi * 600 * np.sinh(centres / 6)) ** 2
        loudness = (omega2 + 56.8e6) * omega2**2 / ((omega2 + 6.3e6) ** 2 * (omega2 + 0.38e9))
        inverse_dft = np.fft.irfft(np.eye(len(centres)))[:, : self.count + 1]
        return (masking * loudness).astype(np.float32), inverse_dft

    def of_power(self, power: Matrix, before: Matrix) -> Matrix:
        bands, inverse_dft = self._matrices
        autocorrelation = inverse_dft.T @ np.cbrt((power + POWER_FLOOR) @ bands).T
        return _cepstrum(_levinson(autocorrelation)).T.astype(np.float32)


def _levinson(r: NDArray[np.floating]) -> NDArray[np.floating]:
    """Predictor coefficients a1..ap from autocorrelations r0..rp; a column for each frame."""
    a, error = np.zeros_like(r[1:]), r[0]
    for order in range(len(a)):
        reflection = (r[order + 1] - (a[:order] * r[order:0:-1]).sum(0)) / error
        a[:order] -= reflection * a[:order][::-1]
        a[order] = reflection
        error = error * (1 - reflection**2)
    return a


def _cepstrum(a: NDArray[np.floating]) -> NDArray[np.floating]:
    """c1..cp of the all-pole model 1 / (1 − Σ a_k z^−k)."""
    c = a.copy()
    for n in range(2, len(a) + 1):
        c[n - 1] += np.arange(1, n) / n @ (c[: n - 1] * a[: n - 1][::-1])
    return c
