"""Viterbi against exhaustive search, training against planted states, and both against pomegranate."""

from itertools import pairwise, product

import numpy as np
import pytest
from pytest import approx

from earmark_plugins.hmm.loop import ClassHmm, ClassLoop, loop_topology
from earmark_plugins.hmm.training import TrainClass
from earmark_plugins.hmm.viterbi import best_through, viterbi
from earmark_plugins.mixtures.em import em_step
from earmark_plugins.mixtures.gaussians import Gaussians, log_likelihoods


def random_hmms(rng, classes, dimensions=6):
    def state():
        parts = rng.normal(0, 1, (4, dimensions)), rng.uniform(0.5, 2, (4, dimensions)), np.log(rng.dirichlet([5] * 4))
        return Gaussians(*(part.astype(np.float32) for part in parts))

    return [ClassHmm(label, (state(), state(), state()), rng.uniform(0.5, 0.9, 3)) for label in range(classes)]


@pytest.mark.parametrize("seed", range(8))
def test_viterbi_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    starts, moves, ends = loop_topology(random_hmms(rng, 2), 1.0)
    emissions = rng.normal(0, 4, (5, 6)).astype(np.float32)

    def likelihood(path):
        return (
            starts[path[0]]
            + sum(moves[step] for step in pairwise(path))
            + emissions[range(5), path].sum()
            + ends[path[-1]]
        )

    paths = {path: likelihood(path) for path in product(range(6), repeat=5)}
    assert tuple(viterbi(emissions, starts, moves, ends)) == max(paths, key=paths.get)
    through = [max(own for path, own in paths.items() if path[3] == state) for state in range(6)]
    assert best_through(emissions, starts, moves, ends)[3] == approx(through, abs=1e-4)


def test_the_loop_runs_left_to_right_and_sums_to_one():
    moves = np.exp(loop_topology(random_hmms(np.random.default_rng(0), 2), 0.0)[1])
    assert moves.sum(axis=1) == approx(np.ones(6))
    assert [np.flatnonzero(row).tolist() for row in moves] == [[0, 1], [1, 2], [0, 2, 3], [3, 4], [4, 5], [0, 3, 5]]


def test_training_recovers_planted_states():
    rng = np.random.default_rng(0)
    segments = [rng.normal(np.repeat([-4, 0, 4], [10, 40, 20]), 1)[:, None].astype(np.float32) for _ in range(30)]
    hmm = TrainClass(0, ClassLoop("", (), 0), 4, 3, 4, 0.01, 0).train(segments, np.float32([0.01]))
    assert [np.exp(state.log_weights) @ state.means[:, 0] for state in hmm.states] == approx([-4, 0, 4], abs=0.2)
    assert hmm.stay == approx([0.9, 0.975, 0.95], abs=0.01)


def test_pomegranate_agrees_on_the_same_parameters():
    pytest.importorskip("pomegranate")
    import torch

    from earmark_plugins.hmm.pomegranate_engine import PomegranateLoop, mixture_model

    rng = np.random.default_rng(0)
    hmms, frames = tuple(random_hmms(rng, 5, 122)), rng.normal(0, 1.5, (300, 122)).astype(np.float32)
    states = [state for hmm in hmms for state in hmm.states]
    theirs = np.stack([mixture_model(state).log_probability(torch.tensor(frames)) for state in states], axis=1)
    assert np.allclose(log_likelihoods(states, frames), theirs, atol=1e-2)
    ours, theirs = (
        engine.best_path(states, frames, *loop_topology(hmms, 5)) for engine in (ClassLoop, PomegranateLoop)
    )
    assert len(set(ours)) == 15
    assert np.array_equal(ours, theirs)
    floor = np.full(122, 1.8, np.float32)
    ours, theirs = em_step(states[0], frames, floor), PomegranateLoop.reestimate(states[0], frames, floor)
    assert np.allclose(ours.means, theirs.means, atol=1e-2)
    assert np.allclose(ours.variances, theirs.variances, atol=1e-2)
