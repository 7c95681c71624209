"""A campaign, checked whole before any work starts."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from earmark.campaign.file import MOST_SYSTEMS, CampaignFile, Folds, Selection, SystemEntry, TableEntry
from earmark.campaign.folds import Ground
from earmark.campaign.misfits import find_misfits
from earmark.campaign.tables import check_table
from earmark.corpus.corpus import Corpus
from earmark.corpus.layout import is_settings_file
from earmark.corpus.load import load_corpus
from earmark.files import AnyPath
from earmark.models.system import Built, System, apply_settings
from earmark.plugins.catalog import Catalog, load_plugins
from earmark.plugins.traits import is_opt_in
from earmark.progress import Progress, no_progress
from earmark.toml_files import all_at_once, locate, read_toml
from earmark_scorer import InputError
from earmark_scorer.errors import warn
from earmark_scorer.metrics.names import find_measure

Place = tuple[int | str, ...]


@dataclass(frozen=True)
class Campaign:
    """`entries` holds the grid points of each entry of the file, and `grounds` the split to score of each corpus."""

    grounds: tuple[Ground, ...]
    entries: tuple[tuple[Built, ...], ...]
    catalog: Catalog
    select: Selection | None = None
    tables: tuple[TableEntry, ...] = ()

    @property
    def corpora(self) -> tuple[Corpus, ...]:
        return tuple(ground.corpus for ground in self.grounds)


def load_campaign(
    *paths: AnyPath,
    systems: Sequence[str] | None = None,
    models: Iterable[AnyPath] | None = None,
    settings: Mapping[str, Any] | None = None,
    plugins: Iterable[AnyPath] | None = None,
    split: str | None = None,
    folds: int | None = None,
    fold_by: str | None = None,
    collar_s: float | None = None,
    layers: str | Sequence[str] | None = None,
    progress: Progress = no_progress,
) -> Campaign:
    """Read corpora, a campaign file, or a campaign file and the corpora to use in place of its own.

    `systems` picks by name, and `models` adds saved ones. The default is the file's systems, or else every available
    plugin that is not opt-in. Raises one InputError that names every problem.

    >>> campaign = load_campaign("toy", systems=["hmm"], settings={"gaussians": 2})
    >>> campaign.entries[0][0].parameters["gaussians"]
    2
    """
    files = [path for path in map(Path, paths) if path.suffix.lower() == ".toml" and not is_settings_file(path)]
    if len(files) > 1:
        raise InputError(f"Give one campaign file, not {len(files)}. A corpus's file name ends in corpus.toml")
    file = read_toml(files[0], CampaignFile) if files else CampaignFile()
    folder = files[0].parent if files else Path()
    file = _override(file, split, folds, fold_by)
    problems: list[str] = []
    noting = partial(_noting, problems, files[0] if files else None)

    catalog = load_plugins([*(folder / name for name in file.plugins), *(plugins or ())])
    saved = [_name_model(Path(path), catalog) for path in models or ()]
    points: list[list[System]] = []
    for place, entry in _choose_entries(file, systems, catalog, has_models=bool(saved)):
        with noting(*place):
            points.append(
                [one.build(catalog, final=not settings).system for one in entry.systems(folder.absolute(), catalog)]
            )
    entries: list[list[Built]] = []
    if not problems:
        with noting():
            entries = _build([*points, *([one] for one in saved)], settings or {}, catalog)

    places = [path for path in map(Path, paths) if path not in files] or [folder / name for name in file.corpora]
    if not places:
        problems.append("No corpus was named. Give its folder after the campaign file, or list it under `corpora`")
    grounds = []
    for place_of_corpus in dict.fromkeys(places):
        with noting():
            needs = file.split or (None if file.folds else "test")
            corpus = load_corpus(place_of_corpus, needs=needs, catalog=catalog, progress=progress)
            collar = file.scoring.collar if collar_s is None else collar_s
            corpus = replace(corpus, scoring=corpus.scoring.override(collar, layers or file.scoring.layers))
            grounds.append(Ground(corpus, needs or ("train" if corpus.splits["train"] else "test"), file.folds))
    if not (systems or file.systems or file.folds) and not all(one.corpus.splits["train"] for one in grounds):
        entries = _drop_learners(entries)
    for ground in grounds:
        with noting():
            problems += find_misfits(ground, [built for entry in entries for built in entry], file.select)
    for index, table in enumerate(file.tables if not problems else ()):
        with noting("tables", index):
            check_table(table, [one for entry in entries for one in entry], grounds, catalog, file.systems)
    if file.select:
        with noting("select"):
            find_measure(file.select.metric, catalog.metrics, [name for one in grounds for name in one.classes])
    if problems:
        raise all_at_once(problems)
    return Campaign(tuple(grounds), tuple(map(tuple, entries)), catalog, file.select, tuple(file.tables))


def _override(file: CampaignFile, split: str | None, count: int | None, by: str | None) -> CampaignFile:
    folds = file.folds
    if count is not None or by is not None:
        folds = folds or Folds()
        folds = Folds(folds.count if count is None else count, by or folds.by)
    if folds and file.select:
        raise InputError("Folds cannot be combined with [select]. Choose the settings first, then cross-validate them")
    return replace(file, split=split or file.split, folds=folds)


@contextmanager
def _noting(problems: list[str], file: Path | None, *keys: int | str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems.append(f"{locate(file, keys)}: {error}" if file and keys else str(error))


def _name_model(path: Path, catalog: Catalog) -> System:
    """A saved model goes by its file's name, which the suffix tells from the plugin's."""
    name = f"{path.name}.model" if path.name in catalog.of_kind("segmenter") else path.name
    return System(name, model=path.absolute())


def _choose_entries(
    file: CampaignFile, names: Sequence[str] | None, catalog: Catalog, *, has_models: bool
) -> list[tuple[Place, SystemEntry]]:
    """The entries to run, each with its place in the file."""
    if not (names or file.systems or has_models):
        plugins = catalog.of_kind("segmenter").values()
        names = [one.name for one in plugins if not is_opt_in(one.value) and not one.unavailable]
    in_file = {entry.name for entry in file.systems}
    return [
        *((("systems", at), entry) for at, entry in enumerate(file.systems) if not names or entry.name in names),
        *(((), SystemEntry(name)) for name in dict.fromkeys(names or ()) if name not in in_file),
    ]


def _build(entries: list[list[System]], settings: Mapping[str, Any], catalog: Catalog) -> list[list[Built]]:
    """With `--set` applied. Points of one entry that come to the same count once."""
    systems = [system for entry in entries for system in entry]
    if len(systems) > MOST_SYSTEMS:
        raise InputError(f"A campaign may have at most {MOST_SYSTEMS:,} systems")
    outside: dict[str, object] = {}
    for one in systems:
        if outside.setdefault(one.name, (one.command, one.model)) != (one.command, one.model):
            raise InputError(f"Two different systems are called {one.name}; rename one")
    updated = iter(apply_settings(systems, settings, catalog))
    built = ([next(updated).build(catalog) for _ in entry] for entry in entries)
    return [list({json.dumps(one.parameters): one for one in entry}.values()) for entry in built]


def _drop_learners(entries: list[list[Built]]) -> list[list[Built]]:
    if learners := [entry[0].system.name for entry in entries if entry[0].kind == "trained"]:
        warn(f"There is no train split, so these are left out: {', '.join(learners)}")
    return [entry for entry in entries if entry[0].kind != "trained"]
