"""Jobs on this machine's cores. A worker serves one group of jobs, and is renewed for the next."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from earmark.machine import cores, thread_cap
from earmark.workers.worker import Limits, Outcome, Worker

Item = TypeVar("Item")

_MOST_SINGLES, _MOST_IN_BATCH = 100, 50


@dataclass(frozen=True)
class Task:
    """Plain data: `function(argument)`, after an unmeasured `prepare(argument)` if there is one."""

    group: Hashable
    function: Callable[[Any], Any]
    argument: object
    prepare: Callable[[Any], None] | None = None
    threads: int = 1


class Workers:
    """Runs tasks from any number of threads, each in a worker process of its own."""

    def __init__(self) -> None:
        self._idle: list[tuple[Hashable, Worker]] = []
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()
        self._closed = False

    def run(self, task: Task, limits: Limits) -> Outcome:
        group = task.group, task.threads
        worker = self._idle_worker(group) or Worker(task.threads)
        with self._lock:
            self._busy.add(worker)
        try:
            if self._closed:
                return Outcome(error="Cancelled")
            prepared = worker.call(limits, task.prepare, task.argument) if task.prepare else Outcome()
            return prepared if prepared.error else worker.call(limits, task.function, task.argument)
        finally:
            with self._lock:
                self._busy.discard(worker)
                if worker.alive and not self._closed:
                    self._idle.append((group, worker))
            if self._closed:
                worker.stop()

    def stop_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for _, worker in idle:
            worker.stop()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            busy = list(self._busy)
        for worker in busy:
            worker.stop()
        self.stop_idle()

    def _idle_worker(self, group: Hashable) -> Worker | None:
        with self._lock:
            if not self._idle:
                return None
            own, worker = self._idle.pop(next((at for at, (own, _) in enumerate(self._idle) if own == group), 0))
        if own == group:
            return worker
        worker.stop()
        return None


class Pool(NamedTuple):
    """The one interface to this machine and to a cluster. `share(n)` is the threads for each of n trainings.

    `watch()` is called while nothing finishes, and can tell the user why. `rest()` ends the idle workers.
    """

    submit: Callable[[Task], Future[Outcome]]
    share: Callable[[int], int]
    watch: Callable[[], None] = lambda: None
    rest: Callable[[], None] = lambda: None


def make_batches(items: Sequence[Item], cost: Callable[[Item], float], most_cost: float) -> list[list[Item]]:
    """Many small jobs go to a worker together, since each exchange with it costs as much as a short clip does."""
    if len(items) <= _MOST_SINGLES:
        return [[item] for item in items]
    batches: list[list[Item]] = []
    held = 0.0
    for item in items:
        if not batches or held + cost(item) > most_cost or len(batches[-1]) == _MOST_IN_BATCH:
            batches.append([])
            held = 0
        batches[-1].append(item)
        held += cost(item)
    return batches


@contextmanager
def local_pool(jobs: int | None, limits: Limits) -> Iterator[Pool]:
    """`jobs` workers at a time, whose threads never add up to more than the cores."""
    jobs = jobs or cores()
    workers, threads = Workers(), ThreadPoolExecutor(jobs)
    free_cores, taking = threading.Semaphore(max(jobs, cores())), threading.Lock()

    def run(task: Task) -> Outcome:
        with taking:
            for _ in range(task.threads):
                free_cores.acquire()
        try:
            return workers.run(task, limits)
        finally:
            free_cores.release(task.threads)

    def share(trainings: int) -> int:
        return thread_cap(cores() // min(jobs, max(trainings, 1)))

    try:
        yield Pool(lambda task: threads.submit(run, task), share, rest=workers.stop_idle)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        workers.close()
        threads.shutdown()
