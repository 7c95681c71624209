"""Compiled loops for framing, deltas and window statistics, which as array code would copy the data many times."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark_plugins.features.spectra import Matrix

_LEAST_VARIANCE = 1e-10  # below this a window is constant, and its skewness and kurtosis are 0


@njit(cache=True)
def taper_frames(samples: Matrix, taper: Matrix, hop: int) -> Matrix:
    out = np.empty(((len(samples) - len(taper)) // hop + 1, len(taper)), np.float32)
    for t in range(len(out)):
        frame, row = samples[t * hop :], out[t]
        for j in range(len(taper)):
            row[j] = frame[j] * taper[j]
    return out


@njit(cache=True)
def square_magnitudes(spectra: NDArray[np.complex64]) -> Matrix:
    values, out = spectra.ravel(), np.empty(spectra.size, np.float32)
    for at in range(len(out)):
        out[at] = values[at].real ** 2 + values[at].imag ** 2
    return out.reshape(spectra.shape)


@njit(cache=True)
def append_deltas(values: Matrix, order: int, reach: int) -> Matrix:
    """d_t = Σ k·(x_{t+k} − x_{t−k}) / (2 Σ k²), with the first and last frames repeated."""
    count, width = values.shape
    out = np.zeros((count, width * (order + 1)), np.float32)
    for t in range(count):
        for j in range(width):
            out[t, j] = values[t, j]
    scale = 3 / (reach * (reach + 1) * (2 * reach + 1))
    for level in range(order):
        first = level * width
        for t in range(count):
            slope = out[t, first + width :]
            for k in range(1, reach + 1):
                later, earlier = out[min(t + k, count - 1), first:], out[max(t - k, 0), first:]
                weight = np.float32(k * scale)
                for j in range(width):
                    slope[j] += weight * (later[j] - earlier[j])
    return out


@njit(cache=True)
def window_statistics(
    values: Matrix, firsts: NDArray[np.int64], stops: NDArray[np.int64], wanted: NDArray[np.int64]
) -> Matrix:
    """For each window, the `wanted` ones of mean, variance, deviation, skewness and excess kurtosis."""
    width = values.shape[1]
    out = np.empty((len(firsts), len(wanted) * width), np.float32)
    mean, m2, m3, m4 = np.empty(width), np.empty(width), np.empty(width), np.empty(width)
    for row in range(len(firsts)):
        window = values[firsts[row] : stops[row]]
        count = len(window)
        mean[:] = m2[:] = m3[:] = m4[:] = 0
        for t in range(count):
            for j in range(width):
                mean[j] += window[t, j]
        mean /= count
        for t in range(count):
            for j in range(width):
                deviation = window[t, j] - mean[j]
                square = deviation * deviation
                m2[j] += square
                m3[j] += square * deviation
                m4[j] += square * square
        for j in range(width):
            variance = m2[j] / count
            std, varies = np.sqrt(variance), variance > _LEAST_VARIANCE
            skew = m3[j] / count / (variance * std) if varies else 0.0
            kurt = m4[j] / count / (variance * variance) - 3 if varies else 0.0
            statistics = (mean[j], variance, std, skew, kurt)
            for column in range(len(wanted)):
                out[row, column * width + j] = statistics[wanted[column]]
    return out
