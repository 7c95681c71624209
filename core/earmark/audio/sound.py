"""One recording's samples, with no labels on them."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from earmark.audio.ahead import ReadAhead
from earmark.audio.blocks import SAMPLE_RATE, Block, Notes, Samples, Source
from earmark.audio.conform import conform
from earmark.audio.sources import FileSource
from earmark.meter import uncharged
from earmark_scorer import InputError, Region
from earmark_scorer.errors import warn
from earmark_scorer.files import file_stem


class Sound:
    """A recording as 16 kHz mono float32 samples. Nothing is read from the source until it is asked for.

    `keep` lists sorted `(start s, end s)` stretches, which are joined; the rest is left out.
    `duration` and `digest` spare the work of finding them where they are already known.
    """

    def __init__(
        self,
        source: Source,
        id: str,
        *,
        keep: Region | None = None,
        duration: float | None = None,
        digest: str | None = None,
    ) -> None:
        self.id = id
        self.notes = Notes()
        self._source, self._keep, self._duration, self._digest = source, keep, duration, digest
        self._copy: Path | None = None
        self._warned = False

    @property
    def duration(self) -> float:
        """Seconds. Counted by decoding, since headers can be wrong; free once `blocks()` has ended."""
        if self._duration is None:
            self._duration = sum(map(len, self.blocks())) / SAMPLE_RATE
        return self._duration

    @property
    def digest(self) -> str:
        """A hash of the content."""
        if self._digest is None:
            self._digest = self._source.compute_digest()
        return f"{self._digest}{self._keep or ''}"

    @property
    def path(self) -> Path:
        """A file of this recording, for code that must open one. It is a copy, alone in a folder that is removed."""
        if self._copy is None:
            folder = tempfile.mkdtemp(prefix="earmark-")
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            with uncharged():
                self._copy = self._write_copy(Path(folder, file_stem(self.id)))
        return self._copy

    def blocks(self) -> Iterator[Samples]:
        """Stream the samples, in blocks of no fixed size."""
        return filter(len, self.live_blocks())

    def live_blocks(self) -> Iterator[Samples]:
        """The same, with an empty block wherever a live source has nothing more for now."""
        self.notes = Notes()
        blocks = conform(self._source.read(self.notes), self._source.name, self.notes)
        if self._keep:
            blocks = _keep_stretches(blocks, self._keep, SAMPLE_RATE)
        count = 0
        while True:
            with uncharged():
                block = next(blocks, None)
                if block is None:
                    self._finish(count)
                    return
            count += len(block)
            yield block

    def samples(self) -> Samples:
        """All the samples: 230 MB for an hour."""
        with uncharged():
            return np.concatenate([np.zeros(0, np.float32), *self.blocks()])

    def original(self) -> tuple[Samples, int]:
        """Samples × channels as they were recorded, and their rate. If either changes midway, the first holds."""
        with uncharged():
            blocks = list(self._source.read(Notes())) or [Block(SAMPLE_RATE, np.zeros((0, 1), np.float32))]
            rate, channels = blocks[0].rate, blocks[0].samples.shape[1]
            runs = groupby(blocks, lambda block: (block.rate, block.samples.shape[1]))
            parts = [_join(list(run), rate, channels) for _, run in runs]
            if self._keep:
                parts = [parts[0][:0], *_keep_stretches(parts, self._keep, rate)]
            return np.concatenate(parts), rate

    def _finish(self, count: int) -> None:
        if not count and self._duration != 0 and not self._keep:
            raise InputError(f"{self._source.name}: holds no samples")
        self._duration = count / SAMPLE_RATE
        if self.notes.problems and not self._warned:
            self._warned = True
            warn(f"{self._source.name}: {'; '.join(self.notes.problems)}")

    def _write_copy(self, stem: Path) -> Path:
        source = self._source.source if isinstance(self._source, ReadAhead) else self._source
        if isinstance(source, FileSource) and not source.tracks and not self._keep:
            return shutil.copyfile(source.path, stem.with_name(stem.name + source.path.suffix))
        import soundfile

        samples, rate = self.original()
        soundfile.write(path := stem.with_name(f"{stem.name}.wav"), samples.clip(-1, 1), rate, "PCM_16")
        return path

    def __repr__(self) -> str:
        return f"Audio({self.id!r})"


def _join(blocks: Sequence[Block], rate: int, channels: int) -> Samples:
    """Blocks of one shape, at this rate and with so many channels."""
    import soxr

    samples = np.concatenate([block.samples for block in blocks])
    if samples.shape[1] != channels:
        samples = samples.mean(axis=1, keepdims=True).repeat(channels, axis=1)
    return samples if blocks[0].rate == rate else np.asarray(soxr.resample(samples, blocks[0].rate, rate))


def _keep_stretches(blocks: Iterable[Samples], keep: Sequence[tuple[float, float]], rate: int) -> Iterator[Samples]:
    spans = [(round(start * rate), round(end * rate)) for start, end in keep]
    at = 0
    for block in blocks:
        for start, end in spans:
            if start < at + len(block) and end > max(at, start):
                yield block[max(start - at, 0) : end - at]
        at += len(block)
        if at >= spans[-1][1]:
            return
