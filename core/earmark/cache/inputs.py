"""What a piece of work used besides its arguments, and whether all of that is still the same."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from earmark.cache.fingerprints import (
    file_digest,
    hash_text,
    library_digest,
    listing_digest,
    locate_package,
    variable_digest,
)

CHANGED = "changed while in use"


class Input(NamedTuple):
    """A `file` or a `listing` may lie in a `package`. Its `name` then starts from the folder that holds that."""

    kind: str
    name: str
    package: str = ""


def fingerprint(one: Input) -> str:
    name = one.name
    if one.package:
        name = os.path.join(locate_package(one.package) or "", name)  # noqa: PTH118
    return _READERS[one.kind](name)


_READERS: dict[str, Callable[[str], str]] = {
    "file": file_digest,
    "listing": listing_digest,
    "library": library_digest,
    "variable": variable_digest,
    "working folder": lambda _: hash_text(str(Path.cwd())),
}


@dataclass(frozen=True)
class Inputs:
    """The fingerprint of each input. `written` are the work's own outputs, which are nobody's input."""

    fingerprints: Mapping[Input, str]
    written: frozenset[str] = frozenset()

    @cached_property
    def digest(self) -> str:
        return hash_text(json.dumps(sorted(self.fingerprints.items())))

    def are_current(self) -> bool:
        return all(fingerprint(one) == was for one, was in self.fingerprints.items())

    def list_sources(self) -> Iterator[tuple[str, str]]:
        """Each file by a name that gives no folder away, with its content."""
        for one, content in self.fingerprints.items():
            if one.kind == "file":
                name = one.name if one.package else f"{Path(one.name).name}#{hash_text(one.name)[:6]}"
                yield name, content[:12]

    def to_json(self, folder: Path) -> list[list[str]]:
        """With absolute paths made relative to the folder in which the record is kept."""
        rows = []
        for one, content in self.fingerprints.items():
            moved = Path(one.name).is_absolute() and Path(one.name).drive == folder.drive
            rows.append([one.kind, os.path.relpath(one.name, folder) if moved else one.name, one.package, content])
            rows[-1].append("moved" if moved else "")
        return rows

    @classmethod
    def from_json(cls, rows: Any, folder: Path) -> "Inputs":
        fingerprints = {}
        for kind, name, package, content, moved in rows:
            fingerprints[Input(kind, os.path.normpath(folder / name) if moved else name, package)] = content
        return cls(fingerprints)
