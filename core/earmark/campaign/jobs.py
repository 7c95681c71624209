"""The two jobs of a campaign, as a worker does them: training a system, and labelling one recording."""

import functools
import json
import pickle
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from earmark.audio.audio import Examples
from earmark.cache.keys import code_digest
from earmark.cache.meter import Bill, Cost, metered
from earmark.cache.steps import Entry, Session, cached, using
from earmark.cache.store import Store
from earmark.campaign.system import System, kind_of
from earmark.corpus.corpus import Recording
from earmark.machine import cpu_name
from earmark.plugins.catalog import load_plugins
from earmark.plugins.output import checked_output
from earmark_scorer import EarmarkError

_WARM_UP_S = 6.0


@dataclass(frozen=True)
class Setup:
    """What a system's jobs share, equal when `key` is. `training` holds the pickled training recordings."""

    key: str
    system: System = field(compare=False)
    plugin_files: tuple[Path, ...] = field(compare=False)
    code: str = field(compare=False)
    training: bytes = field(compare=False, repr=False)


@dataclass(frozen=True)
class Job:
    """One recording to label. Its reference stays with the coordinator."""

    setup: Setup
    recording: Recording


@dataclass(frozen=True)
class Fit:
    segmenter: Any

    def __call__(self, examples: Examples) -> Any:
        model = self.segmenter.fit(examples)
        if not hasattr(model, "segment"):
            raise EarmarkError(f"fit() must return a model that has segment(audio), not {type(model).__name__}")
        return model


def code_of(segmenter: object) -> str:
    return code_digest(type(segmenter).__module__)


def train(setup: Setup) -> Entry:
    """Fit the model into the cache. Returns the model's `summary`, if it has one, and the bill."""
    model, bill = fitted(setup)
    return Entry(json.loads(json.dumps(getattr(model, "summary", None), default=str)), bill)


def warm_up(job: Job) -> None:
    """Load the model and try it on a short clip, so that imports and compilation stay out of xRT."""
    model, _ = _ready(job.setup)
    if job.setup.key not in _warm and not job.setup.system.command:
        _warm.add(job.setup.key)
        session = Session(worker_session(job.setup.plugin_files).catalog)
        with suppress(Exception), using(session), metered("warm-up"):  # the real job reports any fault
            model.segment(job.recording.audio([(0.0, _WARM_UP_S)]))


def label(job: Job) -> Entry:
    """One recording's timeline, and the bill."""
    model, training = _ready(job.setup)
    audio, before = job.recording.audio(), _children_cpu_s()
    with using(worker_session(job.setup.plugin_files)), metered("segment") as bill:
        output = model.segment(audio)
    bill.costs["children"] = Cost(0.0, _children_cpu_s() - before, cpu_name())
    bill.features |= training.features
    return Entry(checked_output(output, audio.duration), bill)


def fitted(setup: Setup) -> tuple[Any, Bill]:
    examples = [recording.example() for recording in pickle.loads(setup.training)]
    with using(worker_session(setup.plugin_files)), metered("training") as bill:
        model = cached(Fit(_segmenter(setup)), examples)
    return model, bill


@functools.cache
def worker_session(plugin_files: tuple[Path, ...]) -> Session:
    return Session(load_plugins(plugin_files, warn=False), Store())


_warm: set[str] = set()


@functools.lru_cache(1)
def _ready(setup: Setup) -> tuple[Any, Bill]:
    segmenter = _segmenter(setup)
    return fitted(setup) if kind_of(segmenter) == "trained" else (segmenter, Bill())


def _segmenter(setup: Setup) -> Any:
    segmenter = setup.system.build(worker_session(setup.plugin_files).catalog)
    if code_of(segmenter) != setup.code:
        raise EarmarkError(f"The worker's copy of {setup.system.name} differs: it was edited, or is another version")
    return segmenter


def _children_cpu_s() -> float:
    """The CPU time of child processes that are still running. The meter sees only those that have ended."""
    total = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total
