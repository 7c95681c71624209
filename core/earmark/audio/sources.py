"""The sources of blocks: a file, a pipe, an array, or blocks that a program hands over."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from earmark.audio.blocks import BLOCK_SAMPLES, Block, Notes, Tracks, as_block
from earmark.files import digest_of
from earmark_scorer import InputError

_FILE_BLOCK_S, _LIVE_BLOCK_S = 2.0, 0.5
_START_BYTES = 12
_ALL = Tracks()


@dataclass(frozen=True)
class FileSource:
    path: Path
    tracks: Tracks = _ALL

    @property
    def name(self) -> str:
        return str(self.path)

    def compute_digest(self) -> str:
        return name_tracks(digest_of(self.path), self.tracks)

    def read(self, notes: Notes, /) -> Iterator[Block]:
        if not self.path.is_file():
            raise InputError(f"{self.path}: no such audio file")
        return _pick_channels(self._decode(notes), self.tracks, self.name, notes)

    def _decode(self, notes: Notes) -> Iterator[Block]:
        from earmark.audio.sound_files import open_sound, read_sound

        with self.path.open("rb", buffering=0) as file:
            start = file.read(_START_BYTES)
            if not start:
                raise InputError(f"{self.path}: the file is empty")
            file.seek(0)
            has_one_stream = self.tracks.streams in ((), ("1",))
            if has_one_stream and (sound := open_sound(file, self.path, start)) is not None:
                with sound:
                    yield from read_sound(sound, self.path, notes)
                return
            from earmark.audio.containers import Decoder

            file.seek(0)
            yield from Decoder(self.name, self.tracks.streams, notes, _FILE_BLOCK_S).read(file, start)


def name_tracks(digest: str, tracks: Tracks) -> str:
    """A digest that also says which part of the file is heard."""
    return hashlib.sha256(f"{digest} {tracks}".encode()).hexdigest() if tracks else digest


@dataclass(frozen=True)
class PipeSource:
    """Any streamable format, from an open file descriptor. It can be read once."""

    descriptor: int
    tracks: Tracks = _ALL
    name: str = "standard input"

    def compute_digest(self) -> str:
        return self.name

    def read(self, notes: Notes, /) -> Iterator[Block]:
        from earmark.audio.containers import Decoder

        pipe = _Pipe(self.descriptor)
        if not pipe.start:
            raise InputError(f"{self.name}: is empty")
        blocks = Decoder(self.name, self.tracks.streams, notes, _LIVE_BLOCK_S).read(pipe, pipe.start)
        yield from _pick_channels(blocks, self.tracks, self.name, notes)


class _Pipe:
    """Gives what has arrived, without waiting for more, and cannot seek."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self.start = b""
        while len(self.start) < _START_BYTES and (more := os.read(descriptor, _START_BYTES - len(self.start))):
            self.start += more
        self._unread = self.start

    def read(self, size: int) -> bytes:
        data, self._unread = self._unread[:size], self._unread[size:]
        return data or os.read(self._descriptor, size)


@dataclass(frozen=True)
class ArraySource:
    block: Block = field(repr=False)
    name: str

    def compute_digest(self) -> str:
        rate, samples, _ = self.block
        return hashlib.sha256(f"{rate} {samples.shape}".encode() + samples.tobytes()).hexdigest()

    def read(self, notes: Notes, /) -> Iterator[Block]:
        rate, samples, _ = self.block
        return (Block(rate, samples[at : at + BLOCK_SAMPLES].copy()) for at in range(0, len(samples), BLOCK_SAMPLES))


@dataclass(frozen=True)
class BlockSource:
    """Arrays of samples, or of samples × channels, as a program comes by them. It can be read once."""

    arrays: Iterable[object]
    rate: int
    name: str = "the blocks"

    def compute_digest(self) -> str:
        return self.name

    def read(self, notes: Notes, /) -> Iterator[Block]:
        for array in self.arrays:
            block = as_block(array, self.rate, self.name, turn=False)
            yield Block(block.rate, block.samples.copy())  # A recorder may fill the same array again.
            yield Block(block.rate, block.samples[:0])


def _pick_channels(blocks: Iterable[Block], tracks: Tracks, name: str, notes: Notes) -> Iterator[Block]:
    if not tracks.channels:
        yield from blocks
        return
    places = [number - 1 for number in tracks.channels]
    picked = f"channel {','.join(map(str, tracks.channels))}"
    for block in blocks:
        count = block.samples.shape[1]
        if max(places) >= count:
            raise InputError(f"{name}: has {count} channel(s), and no channel {max(tracks.channels)}")
        if picked not in (notes.chosen or ""):
            notes.chosen = ", ".join(filter(None, [notes.chosen, f"{picked} of {count}"]))
        yield block._replace(samples=block.samples[:, places])
