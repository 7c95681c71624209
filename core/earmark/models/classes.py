"""Finding a model's dataclasses by their bare names, among the installed segmenters' own code and nowhere else."""

import re
import sys
from collections.abc import Iterator
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path

from earmark.audio.frames import Frames
from earmark.plugins.catalog import Catalog


def model_class(name: str, segmenter: object, catalog: Catalog) -> type | None:
    """The dataclass of this name, looked for in the segmenter's package first. So modules may move freely."""
    segmenters = [segmenter, *(plugin.value for plugin in catalog.of_kind("segmenter").values())]
    for package in dict.fromkeys(type(one).__module__.partition(".")[0] for one in segmenters):
        for module in _defining(name, package):
            found = vars(import_module(module)).get(name)
            if isinstance(found, type) and is_dataclass(found):
                return found
    return Frames if name == Frames.__name__ else None


def _defining(name: str, package: str) -> Iterator[str]:
    """The modules whose text defines a class of this name. The others, which may be heavy, stay unimported."""
    definition = re.compile(rb"^class %s\b" % re.escape(name.encode()), re.MULTILINE)
    folders = getattr(sys.modules[package], "__path__", None)
    if folders is None and getattr(vars(sys.modules[package]).get(name), "__module__", None) == package:
        yield package
    for folder in map(Path, folders or ()):
        for file in sorted(folder.rglob("*.py")):
            if definition.search(file.read_bytes()):
                parts = file.relative_to(folder).with_suffix("").parts
                yield ".".join((package, *parts)).removesuffix(".__init__")
