"""Running a campaign: trials go to workers, and each is scored and stored as soon as it is complete."""

import os
import queue
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from typing import Any

from earmark.cache.steps import Session
from earmark.cache.store import Store
from earmark.campaign.campaign import Campaign
from earmark.campaign.trial import TRAINING, TrainingData, Trial
from earmark.plugins.guard import one_line
from earmark.progress import Progress, no_progress
from earmark.registry.registry import Registry
from earmark.registry.run import Run
from earmark.workers.cluster import cluster_pool
from earmark.workers.pool import Pool, local_pool
from earmark.workers.worker import Limits, Outcome
from earmark_scorer import LAYERS, EarmarkError, EarmarkWarning


def run_campaign(
    campaign: Campaign,
    registry: str | os.PathLike[str] = "registry.db",
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout_s: float | None = None,
    max_memory_mb: float | None = None,
    progress: Progress = no_progress,
) -> list[Run]:
    """Train, label, score and store. A system that fails is stored as failed, and the others go on.

    The limits hold for each training and each recording. Finished work is taken from the cache.
    """
    store, limits = Registry(registry), Limits(timeout_s, max_memory_mb)
    store.check()
    session = Session(campaign.catalog, Store())
    with cluster_pool(scheduler, limits) if scheduler else local_pool(jobs, limits) as pool:
        first = _first_trials(campaign, session)
        runs = _Round(pool, store, progress).run(trial for trials in first for trial in trials)
        if campaign.select:
            best = (_best(trials, runs, campaign) for trials in first)
            finals = {
                (id(one.corpus), one.label): Trial(one.system, TrainingData(one.corpus), "test", session)
                for one in best
                if one
            }
            runs |= _Round(pool, store, progress).run(finals.values())
    if session.store:
        session.store.prune()
    return list(runs.values())


def preview_campaign(campaign: Campaign) -> list[dict[str, Any]]:
    """What would run, and how much of it is cached, as JSON rows. With `select`, the winners go on to `test`."""
    groups = _first_trials(campaign, Session(campaign.catalog, Store()))
    return [
        {
            "corpus": trial.corpus.name,
            "split": trial.split,
            "system": trial.system.name,
            "label": trial.label,
            "training": None if not trial.learns else "to do" if trial.untrained else "cached",
            "recordings": trial.parts - trial.learns,
            "cached": len(trial.timelines()),
        }
        for trial in dict.fromkeys(trial for trials in groups for trial in trials)
    ]


def _first_trials(campaign: Campaign, session: Session) -> list[list[Trial]]:
    """For each corpus and entry, its trials. Entries that share a point share its trial."""
    groups, split = [], "dev" if campaign.select else "test"
    for data in map(TrainingData, campaign.corpora):
        known: dict[str, Trial] = {}
        for entry in campaign.entries:
            trials = (Trial(system, data, split, session) for system in entry)
            groups.append([known.setdefault(trial.label, trial) for trial in trials])
    return groups


def _best(trials: Sequence[Trial], runs: dict[Trial, Run], campaign: Campaign) -> Trial | None:
    assert campaign.select is not None
    metric, sign = campaign.catalog.metrics[campaign.select.metric], -1 if campaign.select.highest else 1
    values = {trial: metric(runs[trial].total) for trial in trials if runs[trial].error is None}
    scores = {trial: sign * value for trial, value in values.items() if value is not None}
    if values and not scores:
        warnings.warn(
            f"{campaign.select.metric} is undefined on dev, so {trials[0].system.name} has no winner",
            EarmarkWarning,
            stacklevel=2,
        )
    return min(scores, key=scores.__getitem__, default=None)


@dataclass
class _Round:
    """Trials that can run side by side."""

    pool: Pool
    registry: Registry
    progress: Progress
    _waiting: dict[Trial, dict[Future[Outcome], str | None]] = field(default_factory=dict)
    _events: queue.SimpleQueue[tuple[Trial, Future[Outcome]]] = field(default_factory=queue.SimpleQueue)
    _runs: dict[Trial, Run] = field(default_factory=dict)
    _told: set[str] = field(default_factory=set)

    def run(self, given: Iterable[Trial]) -> dict[Trial, Run]:
        trials = list(dict.fromkeys(given))
        threads = self.pool.share(sum(not trial.complete for trial in trials))
        total, done = sum(trial.parts for trial in trials), sum(len(trial.done) for trial in trials)
        for trial in sorted(trials, key=lambda trial: not trial.untrained):
            self._advance(trial, threads)
        while self._waiting:
            oldest = next(iter(self._waiting))
            self.progress(f"{'Training' if oldest.untrained else 'Labelling with'} {oldest.label}", done, total)
            trial, future = self._events.get()
            if trial in self._waiting:
                part, outcome = self._waiting[trial].pop(future), _outcome(future)
                trial.finish(part, outcome)
                self._tell(outcome.warnings)
                done += 1 + len(self._waiting[trial]) * trial.complete
                if trial.complete or part is TRAINING:
                    self._advance(trial, threads)
        return {trial: self._runs[trial] for trial in trials}

    def _advance(self, trial: Trial, threads: int) -> None:
        """Store a complete trial, or start what it has left."""
        for future in self._waiting.pop(trial, ()):
            future.cancel()
        if trial.complete:
            self._runs[trial] = self.registry.add(trial.run(), trial.corpus, trial.timelines())
            self._tell(f"{trial.system.name}: {text}" for text in [*trial.warnings(), *_strange_labels(trial)])
            return
        self._waiting[trial] = {self.pool.submit(task): part for part, task in trial.tasks(threads)}
        for future in self._waiting[trial]:
            future.add_done_callback(lambda ended: self._events.put((trial, ended)))

    def _tell(self, texts: Iterable[str]) -> None:
        for text in texts:
            if text not in self._told:
                self._told.add(text)
                warnings.warn(text, EarmarkWarning, stacklevel=2)


def _outcome(future: Future[Outcome]) -> Outcome:
    """A plugin's faults come back as outcomes. Anything raised here is the machine's, and is no run's fault."""
    try:
        return future.result()
    except (Exception, CancelledError) as error:
        raise EarmarkError(f"A worker was lost ({one_line(error)}). Run the command again to go on from here") from None


def _strange_labels(trial: Trial) -> list[str]:
    known = {*LAYERS, *(name for one in trial.corpus.splits[trial.split] for name in one.reference.names)}
    strange = sorted({name for timeline in trial.timelines().values() for name in timeline.names} - known)
    return [f"the labels {strange[:8]} are in no reference, and are no layer"] if strange else []
