"""A plugin's own modules: which they are, what they import, and the files that lie with them."""

import ast
import functools
import os
import sys
import sysconfig
from collections.abc import Collection, Iterator
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from earmark.cache.fingerprints import is_library_path
from earmark.files import stamp_of

HOST = ("earmark", "earmark_scorer")
_STANDARD = sysconfig.get_path("stdlib")
_WEIGHTS = tuple(
    ".bin .ckpt .dat .data .dll .dylib .gguf .h5 .jit .keras .onnx .ort .pb .pt .pth .safetensors .so .tflite "
    ".ubj .weights".split()
)
_DEEPEST, _MOST_FILES = 4, 20_000


def file_of(module: str) -> str | None:
    file = vars(sys.modules[module]).get("__file__") if hasattr(sys.modules.get(module), "__dict__") else None
    return file if isinstance(file, str) else None


def is_own(module: str, plugins: Collection[str]) -> bool:
    """Whether a loaded module is followed file by file. `plugins` are the top-level packages of plugins."""
    top, file = module.partition(".")[0], file_of(module)
    if file is None or top in HOST or top in ("__main__", "__mp_main__"):
        return False
    return top in plugins or not (is_library_path(file) or file.startswith(_STANDARD))


def list_libraries(plugins: Collection[str]) -> set[str]:
    """The top-level name of every installed library that has been loaded."""
    names = {name.partition(".")[0] for name in list(sys.modules) if name.count(".") < 2 and _is_installed(name)}
    return names - {*plugins, *HOST, *sys.stdlib_module_names}


def _is_installed(module: str) -> bool:
    return not module.startswith("_") and is_library_path(file_of(module) or "")


class Source(NamedTuple):
    """The modules that a file imports anywhere in it, and the short texts in it."""

    imports: frozenset[str]
    texts: frozenset[str]


def read_source(module: str) -> Source:
    file = file_of(module) or ""
    return _parse(file, getattr(sys.modules[module], "__package__", None) or "", stamp_of(file))


@functools.cache
def _parse(file: str, package: str, stamp: str) -> Source:
    imports, texts = set(), set()
    try:
        for node in ast.walk(ast.parse(Path(file).read_bytes())):
            if isinstance(node, ast.Import):
                imports |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and (package or not node.level):
                base = resolve_name("." * node.level + (node.module or ""), package)
                imports |= {base, *(f"{base}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 1000:
                texts.add(node.value)
    except (OSError, SyntaxError, ValueError, ImportError):
        pass  # It is compiled, or has changed, and its own fingerprint says so.
    return Source(frozenset(imports), frozenset(texts))


def list_neighbours(module: str) -> Iterator[str]:
    """The files beside a module that native code may open unseen.

    In a package that is all but the code. A loose file may lie among anything, so there it is what looks like
    weights, and what the module names.
    """
    file = file_of(module) or ""
    in_package = bool(getattr(sys.modules[module], "__package__", None))
    texts = read_source(module).texts
    names = {Path(text).name for text in texts}
    if not in_package:
        yield from (text for text in texts if Path(text).suffix and os.path.isfile(text) and not _is_log(text))
    if in_package or not is_library_path(file):
        for path in walk_data(str(Path(file).parent)):
            if in_package or path.endswith(_WEIGHTS) or Path(path).name in names:
                yield path


def walk_data(folder: str) -> Iterator[str]:
    """The files under a folder, less code, logs, hidden files, other packages and environments."""
    count = 0
    for parent, folders, names in os.walk(folder):
        if parent != folder and {"__init__.py", "pyvenv.cfg"} & set(names):
            folders.clear()
            continue
        deep = len(Path(parent).parts) - len(Path(folder).parts) >= _DEEPEST
        count += len(names) + len(folders)
        folders[:] = [] if deep or count > _MOST_FILES else sorted(filter(_is_visible, folders))
        for name in filter(_is_visible, names):
            if not name.endswith(".py") and not _is_log(name):
                yield os.path.join(parent, name)  # noqa: PTH118


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "__pycache__"))


def _is_log(name: str) -> bool:
    return name.endswith(".log")
