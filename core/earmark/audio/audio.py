"""One recording, with no labels on it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from earmark.audio.decode import BLOCK_SAMPLES, SAMPLE_RATE, Samples, conformed, decode
from earmark.audio.frames import Frames
from earmark.cache.meter import uncharged
from earmark.files import digest_of
from earmark_scorer import InputError, Timeline

_MOST_CHANNELS = 64


class Audio:
    """A recording as 16 kHz mono float32 samples. Nothing is decoded until it is asked for.

    `keep` lists sorted `(start s, end s)` stretches, which are joined; the rest is left out.
    `duration` and `digest` spare the work of finding them where they are already known.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        id: str | None = None,
        keep: Sequence[tuple[float, float]] | None = None,
        duration: float | None = None,
        digest: str | None = None,
    ) -> None:
        self.path: Path | None = Path(path)
        self.id = Path(path).stem if id is None else id
        self.memo: dict[str, object] = {}
        self._array = np.zeros(0, np.float32)
        self._keep = keep and [(round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)) for start, end in keep]
        self._duration = duration
        self._digest = digest

    @classmethod
    def from_array(cls, samples: ArrayLike, rate: int = SAMPLE_RATE, id: str = "audio") -> Audio:
        """Audio from floats in ±1 or full-scale integers: mono, or with channels on the shorter axis."""
        array = np.asarray(samples)
        if array.ndim not in (1, 2) or array.dtype.kind not in "fiu" or array.dtype == np.int64:
            raise InputError(f"{id}: expected floats or 8 to 32-bit integers in 1 or 2 dimensions")
        array = array[:, None] if array.ndim == 1 else array.T if len(array) < array.shape[1] else array
        if array.shape[1] > _MOST_CHANNELS:
            raise InputError(f"{id}: an array of shape {array.shape} has over {_MOST_CHANNELS} channels")
        if array.dtype.kind != "f":
            full_scale = np.float32(2 ** (8 * array.itemsize - 1))
            array = array / full_scale - (array.dtype.kind == "u")
        blocks = list(conformed([(int(rate), array.astype(np.float32, copy=False))], id))
        audio = cls(id, id=id)
        audio.path = None
        if blocks:
            audio._array = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        audio._duration = len(audio._array) / SAMPLE_RATE
        return audio

    @property
    def duration(self) -> float:
        """Seconds. Counted by decoding, since headers can be wrong; free once `blocks()` has ended."""
        if self._duration is None:
            self._duration = sum(map(len, self.blocks())) / SAMPLE_RATE
        return self._duration

    @property
    def digest(self) -> str:
        """A hash of the content, which names this audio in the cache."""
        if self._digest is None and self.path is None:
            self._digest = hashlib.sha256(self._array.tobytes()).hexdigest()
        elif self._digest is None and self.path is not None:
            self._digest = digest_of(self.path)
        return f"{self._digest}{self._keep or ''}"

    def blocks(self) -> Iterator[Samples]:
        """Stream the samples, in blocks of no fixed size."""
        blocks, count = self._kept(self._all_blocks()), 0
        while True:
            with uncharged():
                block = next(blocks, None)
            if block is None:
                break
            count += len(block)
            yield block
        self._duration = count / SAMPLE_RATE

    def samples(self) -> Samples:
        """All the samples: 230 MB for an hour."""
        with uncharged():
            return np.concatenate([np.zeros(0, np.float32), *self.blocks()])

    def features(self, name: str) -> Frames:
        """A feature plugin's frames, by its name or by an expression such as `deltas(mfcc+energy)`."""
        from earmark.cache.steps import cached_features

        return cached_features(name, self)

    def _all_blocks(self) -> Iterator[Samples]:
        if self.path is not None:
            return decode(self.path)
        return (self._array[at : at + BLOCK_SAMPLES].copy() for at in range(0, len(self._array), BLOCK_SAMPLES))

    def _kept(self, blocks: Iterator[Samples]) -> Iterator[Samples]:
        if not self._keep:
            yield from blocks
            return
        at = 0
        for block in blocks:
            for start, end in self._keep:
                if start < at + len(block) and end > max(at, start):
                    yield block[max(start - at, 0) : end - at]
            at += len(block)
            if at >= self._keep[-1][1]:
                return

    def __repr__(self) -> str:
        return f"Audio({self.id!r})"


Examples = Sequence[tuple[Audio, Timeline]]
"""What `fit` is given: recordings with their references."""
