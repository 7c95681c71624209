"""YAMNet, which gives the 521 classes of AudioSet for each 0.975 s."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np

from earmark import SAMPLE_RATE, Audio, Decision, Frames, cached, threads
from earmark_plugins.framing import Framing
from earmark_plugins.peers.weights import LOCAL, describe_missing, find_models_folder, join_rows

_SOURCE = "github.com/tensorflow/tflite-support, where it is called yamnet_audio_classifier_with_metadata.tflite"
_FRAMING = Framing.centred(window=15_600, hop=7680)
_CLASSES, _BATCH = 521, 16
_COLUMNS = {"sp": np.r_[0:13], "mu": np.r_[24:33, 132:277], "no": np.r_[46:132, 277:494, 507:518]}
"""Speech and shouts; singing and music; and the sounds of crowds, animals, nature and things."""


@dataclass(frozen=True)
class _Yamnet:
    weights: Path = field(default_factory=lambda: find_models_folder() / "yamnet/yamnet.tflite", metadata=LOCAL)
    requires: ClassVar[dict[str, str]] = {"ai_edge_litert": "pip install ai-edge-litert"}

    def missing(self) -> str | None:
        return describe_missing([self.weights], _SOURCE)


@dataclass(frozen=True)
class YamnetClasses(_Yamnet):
    """YAMNet's probabilities of AudioSet's 521 classes, every 0.48 s."""

    def __call__(self, audio: Audio) -> Frames:
        from ai_edge_litert.interpreter import Interpreter

        model, rows = Interpreter(model_content=self.weights.read_bytes(), num_threads=threads()), []
        with _hushing():
            model.allocate_tensors()
        source, result = model.get_input_details()[0]["index"], model.get_output_details()[0]["index"]
        for samples in _FRAMING.cut_runs(audio.blocks(), _BATCH):
            for frame in _FRAMING.view_frames(samples):
                model.set_tensor(source, frame)
                model.invoke()
                rows.append(model.get_tensor(result))
        return Frames(join_rows(rows, _CLASSES), _FRAMING.hop / SAMPLE_RATE)


@dataclass(frozen=True)
class Yamnet(_Yamnet):
    """YAMNet, with its classes gathered into speech, music and noise."""

    opt_in: ClassVar[bool] = True
    decision: ClassVar[Decision] = Decision(threshold=0.3, smooth_s=2.0, probabilities=True)

    def scores(self, audio: Audio) -> Frames:
        classes = cached(YamnetClasses(self.weights), audio)
        columns = [classes.values[:, own].max(axis=1) for own in _COLUMNS.values()]
        return Frames(np.column_stack(columns), classes.hop_s, tuple(_COLUMNS))


@contextmanager
def _hushing() -> Iterator[None]:
    """LiteRT announces its choice of kernels on standard error, and has no switch for that."""
    saved = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
