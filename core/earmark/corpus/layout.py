"""Which files make up a corpus: the folder convention, and `corpus.toml` for anything else."""

import glob
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from earmark.audio.decode import is_audio
from earmark.toml_files import Strict, read_toml
from earmark_scorer import Format, InputError, Scoring
from earmark_scorer.files import is_label_file

SPLITS = ("train", "dev", "test")
SETTINGS_FILE = "corpus.toml"

Globs = str | list[str] | None


@dataclass(frozen=True)
class _SplitSettings(Strict):
    audio: Globs = None
    labels: Globs = None
    uem: Globs = None


@dataclass(frozen=True)
class _Settings(Strict):
    name: str | None = None
    collar: float = 1.0
    layers: list[str] | None = None
    labels: Globs = None
    uem: Globs = None
    map: dict[str, str] = field(default_factory=dict)
    splits: dict[Literal["train", "dev", "test"], _SplitSettings] = field(default_factory=dict)


@dataclass(frozen=True)
class SplitFiles:
    """`beside` says that the label files were found next to the audio, and not named by the user."""

    audio: list[Path]
    labels: list[Path]
    uems: list[Path]
    beside: bool = False


@dataclass(frozen=True)
class Layout:
    name: str
    scoring: Scoring
    mapping: Mapping[str, str]
    splits: dict[str, SplitFiles]
    problems: list[str]


def find_layout(path: Path, formats: Mapping[str, Format], uem: Path | None) -> Layout:
    """The files of a corpus given as a folder, a `.toml` file, or one file of references."""
    if not path.exists():
        raise InputError(f"{path}: no such corpus")
    if path.is_file() and path.suffix != ".toml":
        return Layout(path.stem, Scoring(), {}, {"test": SplitFiles([], [path], [uem] if uem else [])}, [])
    folder, file = (path, path / SETTINGS_FILE) if path.is_dir() else (path.parent, path)
    settings = read_toml(file, _Settings) if file.exists() else _Settings()
    try:
        scoring = Scoring(settings.collar, None if settings.layers is None else tuple(settings.layers))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    problems: list[str] = []

    def is_labels(one: Path) -> bool:
        return is_label_file(one, formats)

    def matching(globs: Globs, wanted: Callable[[Path], bool]) -> list[Path]:
        found: list[Path] = []
        for pattern in [globs] if isinstance(globs, str) else globs or []:
            named = folder / pattern
            matches = [folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True)]  # noqa: PTH207
            files = [named] if named.is_file() else filter(wanted, named.rglob("*") if named.is_dir() else matches)
            if not (ordered := sorted(files)):
                problems.append(f"{file}: no file matches {pattern!r}")
            found += ordered
        return list(dict.fromkeys(found))

    def split_files(own: _SplitSettings, home: Path | None) -> SplitFiles:
        inside = sorted(home.rglob("*")) if home else []
        audio = matching(own.audio, is_audio) if own.audio else list(filter(is_audio, inside))
        uems = [uem] if uem else matching(own.uem or settings.uem, _is_uem)
        files = SplitFiles(audio, [], uems or sorted(filter(_is_uem, {*inside, *folder.iterdir()})))
        if own.labels or settings.labels:
            return replace(files, labels=matching(own.labels or settings.labels, is_labels))
        if own.audio:
            stems = {one.with_suffix("") for one in audio}
            nearby = (one for parent in {stem.parent for stem in stems} for one in parent.iterdir())
            inside = sorted(one for one in nearby if one.with_suffix("") in stems)
        return replace(files, labels=list(filter(is_labels, inside)), beside=True)

    homes = {one.name.lower(): one for one in folder.iterdir() if one.is_dir()}
    described: dict[str, _SplitSettings] = {split: own for split, own in settings.splits.items()}  # noqa: C416
    names = [split for split in SPLITS if split in homes or split in described] or ["test"] * bool(settings.labels)
    splits = {split: split_files(described.get(split, _SplitSettings()), homes.get(split)) for split in names}
    default_name = folder.resolve().name if file.name == SETTINGS_FILE else file.stem.removesuffix(".corpus")
    return Layout(settings.name or default_name, scoring, settings.map, splits, problems)


def _is_uem(path: Path) -> bool:
    return path.suffix.lower() == ".uem" and not path.name.startswith(".")
