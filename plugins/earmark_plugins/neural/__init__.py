"""`neural`: a small pretrained network with an independent output for speech, for music and for noise."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from earmark import InputError, hookimpl

if TYPE_CHECKING:
    from earmark import Audio, Examples, Frames, Timeline
    from earmark_plugins.neural.model import NeuralModel


@dataclass(frozen=True)
class Neural:
    """A small pretrained network; `earmark train` fine-tunes it.

    A layer is on where its score, averaged over `smooth_s`, is above `threshold`.
    `passes` (over the examples) and `seed` matter only to fine-tuning.
    """

    threshold: float = 0.5
    smooth_s: float = 2.0
    passes: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.threshold < 1:
            raise InputError(f"threshold must lie between 0 and 1, not {self.threshold}")
        if not 0 <= self.smooth_s <= 3600:
            raise InputError(f"smooth_s must be from 0 to 3600, not {self.smooth_s}")
        if self.passes < 1 or self.seed < 0:
            raise InputError("passes must be at least 1, and seed at least 0")

    def segment(self, audio: Audio) -> Timeline:
        return self._shipped().segment(audio)

    def scores(self, audio: Audio) -> Frames:
        return self._shipped().scores(audio)

    def timeline(self, scores: Frames, duration: float) -> Timeline:
        return self._shipped().timeline(scores, duration)

    def fit(self, examples: Examples) -> NeuralModel:
        require_training_extra("Fine-tuning neural")
        from earmark_plugins.neural.training.finetune import fine_tuned

        return fine_tuned(self._shipped(), examples, passes=self.passes, seed=self.seed)

    def _shipped(self) -> NeuralModel:
        from earmark_plugins.neural.model import NeuralModel, shipped_graph

        return NeuralModel(shipped_graph(), self.threshold, self.smooth_s)


def require_training_extra(job: str) -> None:
    if not (find_spec("torch") and find_spec("onnx")):
        raise InputError(
            f"{job} needs PyTorch and onnx, which come with the extra 'train': "
            'run pip install ".[train]" in Earmark\'s folder'
        )


@hookimpl
def earmark_segmenters() -> dict[str, object]:
    return {"neural": Neural()}
