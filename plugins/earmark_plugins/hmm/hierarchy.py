"""The hierarchical systems (§6): each stage decides only what the earlier ones left."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from earmark import LAYERS, Audio, Frames, Timeline
from earmark_plugins.hmm.loop import MU, OT, SM, SN, SP, ClassLoop, Indices, find_runs, observe
from earmark_plugins.mixtures.gaussians import Matrix

CLEAN_OR_NOISY = (SP, SN)
_NOT_MUSIC = (SP, SM, SN, OT)


@dataclass(frozen=True, eq=False)
class HierarchyModel:
    """HS2 takes mu and sm from `main`. HS1 has a `music` stage, which takes mu before it."""

    main: ClassLoop
    speech: ClassLoop
    music: ClassLoop | None
    layers: ClassVar[tuple[str, ...]] = LAYERS

    @property
    def summary(self) -> dict[str, Any]:
        stages = {"music": self.music, "main": self.main, "speech": self.speech}
        return {name: stage.summary for name, stage in stages.items() if stage}

    def segment(self, audio: Audio) -> Timeline:
        frames = observe(audio, self.main.features)
        if self.music is None:
            classes = self.main.decode(frames.values)
        else:
            classes = self.music.decode(observe(audio, self.music.features).at(frames.times))
            _decide_again(classes, classes != MU, self.main, frames.values, _NOT_MUSIC)
        speech = observe(audio, self.speech.features).at(frames.times)
        _decide_again(classes, np.isin(classes, CLEAN_OR_NOISY), self.speech, speech, CLEAN_OR_NOISY)
        return self.main.make_timeline(classes, frames.hop_s, audio.duration)

    def scores(self, audio: Audio) -> Frames:
        """The stages' scores, joined as their decisions are: the lower for "and", and the higher for "or"."""
        frames = observe(audio, self.main.features)
        speech, music, _ = self.main.score_layers(frames.values, _NOT_MUSIC if self.music else None).T
        if self.music is not None:
            first = self.music.score_layers(observe(audio, self.music.features).at(frames.times))
            music_alone = np.minimum(first[:, 1], 1 - first[:, 0])
            speech, music = np.minimum(speech, 1 - music_alone), np.maximum(music, music_alone)
        noisy = self.speech.score_layers(observe(audio, self.speech.features).at(frames.times))[:, 2]
        noise = np.minimum.reduce([speech, 1 - music, noisy])
        return Frames(np.column_stack([speech, music, noise]), frames.hop_s, LAYERS)


def _decide_again(
    classes: Indices, where: NDArray[np.bool_], stage: ClassLoop, values: Matrix, among: Collection[int]
) -> None:
    for run in find_runs(where):
        classes[run] = stage.decode(values[run], among)
