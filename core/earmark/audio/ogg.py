"""Ogg files, which a recording of a web stream chains end to end."""

import mmap
from collections.abc import Callable, Iterator
from pathlib import Path

MAGIC = b"OggS"
_FIRST_PAGE, _LATER_PAGE = MAGIC + b"\0\2", MAGIC + b"\0\0"
_HEADER_BYTES, _LAST_PAGE_FLAG = 27, 4
_CHUNK_BYTES = 1 << 16


class Link:
    """Reads one link of a chain as if it were a whole file. FFmpeg cannot follow a change of rate between links."""

    def __init__(self, read: Callable[[int], bytes], held: bytes) -> None:
        self.held = held
        self._read = read
        self._in_body = False

    def read(self, size: int) -> bytes:
        ended = False
        while len(self.held) < 2 * len(_FIRST_PAGE) and not ended:
            more = self._read(_CHUNK_BYTES)
            self.held, ended = self.held + more, not more
        body = 0 if self._in_body else self.held.find(_LATER_PAGE)
        stop = self.held.find(_FIRST_PAGE, body) if body >= 0 else -1
        if stop < 0:
            stop = len(self.held) if ended else len(self.held) - len(_FIRST_PAGE)  # The rest may start a page.
        stop = min(stop, size)
        self._in_body = 0 <= body < stop or self._in_body
        data, self.held = self.held[:stop], self.held[stop:]
        return data


def split_chain(read: Callable[[int], bytes], start: bytes) -> Iterator[Link]:
    """Each link, which must be read before the next is asked for. `start` has been read already."""
    while start:
        link = Link(read, start)
        yield link
        while link.read(_CHUNK_BYTES):
            pass
        start = link.held


def is_whole(path: Path) -> bool:
    """Whether the file is one stream, with every page in its place, and with an end."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        at = number = flags = 0
        while at < len(data):
            header = data[at : at + _HEADER_BYTES]
            if len(header) < _HEADER_BYTES or header[:4] != MAGIC or int.from_bytes(header[18:22], "little") != number:
                return False
            flags, segments = header[5], header[-1]
            at += _HEADER_BYTES + segments + sum(data[at + _HEADER_BYTES : at + _HEADER_BYTES + segments])
            number += 1
        return at == len(data) and bool(flags & _LAST_PAGE_FLAG)
