"""Keeping a machine's folders, and with them its users' names, out of a registry that may be published."""

import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_FOLDERS = re.compile(r"""(?<![\w.:/\\~}-])(?:[A-Za-z]:|\\)?[/\\]+(?:[^/\\\n'"]*[^/\\\s'"][/\\]+)+""")


def without_folders(text: str) -> str:
    """A message with each absolute path cut down to its last part."""
    return _FOLDERS.sub("", text.replace(str(Path.home()), "/~") if len(Path.home().parts) > 1 else text)


def make_publishable(value: Any) -> Any:
    """JSON values without folders. A short hash stands in for them, so that two files of one name stay apart."""
    if isinstance(value, Mapping):
        return {name: make_publishable(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [make_publishable(item) for item in value]
    if isinstance(value, str) and (short := without_folders(value)) != value:
        return f"{short}#{zlib.crc32(value.encode(errors='replace')):08x}"
    return value
