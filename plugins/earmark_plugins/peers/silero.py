"""Silero VAD, which finds speech alone. The weights come with its package."""

from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

import numpy as np

from earmark import SAMPLE_RATE, Audio, Decision, Frames, cached
from earmark_plugins.framing import Framing
from earmark_plugins.peers.weights import LOCAL, find_models_folder, join_rows

_FILE = "silero_vad_16k_sequence.onnx"
_FRAMING = Framing(window=576, hop=512, lead=64)
_BATCH, _STATE = 256, 128


def _find_weights() -> Path:
    """The package is not imported, since that would load PyTorch."""
    own, package = find_models_folder() / "silero" / _FILE, find_spec("silero_vad")
    if own.is_file() or not (package and package.origin):
        return own
    return Path(package.origin).with_name("data") / _FILE


@dataclass(frozen=True)
class _Silero:
    weights: Path = field(default_factory=_find_weights, metadata=LOCAL)

    def missing(self) -> str | None:
        if self.weights.is_file():
            return None
        return "needs Silero's weights; install them with: pip install --no-deps 'silero-vad>=6.3,<7'"


@dataclass(frozen=True)
class SileroSpeech(_Silero):
    """Silero VAD's probability of speech, every 32 ms."""

    def __call__(self, audio: Audio) -> Frames:
        from earmark_plugins.runtime import open_session

        session, pieces = open_session(self.weights.read_bytes()), []
        hidden, cell = np.zeros((2, 1, 1, _STATE), np.float32)
        for samples in _FRAMING.cut_runs(audio.blocks(), _BATCH):
            inputs = {"input": _FRAMING.view_frames(samples).copy(), "h": hidden, "c": cell}
            speech, hidden, cell = session.run(None, inputs)
            pieces.append(speech.reshape(-1, 1))
        return Frames(join_rows(pieces, 1), _FRAMING.hop / SAMPLE_RATE, ("sp",))


@dataclass(frozen=True)
class SileroVad(_Silero):
    """Silero VAD, with its makers' lengths. One threshold stands for their two, of 0.5 to start and 0.35 to end."""

    layers: ClassVar[tuple[str, ...]] = ("sp",)
    opt_in: ClassVar[bool] = True
    decision: ClassVar[Decision] = Decision(0.4, least_length_s=0.25, least_gap_s=0.13, pad_s=0.03, probabilities=True)

    def scores(self, audio: Audio) -> Frames:
        return cached(SileroSpeech(self.weights), audio)
