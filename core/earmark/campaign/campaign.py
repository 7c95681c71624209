"""A campaign, checked whole before any work starts."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from earmark.cache.keys import forget_code
from earmark.campaign.file import MOST_SYSTEMS, CampaignFile, Selection, SystemEntry, TableEntry
from earmark.campaign.system import System, kind_of, with_settings
from earmark.campaign.tables import check_table
from earmark.corpus.corpus import Corpus
from earmark.corpus.layout import SETTINGS_FILE
from earmark.corpus.load import load_corpus
from earmark.files import AnyPath
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.plugins.parameters import parameters_of
from earmark.progress import Progress, no_progress
from earmark.registry.run import rescored
from earmark.toml_files import all_at_once, located, read_toml
from earmark_scorer import EarmarkWarning, InputError


@dataclass(frozen=True)
class Campaign:
    """`entries` holds the grid points of each entry of the file. Each corpus carries the scoring to use."""

    corpora: tuple[Corpus, ...]
    entries: tuple[tuple[System, ...], ...]
    catalog: Catalog
    select: Selection | None = None
    tables: tuple[TableEntry, ...] = ()


def load_campaign(
    *paths: AnyPath,
    systems: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] | None = None,
    collar_s: float | None = None,
    layers: Sequence[str] | None = None,
    progress: Progress = no_progress,
) -> Campaign:
    """Read corpora, a campaign file, or a campaign file and the corpora to use in place of its own.

    `systems` picks by name; the default is the file's, or else every available plugin that is not opt-in.
    Raises one InputError that names every problem.
    """
    files = [path for path in map(Path, paths) if path.suffix == ".toml" and not path.name.endswith(SETTINGS_FILE)]
    if len(files) > 1:
        raise InputError(f"Give one campaign file, not {len(files)}. A corpus's file name ends in {SETTINGS_FILE}")
    file = read_toml(files[0], CampaignFile) if files else CampaignFile()
    folder = files[0].parent if files else Path()
    problems: list[str] = []
    noting = partial(_noting, problems, files[0] if files else None)

    forget_code()
    catalog = load_plugins([*(folder / name for name in file.plugins), *(plugins or ())])
    entries: list[list[System]] = []
    for place, entry in _chosen_entries(file, systems, catalog):
        with noting(*place):
            entries.append(_checked(entry.systems(folder.absolute(), catalog), catalog))
    if not problems:
        with noting():
            entries = _finished(entries, settings or {}, catalog)
    points = [(system.name, parameters_of(system.build(catalog))) for entry in entries for system in entry]
    for index, table in enumerate(file.tables if not problems else ()):
        with noting("tables", index):
            check_table(table, points, catalog, {entry.name for entry in file.systems})
    if file.select:
        with noting("select"):
            catalog.get("metric", file.select.metric)

    places = [path for path in map(Path, paths) if path not in files] or [folder / name for name in file.corpora]
    if not places:
        problems.append("No corpus was named. Give its folder after the campaign file, or list it under `corpora`")
    corpora = []
    for place_of_corpus in dict.fromkeys(places):
        with noting():
            corpus = load_corpus(place_of_corpus, catalog=catalog, progress=progress)
            collar = file.scoring.collar if collar_s is None else collar_s
            corpora.append(replace(corpus, scoring=rescored(corpus.scoring, collar, layers or file.scoring.layers)))
    if not (systems or file.systems) and not all(corpus.splits["train"] for corpus in corpora):
        entries = _without_learners(entries, catalog)
    for corpus in corpora:
        problems += _misfits(corpus, [entry[0] for entry in entries], catalog, file.select)
    if problems:
        raise all_at_once(problems)
    return Campaign(tuple(corpora), tuple(map(tuple, entries)), catalog, file.select, tuple(file.tables))


@contextmanager
def _noting(problems: list[str], file: Path | None, *keys: int | str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems.append(f"{located(file, keys)}: {error}" if file and keys else str(error))


def _chosen_entries(
    file: CampaignFile, names: Sequence[str] | None, catalog: Catalog
) -> list[tuple[tuple[int | str, ...], SystemEntry]]:
    """The entries to run, each with its place in the file."""
    if not (names or file.systems):
        plugins = catalog.of_kind("segmenter").values()
        names = [one.name for one in plugins if not one.unavailable and not getattr(one.value, "opt_in", False)]
    in_file = {entry.name for entry in file.systems}
    return [
        *((("systems", at), entry) for at, entry in enumerate(file.systems) if not names or entry.name in names),
        *(((), SystemEntry(name)) for name in dict.fromkeys(names or ()) if name not in in_file),
    ]


def _checked(systems: list[System], catalog: Catalog) -> list[System]:
    """The systems that differ from one another, each of which can be built and stored."""
    distinct = {json.dumps(parameters_of(system.build(catalog))): system for system in systems}
    return list(distinct.values())


def _finished(entries: list[list[System]], settings: Mapping[str, Any], catalog: Catalog) -> list[list[System]]:
    if sum(map(len, entries)) > MOST_SYSTEMS:
        raise InputError(f"A campaign may have at most {MOST_SYSTEMS:,} systems")
    if not settings:
        return entries
    updated = iter(with_settings([system for entry in entries for system in entry], settings, catalog))
    return [_checked([next(updated) for _ in entry], catalog) for entry in entries]


def _without_learners(entries: list[list[System]], catalog: Catalog) -> list[list[System]]:
    learners = [entry[0].name for entry in entries if kind_of(entry[0].base(catalog)) == "trained"]
    warnings.warn(
        f"There is no train split, so these are left out: {', '.join(learners)}", EarmarkWarning, stacklevel=2
    )
    return [entry for entry in entries if entry[0].name not in learners]


def _misfits(corpus: Corpus, systems: list[System], catalog: Catalog, select: Selection | None) -> list[str]:
    learners = dict.fromkeys(system.name for system in systems if kind_of(system.base(catalog)) == "trained")
    needed = {"test": "to label"}
    needed |= {"train": f"for training {', '.join(learners)}"} if learners else {}
    needed |= {"dev": "to select settings on"} if select else {}
    return [
        f"{corpus.name}: has no {split} recording with audio {purpose}"
        for split, purpose in needed.items()
        if not any(recording.path for recording in corpus.splits[split])
    ]
