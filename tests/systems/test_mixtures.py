"""The Gaussian kernel and EM, against scikit-learn."""

import os
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from sklearn.mixture import GaussianMixture

from earmark_plugins.mixtures.em import em_step, train_mixture
from earmark_plugins.mixtures.gaussians import Gaussians, log_likelihoods

FLOOR = np.float32(1e-6)


def random_case(components, dimensions, frames, offset=0.0):
    rng = np.random.default_rng(components)
    means, variances = rng.normal(offset, 1, (components, dimensions)), rng.uniform(0.5, 2, (components, dimensions))
    weights = rng.dirichlet(np.full(components, 5))
    theirs = GaussianMixture(components, covariance_type="diag", reg_covar=0, max_iter=1, init_params="random")
    theirs.set_params(weights_init=weights, means_init=means, precisions_init=1 / variances)
    theirs.weights_, theirs.means_, theirs.precisions_cholesky_ = weights, means, variances**-0.5
    ours = Gaussians(*(part.astype(np.float32) for part in (means, variances, np.log(weights))))
    return ours, theirs, rng.normal(offset, 1.4, (frames, dimensions)).astype(np.float32)


@pytest.mark.parametrize("offset", [0, 1000])
def test_likelihoods_keep_their_digits_far_from_zero(offset):
    ours, theirs, frames = random_case(50, 39, 1500, offset)
    assert np.allclose(log_likelihoods([ours], frames)[:, 0], theirs.score_samples(frames.astype(float)), atol=5e-3)


@pytest.mark.parametrize("components", [3, 64, 333, 3584])
def test_top_five(components):
    ours, theirs, frames = random_case(components, 39, 700)
    scores = theirs._estimate_weighted_log_prob(frames.astype(float))
    assert np.allclose(np.take_along_axis(scores, ours.top(frames, 5), 1), -np.sort(-scores)[:, :5], atol=1e-3)


def test_ties_go_to_the_lower_index():
    same = Gaussians(np.zeros((200, 2), np.float32), np.ones((200, 2), np.float32), np.zeros(200, np.float32))
    assert same.top(np.ones((1, 2), np.float32), 5).tolist() == [[0, 1, 2, 3, 4]]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_one_em_step():
    ours, theirs, frames = random_case(20, 13, 40_000)
    ours, theirs = em_step(ours, frames, FLOOR), theirs.fit(frames.astype(float))
    assert np.allclose(ours.means, theirs.means_, atol=1e-3)
    assert np.allclose(ours.variances, theirs.covariances_, rtol=1e-3)
    assert np.allclose(np.exp(ours.log_weights), theirs.weights_, rtol=1e-3)


def test_training_recovers_planted_clusters_on_any_number_of_threads(monkeypatch):
    rng = np.random.default_rng(0)
    frames = (rng.choice([-9, -3, 3, 9], (40_000, 1)) + rng.normal(0, 0.5, (40_000, 2))).astype(np.float32)
    found = []
    for threads in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(train_mixture(frames, 4, FLOOR, 60, np.random.default_rng(1)))
    assert np.sort(found[0].means[:, 0]) == approx([-9, -3, 3, 9], abs=0.05)
    assert np.array_equal(found[0].means, found[1].means)


def test_little_data_lowers_the_size_and_meets_the_floor():
    mixture = train_mixture(np.zeros((100, 3), np.float32), 512, np.float32(0.1), 2, np.random.default_rng(0))
    assert (len(mixture), mixture.variances.min()) == (5, approx(0.1))


@pytest.mark.slow
def test_the_kernels_hold_on_a_processor_with_narrow_vectors(tmp_path):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__]
    done = subprocess.run(command, env=os.environ | generic, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
