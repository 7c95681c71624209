"""Splits lines at white space with array operations, so a large file costs no Python for each line."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import at_line
from ..timeline import Indices
from .text import read_text

LONGEST_FIELD = 2000  # bytes
_MOST_EXACT_DIGITS = 15
_BLOCK = 1 << 18  # bytes; the arrays made from a block stay in the processor's cache


class Fields:
    """Whole lines of a file, less the empty ones and the comments, which start with `;` or `#`.

    Row `i` is line `lines[i]` and has `counts[i]` fields.
    """

    def __init__(self, path: Path, block: bytes, first_line: int) -> None:
        self.path = path
        self._bytes = np.frombuffer(b"\n" + block + b"\n" + b" " * LONGEST_FIELD, np.uint8)
        blank = self._bytes <= ord(" ")
        edges = np.flatnonzero(blank[1:] != blank[:-1]) + 1
        self._starts, self._ends = edges[::2], edges[1::2]
        firsts = np.searchsorted(self._starts, np.flatnonzero(self._bytes == ord("\n")))
        counts = np.diff(firsts)
        filled = np.flatnonzero(counts)
        initials = self._bytes[self._starts[firsts[filled]]]
        kept = filled[(initials != ord(";")) & (initials != ord("#"))]
        self._firsts, self.counts, self.lines = firsts[kept], counts[kept], kept + first_line
        self.next_line = first_line + len(counts)

    def column(self, place: int, rows: Indices | slice = slice(None)) -> NDArray[np.bytes_]:
        """Field `place` of the given rows, all of which must have it."""
        fields = self._firsts[rows] + place
        starts = self._starts[fields]
        lengths = self._ends[fields] - starts
        width = int(lengths.max(initial=1))
        if width > LONGEST_FIELD:
            line = self.lines[rows][lengths.argmax()]
            raise at_line(self.path, line, f"field {place + 1} is longer than {LONGEST_FIELD:,} bytes")
        windows = np.ndarray(len(self._bytes) - width + 1, f"S{width}", self._bytes, strides=(1,))
        cells: NDArray[np.bytes_] = windows[starts]
        if lengths.min(initial=width) < width:
            cells.view(np.uint8).reshape(-1, width)[...] *= np.arange(width) < lengths[:, None]
        return cells


def read_plain_decimals(cells: NDArray[np.bytes_]) -> NDArray[np.float64] | None:
    """The values that `float` gives, if every cell is a few digits with at most one point. Otherwise None."""
    if cells.itemsize > _MOST_EXACT_DIGITS:
        return None
    signs = cells.view(np.uint8).reshape(len(cells), cells.itemsize).T.copy()
    digits, points = signs - np.uint8(ord("0")), signs == ord(".")
    is_digit = digits < 10
    if not ((is_digit | points | (signs == 0)).all() and is_digit[0].all() and points.sum(axis=0).max(initial=0) < 2):
        return None
    whole, scale, after_point = np.zeros(len(cells)), np.ones(len(cells)), np.zeros(len(cells), np.bool_)
    for digit, present, point in zip(digits, is_digit, points, strict=True):
        whole = np.where(present, whole * 10 + digit, whole)
        scale = np.where(present & after_point, scale * 10, scale)
        after_point |= point
    return whole / scale


def blocks_of_fields(path: Path) -> Iterator[Fields]:
    """The file as one or more blocks."""
    data, start, line = read_text(path).replace("\N{NO-BREAK SPACE}", " ").encode(), 0, 1
    while start <= len(data):
        end = data.find(b"\n", start + _BLOCK)
        end = len(data) if end < 0 else end
        fields = Fields(path, data[start:end], line)
        yield fields
        start, line = end + 1, fields.next_line
