"""Running a campaign: work goes to workers, and each trial is scored and stored as soon as it is complete."""

import os
import queue
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field, replace
from typing import Any

from earmark.cache.store import Store
from earmark.campaign.campaign import Campaign
from earmark.campaign.selection import choose_systems
from earmark.campaign.trial import Trial, Workshop
from earmark.campaign.work import Piece, Work
from earmark.corpus.probe import note_whereabouts
from earmark.files import AnyPath
from earmark.plugins.guard import one_line
from earmark.progress import Progress, no_progress
from earmark.registry.registry import Registry
from earmark.registry.run import Run
from earmark.running.steps import Session
from earmark.workers.cluster import cluster_pool
from earmark.workers.pool import Pool, local_pool
from earmark.workers.worker import Limits, Outcome
from earmark_scorer import EarmarkError
from earmark_scorer.errors import warn

_WATCH_S = 15


def run_campaign(
    campaign: Campaign,
    registry: AnyPath = "registry.db",
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    max_memory_mb: float | None = None,
    fresh: bool = False,
    progress: Progress = no_progress,
) -> list[Run]:
    """Train, label, score and store. A system that fails is stored as failed, and the others go on.

    The limits hold for each training and each recording. Finished work is taken from the cache, unless `fresh`.

    >>> from earmark import load_campaign
    >>> [run.status for run in run_campaign(load_campaign("toy", systems=["neural"]), "trial.db")]
    ['ok']
    """
    stored, limits, cache = Registry(registry), Limits(timeout_s, max_memory_mb), Store()
    stored.check()
    workshop = Workshop(Session(campaign.catalog, cache, os.urandom(8).hex() if fresh else ""))
    with cluster_pool(scheduler, limits) if scheduler else local_pool(jobs, limits) as pool:
        scheduling = _Scheduler(pool, stored, progress, batched=timeout_s is None)
        first = _plan_trials(campaign, workshop)
        runs = scheduling.run(trial for trials in first for trial in trials)
        if select := campaign.select:
            grounds = {id(ground.corpus): ground for ground in campaign.grounds}
            finals = {}
            for trials in first:
                for built in choose_systems(trials, runs, select):
                    final = Trial(built, grounds[id(trials[0].ground.corpus)], workshop)
                    finals[final.ground, final.label] = final
            runs |= scheduling.run(finals.values())
    for work in workshop.works.values():
        work.close()
    for ground in {trial.ground for trial in runs}:
        paths = {one.id: one.path for one in ground.recordings if one.path}
        note_whereabouts(ground.corpus.split_digest(ground.split), paths, cache)
    cache.prune()
    return list(runs.values())


def preview_campaign(campaign: Campaign, *, fresh: bool = False) -> list[dict[str, Any]]:
    """What would run, and how much of it is cached, as JSON rows. With `select`, the winners then run again.

    >>> from earmark import load_campaign
    >>> [(row["system"], row["recordings"]) for row in preview_campaign(load_campaign("toy", systems=["hmm"]))]
    [('hmm', 2)]
    """
    groups = _plan_trials(campaign, Workshop(Session(campaign.catalog, None if fresh else Store())))
    return [
        {
            "corpus": trial.ground.corpus.name,
            "split": trial.ground.split,
            "system": trial.built.system.name,
            "label": trial.label,
            "training": _describe_training(trial),
            "recordings": len(trial.ground.recordings),
            "cached": len(trial.predictions),
        }
        for trial in dict.fromkeys(trial for trials in groups for trial in trials)
    ]


def _describe_training(trial: Trial) -> str | None:
    if not trial.learns:
        return None
    return "to do" if any(work.untrained for work in trial.works) else "cached"


def _plan_trials(campaign: Campaign, workshop: Workshop) -> list[list[Trial]]:
    """For each corpus and entry, its trials. Entries that share a point share its trial."""
    groups = []
    for scored in campaign.grounds:
        ground = replace(scored, split=campaign.select.split) if campaign.select else scored
        known: dict[str, Trial] = {}
        for entry in campaign.entries:
            trials = (Trial(built, ground, workshop) for built in entry)
            groups.append([known.setdefault(trial.label, trial) for trial in trials])
    return groups


@dataclass
class _Scheduler:
    pool: Pool
    registry: Registry
    progress: Progress
    batched: bool
    _trials: dict[Work, list[Trial]] = field(default_factory=lambda: defaultdict(list))
    _waiting: dict[Work, dict[Future[Outcome], Piece]] = field(default_factory=dict)
    _events: queue.SimpleQueue[tuple[Work, Future[Outcome]]] = field(default_factory=queue.SimpleQueue)
    _runs: dict[Trial, Run] = field(default_factory=dict)
    _told: set[str] = field(default_factory=set)
    _threads: int = 1
    _steps_done: int = 0

    def run(self, given: Iterable[Trial]) -> dict[Trial, Run]:
        """Run trials that can go side by side."""
        trials = list(given)
        self._trials.clear()
        for trial in dict.fromkeys(trials):
            for work in trial.works:
                self._trials[work].append(trial)
        works = list(self._trials)
        self._threads = self.pool.share(sum(not work.complete for work in works))
        self._steps_done = 0
        steps = sum(work.size - len(work.done) + int(work.untrained) for work in works)
        for work in sorted(works, key=lambda work: not work.untrained):
            self._advance(work)
        while self._waiting:
            oldest = next(iter(self._waiting))
            doing = "Training" if oldest.untrained else "Labelling with"
            self.progress(f"{doing} {self._trials[oldest][0].label}", self._steps_done, steps)
            try:
                self._take(*self._events.get(timeout=_WATCH_S))
            except queue.Empty:
                self.pool.watch()
        return {trial: self._runs[trial] for trial in trials}

    def _take(self, work: Work, future: Future[Outcome]) -> None:
        if work not in self._waiting:
            return
        piece, outcome = self._waiting[work].pop(future), _get_outcome(future)
        again = work.finish(piece, outcome)
        self._tell(outcome.warnings)
        if again:
            self._submit(work, again)
            return
        self._steps_done += len(piece.ids) or 1
        if work.complete or not piece.ids:
            self._advance(work)

    def _advance(self, work: Work) -> None:
        """Store the trials that are complete, or start what the work has left."""
        for future in self._waiting.pop(work, ()):
            future.cancel()
        if not work.complete:
            self._submit(work, work.start(self._threads, batched=self.batched))
        if not self._waiting:
            self.pool.rest()  # Their memory is free for scoring.
        for trial in self._trials[work]:
            if trial.complete and trial not in self._runs:
                self._runs[trial] = run = self.registry.add(trial.make_run(), trial.ground.recordings)
                self._tell(f"{run.system}: {text}" for text in trial.list_warnings(run))

    def _submit(self, work: Work, pieces: Sequence[Piece]) -> None:
        for piece in pieces:
            future = self.pool.submit(piece.task)
            self._waiting.setdefault(work, {})[future] = piece
            future.add_done_callback(lambda ended: self._events.put((work, ended)))

    def _tell(self, texts: Iterable[str]) -> None:
        for text in texts:
            if text not in self._told:
                self._told.add(text)
                warn(text)


def _get_outcome(future: Future[Outcome]) -> Outcome:
    """A plugin's faults come back as outcomes. Anything raised here is the machine's, and is no run's fault."""
    try:
        return future.result()
    except (Exception, CancelledError) as error:
        raise EarmarkError(f"A worker was lost ({one_line(error)}). Run the command again to go on from here") from None
