"""A trained binary key system, and how it labels audio (§3.3)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark import LAYERS, Audio, Frames, Timeline, cached, to_timeline
from earmark_plugins.binary_key.segmenter import BinaryKey
from earmark_plugins.binary_key.similarity import window_similarities
from earmark_plugins.mixtures.gaussians import Gaussians

COMBINATIONS = np.arange(2 ** len(LAYERS))[:, None] >> np.arange(len(LAYERS)) & 1
"""Row c says which layers are on in combination c. Row 0 is silence."""


@dataclass(frozen=True, eq=False)
class Ranking:
    best: NDArray[np.uint16]
    hop_s: float


@dataclass(frozen=True, eq=False)
class TopGaussians:
    """Each frame's likeliest Gaussians. Every similarity and every M starts from these."""

    kbm: Gaussians
    features: str
    top: int

    def __call__(self, audio: Audio) -> Ranking:
        frames = audio.features(self.features)
        return Ranking(self.kbm.top(frames.values, self.top), frames.hop_s)


@dataclass(frozen=True, eq=False)
class BinaryKeyModel:
    """`cumulative` has a row for each of `combinations`, and a column for each Gaussian of the KBM."""

    settings: BinaryKey
    kbm: Gaussians
    combinations: NDArray[np.int64]
    cumulative: NDArray[np.int64]
    summary: dict[str, Any]

    def __post_init__(self) -> None:
        # The compiled loops check no bounds, and a model may come from a stranger's file.
        if self.cumulative.shape != (len(self.combinations), len(self.kbm)):
            raise ValueError("the cumulative vectors do not fit the KBM")

    def segment(self, audio: Audio) -> Timeline:
        settings = self.settings
        ranking = cached(TopGaussians(self.kbm, settings.features, settings.top), audio)
        count = len(ranking.best)
        centres_s = (np.arange(np.ceil(count * ranking.hop_s / settings.hop_s)) + 0.5) * settings.hop_s
        edges_s = centres_s[:, None] + [-settings.context_s / 2, settings.context_s / 2]
        firsts, stops = np.rint(edges_s.T / ranking.hop_s).astype(np.int64)
        firsts = firsts.clip(0, count - 1)
        windows = firsts, stops.clip(firsts + 1, count)
        scores = window_similarities(ranking.best, *windows, self.cumulative, settings.similarity, settings.m)
        decisions = COMBINATIONS[self.combinations[scores.argmax(1)]]
        return to_timeline(Frames(decisions.astype(np.float32), settings.hop_s), audio.duration)
