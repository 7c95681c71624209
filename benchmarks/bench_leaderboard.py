"""The commands that read the registry, with 20 runs and with 1,000, on an hour of test audio in six recordings."""

import numpy as np

import earmark
from earmark_scorer import read_labels
from harness import SHARED, both_ways, plant_run

NEWSMIX, OUTPUT = SHARED / "audio" / "newsmix", SHARED / "audio" / "newsmix-outputs" / "tvsm.rttm"


def figures(work):
    corpus, real = earmark.load_corpus(NEWSMIX), read_labels(OUTPUT).timelines
    registry, rng = work / "registry.db", np.random.default_rng(0)
    stored = 0
    for count, limit in ((20, 0.6), (1000, 1)):
        for number in range(stored, count):
            kept = {id_: earmark.Timeline(record for record in one if rng.random() < 0.9) for id_, one in real.items()}
            timings = {"audio_s": 3600, "features_s": rng.random(), "segmentation_s": 1, "peak_mb": 200, "cpu": "one"}
            plant_run(registry, corpus, f"s{number}", kept, **timings)
        stored = count
        for title, (arguments, call) in commands(registry, work).items():
            timing = {"limit": limit} if title == "leaderboard" else {"repeats": 2}
            yield both_ways(f"`{title}`, {count:,} runs", [*arguments, "--registry", registry], call, **timing)


def commands(registry, work):
    page, labels = work / "report.html", work / "s1.rttm"
    return {
        "leaderboard": (["leaderboard"], lambda: earmark.leaderboards(registry)),
        "leaderboard --collar 0": (["leaderboard", "--collar", 0], lambda: earmark.leaderboards(registry, collar_s=0)),
        "leaderboard --sort fala": (
            ["leaderboard", "--sort", "fala"],
            lambda: earmark.leaderboards(registry, sort="fala"),
        ),
        "show": (["show", "s1"], lambda: earmark.run_details("s1", registry)),
        "compare": (["compare", "s1", "s2"], lambda: earmark.compare_runs("s1", "s2", registry)),
        "report": (["report", "--out", page], lambda: earmark.write_report(earmark.leaderboards(registry), page)),
        "export": (
            ["export", "s1", labels, "--force"],
            lambda: earmark.export_run("s1", labels, registry, overwrite=True),
        ),
        "submit": (
            ["submit", "s0", OUTPUT, "--corpus", NEWSMIX],
            lambda: earmark.submit("s0", OUTPUT, NEWSMIX, registry),
        ),
    }
