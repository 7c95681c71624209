"""Checking audio files by decoding all of each, once for as long as it stays unchanged."""

import hashlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio.blocks import SAMPLE_RATE, Notes, Tracks
from earmark.audio.conform import conform
from earmark.audio.sources import FileSource
from earmark.cache.fingerprints import hash_text
from earmark.cache.keys import key_of
from earmark.cache.store import Store
from earmark.files import size_of, stamp_of
from earmark.progress import Progress
from earmark_scorer import InputError

_SAVE_EVERY_S = 20
_FILES_AT_ONCE = 64
_LEAST_THREADED_BYTES = 1 << 19


class Probe(NamedTuple):
    """`digest` is of the bytes. `sound` is of the 16-bit samples, so it matches across containers; None for silence."""

    stamp: str
    duration: float
    digest: str
    sound: str | None
    problems: str
    chosen: str | None


def probe_files(paths: Sequence[Path], tracks: Tracks, store: Store, progress: Progress) -> dict[Path, Probe | str]:
    """Each file's probe, or why it cannot be read. The cache has one entry for each folder."""
    found: dict[Path, Probe | str] = {}
    for folder, files in groupby(sorted(paths, key=lambda path: path.parent), lambda path: path.parent):
        key = key_of("probes", str(folder.resolve()), tracks)
        known: dict[str, Probe] = store.get(key) or {}
        stale = []
        for path in files:
            if path.name in known and known[path.name].stamp == stamp_of(path):
                found[path] = known[path.name]
            else:
                stale.append(path)
        saved_at = time.monotonic()
        for path, outcome in _probe_each(stale, tracks):
            progress("Checking the audio", len(found), len(paths))
            found[path] = outcome
            if isinstance(outcome, Probe):
                known[path.name] = outcome
            if path is stale[-1] or time.monotonic() - saved_at > _SAVE_EVERY_S:
                store.put(key, known)
                saved_at = time.monotonic()
    return found


def _probe_each(paths: Sequence[Path], tracks: Tracks) -> Iterator[tuple[Path, Probe | str]]:
    """Threads help with long files, and only hinder each other on short ones."""
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        for first in range(0, len(paths), _FILES_AT_ONCE):
            batch = paths[first : first + _FILES_AT_ONCE]
            each = pool.map if max(map(size_of, batch)) >= _LEAST_THREADED_BYTES else map
            yield from zip(batch, each(_probe, [FileSource(path, tracks) for path in batch]), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


def _probe(source: FileSource) -> Probe | str:
    stamp, notes, sound = stamp_of(source.path), Notes(), hashlib.sha256()
    count, audible = 0, False
    try:
        for block in conform(source.read(notes), source.name, notes):
            samples = np.rint(block.clip(-1, 1 - 2**-15) * 2**15).astype("<i2")
            sound.update(samples.data)
            count += len(block)
            audible = audible or bool(samples.any())
        digest = source.compute_digest()
    except InputError as error:
        return str(error)
    except OSError as error:
        return f"{source.path}: {error.strerror}"
    if not count:
        return f"{source.path}: holds no samples"
    heard = sound.hexdigest() if audible else None
    return Probe(stamp, count / SAMPLE_RATE, digest, heard, "; ".join(notes.problems), notes.chosen)


def note_whereabouts(split_digest: str, paths: Mapping[str, Path], store: Store) -> None:
    store.put(
        hash_text(f"whereabouts {split_digest}"), {id_: (str(path), stamp_of(path)) for id_, path in paths.items()}
    )


def find_whereabouts(split_digest: str, store: Store) -> dict[str, Path]:
    """Where this machine last read a split's audio, for those files that are still there."""
    noted: dict[str, tuple[str, str]] = store.get(hash_text(f"whereabouts {split_digest}")) or {}
    return {id_: Path(path) for id_, (path, stamp) in noted.items() if stamp_of(path) == stamp}
