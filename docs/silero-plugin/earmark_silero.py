"""Wrapping another maker's model as a segmenter: Silero VAD, run by onnxruntime, which covers speech alone."""

from dataclasses import dataclass
from importlib.metadata import distribution
from typing import ClassVar

import numpy as np

from earmark import SAMPLE_RATE, Decision, Frames, hookimpl, threads

HOP, LOOK_BACK = 512, 64  # samples that the model takes at each step


def open_model():
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    # Found through the package's metadata, because importing silero_vad would load PyTorch.
    model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    return onnxruntime.InferenceSession(str(model), options)


@dataclass(frozen=True)
class Silero:
    """Silero VAD. Smoothing bridges the pauses that broadcast references count as speech."""

    layers: ClassVar[tuple[str, ...]] = ("sp",)
    decision: ClassVar[Decision] = Decision(threshold=0.3, smooth_s=2.0)

    def scores(self, audio):
        samples = audio.samples()
        padded = np.pad(samples, (LOOK_BACK, -len(samples) % HOP))
        steps = np.lib.stride_tricks.sliding_window_view(padded, LOOK_BACK + HOP)[::HOP]
        model, scores, (h, c) = open_model(), [], np.zeros((2, 1, 1, 128), np.float32)
        for first in range(0, len(steps), 256):
            speech, h, c = model.run(None, {"input": steps[first : first + 256].copy(), "h": h, "c": c})
            scores.append(speech)
        return Frames(np.concatenate(scores), HOP / SAMPLE_RATE)


@hookimpl
def earmark_segmenters():
    return {"my-silero": Silero()}
