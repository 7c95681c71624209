"""Binary keys, and the paper's three similarities between a window and each class.

A key is the list of its set positions. The window's cumulative vector slides, so a frame is added and
removed once, however much the windows overlap.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]

_COSINE, _ISDS, _JACCARD = range(3)
_GUARD = 1e-12  # in each factor of the ISDS denominator, so that equal vectors score highest


def window_similarities(
    best: NDArray[np.uint16], firsts: Counts, stops: Counts, classes: Counts, similarity: str, m: float
) -> Floats:
    """windows × classes, for the windows `best[first:stop]`. `classes` holds cumulative vectors."""
    size = max(1, round(m * classes.shape[1]))
    keys = np.zeros(classes.shape, np.bool_)
    for key, cumulative in zip(keys, classes, strict=True):
        key[binary_key(cumulative, size)] = True
    method = ("cosine", "isds", "jaccard").index(similarity)
    if method == _COSINE:
        weights = classes / np.linalg.norm(classes, axis=1, keepdims=True)
    elif method == _ISDS:
        weights = keys * classes / classes.sum(1, keepdims=True)
    else:
        weights = keys.astype(np.float64)
    return _slide(best, firsts, stops, np.ascontiguousarray(weights.T), method, size)


@njit(cache=True)
def binary_key(cumulative: Counts, size: int) -> Counts:
    """The `size` most counted positions, never one with a zero count; ties go to the lower index (§3.2)."""
    # Bisect for the least count that gets in: each pass is one vectorised comparison.
    low, high = 1, max(1, cumulative.max())
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if _count_above(cumulative, middle) < size else (middle + 1, high)
    ties = size - _count_above(cumulative, low)
    key, filled = np.empty(size + 1, np.int64), 0
    for position in range(len(cumulative)):
        # With no branch, since one that cannot be predicted makes this loop several times slower.
        tie = (cumulative[position] == low) & (ties > 0)
        ties -= tie
        key[filled] = position
        filled += tie | (cumulative[position] > low)
    return key[:filled]


@njit(cache=True)
def _count_above(cumulative: Counts, count: int) -> int:
    above = 0
    for position in range(len(cumulative)):
        above += cumulative[position] > count
    return above


@njit(cache=True)
def _jaccard(key: Counts, class_key: Floats, class_size: float) -> float:
    """Eq. 3: |a ∧ b| / |a ∨ b|."""
    shared = 0.0
    for position in key:
        shared += class_key[position]
    return shared / (len(key) + class_size - shared)


@njit(cache=True)
def _isds(key: Counts, counts: Floats, class_shares: Floats, class_total: float) -> float:
    """Eq. 4: Σ_{A∩B}(a + b) / ((Σ_{A−B} a + Σ_{B−A} b) · Σ_{A∩B}|a − b|).

    The window's vector is in counts, and the class's sums to 1. With both scaled, a tiny overlap could win by chance.
    """
    together = difference = 0.0
    for at in range(len(key)):
        a, b = counts[at], class_shares[key[at]]
        if b > 0:
            together += a + b
            difference += abs(a - b)
    apart = max(0.0, counts.sum() + class_total - together)
    return together / ((apart + _GUARD) * (difference + _GUARD))


@njit(cache=True)
def _slide(best: NDArray[np.uint16], firsts: Counts, stops: Counts, weights: Floats, method: int, size: int) -> Floats:
    """`weights` is Gaussians × classes: unit vectors for cosine, and otherwise zero outside each class's key."""
    gaussians, classes = weights.shape
    out, totals = np.empty((len(firsts), classes)), weights.sum(0)
    cumulative, dots, squares = np.zeros(gaussians, np.int64), np.zeros(classes), 0
    first = stop = 0
    for window in range(len(firsts)):
        for sign, frames in ((1, best[stop : stops[window]]), (-1, best[first : firsts[window]])):
            for position in frames.ravel():
                squares += 2 * sign * cumulative[position] + 1
                cumulative[position] += sign
                for c in range(classes):
                    dots[c] += sign * weights[position, c]
        first, stop = firsts[window], stops[window]
        if method == _COSINE:
            out[window] = dots / np.sqrt(squares)  # eq. 5
            continue
        key = binary_key(cumulative, size)
        counts = cumulative[key].astype(np.float64)
        for c in range(classes):
            if method == _ISDS:
                out[window, c] = _isds(key, counts, weights[:, c], totals[c])
            else:
                out[window, c] = _jaccard(key, weights[:, c], totals[c])
    return out
