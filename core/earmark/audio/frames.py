"""Values at regular times, and the way between them and timelines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earmark_scorer import LAYERS, InputError, Timeline, normalised


@dataclass(frozen=True, eq=False)
class Frames:
    """`values` is frames × dimensions in float32. Row i stands for the time from i·hop_s to (i+1)·hop_s."""

    values: NDArray[np.float32]
    hop_s: float
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        values = np.asarray(self.values, np.float32)
        if values.ndim not in (1, 2) or not self.hop_s > 0:
            raise InputError(f"Frames need a frames × values array and a hop above 0, not shape {values.shape}")
        object.__setattr__(self, "values", values[:, None] if values.ndim == 1 else values)

    @property
    def times(self) -> NDArray[np.float64]:
        """The centre of each frame, in seconds."""
        return (np.arange(len(self.values)) + 0.5) * self.hop_s

    def at(self, times: ArrayLike) -> NDArray[np.float32]:
        """The rows that stand for these times."""
        return np.asarray(self.values.take((np.asarray(times) / self.hop_s).astype(np.intp), axis=0, mode="clip"))

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)


def labels_at(timeline: Timeline, times: ArrayLike, layers: Sequence[str] = LAYERS) -> NDArray[np.bool_]:
    """Which layers are on at each time: times × layers. A record holds its start and not its end."""
    timeline, times = normalised(timeline), np.asarray(times, np.float64)
    on = np.empty((len(times), len(layers)), np.bool_)
    for column, layer in enumerate(layers):
        own = np.array([label == layer for label in timeline.labels], np.bool_)
        started = np.searchsorted(np.sort(timeline.starts[own]), times, "right")
        on[:, column] = started > np.searchsorted(np.sort(timeline.ends[own]), times, "right")
    return on


def to_timeline(
    frames: Frames, duration: float, *, layers: Sequence[str] = LAYERS, threshold: float = 0.5, smooth_s: float = 0.0
) -> Timeline:
    """A layer is on where its column of decisions or scores, averaged over `smooth_s`, is above `threshold`."""
    if frames.values.shape[1] != len(layers):
        raise InputError(f"to_timeline got {frames.values.shape[1]} column(s) for the layers {', '.join(layers)}")
    if np.isnan(frames.values).any():
        raise InputError("to_timeline got scores that are NaN")
    records = []
    for layer, scores in zip(layers, frames.values.T, strict=True):
        on = _moving_average(scores, int(smooth_s / frames.hop_s / 2)) > threshold
        edges = np.flatnonzero(np.diff(on, prepend=False, append=False))
        # The last frame reaches the end of the audio if less than a frame is left over.
        to_end = (edges == len(on)) & ((edges + 1) * frames.hop_s > duration)
        seconds = np.where(to_end, duration, np.minimum(np.round(edges * frames.hop_s, 6), duration))
        records += [(start, end, layer) for start, end in seconds.reshape(-1, 2).tolist() if end > start]
    return Timeline(sorted(records))


def _moving_average(scores: NDArray[np.float32], reach: int) -> NDArray[np.floating[Any]]:
    if reach == 0:
        return scores
    sums = np.concatenate([[0.0], np.cumsum(scores, dtype=np.float64)])
    frame = np.arange(len(scores))
    first, stop = np.maximum(frame - reach, 0), np.minimum(frame + reach + 1, len(scores))
    return np.asarray((sums[stop] - sums[first]) / (stop - first))
