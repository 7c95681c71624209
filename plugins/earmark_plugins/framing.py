"""Cutting a stream of samples into frames, and a stream of frames into chunks with context, in constant memory.

An empty block from a live source asks for all that can be given now. It is passed on, after that.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Framing:
    """Frame i starts `lead` samples before hop i does, with zeros beyond the ends. Frames come in whole `group`s."""

    window: int
    hop: int
    lead: int
    group: int = 1

    @classmethod
    def centred(cls, window: int, hop: int, group: int = 1) -> "Framing":
        return cls(window, hop, (window - hop) // 2, group)

    def cut_runs(self, blocks: Iterable[Floats], frames: int) -> Iterator[Floats]:
        """Runs of samples that each hold so many frames, however the decoder cut its blocks. Some are shorter."""
        overlap, unit = self.window - self.hop, self.group * self.hop
        held = np.zeros(self.lead, np.float32)
        for block in blocks:
            held = np.concatenate([held, block])
            step = frames * self.hop if len(block) else (len(held) - overlap) // unit * unit
            while step > 0 and len(held) >= step + overlap:
                yield held[: step + overlap]
                held = held[step:]
            if not len(block):
                yield block
        if (left := len(held) - self.lead) > 0:
            yield np.pad(held, (0, left + -left % unit + overlap - len(held)))

    def view_frames(self, run: Floats) -> Floats:
        """Frames × samples, without a copy."""
        return sliding_window_view(run, self.window)[:: self.hop]


def cut_chunks(pieces: Iterable[Floats], size: int, reach: int, least: int) -> Iterator[tuple[Floats, slice]]:
    """Overlapping stretches of rows. Each comes with the `size` rows of it that have `reach` rows on both sides.

    A live source gets a chunk as soon as `least` rows have.
    """
    held: list[Floats] = []
    count = first = 0
    for piece in pieces:
        held.append(piece)
        count += len(piece)
        wanted = size if len(piece) else max(least, count - first - reach)
        while count >= first + wanted + reach:
            rows, stop = np.concatenate(held), first + wanted
            yield rows[: stop + reach], slice(first, stop)
            first = min(stop, reach)
            held = [rows[stop - first :]]
            count = len(held[0])
    if count > first:
        yield np.concatenate(held), slice(first, None)
