"""Folders of single-class audio, which the mixer and the neural model's training draw on."""

import os
from dataclasses import dataclass
from pathlib import Path

from earmark.audio.finding import is_media
from earmark_scorer import InputError
from earmark_scorer.files import list_files

KINDS = {"speech": "sp", "music": "mu", "noise": "no"}


@dataclass(frozen=True)
class Source:
    """A file of one layer (`kind`). A group is one speaker, artist or recording, and is never split."""

    path: Path
    kind: str
    group: str


def read_sources(folder: str | os.PathLike[str]) -> list[Source]:
    """The audio under `speech/`, `music/` and `noise/`.

    A file's group is its sub-folder, or its own name if it has none. In MUSAN's layout the sub-folders are
    whole collections, so there the group is the artist in ANNOTATIONS for music, and otherwise the file.

    >>> from earmark.demo.prepare import AUDIO
    >>> next(source.group for source in read_sources(AUDIO) if source.kind == "sp")
    '0ad-napatan-female'
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    sources = []
    for top in sorted(path for path in folder.iterdir() if path.name.lower() in KINDS and path.is_dir()):
        kind = KINDS[top.name.lower()]
        artists = _musan_artists(top) if kind == "mu" else {}
        for path in sorted(filter(is_media, list_files(top))):
            first = path.relative_to(top).parts[0]
            on_its_own = path.parent == top or path.stem.startswith(f"{top.name}-{first}-")
            sources.append(Source(path, kind, artists.get(path.stem, path.stem) if on_its_own else first))
    if not sources:
        raise InputError(f"{folder}: found no audio in the sub-folders {', '.join(KINDS)}")
    return sources


def _musan_artists(music: Path) -> dict[str, str]:
    """ANNOTATIONS lines read: file, genres, vocals, artist."""
    lines = (line for path in music.glob("*/ANNOTATIONS") for line in path.read_text("utf-8", "replace").splitlines())
    return {fields[0]: fields[3] for fields in map(str.split, lines) if len(fields) > 3}
