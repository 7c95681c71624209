"""The dataclasses that a saved model may hold. They go by their bare names, so their modules can move."""

import pkgutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from importlib import import_module

from earmark.decision import Decision
from earmark.plugins.catalog import Catalog
from earmark.running.members import Member
from earmark_scorer import Frames, Vocabulary

_HOST_CLASSES = {shape.__name__: shape for shape in (Frames, Decision, Member, Vocabulary)}


def find_class(name: str, segmenter: object, catalog: Catalog) -> type | None:
    """The class of this name among the segmenter's, and then among those of the other segmenters."""
    others = [plugin.value for plugin in catalog.of_kind("segmenter").values()]
    for one in (segmenter, *others):
        if (found := _declared(name, one) or _defined_in(type(one).__module__, name)) is not None:
            return found
    if name in _HOST_CLASSES:
        return _HOST_CLASSES[name]
    undeclared = (type(one).__module__ for one in (segmenter, *others) if not hasattr(one, "model_classes"))
    modules = (module for own in dict.fromkeys(undeclared) for module in _package_modules(own))
    return next(filter(None, (_defined_in(module, name) for module in modules)), None)


def _declared(name: str, segmenter: object) -> type | None:
    """`model_classes` holds classes, or texts such as `package.module:Class`, which are imported only when needed."""
    for entry in getattr(segmenter, "model_classes", ()):
        if isinstance(entry, str) and entry.endswith(f":{name}"):
            entry = pkgutil.resolve_name(entry)
        if isinstance(entry, type) and entry.__name__ == name and is_dataclass(entry):
            return entry
    return None


def _defined_in(module: str, name: str) -> type | None:
    found = vars(sys.modules[module]).get(name) if module in sys.modules else None
    is_own = isinstance(found, type) and found.__module__.partition(".")[0] == module.partition(".")[0]
    return found if is_own and isinstance(found, type) and is_dataclass(found) else None


def _package_modules(module: str) -> Iterator[str]:
    """Each module of a plugin that declares no classes, imported in turn."""
    package = sys.modules[module.partition(".")[0]]
    for found in pkgutil.walk_packages(getattr(package, "__path__", []), f"{package.__name__}.", lambda _: None):
        if not found.name.endswith("__main__"):
            with suppress(ImportError):
                yield import_module(found.name).__name__
