"""The cache on disk: checksummed entries, dropped oldest first. It can be deleted at any time."""

import hashlib
import os
import pickle
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from earmark.files import replacing
from earmark_scorer import EarmarkWarning, InputError

_DEFAULT_LIMIT_GB = 10.0
_CHECKSUM_BYTES = 32


@dataclass(frozen=True)
class CacheUsage:
    folder: str
    entries: int
    bytes: int
    limit_bytes: int


class Store:
    """The folder `EARMARK_CACHE`, or else the user's cache folder, held under `EARMARK_CACHE_GB`."""

    def __init__(self) -> None:
        from platformdirs import user_cache_path

        self.folder = Path(os.environ.get("EARMARK_CACHE") or user_cache_path("earmark")).absolute()
        limit = os.environ.get("EARMARK_CACHE_GB") or _DEFAULT_LIMIT_GB
        try:
            self.limit_bytes = max(0, round(float(limit) * 1e9))
        except (ValueError, OverflowError):
            raise InputError(f"EARMARK_CACHE_GB must be a number of gigabytes, not {limit!r}") from None
        self._unpruned_bytes = 0

    def get(self, key: str) -> Any | None:
        """The entry, or None if it is missing or damaged."""
        path = self._path(key, ".entry")
        try:
            with path.open("rb") as file:
                if file.read(_CHECKSUM_BYTES) != _checksum(key, file):
                    return None
                file.seek(_CHECKSUM_BYTES)
                entry = pickle.load(file)
        except Exception:  # unpickling may raise anything, for example after a library's upgrade
            return None
        with suppress(OSError):
            os.utime(path)
        return entry

    def put(self, key: str, entry: object) -> None:
        """Keep an entry if that is possible. Work goes on without it on a full disk."""
        import cloudpickle

        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._path(key, ".entry")) as draft, draft.open("w+b") as file:
                file.seek(_CHECKSUM_BYTES)
                cloudpickle.dump(entry, file)
                self._unpruned_bytes += file.tell()
                checksum = _checksum(key, file)
                file.seek(0)
                file.write(checksum)
        except OSError as error:
            warnings.warn(f"Cannot write to the cache {self.folder}: {error.strerror}", EarmarkWarning, stacklevel=2)
        except (pickle.PicklingError, TypeError, AttributeError, ValueError) as error:
            warnings.warn(f"A result cannot be cached, so it is computed again: {error}", EarmarkWarning, stacklevel=2)
        if self._unpruned_bytes > self.limit_bytes / 20:
            self.prune()

    def drop(self, key: str) -> None:
        with suppress(OSError):
            self._path(key, ".entry").unlink()

    @contextmanager
    def claim(self, key: str, *, wait: bool) -> Iterator[bool]:
        """Be the only process that computes `key`. Yields False if another has it and `wait` is off."""
        from filelock import FileLock, Timeout

        with ExitStack() as held:
            claimed = True
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                held.enter_context(FileLock(self._path(key, ".lock")).acquire(blocking=wait, poll_interval=0.02))
            except Timeout:
                claimed = False
            except OSError:
                pass  # with no lock the work may be done twice, to the same result
            yield claimed

    def usage(self) -> CacheUsage:
        sizes = [stat.st_size for path, stat in self._files() if path.suffix == ".entry"]
        return CacheUsage(str(self.folder), len(sizes), sum(sizes), self.limit_bytes)

    def prune(self, limit_bytes: int | None = None) -> None:
        """Drop the least recently used files until the rest fit."""
        room = self.limit_bytes if limit_bytes is None else limit_bytes
        self._unpruned_bytes = 0
        if sum(max(stat.st_size, 1) for _, stat in self._files()) <= room:
            return  # Listing a large cache takes much memory, and is seldom needed.
        for path, stat in sorted(self._files(), key=lambda file: -file[1].st_mtime):
            room -= max(stat.st_size, 1)
            if room < 0:
                with suppress(OSError):
                    path.unlink()

    def _files(self) -> Iterator[tuple[Path, os.stat_result]]:
        for path in (path for folder in self.folder.glob("steps/??") for path in folder.glob("*")):
            if path.suffix in (".entry", ".lock"):
                with suppress(FileNotFoundError):
                    yield path, path.stat()

    def _path(self, key: str, suffix: str) -> Path:
        return self.folder / "steps" / key[:2] / (key + suffix)


def cache_usage(*, clear: bool = False) -> CacheUsage:
    """Where the cache is and how full, after emptying it if asked.

    >>> cache_usage().limit_bytes
    10000000000
    """
    store = Store()
    if clear:
        store.prune(0)
    return store.usage()


def _checksum(key: str, file: IO[bytes]) -> bytes:
    file.seek(_CHECKSUM_BYTES)
    checksum = hashlib.sha256(key.encode())
    while chunk := file.read(1 << 18):
        checksum.update(chunk)
    return checksum.digest()
