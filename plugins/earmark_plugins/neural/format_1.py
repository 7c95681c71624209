"""The network of model format 1. It is deaf to absolute level, so a rule on the level completes it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark import LAYERS, Audio, Decision, Frames
from earmark_plugins.framing import Floats
from earmark_plugins.neural.graphs import check_graph
from earmark_plugins.neural.model import Graph, join_scores, run_graph
from earmark_plugins.neural.spectra import BANDS, FRAMES_PER_STEP, STEP_S

_REACH_STEPS = 72
_AUDIBLE_DB, _LOUD_DB, _PAUSE_STEPS = (-80, -70), (-55, -45), 4


@dataclass(frozen=True, eq=False)
class NeuralModel:
    graph: Graph
    threshold: float
    smooth_s: float

    def __post_init__(self) -> None:
        check_graph(self.graph.tobytes(), len(LAYERS))

    @property
    def decision(self) -> Decision:
        return Decision(self.threshold, self.smooth_s, probabilities=True)

    def scores(self, audio: Audio) -> Frames:
        return join_scores(self.stream_scores(audio.blocks()), LAYERS)

    def stream_scores(self, blocks: Iterable[Floats]) -> Iterator[Frames]:
        for scores, spectra, wanted in run_graph(self.graph, blocks, _REACH_STEPS):
            yield Frames(_apply_level(scores, spectra)[wanted], STEP_S, LAYERS)


def _apply_level(scores: Floats, spectra: Floats) -> Floats:
    """Silence has no label. Sound that stays loud and is neither speech nor music is noise."""
    power = spectra.reshape(-1, FRAMES_PER_STEP * BANDS).sum(axis=1) / FRAMES_PER_STEP
    nearby_db = sliding_window_view(np.pad(10 * np.log10(power + 1e-20), _PAUSE_STEPS, "edge"), 2 * _PAUSE_STEPS + 1)
    audible = np.interp(nearby_db.max(axis=1), _AUDIBLE_DB, [0, 1])
    loud = np.interp(nearby_db.min(axis=1), _LOUD_DB, [0, 1])
    speech, music, noise = scores.T
    noise = np.maximum(noise, loud * (1 - np.maximum(speech, music)) ** 2)
    return np.asarray(np.stack([speech, music, noise], axis=1) * audible[:, None], np.float32)
