"""The catalog of plugins, from entry points and loose files. One that is broken leaves the others usable."""

from __future__ import annotations

import os
import sys
import warnings
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property, partial
from importlib.metadata import entry_points
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import pluggy

from earmark.plugins import hooks
from earmark.plugins.guard import GuardedFormat, guarded_metric, muted, trimmed_traceback
from earmark_scorer import FORMATS, METRICS, EarmarkWarning, InputError

KINDS = ("segmenter", "feature", "metric", "format")
_HOOKS = [f"earmark_{kind}s" for kind in KINDS]


@dataclass(frozen=True)
class Origin:
    """Where plugins come from: an installed distribution's entry point, or a loose file."""

    name: str
    load: Callable[[], object]
    distribution: Any = None

    @cached_property
    def package(self) -> str:
        return self.name if self.distribution is None else str(self.distribution.name)

    @cached_property
    def version(self) -> str | None:
        return None if self.distribution is None else str(self.distribution.version)


@dataclass(frozen=True)
class Plugin:
    """One named object that a hook returned."""

    kind: str
    name: str
    value: Any
    origin: Origin

    @property
    def unavailable(self) -> str | None:
        """Why it cannot run here, if a module in its `requires` is missing."""
        for module, command in getattr(self.value, "requires", {}).items():
            if find_spec(module) is None:
                return f"needs {module}; install it with: {command}"
        return None


@dataclass
class Catalog:
    """Plugins by kind and name. A kind's hooks are called when it is first asked for."""

    files: tuple[Path, ...] = ()
    warn: bool = True
    problems: list[tuple[Origin, str]] = field(default_factory=list)
    _managers: list[tuple[Origin, pluggy.PluginManager]] = field(default_factory=list)
    _found: dict[str, dict[str, Plugin]] = field(default_factory=dict)

    def add(self, origin: Origin) -> None:
        # A manager for each origin, because one that raises would end a shared hook call.
        manager = pluggy.PluginManager("earmark")
        manager.add_hookspecs(hooks)
        try:
            with muted():
                manager.register(origin.load())
            manager.check_pending()
        except pluggy.PluginValidationError as error:
            self._report(origin, f"{str(error).split(' in plugin')[0]}. The hooks are {', '.join(_HOOKS)}")
        except (Exception, SystemExit) as error:
            self._report(origin, f"cannot be imported: {trimmed_traceback(error)}")
        else:
            self._managers.append((origin, manager))
            if not any(getattr(manager.hook, hook).get_hookimpls() for hook in _HOOKS):
                self._report(origin, f"has no hook. Put @hookimpl above one of {', '.join(_HOOKS)}")

    def of_kind(self, kind: str) -> dict[str, Plugin]:
        if kind not in self._found:
            found = self._found[kind] = {}
            for origin, manager in self._managers:
                for name, value in self._offered(kind, origin, manager).items():
                    if fault := _fault(kind, name, value):
                        self._report(origin, f"{kind} {name!r} {fault}")
                    elif name in found:
                        owner = found[name].origin.package
                        self._report(origin, f"duplicate name: {owner} already has a {kind} {name!r}. Rename it")
                    else:
                        found[name] = Plugin(kind, name, value, origin)
        return self._found[kind]

    def get(self, kind: str, name: str) -> Plugin:
        """A plugin that is ready to use, or an error that lists those there are."""
        found = self.of_kind(kind)
        if name not in found:
            raise InputError(f"There is no {kind} {name!r}. Choose from: {', '.join(found)}")
        if reason := found[name].unavailable:
            raise InputError(f"{name} {reason}")
        return found[name]

    @property
    def metrics(self) -> dict[str, Any]:
        """The metrics by name, with those from outside made harmless."""
        found = {name: plugin.value for name, plugin in self.of_kind("metric").items()}
        return {
            name: one if one is METRICS.get(name) else partial(guarded_metric, name, one) for name, one in found.items()
        }

    @property
    def formats(self) -> dict[str, Any]:
        """The formats by name, with those from outside made harmless."""
        found = {name: plugin.value for name, plugin in self.of_kind("format").items()}
        return {name: one if one is FORMATS.get(name) else GuardedFormat(name, one) for name, one in found.items()}

    def writer(self, name: str) -> Any:
        """The format of this name, in any letter case, if it can be written."""
        plugin = self.get("format", name if name in self.formats else name.lower())
        if not hasattr(plugin.value, "write"):
            raise InputError(f"The format {name} can be read, and not written")
        return self.formats[plugin.name]

    def _offered(self, kind: str, origin: Origin, manager: pluggy.PluginManager) -> Mapping[str, object]:
        hook = f"earmark_{kind}s"
        try:
            with muted():
                offered: object = next(iter(getattr(manager.hook, hook)()), {})
        except (Exception, SystemExit) as error:
            self._report(origin, f"{hook} failed: {trimmed_traceback(error)}")
            return {}
        if not isinstance(offered, Mapping):
            self._report(origin, f"{hook} must return {{name: {kind}}}, not a {type(offered).__name__}")
            return {}
        return offered

    def _report(self, origin: Origin, problem: str) -> None:
        self.problems.append((origin, problem))
        if self.warn:
            warnings.warn(f"Plugin {origin.package}: {problem}", EarmarkWarning, stacklevel=2)


def load_plugins(files: Iterable[str | os.PathLike[str]] | None = (), *, warn: bool = True) -> Catalog:
    """Every installed plugin, the built-in ones first, and those in the given Python files."""
    paths = [Path(file) for file in files or ()]
    for path in paths:
        if not path.is_file() or path.suffix != ".py":
            raise InputError(f"{path}: no such Python file. A loose plugin is one .py file")
    catalog = Catalog(tuple(dict.fromkeys(path.resolve() for path in paths)), warn)
    for point in sorted(entry_points(group="earmark"), key=lambda p: not p.value.startswith("earmark_plugins.")):
        catalog.add(Origin(point.name, point.load, point.dist))
    for path in catalog.files:
        catalog.add(Origin(path.name, partial(_import_file, path)))
    return catalog


def _import_file(path: Path) -> object:
    # Named by content, so that a moved file keeps its cached work and two files of one name stay apart.
    source = path.read_bytes()
    spec = spec_from_file_location(f"earmark_file_{zlib.crc32(source):08x}", path)
    assert spec is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    # Compiled here, because a .pyc file would hide an edit made within the same second.
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def _fault(kind: str, name: object, value: object) -> str | None:
    if not isinstance(name, str) or not name.strip():
        return "needs a name that is text"
    if kind in ("segmenter", "feature"):
        if isinstance(value, type):
            return f"is a class. Return an instance: {value.__name__}()"
        if not is_dataclass(value):
            return "is no dataclass. Put @dataclass(frozen=True) above its class"
    if kind == "segmenter":
        return None if hasattr(value, "segment") or hasattr(value, "fit") else "has neither segment() nor fit()"
    if kind == "format":
        return None if hasattr(value, "suffixes") and hasattr(value, "read") else "needs suffixes and read()"
    return None if callable(value) else "cannot be called"
