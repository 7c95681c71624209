"""The network's input: mel power spectra, 64 ms long and 20 ms apart, eight to a step of its output.

Saved models depend on every number here.
"""

import functools
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from earmark import SAMPLE_RATE, extracting
from earmark_plugins.framing import Floats, Framing

BANDS, WINDOW, HOP, FRAMES_PER_STEP = 128, 1024, 320, 8
STEP_S = FRAMES_PER_STEP * HOP / SAMPLE_RATE
_LOWEST_HZ, _HIGHEST_HZ = 40, 7800
_BATCH = 256  # Frames transform at once: few enough to stay in the processor's cache.
_FRAMING = Framing.centred(WINDOW, HOP, FRAMES_PER_STEP)


def band_edges_hz() -> NDArray[np.float64]:
    """Band i is a triangle from edge i to edge i + 2. The edges are evenly spaced in mels."""
    return np.asarray(np.geomspace(700 + _LOWEST_HZ, 700 + _HIGHEST_HZ, BANDS + 2) - 700)


@functools.cache
def filters() -> Floats:
    """Bins × bands, scaled so that a frame's bands add up to the mean square of its samples."""
    hz, edges = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE), band_edges_hz()
    triangles = np.stack([np.interp(hz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)], axis=1)
    return np.asarray(triangles * 2 / np.sum(_window() ** 2), np.float32)


@functools.cache
def _filter_blocks() -> list[tuple[slice, Floats]]:
    """The bands in blocks of eight, each with only the bins that it covers, which saves most of the product.

    A bin has two rows, so that the product also adds the squares of its real and imaginary parts.
    """
    blocks = np.hsplit(filters().repeat(2, axis=0), BANDS // 8)
    covered = [slice(rows[0], rows[-1] + 1) for rows in (np.flatnonzero(one.any(axis=1)) for one in blocks)]
    return [(rows, one[rows].copy()) for rows, one in zip(covered, blocks, strict=True)]


@functools.cache
def _window() -> Floats:
    return np.hanning(WINDOW + 1)[:-1].astype(np.float32)


def transform(samples: Floats) -> NDArray[np.complex64]:
    """The spectrum of each whole window."""
    # With a norm, numpy stays in single precision, which is nearly twice as fast.
    return np.asarray(np.fft.rfft(_FRAMING.view_frames(samples) * _window(), norm="ortho"))


def _compute_mel_power(samples: Floats) -> Floats:
    parts = transform(samples).view(np.float32)
    np.square(parts, out=parts)
    return np.hstack([parts[:, rows] @ weights for rows, weights in _filter_blocks()])


def stream_spectra(blocks: Iterable[Floats]) -> Iterator[Floats]:
    """Frames × bands, in whole steps. Frame i is centred on sample (i + ½)·HOP; zeros fill up the last step."""
    for samples in _FRAMING.cut_runs(blocks, _BATCH):
        with extracting():
            spectra = _compute_mel_power(samples) if len(samples) else np.zeros((0, BANDS), np.float32)
        yield spectra


def compute_spectra(blocks: Iterable[Floats]) -> Floats:
    return np.concatenate([np.zeros((0, BANDS), np.float32), *stream_spectra(blocks)])
