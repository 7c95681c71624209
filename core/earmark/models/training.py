"""Fitting a segmenter on a corpus, in a worker, and saving the model."""

import warnings
from collections.abc import Iterable, Mapping
from concurrent.futures import wait
from pathlib import Path
from typing import Any

from earmark.cache.keys import forget_code
from earmark.cache.steps import Session
from earmark.campaign import jobs
from earmark.campaign.system import System, with_settings
from earmark.campaign.trial import TrainingData, setup_for
from earmark.corpus.load import load_corpus
from earmark.files import AnyPath
from earmark.models.file import is_model_file, save_model
from earmark.plugins.catalog import load_plugins
from earmark.plugins.parameters import parameters_of
from earmark.progress import Progress, no_progress
from earmark.workers.pool import Task, local_pool
from earmark.workers.worker import Limits
from earmark_scorer import EarmarkError, EarmarkWarning, InputError


def train(
    name: str,
    corpus: AnyPath,
    out: AnyPath,
    *,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] | None = None,
    progress: Progress = no_progress,
) -> Path:
    """Fit a segmenter on the corpus's `train` split, or fine-tune a pretrained one, and save it as `out`."""
    forget_code()
    catalog, out = load_plugins(plugins), Path(out)
    [system] = with_settings([System(name)], settings or {}, catalog)
    if not hasattr(system.build(catalog), "fit"):
        raise InputError(f"{name} has no fit(), so there is nothing to train. Use it with `earmark segment -s {name}`")
    if out.exists() and not (out.is_file() and (is_model_file(out) or not out.stat().st_size)):
        raise InputError(f"{out}: is already there, and is no Earmark model; choose another name")
    data = TrainingData(load_corpus(corpus, needs="train", catalog=catalog, progress=progress))
    if not all(recording.path for recording in data.corpus.splits["train"]):
        raise InputError(f"{corpus}: has references and no audio to train on")
    out.parent.mkdir(parents=True, exist_ok=True)
    setup = setup_for(system, data, Session(catalog), learns=True)
    with local_pool(1, Limits()) as pool:
        future = pool.submit(Task(name, _fit_and_save, (setup, out.absolute()), threads=pool.share(1)))
        while not wait([future], 0.2).done:
            progress(f"Training {name}", 0, 0)
    outcome = future.result()
    if outcome.error is not None:
        raise EarmarkError(f"Training {name} failed:\n{outcome.error}")
    refusal, notes = outcome.value
    for note in [*outcome.warnings, *notes]:
        warnings.warn(note, EarmarkWarning, stacklevel=2)
    if refusal:
        raise InputError(refusal)
    return out


def _fit_and_save(job: tuple[jobs.Setup, Path]) -> tuple[str | None, list[str]]:
    """Why the model was refused, if it was, and the training's warnings."""
    setup, out = job
    model, bill = jobs.fitted(setup)
    catalog = jobs.worker_session(setup.plugin_files).catalog
    try:
        save_model(out, model, setup.system.name, parameters_of(setup.system.build(catalog)), catalog)
    except InputError as error:
        return str(error), bill.warnings
    except OSError as error:
        return f"{out}: cannot be written: {error.strerror}", bill.warnings
    return None, bill.warnings
