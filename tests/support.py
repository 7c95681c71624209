"""What the tests share: running the command, and making audio, corpora and plugins."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import soundfile

from earmark import Timeline
from earmark.plugins.samples import programme
from earmark_scorer import write_labels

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
