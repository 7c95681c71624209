"""Cache keys: a hash of a step's fields, its plugin's code and weights, and the data."""

import ast
import functools
import hashlib
import json
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from pathlib import Path

import numpy as np

import earmark
from earmark.audio.audio import Audio
from earmark.files import digest_of
from earmark_scorer import InputError, Timeline

_HOST = Path(earmark.__file__).parent
_HOST_CODE = ("audio/*.py", "cache/*.py", "plugins/command.py")  # what of the host can change a result
_WEIGHTS = tuple(
    ".bin .ckpt .h5 .jit .joblib .json .keras .model .npy .npz .onnx .pickle .pkl .pt .pth .py .safetensors "
    ".tflite .toml .weights .yaml .yml".split()
)


def key_of(*parts: object) -> str:
    """A hash of dataclasses, JSON values, arrays, audio and timelines, equal on every machine."""
    return hashlib.sha256(json.dumps([_host_digest(), _described(parts)]).encode()).hexdigest()[:40]


def forget_code() -> None:
    """Read plugins' files afresh from now on."""
    code_digest.cache_clear()


@functools.cache
def code_digest(module_name: str) -> str:
    """The content of a module's whole package; for a lone file, of it and the weight files that it names."""
    file = getattr(sys.modules.get(module_name), "__file__", None)
    if file is None or Path(file).is_relative_to(_HOST):
        return ""
    root = Path(file)
    while (root.parent / "__init__.py").exists():
        root = root.parent
    if root.is_dir():
        return _digest(sorted(path for path in root.rglob("*") if _is_content(path.relative_to(root))))
    texts = (node.value for node in ast.walk(ast.parse(root.read_bytes())) if isinstance(node, ast.Constant))
    named = sorted({text for text in texts if isinstance(text, str) and text.endswith(_WEIGHTS)})
    return _digest([root, *(root.parent / name for name in named), *map(Path, named)])


def _described(value: object) -> object:
    match value:
        case None | bool() | int() | float():
            return value
        case str() | os.PathLike():
            text = os.fspath(value)
            # A parameter that names a file, such as weights or a script, stands for the file's content.
            return [text, _digest([Path(text)])] if os.path.isfile(text) and not text.endswith(".log") else text
        case Audio():
            return {"audio": value.digest}
        case Timeline():
            return {"timeline": [_described(value.starts), _described(value.ends), list(map(str, value.labels))]}
        case np.ndarray() | np.generic():
            return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        case list() | tuple():
            return [_described(item) for item in value]
        case Mapping():
            return {str(name): _described(value[name]) for name in sorted(value, key=str)}
        case Enum():
            return _described(value.value)
    if not is_dataclass(value):
        raise InputError(f"A {type(value).__name__} cannot be a parameter: use numbers, text, lists or dataclasses")
    code = sorted({code_digest(base.__module__) for base in type(value).__mro__[:-1] if is_dataclass(base)})
    return [type(value).__qualname__, code, {f.name: _described(getattr(value, f.name)) for f in fields(value)}]


def _is_content(path: Path) -> bool:
    return path.suffix != ".log" and not any(part.startswith((".", "__pycache__")) for part in path.parts)


@functools.cache
def _host_digest() -> str:
    return earmark.__version__ + _digest(path for pattern in _HOST_CODE for path in sorted(_HOST.glob(pattern)))


def _digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256("".join(digest_of(path) for path in paths if os.path.isfile(path)).encode()).hexdigest()
