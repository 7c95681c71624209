"""From an archive to an answer: one file of labels, the summary, and the clips to correct."""

import csv
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from earmark import (
    Audio,
    EarmarkWarning,
    InputError,
    Timeline,
    load_campaign,
    load_corpus,
    pick_clips,
    run_campaign,
    score,
    segment_files,
    summarise,
)
from earmark_scorer import read_labels, tally, write_labels
from support import RATE, SHARED, cli, correct_clips, demo_sound, rows_of, write, write_audio, write_plugin

SPEECH, MUSIC = demo_sound("speech", "asterisk-carlo", 10), demo_sound("music", "kalsan", 10)


def read_table(path):
    return {row["recording"]: row for row in csv.DictReader(Path(path).read_text().splitlines())}


def test_the_summary_counts_each_condition():
    write_labels("a.txt", {"a": Timeline([(0, 10, "sp"), (6, 30, "mu"), (28, 35, "no"), (35, 43, "silence")])})
    expected = {"length": 43, "speech": 10, "music_alone": 20, "music_under_speech": 4, "noise": 7, "silence": 8}
    assert {name: summarise("a.txt").totals[f"{name}_s"] for name in expected} == expected


def test_empty_and_damaged_recordings_stand_out_from_audio_and_from_labels():
    (
        write_audio("in/show.wav", np.r_[SPEECH, MUSIC]),
        write_audio("in/dead.wav", np.zeros(5 * RATE)),
        write("in/bad.mp3", "text"),
    )
    Path("in/cut.wav").write_bytes(Path("in/show.wav").read_bytes()[: 20 * RATE])
    shown = cli("segment", "in", "--out", "out", "--summary", "out/summary.csv", status=1).stdout
    table = read_table("out/summary.csv")
    assert [table[name]["note"].partition(":")[0] for name in ("show", "dead", "cut", "bad")] == [
        "",
        "EMPTY",
        "DAMAGED",
        "FAILED",
    ]
    assert float(table["TOTAL"]["music_alone_s"]) == approx(10, abs=0.5) and "Music alone" in shown and "EMPTY" in shown
    cli("segment", "out", "--summary", "again.csv")
    assert {**read_table("again.csv")["TOTAL"], "note": ""} == {**table["TOTAL"], "note": ""}
    assert "did not write this file" in cli("segment", "out", "--summary", write("mine.csv", "a,b"), status=2).stderr


def test_one_file_holds_all_the_recordings():
    write_audio("in/a.wav", SPEECH), write_audio("in/b.wav", MUSIC)
    for status in ("labelled", "up to date"):
        assert {result.status for result in segment_files("in", out="one.csv", jobs=1)} == {status}
    assert {id_: own.names for id_, own in read_labels("one.csv").timelines.items()} == {"a": ("sp",), "b": ("mu",)}


@pytest.mark.parametrize("format", ["audacity", "textgrid", "elan"])
def test_picked_clips_are_a_corpus(format):
    write_audio("a.wav", np.r_[SPEECH, MUSIC, SPEECH[::-1], MUSIC[::-1], SPEECH / 2])
    write_plugin("""
        @dataclass(frozen=True)
        class Unsure:
            def scores(self, audio):
                values = np.full((round(audio.duration), 3), [0.95, 0.05, 0.05], np.float32)
                values[22:28, 1] = 0.45
                return Frames(values, 1.0, ("sp", "mu", "no"))
        @hookimpl
        def earmark_segmenters():
            return {"unsure": Unsure()}
    """)
    choice = {"system": "unsure", "plugins": ["plugin.py"]}
    clips = pick_clips("a.wav", out="c", minutes=0.1, random_minutes=0.1, format=format, seed=1, **choice)
    with pytest.warns(EarmarkWarning, match="still the model's drafts"):
        corpus = load_corpus("c")
    for clip in clips:
        [recording] = corpus.splits[clip.split]
        assert recording.audio().samples() == approx(Audio("a.wav", keep=[(clip.start, clip.end)]).samples(), abs=1e-4)
    assert [(clip.split, clip.start) for clip in clips][1] == ("train", 20) and clips[0].start != 20
    with pytest.raises(InputError, match="may hold corrections"):
        pick_clips("a.wav", out="c")


@pytest.mark.filterwarnings("ignore::earmark.EarmarkWarning")
def test_a_repeat_of_the_random_sample_is_not_picked_to_learn_from():
    for name in "ab":
        write_audio(f"archive/{name}.wav", np.r_[SPEECH, MUSIC])
    clips = pick_clips("archive", out="c", minutes=9, random_minutes=0.1)
    assert sorted(clip.start for clip in clips) == [0, 10]
    assert {split: len(load_corpus("c").splits[split]) for split in ("test", "train")} == {"test": 1, "train": 1}


@pytest.mark.shared
@pytest.mark.filterwarnings("ignore::earmark.EarmarkWarning")
def test_on_newsmix_the_picks_hold_the_error():
    folder = SHARED / "audio" / "newsmix" / "test"
    results = segment_files(folder, timelines=True)
    references, outputs = read_labels(folder).timelines, {result.id: result.timeline for result in results}
    whole = score(folder, outputs)
    hardest = pick_clips(folder, out="hard", random_minutes=0)
    tallies = (tally(references[one.item.id], outputs[one.item.id], region=[(one.start, one.end)]) for one in hardest)
    assert sum(tallies).errors.wrong >= 0.6 * whole.total.errors.wrong
    pick_clips(folder, out="clips", minutes=0)
    correct_clips("clips", references)
    run_campaign(load_campaign("clips"))
    low, high = rows_of()["neural"]["interval"]
    assert low <= whole.value("ser") <= high
