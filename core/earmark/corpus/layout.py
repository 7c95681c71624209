"""Which files make up a corpus: the folder convention, and `corpus.toml` for anything else."""

import glob
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Literal

from earmark.audio.blocks import Tracks
from earmark.audio.finding import is_media
from earmark.toml_files import Strict, read_toml
from earmark_scorer import Format, InputError, Scoring
from earmark_scorer.files import SCORES, keep_label_files, list_files
from earmark_scorer.formats.layout import Layout
from earmark_scorer.formats.nist import is_uem

SPLITS = ("train", "dev", "test")
SETTINGS_FILE = "corpus.toml"

Globs = str | list[str] | None
Choice = int | str | list[int | str] | None
Filter = Callable[[Sequence[Path]], list[Path]]


@dataclass(frozen=True)
class _Shared(Strict):
    """The keys that can be given for all splits, or for one."""

    audio: Globs = None
    labels: Globs = None
    uem: Globs = None
    columns: str | list[str] | None = None
    label: str | None = None
    stream: Choice = None
    channel: Choice = None


@dataclass(frozen=True)
class _SplitSettings(_Shared):
    recordings: str | list[str | int] | None = None


@dataclass(frozen=True)
class _Settings(_Shared):
    name: str | None = None
    collar: float = 1.0
    layers: str | list[str] | None = None
    tags: str | None = None
    region: Literal["whole", "labelled"] = "whole"
    map: dict[str, str] = field(default_factory=dict)
    splits: dict[str, _SplitSettings] = field(default_factory=dict)


@dataclass(frozen=True)
class SplitFiles:
    """`beside` says that the label files were found next to the audio. `recordings` lists the split's ids."""

    audio: list[Path]
    labels: list[Path]
    uems: list[Path]
    beside: bool = False
    recordings: Path | list[str] | None = None
    table: Layout = field(default_factory=Layout)
    tracks: Tracks = field(default_factory=Tracks)


@dataclass(frozen=True)
class CorpusFiles:
    name: str
    splits: dict[str, SplitFiles]
    scoring: Scoring = field(default_factory=Scoring)
    aliases: Mapping[str, str] = field(default_factory=dict)
    tags: Path | None = None
    problems: list[str] = field(default_factory=list)
    only_labelled: bool = False
    """Whether a recording with no UEM is scored only as far as its reference goes."""


def is_settings_file(path: Path) -> bool:
    return path.name.lower().endswith(SETTINGS_FILE)


def find_settings(folder: Path) -> Path | None:
    return next((path for path in sorted(folder.glob("[cC]*")) if path.name.lower() == SETTINGS_FILE), None)


def find_files(path: Path, formats: Mapping[str, Format], *, uem: Path | None, wanted: str) -> CorpusFiles:
    """The files of a corpus given as a folder, a `.toml` file, or one file of references.

    A corpus with no splits is taken whole for the `wanted` one.
    """
    if not path.exists():
        raise InputError(f"{path}: no such corpus")
    if path.is_file() and path.suffix.lower() != ".toml":
        return CorpusFiles(path.stem, {wanted: SplitFiles([], [path], [uem] if uem else [])})
    folder, file = (path, find_settings(path)) if path.is_dir() else (path.parent, path)
    settings = read_toml(file, _Settings) if file else _Settings()
    finder = _Finder(folder, file, settings, formats, uem)
    try:
        splits = {name: finder.find_split(own, home) for name, (own, home) in finder.list_splits(wanted).items()}
        scoring = Scoring(settings.collar, settings.layers)
    except InputError as error:
        raise InputError(f"{file}: {error}" if file else str(error)) from None
    name = folder.resolve().name
    if file and file.name.lower() != SETTINGS_FILE:
        name = file.stem.removesuffix(".corpus")
    tags = folder / settings.tags if settings.tags else None
    return CorpusFiles(
        settings.name or name, splits, scoring, settings.map, tags, finder.problems, settings.region == "labelled"
    )


class _Finder:
    def __init__(
        self, folder: Path, file: Path | None, settings: _Settings, formats: Mapping[str, Format], uem: Path | None
    ) -> None:
        self.problems: list[str] = []
        self._folder, self._file, self._settings, self._formats, self._uem = folder, file, settings, formats, uem
        self._list_files = cache(list_files)
        lists = [own.recordings for own in settings.splits.values()]
        self._tables = {folder / name for name in (settings.tags, *lists) if isinstance(name, str)}

    def list_splits(self, wanted: str) -> dict[str, tuple[_SplitSettings, Path | None]]:
        """Each split's own settings, and its folder."""
        homes = {one.name.lower(): one for one in self._folder.iterdir() if one.is_dir()}
        described = self._settings.splits
        names = [
            name for name in dict.fromkeys((*SPLITS, wanted, *described)) if name in described or name.lower() in homes
        ]
        if not names:
            return {wanted: (_SplitSettings(), self._folder)}
        splits = {}
        for name in names:
            own = described.get(name, _SplitSettings())
            splits[name] = own, homes.get(name.lower(), None if own.recordings is None else self._folder)
        return splits

    def find_split(self, own: _SplitSettings, home: Path | None) -> SplitFiles:
        unset = [one.name for one in fields(_Shared) if getattr(own, one.name) is None]
        own = replace(own, **{name: getattr(self._settings, name) for name in unset})
        inside = self._list_files(home) if home else []
        audio = self._match(own.audio, _keep_media) if own.audio else _keep_media(inside)
        if own.labels:
            labels = self._match(own.labels, self._keep_labels)
        elif own.audio:
            stems = {one.with_suffix("") for one in audio}
            nearby = (one for parent in {stem.parent for stem in stems} for one in parent.iterdir())
            labels = self._keep_labels(sorted(one for one in nearby if one.with_suffix("") in stems and one.is_file()))
        else:
            labels = self._keep_labels([one for one in inside if home and one.relative_to(home).parts[0] != SCORES])
        uems = [self._uem] if self._uem else self._match(own.uem, _keep_uems)
        uems = uems or _keep_uems(sorted({*inside, *self._folder.iterdir()}))
        listed = self._folder / own.recordings if isinstance(own.recordings, str) else own.recordings
        ids = list(map(str, listed)) if isinstance(listed, list) else listed
        table, tracks = Layout.of(own.columns, own.label), Tracks.parse(own.stream, own.channel)
        return SplitFiles(audio, labels, uems, not own.labels, ids, table, tracks)

    def _keep_labels(self, paths: Sequence[Path]) -> list[Path]:
        return [path for path in keep_label_files(paths, self._formats) if path not in self._tables]

    def _match(self, globs: Globs, keep: Filter) -> list[Path]:
        found: list[Path] = []
        for pattern in [globs] if isinstance(globs, str) else globs or []:
            named = self._folder / pattern
            if named.is_file():
                files = [named]
            elif named.is_dir():
                files = keep(self._list_files(named))
            else:
                names = glob.glob(pattern, root_dir=self._folder, recursive=True)  # noqa: PTH207
                files = keep(sorted(filter(Path.is_file, (self._folder / name for name in names))))
            if not files:
                self.problems.append(f"{self._file}: no file matches {pattern!r}")
            found += files
        return list(dict.fromkeys(found))


def _keep_media(paths: Sequence[Path]) -> list[Path]:
    return list(filter(is_media, paths))


def _keep_uems(paths: Sequence[Path]) -> list[Path]:
    return list(filter(is_uem, paths))
