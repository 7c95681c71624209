"""Compiled loops around the matrix product. Each inner loop is written so that it vectorises."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

_Matrix = NDArray[np.float32]

_LANES = 64
_LEAST_LOG = np.float32(-40)  # keeps exp() and its products clear of denormals, which are slow
_REORDER = {"reassoc", "nsz", "nnan", "contract"}


@njit(cache=True, nogil=True)
def expand(frames: _Matrix, centre: _Matrix, terms: _Matrix) -> None:
    """Write [x², x, 1] of the centred frames."""
    width = len(centre)
    for t in range(len(frames)):
        frame, squares, values = frames[t], terms[t], terms[t, width:]
        for j in range(width):
            values[j] = frame[j] - centre[j]
        for j in range(width):
            squares[j] = (frame[j] - centre[j]) ** 2
        values[width] = 1


@njit(cache=True, nogil=True, fastmath=_REORDER, inline="always")
def _lane_peaks(row: _Matrix, peaks: _Matrix) -> None:
    """peaks[i] = max(row[i::len(peaks)])."""
    lanes = len(peaks)
    peaks[:] = -np.inf
    for first in range(0, len(row), lanes):
        run = row[first : first + lanes]
        for lane in range(len(run)):
            peaks[lane] = run[lane] if run[lane] > peaks[lane] else peaks[lane]


@njit(cache=True, nogil=True, inline="always")
def _insert(score: float, index: int, scores: _Matrix, indices: NDArray[np.int64]) -> None:
    """Put a score into a list that is sorted from best to worst, with ties by index."""
    at = len(scores) - 1
    while at > 0 and (score > scores[at - 1] or (score == scores[at - 1] and index < indices[at - 1])):
        scores[at], indices[at] = scores[at - 1], indices[at - 1]
        at -= 1
    scores[at], indices[at] = score, index


@njit(cache=True, nogil=True, fastmath=_REORDER)
def top_k(scores: _Matrix, out: NDArray[np.uint16]) -> None:
    """The columns of each row's best scores. They lie in the lanes with the best peaks, so only those are searched."""
    count = out.shape[1]
    peaks, best, columns = np.empty(_LANES, np.float32), np.empty(count, np.float32), np.zeros(count, np.int64)
    for t in range(len(scores)):
        row = scores[t]
        _lane_peaks(row, peaks)
        best[:] = -np.inf
        for lane in range(_LANES):
            if peaks[lane] > best[-1]:
                _insert(peaks[lane], lane, best, columns)
        bar = best[-1]
        best[:] = -np.inf
        for lane in range(_LANES):
            if peaks[lane] >= bar:
                for column in range(lane, len(row), _LANES):
                    score = row[column]
                    if score >= bar and (score > best[-1] or (score == best[-1] and column < columns[-1])):
                        _insert(score, column, best, columns)
        for rank in range(count):
            out[t, rank] = columns[rank]


@njit(cache=True, nogil=True, fastmath=_REORDER)
def subtract_peaks(scores: _Matrix, bounds: NDArray[np.int64]) -> _Matrix:
    """Lower each group of columns by its peak in that row, and return the peaks."""
    peaks = np.empty((len(scores), len(bounds) - 1), np.float32)
    for t in range(len(scores)):
        for group in range(len(bounds) - 1):
            run = scores[t, bounds[group] : bounds[group + 1]]
            peak = run[0]
            for j in range(len(run)):
                peak = run[j] if run[j] > peak else peak
            for j in range(len(run)):
                lowered = run[j] - peak
                run[j] = lowered if lowered > _LEAST_LOG else _LEAST_LOG
            peaks[t, group] = peak
    return peaks


@njit(cache=True, nogil=True, fastmath=_REORDER)
def group_sums(values: _Matrix, bounds: NDArray[np.int64]) -> _Matrix:
    sums = np.empty((len(values), len(bounds) - 1), np.float32)
    for t in range(len(values)):
        for group in range(len(bounds) - 1):
            run = values[t, bounds[group] : bounds[group + 1]]
            total = np.float32(0)
            for j in range(len(run)):
                total += run[j]
            sums[t, group] = total
    return sums
