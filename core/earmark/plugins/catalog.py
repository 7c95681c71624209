"""The catalog of plugins, from entry points and loose files. One that is broken leaves the others usable."""

from __future__ import annotations

import os
import warnings
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from earmark.plugins import hooks
from earmark.plugins.guard import muting, trim_traceback
from earmark.plugins.loose import forget_helpers, import_file
from earmark.plugins.traits import find_missing
from earmark_scorer import FORMATS, EarmarkWarning, InputError

if TYPE_CHECKING:
    from earmark_scorer.metrics.measure import Measure

KINDS = ("segmenter", "feature", "metric", "format")
_HOOKS = [f"earmark_{kind}s" for kind in KINDS]


@dataclass(frozen=True)
class Origin:
    """Where plugins come from: an installed distribution's entry point, or a loose file."""

    name: str
    load: Callable[[], object]
    distribution: Any = None
    module: str = ""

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
        """Why it cannot run here, if something that it needs is missing."""
        return find_missing(self.value)


@dataclass(eq=False)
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
            with muting():
                manager.register(origin.load())
            manager.check_pending()
        except pluggy.PluginValidationError as error:
            self._report(origin, f"{str(error).split(' in plugin')[0]}. The hooks are {', '.join(_HOOKS)}")
        except (Exception, SystemExit) as error:
            self._report(origin, f"cannot be imported: {trim_traceback(error)}")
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

    @cached_property
    def packages(self) -> frozenset[str]:
        """The top-level packages of the installed plugins."""
        return frozenset(origin.module.partition(".")[0] for origin, _ in self._managers if origin.distribution)

    def marked(self, kind: str, trait: str) -> Plugin:
        """The first plugin that has this trait, such as the `default` segmenter."""
        for plugin in self.of_kind(kind).values():
            if getattr(plugin.value, trait, False) is True:
                return plugin
        raise InputError(f"No {kind} is marked as `{trait}`. Is Earmark installed whole?")

    @cached_property
    def metrics(self) -> dict[str, Measure]:
        """The metrics by name, with those from outside made harmless."""
        from earmark.plugins.outsiders import guard_metric

        return {name: guard_metric(name, plugin.value) for name, plugin in self.of_kind("metric").items()}

    @cached_property
    def formats(self) -> dict[str, Any]:
        """The formats by name, with those from outside made harmless."""
        found = {name: plugin.value for name, plugin in self.of_kind("format").items()}
        if all(one is FORMATS.get(name) for name, one in found.items()):
            return found
        from earmark.plugins.outsiders import GuardedFormat

        return {name: one if one is FORMATS.get(name) else GuardedFormat(name, one) for name, one in found.items()}

    def writer(self, name: str) -> Any:
        """The format of this name, in any letter case, if it can be written."""
        plugin = self.get("format", name if name in self.formats else name.lower())
        if not _has_method(plugin.value, "write"):
            raise InputError(f"The format {name} can be read, and not written")
        return self.formats[plugin.name]

    def _offered(self, kind: str, origin: Origin, manager: pluggy.PluginManager) -> Mapping[str, object]:
        hook = f"earmark_{kind}s"
        try:
            with muting():
                offered: object = next(iter(getattr(manager.hook, hook)()), {})
        except (Exception, SystemExit) as error:
            self._report(origin, f"{hook} failed: {trim_traceback(error)}")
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
    """Every installed plugin, Earmark's own first, and those in the given Python files.

    >>> load_plugins().get("segmenter", "hmm").value.states
    3
    """
    paths = [Path(file) for file in files or ()]
    for path in paths:
        if not path.is_file() or path.suffix != ".py":
            raise InputError(f"{path}: no such Python file. A loose plugin is one .py file")
    catalog = Catalog(tuple(dict.fromkeys(path.resolve() for path in paths)), warn)
    points = entry_points(group="earmark")
    for point in sorted(points, key=lambda point: not point.module.startswith("earmark_plugins.")):
        catalog.add(Origin(point.name, point.load, point.dist, point.module))
    if catalog.files:
        forget_helpers()
    for path in catalog.files:
        source = path.read_bytes()
        # Named by content, so that two files of one name stay apart.
        module = f"earmark_file_{zlib.crc32(source):08x}"
        catalog.add(Origin(path.name, partial(import_file, path, source, module), None, module))
    return catalog


def _has_method(value: object, *names: str) -> bool:
    return any(callable(getattr(value, name, None)) for name in names)


def _fault(kind: str, name: object, value: object) -> str | None:
    if not isinstance(name, str) or not name.strip():
        return "needs a name that is text"
    if isinstance(value, type) and kind != "format":
        return f"is a class. Return an instance: {value.__name__}()"
    if kind in ("segmenter", "feature") and not is_dataclass(value):
        return "is no dataclass. Put @dataclass(frozen=True) above its class"
    if kind == "segmenter" and not _has_method(value, "segment", "scores", "fit"):
        return "has neither segment() nor fit(), nor scores()"
    if kind == "format" and not (hasattr(value, "suffixes") and _has_method(value, "read")):
        return "needs suffixes and read()"
    if kind == "feature" and not callable(value):
        return "cannot be called"
    if kind == "metric" and not callable(value):
        complete = _has_method(value, "components") and _has_method(value, "value")
        if not (hasattr(value, "higher_is_better") and (complete or _has_method(value, "pool"))):
            return "cannot be called, and lacks one of components(), value() and higher_is_better"
    return None
