"""The mean of planted scores."""

import numpy as np
import pytest
from pytest import approx

from earmark import InputError, layer_scores
from support import noise, write_plugin

PLANTED = """
    @dataclass(frozen=True)
    class Steady:
        values: tuple
        names: tuple
        def scores(self, audio):
            return Frames(np.tile(np.float32(self.values), (round(audio.duration * 10), 1)), 0.1, self.names)
    @hookimpl
    def earmark_segmenters():
        return {"a": Steady((0.9, 0.3), ("sp", "mu")), "b": Steady((0.6, 0.1, 0.8), ("mu", "sp", "no"))}
"""


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ({}, [0.5, 0.45, 0.8]),
        ({"weights": "a:3"}, [0.7, 0.375, 0.8]),
        ({"weights": "a.mu:0,a:3"}, [0.7, 0.6, 0.8]),
        ({"weights": "b:0"}, [0.9, 0.3, 0]),
    ],
)
def test_each_class_is_the_weighted_mean_of_the_members_that_have_it(weights, expected):
    write_plugin(PLANTED)
    found = layer_scores(noise(2), system="fusion", plugins=["plugin.py"], settings={"members": "a,b", **weights})
    assert found.names == ("sp", "mu", "no")
    assert found.values == approx(np.tile(expected, (25, 1)))


@pytest.mark.parametrize(
    ("weights", "cause"),
    [("c:2", "not among the members: a, b"), ("a.no:2", "has only sp, mu"), ("2,1", "like neural:2"), ("a:-1", "like")],
)
def test_a_weight_that_fits_nothing_is_refused(weights, cause):
    write_plugin(PLANTED)
    with pytest.raises(InputError, match=cause):
        layer_scores(noise(2), system="fusion", plugins=["plugin.py"], settings={"members": "a,b", "weights": weights})
