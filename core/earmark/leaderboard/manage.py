"""Putting outside output into the registry, and taking runs out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import earmark
from earmark.corpus.load import load_corpus, recording_id
from earmark.files import AnyPath
from earmark.leaderboard.naming import find_runs
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.progress import Progress, no_progress
from earmark.registry.registry import Registry
from earmark.registry.run import Run, rescored
from earmark_scorer import LAYERS, InputError, Scoring, read_labels, write_labels
from earmark_scorer.pairing import outputs_for, warn_of_lone_labels, warn_of_missing


def submit(
    name: str,
    output: AnyPath,
    corpus: AnyPath,
    registry: AnyPath = "registry.db",
    *,
    uem: AnyPath | None = None,
    mapping: Mapping[str, str] | None = None,
    covers: Sequence[str] | None = None,
    collar_s: float | None = None,
    layers: Sequence[str] | None = None,
    catalog: Catalog | None = None,
    progress: Progress = no_progress,
) -> Run:
    """Score a label file or folder made elsewhere on the corpus's `test` split, and store it as a run."""
    if not name.strip():
        raise InputError("A submission needs a name")
    catalog = catalog or load_plugins()
    labels = read_labels(output, formats=catalog.formats, mapping=mapping)
    data = load_corpus(corpus, uem=uem, catalog=catalog, progress=progress)
    references = {one.id: one.reference for one in data.splits["test"]}
    labels = replace(labels, timelines={recording_id(id_, references): one for id_, one in labels.timelines.items()})
    outputs = outputs_for(references, labels)
    warn_of_missing(references, labels)
    warn_of_lone_labels(references.values(), outputs.values())
    run = Run(
        data.name,
        data.digest,
        "test",
        rescored(data.scoring, collar_s, layers),
        name,
        "submitted",
        covers=Scoring(layers=tuple(covers or LAYERS)).layers or LAYERS,
        provenance={"earmark": earmark.__version__, "file": Path(output).name},
    )
    return Registry(registry).add(run, data, outputs)


def export_run(
    name: str,
    target: AnyPath,
    registry: AnyPath = "registry.db",
    *,
    corpus: str | None = None,
    format: str | None = None,
    overwrite: bool = False,
    catalog: Catalog | None = None,
) -> list[Path]:
    """Write a run's timelines to one file, or to a folder with a file for each recording."""
    store = Registry(registry)
    [run] = find_runs(store.runs(), name, corpus=corpus)
    if run.error is not None:
        raise InputError(f"{run.label} failed, so it has no timelines")
    formats = (catalog or load_plugins()).formats
    return write_labels(target, store.timelines([run.id])[run.id], format=format, overwrite=overwrite, formats=formats)


def remove_runs(*names: str, registry: AnyPath = "registry.db", corpus: str | None = None) -> list[Run]:
    """Delete runs, and return them. A number means that run alone; a name means its whole row, older runs too."""
    store = Registry(registry)
    runs, doomed = store.runs(), dict[int, Run]()
    for name in names:
        [found] = find_runs(runs, name, corpus=corpus)
        by_name = name in (found.system, found.label)
        doomed |= {run.id: run for run in runs if run is found or (by_name and run.row == found.row)}
    store.remove(doomed)
    return list(doomed.values())
