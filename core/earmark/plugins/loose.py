"""Importing a loose plugin: one file, which may import helpers that lie beside it."""

import sys
from collections import Counter
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

_helpers: list[str] = []
_helper_folders: list[str] = []


def import_file(path: Path, source: bytes, name: str) -> object:
    spec = spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    folders, modules = list(sys.path), set(sys.modules)
    sys.path.append(str(path.parent))
    # No .pyc file is read or written, because one would hide an edit made within the same second.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    finally:
        sys.dont_write_bytecode = writes_bytecode
        _helper_folders.extend((Counter(sys.path) - Counter(folders)).elements())
        _helpers.extend(name for name in sys.modules.keys() - modules if _is_helper(sys.modules[name]))
    return module


def _is_helper(module: object) -> bool:
    """Whether it came from a loose plugin's folders, and is neither Earmark nor an installed library."""
    facts = getattr(module, "__dict__", {})
    file, name = str(facts.get("__file__")), str(facts.get("__name__"))
    installed = file.startswith((sys.prefix, sys.base_prefix)) or name.startswith("earmark")
    return file.startswith(tuple(map(str, _helper_folders))) and not installed


def forget_helpers() -> None:
    """Undo what earlier loose plugins added to this process, so that their helpers are not taken for the next one's."""
    while _helpers:
        sys.modules.pop(_helpers.pop(), None)
    while _helper_folders:
        folder = _helper_folders.pop()
        if folder in sys.path:
            del sys.path[len(sys.path) - 1 - sys.path[::-1].index(folder)]
