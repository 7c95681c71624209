"""The bootstrap, on simulated systems whose true error is known."""

import numpy as np
import pytest
from pytest import approx
from scipy import signal, stats

from earmark import Frames, Timeline, to_timeline
from earmark_scorer import METRICS, Scoring, Tally, bootstrap, tally
from earmark_scorer.resampling import _student
from earmark_scorer.sweep import block_tallies
from earmark_scorer.units import block_edges
from support import random_timeline

SPEECH, NOTHING = frozenset({"sp"}), frozenset()
SECONDS, TRUE_SER, MEMORY_S = 600, 20.0, 20


def drifting(rng, count):
    """Standard normal series that remember their last 20 s."""
    keep = np.exp(-1 / MEMORY_S)
    series = signal.lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.standard_normal((count, SECONDS + 100)))
    return series[:, 100:]


def equal_systems(rng, recordings, count):
    """Units of systems that each miss speech in long bursts, partly on the same hard stretches."""
    reference, scoring = Timeline([(0, SECONDS, "sp")]), Scoring(0)
    edges = block_edges({str(at): (0, SECONDS) for at in range(recordings)})
    hardness, systems = drifting(rng, recordings), []
    for _ in range(count):
        right = (hardness + drifting(rng, recordings)) / np.sqrt(2) < stats.norm.isf(TRUE_SER / 100)
        if edges:
            outputs = [to_timeline(Frames(row, 1.0), SECONDS, layers=["sp"]) for row in right]
            systems.append(
                [one for output in outputs for one in block_tallies(reference, output, scoring, None, edges["0"])]
            )
        else:
            systems.append([missing(SECONDS - hit, SECONDS) for hit in right.sum(axis=1)])
    return systems


def missing(seconds, whole=100):
    return Tally({(SPEECH, NOTHING): seconds, (SPEECH, SPEECH): whole - seconds})


@pytest.mark.parametrize("recordings", [6, 60])
def test_intervals_cover_the_truth_and_equal_systems_tie(recordings):
    rng, covered, different = np.random.default_rng(recordings), [], []
    for _ in range(400):
        estimates = bootstrap(equal_systems(rng, recordings, 2))
        covered.append(abs(estimates.values[0] - TRUE_SER) <= estimates.margin(0))
        different.append(estimates.ranks() != [1, 1])
    print(f"covered {np.mean(covered):.1%}, called different {np.mean(different):.1%}")
    assert 0.90 <= np.mean(covered) <= 0.98
    assert np.mean(different) <= 0.08


def test_many_equal_systems_still_tie():
    rng = np.random.default_rng(0)
    assert np.mean([max(bootstrap(equal_systems(rng, 12, 10)).ranks()) > 1 for _ in range(100)]) <= 0.08


def test_pairing_finds_a_small_steady_difference():
    hard = np.random.default_rng(0).uniform(5, 60, 20)
    estimates = bootstrap(
        [[missing(seconds + extra + at % 2) for at, seconds in enumerate(hard)] for extra in (1, 0, 0)]
    )
    assert estimates.margin(0) > 5
    assert estimates.ranks() == [3, 1, 1]
    assert estimates.difference(1, 2) == (0, approx(0, abs=1e-6), 1)


def test_equal_units_give_the_paired_t_test():
    one, other = np.random.default_rng(1).uniform(10, 30, (2, 15))
    found = bootstrap([list(map(missing, one)), list(map(missing, other))]).difference(0, 1)
    theirs = stats.ttest_rel(one, other)
    assert found.value + found.margin == approx(theirs.confidence_interval().high, abs=0.06 * found.margin)
    assert found.p == approx(theirs.pvalue, abs=0.03)


@pytest.mark.parametrize("name", METRICS)
def test_the_fast_path_is_the_metric_on_pooled_tallies(name):
    rng = np.random.default_rng(0)
    systems = [[tally(random_timeline(rng, count=3), random_timeline(rng)) for _ in range(6)] for _ in range(2)]
    fast, plain = bootstrap(systems, METRICS[name]), bootstrap(systems, lambda one: METRICS[name](one))
    assert np.allclose(fast.values, plain.values, equal_nan=True)
    assert np.allclose(fast.covariance, plain.covariance, equal_nan=True)


@pytest.mark.parametrize("freedom", [2, 5, 23, 2000])
def test_students_t_matches_scipy(freedom):
    points = np.array([0.5, 2, 3.5, 5])
    assert np.interp(points, *_student(freedom)) == approx(2 * stats.t.sf(points, freedom), rel=1e-3)


def test_too_little_audio_claims_nothing():
    estimates = bootstrap([[tally(Timeline([(0, 9, "sp")]), Timeline(records))] for records in ([], [(0, 9, "sp")])])
    assert (list(estimates.values), estimates.margin(0), estimates.ranks()) == ([100, 0], None, [1, 1])
