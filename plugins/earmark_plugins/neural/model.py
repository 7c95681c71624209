"""Running a trained network over audio of any length, with onnxruntime and in constant memory."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark import LAYERS, Audio, Frames, Timeline, threads, to_timeline
from earmark_plugins.neural.spectra import BANDS, FRAMES_PER_STEP, STEP_S, Floats, stream_spectra

REACH_STEPS = 72
"""No output depends on input further away than this, so chunks that overlap by it join without a seam."""
_CHUNK_STEPS = 1024
_AUDIBLE_DB, _LOUD_DB, _PAUSE_STEPS = (-80, -70), (-55, -45), 4


@functools.cache
def shipped_graph() -> NDArray[np.uint8]:
    return np.frombuffer(Path(__file__).with_name("weights.onnx").read_bytes(), np.uint8)


@dataclass(frozen=True, eq=False)
class NeuralModel:
    """`graph` holds the bytes of an ONNX file that maps mel power spectra to a logit for each step and layer."""

    graph: NDArray[np.uint8]
    threshold: float
    smooth_s: float

    def segment(self, audio: Audio) -> Timeline:
        return self.timeline(self.scores(audio), audio.duration)

    def scores(self, audio: Audio) -> Frames:
        """Each layer's probability, every 160 ms."""
        session = _session(self.graph.tobytes(), threads())
        scores = [np.zeros((0, len(LAYERS)), np.float32)]
        for spectra, wanted in _chunks(stream_spectra(audio.blocks())):
            logits = session.run(None, {"spectra": spectra[None]})[0][0]
            scores.append(_with_level(0.5 + 0.5 * np.tanh(logits / 2), spectra)[wanted])
        return Frames(np.concatenate(scores), STEP_S, LAYERS)

    def timeline(self, scores: Frames, duration: float) -> Timeline:
        return to_timeline(scores, duration, threshold=self.threshold, smooth_s=self.smooth_s)


@functools.lru_cache(maxsize=2)
def _session(graph: bytes, thread_count: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # It would keep a second set of buffers for each length of input.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _chunks(pieces: Iterable[Floats]) -> Iterator[tuple[Floats, slice]]:
    """Overlapping stretches of spectra, each with the steps whose whole context lies inside it."""
    held, first = [np.zeros((0, BANDS), np.float32)], 0
    size = (_CHUNK_STEPS + 2 * REACH_STEPS) * FRAMES_PER_STEP
    for piece in pieces:
        held.append(piece)
        while sum(map(len, held)) > size:
            spectra = np.concatenate(held)
            yield spectra[:size], slice(first, -REACH_STEPS)
            held, first = [spectra[_CHUNK_STEPS * FRAMES_PER_STEP :]], REACH_STEPS
    if len(spectra := np.concatenate(held)):
        yield spectra, slice(first, None)


def _with_level(scores: Floats, spectra: Floats) -> Floats:
    """Add what the network cannot tell, being deaf to absolute level.

    Silence has no label. Sound that stays loud and is neither speech nor music is noise, and no recording's floor.
    """
    power = spectra.reshape(-1, FRAMES_PER_STEP * BANDS).sum(axis=1) / FRAMES_PER_STEP
    nearby_db = sliding_window_view(np.pad(10 * np.log10(power + 1e-20), _PAUSE_STEPS, "edge"), 2 * _PAUSE_STEPS + 1)
    audible = np.interp(nearby_db.max(axis=1), _AUDIBLE_DB, [0, 1])
    loud = np.interp(nearby_db.min(axis=1), _LOUD_DB, [0, 1])
    speech, music, noise = scores.T
    noise = np.maximum(noise, loud * (1 - np.maximum(speech, music)) ** 2)
    return np.asarray(np.stack([speech, music, noise], axis=1) * audible[:, None], np.float32)
