"""What the tests share: running the command, and making audio, corpora and plugins."""

import csv
import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import soundfile

from earmark import Audio, Timeline, leaderboards
from earmark.checking.samples import programme
from earmark.registry.registry import Registry
from earmark.registry.run import Run
from earmark_scorer import Score, write_labels
from earmark_scorer.cases import Case, Given
from earmark_scorer.timeline import clip, shift

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
DEMO_AUDIO = ROOT / "core" / "earmark" / "demo" / "audio"
EARMARK = [sys.executable, "-m", "earmark"]
RATE = 16000

PLUGIN_HEAD = """\
import os, sys, time
from dataclasses import dataclass
import numpy as np
from earmark import *
"""


def cli(*arguments, status=0, **options):
    """Run the command, and hold it to its exit status and to printing no traceback."""
    done = subprocess.run([*EARMARK, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback (most recent" not in done.stderr, done.stderr
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options).stdout)


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), "utf-8", newline="")
    return path


def write_plugin(body, path="plugin.py"):
    return write(path, PLUGIN_HEAD + textwrap.dedent(body))


def write_audio(path, samples, rate=RATE, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return Path(path)


def noise(seconds, seed=0, level=0.05):
    return (np.random.default_rng(seed).standard_normal(round(seconds * RATE)) * level).astype(np.float32)


def tone(hz, seconds, rate=RATE):
    return (0.3 * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def make_corpus(folder, *, train=2, dev=0, test=2, scene_s=6.0):
    """Recordings in which each layer is a planted sound, so that a sound system finds nearly all of them."""
    splits = ["train"] * train + ["dev"] * dev + ["test"] * test
    for seed, split in enumerate(splits, 10):
        audio, reference = programme(seed, scene_s)
        path = write_audio(Path(folder, split, f"{split}{seed}.wav"), audio.samples())
        write_labels(path.with_suffix(".rttm"), {path.stem: reference})
    return Path(folder)


def random_timeline(rng, *, seconds=60, count=8, labels=("sp", "mu", "no"), overlapping=True):
    """Records on a 10 ms grid. Unless `overlapping`, no label overlaps or touches itself."""
    if overlapping:
        edges = np.sort(rng.integers(0, seconds * 100, (count, 2)), axis=1) / 100
        return Timeline((start, end, str(rng.choice(labels))) for start, end in edges.tolist())
    records = []
    for label in labels:
        edges = np.sort(rng.choice(seconds * 100, 2 * rng.integers(1, count // 2 + 1), replace=False)) / 100
        records += [(start, end, label) for start, end in edges.reshape(-1, 2).tolist()]
    return Timeline(records)


def plant_run(corpus, name, outputs, scores=None, registry="registry.db", **facts):
    """Store these timelines on the test split, as if a system had given them."""
    recordings, scoring = corpus.splits["test"], corpus.scoring
    if outputs is not None:
        cases = [Case(one, Given(outputs[one.id], scores and scores[one.id]), scoring) for one in recordings]
        facts = {"score": Score(scoring, cases), "audio_s": 96, "features_s": 1, "segmentation_s": 0} | facts
    run = Run(corpus.name, corpus.digest, "test", corpus.split_digest("test"), scoring, name, "untrained", **facts)
    return Registry(registry).add(run, recordings)


def rows_of(**options):
    """The leaderboard's rows by their labels."""
    return {row["label"]: row for board in leaderboards(**options) for row in board.to_json()}


def rttm(id_, *records, channel=1):
    lines = (
        f"SPEAKER {id_} {channel} {start} {end - start} <NA> <NA> {label} <NA> <NA>\n" for start, end, label in records
    )
    return "".join(lines)


def ffmpeg(*arguments):
    """Each argument is split at its spaces."""
    parts = [part for argument in arguments for part in str(argument).split()]
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *parts], check=True)
    return Path(parts[-1])


def demo_sound(kind, group, seconds=15):
    samples = Audio(DEMO_AUDIO / kind / f"{group}.opus", keep=[(0, seconds)]).samples()
    return samples * (0.05 / samples.std())


def correct_clips(folder, references):
    """Stand in for the person who corrects the drafts."""
    for row in csv.DictReader(Path(folder, "clips.csv").read_text("utf-8").splitlines()):
        start, end = float(row["start"]), float(row["end"])
        labels = shift(clip(references[row["source"]], [(start, end)]), -start)
        write_labels(Path(folder, row["split"], f"{row['clip']}.txt"), {row["clip"]: labels}, overwrite=True)
