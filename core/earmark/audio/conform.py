"""Turning blocks of any rate and layout into 16 kHz mono."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from earmark.audio.blocks import SAMPLE_RATE, Block, Notes, Samples
from earmark_scorer import InputError

_RATES = range(1000, 768_001)
_LEAST_GAP_S = 0.5
"""A shorter gap, such as a lost packet leaves, is a pause that labels may run through."""
_OPPOSED, _ALIKE = -0.5, 0.3
_MEMORY_S = 2.0
_STRIDE = 31


def conform(blocks: Iterable[Block], name: str, notes: Notes) -> Iterator[Samples]:
    """The rate and the layout may change midway. An empty block is passed on."""
    mixer = Downmixer()
    for rate, run in groupby(_note_gaps(blocks, notes), key=lambda block: block.rate):
        if rate not in _RATES:
            raise InputError(f"{name}: a sample rate of {rate} Hz is outside {_RATES[0]} to {_RATES[-1]} Hz")
        yield from resample((_check_finite(mixer.mix(block), name) for block in run), rate, SAMPLE_RATE)


def _note_gaps(blocks: Iterable[Block], notes: Notes) -> Iterator[Block]:
    now_s = 0.0
    for is_gap, run in groupby(blocks, key=lambda block: block.gap):
        start_s, place = now_s, len(notes.gaps)
        for block in run:
            now_s += len(block.samples) / max(block.rate, 1)
            if is_gap and now_s - start_s >= _LEAST_GAP_S:
                notes.gaps[place:] = [(round(start_s, 3), round(now_s, 3))]
            yield block


def _check_finite(samples: Samples, name: str) -> Samples:
    if not np.isfinite(samples).all():
        raise InputError(f"{name}: the audio holds NaN or infinite samples")
    return samples


class Downmixer:
    """The mean of the channels, in which one that opposes the strongest is turned over, so that none cancels."""

    def __init__(self) -> None:
        self._products = np.zeros((0, 0))
        self._signs = np.ones(0, np.float32)

    def mix(self, block: Block) -> Samples:
        channels = block.samples.shape[1]
        if channels == 1 or block.gap or not len(block.samples):
            return np.ascontiguousarray(block.samples[:, 0])
        if channels != len(self._signs):
            self._products, self._signs = np.zeros((channels, channels)), np.ones(channels, np.float32)
        with np.errstate(all="ignore"):  # A silent channel has no correlation, and NaN is refused after this.
            self._follow_polarity(block)
            return np.asarray(block.samples @ (self._signs / channels))

    def _follow_polarity(self, block: Block) -> None:
        some = block.samples[::_STRIDE].astype(np.float64)
        some -= some.mean(axis=0)
        self._products *= np.exp(-len(block.samples) / block.rate / _MEMORY_S)
        self._products += some.T @ some
        powers = self._products.diagonal()
        strongest = powers.argmax()
        correlations = self._products[strongest] / np.sqrt(powers * powers[strongest])
        self._signs[correlations < _OPPOSED] = -self._signs[strongest]
        self._signs[correlations > _ALIKE] = self._signs[strongest]


def resample(blocks: Iterable[Samples], rate: int, new_rate: int) -> Iterator[Samples]:
    if rate == new_rate:
        yield from blocks
        return
    import soxr

    stream = soxr.ResampleStream(rate, new_rate, 1, dtype="float32")
    for block in blocks:
        yield stream.resample_chunk(block) if len(block) else block
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)
