"""Running a trained network over audio of any length, with onnxruntime and in constant memory."""

import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from earmark import LAYERS, Audio, Decision, Frames
from earmark_plugins.framing import Floats, cut_chunks
from earmark_plugins.neural import DECISION
from earmark_plugins.neural.spectra import BANDS, FRAMES_PER_STEP, STEP_S, stream_spectra
from earmark_plugins.runtime import open_session

Graph = NDArray[np.uint8]
"""The bytes of an ONNX file that maps mel power spectra to a logit for each step and layer."""

REACH_STEPS = 58
"""No output depends on input further away than this, so chunks that overlap by it join without a seam."""
_CHUNK_STEPS, _LEAST_LIVE_STEPS = 1024, 6
_SILENT_POWER, _PAUSE_STEPS = 1e-11, 6


@functools.cache
def read_shipped_graph() -> Graph:
    return np.frombuffer(Path(__file__).with_name("weights.onnx").read_bytes(), np.uint8)


@dataclass(frozen=True, eq=False)
class TrainedNetwork:
    """`summary` says what fine-tuning gained."""

    graph: Graph
    layers: tuple[str, ...] = LAYERS
    summary: Mapping[str, Any] | None = field(default=None)
    decision: ClassVar[Decision] = DECISION

    def __post_init__(self) -> None:
        if self.graph is not read_shipped_graph():
            from earmark_plugins.neural.graphs import check_graph

            check_graph(self.graph.tobytes(), len(self.layers))

    def scores(self, audio: Audio) -> Frames:
        """Each layer's probability, every 160 ms."""
        return join_scores(self.stream_scores(audio.blocks()), self.layers)

    def stream_scores(self, blocks: Iterable[Floats]) -> Iterator[Frames]:
        for scores, spectra, wanted in run_graph(self.graph, blocks, REACH_STEPS):
            scores[_find_dropouts(spectra)] = 0
            yield Frames(scores[wanted], STEP_S, self.layers)


def run_graph(graph: Graph, blocks: Iterable[Floats], reach: int) -> Iterator[tuple[Floats, Floats, slice]]:
    """For each chunk: its probabilities, its spectra as steps × frames × bands, and the steps that are final."""
    session = open_session(graph.tobytes())
    steps = (spectra.reshape(-1, FRAMES_PER_STEP, BANDS) for spectra in stream_spectra(blocks))
    for spectra, wanted in cut_chunks(steps, _CHUNK_STEPS, reach, _LEAST_LIVE_STEPS):
        logits = session.run(None, {"spectra": spectra.reshape(1, -1, BANDS)})[0][0]
        yield 0.5 + 0.5 * np.tanh(logits / 2), spectra, wanted


def _find_dropouts(spectra: Floats) -> NDArray[np.bool_]:
    """The steps in digital silence that outlasts a pause. There is no sound in them to judge."""
    silent = np.flatnonzero(spectra[:, FRAMES_PER_STEP // 2].sum(axis=1) < _SILENT_POWER)
    dropped = np.zeros(len(spectra), np.bool_)
    for run in np.split(silent, np.flatnonzero(np.diff(silent) > 1) + 1):
        dropped[run] = len(run) > _PAUSE_STEPS
    return dropped


def join_scores(pieces: Iterable[Frames], layers: tuple[str, ...]) -> Frames:
    values = [np.zeros((0, len(layers)), np.float32), *(piece.values for piece in pieces)]
    return Frames(np.concatenate(values), STEP_S, layers)
