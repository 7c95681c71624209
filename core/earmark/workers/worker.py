"""One worker process, watched for time and memory. Each has its own loky executor, so a crash has one owner."""

import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from loky import ProcessPoolExecutor

from earmark.machine import THREAD_VARIABLES, memory_mb
from earmark.plugins.guard import frame_lines, one_line
from earmark.workers import inside

_SAMPLE_S = 0.02
_SCAN_SHARE = 0.01  # of the time may go on looking for a worker's children
_MEMORY_SHARE = 0.9
_CRASH_FRAME = re.compile(r'File "(.*)", line (\d+) in (.*)')
_ENVIRONMENT = {
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # loky would swap a worker that holds a large model for an unwatched one
    "OMP_WAIT_POLICY": "PASSIVE",  # threads that spin while they wait can be ten times slower on a busy machine
}
_starting = threading.Lock()


@dataclass(frozen=True)
class Limits:
    """For one job. With no `memory_mb`, a worker and its children may take nine tenths of the memory."""

    timeout_s: float | None = None
    memory_mb: float | None = None


@dataclass(frozen=True)
class Outcome:
    """A job's value, or the `error` that ended it."""

    value: Any = None
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    wall_s: float = 0.0
    peak_mb: float = 0.0


class Worker:
    """A process that runs one job at a time. `alive` turns false when it has crashed or been stopped."""

    def __init__(self, threads: int) -> None:
        self._scratch = tempfile.mkdtemp(prefix="earmark-")
        self._log, self._stopping = Path(self._scratch, inside.CRASH_LOG), threading.Lock()
        arguments = os.getpid(), self._scratch
        settings = dict.fromkeys(THREAD_VARIABLES, str(threads)) | _ENVIRONMENT
        with _starting:
            self._executor = ProcessPoolExecutor(1, initializer=inside.start, initargs=arguments, env=settings)
            started = self._executor.submit(os.getpid)
        self._process = psutil.Process(started.result())
        self._children: set[psutil.Process] = set()
        self._usual_limit_mb = _MEMORY_SHARE * memory_mb()
        self.alive = True

    def call(self, limits: Limits, function: Callable[..., Any], *arguments: object) -> Outcome:
        began = time.perf_counter()
        try:
            future = self._executor.submit(inside.run_guarded, function, *arguments)
            peak_mb, error = self._watch(future, limits, began)
            if error is None:
                value, error, warnings = future.result()
                return Outcome(value, error, warnings, time.perf_counter() - began, peak_mb)
            with suppress(psutil.Error):
                self._process.terminate()  # which makes it log where it was
            wait([future], 10 * _SAMPLE_S)
        except BrokenExecutor as broken:
            code = re.search(r"exit codes of the workers are \{(.+?)\}", str(broken))
            error = f"The worker process died{f' with {code[1]}' if code else ''}"
        except Exception as fault:
            error = f"The result cannot leave the worker: {one_line(fault)}"
        error = "\n".join([*self._last_frames(), error])
        self.stop()
        return Outcome(error=error)

    def stop(self) -> None:
        with self._stopping:
            if self.alive:
                self.alive = False
                self._scan()
                inside.kill([*self._children, self._process], self._process.pid)
                self._executor.shutdown(kill_workers=True)
                shutil.rmtree(self._scratch, ignore_errors=True)

    def _watch(self, future: Future[Any], limits: Limits, began: float) -> tuple[float, str | None]:
        """The peak memory of the worker and its children, and the limit that they passed, if any."""
        most_mb = limits.memory_mb or self._usual_limit_mb
        peak_mb, next_scan = 0.0, began + _SAMPLE_S
        while True:
            done = bool(wait([future], _SAMPLE_S).done)
            if not done and (now := time.perf_counter()) >= next_scan:
                self._scan()
                next_scan = now + (time.perf_counter() - now) / _SCAN_SHARE
            peak_mb = max(peak_mb, sum(map(_resident_mb, [self._process, *self._children])))
            if peak_mb > most_mb:
                return peak_mb, f"Stopped at {peak_mb:.0f} MB of memory, over the limit of {most_mb:.0f} MB"
            if done:
                return peak_mb, None
            if limits.timeout_s is not None and time.perf_counter() - began > limits.timeout_s:
                return peak_mb, f"Stopped at the timeout of {limits.timeout_s:g} s"

    def _scan(self) -> None:
        with suppress(psutil.Error):
            self._children = {
                *filter(psutil.Process.is_running, self._children),
                *self._process.children(recursive=True),
            }

    def _last_frames(self) -> list[str]:
        """Where the job was. faulthandler lists its thread last, and the frames newest first."""
        with suppress(OSError):
            frames = _CRASH_FRAME.findall(self._log.read_text(errors="replace").strip().rpartition("(most recent")[2])
            own = next((at for at, frame in enumerate(frames) if frame[2] == inside.run_guarded.__name__), 0)
            return frame_lines((file, int(line), name) for file, line, name in reversed(frames[:own]))
        return []


def _resident_mb(process: psutil.Process) -> float:
    try:
        return float(process.memory_info().rss / 1e6)
    except psutil.Error:
        return 0.0
