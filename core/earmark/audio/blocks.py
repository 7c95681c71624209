"""What a source of audio gives: blocks of samples as they were recorded, and notes about them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from earmark_scorer import InputError

Samples = NDArray[np.float32]

SAMPLE_RATE = 16000
BLOCK_SAMPLES = 1 << 17
_MOST_CHANNELS = 64


class Block(NamedTuple):
    """Samples × channels. In a `gap` nothing was recorded, and the samples are zeros.

    A block with no samples says that a live source has nothing more for now.
    """

    rate: int
    samples: Samples
    gap: bool = False


@dataclass
class Notes:
    """What was found while reading: which stream was chosen, what is damaged, and where nothing was recorded."""

    chosen: str | None = None
    problems: list[str] = field(default_factory=list)
    gaps: list[tuple[float, float]] = field(default_factory=list)


class Source(Protocol):
    @property
    def name(self) -> str:
        """What messages call it."""

    def read(self, notes: Notes, /) -> Iterator[Block]: ...

    def compute_digest(self) -> str: ...


@dataclass(frozen=True)
class Tracks:
    """The streams and channels to hear, by number from 1, or a stream by its language. Empty means the default."""

    streams: tuple[str, ...] = ()
    channels: tuple[int, ...] = ()

    @classmethod
    def parse(cls, stream: object = None, channel: object = None) -> "Tracks":
        channels = [{"left": "1", "right": "2"}.get(name, name) for name in _list_names(channel)]
        if not all(name.isdecimal() and 1 <= int(name) <= _MOST_CHANNELS for name in channels):
            raise InputError(f"A channel is a number from 1, left or right, or a list such as 3,4, and not {channel!r}")
        return cls(tuple(_list_names(stream)), tuple(map(int, channels)))

    def __bool__(self) -> bool:
        return bool(self.streams or self.channels)


def _list_names(value: object) -> list[str]:
    if value is None:
        return []
    parts = value if isinstance(value, list | tuple) else str(value).split(",")
    return list(dict.fromkeys(str(part).strip().lower() for part in parts))


def describe_cut(present_s: float, stated_s: float) -> str:
    return f"it is cut short: {present_s:.1f} s of a stated {stated_s:.1f}, so {stated_s - present_s:.1f} s is missing"


def fill_gap(rate: int, channels: int, count: int) -> Iterator[Block]:
    """Blocks of so many zeros, which take no memory."""
    for start in range(0, count, BLOCK_SAMPLES):
        yield Block(rate, np.broadcast_to(np.float32(0), (min(BLOCK_SAMPLES, count - start), channels)), gap=True)


def as_block(samples: object, rate: int, name: str, *, turn: bool = True) -> Block:
    """From floats in ±1 or full-scale integers. With `turn`, the channels are on whichever axis is shorter."""
    array = np.asarray(samples)
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu" or array.dtype == np.int64:
        raise InputError(f"{name}: expected floats or 8 to 32-bit integers in 1 or 2 dimensions")
    if array.ndim == 1:
        array = array[:, None]
    elif turn and len(array) < array.shape[1]:
        array = array.T
    if array.shape[1] > _MOST_CHANNELS:
        raise InputError(f"{name}: an array of shape {array.shape} has over {_MOST_CHANNELS} channels")
    kind, step = array.dtype.kind, np.float32(2.0 ** (1 - 8 * array.itemsize))
    array = array.astype(np.float32, copy=False)
    if kind != "f":
        array *= step
    if kind == "u":
        array -= 1
    return Block(int(rate), array)
