"""The frames that training mixes: the network's 128 bands, then the same 20 ms as the teacher hears them.

The teacher takes 64 bands every 10 ms, so a frame has 128 + 64 + 64 columns. All are powers. One mixture of them
therefore serves both listeners, and the teacher judges the very sound that the network learns from.
"""

import functools

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from torch import Tensor

from earmark import SAMPLE_RATE
from earmark_plugins.framing import Floats
from earmark_plugins.neural.spectra import BANDS, HOP, band_edges_hz, compute_spectra, filters, transform

TEACHER_BANDS = 64
COLUMNS = BANDS + 2 * TEACHER_BANDS
_WINDOW, _FFT = 400, 512
_TEACHER_EDGES_HZ = np.geomspace(700 + 125, 700 + 7500, TEACHER_BANDS + 2) - 700
_PARTS_HZ = (band_edges_hz()[1:-1], _TEACHER_EDGES_HZ[1:-1], _TEACHER_EDGES_HZ[1:-1])

HZ = np.concatenate(_PARTS_HZ)
"""The middle of each column."""


@functools.cache
def _teacher_filters() -> Floats:
    """Bins × bands: triangles on the mel scale, which YAMNet applies to magnitudes."""
    mels = np.log(700 + np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE))
    edges = np.log(700 + _TEACHER_EDGES_HZ)
    triangles = [np.interp(mels, edges[band : band + 3], [0, 1, 0]) for band in range(TEACHER_BANDS)]
    return np.stack(triangles, axis=1).astype(np.float32)


@functools.cache
def _teacher_scale() -> Floats:
    """Turns the square of a band's sum of magnitudes into about that band's share of the mean square."""
    window_energy = 3 / 8 * _WINDOW
    return np.asarray(2 / (_FFT * window_energy * _teacher_filters().sum(axis=0)), np.float32)


def _transform_finely(samples: Floats) -> NDArray[np.complex64]:
    window = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)
    frames = sliding_window_view(np.pad(samples, (_WINDOW - HOP // 2) // 2), _WINDOW)[:: HOP // 2]
    return np.asarray(np.fft.rfft(frames * window, _FFT, norm="ortho") * np.float32(_FFT**0.5))


def compute_columns(samples: Floats) -> Floats:
    """Frames × columns."""
    frames = len(samples) // HOP
    fine = (np.abs(_transform_finely(samples)) @ _teacher_filters()) ** 2 * _teacher_scale()
    return np.hstack([compute_spectra([samples])[:frames], fine[: 2 * frames].reshape(frames, -1)])


def teacher_input(columns: Floats) -> Floats:
    """YAMNet's log mel magnitudes, one row for each 10 ms."""
    fine = columns[:, BANDS:].reshape(-1, TEACHER_BANDS)
    return np.asarray(np.log(np.sqrt(fine / _teacher_scale()) + 0.001), np.float32)


def shift_pitch(ratio: float) -> NDArray[np.intp]:
    """The column that each column is to be taken from."""
    sources, first = [], 0
    for hz in _PARTS_HZ:
        sources.append(first + np.interp(hz / ratio, hz, np.arange(len(hz))).round())
        first += len(hz)
    return np.concatenate(sources).astype(np.intp)


@functools.cache
def white_noise() -> tuple[Tensor, Tensor]:
    """The columns of white noise, and the cosine between two such noises in each column."""
    noises = np.random.default_rng(0).standard_normal((2, 120 * SAMPLE_RATE), np.float32)
    powers = compute_columns(noises[0])
    coarse = _cosines(transform(noises[0]), transform(noises[1]), filters())
    fine = _cosines(_transform_finely(noises[0]), _transform_finely(noises[1]), _teacher_filters())
    cosines = np.hstack([coarse, fine[: 2 * len(coarse)].reshape(len(coarse), -1)])
    return torch.from_numpy(powers / powers[:, :BANDS].mean()), torch.from_numpy(cosines)


def _cosines(one: NDArray[np.complex64], other: NDArray[np.complex64], bands: Floats) -> Floats:
    powers = [np.abs(spectra) ** 2 @ bands for spectra in (one, other)]
    return np.asarray((one * other.conj()).real @ bands / np.sqrt(powers[0] * powers[1]), np.float32)
