"""Watching what plugins use, as a compiler cache does.

An audit hook credits each file that is opened, and each folder that is listed, to the modules on the stack. A piece
of work then depends on its classes' modules, on all that those import, and on all that any of them has read. So
weights that were loaded once, for an earlier recording, count for every later one.
"""

import os
import re
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from earmark.cache.fingerprints import MISSING, is_library_path, locate_package
from earmark.cache.inputs import CHANGED, Input, Inputs, fingerprint
from earmark.cache.keys import Mentions
from earmark.cache.modules import file_of, is_own, list_libraries, list_neighbours, read_source, walk_data
from earmark.files import stamp_of

_EVENTS = frozenset(("open", "os.listdir", "os.scandir", "sqlite3.connect", "subprocess.Popen", "ctypes.dlopen"))
_WRITING = os.O_WRONLY | os.O_APPEND | os.O_TRUNC | os.O_EXCL
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/")
_STEPS = "earmark.running.steps"
_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)*")
_OWN_VARIABLES = re.compile(r".*_NUM_THREADS|TMPDIR")


class Recorder:
    def __init__(self) -> None:
        self.written: set[str] = set()
        self.ignored: set[str] = set()
        """The recordings, which keys already stand for."""
        self._used: dict[str, set[Input]] = defaultdict(set)
        self._stamps: dict[str, str] = {}
        self._started_ns = 0
        self._pause = threading.local()
        self._changes = 0
        self._known: dict[object, Inputs] = {}

    def start(self) -> None:
        """Begin to watch, before the plugins are loaded. It lasts as long as the process."""
        if not self._started_ns:
            self._started_ns = time.time_ns()
            self._copies = str(Path(tempfile.gettempdir(), "earmark-"))
            sys.addaudithook(self._hear)

    def collect(self, mentions: Mentions, plugins: Collection[str]) -> Inputs:
        """All that work on these classes and parameters has used so far."""
        state = frozenset(mentions.modules), frozenset(mentions.texts), self._changes, len(sys.modules)
        if state not in self._known:
            self._pause.on = True
            try:
                self._known[state] = self._collect(mentions, plugins)
            finally:
                self._pause.on = False
        return self._known[state]

    def forget(self) -> None:
        """Look at every file afresh from now on."""
        self._known.clear()

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or getattr(self._pause, "on", False):
            return
        frame = sys._getframe(1)
        if event == "subprocess.Popen":
            command = arguments[1] if isinstance(arguments[1], list | tuple) else [arguments[1]]
            for path in filter(os.path.isfile, _as_paths(command)):
                self._credit(Input("file", path), frame)
            return
        for path in _as_paths(["." if arguments[0] is None else arguments[0]]):
            if event.startswith("os."):
                if not frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib", "shutil")):
                    self._credit(Input("listing", path), frame)
            elif event == "open" and arguments[2] & _WRITING:
                self.written.add(os.path.abspath(path))  # noqa: PTH100
            elif event == "open" or os.path.isfile(path):
                self._credit(Input("file", path), frame)

    def _credit(self, one: Input, frame: FrameType | None) -> None:
        if one.name.endswith(".pyc") and "__pycache__" in one.name and "-pytest-" not in one.name:
            one = Input("file", source_from_cache(one.name))
        if not self._matters(one.name):
            return
        if one.kind == "file":
            self._stamps.setdefault(one.name, stamp_of(one.name))
            self.written.discard(os.path.abspath(one.name))  # noqa: PTH100
        while frame is not None and (module := frame.f_globals.get("__name__")) != _STEPS:
            if isinstance(module, str) and one not in self._used[module]:
                self._used[module].add(one)
                self._changes += 1
            frame = frame.f_back

    def _matters(self, path: str) -> bool:
        if path in self.ignored or path.startswith((*_SYSTEM, self._copies)):
            return False
        if "__pycache__" in path or path.endswith((".nbi", ".nbc", ".entry", ".lock")) or "-info" + os.sep in path:
            return False
        return not (path.endswith((".py", ".so")) and is_library_path(path))

    def _collect(self, mentions: Mentions, plugins: Collection[str]) -> Inputs:
        modules = self._follow_imports(mentions.modules, plugins)
        found = set(_find_named_files(mentions.texts))
        for module in modules:
            found |= {Input("file", path) for path in (file_of(module) or "", *list_neighbours(module))}
            found |= {one for one in self._used[module] if not one.name.endswith(".py") or self._is_data(one.name)}
            found |= {Input("variable", text) for text in read_source(module).texts if _is_variable(text)}
        homes = _find_homes({module.partition(".")[0] for module in modules}, plugins)
        fingerprints = {Input("library", name): "" for name in list_libraries(plugins)}
        for one in found:
            if one.kind == "variable" or os.path.abspath(one.name) not in self.written:  # noqa: PTH100
                fingerprints[_anchor(one, homes)] = CHANGED if self._has_changed(one) else ""
        if any(_may_follow_working_folder(_anchor(one, homes)) for module in modules for one in self._used[module]):
            fingerprints[Input("working folder", "")] = ""
        fingerprints = {one: known or fingerprint(one) for one, known in fingerprints.items()}
        present = {one: content for one, content in fingerprints.items() if (one.kind, content) != ("library", MISSING)}
        return Inputs(present, frozenset(filter(self._matters, self.written)))

    def _follow_imports(self, roots: Iterable[str], plugins: Collection[str]) -> set[str]:
        """The plugin's loaded modules that these import, in their text or as they ran."""
        by_file = {file_of(name): name for name in list(sys.modules)}
        found, waiting = set(), list(roots)
        while waiting:
            module = waiting.pop()
            if module not in found and is_own(module, plugins):
                found.add(module)
                waiting += [module.rpartition(".")[0], *read_source(module).imports]
                waiting += [by_file[one.name] for one in self._used[module] if one.name in by_file]
        return found

    def _is_data(self, path: str) -> bool:
        """Whether a Python file was run without becoming a module, as by `runpy`."""
        return not any(file_of(name) == path for name in list(sys.modules))

    def _has_changed(self, one: Input) -> bool:
        """Whether the work may have seen other content than the file has now."""
        if one.kind != "file" or not (stamp := stamp_of(one.name)):
            return False
        if one.name in self._stamps:
            return self._stamps[one.name] not in ("", stamp)
        return int(stamp.split()[1]) > self._started_ns and int(stamp.split()[2]) > self._started_ns


def _as_paths(values: Iterable[object]) -> Iterator[str]:
    return (os.fsdecode(value) for value in values if isinstance(value, str | bytes | os.PathLike))


def _find_named_files(texts: Iterable[str]) -> Iterator[Input]:
    """The files and folders that parameters name."""
    for text in texts:
        if os.path.isdir(text) and not Path.cwd().is_relative_to(Path(text).resolve()):  # noqa: PTH112
            paths = list(walk_data(text))
            yield from (Input("file", path) for path in paths)
            yield from (Input("listing", folder) for folder in {text, *map(os.path.dirname, paths)})
        elif (os.path.isfile(text) or os.sep in text) and not text.endswith(".log"):
            yield Input("file", text)


def _is_variable(text: str) -> bool:
    looks_like_one = _VARIABLE.fullmatch(text) and ("_" in text or text in os.environ)
    return bool(looks_like_one) and not _OWN_VARIABLES.fullmatch(text)


def _find_homes(packages: Iterable[str], plugins: Collection[str]) -> dict[str, str]:
    """The folders of those packages that any process finds by name: installed plugins, and those on PYTHONPATH."""
    searched = {str(Path(folder).absolute()) for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder}
    homes = {package: locate_package(package) or "" for package in packages}
    return {package: home for package, home in homes.items() if home and (package in plugins or home in searched)}


def _anchor(one: Input, homes: dict[str, str]) -> Input:
    """The input by its place in its package, so that it is looked for wherever that package is installed."""
    for package, home in homes.items():
        if one.name.startswith((f"{home}{os.sep}{package}{os.sep}", f"{home}{os.sep}{package}.py")):
            return Input(one.kind, one.name[len(home) + 1 :], package)
    return one


def _may_follow_working_folder(one: Input) -> bool:
    """An absolute path in the working folder may have been made from it, and would then be another from elsewhere."""
    is_code = one.name.endswith(".py") or is_library_path(one.name)
    return not is_code and one.name.startswith(f"{Path.cwd()}{os.sep}")


RECORDER = Recorder()
