"""`neural`: a small pretrained network with an independent output for speech, for music and for noise."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, ClassVar

from earmark import Decision, InputError, hookimpl
from earmark_plugins.limits import require_within

if TYPE_CHECKING:
    from earmark import Audio, Examples, Frames
    from earmark_plugins.framing import Floats
    from earmark_plugins.neural.model import TrainedNetwork

DECISION = Decision(threshold=0.5, smooth_s=0.8, probabilities=True)


@dataclass(frozen=True)
class Neural:
    """A small pretrained network; `earmark train` fine-tunes it.

    `passes` (over the examples) and `seed` matter only to fine-tuning.
    """

    passes: int = 10
    seed: int = 0
    default: ClassVar[bool] = True
    decision: ClassVar[Decision] = DECISION
    model_classes: ClassVar[tuple[str, ...]] = (
        "earmark_plugins.neural.model:TrainedNetwork",
        "earmark_plugins.neural.format_1:NeuralModel",
    )

    def __post_init__(self) -> None:
        require_within(self, passes=(1, 10_000), seed=(0, 2**32))

    def scores(self, audio: Audio) -> Frames:
        return _load_shipped().scores(audio)

    def stream_scores(self, blocks: Iterable[Floats]) -> Iterator[Frames]:
        return _load_shipped().stream_scores(blocks)

    def fit(self, examples: Examples) -> TrainedNetwork:
        require_training_extra("Fine-tuning neural")
        from earmark_plugins.neural.training.finetune import fine_tune

        return fine_tune(_load_shipped(), examples, passes=self.passes, seed=self.seed)


def _load_shipped() -> TrainedNetwork:
    from earmark_plugins.neural.model import TrainedNetwork, read_shipped_graph

    return TrainedNetwork(read_shipped_graph())


def require_training_extra(job: str) -> None:
    if not (find_spec("torch") and find_spec("onnx")):
        raise InputError(
            f"{job} needs PyTorch and onnx, which come with the extra 'train': "
            'run pip install ".[train]" in Earmark\'s folder'
        )


@hookimpl
def earmark_segmenters() -> dict[str, object]:
    return {"neural": Neural()}
