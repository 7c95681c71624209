"""The papers' five systems, whole, on planted sounds."""

from dataclasses import replace

import numpy as np
import pytest

from earmark import EarmarkWarning, Timeline, labels_at, load_plugins
from earmark.plugins.samples import programme
from earmark_plugins.hmm.loop import MU, SM, classes_of
from earmark_scorer import METRICS, tally

EXAMPLES = [programme(seed, 8) for seed in (1, 2, 3)]
AUDIO, REFERENCE = programme(4, 9)


def system(name, **settings):
    return replace(load_plugins().get("segmenter", name).value, **{"gaussians": 8, **settings})


@pytest.mark.parametrize("name", ["bk-primary", "bk-contrastive"])
@pytest.mark.parametrize("similarity", ["cosine", "isds", "jaccard"])
def test_binary_key_finds_every_layer(name, similarity):
    model = system(name, similarity=similarity, gaussians=32, m=0.2, context_s=2.0).fit(EXAMPLES)
    assert len(model.kbm) == 32 * (7 if name == "bk-primary" else 3)
    assert METRICS["ser"](tally(REFERENCE, model.segment(AUDIO))) < 10


def test_silence_is_a_class_unless_it_is_turned_off():
    silent = [time for time in np.arange(4.5, 72, 9) if not labels_at(REFERENCE, [time]).any()]
    for silence in (True, False):
        output = system("bk-primary", silence=silence).fit(EXAMPLES).segment(AUDIO)
        assert labels_at(output, silent).any() != silence


@pytest.mark.parametrize("name", ["hmm", "hs1", "hs2"])
def test_the_hmms_find_the_2010_classes(name):
    assert METRICS["nist"](tally(REFERENCE, system(name, variance_floor=0.05).fit(EXAMPLES).segment(AUDIO))) < 5


def test_hs2_takes_music_from_the_one_step_system():
    times = np.arange(0.25, 72, 0.5)
    one, other = (classes_of(labels_at(system(name).fit(EXAMPLES).segment(AUDIO), times)) for name in ("hmm", "hs2"))
    for label in (MU, SM):
        assert (one == label).any() and np.array_equal(one == label, other == label)


@pytest.mark.parametrize("name", ["bk-primary", "hs1"])
def test_a_class_with_no_data_is_left_out(name):
    examples = [(audio, Timeline(record for record in labels if record[2] != "mu")) for audio, labels in EXAMPLES]
    with pytest.warns(EarmarkWarning, match="No training data for"):
        model = system(name).fit(examples)
    assert "mu" not in model.segment(AUDIO).names
