"""The hierarchical systems (§6): each stage decides only what the earlier ones left."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark import Audio, Timeline
from earmark_plugins.hmm.loop import MU, OT, SM, SN, SP, ClassLoop, Indices, class_timeline, observations, runs
from earmark_plugins.mixtures.gaussians import Matrix

CLEAN_OR_NOISY = (SP, SN)


@dataclass(frozen=True, eq=False)
class HierarchyModel:
    """HS2 takes mu and sm from `main`. HS1 has a `music` stage, which takes mu before it."""

    main: ClassLoop
    speech: ClassLoop
    music: ClassLoop | None

    @property
    def summary(self) -> dict[str, Any]:
        stages = {"music": self.music, "main": self.main, "speech": self.speech}
        return {name: stage.summary for name, stage in stages.items() if stage}

    def segment(self, audio: Audio) -> Timeline:
        frames = observations(audio, self.main.features)
        if self.music is None:
            classes = self.main.decode(frames.values)
        else:
            classes = self.music.decode(observations(audio, self.music.features).at(frames.times))
            _decide_again(classes, classes != MU, self.main, frames.values, (SP, SM, SN, OT))
        speech = observations(audio, self.speech.features).at(frames.times)
        _decide_again(classes, np.isin(classes, CLEAN_OR_NOISY), self.speech, speech, CLEAN_OR_NOISY)
        return class_timeline(classes, frames.hop_s, audio.duration)


def _decide_again(
    classes: Indices, where: NDArray[np.bool_], stage: ClassLoop, values: Matrix, among: Collection[int]
) -> None:
    for run in runs(where):
        classes[run] = stage.decode(values[run], among)
