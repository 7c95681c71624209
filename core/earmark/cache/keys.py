"""Cache keys: a hash of a step's class and fields, and of the data. What else the work used is in `inputs.py`."""

import functools
import hashlib
import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from pathlib import Path

import numpy as np

import earmark
import earmark_scorer
from earmark.audio.sound import Sound
from earmark.cache.fingerprints import file_digest, library_digest
from earmark_scorer import InputError, Timeline

UNKEYED = {"keyed": False}
"""The metadata of a field that another field already stands for."""

_HOST_CODE = (
    (earmark, ("audio/*.py", "cache/*.py", "running/*.py", "decision.py", "meter.py")),
    (earmark_scorer, ("frames.py", "timeline.py", "vocabulary.py")),
)
_DECODERS = ("av", "soundfile", "soxr")


@dataclass
class Mentions:
    """What a value refers to beyond itself: the modules of its classes, and texts that may name files."""

    modules: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)


def key_of(*parts: object, mentions: Mentions | None = None) -> str:
    """A hash of dataclasses, JSON values, arrays, audio and timelines."""
    described = _describe(parts, mentions or Mentions())
    return hashlib.sha256(json.dumps([_host_digest(), described]).encode()).hexdigest()[:40]


def code_digest(module_name: str) -> str:
    """The content of a module's own file."""
    file = getattr(sys.modules.get(module_name), "__file__", None)
    return file_digest(file) if file else ""


def _describe(value: object, mentions: Mentions) -> object:
    match value:
        case None | bool() | int() | float():
            return value
        case str() | os.PathLike():
            mentions.texts.add(os.fspath(value))
            return os.fspath(value)
        case Sound():
            return {"audio": value.digest}
        case Timeline():
            arrays = value.starts, value.ends, value.codes
            return {"timeline": [[_describe(array, mentions) for array in arrays], value.names]}
        case np.ndarray() | np.generic():
            return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        case list() | tuple():
            return [_describe(item, mentions) for item in value]
        case Mapping():
            return {str(name): _describe(value[name], mentions) for name in sorted(value, key=str)}
        case Enum():
            return _describe(value.value, mentions)
    if not is_dataclass(value):
        raise InputError(f"A {type(value).__name__} cannot be a parameter: use numbers, text, lists or dataclasses")
    module = type(value).__module__
    mentions.modules.add(module)
    keyed = [one.name for one in fields(value) if one.metadata.get("keyed", True)]
    values = {name: _describe(getattr(value, name), mentions) for name in keyed}
    return [module, type(value).__qualname__, _place_of(module), values]


def _place_of(module: str) -> str:
    """Two copies of a loose plugin have one name, and may have different files beside them."""
    loaded = sys.modules.get(module)
    is_loose = loaded is not None and not loaded.__package__
    return (getattr(loaded, "__file__", None) or "") if is_loose else ""


@functools.cache
def _host_digest() -> str:
    folders = [(Path(package.__path__[0]), patterns) for package, patterns in _HOST_CODE]
    files = [file for folder, patterns in folders for pattern in patterns for file in sorted(folder.glob(pattern))]
    parts = [earmark.__version__, *(file_digest(str(file)) for file in files), *map(library_digest, _DECODERS)]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()
