"""Training a mixture: a flat start, splitting, and EM with a variance floor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark import InputError
from earmark_plugins.mixtures.gaussians import (
    CHUNK_FRAMES,
    Gaussians,
    Matrix,
    Weights,
    in_chunks,
    in_sixes,
    new_panels,
    pack,
)
from earmark_plugins.mixtures.kernels import product

OBSERVATIONS_PER_GAUSSIAN = 20
_GROWING_OBSERVATIONS_PER_GAUSSIAN = 200  # a sample this large places the components of a mixture that will split again
_GROWING_STEPS = 4
_SPLIT_DEVIATIONS = 0.2
_LEAST_COUNT = 1e-3


def supported_size(wanted: int, observations: int) -> int:
    return max(1, min(wanted, observations // OBSERVATIONS_PER_GAUSSIAN))


class Spread(NamedTuple):
    frames: int
    mean: NDArray[np.float64]
    variance: NDArray[np.float64]


def spread_of(frames: Matrix) -> Spread:
    values = frames if len(frames) else np.zeros((1, frames.shape[1]), np.float32)
    return Spread(len(frames), values.mean(0, np.float64), values.var(0, np.float64))


def variance_floor(recordings: Sequence[Spread], share: float) -> Matrix:
    """`share` of each dimension's variance over all the recordings."""
    if not any(spread.frames for spread in recordings):
        raise InputError("The training audio is too short to give one frame")
    counts, means, within = map(np.array, zip(*recordings, strict=True))
    variances = np.average(within + (means - np.average(means, 0, counts)) ** 2, 0, counts)
    return np.asarray(share * np.where(variances > 1e-12, variances, 1), np.float32)


def flat_start(frames: Matrix, floor: Matrix) -> Gaussians:
    _, mean, variance = spread_of(frames)
    mean, variance = mean[None], np.maximum(variance, floor)[None]
    return Gaussians(mean.astype(np.float32), variance.astype(np.float32), np.zeros(1, np.float32))


def split(mixture: Gaussians, size: int, rng: np.random.Generator) -> Gaussians:
    """Split the heaviest components, each at most once, to come nearer to `size`."""
    chosen = np.argsort(-mixture.log_weights, kind="stable")[: max(0, size - len(mixture))]
    signs = rng.choice(np.array([-1, 1], np.float32), mixture.means[chosen].shape)
    shifts = _SPLIT_DEVIATIONS * signs * np.sqrt(mixture.variances[chosen])
    means, log_weights = mixture.means.copy(), mixture.log_weights.copy()
    means[chosen] -= shifts
    log_weights[chosen] -= np.float32(np.log(2))
    return Gaussians(
        np.concatenate([means, mixture.means[chosen] + shifts]),
        np.concatenate([mixture.variances, mixture.variances[chosen]]),
        np.concatenate([log_weights, log_weights[chosen]]),
    )


def em_step(mixture: Gaussians, frames: Matrix, floor: Matrix) -> Gaussians:
    """One re-estimation. A component that no frame chooses keeps its place, with next to no weight."""
    weights = pack(mixture)
    sums = np.sum(in_chunks(lambda chunk: _statistics(weights, frames[chunk]), len(frames)), 0)[: len(mixture)]
    counts = np.maximum(sums[:, -1:], _LEAST_COUNT)
    squares, means = np.split(sums[:, :-1] / counts, 2, axis=1)
    alive = counts > _LEAST_COUNT
    return Gaussians(
        np.where(alive, means + weights.centre, mixture.means).astype(np.float32),
        np.where(alive, np.maximum(squares - means**2, floor), mixture.variances).astype(np.float32),
        np.log(counts[:, 0] / counts.sum()).astype(np.float32),
    )


def train_mixture(frames: Matrix, size: int, floor: Matrix, steps: int, rng: np.random.Generator) -> Gaussians:
    """Grow a mixture on samples of the frames, then run `steps` EM steps on all of them."""
    size = supported_size(size, len(frames))
    order = rng.permutation(len(frames))
    mixture = flat_start(frames[order[:CHUNK_FRAMES]], floor)
    while len(mixture) < size:
        mixture = split(mixture, size, rng)
        sample = frames[order[: max(CHUNK_FRAMES, _GROWING_OBSERVATIONS_PER_GAUSSIAN * len(mixture))]]
        for _ in range(_GROWING_STEPS):
            mixture = em_step(mixture, sample, floor)
    for _ in range(steps):
        mixture = em_step(mixture, frames, floor)
    return mixture


def _statistics(weights: Weights, frames: Matrix) -> NDArray[np.float64]:
    """Σ responsibility · [x², x, 1] for each component: a second matrix product."""
    count, depth, _ = weights.panels.shape
    part = new_panels(count, in_sixes(depth))
    sums, shares = np.zeros(part.shape), np.zeros((0, 0), np.float32)
    for _, terms, scores in weights.scores(frames):
        shares = shares if len(shares) else np.zeros((len(terms), in_sixes(depth)), np.float32)
        np.divide(terms, weights.exponentiate(scores)[1], out=shares[:, :depth])
        product(shares.T, scores, part)
        sums += part
    return sums[:, :depth].transpose(0, 2, 1).reshape(-1, depth)
