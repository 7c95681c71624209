"""The papers' five systems, whole, on planted sounds."""

from dataclasses import replace

import numpy as np
import pytest

from earmark import EarmarkWarning, Examples, Timeline, Vocabulary, labels_at, load_plugins, to_timeline
from earmark.checking.samples import programme
from earmark_scorer import METRICS, Scoring, tally
from earmark_scorer.timeline import rename

EXAMPLES = Examples(programme(seed, 8) for seed in (1, 2, 3))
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
    one, other = (labels_at(system(name).fit(EXAMPLES).segment(AUDIO), times, ["sp", "mu"]) for name in ("hmm", "hs2"))
    assert one.all(axis=1).any() and np.array_equal(one, other)


@pytest.mark.parametrize("name", ["bk-primary", "hmm", "hs1", "hs2"])
def test_scores_over_one_half_are_the_systems_own_decision(name):
    model, times = system(name).fit(EXAMPLES), np.arange(0.25, 72, 0.5)
    decided = to_timeline(model.scores(AUDIO), AUDIO.duration)
    assert (labels_at(decided, times) == labels_at(model.segment(AUDIO), times)).mean() > (
        0.97 if "hs" in name else 0.999
    )


@pytest.mark.parametrize("name", ["bk-primary", "bk-contrastive", "hmm"])
def test_any_vocabulary_is_learnt(name):
    names = {"sp": "male", "mu": "female", "no": "applause"}
    vocabulary = Vocabulary(tuple(sorted(names.values())))
    examples = Examples(((audio, rename(reference, names)) for audio, reference in EXAMPLES), vocabulary)
    settings = {"variance_floor": 0.05} if name == "hmm" else {"gaussians": 32, "context_s": 2.0}
    output = system(name, **settings).fit(examples).segment(AUDIO)
    assert METRICS["ser"](tally(rename(REFERENCE, names), output, Scoring(1, vocabulary.classes))) < 10


@pytest.mark.parametrize("name", ["bk-primary", "hs1"])
def test_a_class_with_no_data_is_left_out(name):
    examples = Examples((audio, Timeline(one for one in labels if one[2] != "mu")) for audio, labels in EXAMPLES)
    with pytest.warns(EarmarkWarning, match="No training data for"):
        model = system(name).fit(examples)
    assert "mu" not in model.segment(AUDIO).names
