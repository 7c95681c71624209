"""Many recordings, many labels and many hours: time and memory must grow no faster than the job."""

import numpy as np
import soundfile

import earmark
from earmark_scorer import write_labels
from harness import EARMARK, Figure, clear_cache, mix, plant_run, seconds_and_peak_mb, wall_and_cpu_seconds


def figures(work):
    yield from measure_many_labels(work)
    yield from measure_many_clips(work)
    yield from measure_long_report(work)


def draw_timeline(rng, labels, seconds, count):
    edges = np.sort(rng.uniform(0, seconds, (count, 2)).round(2), axis=1)
    return earmark.Timeline.from_arrays(*edges.T, rng.choice(labels, count).tolist())


def measure_many_labels(work):
    rng, labels, times = np.random.default_rng(0), [f"class{number}" for number in range(300)], []
    for count in (2000, 20_000):
        references = {f"clip{number}": draw_timeline(rng, labels, 10, 4) for number in range(count)}
        files = [write_labels(work / f"{count}.csv", references)[0]]
        for name in "ab":
            outputs = {
                id_: earmark.Timeline([*list(own)[1:], *draw_timeline(rng, labels, 10, 1)])
                for id_, own in references.items()
            }
            files += write_labels(work / f"{name}{count}.csv", outputs)
        registry = ["--registry", work / f"{count}.db"]
        commands = {
            "score": ["score", *files[:2], "--collar", 0],
            "submit": ["submit", "a", files[1], "--corpus", files[0], "--collar", 0, *registry],
            "leaderboard": ["leaderboard", *registry],
            "leaderboard --sort f1": ["leaderboard", "--sort", "f1", *registry],
        }
        earmark.submit("b", files[2], files[0], registry[1], collar_s=0)
        times.append({name: seconds_and_peak_mb([EARMARK, *command]) for name, command in commands.items()})
    for name, (seconds, peak_mb) in times[1].items():
        tenfold = round(10 * times[0][name][0], 1)
        yield Figure(f"`{name}`, 20,000 recordings with 300 labels, against ten times 2,000", seconds, limit=tenfold)
        yield Figure("The same, peak memory", peak_mb, "MB", limit=250 if name == "leaderboard" else None)


def measure_many_clips(work):
    samples = soundfile.read(mix(work / "hour", train=0, test=1, minutes=60) / "test" / "test01.wav", dtype="int16")[0]
    rng, folder = np.random.default_rng(0), work / "clips" / "test"
    folder.mkdir(parents=True)
    for number, start in enumerate(rng.integers(len(samples) - 80_000, size=20_000)):
        soundfile.write(folder / f"{number}.wav", samples[start : start + 80_000], 16000)
        (folder / f"{number}.txt").write_text("0\t5\tspeech\n")
    run = [EARMARK, "run", folder.parent, "-s", "neural", "--registry", work / "clips.db"]
    clear_cache()
    ours = wall_and_cpu_seconds(run)[1]
    theirs = wall_and_cpu_seconds([EARMARK, "segment", folder, "--out", work / "labels"])[1]
    yield Figure(
        "`run -s neural`, 20,000 clips of 5 s, CPU time", ours, "s", "`segment`", theirs, limit=round(1.5 * theirs)
    )
    clear_cache()
    yield Figure("The same, peak memory of all processes", seconds_and_peak_mb(run)[1], "MB", limit=400)
    yield Figure(
        "Its `leaderboard`, peak memory", seconds_and_peak_mb([EARMARK, "leaderboard", *run[-2:]])[1], "MB", limit=250
    )


def measure_long_report(work):
    rng, times = np.random.default_rng(0), np.arange(0.08, 3600, 0.16)

    def draw_hour(mean_s):
        edges = [
            rng.exponential(mean_s, 2 * round(1800 / mean_s)).cumsum().clip(0, 3600).round(2) for _ in earmark.LAYERS
        ]
        return earmark.Timeline(
            (*span, layer) for own, layer in zip(edges, earmark.LAYERS, strict=True) for span in own.reshape(-1, 2)
        )

    [file] = write_labels(work / "hours.rttm", {f"hour{number}": draw_hour(20) for number in range(100)})
    corpus, registry, page = earmark.load_corpus(file), work / "hours.db", work / "report.html"
    for number in range(20):
        outputs = {one.id: draw_hour(10) for one in corpus.splits["test"]}
        labels = {id_: earmark.labels_at(own, times) for id_, own in outputs.items() if number < 5}
        scores = {
            id_: earmark.Frames(0.5 * (on + rng.random(on.shape)), 0.16, earmark.LAYERS) for id_, on in labels.items()
        }
        plant_run(registry, corpus, f"s{number}", outputs, scores or None)
    yield Figure(
        "`report`, 20 systems on 100 h", seconds_and_peak_mb([EARMARK, "report", "-o", page, "--registry", registry])[0]
    )
    yield Figure("The page", page.stat().st_size / 1e6, "MB", limit=10)
