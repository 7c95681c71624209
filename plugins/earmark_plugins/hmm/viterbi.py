"""The likeliest path through an HMM, given its emissions."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Logs = NDArray[np.float64]


@njit(cache=True)
def viterbi(emissions: NDArray[np.float32], starts: Logs, transitions: Logs, ends: Logs) -> NDArray[np.int64]:
    """The best state for each frame. All four are log probabilities; `emissions` is frames × states."""
    best, path = _best_up_to(emissions, starts, transitions), np.zeros(len(emissions), np.int64)
    onward = ends
    for t in range(len(emissions) - 1, -1, -1):
        path[t] = np.argmax(best[t] + emissions[t] + onward)
        onward = transitions[:, path[t]].copy()
    return path


@njit(cache=True)
def _best_up_to(emissions: NDArray[np.float32], starts: Logs, transitions: Logs) -> Logs:
    """The best path that arrives in each state at each frame, before that frame's emission."""
    frames, states = emissions.shape
    best = np.full((frames, states), -np.inf)
    best[:1] = starts
    for t in range(1, frames):
        for source in range(states):
            score = best[t - 1, source] + emissions[t - 1, source]
            for state in range(states):
                best[t, state] = max(best[t, state], score + transitions[source, state])
    return best


def best_through(emissions: NDArray[np.float32], starts: Logs, transitions: Logs, ends: Logs) -> Logs:
    """Frames × states: the log probability of the best path that is in each state at each frame."""
    forward = _best_up_to(emissions, starts, transitions)
    backward = _best_up_to(emissions[::-1].copy(), ends, transitions.T.copy())[::-1]
    return np.asarray(forward + emissions + backward)
