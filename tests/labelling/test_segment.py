"""`earmark segment` on an archive: parallel, repeatable, and never at the cost of someone's file."""

import csv
import shutil
from pathlib import Path

import numpy as np
import soundfile

from earmark import layer_scores, segment, segment_files, to_timeline
from earmark_scorer import read_labels
from support import DEMO_AUDIO, cli, cli_json, noise, write, write_audio

SPEECH = soundfile.read(DEMO_AUDIO / "speech" / "asterisk-carlo.opus", frames=96000, dtype="float32")[0]


def statuses(*paths, **options):
    return [result.status for result in segment_files(*paths, out="out", **options)]


def test_bad_files_are_named_and_the_rest_are_finished(cold_cache):
    write_audio("in/my show.wav", SPEECH), write_audio("in/deep/blip.flac", noise(0.01)), write("in/notes.txt", "")
    write("in/empty.mp3", ""), write("in/text.wav", "words"), write_audio("in/nan.wav", [np.nan], subtype="FLOAT")
    message = cli("segment", "in", "missing.wav", "--out", "out", status=1).stderr
    assert all(
        name in message for name in ("empty.mp3", "text.wav", "nan.wav", "missing.wav", "2 labelled", "4 failed")
    )
    labels = read_labels("out").timelines
    assert set(labels) == {"my show", "blip"} and labels["my show"].names == ("sp",)
    assert not cold_cache.exists()


def test_outputs_are_redone_only_when_audio_or_model_change():
    write_audio("a.wav", SPEECH)
    assert statuses("a.wav") + statuses("a.wav") == ["labelled", "up to date"]
    assert statuses("a.wav", settings={"threshold": 0.6}) + statuses("a.wav") == ["labelled", "labelled"]
    Path("moved").mkdir()
    assert statuses(shutil.copy("a.wav", "moved")) == ["up to date"]
    write_audio("a.wav", np.zeros_like(SPEECH))
    assert statuses("a.wav") == ["labelled"] and not len(read_labels("out").timelines["a"])


def test_a_file_that_someone_wrote_or_edited_is_kept():
    write_audio("a.wav", SPEECH), write("out/a.rttm", ";; mine\n")
    assert statuses("a.wav") == ["kept"] and Path("out/a.rttm").read_text() == ";; mine\n"
    Path("out/a.rttm").unlink()
    assert statuses("a.wav") == ["labelled"]
    edited = write("out/a.rttm", Path("out/a.rttm").read_text() + ";; corrected\n").read_text()
    assert statuses("a.wav", settings={"threshold": 0.6}) == ["kept"] and Path("out/a.rttm").read_text() == edited
    assert "1 kept" in cli("segment", "a.wav", "--out", "out", "--fresh").stderr


def test_one_inputs_output_never_replaces_anothers():
    write_audio("in/2020/news.wav", SPEECH), write_audio("in/2021/News.wav", noise(2))
    assert statuses("in", tree=True) == ["labelled"] * 2 and Path("out/2021/News.rttm").exists()
    assert list(read_labels("out").timelines) == ["2020/news", "2021/News"]
    assert statuses("in/2020") + statuses(write_audio("news.flac", noise(2))) == ["labelled", "failed"]


def test_paths_arrays_and_the_command_agree():
    write_audio("a.wav", SPEECH, subtype="FLOAT")
    expected = segment("a.wav")
    assert expected == segment(SPEECH) == to_timeline(layer_scores(SPEECH), 6, smooth_s=0.8)
    [row] = cli_json("segment", "a.wav")
    assert [tuple(record.values()) for record in row["segments"]] == list(expected)
    assert cli("segment", "a.wav").stdout.split()[-1] == "sp"
    assert read_labels(write("x.csv", cli("segment", "a.wav", "--format", "csv").stdout)).timelines == {"a": expected}


def test_scores_over_time_are_written_on_request():
    cli("segment", write_audio("a.wav", SPEECH), "--out", "out", "--scores", "--format", "TextGrid")
    rows = list(csv.DictReader(Path("out/scores/a.csv").read_text().splitlines()))
    assert len(rows) == 38 and float(rows[20]["time"]) == 3.28 and float(rows[20]["sp"]) > 0.9
    assert list(read_labels("out").timelines) == ["a"]


def test_a_system_that_needs_training_says_so():
    assert "earmark train hmm" in cli("segment", write_audio("a.wav", SPEECH), "-s", "hmm", status=2).stderr
