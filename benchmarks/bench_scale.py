"""The papers' scale: 14 h to train on, 6 h to label, and one recording of 4 h."""

import time

import soundfile

from harness import EARMARK, Figure, mix, seconds_and_peak_mb


def figures(work):
    start = time.perf_counter()
    corpus = mix(work / "corpus", train=14, test=6, minutes=60)
    yield Figure("`corpus mix`, 20 h, from Opus", time.perf_counter() - start)
    yield Figure("`corpus info`, 20 h, cold cache", seconds_and_peak_mb([EARMARK, "corpus", "info", corpus])[0])

    seconds, peak_mb = seconds_and_peak_mb([EARMARK, "run", corpus, "-s", "bk-primary", "--registry", work / "r.db"])
    yield Figure("`bk-primary` trains on 14 h and labels 6 h", seconds, limit=600)
    yield Figure("The same, peak memory", peak_mb, "MB", limit=4000)

    yield Figure(
        "`train hs1`, 14 h", seconds_and_peak_mb([EARMARK, "train", "hs1", corpus, "--out", work / "hs1.model"])[0]
    )
    with soundfile.SoundFile(long := work / "long.wav", "w", 16000, 1) as file:
        for hour in sorted(corpus.glob("test/*.wav"))[:4]:
            file.write(soundfile.read(hour, dtype="int16")[0])
    seconds, peak_mb = seconds_and_peak_mb([EARMARK, "segment", long, "--model", work / "hs1.model"])
    yield Figure("`hs1` labels one 4 h file", seconds)
    yield Figure("The same, peak memory", peak_mb, "MB", limit=1000)
