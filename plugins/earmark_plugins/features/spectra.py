"""Short-time power spectra in blocks. Features that use the same frames share one FFT."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark import SAMPLE_RATE, Audio, Frames
from earmark_plugins.framing import Framing
from earmark_plugins.limits import require_within

Matrix = NDArray[np.float32]

POWER_FLOOR = np.float32(1e-8)  # about the noise of 16-bit rounding in one bin; keeps digital silence finite
_BLOCK_SAMPLES = 1 << 17  # frames × window: a block's spectra stay in the processor's cache


@dataclass(frozen=True)
class Spectral(ABC):
    """A feature that is a function of the power spectra of Hamming-windowed frames."""

    window_s: float = 0.025
    hop_s: float = 0.01

    def __post_init__(self) -> None:
        require_within(self, window_s=(0.005, 1), hop_s=(0.001, self.window_s))

    @abstractmethod
    def of_power(self, power: Matrix, before: Matrix) -> Matrix:
        """frames × values from frames × bins. `before` is the one spectrum that precedes them."""

    @property
    def framing(self) -> tuple[int, int]:
        """Window and hop, in samples."""
        return round(self.window_s * SAMPLE_RATE), round(self.hop_s * SAMPLE_RATE)

    @property
    def bins_hz(self) -> NDArray[np.floating]:
        return np.fft.rfftfreq(self.framing[0], 1 / SAMPLE_RATE)

    def __call__(self, audio: Audio) -> Frames:
        return SharedSpectra((self,))(audio)


@dataclass(frozen=True)
class SharedSpectra:
    """Spectral features with one framing, side by side, from one pass over the audio."""

    parts: tuple[Spectral, ...]

    def __call__(self, audio: Audio) -> Frames:
        window, hop = self.parts[0].framing
        before = np.zeros((1, window // 2 + 1), np.float32)
        blocks = [np.hstack([part.of_power(before, before) for part in self.parts])[:0]]
        # More threads would not help such small products, and would change their rounding, and so a trained model.
        with _find_thread_pools().limit(limits=1, user_api="blas"):
            for power in power_spectra(audio, window, hop):
                blocks.append(np.hstack([part.of_power(power, before) for part in self.parts]))
                before = power[-1:]
        return Frames(np.concatenate(blocks), hop / SAMPLE_RATE)


@functools.cache
def _find_thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def power_spectra(audio: Audio, window: int, hop: int) -> Iterator[Matrix]:
    """Blocks of frames × bins. Frame i is centred on the middle of hop i, with zeros beyond the ends."""
    from scipy.fft import rfft

    from earmark_plugins.features.kernels import square_magnitudes, taper_frames

    taper = np.hamming(window).astype(np.float32)
    for samples in Framing.centred(window, hop).cut_runs(audio.blocks(), max(1, _BLOCK_SAMPLES // window)):
        yield square_magnitudes(rfft(taper_frames(samples, taper, hop)))
