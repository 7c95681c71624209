"""`neural` and `earmark segment`, from a 10 s clip to 10 hours."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import soundfile

import earmark
import peers
from harness import EARMARK, Figure, both_ways, cpu_seconds, mix, seconds_and_peak_mb, wall_and_cpu_seconds


def check_out_first_release(folder):
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", "c806f64"], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return os.pathsep.join(str(folder / name) for name in ("core", "plugins", "scorer"))


def figures(work):
    hour = mix(work / "corpus", train=0, test=1, minutes=60) / "test" / "test01.wav"
    samples = soundfile.read(hour, dtype="float32")[0]
    ours = cpu_seconds(lambda: earmark.segment(hour))
    theirs = cpu_seconds(lambda: peers.silero(samples, batched=False))
    yield Figure("`neural`, audio to labels", ours, "s/h", "silero-vad", theirs, speedup=3)
    theirs = cpu_seconds(lambda: peers.silero(samples, batched=True))
    yield Figure("`neural`, audio to labels", ours, "s/h", "silero-vad's batched export", theirs)

    earlier = [sys.executable, "-m", "earmark", "segment", hour]
    environment = os.environ | {"PYTHONPATH": check_out_first_release(work / "0.1.0")}
    pairs = [(wall_and_cpu_seconds(earlier)[1], wall_and_cpu_seconds(earlier, env=environment)[1]) for _ in range(7)]
    ours, theirs = map(min, zip(*pairs, strict=True))
    yield Figure("`segment`, 1 h, CPU time", ours, "s", "Earmark 0.1.0", theirs, speedup=1)

    soundfile.write(clip := work / "clip.wav", samples[:160_000], 16000)
    yield both_ways("`segment`, 10 s", ["segment", clip], lambda: earmark.segment(clip), limit=1)
    out = work / "out"
    job = ["segment", hour, "--out", out], lambda: earmark.segment_files(hour, out=out)
    yield both_ways("`segment`, 1 h", *job, repeats=2, before=lambda: shutil.rmtree(out, True))
    yield both_ways("`segment`, 1 h, up to date", *job)
    for hours in (4, 10):
        with soundfile.SoundFile(long := work / f"{hours}.wav", "w", 16000, 1) as file:
            for _ in range(hours):
                file.write(samples)
        seconds, peak_mb = seconds_and_peak_mb([EARMARK, "segment", long, "--out", out])
        yield Figure(f"`segment`, {hours} h", seconds)
        yield Figure(f"`segment`, {hours} h, peak memory", peak_mb, "MB", limit=300)
