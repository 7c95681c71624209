"""Silero VAD as an Earmark segmenter: a pretrained model, run by onnxruntime, that covers speech alone."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from typing import ClassVar

import numpy as np

from earmark import SAMPLE_RATE, Frames, hookimpl, threads, to_timeline

HOP, LOOK_BACK = 512, 64  # samples that the model takes at each step


@cache
def session():
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    # Found through the package's metadata, because importing silero_vad would load PyTorch.
    model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    return onnxruntime.InferenceSession(str(model), options)


def steps(audio):
    """Batches of model inputs, streamed. Zeros fill up the last step."""
    held = np.zeros(LOOK_BACK, np.float32)
    for block in audio.blocks():
        held = np.concatenate([held, block])
        if count := (len(held) - LOOK_BACK) // HOP:
            yield np.lib.stride_tricks.sliding_window_view(held, LOOK_BACK + HOP)[::HOP].copy()
            held = held[count * HOP :]
    if len(held) > LOOK_BACK:
        yield np.pad(held, (0, LOOK_BACK + HOP - len(held)))[None]


@dataclass(frozen=True)
class Silero:
    """Silero VAD. Smoothing bridges the pauses that broadcast references count as speech."""

    threshold: float = 0.3
    smooth_s: float = 2.0
    layers: ClassVar[tuple[str, ...]] = ("sp",)

    def segment(self, audio):
        scores, h, c = [np.zeros(0)], *np.zeros((2, 1, 1, 128), np.float32)
        for batch in steps(audio):
            speech, h, c = session().run(None, {"input": batch, "h": h, "c": c})
            scores.append(speech)
        frames = Frames(np.concatenate(scores), HOP / SAMPLE_RATE)
        return to_timeline(frames, audio.duration, layers=self.layers, threshold=self.threshold, smooth_s=self.smooth_s)


@hookimpl
def earmark_segmenters():
    return {"silero-vad": Silero()}
