"""Checking an audio file by decoding all of it, once for as long as it stays unchanged."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio.audio import Audio
from earmark.audio.decode import SAMPLE_RATE
from earmark.cache.keys import key_of
from earmark.cache.store import Store


class Probe(NamedTuple):
    """`digest` is of the bytes. `sound` is of the 16-bit samples, so it matches across containers; None for silence."""

    duration: float
    digest: str
    sound: str | None


def probe(path: Path, store: Store) -> Probe:
    stat = path.stat()
    key = key_of(f"{path.resolve()} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}")
    found: Probe | None = store.get(key)
    if found is None:
        audio, sound, count, audible = Audio(path), hashlib.sha256(), 0, False
        for block in audio.blocks():
            samples = np.rint(block.clip(-1, 1 - 2**-15) * 2**15).astype("<i2")
            sound.update(samples.data)
            count, audible = count + len(block), audible or bool(samples.any())
        found = Probe(count / SAMPLE_RATE, audio.digest, sound.hexdigest() if audible else None)
        store.put(key, found)
        store.put(found.digest, path.resolve())
    return found


def last_seen(digest: str, store: Store) -> Path | None:
    """Where this machine last read the audio with this digest, if it is still there."""
    path: Path | None = store.get(digest)
    return path if path and path.is_file() and probe(path, store).digest == digest else None
