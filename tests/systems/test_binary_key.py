"""Keys and similarities, against worked examples and the paper's formulas written plainly."""

import numpy as np
import pytest
from pytest import approx

from earmark_plugins.binary_key.similarity import binary_key, window_similarities

CLASS = np.array([[0, 2, 4, 4, 0, 0]])


def similarity(counts, name, classes=CLASS):
    best = np.repeat(np.arange(len(counts)), counts).astype(np.uint16)[:, None]
    return window_similarities(best, np.array([0]), np.array([len(best)]), classes, name, 0.5)[0, 0]


def test_a_key_breaks_ties_by_index_and_skips_zeros():
    assert binary_key(np.array([1, 5, 1, 0, 1]), 3).tolist() == [0, 1, 2]
    assert binary_key(np.array([0, 5, 0, 2]), 3).tolist() == [1, 3]


def test_worked_examples():
    # The window's key is {0, 1, 2} with counts 10 6 2; the class's is {1, 2, 3} with shares .2 .4 .4.
    window = [10, 6, 2, 1, 1, 0]
    assert similarity(window, "jaccard") == approx(2 / 4)
    assert similarity(window, "isds") == approx((6 + 0.2 + 2 + 0.4) / ((10 + 0.4) * (5.8 + 1.6)))
    assert similarity(window, "cosine") == approx((12 + 8 + 4) / (np.sqrt(142) * 6))


def test_isds_is_zero_for_disjoint_keys_and_higher_the_more_they_share():
    assert similarity([3, 0, 0, 0, 2, 1], "isds") == 0
    assert (
        similarity([0, 9, 9, 9, 0, 0], "isds")
        > similarity([9, 9, 9, 0, 0, 0], "isds")
        > similarity([9, 9, 0, 0, 9, 0], "isds")
    )


def plainly(a, b, name, size):
    key_a, key_b = ({at for at in np.argsort(-one, kind="stable")[:size] if one[at]} for one in (a, b))
    if name == "cosine":
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)
    if name == "jaccard":
        return len(key_a & key_b) / len(key_a | key_b)
    a, b, both = a, b / b.sum(), list(key_a & key_b)
    apart = a[list(key_a - key_b)].sum() + b[list(key_b - key_a)].sum()
    return (a + b)[both].sum() / (apart * np.abs(a - b)[both].sum()) if both else 0


@pytest.mark.parametrize("name", ["cosine", "isds", "jaccard"])
def test_sliding_windows_match_the_formulas(name):
    rng = np.random.default_rng(0)
    best, classes = (rng.zipf(1.3, (400, 5)) % 90).astype(np.uint16), rng.integers(0, 500, (7, 90))
    firsts = np.arange(0, 390, 13)
    stops = np.minimum(firsts + 53, 400)
    windows = [np.bincount(best[first:stop].ravel(), minlength=90) for first, stop in zip(firsts, stops, strict=True)]
    expected = [[plainly(window, one, name, 18) for one in classes] for window in windows]
    assert np.allclose(window_similarities(best, firsts, stops, classes, name, 0.2), expected)
