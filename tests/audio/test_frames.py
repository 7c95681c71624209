import numpy as np
import pytest

from earmark import Frames, InputError, Timeline, labels_at, to_timeline


def test_labels_at_holds_starts_and_not_ends():
    found = labels_at(Timeline([(1, 2, "speech"), (1.5, 3, "sp+no")]), [0.5, 1, 2, 3])
    assert found.astype(int).tolist() == [[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 0]]


def test_decisions_come_back_from_their_timeline():
    frames = Frames(np.random.default_rng(0).random((500, 3)) < 0.5, 0.02)
    assert np.array_equal(labels_at(to_timeline(frames, 10), frames.times), frames.values)


def test_smoothing_drops_a_blip_and_the_end_is_the_audios():
    scores = Frames(np.r_[np.zeros(10), 1, np.zeros(9), np.ones(10)], 0.1)
    assert list(to_timeline(scores, 2.95, layers=["mu"], smooth_s=0.5)) == [(2.0, 2.95, "mu")]


def test_wrong_columns_are_named():
    with pytest.raises(InputError, match="1 column"):
        to_timeline(Frames(np.zeros(5), 1), 5)
