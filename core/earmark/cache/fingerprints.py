"""Short texts that change when a file, a folder's listing, a library or a variable does."""

import functools
import hashlib
import os
import re
import site
import sysconfig
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from earmark.files import digest_of, stamp_of

MISSING = "missing"
_MOST_HASHED_BYTES = 1 << 28
LIBRARY_FOLDERS = tuple({*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("purelib")})


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def file_digest(path: str) -> str:
    """The content, or for a very large file its size and times."""
    return _digest_as_stamped(path, stamp_of(path))


@functools.lru_cache(maxsize=65536)
def _digest_as_stamped(path: str, stamp: str) -> str:
    if not os.path.isfile(path):
        return MISSING
    if int(stamp.split()[0]) > _MOST_HASHED_BYTES:
        return hash_text(stamp)
    try:
        return digest_of(Path(path))[:32]
    except OSError:
        return MISSING


def listing_digest(path: str) -> str:
    try:
        names = os.listdir(path)  # noqa: PTH208
    except (OSError, ValueError):
        return MISSING
    return hash_text("/".join(sorted(name for name in names if not name.startswith((".", "__pycache__")))))


def variable_digest(name: str) -> str:
    return hash_text(os.environ[name]) if name in os.environ else MISSING


def locate_package(name: str) -> str | None:
    """The folder from which this process would import a top-level module or package."""
    with suppress(ImportError, ValueError):
        if spec := find_spec(name):
            inner = next(iter(spec.submodule_search_locations or ()), None) or (spec.has_location and spec.origin)
            return str(Path(inner).parent) if inner else None
    return None


def is_library_path(path: str) -> bool:
    return path.startswith(LIBRARY_FOLDERS) or re.search(r"[/\\](site|dist)-packages([/\\]|$)", path) is not None


def library_digest(name: str) -> str:
    """An installed package's files, by the hashes that its installer recorded, and its first file as it is now."""
    folder = locate_package(name)
    if folder is None:
        return MISSING
    first = next(filter(os.path.isfile, (f"{folder}/{name}/__init__.py", f"{folder}/{name}.py")), "")
    return hash_text(file_digest(first) + (_recorded_hashes(folder, name, stamp_of(folder)) or stamp_of(first)))


@functools.lru_cache(maxsize=1024)
def _recorded_hashes(folder: str, name: str, stamp: str) -> str:
    own_line = re.compile(rb"\n%s[/.][^,\n]*,sha256=[\w-]+" % re.escape(name.encode()))
    for record in sorted(_list_records(folder, stamp), key=lambda record: not record.lower().startswith(name.lower())):
        if lines := own_line.findall(_read_record(f"{folder}/{record}/RECORD", stamp)):
            return hashlib.sha256(b"".join(sorted(lines))).hexdigest()
    return ""


@functools.lru_cache(maxsize=16)
def _list_records(folder: str, stamp: str) -> list[str]:
    return sorted(path.name for path in Path(folder).glob("*.dist-info"))


@functools.lru_cache(maxsize=1024)
def _read_record(path: str, stamp: str) -> bytes:
    try:
        return b"\n" + Path(path).read_bytes()
    except OSError:
        return b""
