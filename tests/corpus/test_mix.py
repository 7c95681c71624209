"""The mixer, on sources whose layers lie in separate bands, so that each can be measured in the mix."""

import json
from pathlib import Path

import numpy as np
import pytest

from earmark import InputError, Mix, corpus_info, labels_at, load_corpus, mix_corpus, read_sources
from support import DEMO_AUDIO, RATE, cli, tone, write, write_audio

BANDS_HZ = {"speech": 300, "music": 2000, "noise": 5000}
SMALL = Mix(train=1, test=1, minutes=4, music_under_db=(10, 12), noise_under_db=(5, 6))


@pytest.fixture
def sources():
    for kind, hz in BANDS_HZ.items():
        for group in range(4):
            write_audio(f"sources/{kind}/{kind}{group}/1.wav", tone(hz + 100 * group, 8) / (1 + group))
    return "sources"


def spectra(recording):
    samples = recording.audio().samples()
    return np.abs(np.fft.rfft(samples.reshape(-1, RATE // 10) * np.hanning(RATE // 10))) ** 2


def test_references_and_levels_are_true(sources):
    loaded = load_corpus(mix_corpus(sources, "out", SMALL))
    [recording] = loaded.splits["test"]
    power = spectra(recording)
    levels = 10 * np.log10([power[:, hz // 10 - 5 : hz // 10 + 35].sum(axis=1) for hz in BANDS_HZ.values()]).T
    times = (np.arange(len(levels)) + 0.5) / 10
    on = labels_at(recording.reference, times)
    edges = np.r_[recording.reference.starts, recording.reference.ends]
    steady = np.abs(times[:, None] - edges).min(axis=1) > 0.9
    assert np.array_equal(levels[steady] > levels.max() - 35, on[steady])
    for layer, (low, high) in ((1, SMALL.music_under_db), (2, SMALL.noise_under_db)):
        under = (levels[:, 0] - levels[:, layer])[steady & on[:, 0] & on[:, layer]]
        assert low - 0.3 < np.percentile(under, 5) and np.percentile(under, 95) < high + 0.3
    assert len(corpus_info(loaded)["splits"]["test"]["labels"]) == 8


def test_splits_share_no_source(sources):
    loaded = load_corpus(mix_corpus(sources, "out", SMALL))
    bins = [hz // 10 + 10 * group for hz in BANDS_HZ.values() for group in range(4)]
    train, test = (spectra(loaded.splits[split][0]).max(axis=0)[bins] > 1 for split in ("train", "test"))
    assert train.any() and test.any() and not (train & test).any()
    assert list(json.loads(Path("out/mix.json").read_text())["groups"].values()).count("test") == 3


def test_the_seed_decides_everything(sources):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli("corpus", "mix", sources, name, "--train", 1, "--test", 1, "--minutes", 0.5, "--seed", seed)
    assert load_corpus("a").digest == load_corpus("b").digest != load_corpus("c").digest


def test_a_folder_in_use_is_left_alone(sources):
    with pytest.raises(InputError, match="already there"):
        mix_corpus(sources, write("out/notes.txt", "mine").parent, SMALL)


def test_musan_groups_by_artist():
    for name in ("music/fma/music-fma-0001", "music/fma/music-fma-0002", "speech/us-gov/speech-us-gov-0001"):
        write_audio(f"musan/{name}.wav", tone(300, 0.1))
    write("musan/music/fma/ANNOTATIONS", "music-fma-0001 pop Y Band\nmusic-fma-0002 pop N Band\n")
    assert [source.group for source in read_sources("musan")] == ["Band", "Band", "speech-us-gov-0001"]


def test_the_demos_audio_is_small_and_credited():
    files = sorted(DEMO_AUDIO.rglob("*.opus"))
    credited = [line.split("\t")[0] for line in (DEMO_AUDIO / "credits.tsv").read_text("utf-8").splitlines()[1:]]
    assert sorted(DEMO_AUDIO / name for name in credited) == files
    assert sum(file.stat().st_size for file in files) <= 5e6
