"""Diagonal Gaussians, whose log densities are one float32 matrix product: [x², x, 1] @ W."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from earmark import threads
from earmark_plugins.mixtures import kernels
from earmark_plugins.mixtures.kernels import ROWS
from earmark_plugins.mixtures.vectors import WIDTH

Matrix = NDArray[np.float32]
Result = TypeVar("Result")

CHUNK_FRAMES = 1 << 14  # fixed, so that sums come out the same on any number of threads
_BLOCK_SCORES = 1 << 17  # a block of scores stays in the processor's cache
_LEAST_ROWS, _MOST_ROWS = 24, 240
_IMPOSSIBLE = -1e30  # the score of the columns that fill up a panel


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

    def top(self, frames: Matrix, count: int) -> NDArray[np.uint16]:
        """Each frame's `count` likeliest components, best first."""
        weights, best = pack(self), np.empty((len(frames), min(count, len(self))), np.uint16)

        def search(chunk: slice) -> None:
            for rows, _, scores in weights.scores(frames[chunk]):
                kernels.top_k(scores, best[chunk][rows])

        in_chunks(search, len(frames))
        return np.minimum(best, len(self) - 1, out=best)  # a filler can win only against scores that are not finite


@dataclass(frozen=True, eq=False)
class Weights:
    """W for several mixtures, in panels. Mixture i has the panels from `bounds[i]` to `bounds[i + 1]`.

    Frames are moved to `centre` before they are squared, so that float32 keeps its digits.
    """

    centre: Matrix
    panels: Matrix
    bounds: NDArray[np.int64]

    def scores(self, frames: Matrix) -> Iterator[tuple[slice, Matrix, Matrix]]:
        """For each block: its rows, its [x², x, 1], and log(weight · density) in panels.

        The arrays are reused for the next block. Their rows past the last frame have terms of zero.
        """
        if frames.shape[1] != len(self.centre):
            raise ValueError(f"The model is for {len(self.centre)} values a frame, not {frames.shape[1]}")
        fitting = max(_LEAST_ROWS, min(_BLOCK_SCORES // (len(self.panels) * WIDTH), _MOST_ROWS))
        size = in_sixes(max(1, min(fitting, len(frames))))
        terms, scores = np.zeros((size, self.panels.shape[1]), np.float32), new_panels(len(self.panels), size)
        for first in range(0, len(frames), size):
            block = np.ascontiguousarray(frames[first : first + size], np.float32)
            if len(block) < size:
                terms[len(block) :] = 0
            kernels.expand(block, self.centre, terms)
            kernels.product(terms, self.panels, scores)
            yield slice(first, first + len(block)), terms, scores

    def exponentiate(self, scores: Matrix) -> tuple[Matrix, Matrix]:
        """Turn scores into exp(score − peak) in place. Returns each row's peak and sum, for each mixture."""
        peaks = kernels.subtract_peaks(scores, self.bounds)
        np.exp(scores, out=scores)
        return peaks, kernels.group_sums(scores, self.bounds)


@lru_cache(4)
def pack(*mixtures: Gaussians) -> Weights:
    centre = np.concatenate([mixture.means for mixture in mixtures]).mean(0, np.float64).astype(np.float32)
    bounds = np.cumsum([0, *(-(-len(mixture) // WIDTH) for mixture in mixtures)])
    rows = np.zeros((bounds[-1] * WIDTH, 2 * len(centre) + 1), np.float32)
    rows[:, -1] = _IMPOSSIBLE
    for first, mixture in zip(bounds * WIDTH, mixtures, strict=False):
        precisions, means = 1 / mixture.variances.astype(np.float64), mixture.means.astype(np.float64) - centre
        constants = mixture.log_weights - 0.5 * (np.log(2 * np.pi / precisions) + means**2 * precisions).sum(1)
        rows[first : first + len(mixture)] = np.column_stack([-0.5 * precisions, means * precisions, constants])
    panels = new_panels(bounds[-1], rows.shape[1])
    panels[:] = rows.reshape(len(panels), WIDTH, -1).transpose(0, 2, 1)
    return Weights(centre, panels, bounds)


def new_panels(count: int, rows: int) -> Matrix:
    """Unset panels that start on a cache line, since a vector that straddles two takes twice as long to load."""
    room = np.empty(count * rows * WIDTH + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: len(room) - 16].reshape(count, rows, WIDTH)


def in_sixes(count: int) -> int:
    return count + -count % ROWS


def in_chunks(work: Callable[[slice], Result], frames: int) -> list[Result]:
    """`work` on each chunk of the frames, on this process's share of the cores."""
    chunks = [slice(first, first + CHUNK_FRAMES) for first in range(0, frames, CHUNK_FRAMES)]
    if min(len(chunks), threads()) <= 1:
        return list(map(work, chunks))
    with ThreadPoolExecutor(threads()) as pool:
        return list(pool.map(work, chunks))


def pool(mixtures: Sequence[Gaussians]) -> Gaussians:
    """All their components, with the weights dropped."""
    means = np.concatenate([mixture.means for mixture in mixtures])
    return Gaussians(
        means, np.concatenate([mixture.variances for mixture in mixtures]), np.zeros(len(means), np.float32)
    )


def log_likelihoods(mixtures: Sequence[Gaussians], frames: Matrix) -> Matrix:
    """frames × mixtures."""
    weights, out = pack(*mixtures), np.empty((len(frames), len(mixtures)), np.float32)
    for rows, _, scores in weights.scores(frames):
        peaks, sums = weights.exponentiate(scores)
        out[rows] = (peaks + np.log(sums))[: rows.stop - rows.start]
    return out
