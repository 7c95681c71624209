"""Class HMMs joined in a loop, and decoding with them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark import LAYERS, Audio, Frames, Timeline, extracting, to_timeline
from earmark_plugins.combinations import decode, name_code, split_best
from earmark_plugins.features.compose import Stats
from earmark_plugins.hmm.viterbi import Logs, best_through, viterbi
from earmark_plugins.mixtures.em import em_step
from earmark_plugins.mixtures.gaussians import Gaussians, Matrix, log_likelihoods

Indices = NDArray[np.int64]
Classes = tuple[tuple[int, ...], ...]
"""For each class, the combinations of layers that count as it. It is read back as the first."""

CLASSES_2010: Classes = ((0b001,), (0b010, 0b110), (0b011, 0b111), (0b101,), (0b000, 0b100))
_NAMES_2010 = ("sp", "mu", "sm", "sn", "ot")
SP, MU, SM, SN, OT = range(len(CLASSES_2010))
_SHORT_TERM_HOP_S = 0.25
_SURE_NATS = 40.0
"""A lead of so much gives a score of 0.75."""
_NEVER = -1e30


@dataclass(frozen=True, eq=False)
class ClassHmm:
    """One class's states, left to right, with each state's probability of staying."""

    label: int
    states: tuple[Gaussians, ...]
    stay: NDArray[np.float64]

    def __post_init__(self) -> None:
        if self.stay.shape != (len(self.states),):
            raise ValueError("an HMM needs one probability of staying for each state")


@dataclass(frozen=True, eq=False)
class ClassLoop:
    """A trained one-step system. `best_path` and `reestimate` are its engine. The last class is no layer."""

    features: str
    hmms: tuple[ClassHmm, ...]
    insertion_penalty: float
    classes: Classes = CLASSES_2010
    layers: tuple[str, ...] = LAYERS

    @staticmethod
    def best_path(states: Sequence[Gaussians], values: Matrix, starts: Logs, moves: Logs, ends: Logs) -> Indices:
        return viterbi(log_likelihoods(states, values), starts, moves, ends)

    @staticmethod
    def reestimate(mixture: Gaussians, values: Matrix, floor: Matrix) -> Gaussians:
        return em_step(mixture, values, floor)

    @property
    def summary(self) -> dict[str, Any]:
        return {"gaussians": {self.name_class(hmm.label): [len(state) for state in hmm.states] for hmm in self.hmms}}

    def name_class(self, label: int) -> str:
        return _NAMES_2010[label] if self.layers == LAYERS else name_code(self.classes[label][0], self.layers)

    def segment(self, audio: Audio) -> Timeline:
        frames = observe(audio, self.features)
        return self.make_timeline(self.decode(frames.values), frames.hop_s, audio.duration)

    def scores(self, audio: Audio) -> Frames:
        frames = observe(audio, self.features)
        return Frames(self.score_layers(frames.values), frames.hop_s, self.layers)

    def decode(self, values: Matrix, among: Collection[int] | None = None) -> Indices:
        """The class of each observation. It is the last class throughout if none of `among` was trained."""
        hmms = self._choose_hmms(among)
        if not hmms or not len(values):
            return np.full(len(values), len(self.classes) - 1)
        states = [state for hmm in hmms for state in hmm.states]
        path = self.best_path(states, values, *loop_topology(hmms, self.insertion_penalty))
        return _label_states(hmms)[path]

    def score_layers(self, values: Matrix, among: Collection[int] | None = None) -> Matrix:
        """By how much the best path with each layer on leads the best with it off. Over 0.5, it is on the best path."""
        hmms = self._choose_hmms(among)
        if not hmms:
            return np.zeros((len(values), len(self.layers)), np.float32)
        emissions = log_likelihoods([state for hmm in hmms for state in hmm.states], values)
        best = best_through(emissions, *loop_topology(hmms, self.insertion_penalty))
        on, off = split_best(best, self._layers_of(_label_states(hmms)), worst=_NEVER)
        return np.asarray(0.5 + 0.5 * (on - off) / (abs(on - off) + _SURE_NATS), np.float32)

    def make_timeline(self, labels: Indices, hop_s: float, duration: float) -> Timeline:
        return to_timeline(Frames(self._layers_of(labels).astype(np.float32), hop_s, self.layers), duration)

    def _choose_hmms(self, among: Collection[int] | None) -> list[ClassHmm]:
        return [hmm for hmm in self.hmms if among is None or hmm.label in among]

    def _layers_of(self, labels: Indices) -> NDArray[np.bool_]:
        return decode([codes[0] for codes in self.classes], self.layers)[labels]


def _label_states(hmms: Sequence[ClassHmm]) -> Indices:
    return np.repeat([hmm.label for hmm in hmms], [len(hmm.states) for hmm in hmms])


def chain(stay: NDArray[np.float64]) -> Logs:
    """Log transitions in which each state stays or moves one on."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.diag(stay) + np.diag(1 - stay[:-1], 1)))


def loop_topology(hmms: Sequence[ClassHmm], insertion_penalty: float) -> tuple[Logs, Logs, Logs]:
    """Log starts, transitions and ends. Any last state leads to any first; the audio may stop in any state."""
    stay = np.concatenate([hmm.stay for hmm in hmms])
    bounds = np.cumsum([0, *(len(hmm.stay) for hmm in hmms)])
    firsts, lasts = bounds[:-1], bounds[1:] - 1
    moves = chain(stay)
    moves[lasts[:-1], firsts[1:]] = -np.inf
    entering = np.log((1 - stay[lasts, None]) / len(hmms)) - insertion_penalty
    moves[np.ix_(lasts, firsts)] = np.maximum(moves[np.ix_(lasts, firsts)], entering)
    starts = np.full(len(stay), -np.inf)
    starts[firsts] = -np.log(len(hmms))
    return starts, moves, np.zeros(len(stay))


def observe(audio: Audio, features: str) -> Frames:
    """The named features. Short-term ones become their mean and deviation over 1 s, as in the paper."""
    frames = audio.features(features)
    with extracting():
        return Stats().of_frames(frames) if frames.hop_s < _SHORT_TERM_HOP_S else frames


def find_runs(on: NDArray[np.bool_]) -> list[slice]:
    """The stretches where `on` holds."""
    edges = np.flatnonzero(np.diff(on, prepend=False, append=False))
    return [slice(first, stop) for first, stop in edges.reshape(-1, 2).tolist()]
