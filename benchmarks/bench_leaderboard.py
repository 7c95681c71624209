"""The commands that read the registry, with 20 runs and with 1,000, on an hour of test audio in six recordings."""

import numpy as np

import earmark
from earmark.registry.registry import Registry
from earmark.registry.run import Run
from earmark_scorer import read_labels
from harness import EARMARK, SHARED, Figure, process_seconds, wall_seconds


def figures(work):
    outputs = SHARED / "audio" / "newsmix-outputs" / "tvsm.rttm"
    corpus, real = earmark.load_corpus(SHARED / "audio" / "newsmix"), read_labels(outputs).timelines
    registry, rng = work / "registry.db", np.random.default_rng(0)
    stored = 0
    for count, limit in ((20, 0.6), (1000, 3)):
        for number in range(stored, count):
            kept = {id_: earmark.Timeline(record for record in one if rng.random() < 0.9) for id_, one in real.items()}
            timings = {"audio_s": 3600, "features_s": rng.random(), "segmentation_s": 1, "peak_mb": 200, "cpu": "one"}
            Registry(registry).add(
                Run(corpus.name, corpus.digest, "test", corpus.scoring, f"s{number}", "trained", **timings),
                corpus,
                kept,
            )
        stored, at = count, ["--registry", registry]
        yield Figure(f"`leaderboard`, {count:,} runs", process_seconds([EARMARK, "leaderboard", *at]), limit=limit)
        yield Figure(f"`earmark.leaderboards()`, {count:,} runs", wall_seconds(lambda: earmark.leaderboards(registry)))
        for command in (
            ["leaderboard", "--collar", "0"],
            ["leaderboard", "--sort", "fala"],
            ["show", "s1"],
            ["compare", "s1", "s2"],
            ["report", "--out", work / "report.html"],
            ["export", "s1", work / "s1.rttm", "--force"],
            ["submit", "s0", outputs, "--corpus", SHARED / "audio" / "newsmix"],
        ):
            words = " ".join(command[: 3 if command[0] == "leaderboard" else 1])
            yield Figure(f"`{words}`, {count:,} runs", process_seconds([EARMARK, *command, *at], repeats=2))
