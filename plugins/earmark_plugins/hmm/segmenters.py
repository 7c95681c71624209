"""The HMM segmenters' parameters."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

from earmark import FeatureName
from earmark_plugins.limits import MOST_GAUSSIANS, require_within

if TYPE_CHECKING:
    from earmark import Examples
    from earmark_plugins.hmm.hierarchy import HierarchyModel
    from earmark_plugins.hmm.loop import ClassLoop


@dataclass(frozen=True)
class HmmSettings:
    """What every HMM system shares. `gaussians` is for each state, and the penalty is in nats."""

    features: FeatureName = "mfcc15-chroma-entropy-mean-std"
    gaussians: int = 128
    states: int = 3
    insertion_penalty: float = 40.0
    em_steps: int = 4
    variance_floor: float = 0.3
    seed: int = 0
    model_classes: ClassVar[tuple[str, ...]] = (
        "earmark_plugins.hmm.hierarchy:HierarchyModel",
        "earmark_plugins.hmm.loop:ClassLoop",
        "earmark_plugins.hmm.loop:ClassHmm",
        "earmark_plugins.hmm.pomegranate_engine:PomegranateLoop",
        "earmark_plugins.mixtures.gaussians:Gaussians",
    )

    def __post_init__(self) -> None:
        require_within(self, gaussians=(1, MOST_GAUSSIANS), states=(1, 16), insertion_penalty=(0, 1e6))
        require_within(self, em_steps=(1, 1000), variance_floor=(1e-4, 10), seed=(0, 2**32))


@dataclass(frozen=True)
class OneStep(HmmSettings):
    """A left-to-right GMM-HMM for each class, joined in a loop and decoded by Viterbi."""

    def fit(self, examples: Examples) -> ClassLoop:
        from earmark_plugins.combinations import find_layers
        from earmark_plugins.hmm.training import train_loop

        return train_loop(self, examples, find_layers(examples))


@dataclass(frozen=True)
class Hierarchy(HmmSettings):
    """Finds music and speech over music first, then splits the remaining speech into clean and noisy."""

    speech_features: FeatureName = "mfcc15-mean-std"
    speech_gaussians: int = 256
    music_stage: bool = False
    music_features: FeatureName = "plp5-mean-std-skew-kurt"
    music_gaussians: int = 128
    layers: ClassVar[tuple[str, ...]] = ("sp", "mu", "no")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_within(self, speech_gaussians=(1, MOST_GAUSSIANS), music_gaussians=(1, MOST_GAUSSIANS))

    def fit(self, examples: Examples) -> HierarchyModel:
        from earmark_plugins.hmm.hierarchy import CLEAN_OR_NOISY, HierarchyModel
        from earmark_plugins.hmm.training import train_loop

        speech = replace(self, features=self.speech_features, gaussians=self.speech_gaussians)
        music = replace(self, features=self.music_features, gaussians=self.music_gaussians)
        return HierarchyModel(
            train_loop(self, examples),
            train_loop(speech, examples, only=CLEAN_OR_NOISY),
            train_loop(music, examples) if self.music_stage else None,
        )


@dataclass(frozen=True)
class PomegranateOneStep(HmmSettings):
    """The one-step system, trained and decoded by pomegranate."""

    requires: ClassVar[dict[str, str]] = {"pomegranate": "pip install '.[pomegranate]' in a clone of Earmark"}
    opt_in: ClassVar[bool] = True

    def fit(self, examples: Examples) -> ClassLoop:
        from earmark_plugins.combinations import find_layers
        from earmark_plugins.hmm.pomegranate_engine import PomegranateLoop
        from earmark_plugins.hmm.training import train_loop

        return train_loop(self, examples, find_layers(examples), engine=PomegranateLoop)
