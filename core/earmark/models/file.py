"""The model file: a zip of `model.json` and `.npy` arrays. It names its segmenter, and holds no pickle."""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import earmark
from earmark.files import replacing
from earmark.models.classes import model_class
from earmark.plugins.catalog import Catalog
from earmark.plugins.guard import one_line
from earmark_scorer import InputError

VERSION = 1
_INDEX = "model.json"
_MOST_BYTES = 4 * 10**9

Finder = Callable[[str], type | None]


def save_model(path: Path, model: object, segmenter: str, parameters: Mapping[str, Any], catalog: Catalog) -> None:
    """Raises InputError, and writes nothing, for a model that is not made of arrays, JSON values and dataclasses."""
    arrays: list[NDArray[Any]] = []
    try:
        if not is_dataclass(model):
            raise InputError(f"it is a {type(model).__name__}, and no dataclass")
        tree = _encoded(model, "model", arrays, _finder(segmenter, catalog))
    except InputError as error:
        raise InputError(
            f"The model of {segmenter} cannot be saved: {error}. A saved model is a dataclass of arrays, "
            "JSON values and more such dataclasses, so that opening it runs no code"
        ) from None
    index = {"format": VERSION, "earmark": earmark.__version__, "segmenter": segmenter, "parameters": parameters}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        # A bare ZipInfo has no date, so one model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps({**index, "model": tree}, indent=1))
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def is_model_file(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return _INDEX in archive.namelist()


def load_model(path: Path, catalog: Catalog) -> tuple[str, Any]:
    """The segmenter's name, and the model."""
    if not path.is_file():
        raise InputError(f"{path}: no such model file. `earmark train` makes one")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"holds over {_MOST_BYTES:,} bytes, the limit for a model")
            index = json.loads(archive.read(_INDEX))
            if index["format"] > VERSION:
                raise InputError(f"is from a newer Earmark (format {index['format']}; this one reads {VERSION})")
            name = index["segmenter"]
            if name not in catalog.of_kind("segmenter"):
                raise InputError(f"is a model of {name!r}. Install that plugin, or give its file with --plugin")
            model = _decoded(index["model"], archive, _finder(name, catalog))
        if not hasattr(model, "segment"):
            raise InputError("holds nothing that can segment")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        AttributeError,
        TypeError,
        ValueError,
        RuntimeError,
        MemoryError,
    ) as error:
        raise InputError(f"{path}: is no Earmark model, or is damaged ({one_line(error)})") from None
    return name, model


def _finder(name: str, catalog: Catalog) -> Finder:
    segmenter = catalog.get("segmenter", name).value
    return cache(lambda class_name: model_class(class_name, segmenter, catalog))


def _encoded(value: Any, where: str, arrays: list[NDArray[Any]], find: Finder) -> Any:
    """JSON in which each object has one key that says what it stands for."""

    def inner(item: Any, step: str) -> Any:
        return _encoded(item, where + step, arrays, find)

    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        arrays.append(np.asarray(value))
        return {"array" if isinstance(value, np.ndarray) else "scalar": len(arrays) - 1}
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) in (list, tuple):
        return {type(value).__name__: [inner(item, f"[{at}]") for at, item in enumerate(value)]}
    if isinstance(value, dict):
        return {"dict": [[inner(key, ""), inner(item, f"[{key!r}]")] for key, item in value.items()]}
    name = type(value).__name__
    if not is_dataclass(value):
        raise InputError(f"{where} is a {name}{' of Python objects' * isinstance(value, np.ndarray)}")
    if find(name) is not type(value):
        raise InputError(f"{where} is a {name}, which must be the one top-level class of that name in the plugin")
    return {"dataclass": [name, {f.name: inner(getattr(value, f.name), f".{f.name}") for f in fields(value) if f.init}]}


def _decoded(tree: Any, archive: zipfile.ZipFile, find: Finder) -> Any:
    def inner(item: Any) -> Any:
        return _decoded(item, archive, find)

    if not isinstance(tree, dict):
        return tree
    [(kind, content)] = tree.items()
    if kind in ("array", "scalar"):
        with archive.open(f"{content}.npy") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
        return array if kind == "array" else array[()]
    if kind == "dict":
        return {inner(key): inner(item) for key, item in content}
    if kind == "dataclass":
        name, values = content
        if (shape := find(name)) is None:
            raise InputError(f"needs a dataclass {name!r}, which its plugin does not have")
        return shape(**{key: inner(item) for key, item in values.items()})
    return {"list": list, "tuple": tuple}[kind](map(inner, content))
