"""Values at regular times, such as features or scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError
from .timeline import Timeline, normalised
from .vocabulary import LAYERS


@dataclass(frozen=True, eq=False)
class Frames:
    """`values` is frames × dimensions in float32. Row i stands for the time from i·hop_s to (i+1)·hop_s.

    Scores have a column for each class, and `names` says which.

    >>> Frames([[0.9, 0.1], [0.2, 0.8]], hop_s=0.5, names=("sp", "mu")).times.tolist()
    [0.25, 0.75]
    """

    values: NDArray[np.float32]
    hop_s: float
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        values = np.asarray(self.values, np.float32)
        if values.ndim not in (1, 2) or not self.hop_s > 0:
            raise InputError(f"Frames need a frames × values array and a hop above 0, not shape {values.shape}")
        object.__setattr__(self, "values", values[:, None] if values.ndim == 1 else values)
        object.__setattr__(self, "names", tuple(self.names))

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
    """Which layers are on at each time: times × layers. A record holds its start and not its end.

    >>> labels_at(Timeline([(0, 2, "male")]), [1, 3], ["female", "male"]).tolist()
    [[False, True], [False, False]]
    """
    timeline = normalised(timeline, layers=layers)
    times = np.asarray(times, np.float64)
    on = np.empty((len(times), len(layers)), np.bool_)
    for column, layer in enumerate(layers):
        own = timeline.labels == layer
        started = np.searchsorted(np.sort(timeline.starts[own]), times, "right")
        on[:, column] = started > np.searchsorted(np.sort(timeline.ends[own]), times, "right")
    return on
