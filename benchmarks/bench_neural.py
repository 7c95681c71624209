"""`neural` and `earmark segment`, from a 10 s clip to 10 hours."""

import shutil

import soundfile

import earmark
import peers
from harness import EARMARK, Figure, both_ways, cpu_seconds, mixed, seconds_and_peak_mb


def figures(work):
    hour = mixed(work / "corpus", train=0, test=1, minutes=60) / "test" / "test01.wav"
    samples = soundfile.read(hour, dtype="float32")[0]
    ours = cpu_seconds(lambda: earmark.segment(hour))
    theirs = cpu_seconds(lambda: peers.silero(samples, batched=False))
    yield Figure("`neural`, audio to labels", ours, "s/h", "silero-vad", theirs, speedup=3)
    theirs = cpu_seconds(lambda: peers.silero(samples, batched=True))
    yield Figure("`neural`, audio to labels", ours, "s/h", "silero-vad's batched export", theirs)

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
