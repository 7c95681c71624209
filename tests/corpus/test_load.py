"""Corpora by the folder convention and by corpus.toml."""

import shutil
from pathlib import Path

import pytest
import soundfile

from earmark import InputError, Timeline, Vocabulary, load_corpus
from support import cli, cli_json, make_corpus, noise, write, write_audio


def test_a_corpus_is_its_content_wherever_it_lies(corpus):
    shutil.copytree(corpus, "elsewhere")
    assert load_corpus("elsewhere").digest == load_corpus(corpus).digest
    write("elsewhere/test/test12.rttm", "SPEAKER test12 1 0 5 <NA> <NA> sp <NA>\n")
    assert load_corpus("elsewhere").digest != load_corpus(corpus).digest


def test_every_problem_is_named_at_once():
    make_corpus("c", train=3, test=2, scene_s=0.5)
    Path("c/train/train10.wav").write_bytes(b"junk")
    Path("c/train/train11.rttm").unlink()
    Path("c/test/test13.wav").unlink()
    write("c/test/test14.rttm", "SPEAKER test14 1 0 x <NA> <NA> sp <NA>\n")
    (
        write_audio("c/test/copy.flac", soundfile.read("c/train/train12.wav", dtype="int16")[0]),
        write("c/test/copy.txt", ""),
    )
    message = cli("run", "c", status=2).stderr
    for problem in (
        "train10.wav: not audio",
        "train11.wav: has no labels",
        "'test13' has no audio",
        "test14.rttm, line 1",
    ):
        assert problem in message
    assert "copy.flac: the same audio is in test" in message
    assert not Path("registry.db").exists()


def test_no_test_recording():
    with pytest.raises(InputError, match="no test recording"):
        load_corpus(make_corpus("c", train=1, test=0, scene_s=0.5))


@pytest.mark.filterwarnings("ignore::earmark.EarmarkWarning")
def test_settings_give_globs_one_table_a_uem_and_aliases():
    write_audio("c/wav/a1.wav", noise(10, 1)), write_audio("c/wav/b1.wav", noise(10, 2))
    write("c/all.tsv", "filename\tonset\toffset\tlabel\nwav/a1.wav\t1\t8\tvoz\nwav/b1.wav\t2\t3\tmusic\n")
    write("c/all.uem", "a1 1 2 6\nb1 1 0 10\n")
    write(
        "c/corpus.toml",
        """
        labels = "all.tsv"
        uem = "all.uem"
        collar = 0.5
        layers = ["sp", "mu"]
        map = { voz = "sp" }
        splits = { train.audio = "wav/a*", test.audio = "wav/b*" }
        """,
    )
    loaded = load_corpus("c")
    audio, reference = loaded.splits["train"][0].example(Vocabulary())
    assert (audio.duration, reference) == (4, Timeline([(0, 4, "sp")]))
    assert (loaded.scoring.collar_s, loaded.scoring.layers) == (0.5, ("sp", "mu"))
    assert loaded.splits["test"][0].reference == Timeline([(2, 3, "music")])


def test_a_misspelt_setting_names_its_line():
    write("c/corpus.toml", 'name = "x"\ncolar = 2\n')
    with pytest.raises(InputError, match=r"corpus\.toml, line 2: unknown key 'colar'. Choose from: .*collar"):
        load_corpus("c")


def test_info_counts_each_combination(corpus):
    test = cli_json("corpus", "info", corpus)["splits"]["test"]
    assert (test["recordings"], test["seconds"], len(test["labels"]), set(test["labels"].values())) == (2, 96, 8, {12})
