"""The shipped network, on the demo's test side, which it never trained on."""

import subprocess
import sys

import numpy as np
import pytest

from earmark import labels_at, layer_scores, segment
from earmark.demo.prepare import TEST_GROUPS
from earmark_plugins.neural import model
from earmark_plugins.neural.spectra import compute_spectra
from support import RATE, ROOT, demo_sound, noise, write_audio

SPEECH, MUSIC = demo_sound("speech", "asterisk-carlo"), demo_sound("music", "kalsan")
NOISE = demo_sound("noise", "0ad-river")


def shares(samples):
    return labels_at(segment(samples), np.arange(1, 14, 0.1)).mean(axis=0)


@pytest.mark.parametrize("gains", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0.3, 0), (1, 0, 0.3), (1, 1.2, 0), (0, 1, 0.6)])
def test_each_layer_is_found_alone_and_under_others(gains):
    assert shares(gains[0] * SPEECH + gains[1] * MUSIC + gains[2] * NOISE) == pytest.approx(np.sign(gains), abs=0.15)


@pytest.mark.parametrize(("level_db", "expected"), [(-26, [0, 0, 1]), (-46, [0, 0, 1]), (-62, [0, 0, 0])])
def test_steady_hiss_is_noise_unless_it_is_faint(level_db, expected):
    hiss = np.random.default_rng(0).normal(0, 10 ** (level_db / 20), 60 * RATE)
    assert list(shares(hiss)) == expected


def test_digital_silence_has_no_label():
    assert not len(segment(np.zeros(5 * RATE)))
    assert not labels_at(segment(np.r_[MUSIC, np.zeros(5 * RATE), SPEECH]), np.arange(16, 19, 0.1)).any()


@pytest.mark.parametrize("seconds", [1.5, 2, 4])
@pytest.mark.parametrize("sound", [SPEECH, MUSIC, NOISE], ids=["speech", "music", "noise"])
def test_a_dropout_is_not_bridged(sound, seconds):
    found = segment(np.r_[sound, np.zeros(round(seconds * RATE)), sound])
    assert not labels_at(found, np.arange(15.25, 14.75 + seconds, 0.05)).any()


@pytest.mark.parametrize(("layer", "short", "around"), [("sp", SPEECH, MUSIC), ("mu", MUSIC, SPEECH)], ids=["sp", "mu"])
def test_one_second_between_other_sound_is_found(layer, short, around):
    found = segment(np.r_[around, short[5 * RATE : 6 * RATE], around])
    assert labels_at(found, [10, 15.5, 21], [layer]).ravel().tolist() == [False, True, False]


def test_a_gain_of_minus_20_db_changes_next_to_nothing():
    mix = np.r_[SPEECH + 0.2 * MUSIC, NOISE]
    quiet = write_audio("quiet.wav", mix / 10, subtype="PCM_16")
    assert np.abs(layer_scores(quiet).values - layer_scores(mix).values).mean() < 0.01


def test_chunk_edges_leave_no_trace(monkeypatch):
    mix = np.r_[SPEECH, SPEECH + 0.2 * NOISE, MUSIC, NOISE, noise(0.123)]
    whole = layer_scores(mix).values
    monkeypatch.setattr(model, "_CHUNK_STEPS", 80)
    assert np.allclose(layer_scores(mix).values, whole, atol=1e-4)
    assert np.array_equal(compute_spectra(np.array_split(mix, 97)), compute_spectra([mix]))


def test_spectra_match_librosa():
    import librosa

    settings = {"n_fft": 1024, "hop_length": 320, "n_mels": 128, "fmin": 40, "fmax": 7800, "htk": True, "norm": None}
    theirs = librosa.feature.melspectrogram(y=np.pad(MUSIC, 352), sr=RATE, center=False, **settings).T
    assert np.allclose(compute_spectra([MUSIC])[: len(theirs)], theirs * 2 / (1024 * 384), rtol=1e-2, atol=1e-12)


def test_it_is_small_and_runs_without_pytorch():
    program = (
        "import sys, earmark; earmark.segment([0.0] * 99); sys.exit('torch' in sys.modules or 'numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
    assert len(model.read_shipped_graph()) < 4e6


def test_the_demos_test_side_is_held_out_of_training():
    assert set(TEST_GROUPS) <= set((ROOT / "recipes" / "neural" / "held-out.txt").read_text().split())
