"""Fitting a segmenter on a corpus, in a worker, and saving the model."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path
from typing import Any

from earmark.campaign import jobs
from earmark.campaign.folds import TrainingData
from earmark.campaign.work import make_setup
from earmark.corpus.corpus import SOURCE_TAG, Recording
from earmark.corpus.load import load_corpus
from earmark.files import AnyPath
from earmark.models.file import Facts, check_replaceable, save_model
from earmark.models.system import System, apply_settings
from earmark.plugins.catalog import load_plugins
from earmark.plugins.traits import decision_of
from earmark.progress import Progress, no_progress
from earmark.running.contracts import Fits, Scores
from earmark.running.steps import Session
from earmark.workers.pool import Task, local_pool
from earmark.workers.worker import Limits
from earmark_scorer import EarmarkError, InputError
from earmark_scorer.errors import warn


def train(
    name: str,
    corpus: AnyPath,
    out: AnyPath,
    *,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] | None = None,
    split: str = "train",
    fresh: bool = False,
    progress: Progress = no_progress,
) -> Path:
    """Fit a segmenter on a split of the corpus, or fine-tune a pretrained one, and save it as `out`.

    >>> train("hmm", "toy", "hmm.model", settings={"gaussians": 2}).name
    'hmm.model'
    """
    catalog, out = load_plugins(plugins), Path(out)
    [system] = apply_settings([System(name)], settings or {}, catalog)
    built = system.build(catalog)
    if not isinstance(built.segmenter, Fits):
        raise InputError(f"{name} has no fit(), so there is nothing to train. Use it with `earmark segment -s {name}`")
    check_replaceable(out)
    loaded = load_corpus(corpus, needs=split, catalog=catalog, progress=progress)
    data = TrainingData.of(loaded, loaded.splits[split])
    if not all(recording.path for recording in data.recordings):
        raise InputError(f"{corpus}: has references and no audio to train on")
    out.parent.mkdir(parents=True, exist_ok=True)
    setup = make_setup(built, data, Session(catalog, epoch=os.urandom(8).hex() if fresh else ""))
    facts = Facts(name, built.parameters, decision=built.decision, heard=_list_heard(data.recordings))
    with local_pool(1, Limits()) as pool:
        future = pool.submit(Task(name, _fit_and_save, (setup, facts, out.absolute()), threads=pool.share(1)))
        while not wait([future], 0.2).done:
            progress(f"Training {name}", 0, 0)
    outcome = future.result()
    if outcome.error is not None:
        raise EarmarkError(f"Training {name} failed:\n{outcome.error}")
    refusal, notes = outcome.value
    for note in [*outcome.warnings, *notes]:
        warn(note)
    if refusal:
        raise InputError(refusal)
    return out


def _list_heard(recordings: Sequence[Recording]) -> tuple[str, ...]:
    digests = {digest for one in recordings for digest in (one.digest, one.sound, one.tags.get(SOURCE_TAG))}
    return tuple(sorted(filter(None, digests)))


def _fit_and_save(job: tuple[jobs.Setup, Facts, Path]) -> tuple[str | None, list[str]]:
    """Why the model was refused, if it was, and the training's warnings."""
    setup, facts, out = job
    ready, bill = jobs.fit(setup)
    if facts.decision and not isinstance(ready.model, Scores):
        return f"{facts.segmenter} gives no scores, so {', '.join(facts.decision)} cannot be set", bill.warnings
    if ready.decision and not decision_of(ready.model):  # It is the segmenter's, which is not saved.
        facts = replace(facts, decision=ready.decision.change(facts.decision).to_settings())
    facts = replace(facts, layers=ready.layers, summary=jobs.summarise(ready))
    try:
        save_model(out, ready.model, facts, jobs.worker_session(setup).catalog)
    except InputError as error:
        return str(error), bill.warnings
    except OSError as error:
        return f"{out}: cannot be written: {error.strerror}", bill.warnings
    return None, bill.warnings
