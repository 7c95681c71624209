"""One system on one split of a corpus: what is finished, what is left, and the run that it adds up to."""

import pickle
import platform
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import earmark
from earmark.cache.keys import key_of
from earmark.cache.meter import Bill
from earmark.cache.steps import Entry, Session
from earmark.campaign import jobs
from earmark.campaign.system import System, kind_of
from earmark.corpus.corpus import Corpus
from earmark.plugins.parameters import layers_of, parameters_of
from earmark.registry.run import Run, labelled
from earmark.workers.pool import Task
from earmark.workers.worker import Outcome
from earmark_scorer import Timeline

TRAINING = None
"""Stands for the training among a trial's recording ids."""


class Finished(NamedTuple):
    value: Any
    wall_s: float
    peak_mb: float


@dataclass(frozen=True)
class TrainingData:
    """A corpus's training split, described once for all the trials on it."""

    corpus: Corpus

    @cached_property
    def key(self) -> str:
        return key_of([recording.example() for recording in self.corpus.splits["train"]])

    @cached_property
    def pickled(self) -> bytes:
        return pickle.dumps(self.corpus.splits["train"])


def setup_for(system: System, data: TrainingData, session: Session, *, learns: bool) -> jobs.Setup:
    segmenter = system.build(session.catalog)
    key = key_of(segmenter, data.key if learns else None)
    return jobs.Setup(key, system, session.catalog.files, jobs.code_of(segmenter), data.pickled if learns else b"")


class Trial:
    """Each finished part goes into the cache at once, so a campaign that is cut off goes on from there."""

    def __init__(self, system: System, data: TrainingData, split: str, session: Session) -> None:
        self.system, self.corpus, self.split, self._session = system, data.corpus, split, session
        self._segmenter, self._changes = system.build(session.catalog), system.changes(session.catalog)
        self.label, self.learns = labelled(system.name, self._changes), kind_of(self._segmenter) == "trained"
        self._setup = setup_for(system, data, session, learns=self.learns)
        self._recordings = {recording.id: recording for recording in self.corpus.splits[split]}
        self._keys: dict[str | None, str] = {TRAINING: key_of(self._setup.key)} if self.learns else {}
        self._keys |= {id_: key_of(self._setup.key, one.digest, f"{id_}\0") for id_, one in self._recordings.items()}
        self.done = {part: entry for part, key in self._keys.items() if (entry := session.stored(key))}
        self.failure: tuple[str | None, str] | None = None

    @property
    def parts(self) -> int:
        return len(self._keys)

    @property
    def untrained(self) -> bool:
        return self.learns and TRAINING not in self.done

    @property
    def complete(self) -> bool:
        return self.failure is not None or len(self.done) == self.parts

    def tasks(self, threads: int) -> Iterator[tuple[str | None, Task]]:
        """What can start now: the training, or after it the recordings. Labelling is timed on one thread."""
        if self.untrained:
            yield TRAINING, Task(("train", self.system.name), jobs.train, self._setup, threads=threads)
            return
        for id_, recording in self._recordings.items():
            if id_ not in self.done:
                job = jobs.Job(self._setup, replace(recording, reference=Timeline(), region=None))
                yield id_, Task(("label", self.system.name), jobs.label, job, jobs.warm_up)

    def finish(self, part: str | None, outcome: Outcome) -> None:
        if outcome.error is not None:
            self.failure = part, outcome.error
            return
        value, bill = outcome.value
        self.done[part] = Entry(Finished(value, outcome.wall_s, outcome.peak_mb), bill)
        if self._session.store:
            self._session.store.put(self._keys[part], self.done[part])

    def timelines(self) -> dict[str, Timeline]:
        return {id_: self.done[id_].value.value for id_ in self._recordings if id_ in self.done}

    def warnings(self) -> list[str]:
        return list(
            dict.fromkeys(text for part in self._keys if part in self.done for text in self.done[part].bill.warnings)
        )

    def run(self) -> Run:
        run = Run(
            self.corpus.name,
            self.corpus.digest,
            self.split,
            self.corpus.scoring,
            self.system.name,
            kind_of(self._segmenter),
            parameters_of(self._segmenter),
            tuple(self._changes),
            layers_of(self._segmenter),
            provenance=self._provenance(),
        )
        if self.failure:
            return replace(run, failed_on=self.failure[0], error=self.failure[1])
        entries = [self.done[id_] for id_ in self._recordings]
        training = self.done[TRAINING].bill if self.learns else Bill()
        return replace(
            run,
            audio_s=sum(recording.duration or 0 for recording in self._recordings.values()),
            features_s=sum(entry.bill.features_s for entry in entries),
            segmentation_s=sum(entry.bill.other_s for entry in entries),
            train_s=training.features_s + training.other_s if self.learns else None,
            wall_s=sum(entry.value.wall_s for entry in entries),
            peak_mb=max(entry.value.peak_mb for entry in entries),
            cpu=" + ".join(sorted({cost.cpu for entry in entries for cost in entry.bill.costs.values()})),
        )

    def _provenance(self) -> dict[str, Any]:
        provenance: dict[str, Any] = {"earmark": earmark.__version__, "python": platform.python_version()}
        provenance |= {"numpy": np.__version__, "platform": f"{platform.system()} {platform.machine()}"}
        if not self.system.command:
            origin = self._session.catalog.get("segmenter", self.system.name).origin
            provenance |= {"plugin": f"{origin.package} {origin.version or ''}".strip(), "code": self._setup.code[:12]}
        if trained := self.done.get(TRAINING):
            provenance |= {"model": trained.value.value, "train_peak_mb": round(trained.value.peak_mb)}
        return provenance | ({"warnings": self.warnings()} if self.warnings() else {})
