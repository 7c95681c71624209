"""The model file: a zip of `model.json` and arrays. It names its segmenter, and holds no pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import earmark
from earmark.files import replacing
from earmark.models.classes import find_class
from earmark.models.tree import Encoder, Finder, decode
from earmark.plugins.catalog import Catalog
from earmark.plugins.guard import one_line
from earmark.running.contracts import Model, Scores, Segments
from earmark_scorer import LAYERS, InputError

VERSION = 2
_INDEX = "model.json"
_MOST_BYTES = 4 * 10**9
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, LookupError, AttributeError),
    *(TypeError, ValueError, RuntimeError, MemoryError),
)


@dataclass(frozen=True)
class Facts:
    """What the file says of its model. `heard` holds digests of its training audio; None means that is not known."""

    segmenter: str
    parameters: Mapping[str, Any]
    layers: tuple[str, ...] = LAYERS
    decision: Mapping[str, float] = field(default_factory=dict)
    heard: tuple[str, ...] | None = None
    summary: Any = None


def encode_model(model: object, segmenter: object, catalog: Catalog) -> tuple[Any, dict[str, bytes]]:
    """Raises InputError, which says why, for a model that cannot be saved."""
    encoder = Encoder(_finder(segmenter, catalog))
    try:
        if not is_dataclass(model):
            raise InputError(f"it is a {type(model).__name__}, and no dataclass")
        return encoder.encode(model, "model"), encoder.files
    except InputError as error:
        raise InputError(
            f"cannot be saved: {error}. A saved model is a dataclass of arrays, JSON values, scikit-learn estimators "
            "and more such dataclasses, so that opening it runs no code"
        ) from None


def save_model(path: Path, model: object, facts: Facts, catalog: Catalog) -> None:
    try:
        tree, files = encode_model(model, catalog.get("segmenter", facts.segmenter).value, catalog)
    except InputError as error:
        raise InputError(f"The model of {facts.segmenter} {error}") from None
    index = {"format": VERSION, "earmark": earmark.__version__, **vars(facts), "model": tree}
    with replacing(path) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            # A bare ZipInfo has no date, so one model always gives the same bytes.
            for name, content in {_INDEX: json.dumps(index, indent=1).encode(), **files}.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        check_replaceable(path)


def check_replaceable(path: Path) -> None:
    """Only an empty file, or a model that this release could have written, may be replaced."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    try:
        read_facts(path)
    except InputError as error:
        raise InputError(f"{error}. It is already there, and is left as it is; choose another name") from None


def read_facts(path: Path) -> Facts:
    with _opening(path) as (_, index):
        return _facts_in(index)


def load_model(path: Path, catalog: Catalog) -> tuple[Facts, Model]:
    with _opening(path) as (archive, index):
        facts = _facts_in(index)
        if facts.segmenter not in catalog.of_kind("segmenter"):
            raise InputError(f"is a model of {facts.segmenter!r}. Install that plugin, or give its file with --plugin")
        model = decode(index["model"], archive, _finder(catalog.get("segmenter", facts.segmenter).value, catalog))
        if not isinstance(model, Segments | Scores):
            raise InputError("holds nothing that can segment")
        return facts, model


@contextmanager
def _opening(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    if not path.is_file():
        raise InputError(f"{path}: no such model file. `earmark train` makes one")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"holds over {_MOST_BYTES:,} bytes, the limit for a model")
            index = json.loads(archive.read(_INDEX))
            if not {"format", "earmark"} <= index.keys():
                raise InputError("is no Earmark model")
            if index["format"] > VERSION:
                raise InputError(f"is from a newer Earmark (format {index['format']}; this one reads {VERSION})")
            yield archive, index
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except _DAMAGE as error:
        raise InputError(f"{path}: is no Earmark model, or is damaged ({one_line(error)})") from None


def _facts_in(index: Mapping[str, Any]) -> Facts:
    heard = index.get("heard")
    return Facts(
        str(index["segmenter"]),
        dict(index["parameters"]),
        tuple(map(str, index.get("layers", LAYERS))),
        {str(key): float(value) for key, value in index.get("decision", {}).items()},
        None if heard is None else tuple(map(str, heard)),
        index.get("summary"),
    )


def _finder(segmenter: object, catalog: Catalog) -> Finder:
    return cache(lambda name: find_class(name, segmenter, catalog))
