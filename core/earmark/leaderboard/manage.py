"""Putting outside output into the registry, and taking runs out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import earmark
from earmark.cache.store import Store
from earmark.corpus.corpus import Corpus, Recording
from earmark.corpus.load import load_corpus
from earmark.corpus.outputs import Submission, score_submission
from earmark.corpus.probe import note_whereabouts
from earmark.files import AnyPath
from earmark.leaderboard.details import find_run
from earmark.leaderboard.naming import find_rows, is_named
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.progress import Progress, no_progress
from earmark.registry.registry import Registry
from earmark.registry.run import Run
from earmark_scorer import LAYERS, InputError, Scoring, Timeline, write_labels
from earmark_scorer.files import plan_files
from earmark_scorer.formats.layout import Layout
from earmark_scorer.formats.score_tables import ScoreSource
from earmark_scorer.ids import drop_folders
from earmark_scorer.labels import extend
from earmark_scorer.sources import LabelSource, gather_labels, is_path
from earmark_scorer.timeline import rename
from earmark_scorer.vocabulary import PLAIN_NAMES, is_default, map_label, name_classes


def submit(
    name: str,
    output: LabelSource | None,
    corpus: AnyPath | Corpus | LabelSource,
    registry: AnyPath = "registry.db",
    *,
    scores: ScoreSource | None = None,
    split: str = "test",
    uem: AnyPath | None = None,
    mapping: Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
    label: str | None = None,
    covers: str | Sequence[str] | None = None,
    collar_s: float | None = None,
    layers: str | Sequence[str] | None = None,
    catalog: Catalog | None = None,
    progress: Progress = no_progress,
) -> Run:
    """Score labels or scores made elsewhere on a split of the corpus, and store them as a run.

    >>> guess = {"test12": Timeline([(0, 48, "sp")]), "test13": Timeline([(0, 48, "sp")])}
    >>> submit("always", guess, "toy", "mine.db", layers="sp", collar_s=0).figures["precision"]
    50.0
    """
    if not name.strip():
        raise InputError("A submission needs a name")
    catalog = catalog or load_plugins()
    if is_path(corpus):
        data = load_corpus(corpus, needs=split, uem=uem, catalog=catalog, progress=progress)
        if Path(corpus).is_file() and Path(corpus).suffix.lower() != ".toml" and mapping:
            data = _apply_mapping(data, mapping)
    else:
        data = corpus if isinstance(corpus, Corpus) else _apply_mapping(_as_corpus(corpus, split, catalog), mapping)
    data = replace(data, scoring=data.scoring.override(collar_s, layers))
    recordings = data.split(split)
    given = Submission(output, scores, mapping, Layout.of(columns, label))
    source = output if output is not None else scores
    usual = LAYERS if is_default(data.scoring.layers) else data.scoring.layers
    run = Run(
        data.name,
        data.digest,
        split,
        data.split_digest(split),
        data.scoring,
        name,
        "submitted",
        covers=name_classes(covers or usual or LAYERS),
        provenance={"earmark": earmark.__version__, "file": Path(source).name if is_path(source) else None},
        aliases=data.spelling.aliases,
        score=score_submission(given, data, recordings, data.scoring, catalog.formats),
    )
    if paths := {one.id: one.path for one in recordings if one.path}:
        note_whereabouts(run.split_digest, paths, Store())
    return Registry(registry).add(run, recordings)


def _as_corpus(references: LabelSource, split: str, catalog: Catalog) -> Corpus:
    labels = gather_labels(references, catalog.formats, Layout())
    labels = labels.with_ids(drop_folders(labels.ids))
    recordings = tuple(Recording(id_, labels.timelines[id_]) for id_ in sorted(labels.ids))
    return Corpus("references", {split: recordings}, Scoring())


def _apply_mapping(corpus: Corpus, mapping: Mapping[str, str] | None) -> Corpus:
    """Bare references have no corpus.toml to hold a map, so the one that is given applies to them too.

    That is only for labels that would otherwise be classes of their own.
    """
    strange = {
        name: to for name, to in (mapping or {}).items() if not is_default(corpus.scoring.vocabulary.meaning(name))
    }
    splits = {
        split: tuple(replace(one, reference=rename(one.reference, strange)) for one in recordings)
        for split, recordings in corpus.splits.items()
    }
    return replace(corpus, splits=splits)


def export_run(
    name: str,
    target: AnyPath,
    registry: AnyPath = "registry.db",
    *,
    corpus: str | None = None,
    split: str | None = None,
    format: str | None = None,
    overwrite: bool = False,
    catalog: Catalog | None = None,
) -> list[Path]:
    """Write a run's timelines to one file, or to a folder with a file for each recording.

    >>> _ = submit("copy", "toy/test", "toy", "out.db")
    >>> [file.name for file in export_run("copy", "exported", "out.db", format="elan")]
    ['test12.eaf', 'test13.eaf']
    """
    store = Registry(registry)
    run = find_run(store, name, corpus, split)
    if run.error is not None:
        raise InputError(f"{run.label} failed, so it has no timelines")
    formats = (catalog or load_plugins()).formats
    timelines = {id_: _spell_for_corpus(timeline, run) for id_, timeline in store.timelines(run).items()}
    if getattr(plan_files(target, timelines, formats, format)[0], "states_length", False):
        timelines = {
            id_: extend(timelines[id_], length or 0) for id_, (length, _) in store.audio(run.split_digest).items()
        }
    return write_labels(target, timelines, format=format, overwrite=overwrite, formats=formats)


def _spell_for_corpus(timeline: Timeline, run: Run) -> Timeline:
    """A label that the corpus's map would change once more is written as the corpus would write it."""
    vocabulary, spellings = run.scoring.vocabulary, {}
    for name in timeline.names if run.aliases else ():
        for spelling in (name, *run.aliases, PLAIN_NAMES.get(name, name)):
            if vocabulary.meaning(map_label(spelling, run.aliases)) == vocabulary.meaning(name):
                spellings[name] = spelling
                break
    return rename(timeline, spellings)


def remove_runs(
    *names: str, registry: AnyPath = "registry.db", corpus: str | None = None, split: str | None = None
) -> list[Run]:
    """Delete runs, and return them. A number means that run alone; a name means its whole row, older runs too.

    >>> _ = submit("copy", "toy/test", "toy", "old.db")
    >>> [run.id for run in remove_runs("copy", registry="old.db")]
    [1]
    """
    store = Registry(registry)
    runs, doomed = store.runs(), dict[int, Run]()
    for name in names:
        [found] = find_rows(runs, name, corpus=corpus, split=split)
        row = [run for run in runs if (run.board, run.row) == (found[0].board, found[0].row) and is_named(run, name)]
        doomed |= {run.id: run for run in row or found}
    store.remove(doomed)
    return list(doomed.values())
