"""The matrix product, and the compiled loops around it.

A wide matrix is held in panels of `WIDTH` columns, as panels × rows × WIDTH, so that a panel lies together
in the processor's cache. The loops check no bounds: `Gaussians` gives them shapes that fit.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from earmark_plugins.mixtures.vectors import (
    WIDTH,
    add_scaled,
    filled,
    first_lane,
    larger,
    largest,
    load,
    reaching,
    store,
    total,
    without_peak,
)

_Floats = NDArray[np.float32]

ROWS = 6
_LEAST_LOG = -40.0  # keeps exp() and its products clear of denormals, which are slow


@njit(cache=True, nogil=True)
def expand(frames: _Floats, centre: _Floats, terms: _Floats) -> None:
    """Write [x², x, 1] of the centred frames."""
    width = len(centre)
    for t in range(len(frames)):
        frame, squares, values = frames[t], terms[t], terms[t, width:]
        for j in range(width):
            values[j] = frame[j] - centre[j]
        for j in range(width):
            squares[j] = (frame[j] - centre[j]) ** 2
        values[width] = 1


@njit(cache=True, nogil=True)
def product(left: _Floats, right: _Floats, out: _Floats) -> None:
    """out = left @ right, with `right` and `out` in panels. The rows of `left` come in sixes."""
    rows, depth = left.shape
    for panel in range(len(right)):
        for row in range(0, rows, ROWS):
            s0 = s1 = s2 = s3 = s4 = s5 = filled(0)
            for k in range(depth):
                column = load(right, panel * right.shape[1] + k)
                s0 = add_scaled(s0, left[row, k], column)
                s1 = add_scaled(s1, left[row + 1, k], column)
                s2 = add_scaled(s2, left[row + 2, k], column)
                s3 = add_scaled(s3, left[row + 3, k], column)
                s4 = add_scaled(s4, left[row + 4, k], column)
                s5 = add_scaled(s5, left[row + 5, k], column)
            at = panel * out.shape[1] + row
            store(out, at, s0), store(out, at + 1, s1), store(out, at + 2, s2)
            store(out, at + 3, s3), store(out, at + 4, s4), store(out, at + 5, s5)


@njit(cache=True, nogil=True)
def top_k(scores: _Floats, out: NDArray[np.uint16]) -> None:
    """The columns of each row's best scores, best first, with ties by index.

    The k best of the lanes' peaks are k scores of the row, so the least of them is a bar that few others reach.
    """
    (panels, rows, _), count = scores.shape, out.shape[1]
    best = np.empty(count, np.float32)
    for t in range(len(out)):
        peaks, bar = load(scores, t), np.float32(np.inf)
        for panel in range(1, panels):
            peaks = larger(peaks, load(scores, panel * rows + t))
        for rank in range(count):
            bar = largest(without_peak(peaks, bar))
            best[rank], out[t, rank] = -np.inf, rank
        for panel in range(panels):
            lanes = reaching(load(scores, panel * rows + t), bar)
            while lanes:
                lane, lanes = first_lane(lanes), lanes & (lanes - 1)
                score, column = scores[panel, t, lane], panel * WIDTH + lane
                passed = False
                for rank in range(count):
                    passed |= score > best[rank]
                    held, place = best[rank], np.int64(out[t, rank])
                    best[rank], out[t, rank] = score if passed else held, column if passed else place
                    score, column = held if passed else score, place if passed else column


@njit(cache=True, nogil=True)
def subtract_peaks(scores: _Floats, bounds: NDArray[np.int64]) -> _Floats:
    """Lower each group of panels by its peak in that row, and return the peaks."""
    rows = scores.shape[1]
    peaks = np.empty((rows, len(bounds) - 1), np.float32)
    for group in range(len(bounds) - 1):
        for t in range(rows):
            lanes = filled(-np.inf)
            for panel in range(bounds[group], bounds[group + 1]):
                lanes = larger(lanes, load(scores, panel * rows + t))
            peaks[t, group] = peak = largest(lanes)
            for panel in range(bounds[group], bounds[group + 1]):
                lowered = add_scaled(filled(-peak), 1, load(scores, panel * rows + t))
                store(scores, panel * rows + t, larger(lowered, filled(_LEAST_LOG)))
    return peaks


@njit(cache=True, nogil=True)
def group_sums(values: _Floats, bounds: NDArray[np.int64]) -> _Floats:
    rows = values.shape[1]
    sums = np.empty((rows, len(bounds) - 1), np.float32)
    for group in range(len(bounds) - 1):
        for t in range(rows):
            lanes = filled(0)
            for panel in range(bounds[group], bounds[group + 1]):
                lanes = add_scaled(lanes, 1, load(values, panel * rows + t))
            sums[t, group] = total(lanes)
    return sums
