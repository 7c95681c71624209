"""Diagonal Gaussians, whose log densities are one float32 matrix product: [x², x, 1] @ W."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark_plugins.mixtures import kernels

Matrix = NDArray[np.float32]

_BLOCK_SCORES = 1 << 17  # a block of scores stays in the processor's cache
_LEAST_ROWS = 256  # with fewer, repacking W for each product costs more than the cache saves


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Means and variances are components × dimensions. A pool with its weights dropped has log weights of 0."""

    means: Matrix
    variances: Matrix
    log_weights: Matrix

    def __post_init__(self) -> None:
        # The compiled loops check no bounds, and a model may come from a stranger's file.
        if not len(self) or not self.means.shape == self.variances.shape == (
            *self.log_weights.shape,
            len(self.means.T),
        ):
            raise ValueError("the means, variances and weights of a mixture do not fit together")

    def __len__(self) -> int:
        return len(self.means)

    @property
    def centre(self) -> Matrix:
        """Frames are moved here before they are squared, so that float32 keeps its digits."""
        return np.asarray(self.means.mean(0), np.float32)

    def scores(self, frames: Matrix) -> Iterator[tuple[slice, Matrix, Matrix]]:
        """For each block: its rows, its [x², x, 1], and log(weight · density) as frames × components.

        Both arrays are reused for the next block.
        """
        if frames.shape[1] != self.means.shape[1]:
            raise ValueError(f"The model is for {self.means.shape[1]} values a frame, not {frames.shape[1]}")
        centre, weights = self.centre, self._weights()
        size = max(_LEAST_ROWS, min(_BLOCK_SCORES // len(self), 4 * _LEAST_ROWS))
        terms, scores = np.empty((size, len(weights)), np.float32), np.empty((size, len(self)), np.float32)
        for first in range(0, len(frames), size):
            block = np.ascontiguousarray(frames[first : first + size], np.float32)
            count = len(block)
            kernels.expand(block, centre, terms)
            yield slice(first, first + count), terms[:count], np.matmul(terms[:count], weights, out=scores[:count])

    def top(self, frames: Matrix, count: int) -> NDArray[np.uint16]:
        """Each frame's `count` likeliest components, best first."""
        best = np.empty((len(frames), min(count, len(self))), np.uint16)
        for rows, _, scores in self.scores(frames):
            kernels.top_k(scores, best[rows])
        return best

    def _weights(self) -> Matrix:
        precisions = 1 / self.variances.astype(np.float64)
        means = self.means.astype(np.float64) - self.centre
        constants = self.log_weights - 0.5 * (np.log(2 * np.pi / precisions) + means**2 * precisions).sum(1)
        return np.ascontiguousarray(np.column_stack([-0.5 * precisions, means * precisions, constants]).T, np.float32)


def pooled(mixtures: Sequence[Gaussians], *, weighted: bool = True) -> Gaussians:
    log_weights = np.concatenate([mixture.log_weights for mixture in mixtures])
    return Gaussians(
        np.concatenate([mixture.means for mixture in mixtures]),
        np.concatenate([mixture.variances for mixture in mixtures]),
        log_weights if weighted else np.zeros_like(log_weights),
    )


def log_likelihoods(mixtures: Sequence[Gaussians], frames: Matrix) -> Matrix:
    """frames × mixtures."""
    bounds = np.cumsum([0, *map(len, mixtures)])
    out = np.empty((len(frames), len(mixtures)), np.float32)
    for rows, _, scores in pooled(mixtures).scores(frames):
        peaks, sums = exponentiate(scores, bounds)
        out[rows] = peaks + np.log(sums)
    return out


def exponentiate(scores: Matrix, bounds: NDArray[np.int64]) -> tuple[Matrix, Matrix]:
    """Turn scores into exp(score − peak) in place. Returns the peak and sum of each group of columns."""
    peaks = kernels.subtract_peaks(scores, bounds)
    np.exp(scores, out=scores)
    return peaks, kernels.group_sums(scores, bounds)
