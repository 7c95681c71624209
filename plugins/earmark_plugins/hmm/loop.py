"""Class HMMs joined in a loop, and decoding with them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark import Audio, Frames, Timeline, extracting, to_timeline
from earmark_plugins.features.compose import Stats
from earmark_plugins.hmm.viterbi import Logs, viterbi
from earmark_plugins.mixtures.em import em_step
from earmark_plugins.mixtures.gaussians import Gaussians, Matrix, log_likelihoods

Indices = NDArray[np.int64]

CLASSES = ("sp", "mu", "sm", "sn", "ot")
SP, MU, SM, SN, OT = range(len(CLASSES))
_LAYERS_OF_CLASS = np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 1], [0, 0, 0]], np.float32)
_SHORT_TERM_HOP_S = 0.25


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
    """A trained one-step system. `best_path` and `reestimated` are its engine."""

    features: str
    hmms: tuple[ClassHmm, ...]
    insertion_penalty: float

    @staticmethod
    def best_path(states: Sequence[Gaussians], values: Matrix, starts: Logs, moves: Logs, ends: Logs) -> Indices:
        return viterbi(log_likelihoods(states, values), starts, moves, ends)

    @staticmethod
    def reestimated(mixture: Gaussians, values: Matrix, floor: Matrix) -> Gaussians:
        return em_step(mixture, values, floor)

    @property
    def summary(self) -> dict[str, Any]:
        return {"gaussians": {CLASSES[hmm.label]: [len(state) for state in hmm.states] for hmm in self.hmms}}

    def segment(self, audio: Audio) -> Timeline:
        frames = observations(audio, self.features)
        return class_timeline(self.decode(frames.values), frames.hop_s, audio.duration)

    def decode(self, values: Matrix, among: Collection[int] = range(len(CLASSES))) -> Indices:
        """The class of each observation. It is `ot` throughout if none of `among` was trained."""
        hmms = [hmm for hmm in self.hmms if hmm.label in among]
        if not hmms or not len(values):
            return np.full(len(values), OT)
        states = [state for hmm in hmms for state in hmm.states]
        path = self.best_path(states, values, *loop_topology(hmms, self.insertion_penalty))
        return np.repeat([hmm.label for hmm in hmms], [len(hmm.states) for hmm in hmms])[path]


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


def observations(audio: Audio, features: str) -> Frames:
    """The named features. Short-term ones become their mean and deviation over 1 s, as in the paper."""
    frames = audio.features(features)
    with extracting():
        return Stats().of_frames(frames) if frames.hop_s < _SHORT_TERM_HOP_S else frames


def classes_of(layers: NDArray[np.bool_]) -> Indices:
    """The 2010 class of each row of sp, mu, no."""
    sp, mu, no = layers.T
    return np.select([sp & mu, mu, sp & no, sp], [SM, MU, SN, SP], OT)


def class_timeline(classes: Indices, hop_s: float, duration: float) -> Timeline:
    return to_timeline(Frames(_LAYERS_OF_CLASS[classes], hop_s), duration)


def runs(on: NDArray[np.bool_]) -> list[slice]:
    """The stretches where `on` holds."""
    edges = np.flatnonzero(np.diff(on, prepend=False, append=False))
    return [slice(first, stop) for first, stop in edges.reshape(-1, 2).tolist()]
