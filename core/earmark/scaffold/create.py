"""Writing a new plugin from the templates."""

import keyword
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Literal

from earmark.files import AnyPath
from earmark.plugins.catalog import load_plugins
from earmark_scorer import InputError

Kind = Literal["segmenter", "feature", "metric"]

_TEMPLATES = Path(__file__).with_name("templates")


def new_plugin(name: str, folder: AnyPath = ".", *, kind: Kind = "segmenter", loose: bool = False) -> Path:
    """Write the package `folder/name`, with a test, or with `loose` one file. Returns the package or the file.

    >>> new_plugin("my-vad", loose=True).name
    'my_vad.py'
    """
    module = name.lower().replace("-", "_")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name) or keyword.iskeyword(module):
        raise InputError(f"{name!r} cannot name a plugin. Start with a letter, and use letters, digits and hyphens")
    if name in load_plugins().of_kind(kind):
        raise InputError(f"There is already a {kind} {name!r}; choose another name")
    target = Path(folder, f"{module}.py" if loose else name)
    if target.exists():
        raise InputError(f"{target}: is already there; choose another name")
    if module in sys.stdlib_module_names or (not loose and find_spec(f"earmark_{module}")):
        raise InputError(f"A Python module is already called after {name!r}; choose another name")
    values = {"name": name, "kind": kind, "module": f"earmark_{module}", "function": f"{module}_metric"}
    values["Class"] = module.title().replace("_", "") + kind.title()
    files = {target: f"{kind}.py"}
    if not loose:
        files = {
            target / "pyproject.toml": "pyproject.toml",
            target / "src" / values["module"] / "__init__.py": f"{kind}.py",
            target / "tests" / f"test_{module}.py": "test.py",
        }
    for path, template in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template((_TEMPLATES / f"{template}.in").read_text("utf-8")).substitute(values), "utf-8")
    return target
