"""The likeliest path through an HMM, given its emissions."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Logs = NDArray[np.float64]


@njit(cache=True)
def viterbi(emissions: NDArray[np.float32], starts: Logs, transitions: Logs, ends: Logs) -> NDArray[np.int64]:
    """The best state for each frame. All four are log probabilities; `emissions` is frames × states."""
    frames, states = emissions.shape
    path = np.zeros(frames, np.int64)
    if frames == 0:
        return path
    came_from = np.zeros((frames, states), np.uint16)
    scores, previous = starts + emissions[0], np.empty(states)
    for t in range(1, frames):
        scores, previous = previous, scores
        for state in range(states):
            best = -np.inf
            for source in range(states):
                if previous[source] + transitions[source, state] > best:
                    best, came_from[t, state] = previous[source] + transitions[source, state], source
            scores[state] = best + emissions[t, state]
    path[-1] = np.argmax(scores + ends)
    for t in range(frames - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return path
