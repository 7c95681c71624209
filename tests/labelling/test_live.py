"""Pipes and blocks: the file's labels, each as soon as it is final."""

import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from earmark import Decision, Frames, segment, segment_stream
from earmark.decision import decide_live
from earmark_scorer import read_labels
from support import EARMARK, RATE, cli, demo_sound, ffmpeg, write, write_audio

SOUND = np.r_[demo_sound("speech", "asterisk-carlo"), demo_sound("music", "kalsan", 30)]


def test_blocks_give_the_files_labels_within_15_s():
    heard = [0.0]

    def blocks():
        for block in np.array_split(SOUND, 90):
            heard[0] += len(block) / RATE
            yield block

    found = dict.fromkeys(segment_stream(blocks()), heard[0])
    assert sorted(found) == list(segment(SOUND)) and len(found) > 1
    assert max(at - end for (_, end, _), at in found.items()) < 15


@pytest.mark.parametrize("seed", range(20))
def test_deciding_in_pieces_is_deciding_at_once(seed):
    rng = np.random.default_rng(seed)
    scores = np.repeat(rng.random((120, 2)), rng.integers(1, 9, 120), axis=0)
    decision = Decision(0.5, *rng.choice([0, 0.3, 1.1], 4).tolist(), classes={"mu": {"threshold": 0.3}})
    pieces = [Frames(part, 0.1, ("sp", "mu")) for part in np.split(scores, np.sort(rng.integers(0, len(scores), 40)))]
    whole = decision.apply(Frames(scores, 0.1, ("sp", "mu")), len(scores) / 10)
    assert sorted(decide_live(decision, pieces, lambda: len(scores) / 10)) == list(whole)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.ts", "a.ogg", "a.flac", "a.aac", "a.mkv"])
def test_a_pipe_gives_the_files_labels(name):
    with ffmpeg("-i", write_audio("base.wav", SOUND), name).open("rb") as file:
        printed = cli("segment", "-", "--json", stdin=file).stdout
    found, expected = sorted(tuple(json.loads(line).values()) for line in printed.splitlines()), segment(name)
    assert [label for _, _, label in found] == list(expected.labels)
    assert np.allclose([record[:2] for record in found], [record[:2] for record in expected], atol=0.1)


@pytest.mark.parametrize("format", ["csv", "textgrid"])
def test_a_pipe_can_be_written_in_any_format(format):
    with write_audio("a.wav", SOUND).open("rb") as file:
        printed = cli("segment", "-", "--format", format, stdin=file).stdout
    assert sorted(read_labels(write(f"stdin.{format}", printed)).timelines["stdin"]) == list(segment("a.wav"))


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send this signal to one process")
def test_a_line_comes_while_the_pipe_is_open_and_ctrl_c_closes_the_rest():
    data = bytearray(Path(write_audio("a.wav", SOUND)).read_bytes())
    data[4:8] = data[40:44] = b"\xff" * 4
    with subprocess.Popen([*EARMARK, "segment", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(data), process.stdin.flush()
        assert process.stdout.readline().split()[2] == b"sp"
        process.send_signal(signal.SIGINT)
        start, end, label = process.stdout.readlines()[-1].split()
        assert process.wait() == 0 and label == b"mu" and float(start) < 16 and float(end) > 25
