"""Finding a board's audio, so that the page can play it."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from earmark.cache.store import Store
from earmark.corpus.probe import find_whereabouts
from earmark.files import digest_of
from earmark.registry.registry import Registry
from earmark.registry.run import Run
from earmark_scorer.errors import warn
from earmark_scorer.files import list_files
from earmark_scorer.ids import names_media


def find_audio(run: Run, registry: Registry, folder: Path | None) -> dict[str, Path]:
    """In `folder`; or else where it was last read, or beside the registry. Warns of what is not found."""
    digests = {id_: digest for id_, (_, digest) in registry.audio(run.split_digest).items()}
    if folder is not None:
        found = _search(folder, digests, any_copy=True)
    else:
        found = find_whereabouts(run.split_digest, Store())
        home = registry.path.absolute().parent
        for place in (home / run.corpus, home / run.split, home):
            left = {id_: digest for id_, digest in digests.items() if digest and id_ not in found}
            if left and place.is_dir():
                found |= _search(place, left, any_copy=False, deep=place != home)
    if missing := [id_ for id_, digest in digests.items() if id_ not in found and (digest or folder)]:
        warn(
            f"The audio of {len(missing)} of the {len(digests)} recordings of {run.corpus} was not found, "
            "so the page cannot play those. Give their folder with --audio"
        )
    return found


def _search(folder: Path, digests: Mapping[str, str | None], *, any_copy: bool, deep: bool = True) -> dict[str, Path]:
    """With `any_copy`, a file need only have the right name, since it may be one that a browser can play."""
    named = defaultdict(list)
    for path in list_files(folder) if deep else folder.iterdir():
        if names_media(path.name):
            for name in (path.stem, path.name):
                named[name].append(path)
    found = {}
    for id_, digest in digests.items():
        files = named[id_.rpartition("/")[2]]
        if not (any_copy and len(files) == 1):
            files = [file for file in files if digest_of(file) == digest] or (files if any_copy else [])
        if files:
            found[id_] = files[0]
    return found


def make_link(audio: Path, page: Path) -> str:
    audio, folder = audio.resolve(), page.resolve().parent
    if audio.drive != folder.drive:
        return audio.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(audio, folder)).as_posix()))
