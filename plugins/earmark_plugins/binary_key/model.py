"""A trained binary key system, and how it labels audio (§3.3)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark import LAYERS, Audio, Frames, Timeline, cached, to_timeline
from earmark_plugins.binary_key.segmenter import BinaryKey
from earmark_plugins.binary_key.similarity import window_similarities
from earmark_plugins.combinations import Codes, decode, split_best
from earmark_plugins.mixtures.gaussians import Gaussians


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
    combinations: Codes
    cumulative: NDArray[np.int64]
    summary: dict[str, Any]
    layers: tuple[str, ...] = LAYERS

    def __post_init__(self) -> None:
        # The compiled loops check no bounds, and a model may come from a stranger's file.
        if self.cumulative.shape != (len(self.combinations), len(self.kbm)):
            raise ValueError("the cumulative vectors do not fit the KBM")

    def segment(self, audio: Audio) -> Timeline:
        on = decode(self.combinations[self._compare(audio).argmax(axis=1)], self.layers)
        return to_timeline(Frames(on.astype(np.float32), self.settings.hop_s, self.layers), audio.duration)

    def scores(self, audio: Audio) -> Frames:
        """The best similarity with a layer on, over that plus the best with it off. Over 0.5, the layer wins."""
        on, off = split_best(self._compare(audio), decode(self.combinations, self.layers), worst=0)
        return Frames((on / np.maximum(on + off, 1e-300)).astype(np.float32), self.settings.hop_s, self.layers)

    def _compare(self, audio: Audio) -> NDArray[np.float64]:
        """Each window's similarity to each class."""
        settings = self.settings
        ranking = cached(TopGaussians(self.kbm, settings.features, settings.top), audio)
        count = len(ranking.best)
        centres_s = (np.arange(np.ceil(count * ranking.hop_s / settings.hop_s)) + 0.5) * settings.hop_s
        edges_s = centres_s[:, None] + [-settings.context_s / 2, settings.context_s / 2]
        firsts, stops = np.rint(edges_s.T / ranking.hop_s).astype(np.int64)
        firsts = firsts.clip(0, count - 1)
        windows = firsts, stops.clip(firsts + 1, count)
        return window_similarities(ranking.best, *windows, self.cumulative, settings.similarity, settings.m)
