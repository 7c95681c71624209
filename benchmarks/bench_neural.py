"""`neural` and `earmark segment`, from a 10 s clip to 10 hours."""

import shutil

import soundfile

import earmark
import peers
from harness import EARMARK, Figure, cpu_seconds, mixed, process_seconds, seconds_and_peak_mb


def figures(work):
    hour = mixed(work / "corpus", train=0, test=1, minutes=60) / "test" / "test01.wav"
    samples = soundfile.read(hour, dtype="float32")[0]
    ours = cpu_seconds(lambda: earmark.segment(hour))
    theirs = cpu_seconds(lambda: peers.silero(samples, batched=False))
    yield Figure("`neural`, audio to labels", ours, "s/h", "silero-vad", theirs, speedup=3)
    theirs = cpu_seconds(lambda: peers.silero(samples, batched=True))
    yield Figure("`neural`, audio to labels", ours, "s/h", "silero-vad's batched export", theirs)

    soundfile.write(clip := work / "clip.wav", samples[:160_000], 16000)
    yield Figure("`segment`, 10 s clip", process_seconds([EARMARK, "segment", clip]), limit=1)
    yield Figure("`earmark.segment()`, 10 s clip", cpu_seconds(lambda: earmark.segment(clip)))
    out = work / "out"
    yield Figure(
        "`segment`, 1 h",
        process_seconds([EARMARK, "segment", hour, "--out", out], repeats=2, before=lambda: shutil.rmtree(out, True)),
    )
    yield Figure("`segment`, 1 h, up to date", process_seconds([EARMARK, "segment", hour, "--out", out]))
    for hours in (4, 10):
        with soundfile.SoundFile(long := work / f"{hours}.wav", "w", 16000, 1) as file:
            for _ in range(hours):
                file.write(samples)
        seconds, peak_mb = seconds_and_peak_mb([EARMARK, "segment", long, "--out", out])
        yield Figure(f"`segment`, {hours} h", seconds)
        yield Figure(f"`segment`, {hours} h, peak memory", peak_mb, "MB", limit=300)
