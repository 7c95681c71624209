"""The two jobs of a campaign, as a worker does them: training a system, and labelling recordings."""

import functools
import json
import pickle
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

from earmark.cache.keys import code_digest
from earmark.cache.store import Store
from earmark.corpus.corpus import Recording, make_examples
from earmark.machine import cpu_name
from earmark.meter import Bill, Cost, metering
from earmark.models.system import Built, System
from earmark.plugins.catalog import load_plugins
from earmark.plugins.traits import summary_of
from earmark.running.predict import Prediction, Ready, fit_model, predict
from earmark.running.steps import Session, using
from earmark_scorer import EarmarkError

_WARM_UP_S = 6.0


@dataclass(frozen=True)
class Setup:
    """What a model's jobs share, equal when `key` is. `training` holds the pickled recordings and vocabulary."""

    key: str
    system: System = field(compare=False)
    plugin_files: tuple[Path, ...] = field(compare=False)
    code: str = field(compare=False)
    epoch: str = field(compare=False)
    training: bytes = field(compare=False, repr=False)


@dataclass(frozen=True)
class Job:
    """Recordings to label, whose references stay with the coordinator. The flags are those of `predict`."""

    setup: Setup
    recordings: tuple[Recording, ...]
    own: bool
    share: bool


class Result(NamedTuple):
    """A prediction, or a model's summary. The coordinator adds the peak memory."""

    value: Prediction | object
    bill: Bill
    wall_s: float


def code_of(built: Built) -> str:
    return "" if built.system.command else code_digest(type(built.segmenter).__module__)


def train(setup: Setup) -> list[Result]:
    """Fit the model into the cache."""
    ready, bill = fit(setup)
    return [Result(summarise(ready), bill, 0.0)]


def summarise(ready: Ready) -> object:
    return json.loads(json.dumps(summary_of(ready.model), default=str))


def warm_up(job: Job) -> None:
    """Load the model and try it on a short clip, so that imports and compilation stay out of xRT."""
    ready, _ = _prepare(job.setup)
    if job.setup.key not in _warm and not job.setup.system.command:
        _warm.add(job.setup.key)
        session = Session(worker_session(job.setup).catalog)
        with suppress(Exception), using(session), metering("warm-up"):  # The real job reports any fault.
            predict(ready, job.recordings[0].audio([(0.0, _WARM_UP_S)]), own=job.own)


def label(job: Job) -> list[Result]:
    ready, training = _prepare(job.setup)
    results, before = [], _children_cpu_s()
    for recording in job.recordings:
        began = time.perf_counter()
        with using(worker_session(job.setup)), metering("segment") as bill:
            prediction = predict(ready, recording.audio(), own=job.own, share=job.share)
        bill.named |= training.named
        bill.inputs |= training.inputs
        results.append(Result(prediction, bill, time.perf_counter() - began))
    results[0].bill.costs["children"] = Cost(0.0, max(0.0, _children_cpu_s() - before), cpu_name())
    return results


def fit(setup: Setup) -> tuple[Ready, Bill]:
    examples = make_examples(*pickle.loads(setup.training))
    with using(worker_session(setup)), metering("training") as bill:
        ready = fit_model(build(setup).segmenter, examples)
    return ready, bill


def worker_session(setup: Setup) -> Session:
    return _open_session(setup.plugin_files, setup.epoch)


def build(setup: Setup) -> Built:
    built = setup.system.build(worker_session(setup).catalog)
    if code_of(built) != setup.code:
        raise EarmarkError(f"The worker's copy of {setup.system.name} differs: it was edited, or is another version")
    return built


@functools.cache
def _open_session(plugin_files: tuple[Path, ...], epoch: str) -> Session:
    return Session(load_plugins(plugin_files, warn=False), Store(), epoch, records=True)


_warm: set[str] = set()


@functools.lru_cache(1)
def _prepare(setup: Setup) -> tuple[Ready, Bill]:
    return fit(setup) if setup.training else (build(setup).as_ready(), Bill())


def _children_cpu_s() -> float:
    """The CPU time of child processes that are still running. The meter sees only those that have ended."""
    total = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total
