"""Finding the media in an archive, and giving each file an id of its own."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePath

from earmark.audio.finding import is_media, name_recordings
from earmark_scorer import InputError
from earmark_scorer.files import list_files


@dataclass(frozen=True)
class Item:
    """A media file. `place` is its path under the folder that it was found in."""

    path: Path
    place: PurePath
    id: str


@dataclass(frozen=True)
class Archive:
    items: list[Item]
    skipped: list[Path]


def find_media(
    paths: Sequence[Path], *, include: Sequence[str] = (), exclude: Sequence[str] = (), out: Path | None = None
) -> Archive:
    """A file that is named is always taken. In folders, what is hidden or under `out` is left out and not counted.

    Ids are given before the globs choose, so that a file keeps its id whatever is chosen with it.
    """
    found: dict[Path, tuple[Path, PurePath, bool]] = {}
    skipped = []
    for path in paths:
        if not path.is_dir():
            found.setdefault(path.parent.resolve() / path.name, (path, PurePath(path.name), True))
            continue
        root = path.resolve()
        written = out.resolve() if out and out.resolve() != root and out.resolve().is_relative_to(root) else None
        for file in list_files(path):
            place = file.relative_to(path)
            if is_media(file):
                found.setdefault(root / place, (file, place, _is_chosen(place, include, exclude)))
            elif not (written and (root / place).is_relative_to(written)):
                skipped.append(file)
    places = [place for _, place, _ in found.values()]
    if len({str(place).casefold() for place in places}) < len(places):  # Several arguments hold the same names.
        common = os.path.commonpath([path.parent for path in found])
        places = [path.relative_to(common) for path in found]
    items = []
    for (file, _, chosen), own, id_ in zip(found.values(), places, name_recordings(places), strict=True):
        if chosen:
            items.append(Item(file, own, id_))
        else:
            skipped.append(file)
    _check_ids(items)
    return Archive(items, skipped)


def _is_chosen(place: PurePath, include: Sequence[str], exclude: Sequence[str]) -> bool:
    """A glob may match the whole path, the file's name or any folder on the way, in any letter case."""
    names = [name.lower() for name in (place.as_posix(), *place.parts, *(one.as_posix() for one in place.parents[:-1]))]

    def matches(globs: Sequence[str]) -> bool:
        patterns = [glob.lower().rstrip("/").removeprefix("**/") for glob in globs]
        return any(fnmatch(name, pattern) for name in names for pattern in patterns)

    return (not include or matches(include)) and not matches(exclude)


def _check_ids(items: Sequence[Item]) -> None:
    owners: dict[str, Item] = {}
    for item in items:
        if (other := owners.setdefault(item.id.casefold(), item)) is not item:
            raise InputError(f"{other.path} and {item.path} would both be called {item.id}; rename one")
