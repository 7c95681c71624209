"""One model's work on some recordings: what is finished, and what is left. Trials that differ in decision share it."""

import os
from dataclasses import replace
from typing import Any, NamedTuple

from earmark.cache.fingerprints import file_digest
from earmark.cache.keys import key_of
from earmark.campaign import jobs
from earmark.campaign.folds import Part, TrainingData
from earmark.meter import Bill
from earmark.models.system import Built
from earmark.running.command import Command
from earmark.running.predict import Prediction
from earmark.running.steps import Entry, Session
from earmark.workers.pool import Task, make_batches
from earmark.workers.worker import Outcome
from earmark_scorer.files import list_files

_BATCH_S = 300


class Finished(NamedTuple):
    value: Any
    wall_s: float
    peak_mb: float


class Result(NamedTuple):
    """One recording's prediction, and what it cost."""

    prediction: Prediction
    features_s: float
    other_s: float
    wall_s: float
    peak_mb: float


class Failure(NamedTuple):
    recording: str | None
    error: str


class Piece(NamedTuple):
    """A task, and the ids of the recordings that it labels. A training has none."""

    ids: tuple[str, ...]
    task: Task


def make_setup(built: Built, training: TrainingData | None, session: Session, salt: object = None) -> jobs.Setup:
    key = key_of(built.key, training and training.key, salt)
    system = replace(built.system, settings=built.settings_without_decision)
    pickled = training.pickled if training else b""
    return jobs.Setup(key, system, session.catalog.files, jobs.code_of(built), session.epoch, pickled)


class Work:
    """Each finished piece goes into the cache at once, so a campaign that is cut off goes on from there."""

    def __init__(self, built: Built, part: Part, session: Session, *, own: bool) -> None:
        self.name, self.learns = built.system.name, built.kind == "trained"
        self._session, self._own = session, own
        self._recordings = {one.id: one for one in part.recordings}
        self._attempt_key: str | None = None
        salt = self._describe_command(built.system.command, built.key) if built.system.command else None
        self._setup = make_setup(built, part.training if self.learns else None, session, salt)
        self._training_key = key_of(self._setup.key)
        self._keys = {one.id: key_of(self._setup.key, own, one.digest, one.id) for one in part.recordings}
        self.trained = session.fetch(self._training_key) if self.learns else None
        self.done: dict[str, Result] = {}
        # These are gathered from the bills, which would take more memory than a short clip's result does.
        self.inputs: set[str] = set()
        self.warnings: set[str] = set()
        self.cpus: set[str] = set()
        if not self.untrained:
            self._fetch_results()
        self.failure: Failure | None = None

    @property
    def size(self) -> int:
        return len(self._keys)

    @property
    def untrained(self) -> bool:
        return self.learns and self.trained is None

    @property
    def complete(self) -> bool:
        return self.failure is not None or (not self.untrained and len(self.done) == self.size)

    def start(self, threads: int, *, batched: bool) -> list[Piece]:
        """What can start now: the training, or after it the recordings. Labelling is timed on one thread."""
        if self._attempt_key:
            self._session.keep(self._attempt_key, self._attempt, Bill())
        if self.untrained:
            return [Piece((), Task(("train", self.name), jobs.train, self._setup, threads=threads))]
        left = [id_ for id_ in self._keys if id_ not in self.done]
        batches = make_batches(left, lambda id_: self._recordings[id_].duration or 0, _BATCH_S if batched else 0)
        return [self._label(tuple(batch)) for batch in batches]

    def finish(self, piece: Piece, outcome: Outcome) -> list[Piece]:
        """Take in a piece's outcome. A batch that failed comes back as single recordings, to find the one at fault."""
        if outcome.error is not None:
            if len(piece.ids) > 1:
                return [self._label((id_,)) for id_ in piece.ids]
            self.failure = Failure(next(iter(piece.ids), None), outcome.error)
            return []
        if not piece.ids:
            [(summary, bill, _)] = outcome.value
            self.trained = self._session.keep(
                self._training_key, Finished(summary, outcome.wall_s, outcome.peak_mb), bill
            )
            self._fetch_results()
        for id_, (value, bill, wall_s) in zip(piece.ids, outcome.value, strict=False):
            self._add_result(id_, self._session.keep(self._keys[id_], Finished(value, wall_s, outcome.peak_mb), bill))
        return []

    def close(self) -> None:
        """The campaign has ended, so the next one is no resumption of it."""
        if self._attempt_key and self._session.store:
            self._session.store.drop(self._attempt_key)

    def _fetch_results(self) -> None:
        if self.trained:
            self._note(self.trained.bill)
        for id_, key in self._keys.items():
            if entry := self._session.fetch(key):
                self._add_result(id_, entry)

    def _add_result(self, id_: str, entry: Entry) -> None:
        finished, bill = entry.value, entry.bill
        self.done[id_] = Result(finished.value, bill.features_s, bill.other_s, finished.wall_s, finished.peak_mb)
        self._note(bill)
        self.cpus.update(cost.cpu for cost in bill.costs.values())

    def _note(self, bill: Bill) -> None:
        self.inputs |= bill.inputs
        self.warnings.update(bill.warnings)

    def _label(self, ids: tuple[str, ...]) -> Piece:
        recordings = tuple(self._recordings[id_].without_labels() for id_ in ids)
        job = jobs.Job(self._setup, recordings, self._own, share=len(ids) == 1 and not self._setup.system.command)
        return Piece(ids, Task(("label", self.name), jobs.label, job, jobs.warm_up))

    def _describe_command(self, command: Command, key: str) -> object:
        """Its files; and unless those are declared to be all, a mark that lasts until the campaign has ended."""
        files = [file for path in command.files for file in (list_files(path) if path.is_dir() else [path])]
        contents = [(str(file), file_digest(str(file))) for file in files if "__pycache__" not in file.parts]
        if command.declared:
            return contents
        self._attempt_key = key_of("attempt", key, [one.digest for one in self._recordings.values()])
        earlier = self._session.fetch(self._attempt_key)
        self._attempt = earlier.value if earlier else os.urandom(8).hex()
        return contents, self._attempt
