"""The network's and the fusion's errors on the data folder's corpora, and what fine-tuning gains and costs."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

import earmark
from earmark.demo.prepare import AUDIO as DEMO_AUDIO
from earmark.demo.prepare import TEST_GROUPS
from harness import SHARED, Figure

AUDIO, FUSION = SHARED / "audio", Path(__file__).parents[1] / "campaigns" / "fusion.toml"
LIMITS = {("neural", "radio"): 1.6, ("neural", "newsmix"): 5, ("neural", "wild"): 7, ("fusion", "radio"): 1.3}


def figures(work):
    os.environ["EARMARK_MODELS"] = str(SHARED / "models")
    campaign = earmark.load_campaign(FUSION, *(AUDIO / name for name in ("radio", "newsmix", "wild")))
    runs = {(run.system, run.corpus): run for run in earmark.run_campaign(campaign, work / "registry.db")}
    for key, run in runs.items():
        yield Figure(f"SER of `{run.system}` on {run.corpus}", run.figures["ser"], "%", limit=LIMITS.get(key))
    newsmix = runs["neural", "newsmix"]
    yield Figure("Nine in ten music boundaries on newsmix are within", measure_boundaries(newsmix.score), limit=1.5)
    test = AUDIO / "newsmix" / "test"
    given, due = (
        earmark.summarise(one).totals["music_s"] for one in (earmark.segment_files(test, timelines=True), test)
    )
    yield Figure("The summary's music minutes on newsmix are off by", 100 * abs(given / due - 1), "%", limit=5)
    yield from measure_fine_tuning(work, newsmix.figures["ser"])


def measure_boundaries(score):
    """From each start or end of music in the reference to the nearest of its kind in the output."""
    distances = []
    for case in score.cases:
        due, given = (np.array([one[:2] for one in side if one[2] == "mu"]) for side in case.scored_sides())
        distances += abs(due[:, None] - given).min(axis=1).ravel().tolist()
    return float(np.percentile(distances, 90))


def measure_fine_tuning(work, newsmix_ser):
    """On five minutes of a station whose speakers, music, noises and channel the network has not heard."""
    earmark.mix_corpus(DEMO_AUDIO, work / "demo", earmark.Mix(train=1, test=3, minutes=5, test_groups=TEST_GROUPS))
    for split, file in zip(("train", "test", "test"), sorted(work.glob("demo/test/*.wav")), strict=True):
        (work / "station" / split).mkdir(parents=True, exist_ok=True)
        shutil.copy(file.with_suffix(".rttm"), work / "station" / split)
        channel = ["-af", "highpass=200,lowpass=4000,aecho=0.8:0.7:45|110:0.4|0.25,acompressor", "-b:a", "10k"]
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", file, *channel, work / "station" / split / f"{file.stem}.opus"], check=True
        )
    model = earmark.train("neural", work / "station", work / "tuned.model")

    def measure(corpus, **options):
        outputs = {file.stem: earmark.segment(file, **options) for file in (corpus / "test").glob("*.opus")}
        return earmark.score(corpus, outputs).value("ser")

    before = measure(work / "station")
    yield Figure(
        "SER on like audio, fine-tuned", measure(work / "station", model=model), "%", "before", before, speedup=1
    )
    yield Figure("Rise of newsmix's SER", measure(AUDIO / "newsmix", model=model) - newsmix_ser, "points", limit=0.5)
