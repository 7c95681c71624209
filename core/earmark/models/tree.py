"""A model as JSON, in which each object has one key that says what it stands for, and as the files that it names."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

import numpy as np

from earmark_scorer import InputError

Finder = Callable[[str], type | None]


@dataclass
class Encoder:
    """`files` receives each array as `.npy`, and each scikit-learn estimator as `.skops`."""

    find: Finder
    files: dict[str, bytes] = field(default_factory=dict)

    def encode(self, value: Any, where: str) -> Any:
        name = type(value).__name__
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            _check_numbers(value, where)
            np.save(file := io.BytesIO(), np.asarray(value), allow_pickle=False)
            return {"array" if isinstance(value, np.ndarray) else "scalar": self._add(file.getvalue(), ".npy")}
        if value is None or type(value) in (bool, int, float, str):
            _check_numbers(value, where)
            return value
        if type(value) in (list, tuple):
            return {name: [self.encode(item, f"{where}[{at}]") for at, item in enumerate(value)]}
        if isinstance(value, dict):
            return {"dict": [[self.encode(key, where), self.encode(value[key], f"{where}[{key!r}]")] for key in value]}
        if type(value).__module__.startswith("sklearn."):
            from earmark.models.estimators import dump_estimator

            return {"estimator": self._add(dump_estimator(value, where), ".skops")}
        if not is_dataclass(value):
            raise InputError(f"{where} is {'an array of Python objects' if name == 'ndarray' else f'a {name}'}")
        if self.find(name) is not type(value):
            raise InputError(f"{where} is a {name}, which must be the one top-level class of that name in the plugin")
        names = [one.name for one in fields(value) if one.init]
        return {"dataclass": [name, {key: self.encode(getattr(value, key), f"{where}.{key}") for key in names}]}

    def _add(self, content: bytes, suffix: str) -> int:
        number = len(self.files)
        self.files[f"{number}{suffix}"] = content
        return number


def decode(tree: Any, archive: zipfile.ZipFile, find: Finder) -> Any:
    def inner(item: Any) -> Any:
        return decode(item, archive, find)

    if not isinstance(tree, dict):
        _check_numbers(tree, "it")
        return tree
    [(kind, content)] = tree.items()
    if kind in ("array", "scalar"):
        with archive.open(f"{content}.npy") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
        _check_numbers(array, "it")
        return array if kind == "array" else array[()]
    if kind == "estimator":
        from earmark.models.estimators import load_estimator

        return load_estimator(archive.read(f"{content}.skops"))
    if kind == "dict":
        return {inner(key): inner(item) for key, item in content}
    if kind == "dataclass":
        name, values = content
        if (shape := find(name)) is None:
            raise InputError(f"needs a dataclass {name!r}, which its plugin does not have")
        return shape(**{key: inner(item) for key, item in values.items()})
    return {"list": list, "tuple": tuple}[kind](map(inner, content))


def _check_numbers(value: Any, where: str) -> None:
    is_real = isinstance(value, float) or (isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "fc")
    if is_real and np.isnan(value).any():
        raise InputError(f"{where} holds NaN")
