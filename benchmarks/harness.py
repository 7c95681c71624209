"""What every benchmark shares: clocks, and the row that holds a figure beside its peer and target.

A benchmark is a module `bench_*.py` with `def figures(work: Path) -> Iterator[Figure]`, where `work` is a
scratch folder. `python benchmarks/run.py [NAME...]` runs them on one thread and prints the rows.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

SHARED = Path(__file__).resolve().parents[2] / "shared"
EARMARK = str(Path(sys.executable).with_name("earmark"))


@dataclass(frozen=True)
class Figure:
    """One measurement. Smaller is better. A target is a least speed-up over the peer, or an upper limit.

    Where `ours` times a command's whole process, `call` times its Python function.
    """

    work: str
    ours: float
    unit: str = "s"
    peer: str = ""
    theirs: float | None = None
    speedup: float | None = None
    limit: float | None = None
    floor: float | None = None
    call: float | None = None

    @property
    def met(self) -> bool | None:
        if self.speedup is not None and self.theirs is not None:
            return self.theirs / self.ours >= self.speedup
        return None if self.limit is None else self.ours <= self.limit


def cpu_seconds(call: Callable[[], object], *, repeats: int = 3) -> float:
    """The least CPU time of several calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def wall_seconds(call: Callable[[], object], *, repeats: int = 3, before: Callable[[], object] = int) -> float:
    """The least wall time of several calls, each after an untimed `before`."""
    times = []
    for _ in range(repeats):
        before()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def process_seconds(command: Sequence[object], *, repeats: int = 5, before: Callable[[], object] = int) -> float:
    """The least wall time of a whole process, which must succeed."""
    parts = [str(part) for part in command]
    return wall_seconds(lambda: subprocess.run(parts, check=True, capture_output=True), repeats=repeats, before=before)


def both_ways(
    work: str, arguments: Sequence[object], call: Callable[[], object], *, limit: float | None = None, **timing: Any
) -> Figure:
    """A command and its Python call. `timing` is `repeats` and `before`."""
    return Figure(
        work, process_seconds([EARMARK, *arguments], **timing), limit=limit, call=wall_seconds(call, **timing)
    )


def clear_cache() -> None:
    shutil.rmtree(os.environ["EARMARK_CACHE"], ignore_errors=True)


def mix(folder: Path, **settings: float) -> Path:
    """A corpus of WAV files from the data folder's sources, on a seed that nothing was tuned on."""
    import earmark

    return earmark.mix_corpus(SHARED / "audio" / "sources", folder, earmark.Mix(seed=77, **settings))


def wall_and_cpu_seconds(command: Sequence[object], **options: Any) -> tuple[float, float]:
    """Of a whole process and the children that it waited for."""
    before, start = os.times(), time.perf_counter()
    subprocess.run([str(part) for part in command], check=True, capture_output=True, **options)
    after = os.times()
    return time.perf_counter() - start, sum(after[2:4]) - sum(before[2:4])


def plant_run(registry: Path, corpus: Any, name: str, outputs: Any, scores: Any = None, **facts: Any) -> None:
    """Store these timelines on the test split, as if a system had given them."""
    from earmark.registry.registry import Registry
    from earmark.registry.run import Run
    from earmark_scorer.cases import Case, Given
    from earmark_scorer.scores import Score

    recordings, scoring = corpus.splits["test"], corpus.scoring
    score = Score(
        scoring, [Case(one, Given(outputs[one.id], scores and scores[one.id]), scoring) for one in recordings]
    )
    board = corpus.name, corpus.digest, "test", corpus.split_digest("test"), scoring
    Registry(registry).add(Run(*board, name, "trained", score=score, **facts), recordings)


def seconds_and_peak_mb(command: Sequence[object], **options: Any) -> tuple[float, float]:
    """Wall time, and the peak resident memory of a process and all its children together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    )
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - start, peak / 1e6
